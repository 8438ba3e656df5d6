import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import ernbench
from ernbench.support import InputError
from tests.samples import kinds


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
