"""Landmarks: their order, and where they lie in the template.

Marks are (n, m) points of each curve's window, with NaN where one is missing.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.timeline import Timeline
from ernbench.curves.validation import as_landmarks, check_shared
from ernbench.geometry.ends import Ends
from ernbench.support import InputError


@dataclass(frozen=True)
class Marking:
    """What a fit knows about the user's landmarks."""

    count: int  # the columns that were given
    columns: np.ndarray  # those that are used, in order
    places: Any = None  # of each in the template's window; they lie on its nodes

    @classmethod
    def of(cls, landmarks: Any, curves: Curves, ends: Ends) -> "Marking":
        marks = as_landmarks(landmarks, curves, ends)
        used = np.flatnonzero(~np.isnan(check_shared(marks)).all(axis=0))
        return cls(marks.shape[1], used[ends.landmark_order(marks[:, used])])

    def marked(self, curves: Curves, landmarks: Any, ends: Ends) -> Curves:
        marks = as_landmarks(landmarks, curves, ends)
        if marks.shape[1] != self.count:
            raise InputError(f"The model has {self.count} landmarks, not {marks.shape[1]}.")
        marks = marks[:, self.columns]
        _check(marks, curves, ends)
        return replace(curves, landmarks=marks)

    def placed(self, timeline: Timeline, curves: Curves, node_warps: np.ndarray) -> "Marking":
        marks = timeline.in_windows(curves, curves.landmarks)
        return replace(self, places=places(marks, node_warps, timeline.ends, timeline.nodes))

    def met(
        self, timeline: Timeline, curves: Curves, even_warps: np.ndarray, node_warps: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A method's warps on both grids, after the small change that makes the landmarks meet."""
        marks = timeline.in_windows(curves, curves.landmarks)
        at_nodes = timeline.ends.through(node_warps, self.places, marks, timeline.nodes)
        if not timeline.uneven:
            return at_nodes, at_nodes
        return timeline.ends.through(even_warps, self.places, marks), at_nodes


def _check(marks: np.ndarray, curves: Curves, ends: Ends) -> None:
    """Refuse a curve whose ordered landmarks no warp could bring to their places."""
    for row, of_curve in enumerate(marks):
        known = of_curve[~np.isnan(of_curve)]
        if (np.diff(ends.unwrapped(known)) <= 0).any():
            raise InputError(
                f"{curves.name(row)} has two landmarks at one time, or in another order than the "
                "other curves have. A warp cannot reorder events: correct one, or make it NaN."
            )


def places(marks: Any, warps: np.ndarray, ends: Ends, nodes: np.ndarray) -> np.ndarray:
    """For each landmark, the node of the template nearest to where the warps put it on average.

    No two landmarks get the same node.
    """
    means = ends.unwrapped(ends.average(ends.carry(warps, nodes, marks)))
    numbers = np.arange(len(nodes), dtype=float)
    nearest = ends.carry(nodes, numbers, means)[0].round()
    lowest, highest = ends.landmark_room(means, nearest[0], len(nodes) - 1)
    if len(means) > min(highest - lowest + 1, len(ends.distinct(nodes))):
        raise InputError(f"{len(means)} landmarks need curves of more than {len(nodes)} samples.")
    ranks = np.arange(len(means))  # less its rank, a node need only not fall
    spaced = np.maximum.accumulate(np.maximum(nearest - ranks, lowest))
    chosen = np.minimum(spaced, highest - ranks[-1]) + ranks
    return ends.carry(numbers, nodes, chosen)[0]
