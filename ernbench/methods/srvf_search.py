"""The elastic search as a method: to a given template, or to the Karcher mean."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.ends import PINNED
from ernbench.geometry.srvf import act, integral, srvf
from ernbench.geometry.warps import identity
from ernbench.methods import fitting, landmarks
from ernbench.methods.fitting import Target
from ernbench.methods.landmarks import Pins
from ernbench.methods.matcher import Matcher
from ernbench.methods.options import Count, NonNegative
from ernbench.methods.with_ends import WithEnds
from ernbench.support import Unsuitable, thread_count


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

    def matcher(self, preparation: Preparation, kind: str | None = None) -> Matcher:
        """The search that the options ask for, on curves prepared in this way."""
        search = Search(
            self.max_step, self.penalty, self.shift_limit(preparation), preparation.ends
        )
        if self.search == "auto" and search.ends.may_move:
            kind = kind or "multiscale"
        return Matcher(search, kind or choose(self.search, preparation.length))

    def landmark_places(self, batch: Batch, template: np.ndarray | None) -> np.ndarray:
        """Where the landmarks of pinned curves lie in a given SRVF, or else in their own mean."""
        warps = still = identity(len(batch.values), batch.preparation.length)
        if template is not None:
            warps = self.matcher(batch.preparation).warps(template, srvf(batch.values))
        return landmarks.places(batch.marks, warps, PINNED, still[0])

    @property
    def n_iter_(self) -> int:
        """The rounds that it took to find the template."""
        return len(self.history_)


class SrvfSearch(SearchOptions):
    """Dynamic programming on SRVFs: minimises ‖q_template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)²."""

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Target:
        given = self.given_template(batch.preparation)
        matcher = self.matcher(batch.preparation).of(batch)
        start = None if given is None else srvf(batch.preparation(given))[0]
        if batch.marks is not None:
            if batch.preparation.ends.may_move:
                raise Unsuitable(
                    f"{type(self).__name__} takes landmarks only with pinned ends. Use elastic."
                )
            self.places_ = self.landmark_places(batch, start)
        if start is None:
            q, pins = srvf(batch.values), self._pins(batch)
            start = matcher.start(q if pins is None else act(integral(q), pins.warps))
        else:
            q = srvf(batch.values[:: max(len(batch.values) // 50, 1)])
        undecided = self.search == "auto" and matcher.kind == "exact"
        if undecided and matcher.search.multiscale_suffices(start, q):
            matcher = replace(matcher, kind="multiscale")
        self.search_, self.srvf_ = matcher.kind, start
        if given is None:
            threads = thread_count(self.n_jobs)
            mean = matcher.mean(
                q, start, pins, threads=threads, max_iter=self.max_iter, tol=self.tol
            )
            self.srvf_ = mean.centred(matcher.search.ends) if pins is None else mean.template
            self.history_ = mean.history
        return Target(self.srvf_, given)

    def find_batch_warps(self, batch: Batch) -> np.ndarray:
        matcher = self.matcher(batch.preparation, self.search_).of(batch)
        warps = matcher.warps(self.srvf_, srvf(batch.values), pins=self._pins(batch))
        return self.limited(batch, warps)

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The elastic distance to the template, with the penalty."""

        def distances(batch: Batch) -> np.ndarray:
            matcher = self.matcher(batch.preparation, self.search_).of(batch)
            return matcher.distances(self.srvf_, srvf(batch.values)) * batch.preparation.srvf_unit

        return fitting.over_chunks(self, distances, fitting.read(self, X, t))

    def _pins(self, batch: Batch) -> Pins | None:
        marks = batch.marks
        return None if marks is None else Pins.straight(marks, self.places_, batch.values.shape[2])

    def details(self) -> dict[str, Any]:
        return {**super().details(), "search": self.search_, "iterations": self.n_iter_}
