"""Exact, guided and multiscale searches, which differ only in the band they give the kernel."""

from dataclasses import dataclass, replace

import numpy as np

from ernbench.geometry.dp import kernel
from ernbench.geometry.dp.moves import moves
from ernbench.geometry.srvf import act, coarsen, distance, inner, integral
from ernbench.geometry.warps import resample
from ernbench.support import Unsuitable

MAX_EXACT = 20_000  # samples; the table of a thread is then 1.3 GB
_PROBE_FROM = 1_000  # cells from which `search="auto"` tries multiscale on the data
_PROBES, _PROBE_EXCESS = 12, 0.01
_GUIDED_FROM = 200  # cells below which a guide costs more than it saves
_RADIUS, _FINAL_RADIUS = 12, 6
_ROUGH_STEP, _ROUGH_CELLS, _ROUGH_RADIUS = 4, 600, 48  # 11 moves cost a seventh of 63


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


@dataclass(frozen=True)
class Search:
    """Finds the warps of SRVFs (n, channels, N) to a template (channels, N).

    Minimises ‖template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)² over paths of the lattice that stay
    within `shift`, a fraction of the span, of the identity.
    """

    max_step: int = 10
    penalty: float = 0.0
    shift: float = 1.0

    def exact(
        self, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
    ) -> np.ndarray:
        """The optimal warps. Earlier results of this search, as `known`, only make it faster."""
        if known is not None:
            floors = self._values(template, q, known)
        elif q.shape[-1] >= _GUIDED_FROM:
            floors = self._run(template, q, self._guides(template, q), _FINAL_RADIUS)[1]
        else:
            floors = None
        return self._run(template, q, floors=floors)[0]

    def near(
        self, template: np.ndarray, q: np.ndarray, guides: np.ndarray, radius: int
    ) -> np.ndarray:
        """The best warps within `radius` cells of the guides."""
        return self._run(template, q, guides, radius)[0]

    def polish(
        self, template: np.ndarray, q: np.ndarray, guides: np.ndarray, radius: int
    ) -> np.ndarray:
        """Improve guides within about `radius` cells of them.

        A wide band is searched with few moves first, and then that path's surroundings with all.
        A smooth guide that beats every path of the lattice is kept.
        """
        rough = guides
        if radius > 2 * _FINAL_RADIUS:
            rough, radius = self._rough().near(template, q, guides, radius), _FINAL_RADIUS
        warps, values, _ = self._run(template, q, rough, radius)
        return np.where((values > self._values(template, q, guides))[:, None], warps, guides)

    def multiscale(
        self, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
    ) -> np.ndarray:
        """Solve on a coarser grid, then search round that path. Memory is linear in N."""
        if q.shape[-1] < _GUIDED_FROM:
            return self.exact(template, q, known)
        return self._run(template, q, self._guides(template, q), _RADIUS, widen=True)[0]

    def multiscale_suffices(self, template: np.ndarray, q: np.ndarray) -> bool:
        """Whether it would save time, and comes within 1% of exact on a sample of these curves."""
        if q.shape[-1] < _PROBE_FROM or len(q) <= _PROBES:
            return False
        q = q[np.linspace(0, len(q) - 1, _PROBES).astype(int)]
        found = self.multiscale(template, q)
        best = self.exact(template, q, known=found)
        near, least = (self.distance(template, q, warps).mean() for warps in (found, best))
        return bool(near <= (1 + _PROBE_EXCESS) * least)

    def distance(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """The root of the objective, in float64."""
        return np.sqrt(distance(template, q, warps) ** 2 + 2 * self.cost(warps))

    def cost(self, warps: np.ndarray) -> np.ndarray | float:
        """penalty·∫(1 − √γ′)²."""
        if not self.penalty:
            return 0.0
        root = np.sqrt(np.maximum(np.diff(warps), 0.0) * (warps.shape[1] - 1))
        return self.penalty * np.mean((1 - root) ** 2, axis=1)

    def _rough(self) -> "Search":
        return replace(self, max_step=min(self.max_step, _ROUGH_STEP))

    def _values(self, template: np.ndarray, q: np.ndarray, warps: np.ndarray) -> np.ndarray:
        """What the kernel maximises."""
        return (inner(act(integral(q), warps), template) - self.cost(warps)) * q.shape[-1]

    def _guides(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """Rough warps, from half the cells and few moves. Those suffice to find the right valley,
        which a coarser grid often misses, because averaging cancels the SRVF's oscillations."""
        rough, cells = self._rough(), q.shape[-1] // 2
        halved = coarsen(template[None], cells)[0], coarsen(q, cells)
        if cells <= _ROUGH_CELLS:
            warps = rough._run(*halved)[0]
        else:
            warps = rough._run(*halved, rough._guides(*halved), _ROUGH_RADIUS, widen=True)[0]
        return resample(warps[:, None], q.shape[-1] + 1)[:, 0]

    def _run(
        self,
        template: np.ndarray,
        q: np.ndarray,
        guides: np.ndarray | None = None,
        radius: int = 0,
        widen: bool = False,
        floors: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray, int]:
        """The warps, their values, and the number of vectors of cells computed."""
        n, channels, cells = q.shape
        plan = moves(self.max_step)
        costs = None
        if self.penalty or channels > 1:
            costs = (self.penalty * (np.sqrt(plan.a) - np.sqrt(plan.b)) ** 2).astype(np.float32)
        warps = np.empty((n, cells + 1)) if guides is None else np.array(guides, float, order="C")
        values = np.full(n, -np.inf) if floors is None else floors
        template, q = (np.require(array, float, ["C", "W"]) for array in (template, q))
        steps, shift = (0,) * self.max_step, int(min(self.shift, 1.0) * cells + 1e-9)
        work = kernel.search(
            steps, tuple(plan), template, costs, q, shift, radius, widen, warps, values
        )
        return warps, values, work
