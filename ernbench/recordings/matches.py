"""What the search finds in a recording, before anything is known to be an occurrence."""

from typing import Any, NamedTuple

import numpy as np

_CLOSEST = 0.995  # no match counts as closer than this


class Matches(NamedTuple):
    """Stretches of the recording that resemble a template."""

    starts: np.ndarray
    stops: np.ndarray
    fits: np.ndarray  # the search's cosines, which a longer or shorter duration lowers
    scores: np.ndarray  # the same, but for that
    sizes: np.ndarray  # the logarithm of each stretch's root mean square, once it is band-passed

    @property
    def z(self) -> np.ndarray:
        """Fisher's transform of the scores, under which they are about normal."""
        return np.arctanh(self.scores.clip(0, _CLOSEST))

    @property
    def gains(self) -> np.ndarray:
        """How much of the template each holds: what a matched filter gives."""
        return self.scores * np.exp(self.sizes)

    @property
    def middles(self) -> np.ndarray:
        return (self.starts + self.stops) / 2

    def are_at(self, times: np.ndarray) -> np.ndarray:
        """Which have one of these times near their middle."""
        reach = (self.stops - self.starts) / 3
        return (np.abs(self.middles - times[:, None]) < reach).any(axis=0)

    def where(self, rows: Any) -> "Matches":
        return Matches(*(part[rows] for part in self))

    def tiled(self, core: np.ndarray) -> "Matches":
        """The best matches whose cores do not overlap, in order, by weighted interval scheduling.

        `core` is where that starts and stops, in shares of a match. A weight is the fourth power
        of the fit, so that two poor matches do not oust a good one.
        """
        starts, stops = self.starts + core[:, None] * (self.stops - self.starts)
        order = np.argsort(stops, kind="stable")
        before = np.searchsorted(stops[order], starts[order], "right")
        best = [0.0]  # the total weight that the first k matches allow
        for weight, earlier in zip((self.fits[order] ** 4).tolist(), before.tolist(), strict=True):
            best.append(max(best[-1], best[earlier] + weight))
        chosen, k = [], len(order)
        while k:
            if best[k] > best[k - 1]:
                chosen.append(order[k - 1])
                k = before[k - 1]
            else:
                k -= 1
        return self.where(np.array(chosen[::-1], int))


NONE = Matches(*np.empty((len(Matches._fields), 0)))
