"""Carries marks from a few curves to the rest, and measures how well that works."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ernbench.curves import event_times, figures, frames
from ernbench.curves.marks import as_marks
from ernbench.curves.registration import Registration
from ernbench.plots.events import plot_events
from ernbench.plots.style import inches
from ernbench.stats import conformal
from ernbench.support import counted, unknown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Estimates(NamedTuple):
    """(n, m) arrays for n curves and m events, on the rising times that are used inside."""

    marks: np.ndarray  # NaN where there is none
    times: np.ndarray  # from all the marks
    misses: np.ndarray  # of a mark, by its estimate from the other marks
    unaligned_misses: np.ndarray  # the same, with the event at one share of every curve's span
    scales: np.ndarray  # to which an interval's width is proportional


class Events:
    """When each event happens in each curve. Print it for the errors.

    Attributes:
        names: of the m events.
        times: (n, m), in your time units. A mark comes back as it was given.
        low, high: (n, m), a 90% interval. It is NaN for an event with under nine marks.
        marked: (n, m), true where the time is a mark.
        error: (m,), the mean absolute error on the marked curves, each left out in turn.
        unaligned_error: (m,), the same where an event is put at one share of every curve's span.
    """

    def __init__(
        self,
        registration: Registration,
        names: list[Any],
        estimates: Estimates,
        are_durations: bool = False,
    ) -> None:
        self._registration, self._estimates = registration, estimates
        self._are_durations = are_durations
        self.names, self.marked = names, ~np.isnan(estimates.marks)
        errors = (np.abs(estimates.misses) / estimates.scales).T
        bounds = [conformal.bound(own[has]) for own, has in zip(errors, self.marked.T, strict=True)]
        self._times = np.where(self.marked, estimates.marks, estimates.times)
        self._margins = np.where(self.marked, 0.0, estimates.scales * bounds)
        self._errors = np.array(
            [_mean_size(estimates.misses), _mean_size(estimates.unaligned_misses)]
        )

        axis = registration.curves.axis
        outward = axis.durations if are_durations else axis.outward
        margins = -self._margins if axis.falls and not are_durations else self._margins
        self.times = outward(self._times)
        self.low, self.high = outward(self._times - margins), outward(self._times + margins)
        self.error, self.unaligned_error = axis.durations(self._errors)

    @classmethod
    def of(cls, registration: Registration, marks: Any) -> "Events":
        """See `Alignment.events`."""
        times, names = as_marks(marks, registration.curves, registration.ends)
        return cls(registration, names, _estimates(registration, times))

    def __repr__(self) -> str:
        return "\n".join(self.findings())

    def findings(self) -> list[str]:
        """A few sentences on each event: its error, and how wide its intervals are."""
        size, unit = self._registration.unit
        found = []
        for k, name in enumerate(self.names):
            count, (error, unaligned) = int(self.marked[:, k].sum()), self._errors[:, k] / size
            text = f"{name}: marked on {count} of {counted(len(self.marked), 'curve')}."
            if count < 2:
                text += " It takes two marks to measure the error."
            else:
                text += f" The mean error is {error:.3g} {unit},"
                text += f" against {unaligned:.3g} with no alignment."
                text += " So alignment does no better here." * bool(error >= unaligned)
            if count < conformal.FEWEST:
                more = conformal.FEWEST - count
                text += f" An interval needs {conformal.FEWEST} marks, so {more} more."
            elif count < len(self.marked):
                margin = np.median(self._margins[~self.marked[:, k], k]) / size
                text += f" A typical 90% interval is ±{margin:.3g} {unit}."
            found.append(text)
        return found

    def between(self, first: Any, second: Any) -> "Events":
        """The time from one event to another, with intervals and errors of its own. Those come from
        the curves that have both marks."""
        for name in {first, second} - set(self.names):
            raise unknown("event", str(name), map(str, self.names))
        pair = [self.names.index(first), self.names.index(second)]
        differences = Estimates(*(np.diff(part[:, pair]) for part in self._estimates))
        differences = differences._replace(
            times=np.diff(self._times[:, pair]),
            scales=np.hypot(*self._estimates.scales[:, pair].T)[:, None],
        )
        return Events(self._registration, [f"{first} to {second}"], differences, True)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each curve: its covariates, and each event's time with its "low" and "high"."""
        columns: dict[Any, Any] = {}
        for k, name in enumerate(self.names):
            columns[name] = self.times[:, k]
            columns[f"{name} low"], columns[f"{name} high"] = self.low[:, k], self.high[:, k]
        return frames.with_covariates(self._registration.curves, columns)

    def plot(self, channel: int | str = 0, width: float | str | None = None) -> "Figure":
        """The aligned curves with each event's place, and its time and interval in each curve."""
        registration, curves = self._registration, self._registration.curves
        names, k = figures.one_channel(figures.names_of(registration), channel, curves.channels)
        names = names._replace(groups=[*map(str, self.names)], unit=registration.unit)
        if self._are_durations:
            return plot_events(self._times, self._margins, self.marked, names, inches(width))
        places = event_times.on_the_axis(registration, _places(registration, self._estimates.marks))
        drawing = figures.sketch(registration, channels=slice(k, k + 1)), places
        elapsed = self._times - curves.extent()[0]
        return plot_events(elapsed, self._margins, self.marked, names, inches(width), drawing)


def _places(registration: Registration, marks: np.ndarray) -> np.ndarray:
    """Of each event in the template: the median of its marks there."""
    return registration.ends.middle(event_times.into_template(registration, marks))


def _estimates(registration: Registration, marks: np.ndarray) -> Estimates:
    still = replace(registration, node_warps=registration.preparation.nodes[None])
    places = _places(registration, marks)
    scales = np.ones(marks.shape)
    if registration.warp_sd is not None:
        timeline = registration.preparation
        nodes = timeline.on_grid(timeline.nodes)
        sd = np.array([np.interp(places, nodes, row) for row in registration.warp_sd])
        sd *= timeline.durations(registration.curves)
        scales = sd + np.median(sd, axis=0) + 1e-12 * timeline.span  # no deviation is that exact
    times = event_times.out_of_template(registration, places[None])
    return Estimates(marks, times, _misses(registration, marks), _misses(still, marks), scales)


def _misses(registration: Registration, marks: np.ndarray) -> np.ndarray:
    ends, carried = registration.ends, event_times.into_template(registration, marks)
    usual = ends.middle(carried)
    others = ends.gaps(carried, usual)
    for column in others.T:
        is_marked = ~np.isnan(column)
        column[is_marked] = conformal.medians_of_the_others(column[is_marked])
    windows = registration.preparation.durations(registration.curves)
    guesses = event_times.out_of_template(registration, usual + others)
    return ends.gaps(guesses / windows, marks / windows) * windows


def _mean_size(misses: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(np.abs(misses)).mean(axis=0).filled(np.nan)
