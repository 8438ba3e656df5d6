"""An alignment in words: what was found, and how, for a paper."""

import numpy as np

import ernbench
from ernbench.curves.alignment import Alignment
from ernbench.curves.curves import id_text
from ernbench.methods.registry import methods
from ernbench.support import class_path, counted

_WHAT = {
    "elastic": "penalised elastic registration of square-root velocity functions, refined by a "
    "mixed model whose smoothness was estimated from the curves",
    "dpa": "elastic registration of square-root velocity functions by dynamic programming",
    "shift": "a least-squares delay of each curve",
    "affine": "a least-squares delay and uniform stretch of each curve",
}
_TOLD_ELSEWHERE = "smoothing", "derivative", "ends", "template", "n_jobs"


def summary(result: Alignment) -> str:
    """See `Alignment.summary`."""
    curves, span = result.curves, result.curves.extent()[1]
    size, unit = result.unit
    smoothed = f"Noise was smoothed over {_bandwidth(result)}."
    moves = result.largest_shifts / size
    name = id_text(moves.argmax() if curves.ids is None else curves.ids[moves.argmax()])
    moved = (
        f"A typical curve moved by up to {np.median(moves):.3g} {unit}, and curve {name} moved "
        f"furthest, by {moves.max():.3g}."
    )
    sentences = [
        f"Aligned {counted(len(curves), 'curve')} of {len(result.grid)} samples.",
        smoothed if result.smoothing else "Nothing was smoothed.",
        _about_ends(result),
        result.choices,
        moved if moves.max() * size > 1e-9 * span.max() else "There was no timing to remove.",
    ]
    return " ".join(filter(None, sentences))


def _about_ends(result: Alignment) -> str:
    chosen = ""
    if getattr(result.model, "ends", None) == "auto":
        if result.ends == "pinned":
            return "The ends were kept pinned."
        chosen = ", which fits these curves far better than pinned ones"
    if result.ends == "open":
        partial = counted(int((~result.observed).any(axis=1).sum()), "curve")
        return f"The ends were left open{chosen}: {partial} lacked a part of the template."
    if result.ends == "periodic":
        size, unit = result.unit
        period = f"{result.preparation.reach * result.preparation.span / size:.6g}"
        period += f" {unit}" * (result.curves.axis.kind in ("date", "clock"))
        return f"The ends were joined, with a period of {period}{chosen}."
    return ""


def _bandwidth(result: Alignment) -> str:
    size, unit = result.unit
    width = result.smoothing * result.curves.extent()[1].max() / size
    return f"{float(f'{width:.2g}'):g} {unit}"


def how(result: Alignment) -> str:
    model = result.model
    path = class_path(type(model))
    name = next((name for name, own in methods().items() if own == path), type(model).__name__)
    options, usual = model.get_params(deep=False), type(model)().get_params(deep=False)
    changed = [
        f", {key}={value}"
        for key, value in options.items()
        if key not in _TOLD_ELSEWHERE and repr(value) != repr(usual[key])
    ]
    what = f"by {_WHAT[name]} " if name in _WHAT else ""
    target = (
        "to a given template" if options.get("template") is not None else "to a common template"
    )
    text = f"{target} {what}(method {name}{''.join(changed)} in ernbench {ernbench.__version__})"
    facts = [f"{result.ends} ends"]
    if result.curves.landmarks is not None:
        facts.append(f"{result.curves.landmarks.shape[1]} landmark(s) held in register")
    text += f", with {' and '.join(facts)}"
    if not (result.smoothing or result.derivative):
        return text
    text += (
        "; the warps were estimated from "
        + ("curves", "first derivatives", "second derivatives")[result.derivative]
    )
    if result.smoothing:
        text += f" smoothed over {_bandwidth(result)}"
    return text + " and applied to the raw curves"
