"""The result of `compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import find_objects, label

from ernbench.analysis import sentences
from ernbench.analysis.amplitude_phase import amplitudes, leaks, timings
from ernbench.analysis.design import Design, Term, coding
from ernbench.curves import figures
from ernbench.curves.alignment import Alignment, registration_of
from ernbench.curves.labels import numbered_groups
from ernbench.plots import findings
from ernbench.stats.linear_model import LinearModel, p_values, random_signs
from ernbench.support import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = "amplitude", "timing"
_COLUMNS = [
    "kind",
    "channel",
    "start",
    "end",
    "at",
    "effect",
    "higher",
    "lower",
    "p",
    "term",
    "contrast",
]
_RESAMPLES_FOR_BANDS = 2_000


@dataclass(frozen=True, eq=False)
class Study:
    design: Design
    subjects: str | None  # the name of their column; empty if it has none, and None without any
    is_tested: np.ndarray  # (T,)
    seed: int
    is_left_out: np.ndarray | bool = False  # (curves,)


class _Tested(NamedTuple):
    """One term and kind, as (channels, T)."""

    p: np.ndarray
    statistics: np.ndarray


class Comparison:
    """What `compare` found. Print it for a sentence on each term.

    Attributes:
        terms: a row for each term, with its `amplitude_p` and `timing_p`. Each is corrected over
            the whole curve and all channels.
        intervals: a row for each stretch where a term matters at the level `alpha`. `effect` is
            taken at the time `at` where the evidence is strongest. For a factor, it is by how much
            the level `higher` is higher or later than `lower`. Otherwise it is that of `contrast`.
            It is in your units; with dates, in days.
        effects: the same for the strongest point of each term and kind, significant or not.
        alignment: of all curves together.
        groups: each curve's label, where there was no formula.
    """

    def __init__(
        self, alignment: Alignment, study: Study, groups: Any, alpha: float, permutations: int
    ) -> None:
        self.alignment, self.groups = alignment, groups
        self.alpha, self.permutations = alpha, permutations
        self._study, self._terms = study, study.design.terms
        self._registration = registration = registration_of(alignment)
        aligned = amplitudes(registration)
        unit = sentences.unit(registration)[0]
        delays = timings(registration)[:, None] / unit
        self._leaks = leaks(aligned, registration) * unit
        values = dict(zip(KINDS, (aligned, delays), strict=True))
        self._models = self._tested_models = {k: self._models_of(v) for k, v in values.items()}
        if not study.is_tested.all():
            self._tested_models = {
                k: self._models_of(v[..., study.is_tested]) for k, v in values.items()
            }

        signs = random_signs(permutations, study.design.count, study.seed)
        intervals, effects = [], []
        for term in self._terms:
            for kind in KINDS:
                tested = self._test(term, kind, signs)
                for channel, points in _runs(tested.p <= alpha):
                    intervals.append(self._row(term, kind, tested, channel, points))
                channel = int(tested.statistics.max(axis=1).argmax())
                effects.append(
                    self._row(term, kind, tested, channel, np.flatnonzero(study.is_tested))
                )
        self.intervals = pd.DataFrame(intervals, columns=_COLUMNS)
        self.effects = pd.DataFrame(effects, columns=_COLUMNS).drop(columns=["start", "end"])
        self.terms = pd.DataFrame(
            self.effects.p.to_numpy().reshape(-1, 2),
            pd.Index([term.name for term in self._terms], name="term"),
            [f"{kind}_p" for kind in KINDS],
        )

    def __repr__(self) -> str:
        return self.summary()

    @property
    def amplitude_p(self) -> float:
        """That of `terms`, where there is only one."""
        return float(self.terms.amplitude_p[self._only_term.name])

    @property
    def timing_p(self) -> float:
        """Likewise."""
        return float(self.terms.timing_p[self._only_term.name])

    @cached_property
    def templates(self) -> dict[Any, np.ndarray]:
        """The mean aligned curve of each level of each factor, with the other terms averaged out.
        With several terms, a key is such as ("sex", "F")."""
        shape = self.alignment.template.shape
        return {key: means.reshape(shape) for key, means in self._level_means("amplitude", 1.0)}

    @cached_property
    def timings(self) -> dict[Any, np.ndarray]:
        """Likewise, how much later each level reaches each point than the average does."""
        return {key: means[0] for key, means in self._level_means("timing", 0.0)}

    @cached_property
    def bands(self) -> pd.DataFrame:
        """Each effect along the curve, with a row for each term, kind, channel, contrast and point.

        The band from `low` to `high` holds all of a term's effects of one kind, at all points
        together, with the probability 1 − `alpha`.
        """
        count = min(self.permutations, _RESAMPLES_FOR_BANDS)
        signs = random_signs(count, self._study.design.count, self._study.seed)
        at, parts = self.alignment.t[self._study.is_tested], []
        for kind, models in self._tested_models.items():
            for term in self._terms:
                cells = [(c, k) for c in range(len(models)) for k in range(len(term.columns))]
                margins = [models[c].margins(term.columns[k], signs) for c, k in cells]
                largest = np.max([resampled for _, resampled in margins], axis=0)
                factor = np.quantile(largest, 1 - self.alpha, method="higher")
                for (c, k), (errors, _) in zip(cells, margins, strict=True):
                    effect = models[c].coefficients[term.columns[k]]
                    names = {"term": term.name, "kind": kind, "channel": self._channel(kind, c)}
                    names["contrast"] = sentences.contrast(term, k)
                    limits = {"low": effect - factor * errors, "high": effect + factor * errors}
                    parts.append(pd.DataFrame(names | {"at": at, "effect": effect} | limits))
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def without_outliers(self) -> "Comparison | None":
        """The same tests without the curves that `alignment.table()` marks as outliers, if any."""
        is_outlier = self.alignment.table().outlier.to_numpy()
        if np.any(self._study.is_left_out) or not is_outlier.any():
            return None
        study = replace(self._study, is_left_out=is_outlier)
        return Comparison(self.alignment, study, self.groups, self.alpha, self.permutations)

    def summary(self) -> str:
        """The findings, in plain words."""
        terms = {term.name: term for term in self._terms}
        parts = [
            sentences.finding(row, terms[row.term], self._registration, self.alpha, len(terms) > 1)
            for row in self.effects.itertuples()
        ]
        if other := self.without_outliers:
            rows = np.flatnonzero(other._study.is_left_out)
            parts.append(
                sentences.without([*map(self._registration.curves.id_of, rows)], other.terms)
            )
        if self._study.subjects:
            parts.append(f"Curves with the same {self._study.subjects!r} count as one subject's.")
        return " ".join(parts)

    def methods(self) -> str:
        """Sentences for a paper's methods section."""
        study = self._study
        count = None if study.subjects is None else study.design.count
        region = None if study.is_tested.all() else self.alignment.t[study.is_tested][[0, -1]]
        tests = sentences.methods([*self.terms.index], count, self.permutations, region)
        return f"{self.alignment.methods()} {tests}"

    def plot(
        self,
        title: str = "",
        ax: Any = None,
        width: float | str | None = None,
        *,
        term: str | None = None,
        channel: int | str | None = None,
    ) -> "Figure":
        """Amplitude and timing, with the stretches that differ shaded.

        For groups it shows their means. For a formula, or a `term` that you name, it shows each
        effect with its band. The channel is the one that differs most, unless you name one.
        `ax` is one matplotlib Axes for the amplitude, or two for the timing as well.
        """
        if term is not None and term not in self.terms.index:
            raise unknown("term", term, self.terms.index)
        registration, shown = self._registration, [term] if term else [*self.terms.index]
        names = figures.names_of(registration)._replace(unit=(1.0, sentences.unit(registration)[1]))
        chosen = None
        if channel is not None:
            chosen = figures.one_channel(names, channel, registration.curves.channels)[1]
        panels = [self._panel(name, kind, chosen) for name in shown for kind in KINDS]
        if term or self.groups is None or not self._terms[0].levels:
            bands = [
                self.bands.query("term == @p.term and kind == @p.kind and channel == @p.channel")
                for p in panels
            ]
            return findings.effects(panels, bands, names, title, ax, width)
        k = list(self._channels).index(panels[0].channel)
        codes, distinct = numbered_groups(self.groups)
        drawing = figures.sketch(registration, codes, slice(k, k + 1))
        names = names._replace(groups=[*map(str, distinct)])
        return findings.groups(panels, drawing, [*self.timings.values()], names, title, ax, width)

    def _panel(self, term: str, kind: str, channel: int | None) -> findings.Panel:
        (row,) = self.effects.query("term == @term and kind == @kind").itertuples()
        name = row.channel if channel is None else self._channel(kind, channel)
        own = self.intervals.query("term == @term and kind == @kind and channel == @name")
        return findings.Panel(term, kind, name, row.p, list(zip(own.start, own.end, strict=True)))

    @property
    def _only_term(self) -> Term:
        if len(self._terms) > 1:
            raise InputError("Each term has p-values of its own. They are in .terms.")
        return self._terms[0]

    @property
    def _channels(self) -> Sequence[Any]:
        count = self._registration.curves.channels
        return figures.names_of(self._registration).channels or (
            range(count) if count > 1 else [""]
        )

    def _channel(self, kind: str, number: int) -> Any:
        return "" if kind == "timing" else self._channels[number]

    def _models_of(self, values: np.ndarray) -> list[LinearModel]:
        values = np.where(np.reshape(self._study.is_left_out, (-1, 1, 1)), np.nan, values)
        return [self._study.design.model(channel) for channel in values.transpose(1, 0, 2)]

    def _test(self, term: Term, kind: str, signs: np.ndarray) -> _Tested:
        is_tested, models = self._study.is_tested, self._tested_models[kind]
        delays = self._models["timing"][0].coefficients[term.columns]
        biases = (self._leaks[:, None] * delays)[..., is_tested] if kind == "amplitude" else [None]
        tests = [m.test(term.columns, signs, bias) for m, bias in zip(models, biases, strict=True)]
        tested = _Tested(
            np.ones((len(tests), len(is_tested))), np.zeros((len(tests), len(is_tested)))
        )
        tested.p[:, is_tested] = p_values(tests)
        tested.statistics[:, is_tested] = [test.statistics for test in tests]
        return tested

    def _level_means(self, kind: str, of_intercept: float) -> Iterator[tuple[Any, np.ndarray]]:
        coefficients = np.array([model.coefficients for model in self._models[kind]])
        for term in self._terms:
            for level, weights in zip(term.levels, coding(len(term.levels) or 1), strict=False):
                means = of_intercept * coefficients[:, 0] + weights @ coefficients[:, term.columns]
                yield (level if len(self._terms) == 1 else (term.name, level)), means

    def _row(
        self, term: Term, kind: str, tested: _Tested, channel: int, points: np.ndarray
    ) -> list[Any]:
        """The row of `_COLUMNS` for some points, with the effect at the strongest of them."""
        strongest = points[tested.statistics[channel, points].argmax()]
        start, end, at = self.alignment.t[[points[0], points[-1], strongest]]
        there = self._models[kind][channel].coefficients[term.columns, strongest]
        if term.levels:
            means = np.r_[0.0, there]
            high, low = np.nanargmax(means), np.nanargmin(means)
            effect, higher, lower = means[high] - means[low], term.levels[high], term.levels[low]
            contrast = f"{higher} − {lower}"
        else:
            k = int(np.nan_to_num(np.abs(there)).argmax())
            effect, higher, lower, contrast = there[k], "", "", sentences.contrast(term, k)
        p, name = tested.p[channel, strongest], self._channel(kind, channel)
        return [kind, name, start, end, at, effect, higher, lower, p, term.name, contrast]


def _runs(is_significant: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The channel and the points of each unbroken stretch."""
    for channel, in_channel in enumerate(is_significant):
        for (run,) in find_objects(label(in_channel)[0]):
            yield channel, np.arange(run.start, run.stop)
