"""`refine=`: the elastic search in a band round any method's warps."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ernbench.geometry.karcher import karcher_mean
from ernbench.geometry.srvf import act, integral, srvf

if TYPE_CHECKING:
    from ernbench.geometry.dp.search import Search


@dataclass(frozen=True)
class Refinement:
    template: np.ndarray  # an SRVF: the Karcher mean among warps near the method's own

    @classmethod
    def fit(cls, X: np.ndarray, guides: np.ndarray, radius: int, threads: int) -> "Refinement":
        q, search = srvf(X), _search()
        mean = karcher_mean(
            q,
            act(integral(q), guides).mean(axis=0),
            lambda template, rows, _: search.polish(template, q[rows], guides[rows], radius),
            search,
            threads=threads,
        )
        return cls(mean.template)

    def polish(self, X: np.ndarray, guides: np.ndarray, radius: int) -> np.ndarray:
        """Better warps of the prepared curves X, within about `radius` samples of the guides."""
        return _search().polish(self.template, srvf(X), guides, radius)


def _search() -> "Search":
    """A method that is not refined should not pay for Numba's import."""
    from ernbench.geometry.dp.search import Search

    return Search()
