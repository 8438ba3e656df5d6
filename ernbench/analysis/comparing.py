"""Whether groups of curves differ in amplitude, in timing or in both, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.ndimage import find_objects, label

from ernbench.analysis.amplitude_phase import amplitudes, timings
from ernbench.curves import figures
from ernbench.curves.alignment import Alignment, registration_of
from ernbench.curves.labels import by_curve, numbered_groups
from ernbench.curves.registration import Registration
from ernbench.curves.validation import as_curves
from ernbench.methods.registry import DEFAULT, align
from ernbench.plots import findings
from ernbench.stats import permutation
from ernbench.stats.permutation import Design, Test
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
        return " ".join(map(self._sentence, self.effects.itertuples()))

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
        registration = registration_of(self.alignment)
        groups = findings.Groups(
            figures.sketch(registration, codes),
            np.array(list(self.timings.values())),
            list(self.intervals[["kind", "channel", "start", "end"]].itertuples(index=False)),
            {"amplitude": self.amplitude_p, "timing": self.timing_p},
            _channels(registration),
        )
        names = figures.names_of(registration, distinct)._replace(unit=(1.0, _unit(registration)))
        return findings.groups(groups, names, title, ax, width)

    def _sentence(self, row: Any) -> str:
        """About one row of `effects`."""
        if row.p > self.alpha:
            return f"No difference in {row.kind} was found (p = {row.p:.2g})."
        registration = registration_of(self.alignment)
        at = f"{row.at:.4g}" if isinstance(row.at, float) else row.at
        where = f"at {figures.names_of(registration).time} {at}"
        if row.kind == "timing":
            how = f"{row.effect:.3g} {_unit(registration)} later"
        else:
            how = f"{row.effect:.3g} higher"
            if registration.curves.channels > 1:
                where = f"in {row.channel} {where}"
        return (
            f"The groups differ in {row.kind} (p = {row.p:.2g}): '{row.higher}' is {how} than "
            f"'{row.lower}' {where}."
        )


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
    if isinstance(X, Alignment):
        if options or t is not None or method != DEFAULT:
            raise InputError(
                "These curves are aligned already, so t, method and options do not apply."
            )
        curves = registration_of(X).curves
    else:
        curves = as_curves(X, t, options.get("trailing_nan", "auto"))
    labels = by_curve(curves, groups, "groups")
    codes, distinct = numbered_groups(labels)
    if subjects is not None:
        subjects = numbered_groups(by_curve(curves, subjects, "subjects"))[0]
    design = _checked(Design.of(codes, subjects), distinct, permutations)
    result = X if isinstance(X, Alignment) else align(curves, method, **options)
    registration = registration_of(result)

    shuffles = design.shuffles(permutations, np.random.default_rng(random_state))
    aligned, without_timing = amplitudes(registration)
    delays = timings(registration) / (DAY if curves.axis.kind == "date" else 1)
    amplitude_test = permutation.test(design, without_timing, shuffles)
    timing_test = permutation.test(design, delays[:, None], shuffles)
    means = permutation.group_means(design, aligned)
    mean_delays = permutation.group_means(design, delays)

    intervals: list[list[Any]] = []
    effects = []
    for kind, test, of_groups in (
        ("amplitude", amplitude_test, means),
        ("timing", timing_test, mean_delays),
    ):
        describe = partial(_stretch, registration, kind, test, of_groups, distinct)
        intervals += map(describe, _significant_runs(test.p <= alpha, delays.shape[1]))
        effects.append(describe(range(len(test.p))))
    templates = means.reshape(len(means), *result.template.shape)
    return Comparison(
        amplitude_p=float(amplitude_test.p.min()),
        timing_p=float(timing_test.p.min()),
        intervals=pd.DataFrame(intervals, columns=_COLUMNS),
        effects=pd.DataFrame(effects, columns=_COLUMNS).drop(columns=["start", "end"]),
        templates=dict(zip(distinct, templates, strict=True)),
        timings=dict(zip(distinct, mean_delays - np.nanmean(mean_delays, axis=0), strict=True)),
        alignment=result,
        groups=labels,
        alpha=alpha,
        permutations=permutations,
        design=_describe(design, subjects is not None),
    )


def _checked(design: Design, distinct: list[Any], permutations: int) -> Design:
    sizes = np.bincount(design.groups, minlength=len(distinct))
    if len(distinct) < 2:
        raise InputError("All curves are in one group, so there is nothing to compare.")
    if sizes.min() < 2:
        unit = "curve" if len(design.groups) == len(design.unit_of) else "subject"
        raise InputError(
            f"The group {str(distinct[sizes.argmin()])!r} has {counted(int(sizes.min()), unit)}. "
            "Each needs at least two."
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


def _unit(registration: Registration) -> str:
    """Of differences in timing."""
    by_kind = {"date": "days", "clock": "seconds"}
    return by_kind.get(registration.curves.axis.kind, registration.unit[1])


def _channels(registration: Registration) -> Sequence[Any]:
    count = registration.curves.channels
    return figures.names_of(registration).channels or (range(count) if count > 1 else [""])


def _significant_runs(is_significant: np.ndarray, length: int) -> Iterator[range]:
    """The points of all channels lie end to end, and no run passes from one channel to the next."""
    for channel, in_channel in enumerate(is_significant.reshape(-1, length)):
        for (run,) in find_objects(label(in_channel)[0]):
            yield range(channel * length + run.start, channel * length + run.stop)


def _stretch(
    registration: Registration,
    kind: str,
    test: Test,
    means: np.ndarray,
    distinct: list[Any],
    points: range,
) -> list[Any]:
    """The row of `_COLUMNS` for some points, with the effect at the strongest of them."""
    t = registration.t
    strongest = points[test.statistics[points].argmax()]
    channel = "" if kind == "timing" else _channels(registration)[strongest // len(t)]
    start, end, at = t[np.array([points[0], points[-1], strongest]) % len(t)]
    there = np.nan_to_num(means[:, strongest], nan=np.nanmean(means))
    higher, lower = distinct[there.argmax()], distinct[there.argmin()]
    return [kind, channel, start, end, at, np.ptp(there), higher, lower, test.p[strongest]]
