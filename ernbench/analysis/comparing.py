"""Whether groups of curves differ in amplitude, in timing or in both, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.ndimage import find_objects, label

from ernbench.analysis import drawing, permuting
from ernbench.analysis.labels import by_curve, numbered_groups
from ernbench.analysis.permuting import Design, Test
from ernbench.analysis.separating import amplitudes, timings
from ernbench.curves.alignment import Alignment
from ernbench.curves.validation import as_curves
from ernbench.methods.registry import DEFAULT, align
from ernbench.plots import findings
from ernbench.support import InputError, counted, warn
from ernbench.tables.axes import DAY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_SHUFFLED = 200_000_000  # permutations times units
_COLUMNS = ["kind", "channel", "start", "end", "at", "effect", "higher", "lower", "p"]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` found.

    Attributes:
        amplitude_p, timing_p: each is corrected over the whole curve and all channels.
        intervals: a row for each stretch where the groups differ at the level `alpha`. `effect` is
            by how much the group `higher` is higher or later than the group `lower`, at the time
            `at` where the evidence is strongest. It is in your units; with dates, in days.
        effects: the same for the strongest point of each kind, whether or not it is significant.
        templates: each group's mean aligned curve.
        timings: how much later each group reaches each point than the average does.
        alignment: of all curves together.
    """

    amplitude_p: float
    timing_p: float
    intervals: pd.DataFrame
    effects: pd.DataFrame
    templates: dict[Any, np.ndarray]
    timings: dict[Any, np.ndarray]
    alignment: Alignment
    groups: np.ndarray
    alpha: float
    permutations: int
    design: str  # what was permuted

    def __repr__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        """The findings, in plain words."""
        sentences, names = [], drawing.names_of(self.alignment)
        unit = self._unit
        for row in self.effects.itertuples():
            if row.p > self.alpha:
                sentences.append(f"No difference in {row.kind} was found (p = {row.p:.2g}).")
                continue
            how = (
                f"{row.effect:.3g} {unit} later"
                if row.kind == "timing"
                else f"{row.effect:.3g} higher"
            )
            channel = f" in {row.channel}" * (
                row.kind == "amplitude" and self.alignment.curves.channels > 1
            )
            at = f"{row.at:.4g}" if isinstance(row.at, float) else row.at
            sentences.append(
                f"The groups differ in {row.kind} (p = {row.p:.2g}): '{row.higher}' is {how} than "
                f"'{row.lower}'{channel} at {names.time} {at}."
            )
        return " ".join(sentences)

    def methods(self) -> str:
        """Sentences for a paper's methods section."""
        return (
            f"{self.alignment.methods()} All groups were aligned together, without their labels. "
            "Amplitude (the aligned curves) and timing (the warps) were each compared between "
            f"{len(self.templates)} groups by {self.permutations:,} permutations of {self.design}, "
            "using the largest statistic along the curve to correct for multiple comparisons."
        )

    def plot(self, title: str = "", ax: Any = None, width: float | str | None = None) -> "Figure":
        """Each group's aligned mean and its timing, with the stretches that differ shaded.

        `ax` is one matplotlib Axes for the amplitude, or two for the timing as well.
        """
        codes, distinct = numbered_groups(self.groups)
        result = self.alignment
        shown = findings.Groups(
            drawing.sketch(result, codes),
            np.array(list(self.timings.values())),
            list(self.intervals[["kind", "channel", "start", "end"]].itertuples(index=False)),
            {"amplitude": self.amplitude_p, "timing": self.timing_p},
            _channels(result),
        )
        names = drawing.names_of(result, distinct)
        return findings.groups(shown, names._replace(unit=(1.0, self._unit)), title, ax, width)

    @property
    def _unit(self) -> str:
        result = self.alignment
        return {"date": "days", "clock": "seconds"}.get(result.curves.axis.kind, result.unit[1])


