"""Groups curves by shape, whatever their timing, and aligns each group to a template of its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.utils.validation import check_is_fitted

from ernbench.analysis.distances import PairedCurves, pairwise
from ernbench.curves import figures, wording
from ernbench.curves.alignment import Alignment, registration_of
from ernbench.curves.curves import Curves
from ernbench.curves.frames import with_covariates
from ernbench.curves.preparation import Preparation
from ernbench.curves.validation import as_curves
from ernbench.geometry.dp.search import Search
from ernbench.geometry.ends import ENDS
from ernbench.geometry.srvf import inner
from ernbench.methods import fitting
from ernbench.methods.registry import DEFAULT, make
from ernbench.plots import findings
from ernbench.support import InputError, chunks, counted, thread_count, unknown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SAMPLES = 97  # at which curves are compared
_MAX_STEP = 5  # of the search that compares them
_MOST_CURVES = 500  # that are compared pair by pair; the others join the nearest of those
_MOST_TRIED = 8  # clusters, when their number is chosen
_SHARPNESS = 2.0  # how fast the affinity of two curves falls with their distance
_BACKGROUND = 1e-3  # of the mean affinity, added to all so that the graph stays connected
_VOTERS = 5  # the nearest neighbours that give a new curve its cluster


class ElasticClustering(ClusterMixin, BaseEstimator):
    """A scikit-learn clusterer: spectral clustering on elastic distances between pairs of curves.

    Args:
        n_clusters: None takes the number from 2 to 8 that has the highest silhouette.
        stiffness: the resistance to warping, so that a very different timing still counts.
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
        ends: str = "pinned",
        smoothing: float | str = "auto",
        derivative: int = 0,
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters, self.stiffness, self.ends = n_clusters, stiffness, ends
        self.smoothing, self.derivative = smoothing, derivative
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
        self.members_ = self._paired(curves[kept])
        self.penalty_ = self.stiffness * float(np.median(inner(self.members_.q, self.members_.q)))
        distances = self._distances(None)
        tried = {self.n_clusters or 2}
        if scan or not self.n_clusters:
            tried |= set(range(2, min(_MOST_TRIED, len(kept) - 1) + 1))
        vectors = _spectrum(_affinities(distances), max(tried))
        partitions = {k: self._partition(vectors[:, -k:]) for k in sorted(tried)}
        self.silhouettes_ = {
            k: float(silhouette_score(distances, labels, metric="precomputed"))
            for k, labels in partitions.items()
            if 0 < labels.max() < len(labels) - 1
        }
        best = max(self.silhouettes_, key=self.silhouettes_.__getitem__, default=2)
        self.member_labels_ = partitions[self.n_clusters or best]
        self.labels_ = np.empty(len(curves), int)
        self.labels_[kept] = self.member_labels_
        if len(rest):
            self.labels_[rest] = self.predict(curves[rest])
        return self

    def predict(self, X: Any, t: Any = None) -> np.ndarray:
        """Each curve joins the cluster of the training curves that are most like it."""
        check_is_fitted(self, "member_labels_")
        curves = self.preparation_.read(X, t)
        labels = np.empty(len(curves), int)
        one_hot = np.eye(self.member_labels_.max() + 1)
        for rows in chunks(len(curves), len(self.member_labels_), values=1 << 20):
            distances = self._distances(self._paired(curves[rows]))
            nearest = np.argsort(distances, axis=1, kind="stable")[:, :_VOTERS]
            squares = np.square(np.take_along_axis(distances, nearest, axis=1))
            weights = np.square((squares[:, :1] + 1e-12) / (squares + 1e-12))
            votes = np.einsum("nv,nvk->nk", weights, one_hot[self.member_labels_[nearest]])
            labels[rows] = votes.argmax(axis=1)
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _check(self, n: int) -> None:
        if self.ends not in ENDS:
            raise unknown("ends", str(self.ends), ENDS)
        make(smoothing=self.smoothing, derivative=self.derivative, n_jobs=self.n_jobs)
        if not (isinstance(self.stiffness, int | float) and 0 <= self.stiffness < np.inf):
            raise InputError(f"stiffness must be a number from 0; got {self.stiffness!r}.")
        k = 2 if self.n_clusters is None else self.n_clusters
        most = min(n, _MOST_CURVES)
        if not (isinstance(k, int | np.integer) and 1 <= k <= most):
            raise InputError(f"{counted(n, 'curve')} allow 1 to {most} clusters, not {k!r}.")

    def _paired(self, curves: Curves) -> PairedCurves:
        return PairedCurves.of(self.preparation_.batch(curves), _SAMPLES)

    def _distances(self, rows: PairedCurves | None) -> np.ndarray:
        search = Search(
            _MAX_STEP, self.penalty_ + 1e-12, ends=self.preparation_.ends, kind="multiscale"
        )
        return pairwise(search, rows, self.members_, thread_count(self.n_jobs))

    def _partition(self, vectors: np.ndarray) -> np.ndarray:
        points = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300)
        k_means = KMeans(points.shape[1], n_init=5, random_state=self.random_state)
        _, firsts, labels, sizes = np.unique_all(k_means.fit_predict(points))
        largest_first = np.lexsort((firsts, -sizes))
        return np.argsort(largest_first)[labels]


def _scales(distances: np.ndarray) -> np.ndarray:
    """Each curve's distance to its √n-th neighbour, so tight and loose clusters count alike."""
    rank = min(max(int(np.sqrt(len(distances))), 2), len(distances) - 1)
    return np.sort(distances, axis=1)[:, rank] + 1e-6 * distances.mean() + 1e-100


def _affinities(distances: np.ndarray) -> np.ndarray:
    scales = _scales(distances)
    affinities = np.exp(-_SHARPNESS * distances**2 / np.outer(scales, scales))
    np.fill_diagonal(affinities, 0.0)
    return affinities + _BACKGROUND * affinities.mean() + 1e-100


def _spectrum(affinities: np.ndarray, count: int) -> np.ndarray:
    """The leading eigenvectors of the normalised affinities, with the first one last."""
    scale, n = affinities.sum(axis=1) ** -0.5, len(affinities)
    return eigh(affinities * np.outer(scale, scale), subset_by_index=(n - count, n - 1))[1]


@dataclass(frozen=True, repr=False, eq=False)
class Clusters:
    """What `cluster` found.

    Attributes:
        labels: each curve's cluster, from 0, with the largest first.
        templates: (k, T), with channels before T if the curves had them.
        alignments: of each cluster's curves to its template.
        silhouettes: for 2 to 8 clusters. The highest is a good choice of k, unless all are near 0.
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

    Without k, it takes the number from 2 to 8 that has the highest silhouette. `method` and
    `options` are those of `align`. The ends are pinned unless `ends` says otherwise.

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
    shared = {name: getattr(model, name) for name in ("smoothing", "derivative", "n_jobs")}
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
