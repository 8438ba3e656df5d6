"""DPA: elastic alignment by dynamic programming, to a given template or to the Karcher mean."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Preparation
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.karcher import karcher_mean, nearest_to_mean
from ernbench.geometry.srvf import srvf
from ernbench.methods.aligner import Aligner, Count, NonNegative
from ernbench.support import InputError, thread_count


class DPA(Aligner):
    """Dynamic programming on SRVFs: minimises ‖q_template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)².

    Options:
        max_step: the steepest slope of a warp; 10 gives 63 moves and 7 gives 35.
        penalty: resistance to warping, for curves scaled to unit variance.
        search: "exact", "multiscale", or "auto", which is multiscale where `fit` measures it to
            be as good on long curves, and where they are too long for an exact search.
        template: a curve to align to, in place of the Karcher mean. Nothing is then centred.
        max_shift: the furthest a point may move, in the units of `t`, or else in samples.
        max_iter, tol: the Karcher mean stops once a round gains less than the share `tol`.
    """

    max_step: Annotated[int, Field(ge=1, le=16)] = 10
    penalty: NonNegative = 0.0
    search: Literal["auto", "exact", "multiscale"] = "auto"
    template: Any = None
    max_shift: Annotated[float, Field(ge=0)] | None = None
    max_iter: Count = 100
    tol: NonNegative = 1e-3

    thread_safe = True
    relative_cost = 1.0

    def check_options(self) -> None:
        super().check_options()
        if self.refine:
            raise InputError("refine polishes other methods' warps with DPA; dpa does not take it.")

    def configure(self, preparation: Preparation) -> None:
        """Settle the search for curves prepared in this way."""
        self.preparation_ = preparation
        self.search_ = choose(self.search, preparation.length)

    def learn(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.configure(self.preparation_)
        if (given := self._given_template()) is not None:
            self.srvf_ = srvf(self.preparation_(given))[0]
            self._probe(self.srvf_, srvf(X[:: max(len(X) // 50, 1)]))
            return
        q = srvf(X)
        start = nearest_to_mean(q)
        self._probe(start, q)
        mean = karcher_mean(
            q,
            start,
            lambda template, rows, previous: self._best(template, q[rows], previous),
            self._search(),
            threads=thread_count(self.n_jobs),
            max_iter=self.max_iter,
            tol=self.tol,
        )
        self.srvf_, self.history_ = mean.centred(), mean.history

    def find_warps(self, X: np.ndarray) -> np.ndarray:
        return self._best(self.srvf_, srvf(X))

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The elastic distance to the template, with the penalty."""
        curves = self._read(X, t)
        out = np.empty(len(curves))
        return self.over_chunks(lambda X: self.distances_to(self.srvf_, srvf(X)), curves, out)

    def distances_to(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """The root of the minimised objective; in the data's own units for one channel."""
        found = self._search().distance(template, q, self._best(template, q))
        weight = self.preparation_.weight
        return found / np.sqrt(weight.item() or 1.0) if weight.size == 1 else found

    def details(self) -> dict[str, Any]:
        return {**super().details(), "search": self.search_, "iterations": len(self.history_)}

    def candidates(self) -> dict[str, list[Any]]:
        grid: dict[str, list[Any]] = {}
        if self.smoothing == "auto":
            grid["smoothing"] = [0.0, 0.005, 0.01, 0.02, 0.04]
        if self.penalty == 0:
            grid["penalty"] = [0.0, 4.0, 16.0, 64.0, 1000.0]
        return grid

    def screening(self) -> dict[str, Any]:
        return {"tol": max(self.tol, 0.03), "max_step": min(self.max_step, 4)}

    def _given_template(self) -> Curves | None:
        if self.template is None:
            return None
        try:
            return self.preparation_.read(np.asarray(self.template)[None])
        except (TypeError, ValueError) as error:
            raise InputError(f"template must be one curve like those of X. {error}") from None

    def _probe(self, template: np.ndarray, q: np.ndarray) -> None:
        undecided = self.search == "auto" and self.search_ == "exact"
        if undecided and self._search().multiscale_suffices(template, q):
            self.search_ = "multiscale"

    def _search(self) -> Search:
        shift = 1.0 if self.max_shift is None else self.max_shift / self.preparation_.span
        return Search(self.max_step, self.penalty, shift)

    def _best(
        self, template: np.ndarray, q: np.ndarray, previous: np.ndarray | None = None
    ) -> np.ndarray:
        search = self._search()
        return (search.exact if self.search_ == "exact" else search.multiscale)(
            template, q, previous
        )
