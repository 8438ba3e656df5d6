import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import ernbench
from ernbench.support import InputError
from tests.samples import bump, kinds


def test_clusters_are_found_counted_and_predicted():
    (X, labels), (new, new_labels) = kinds(), kinds(1)
    found = ernbench.cluster(X)
    assert found.labels.tolist() == labels.tolist() and found.templates.shape == (3, 80)
    assert max(found.silhouettes, key=found.silhouettes.get) == 3 and "k = 3" in repr(found)
    assert found.predict(new).tolist() == new_labels.tolist()
    assert found.table().cluster.tolist() == labels.tolist()
    assert found.table().phase_distance[:8].tolist() == pytest.approx(
        found.alignments[2].phase_distances
    )
    assert found.templates[2].max() > 0.95 * np.median(X[:8].max(axis=1)) > X[:8].mean(axis=0).max()
    assert ernbench.cluster(X, 4).labels.tolist() == ernbench.cluster(X, 4).labels.tolist()
    assert not ernbench.cluster(X, 1).labels.any() and len(found.plot().axes) == 3
    with pytest.raises(InputError, match="1 to 27 clusters"):
        ernbench.cluster(X, 28)


def test_the_clusterer_is_scikit_learns_and_takes_more_curves_than_it_compares(monkeypatch):
    monkeypatch.setattr("ernbench.analysis.clustering._MOST_CURVES", 30)
    X, labels = kinds(n=20)
    model = clone(ernbench.ElasticClustering().set_params(n_clusters=3))
    assert (
        adjusted_rand_score(labels, model.fit_predict(X)) == 1 and len(model.member_labels_) == 30
    )


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_number_of_shapes_is_found_even_if_it_is_one(k):
    X, labels = kinds(n=14)
    found = ernbench.cluster(X[labels < k])
    assert found.labels.tolist() == labels[labels < k].tolist()


@pytest.mark.parametrize("most", [500, 30])
def test_a_rare_shape_is_set_apart_also_among_more_curves_than_are_compared(most, monkeypatch):
    monkeypatch.setattr("ernbench.analysis.clustering._MOST_CURVES", most)
    X, labels = kinds(n=40)
    found = ernbench.cluster(np.vstack([X[labels == 2], X[-1:], X[labels == 2]]))
    assert np.flatnonzero(found.labels).tolist() == [40] and found.predict(X[-2:-1]) == 1


def test_a_narrow_feature_divides_clusters():
    rng, u, has_it = np.random.default_rng(0), np.linspace(0, 1, 1000), np.arange(16) >= 9
    u = u + rng.normal(0, 0.02, (16, 1)) * np.sin(np.pi * u)
    X = bump(u, 0.4, 0.12) + has_it[:, None] * bump(u, 0.75, 0.0015) + rng.normal(0, 0.01, u.shape)
    assert ernbench.cluster(X).labels.tolist() == has_it.tolist()
