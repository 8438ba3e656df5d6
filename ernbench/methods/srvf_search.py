"""The elastic search as a method: to a given template, or to the Karcher mean."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.dp.solve import best_warps, distances
from ernbench.geometry.ends import PINNED
from ernbench.geometry.karcher import first_template, karcher_mean
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import identity
from ernbench.methods import fitting, landmarks
from ernbench.methods.base import Learnt
from ernbench.methods.options import Count, NonNegative
from ernbench.methods.pins import Pins
from ernbench.methods.with_ends import WithEnds
from ernbench.support import Unsuitable, thread_count

_ENOUGH_TO_PROBE = 50  # curves from which to choose the kind of search


class SearchOptions(WithEnds):
    """What the methods that are built on the elastic search have in common.

    Options:
        max_step: the steepest slope of a warp; 10 gives 63 moves and 7 gives 35.
        penalty: resistance to warping, for curves scaled to unit variance.
        search: "exact", "multiscale", or "auto", which is multiscale where `fit` measures it to
            be as good on long curves, where they are too long for an exact search, and for open
            and periodic ends.
        max_iter, tol: the Karcher mean stops once a round gains less than the share `tol`.
    """

    max_step: Annotated[int, Field(ge=1, le=16)] = 10
    penalty: NonNegative = 0.0
    search: Literal["auto", "exact", "multiscale"] = "auto"
    max_iter: Count = 100
    tol: NonNegative = 1e-3

    takes_landmarks = True
    possible_ends: ClassVar[tuple[str, ...]] = ("pinned", "open", "periodic")

    def search_for(self, preparation: Preparation, kind: str | None = None) -> Search:
        """The search that the options ask for, on curves prepared in this way."""
        if kind is None and self.search == "auto" and preparation.ends.may_move:
            kind = "multiscale"
        return Search(
            max_step=self.max_step,
            penalty=self.penalty,
            shift=self.shift_limit(preparation),
            ends=preparation.ends,
            kind=kind or choose(self.search, preparation.length),
        )

    def batch_search(self, batch: Batch, kind: str | None = None) -> Search:
        """The same for these curves, whose durations and clocks count where the ends are open."""
        search = self.search_for(batch.preparation, kind)
        if not search.ends.may_cut:
            return search
        is_late, prices = batch.preparation.starts_late(batch.curves), search.prices
        lean = np.where(is_late, -prices.lean, prices.lean)
        # The search's band knows no clocks, so `limited` sees to curves that start later.
        shift = 1.0 if batch.preparation.lags(batch.curves).any() else search.shift
        return replace(search, shift=shift, shares=batch.shares, prices=prices._replace(lean=lean))

    def landmark_places(self, batch: Batch, template: np.ndarray | None) -> np.ndarray:
        """Where the landmarks of pinned curves lie in a given SRVF, or else in their own mean."""
        length = batch.preparation.length
        if template is None:
            warps = identity(len(batch.values), length)
        else:
            warps = best_warps(self.search_for(batch.preparation), template, srvf(batch.values))
        return landmarks.places(batch.marks, warps, PINNED, np.linspace(0, 1, length))

    @property
    def n_iter_(self) -> int:
        """The rounds that it took to find the template."""
        return len(self.history_)


class SrvfSearch(SearchOptions):
    """Dynamic programming on SRVFs: minimises ‖q_template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)²."""

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Learnt:
        given = self.given_template(batch.preparation)
        given_srvf = None if given is None else srvf(batch.preparation(given))[0]
        search = self.batch_search(batch)
        if batch.marks is not None:
            if search.ends.may_move:
                raise Unsuitable(
                    f"{type(self).__name__} takes landmarks only with pinned ends. Use elastic."
                )
            self.places_ = self.landmark_places(batch, given_srvf)
        if given_srvf is None:
            self._learn_mean(search, srvf(batch.values), self._pins(batch))
        else:
            some = batch.values[:: max(len(batch.values) // _ENOUGH_TO_PROBE, 1)]
            self.srvf_, self.search_ = given_srvf, self._kind(search, given_srvf, srvf(some))
        return Learnt(self.srvf_, given)

    def find_batch_warps(self, batch: Batch) -> np.ndarray:
        search, q = self.batch_search(batch, self.search_), srvf(batch.values)
        pins, warps = self._pins(batch), np.empty((len(q), q.shape[2] + 1))
        for rows, own in self._by_duration(search, batch):
            if pins:
                warps[rows] = pins[rows].best_warps(own, self.srvf_, q[rows])
            else:
                warps[rows] = best_warps(own, self.srvf_, q[rows])
        return self.limited(batch, warps)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The elastic distance to the template, with the penalty."""

        def of_batch(batch: Batch) -> np.ndarray:
            search = self.batch_search(batch, self.search_)
            return distances(search, self.srvf_, srvf(batch.values)) * batch.preparation.srvf_unit

        return fitting.over_chunks(self, of_batch, fitting.read(self, X, t))

    def details(self) -> dict[str, Any]:
        return {**super().details(), "search": self.search_, "iterations": self.n_iter_}

    def _by_duration(self, search: Search, batch: Batch) -> Iterator[tuple[Any, Search]]:
        """Rows, and their search. `max_shift` is a larger share of a shorter curve."""
        if self.max_shift is None or search.ends.may_cut:
            yield slice(None), search
            return
        stretches = batch.preparation.span / batch.curves.spans[:, 0]
        for stretch in np.unique(stretches):
            yield stretches == stretch, replace(search, shift=search.shift * stretch)

    def _learn_mean(self, search: Search, q: np.ndarray, pins: Pins | None) -> None:
        start = first_template(search, pins.applied(q) if pins else q)
        self.search_ = self._kind(search, start, q)
        search = replace(search, kind=self.search_)

        def step(template: np.ndarray, rows: slice, previous: np.ndarray | None) -> np.ndarray:
            if pins:
                return pins[rows].best_warps(search, template, q[rows])
            return best_warps(search.of(rows), template, q[rows], previous)

        threads = thread_count(self.n_jobs)
        mean = karcher_mean(
            q, start, step, search, threads=threads, max_iter=self.max_iter, tol=self.tol
        )
        self.srvf_ = mean.template if pins else mean.centred(search.ends)
        self.history_ = mean.history

    def _kind(self, search: Search, template: np.ndarray, q: np.ndarray) -> str:
        """With `search="auto"`, multiscale replaces an exact search where it does as well."""
        is_undecided = self.search == "auto" and search.kind == "exact"
        if is_undecided and search.multiscale_suffices(template, q):
            return "multiscale"
        return search.kind

    def _pins(self, batch: Batch) -> Pins | None:
        marks = batch.marks
        return None if marks is None else Pins.straight(marks, self.places_, batch.values.shape[2])