def compare(
    X: Any,
    groups: Any,
    subjects: Any = None,
    *,
    t: Any = None,
    method: str = DEFAULT,
    permutations: int = 10_000,
    alpha: float = 0.05,
    random_state: int = 0,
    **options: Any,
) -> Comparison:
    """Test whether two or more groups of curves differ in amplitude, and whether in timing.

    All curves are aligned once, without their labels, so the labels can be permuted afterwards.

    Args:
        X: curves, as `align` takes them with `t`, `method` and `options`; or an alignment of them.
        groups: a label for each curve, or the name of a column of a table.
        subjects: likewise, whose curve each is. A subject's trials are then averaged. Where
            subjects are in several groups, labels are permuted within each.

    Examples:
        >>> import ernbench, numpy as np
        >>> t, rng = np.linspace(0, 1, 60), np.random.default_rng(0)
        >>> peaks = np.repeat([0.45, 0.55], 10)[:, None] + rng.normal(0, 0.02, (20, 1))
        >>> X = rng.normal(1, 0.1, (20, 1)) * np.exp(-(((t - peaks) / 0.1) ** 2))
        >>> found = ernbench.compare(X, ["early"] * 10 + ["late"] * 10)
        >>> found.timing_p < 0.001, found.amplitude_p > 0.05
        (True, True)
    """
    if not (isinstance(permutations, int | np.integer) and permutations >= 19 and 0 < alpha < 1):
        raise InputError("permutations must be at least 19, and alpha must lie between 0 and 1.")
    if isinstance(X, Alignment) and (options or t is not None or method != DEFAULT):
        raise InputError("These curves are aligned already, so t, method and options do not apply.")
    curves = (
        X.curves
        if isinstance(X, Alignment)
        else as_curves(X, t, options.get("trailing_nan", "auto"))
    )
    labels = by_curve(curves, groups, "groups")
    codes, distinct = numbered_groups(labels)
    who = None if subjects is None else numbered_groups(by_curve(curves, subjects, "subjects"))[0]
    design = _checked(Design.of(codes, who), distinct, permutations)
    result = X if isinstance(X, Alignment) else align(curves, method, **options)

    shuffles = design.shuffles(permutations, np.random.default_rng(random_state))
    aligned, tested = amplitudes(result)
    delays = timings(result) / (DAY if curves.axis.kind == "date" else 1)
    tests = {
        "amplitude": permuting.test(design, tested, shuffles),
        "timing": permuting.test(design, delays[:, None], shuffles),
    }
    means, later = (permuting.group_means(design, values) for values in (aligned, delays))
    stretches, strongest = zip(
        _stretches(result, "amplitude", tests["amplitude"], means, distinct, alpha),
        _stretches(result, "timing", tests["timing"], later, distinct, alpha),
        strict=True,
    )
    later = later - np.nanmean(later, axis=0)
    return Comparison(
        amplitude_p=float(tests["amplitude"].p.min()),
        timing_p=float(tests["timing"].p.min()),
        intervals=pd.DataFrame([row for rows in stretches for row in rows], columns=_COLUMNS),
        effects=pd.DataFrame(strongest, columns=_COLUMNS).drop(columns=["start", "end"]),
        templates=dict(
            zip(distinct, means.reshape(len(means), *result.template.shape), strict=True)
        ),
        timings=dict(zip(distinct, later, strict=True)),
        alignment=result,
        groups=labels,
        alpha=alpha,
        permutations=permutations,
        design=_describe(design, who is not None),
    )


def _checked(design: Design, distinct: list[Any], permutations: int) -> Design:
    sizes = np.bincount(design.groups, minlength=len(distinct))
    if len(distinct) < 2:
        raise InputError("All curves are in one group, so there is nothing to compare.")
    if sizes.min() < 2:
        unit = "curve" if len(design.groups) == len(design.unit_of) else "subject"
        raise InputError(
            f"The group {str(distinct[sizes.argmin()])!r} has {counted(sizes.min(), unit)}. Each "
            "needs at least two."
        )
    if permutations * len(design.groups) > MAX_SHUFFLED:
        raise InputError(f"At most {MAX_SHUFFLED // len(design.groups):,} permutations would fit.")
    if left_out := int((design.unit_of < 0).sum()):
        warn(f"Left out {counted(left_out, 'curve')} of subjects that are in only one group.")
    return design


def _describe(design: Design, has_subjects: bool) -> str:
    if not has_subjects:
        return "the curves' labels"
    if design.blocks is None:
        return f"the labels of {len(design.groups)} subjects, whose trials were averaged"
    return f"the labels within each of {len(set(design.blocks.tolist()))} subjects"


def _channels(result: Alignment) -> Sequence[Any]:
    count = result.curves.channels
    return drawing.names_of(result).channels or (range(count) if count > 1 else [""])


def _stretches(
    result: Alignment, kind: str, test: Test, means: np.ndarray, distinct: list[Any], alpha: float
) -> tuple[list[list[Any]], list[Any]]:
    """A row for each run of significant points, and one for the strongest point of all."""
    t, length, channels = result.t, len(result.grid), _channels(result)

    def row(first: int, stop: int) -> list[Any]:
        best = first + int(test.statistics[first:stop].argmax())
        own = np.nan_to_num(means[:, best], nan=np.nanmean(means))
        name = "" if kind == "timing" else channels[best // length]
        places = t[[first % length, (stop - 1) % length, best % length]]
        names = distinct[int(own.argmax())], distinct[int(own.argmin())]
        return [kind, name, *places, np.ptp(own), *names, test.p[best]]

    runs = find_objects(
        label((test.p <= alpha).reshape(-1, length), [[0] * 3, [1] * 3, [0] * 3])[0]
    )
    rows = [row(c.start * length + own.start, c.start * length + own.stop) for c, own in runs]
    return rows, row(0, len(test.p))
