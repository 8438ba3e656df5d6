"""Groups curves by shape, whatever their timing, and aligns each group to a template of its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics import silhouette_score
from sklearn.utils.validation import check_is_fitted

from ernbench.analysis.distances import PairedCurves, least, nearest, pairwise
from ernbench.curves import figures, wording
from ernbench.curves.alignment import Alignment, registration_of
from ernbench.curves.curves import Curves
from ernbench.curves.frames import with_covariates
from ernbench.curves.preparation import Batch, Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import ENDS
from ernbench.geometry.srvf import inner
from ernbench.geometry.warps import identity, warp
from ernbench.methods import fitting
from ernbench.methods.registry import DEFAULT, make
from ernbench.plots import findings
from ernbench.stats import partitions
from ernbench.support import InputError, chunks, counted, thread_count, unknown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SAMPLES, _MOST_SAMPLES = 97, 385  # at which curves are compared
_TALL = 0.4  # of a curve's range
_MAX_STEP = 5  # of the search that compares them; fewer moves give worse clusters
_MOST_CURVES = 500  # that are compared pair by pair; the others join the nearest of those
_MOST_TRIED = 8  # clusters, when their number is chosen
_ALIKE = 0.15  # of a curve's ‖q‖²: clusters that are nearer than this differ only in timing
_RARE_SHARE = 0.1  # of the curves, that may be of rare kinds
_MEMBERS = 30  # of a cluster that stands apart, with which other curves are compared
_SHARED = "smoothing", "derivative", "n_jobs"  # options that are those of an aligner
_VOTERS = 5  # the nearest neighbours that give a new curve its cluster


class ElasticClustering(ClusterMixin, BaseEstimator):
    """A scikit-learn clusterer: spectral clustering on elastic distances between pairs of curves.

    Args:
        n_clusters: None finds those that stand apart, which may be one, and any rare kinds.
        stiffness: the resistance to warping, so that a very different timing still counts.
        max_step: the steepest slope of a warp.
        ends, smoothing, derivative, n_jobs: as for an aligner.

    Attributes:
        labels_: from 0, with the largest cluster first.
        silhouettes_: by the number of clusters: near 1 for clear ones, and near 0 for none.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        stiffness: float = 1.0,
        max_step: int = _MAX_STEP,
        ends: str = "pinned",
        smoothing: float | str = "auto",
        derivative: int = 0,
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters, self.stiffness, self.ends = n_clusters, stiffness, ends
        self.max_step, self.smoothing, self.derivative = max_step, smoothing, derivative
        self.n_jobs, self.random_state = n_jobs, random_state

    def fit(self, X: Any, y: Any = None, t: Any = None, *, scan: bool = False) -> Self:
        """With `scan`, `silhouettes_` covers 2 to 8 clusters even where their number is given."""
        curves = as_curves(X, t)
        self._check(len(curves))
        self.preparation_ = Preparation.fit(
            curves, self.smoothing, self.derivative, robust=True, ends=ENDS[self.ends]
        )
        self.n_features_in_ = len(self.preparation_.grid)
        rows = np.random.default_rng(self.random_state).permutation(len(curves))
        kept, rest = np.sort(rows[:_MOST_CURVES]), rows[_MOST_CURVES:]
        batch = self.preparation_.batch(curves[kept])
        self.samples_ = _samples_for(batch)
        self.members_ = PairedCurves.of(batch, self.samples_)
        energy = float(np.median(inner(self.members_.q, self.members_.q)))
        self.penalty_ = self.stiffness * energy
        distances = self._distances(None)
        tried = {self.n_clusters or 1}
        if scan or not self.n_clusters:
            tried |= set(range(2, min(_MOST_TRIED, len(kept) - 1) + 1))
        found = partitions.spectral(distances, sorted(tried), self.random_state)
        self.silhouettes_ = {
            k: float(silhouette_score(distances, labels, metric="precomputed"))
            for k, labels in found.items()
            if 0 < labels.max() < len(labels) - 1
        }
        self.labels_ = np.empty(len(curves), int)
        if self.n_clusters:
            self.member_labels_ = self.labels_[kept] = found[self.n_clusters]
            self.labels_[rest] = self.predict(curves[rest]) if len(rest) else 0
        else:
            labels = partitions.well_separated(distances, list(found.values()), _ALIKE * energy)
            self._with_rare_kinds(curves, kept, rest, labels, distances)
        return self

    def predict(self, X: Any, t: Any = None) -> np.ndarray:
        """Each curve joins the cluster of the training curves that are most like it."""
        check_is_fitted(self, "member_labels_")
        curves = self.preparation_.read(X, t)
        search, threads = self._search(), thread_count(self.n_jobs)
        found = (nearest(search, x, self.members_, _VOTERS, threads) for x in self._chunks(curves))
        return np.concatenate([self._votes(*neighbours) for neighbours in found])

    def _with_rare_kinds(
        self, curves: Curves, kept: Any, rest: Any, labels: np.ndarray, distances: np.ndarray
    ) -> None:
        """Label all curves, given clusters of the `kept` ones that stand apart. Those that belong
        to none get clusters of their own."""
        reach = partitions.reaches(distances, labels)
        is_rare = np.zeros(len(curves), bool)
        self.labels_[kept], is_rare[kept] = labels, partitions.strays(distances, labels, reach)
        if len(rest):  # such clusters are told apart by a few members each
            self._keep_members(curves, kept)
            parts = [
                (
                    self._votes(*least(part, _VOTERS)),
                    partitions.strays(part, self.member_labels_, reach),
                )
                for part in map(self._distances, self._chunks(curves[rest]))
            ]
            self.labels_[rest], is_rare[rest] = map(np.concatenate, zip(*parts, strict=True))
            if is_rare[rest].any():  # at the fringe, it takes all members to tell
                self.members_, rows = self._paired(curves[kept]), rest[is_rare[rest]]
                is_rare[rows] = partitions.strays(
                    self._distances(self._paired(curves[rows])), labels, reach
                )
        # Many strays are the fringe of the clusters, and no rare kind.
        if 0 < is_rare.sum() <= min(_RARE_SHARE * len(curves) + 1, _MOST_CURVES):
            self.members_ = self._paired(curves[is_rare])
            kinds = partitions.linked(self._distances(None), reach.max())
            self.labels_[is_rare] = len(reach) + kinds
        self.labels_ = partitions.by_size(self.labels_)
        self._keep_members(curves, np.arange(len(curves)))

    def _keep_members(self, curves: Curves, rows: np.ndarray) -> None:
        """Some of each cluster's curves among these rows."""
        labels = self.labels_[rows]
        kept = np.concatenate([rows[labels == k][:_MEMBERS] for k in np.unique(labels)])
        self.members_, self.member_labels_ = self._paired(curves[kept]), self.labels_[kept]

    def _chunks(self, curves: Curves) -> Iterator[PairedCurves]:
        for rows in chunks(len(curves), len(self.member_labels_), values=1 << 20):
            yield self._paired(curves[rows])

    def _votes(self, members: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """From each curve's nearest members."""
        squares = np.square(distances)
        weights = np.square((squares[:, :1] + 1e-12) / (squares + 1e-12))
        one_hot = np.eye(self.member_labels_.max() + 1)[self.member_labels_[members]]
        return np.einsum("nv,nvk->nk", weights, one_hot).argmax(axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _check(self, n: int) -> None:
        if self.ends not in ENDS:
            raise unknown("ends", str(self.ends), ENDS)
        shared = {name: getattr(self, name) for name in _SHARED}
        make(**shared, max_step=self.max_step)
        if not (isinstance(self.stiffness, int | float) and 0 <= self.stiffness < np.inf):
            raise InputError(f"stiffness must be a number from 0; got {self.stiffness!r}.")
        k = 1 if self.n_clusters is None else self.n_clusters
        most = min(n, _MOST_CURVES)
        if not (isinstance(k, int | np.integer) and 1 <= k <= most):
            raise InputError(f"{counted(n, 'curve')} allow 1 to {most} clusters, not {k!r}.")

    def _paired(self, curves: Curves) -> PairedCurves:
        return PairedCurves.of(self.preparation_.batch(curves), self.samples_)

    def _search(self) -> Search:
        ends = self.preparation_.ends
        kind = "multiscale" if ends.may_move else "exact"
        return Search(self.max_step, self.penalty_ + 1e-12, ends=ends, kind=kind)

    def _distances(self, rows: PairedCurves | None) -> np.ndarray:
        return pairwise(self._search(), rows, self.members_, thread_count(self.n_jobs))


def _samples_for(batch: Batch) -> int:
    """So many that hardly any curve loses a tall, narrow feature."""
    values, ends, samples = batch.values, batch.preparation.ends, _SAMPLES
    while samples < min(values.shape[2], _MOST_SAMPLES):
        restored = warp(ends.shortened(values, samples), identity(1, values.shape[2]))
        lost = np.abs(restored - values).max(axis=(1, 2)) / (
            np.ptp(values, axis=2).max(axis=1) + 1e-12
        )
        if np.quantile(lost, 0.9) < _TALL:
            break
        samples = 2 * samples - 1
    return samples


@dataclass(frozen=True, repr=False, eq=False)
class Clusters:
    """What `cluster` found.

    Attributes:
        labels: each curve's cluster, from 0, with the largest first.
        templates: (k, T), with channels before T if the curves had them.
        alignments: of each cluster's curves to its template.
        silhouettes: for 2 to 8 clusters. They guide a choice of k where no clusters stand apart.
        estimator: the fitted `ElasticClustering`.
    """

    labels: np.ndarray
    templates: np.ndarray
    alignments: list[Alignment]
    silhouettes: dict[int, float]
    estimator: ElasticClustering
    curves: Curves

    def __repr__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        k, sizes = len(self.templates), ", ".join(map(str, np.bincount(self.labels)))
        text = f"Found {counted(k, 'cluster')}, of {sizes} curves."
        if self.silhouettes:
            best = max(self.silhouettes, key=self.silhouettes.__getitem__)
            text += f" The silhouette is highest with k = {best}, at {self.silhouettes[best]:.2f}"
            other = k != best and k in self.silhouettes
            text += f"; with {k} it is {self.silhouettes[k]:.2f}." if other else "."
        return text

    def methods(self) -> str:
        """Sentences for a paper's methods section."""
        first = self.alignments[0]
        how = wording.how(
            registration_of(first), first.model.methods_phrase(), first.model.sees_smoothed_curves()
        )
        return (
            f"{counted(len(self.labels), 'curve')} were divided into "
            f"{counted(len(self.templates), 'cluster')} by spectral clustering of their pairwise "
            "elastic distances, which compare square-root velocity functions under a penalised "
            f"warp. Within each cluster, curves were then aligned {how}."
        )

    def predict(self, X: Any, t: Any = None) -> np.ndarray:
        """The cluster of each new curve."""
        return self.estimator.predict(X, t)

    def table(self) -> "pd.DataFrame":
        """`Alignment.table` of each curve within its cluster, and the column `cluster`."""
        import pandas as pd

        order = np.argsort(np.argsort(self.labels, kind="stable"))
        table = pd.concat([result.table() for result in self.alignments]).iloc[order]
        columns = {name: column.to_numpy() for name, column in table.items()}
        return with_covariates(self.curves, {"cluster": self.labels} | columns)

    def plot(
        self,
        title: str = "",
        channel: int | str = 0,
        ax: Any = None,
        width: float | str | None = None,
    ) -> "Figure":
        """Each cluster's aligned curves and its template. `ax` is an Axes for each to draw."""
        registrations = [*map(registration_of, self.alignments)]
        names = figures.names_of(registrations[0])
        whole = self.curves.table.channels if self.curves.table else None
        names = names._replace(channels=names.channels or whole or ())
        names, k = figures.one_channel(names, channel, self.curves.channels)
        sketches = [
            figures.sketch(members, np.zeros(len(members.curves), int), slice(k, k + 1))
            for members in registrations
        ]
        return findings.clusters(sketches, names, title, ax, width)


def cluster(
    X: Any,
    k: int | None = None,
    *,
    t: Any = None,
    method: str = DEFAULT,
    stiffness: float = 1.0,
    random_state: int = 0,
    **options: Any,
) -> Clusters:
    """Divide curves into k clusters by their shape, and align each cluster.

    Without k, it finds the clusters that stand apart, which may be one, and any rare shapes.
    `method` and `options` are those of `align`. The ends are pinned unless `ends` says otherwise.

    Examples:
        >>> import ernbench, numpy as np
        >>> t, rng = np.linspace(0, 1, 80), np.random.default_rng(0)
        >>> X = np.sin(np.repeat([6, 12], [6, 4])[:, None] * t ** rng.uniform(0.8, 1.2, (10, 1)))
        >>> ernbench.cluster(X).labels.tolist()
        [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]
    """
    if refused := options.keys() & {"template", "landmarks", "period"}:
        raise InputError(f"cluster has no option {refused.pop()!r}.")
    model = make(method, **options)
    curves = as_curves(X, t, model.trailing_nan)
    ends = "pinned" if model.ends == "auto" else model.ends
    shared = {name: getattr(model, name) for name in _SHARED} | {
        "max_step": options.get("max_step", _MAX_STEP)
    }
    estimator = ElasticClustering(
        k, stiffness=stiffness, ends=ends, random_state=random_state, **shared
    )
    labels = estimator.fit(curves, scan=True).labels_
    alignments = []
    for label in range(labels.max() + 1):
        members = curves[labels == label]
        registration = fitting.fit(model, members, preparation=estimator.preparation_)
        alignments.append(Alignment(registration, model))
    templates = np.array([result.template for result in alignments])
    return Clusters(labels, templates, alignments, estimator.silhouettes_, estimator, curves)
