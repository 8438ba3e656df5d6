"""What a job aligns: for each class, its real curves or copies of one under planted warps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ernbench.curves.validation import as_curves
from ernbench.datasets.disguise import disguised
from ernbench.datasets.planted import plant
from ernbench.harness.datasets import Split
from ernbench.harness.job import DataSpec
from ernbench.records import digest, file_name
from ernbench.support import unknown
from ernbench.tables.numbers import class_order


@dataclass(frozen=True)
class Task:
    data: DataSpec
    label: str
    training: Split | None  # None where the method is fitted on the curves that are scored
    real: Split  # the class's curves that are scored, or that copies are made from
    mix: str = ""
    is_disguised: bool = False
    besides: tuple["Task", ...] = ()  # planted or disguised curves, whose errors go into its row

    @property
    def name(self) -> str:
        """A safe file name, which changes whenever the curves that are scored do."""
        resample = f"resample{self.data.resample}" if self.data.resample else ""
        stamp = digest([self.data.digest, self.label])[:6]
        kind = "disguised" if self.is_disguised else self.mix
        parts = [file_name(self.label), kind, resample, stamp]
        return "-".join(filter(None, parts))

    def scored(self) -> Split:
        stream = f"{self.data.name}/{self.label}/{self.data.part}"
        if self.is_disguised:
            assert self.real.landmarks is not None
            stream += f"/{self.data.resample}"
            values, marks = disguised(self.real.curves.values, self.real.landmarks, stream)
            return Split(as_curves(values), self.real.labels, landmarks=marks)
        if not self.mix:
            return self.real
        curves, true_warps, ends = plant(self.real.curves, self.mix, stream)
        return Split(as_curves(curves), np.full(len(curves), self.label), true_warps, ends=ends)


def tasks(data: DataSpec, protocol: str, train: Split, test: Split | None) -> Iterator[Task]:
    """The development part never touches a test split."""
    scored = train if test is None or data.part == "development" else test
    joint = scored is train or protocol == "joint" or bool(data.planted)
    for label in _labels(data.classes, scored if joint else train, scored):
        training = None if joint else train.where(train.labels == label)
        task = Task(data, label, training, scored.where(scored.labels == label))
        if data.planted:
            yield from (replace(task, mix=mix) for mix in data.planted)
            continue
        besides = []
        if data.also_planted and scored.true_warps is None:
            besides.append(replace(task, training=None, mix=data.also_planted))
        if data.disguise:
            besides.append(replace(task, is_disguised=True))
        yield replace(task, besides=tuple(besides))


def _labels(classes: str, fitted: Split, scored: Split) -> list[str]:
    present = sorted(set(scored.labels.tolist()), key=class_order)
    if classes == "all":
        return present
    if classes == "one":
        return [next((label for label in present if label in fitted.labels), present[0])]
    if classes in present:
        return [classes]
    matches = [label for label in present if label.casefold() == classes.casefold()]
    if len(matches) != 1:
        raise unknown("class", classes, present)
    return matches
