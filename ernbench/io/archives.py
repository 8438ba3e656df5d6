"""The `.ts` and `.arff` files of the UCR and UEA archives."""

import io
import re

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ernbench.support import InputError
from ernbench.tables import words
from ernbench.tables.numbers import class_names
from ernbench.tables.table import Table, numbered

_LABELS = "class", "target", "label"


def read_ts(text: str) -> Table:
    """A curve a line, with colons between its channels and before its label.

    aeon's reader is not used: it merges labels that differ in case, and stops at a blank line.
    """
    lines = [(k, line.strip()) for k, line in enumerate(text.split("\n"), 1)]
    lines = [(k, line) for k, line in lines if line and line[0] not in "#%"]
    tags = [line.lower().split() for _, line in lines if line[0] == "@"]
    facts = {tag: values[0] if values else "" for tag, *values in tags}
    if facts.get("@timestamps") == "true":
        raise InputError("A .ts file with @timeStamps true is not read. Save it as a long table.")
    if "@data" not in facts:
        raise InputError("This .ts file is damaged: it has no line @data.")
    is_labelled = "true" in (facts.get("@classlabel"), facts.get("@targetlabel"))
    X, labels = [], []
    for k, line in lines[len(tags) :]:
        parts = line.removesuffix(":").split(":")
        labels.append(parts.pop() if is_labelled else "")
        try:
            X.append(np.array([part.replace("?", "nan").split(",") for part in parts], float))
            is_short = facts.get("@equallength") == "true" and X[-1].shape != X[0].shape
            if is_short or not parts or len(X[-1]) != len(X[0]):
                raise ValueError("it is unlike the first curve")
        except ValueError as error:
            raise InputError(f"Line {k} is damaged or cut off ({error}).") from None
    return _table(X, {"label": labels} if is_labelled else {})


def read_arff(text: str) -> Table:
    """The numeric attributes are the samples, and a relational one holds the channels."""
    from scipy.io import arff

    text = re.sub(r"^[ \t]*(%.*)?(\n|$)", "", text, flags=re.MULTILINE)
    try:
        data, declared = arff.loadarff(io.StringIO(text))
    except (arff.ArffError, NotImplementedError, IndexError, StopIteration, ValueError) as error:
        raise InputError(f"This .arff file is damaged, cut off or unusual ({error}).") from None
    kinds = dict(zip(declared.names(), declared.types(), strict=True))
    numeric = [name for name, kind in kinds.items() if kind == "numeric"]
    numbered_ones = [name for name in numeric if re.search(r"\d", name)]
    samples = [name for name in numeric if name.lower() not in _LABELS]
    samples = [name for name in samples if not words.named(name, words.IDS)]
    samples = numbered_ones if len(numbered_ones) > 1 else samples
    nested = [name for name, kind in kinds.items() if kind == "relational"]
    _, _, last_row = text.rstrip().rpartition("\n")
    cells = last_row.count(",") + 1
    if not nested and cells > len(kinds):
        raise InputError(f"It declares {len(kinds)} attribute(s), but a row has {cells} values.")
    if not (samples or nested):
        raise InputError("It declares no numeric attribute.")
    if nested:
        X = [structured_to_unstructured(channels) for channels in data[nested[0]]]
    else:
        X = list(structured_to_unstructured(data[samples])[:, None])
    others = [name for name in kinds if name not in (nested or samples)]
    last = "".join([name for name in others if name not in numeric][-1:])
    label = next((name for name in others if name.lower() in _LABELS), last)
    about = {"label" if name == label else name: data[name].astype(str).tolist() for name in others}
    return _table(X, about)


def _table(X: list[np.ndarray], about: dict[str, list[str]]) -> Table:
    if not X:
        raise InputError("The file has a header and no rows.")
    key = next((name for name in about if words.named(name, words.IDS)), "id")
    labels = {key: numbered(len(X))} | {name: class_names(cells) for name, cells in about.items()}
    curves = [curve[0] if len(curve) == 1 else curve for curve in X]
    return Table(curves, "rows", labels, roles={"Covariates": list(labels)[1:]})
