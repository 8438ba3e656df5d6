"""A suite's data sets as labelled training and test curves, with any ground truth."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from ernbench.analysis.scoring import ScoredWarps
from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.curves.validation import as_curves, as_landmarks, check_shared, check_size
from ernbench.datasets import simulation
from ernbench.datasets.annotated import storage
from ernbench.geometry.ends import PINNED, Ends
from ernbench.harness.draws import drawn_rows
from ernbench.harness.job import DataSpec
from ernbench.harness.suite import Simulation
from ernbench.io.companions import read_landmarks
from ernbench.io.files import read_table
from ernbench.support import Unsuitable, naming, unknown
from ernbench.tables.numbers import class_names


@dataclass(frozen=True)
class Split:
    curves: Curves
    labels: np.ndarray
    true_warps: np.ndarray | None = None
    landmarks: np.ndarray | None = None  # in fractions of each curve's span
    ends: Ends = PINNED  # of the true warps; periodic curves are closed
    second_landmarks: np.ndarray | None = None  # another annotator's

    def truth(self) -> ScoredWarps | None:
        if self.true_warps is None:
            return None
        timeline = Timeline.of(self.curves, PINNED)
        return ScoredWarps(self.true_warps, replace(timeline, ends_name=self.ends.name))

    def where(self, rows: np.ndarray) -> "Split":
        warps = None if self.true_warps is None else self.true_warps[rows]
        marks = None if self.landmarks is None else self.landmarks[rows]
        second = None if self.second_landmarks is None else self.second_landmarks[rows]
        return Split(self.curves[rows], self.labels[rows], warps, marks, self.ends, second)


def load_splits(data: DataSpec) -> tuple[Split, Split | None]:
    """The training split, and the test split if there is one."""
    train, test = _as_given(data)
    return _resampled(train, test, data.resample) if test and data.resample else (train, test)


def _resampled(train: Split, test: Split, resample: int) -> tuple[Split, Split]:
    """aeon's stratified split of this number, in which each class keeps its two sizes."""
    from aeon.benchmarking.resampling import stratified_resample_data_indices

    if set(train.labels) != set(test.labels):
        raise Unsuitable("Resampling needs every class in both splits.")
    whole = Split(
        train.curves.followed_by(test.curves),
        _joined(train.labels, test.labels),
        _joined(train.true_warps, test.true_warps),
        _joined(train.landmarks, test.landmarks),
    )
    codes = np.unique(whole.labels, return_inverse=True)[1]
    if not codes.any():  # aeon wants two classes to stratify
        order = np.random.RandomState(resample).permutation(len(codes))
        rows = np.split(order, [len(train.labels)])
    else:
        rows = stratified_resample_data_indices(*np.split(codes, [len(train.labels)]), resample)
    return whole.where(rows[0]), whole.where(rows[1])


def _joined(first: Any, second: Any) -> Any:
    return None if first is None else np.concatenate([first, second])


def _as_given(data: DataSpec) -> tuple[Split, Split | None]:
    settings = data.settings
    if settings.simulate:
        train, test = (_simulated(settings.simulate, data.name, seed) for seed in (0, 1))
        return train, test
    if data.annotated:
        return _drawn(data), None
    names = [split for split in ("train", "test") if split in data.files]
    splits = [_read(data, split, "auto") for split in names]
    if len({split.curves.trailing_nan for split in splits}) > 1:  # gaps in either decide for both
        splits = [_read(data, split, "missing") for split in names]
    if len(splits) == 2:
        return splits[0], splits[1]
    whole = splits[0]
    if settings.holdout is None:
        return whole, None
    held, rng = np.zeros(len(whole.labels), bool), np.random.default_rng(0)
    for label in np.unique(whole.labels):
        rows = rng.permutation(np.flatnonzero(whole.labels == label))
        held[rows[: int(len(rows) * settings.holdout)]] = True
    return whole.where(~held), whole.where(held)


def _drawn(data: DataSpec) -> Split:
    half = storage.read(Path(data.files["annotated"]), data.part)
    n = len(half.values)
    whole = Split(
        as_curves(half.values),
        np.full(n, "all"),
        landmarks=half.marks,
        second_landmarks=half.second_marks,
    )
    return whole.where(drawn_rows(n, data.size, f"{data.annotated}/{data.part}/{data.resample}"))


def _read(data: DataSpec, split: str, trailing_nan: str) -> Split:
    settings, path = data.settings, Path(data.files[split])
    reading = settings.reading()
    is_archived = not (settings.file or reading.layout)
    table = read_table(path, replace(reading, layout="labelled") if is_archived else reading)
    columns = {str(name).lower(): values for name, values in table.labels.items()}
    if settings.label_column.lower() not in (*columns, "label"):
        raise unknown("label_column", settings.label_column, table.labels)
    labels = columns.get(settings.label_column.lower(), ["all"] * len(table.ids))
    with naming(path):
        curves = as_curves(table, trailing_nan=trailing_nan)
    landmarks = None
    if "landmarks" in data.files and ("test" not in data.files or split == "test"):
        marked = Path(data.files["landmarks"])
        given = read_landmarks(marked, table, reading)
        with naming(marked):
            landmarks = check_shared(as_landmarks(given, curves))
    return Split(curves, np.array(class_names(labels)), landmarks=landmarks)


def _simulated(settings: Simulation, name: str, seed: int) -> Split:
    """Each name has warps of its own, since tests take data sets to be independent."""
    n, length, truth = settings.n, settings.length, None
    check_size(n, 1, length)
    if settings.shape == "equation5":
        values = simulation.equation5(n, length, seed, settings.noise)
    else:
        seed += crc32(name.encode())
        values, truth = simulation.warped(
            n, length, seed, settings.shape, settings.warping, settings.noise
        )
    return Split(as_curves(values), np.full(n, "all"), truth)
