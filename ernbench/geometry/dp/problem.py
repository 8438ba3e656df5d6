"""The problem that the reference kernel and the vector kernel both solve.

The template and the curve are SRVFs of N cells. A path runs through the lattice from (0, 0) to
(N, N), where row i counts the template's cells and column j the curve's. A move (a, b) matches the
template's next a cells with the curve's next b. It gains N times the inner product of the two
stretches under that straight warp, and pays `move_cost`. The path with the largest total is wanted.

With open ends, a path may enter anywhere on the first row or column and leave anywhere on the last,
and `edges` adds what that is worth. With periodic ends, the curve may first be rotated by any
number of cells.
"""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import gcd
from typing import Any, NamedTuple, Self

import numpy as np

from ernbench.geometry.ends import OPEN, PINNED, Ends
from ernbench.geometry.srvf import inner, integral

ENTER_ROW, ENTER_COLUMN, LEAVE_ROW, LEAVE_COLUMN = range(4)  # the parts of `Problem.edges`
LONG_CUT = 0.25  # of the template
MOST_LEFT_OUT = 0.75  # of a curve, at each end


@cache
def moves(max_step: int) -> np.ndarray:
    """The coprime (a, b) with 1 <= a, b <= `max_step`, shortest first, as a (moves, 2) array."""
    steps = range(1, max_step + 1)
    return np.array(sorted(((a, b) for a in steps for b in steps if gcd(a, b) == 1), key=sum))


class Prices(NamedTuple):
    """What it costs to leave a part out at an open end, in shares of ‖·‖²."""

    template: float = 0.05  # of that part of the template
    curve: float = 0.8  # of that part of the curve; it grows to 1 with the time that is left out
    toll: float = 0.003  # of the whole, for any cut at all
    # Of the whole, for a long cut at the start; if negative, at the end. It decides between like
    # peaks in favour of a record that stops early. It may be a column, with a row for each curve.
    lean: np.ndarray | float = 0.01


