"""The result of `segment`."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.recordings.between import left_out
from ernbench.recordings.recording import Recording
from ernbench.support import counted
from ernbench.tables.axes import DAY
from ernbench.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Cycles(Table):
    """The cycles of a recording, each at its own times. It goes wherever X does.

    Attributes:
        X: a list with each cycle's samples, as (samples,) or (channels, samples).
        starts, stops: the times of each cycle's first and last sample. Neighbours may overlap.
        scores: how like the template each cycle is, from 0 to 1.
    """

    starts: np.ndarray
    stops: np.ndarray
    scores: np.ndarray
    _recording: Recording

    @classmethod
    def of(cls, whole: Recording, starts: np.ndarray, stops: np.ndarray, scores: Any) -> "Cycles":
        firsts, lasts = whole.nearest(starts), whole.nearest(stops)
        has_samples = lasts > firsts
        firsts, lasts = firsts[has_samples], lasts[has_samples]
        limits, sign = np.c_[firsts, lasts].tolist(), -1 if whole.axis.falls else 1
        return cls(
            X=[whole.curve.shaped(whole.samples(first, last)) for first, last in limits],
            layout="long",
            labels={"cycle": np.arange(len(limits))},
            times=[sign * whole.times(slice(first, last + 1)) for first, last in limits],
            axis=whole.axis,
            channels=whole.curve.table.channels if whole.curve.table else None,
            starts=whole.axis.outward(whole.times(firsts)),
            stops=whole.axis.outward(whole.times(lasts)),
            scores=scores[has_samples],
            _recording=Recording(whole.curve.rearranged(np.copy)),  # the caller's may change
        )

    def __post_init__(self) -> None:
        """There may be no cycles, and none is far longer than the rest."""

    def __repr__(self) -> str:
        if not len(self):
            return "Found no cycle: nothing in the recording matches better than chance."
        durations = np.diff(self._limits)[:, 0]
        size, unit = self.axis.unit(np.median(durations))
        shortest, longest = (f"{x / size:.4g}" for x in (durations.min(), durations.max()))
        lasting = shortest if shortest == longest else f"{shortest} to {longest}"
        text = f"Found {counted(len(self), 'cycle')}, lasting {lasting} {unit}."
        reasons = self.left_out.reason.value_counts(sort=False)
        parts = [f"{count} ({reason})" for reason, count in reasons.items()]
        return text + f" Stretches left out: {', '.join(parts)}." * bool(parts)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cycle: its start, stop, duration and score. With dates, the duration is in
        days."""
        unit = DAY if self.axis.kind == "date" else 1
        durations = np.diff(self._limits)[:, 0] / unit
        return self.covariates.assign(
            start=self.starts, stop=self.stops, duration=durations, score=self.scores
        )

    @cached_property
    def left_out(self) -> "pd.DataFrame":
        """A row for each stretch that is in no cycle: its start, its stop, and the reason, which is
        "gap", "rest" or "unlike the cycles". Only a gap is listed if it is under half a cycle."""
        import pandas as pd

        limits, reasons = left_out(self._recording, self._limits, self._usual_duration)
        starts, stops = self.axis.outward(limits.T)
        return pd.DataFrame({"start": starts, "stop": stops, "reason": reasons})

    def plot(self, channel: int | str = 0, width: float | str | None = None) -> "Figure":
        """The recording with its cycles, the cycles over each other, and their scores."""
        from ernbench.curves.figures import one_channel
        from ernbench.plots import panels, recordings, style

        whole = self._recording
        size, unit = self.axis.unit(self._usual_duration)
        names = panels.Names(self.axis.name, self.channels or (), [], (size, unit))
        names, k = one_channel(names, channel, len(whole.values))
        values = whole.samples(0, whole.curve.longest - 1)[k]
        return recordings.segmented(
            whole.times(), values, self._limits, self.scores, self.axis.outward, names,
            style.inches(width),
        )  # fmt: skip

    @cached_property
    def _limits(self) -> np.ndarray:
        """(n, 2): `starts` and `stops` as the rising numbers that are used inside."""
        limits = np.array([(times[0], times[-1]) for times in self.times]).reshape(-1, 2)
        return -limits if self.axis.falls else limits

    @property
    def _usual_duration(self) -> float:
        return float(np.median(np.diff(self._limits if len(self) else self._recording.extent)))
