"""The elastic search as a method: to a given template, or to the Karcher mean."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ernbench.curves.curves import Curves
from ernbench.curves.preparation import Batch, Preparation
from ernbench.geometry.dp.search import Search, choose
from ernbench.geometry.karcher import karcher_mean, nearest_to_mean
from ernbench.geometry.srvf import srvf
from ernbench.methods import fitting
from ernbench.methods.aligner import Aligner
from ernbench.methods.fitting import Target
from ernbench.methods.options import Count, NonNegative
from ernbench.support import InputError, thread_count


@dataclass(frozen=True)
class Matcher:
    """Matches SRVFs (n, channels, N) with a template, under one method's options."""

    search: Search
    kind: str  # "exact" or "multiscale"

    def warps(
        self, template: np.ndarray, q: np.ndarray, known: np.ndarray | None = None
    ) -> np.ndarray:
        solve = self.search.exact if self.kind == "exact" else self.search.multiscale
        return solve(template, q, known)

    def distances(self, template: np.ndarray, q: np.ndarray) -> np.ndarray:
        """The root of the minimised objective."""
        return self.search.distance(template, q, self.warps(template, q))


class SearchOptions(Aligner):
    """What the methods that are built on the elastic search have in common.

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

    def check_options(self) -> None:
        super().check_options()
        if self.refine:
            raise InputError("refine polishes other methods' warps with the search that this is.")

    def matcher(self, preparation: Preparation, kind: str | None = None) -> Matcher:
        """The search that the options ask for, on curves prepared in this way."""
        shift = 1.0 if self.max_shift is None else self.max_shift / preparation.span
        search = Search(self.max_step, self.penalty, shift)
        return Matcher(search, kind or choose(self.search, preparation.length))

    @property
    def n_iter_(self) -> int:
        """The rounds that it took to find the template."""
        return len(self.history_)


class SrvfSearch(SearchOptions):
    """Dynamic programming on SRVFs: minimises ‖q_template − q⋆γ‖² + 2·penalty·∫(1 − √γ′)²."""

    def learn_batch(self, batch: Batch, y: np.ndarray | None) -> Target:
        X, given = batch.values, given_template(self.template, batch.preparation)
        if given is None:
            q = srvf(X)
            start = nearest_to_mean(q)
        else:
            q, start = srvf(X[:: max(len(X) // 50, 1)]), srvf(batch.preparation(given))[0]
        matcher = self.matcher(batch.preparation)
        undecided = self.search == "auto" and matcher.kind == "exact"
        if undecided and matcher.search.multiscale_suffices(start, q):
            matcher = replace(matcher, kind="multiscale")
        self.search_, self.srvf_ = matcher.kind, start
        if given is None:
            mean = karcher_mean(
                q,
                start,
                lambda template, rows, previous: matcher.warps(template, q[rows], previous),
                matcher.search,
                threads=thread_count(self.n_jobs),
                max_iter=self.max_iter,
                tol=self.tol,
            )
            self.srvf_, self.history_ = mean.centred(), mean.history
        return Target(self.srvf_, given)

    def find_batch_warps(self, batch: Batch) -> np.ndarray:
        return self.matcher(batch.preparation, self.search_).warps(self.srvf_, srvf(batch.values))

    def distance(self, X: Any, t: Any = None) -> np.ndarray:
        """The elastic distance to the template, with the penalty."""

        def distances(batch: Batch) -> np.ndarray:
            matcher = self.matcher(batch.preparation, self.search_)
            return matcher.distances(self.srvf_, srvf(batch.values)) * batch.preparation.srvf_unit

        return fitting.over_chunks(self, distances, fitting.read(self, X, t))

    def details(self) -> dict[str, Any]:
        return {**super().details(), "search": self.search_, "iterations": self.n_iter_}


def given_template(template: Any, preparation: Preparation) -> Curves | None:
    """The option `template` as a curve."""
    if template is None:
        return None
    try:
        return preparation.read(np.asarray(template)[None])
    except ValueError as error:  # NumPy's too, for a ragged list
        raise InputError(f"template must be one curve like those of X. {error}") from None
