"""Exact, guided and multiscale searches, which differ only in the band they give the kernel."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ernbench.geometry.dp import kernel, matrix
from ernbench.geometry.dp.problem import ENTER_COLUMN, LEAVE_COLUMN, Problem
from ernbench.geometry.dp.terms import terms_of
from ernbench.geometry.srvf import coarsen, integral
from ernbench.geometry.warps import resample
from ernbench.support import Unsuitable, chunks

MAX_EXACT = 20_000  # samples; the table of a thread is then 1.3 GB
_PROBE_FROM = 1_000  # cells from which `search="auto"` tries multiscale on the data
_PROBES = 12  # the curves on which it tries
_PROBE_EXCESS = 0.01  # the share by which multiscale's mean distance may then be larger
GUIDED_FROM = 200  # cells below which a guide costs more than it saves
_ROUGHLY_FROM = 64  # cells from which an exact search is first done with few moves
_FLOOR_STEP = 3  # of that first search
FEW_MOVES = 5  # up to this `max_step`, a search with fewer moves saves little
RADIUS = 12  # cells round a guide from a coarser grid
_FINAL_RADIUS = 6  # cells round a path that was found with few moves
_ROUGH_STEP = 4  # its 11 moves cost a seventh of 63
_ROUGH_CELLS = 600  # a rough search on more cells has a guide of its own
_ROUGH_RADIUS = 48  # cells round that guide


def choose(search: str, length: int) -> str:
    """The search for the option `search`, where nothing is known of the curves but their length."""
    if search == "auto":
        return "multiscale" if length > MAX_EXACT else "exact"
    if search == "exact" and length > MAX_EXACT:
        raise Unsuitable(
            f"An exact search takes at most {MAX_EXACT:,} samples, not {length:,}. "
            "Use search='multiscale'."
        )
    return search


class Paths(NamedTuple):
    warps: np.ndarray
    values: np.ndarray
    blocks: int  # vectors of cells that were computed


@dataclass(frozen=True)
class Search(Problem):
    """The ways to solve a problem for SRVFs (n, channels, N) and a template (channels, N).

    The ends are pinned or open. `periodic` builds on this for the third kind.
    """

    kind: str = "exact"  # or "multiscale": the one of those two that `solve` takes

    def exact(
        self, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
    ) -> np.ndarray:
        """The optimal warps. Earlier results of this search, as `known`, only make it faster."""
        return self._run(template, q, floors=self._floors(template, q, known)).warps

    def values(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """What the optimal warps are worth, to float32's rounding, without finding them."""
        return self._run(template, q, floors=self._floors(template, q), traces=False).values

    def valued(self, template: np.ndarray, q: np.ndarray) -> Paths:
        """The optimal warps with their values, for short SRVFs."""
        return self._run(template, q)

    def near(
        self, template: np.ndarray, q: np.ndarray, guides: np.ndarray, radius: int
    ) -> np.ndarray:
        """The best warps within `radius` cells of the guides."""
        return self._run(template, q, guides, radius).warps

    def polish(
        self, template: np.ndarray, q: np.ndarray, guides: np.ndarray, radius: int
    ) -> np.ndarray:
        """Improve guides within about `radius` cells of them.

        A wide band is searched with few moves first, and then that path's surroundings with all.
        A smooth guide that beats every path of the lattice is kept.
        """
        rough = guides
        if radius > 2 * _FINAL_RADIUS:
            rough, radius = self.rough().near(template, q, guides, radius), _FINAL_RADIUS
        warps, values, _ = self._run(template, q, rough, radius)
        return np.where((values > self.value(template, q, guides))[:, None], warps, guides)

    def multiscale(
        self, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
    ) -> np.ndarray:
        """Solve on a coarser grid, then search round that path. Memory is linear in N."""
        if q.shape[-1] < GUIDED_FROM:
            return self.exact(template, q, known)
        return self._run(template, q, self._guides(template, q), RADIUS, widen=True).warps

    def multiscale_suffices(self, template: np.ndarray, q: np.ndarray) -> bool:
        """Whether it would save time, and comes within 1% of exact on a sample of these curves."""
        if q.shape[-1] < _PROBE_FROM or len(q) <= _PROBES:
            return False
        q = q[np.linspace(0, len(q) - 1, _PROBES).astype(int)]
        quick = self.multiscale(template, q)
        best = self.exact(template, q, known=quick)
        least = self.distance(template, q, best).mean()
        return bool(self.distance(template, q, quick).mean() <= (1 + _PROBE_EXCESS) * least)

    def subsequences(self, template: np.ndarray, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The stretches of one long `q` that are nearer the whole template than their neighbours.

        Returns the column of `q` at each row, as (matches, N + 1), and each match's cosine, which
        the penalty lowers. `q` must be at least half as long as the template.
        """
        energy = integral(np.square(q).sum(axis=0)) * q.shape[1]
        edges = np.full((4, max(len(energy), template.shape[1] + 1)), -np.inf)
        edges[[ENTER_COLUMN, LEAVE_COLUMN], : len(energy)] = energy / 2, -energy / 2  # of a stretch
        template, q = (np.require(array, float, ["C", "W"]) for array in (template, q))
        problem = (0,) * self.max_step, tuple(terms_of(self.max_step))
        paths, values = kernel.scan(
            *problem, self.move_costs().astype(np.float32), edges, template, q
        )
        held = np.diff(energy[paths[:, [0, -1]].round().astype(int)])[:, 0]
        return paths, (values + held / 2) / np.sqrt(held * np.square(template).sum() + 1e-12)

    def rough(self) -> "Search":
        """The same problem with few moves."""
        return replace(self, max_step=min(self.max_step, _ROUGH_STEP))

    def _floors(
        self, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
    ) -> np.ndarray | None:
        """The values of good paths, with which an exact search can skip more cells."""
        if self.ends.may_cut:
            return None
        if known is not None:
            return self.value(template, q, known)
        if self.max_step > FEW_MOVES and _ROUGHLY_FROM <= q.shape[-1] <= _ROUGH_CELLS:
            few = replace(self, max_step=_FLOOR_STEP)
            if len(q) >= matrix.FEWEST_CURVES:
                return matrix.values(few, template[None], q)[0]
            return few._run(template, q, traces=False).values
        if q.shape[-1] >= 2 * GUIDED_FROM:
            return self._run(template, q, self._guides(template, q), _FINAL_RADIUS).values
        return None

    def _guides(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """Rough warps, from half the cells and few moves. Those suffice to find the right valley,
        which a coarser grid often misses, because averaging cancels the SRVF's oscillations."""
        rough, cells = self.rough(), q.shape[-1] // 2
        halved = coarsen(template[None], cells)[0], coarsen(q, cells)
        if cells <= _ROUGH_CELLS:
            warps = rough._run(*halved).warps
        else:
            warps = rough._run(*halved, rough._guides(*halved), _ROUGH_RADIUS, widen=True).warps
        return resample(warps, q.shape[-1] + 1)

    def _run(
        self,
        template: np.ndarray,
        q: np.ndarray,
        guides: np.ndarray | None = None,
        radius: int = 0,
        widen: bool = False,
        floors: np.ndarray | None = None,
        traces: bool = True,
    ) -> Paths:
        n, channels, cells = q.shape
        if self.shift < 1 and np.size(self.shares) > 1:  # each curve has limits of its own
            each = (
                self.of(k)._run(
                    template, q[k], None if guides is None else guides[k], radius, widen
                )
                for k in chunks(n, 1, values=1)
            )
            warps, values, blocks = zip(*each, strict=True)
            return Paths(np.concatenate(warps), np.concatenate(values), sum(blocks))
        costs = self.move_costs().astype(np.float32) if self.penalty or channels > 1 else None
        edges = self.edges(template, q) if self.ends.may_cut else np.empty((n, 4, 0))
        steps = (0,) * self.max_step  # Numba compiles a kernel for each length of a tuple
        problem = steps, tuple(terms_of(self.max_step)), costs, self.limits(cells), edges
        if guides is None:
            warps = np.empty((n, cells + 1 if traces else 0))
        else:
            warps = np.array(guides, float, order="C")
        values = np.full(n, -np.inf) if floors is None else floors
        template, q = (np.require(array, float, ["C", "W"]) for array in (template, q))
        blocks = kernel.search(*problem, template, q, radius, widen, warps, values)
        return Paths(warps, values, blocks)
