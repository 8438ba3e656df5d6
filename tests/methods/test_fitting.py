import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from ernbench import align, make
from ernbench.datasets.simulation import SHAPES, warped
from ernbench.support import InvalidWarps
from tests.families import FAMILIES
from tests.measures import gap
from tests.samples import GRID

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("method", "params"), FAMILIES)
def test_constant_curves_get_the_identity(X, method, params):
    assert gap(align(np.full((4, 64), 0.1), method, **params).warps, GRID) == 0
    X[3] = 0.7
    result = align(X, method, **params)
    assert gap(result.warps[3], GRID) == 0 and np.isfinite(list(result.scores().values())).all()


@pytest.mark.parametrize(("method", "params"), FAMILIES)
@pytest.mark.parametrize("curve", [SHAPES["twin"](GRID), np.clip(SHAPES["wave"](GRID), -0.2, 0.3)])
def test_identical_curves_get_the_identity(curve, method, params):
    result = align([curve] * 4, method, **params)
    assert gap(result.warps, GRID) == 0 and not result.amplitude_distances.any()


@pytest.mark.parametrize("shape", [(1, 64), (5, 2), (5, 3)])
def test_tiny_input_works(shape):
    assert align(np.random.default_rng(0).normal(size=shape)).warps.shape == shape


def test_a_result_outlives_later_use_of_its_model(X):
    model = make()
    first = model.fit_align(X)
    before = first.aligned.copy(), first.template.copy(), first.scores()
    model.fit(X[::-1, ::-1] * 2).align(X)
    X[:] = 0
    assert (first.aligned == before[0]).all() and (first.template == before[1]).all()
    assert first.scores() == before[2]


def test_threads_and_batches_do_not_matter():
    X = warped(40, 90, 0, noise=0.05)[0]
    one, two = (make(n_jobs=jobs).fit(X) for jobs in (1, 2))
    assert gap(one.warps(X), two.warps(X)) < 1e-4
    assert gap(np.vstack([one.warps(X[:3]), one.warps(X[3:])]), one.warps(X)) == 0


def test_a_model_whose_second_fit_failed_is_not_fitted(X, monkeypatch):
    model = make("dpa").fit(X)
    monkeypatch.setattr(type(model), "find_batch_warps", lambda self, batch: np.zeros(3))
    with pytest.raises(InvalidWarps):
        model.fit(2 * X)
    with pytest.raises(NotFittedError):
        model.transform(X)