@dataclass(frozen=True)
class Problem:
    """Minimise ‖template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)² over the paths of the lattice.

    Warping keeps the norm of q, so this is the same as maximising `value`.

    Attributes:
        max_step: the steepest slope of a warp.
        penalty: the resistance to warping.
        shift: how far a path may stray from the diagonal, as a fraction of the span.
        ends: pinned, open or periodic.
        shares: with open ends, how much of the template each curve would cover at an unchanged
            speed, as (n, 1). The penalty resists a change from that speed, and `shift` is
            measured from it.
        prices: of what open ends leave out.
    """

    max_step: int = 10
    penalty: float = 0.0
    shift: float = 1.0
    ends: Ends = PINNED
    shares: np.ndarray | float = 1.0
    prices: Prices = Prices()

    def of(self, rows: Any) -> Self:
        """The problem for some of the curves."""
        shares, lean = self.shares, self.prices.lean
        shares = shares[rows] if isinstance(shares, np.ndarray) else shares
        lean = lean[rows] if isinstance(lean, np.ndarray) else lean
        return replace(self, shares=shares, prices=self.prices._replace(lean=lean))

    def move_cost(self, a: np.ndarray | float, b: np.ndarray) -> np.ndarray:
        """What it costs to match a cells of the template with b cells of the curve.

        Both kernels and `cost` take the price from here. A new formula must be 0 where a = b,
        never negative, and twice as large for a move that is twice as long.
        """
        return self.penalty * (np.sqrt(a) - np.sqrt(b)) ** 2

    def move_costs(self) -> np.ndarray:
        """The cost of each of `moves`."""
        return self.move_cost(*moves(self.max_step).T)

    def limits(self, cells: int) -> np.ndarray:
        """The first and the last column that a path may visit in each row. Do not write to it."""
        if not self.ends.may_cut:
            return _limits(cells, self.max_step, int(min(self.shift, 1.0) * cells + 1e-9))
        if self.shift >= 1:
            return np.tile([0, cells], (cells + 1, 1))
        edges = np.arange(cells + 1)[:, None] + np.array([-1, 1]) * self.shift * cells
        first, last = (edges / np.ravel(self.shares)).T
        return np.c_[np.ceil(first - 1e-9), np.floor(last + 1e-9)].clip(0, cells).astype(np.int64)

    def edges(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """(n, 4, N + 1): what a path gets for entering or leaving at each row and each column.

        A change of speed from `shares` costs as a change from 1 does, plus so much a row and so
        much a column. That is charged here, so that all curves have the same `move_costs`.
        """
        edges, cells = self._refunds(template, q), q.shape[2]
        root, along = np.sqrt(self.shares), np.arange(cells + 1)
        per_row, per_column = self.penalty * (1 / root - 1), self.penalty * (root - 1)
        edges[:, ENTER_ROW] += per_row * along
        edges[:, ENTER_COLUMN] += per_column * along
        edges[:, LEAVE_ROW] -= per_row * along + per_column * cells
        edges[:, LEAVE_COLUMN] -= per_row * cells + per_column * along
        return edges

    def cost(self, warps: np.ndarray) -> np.ndarray | float:
        """The costs of the moves along each of the (n, N + 1) warps, over N."""
        if not self.penalty:
            return 0.0
        slopes = np.maximum(np.diff(warps), 0.0) * (warps.shape[1] - 1)
        root = np.sqrt(self.shares)
        return (self.move_cost(1 / root, slopes * root) * self.ends.coverage(warps)).mean(axis=1)

    def value(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The gains less the costs of any warps, whether or not they follow the lattice."""
        cells = q.shape[-1]
        total = (inner(self.ends.act(integral(q), warps), template) - self.cost(warps)) * cells
        if not self.ends.may_cut:
            return total
        rows, columns = OPEN.extents(warps), warps[:, [0, -1]]
        places = np.stack([rows[:, 0], columns[:, 0], rows[:, 1], columns[:, 1]], axis=1)
        nodes = (OPEN.inside(places) * cells).round().astype(int)[..., None]
        return total + np.take_along_axis(self._refunds(template, q), nodes, 2).sum(axis=(1, 2))

    def distance(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The root of the objective.

        With open ends it is `Ends.distance`, the penalty, and the price of any part of the curve
        that lies outside the template. A part of the template that the curve lacks costs nothing.
        """
        squared = self.ends.distance(template, q, warps) ** 2 + 2 * self.cost(warps)
        if self.ends.may_cut:
            covered = OPEN.inside(warps[:, [0, -1]])
            reached = OPEN.warp(integral(np.square(q).sum(axis=1, keepdims=True)), covered)[:, 0]
            left_out = np.c_[reached[:, 0], inner(q, q) - reached[:, 1]].clip(0, None)
            squared += (self._price_of_curve(np.abs(covered - [0, 1])) * left_out).sum(axis=1)
        return np.sqrt(squared)

    def _price_of_curve(self, time: np.ndarray) -> np.ndarray:
        return self.prices.curve + (1 - self.prices.curve) * time

    def _refunds(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """`value` takes all of both ‖·‖² as paid, so what is left out gets the rest back."""
        n, _, cells = q.shape
        cut = np.linspace(0, 1, cells + 1)  # how much is left out, at either end
        of_template = integral(np.square(template).sum(axis=-2)) * cells
        of_curve = integral(np.square(q).sum(axis=-2)) * cells
        of_template_from_end = of_template[-1] - of_template[::-1]
        of_curve_from_end = of_curve[:, -1:] - of_curve[:, ::-1]
        whole = (of_template[-1] + of_curve[:, -1:]) / 2

        toll = np.where(cut > 0, self.prices.toll * whole, 0.0)
        toll_of_curve = np.where(cut > MOST_LEFT_OUT, np.inf, toll)
        lean = self.prices.lean * whole * np.minimum(cut / LONG_CUT, 1) ** 2
        at_start, at_end = np.maximum(lean, 0), np.maximum(-lean, 0)
        template_refund = 1 - self.prices.template
        curve_refund = 1 - self._price_of_curve(cut)

        refunds = np.empty((n, 4, cells + 1))
        refunds[:, ENTER_ROW] = template_refund * of_template - toll - at_start
        refunds[:, ENTER_COLUMN] = curve_refund * of_curve - toll_of_curve
        refunds[:, LEAVE_ROW, ::-1] = template_refund * of_template_from_end - toll - at_end
        refunds[:, LEAVE_COLUMN, ::-1] = curve_refund * of_curve_from_end - toll_of_curve
        return refunds / 2


@lru_cache(maxsize=8)
def _limits(cells: int, max_step: int, shift: int) -> np.ndarray:
    """A column must be in reach of both corners, and within `shift` cells of the diagonal."""
    row = np.arange(cells + 1)
    left = cells - row
    first = np.maximum.reduce([-(-row // max_step), cells - max_step * left, row - shift])
    last = np.minimum.reduce([max_step * row, cells + -left // max_step, row + shift])
    return np.column_stack([first, last])
