"""A suite's data sets as labelled training and test curves."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.validation import as_curves, check_size
from ernbench.datasets import simulation
from ernbench.harness.suite import Dataset, Simulation
from ernbench.io.files import read_table
from ernbench.io.spelling import class_names
from ernbench.io.table import Reading
from ernbench.support import InputError, unknown


class Split(NamedTuple):
    curves: Curves
    labels: np.ndarray
    true_warps: np.ndarray | None = None

    def where(self, rows: np.ndarray) -> "Split":
        truth = None if self.true_warps is None else self.true_warps[rows]
        return Split(self.curves[rows], self.labels[rows], truth)


def load_splits(dataset: Dataset, files: dict[str, str]) -> tuple[Split, Split | None]:
    """The training split, and the test split if there is one."""
    if dataset.simulate:
        return _simulated(dataset.simulate, seed=0), _simulated(dataset.simulate, seed=1)
    splits = [_read(dataset, path, "auto") for path in files.values()]
    if len({split.curves.trailing_nan for split in splits}) > 1:  # gaps in either decide for both
        splits = [_read(dataset, path, "missing") for path in files.values()]
    if len(splits) == 2:
        return splits[0], splits[1]
    whole = splits[0]
    if dataset.holdout is None:
        return whole, None
    held, rng = np.zeros(len(whole.labels), bool), np.random.default_rng(0)
    for label in np.unique(whole.labels):
        rows = rng.permutation(np.flatnonzero(whole.labels == label))
        held[rows[: int(len(rows) * dataset.holdout)]] = True
    return whole.where(~held), whole.where(held)


def _read(dataset: Dataset, path: str, trailing_nan: str) -> Split:
    table = read_table(Path(path), Reading(layout=dataset.layout))
    columns = {name.lower(): values for name, values in table.labels.items()}
    if dataset.label_column.lower() not in (*columns, "label"):
        raise unknown("label_column", dataset.label_column, table.labels)
    labels = columns.get(dataset.label_column.lower(), ["all"] * len(table.ids))
    try:
        return Split(table.curves(trailing_nan), np.array(class_names(labels)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _simulated(settings: Simulation, seed: int) -> Split:
    n, length, truth = settings.n, settings.length, None
    check_size(n, 1, length)
    if settings.shape == "equation5":
        values = simulation.equation5(n, length, seed, settings.noise)
    else:
        values, truth = simulation.warped(
            n, length, seed, settings.shape, settings.warping, settings.noise
        )
    return Split(as_curves(values), np.full(n, "all"), truth)
