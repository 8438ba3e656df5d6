import numpy as np
import pytest

import ernbench
from ernbench.support import InputError
from tests.samples import T, kinds, seasons, three_peaks, two_peaks


def test_components_tell_height_from_timing_and_draw_modes_as_curves():
    rng = np.random.default_rng(0)
    heights, delays = rng.normal(2, 0.3, (60, 1)), rng.normal(0, 2, (60, 1))
    X = 5 + heights * np.exp(-(((T - delays * np.sin(np.pi * T / 50) - 25) / 6) ** 2))
    result = ernbench.align(X[:40], t=T)
    found = {kind: result.pca(kind, 2) for kind in ("amplitude", "phase", "joint")}
    for kind, truth in (("amplitude", heights), ("phase", delays)):
        scores = np.r_[found[kind].scores, found[kind].transform(X[40:], t=T)]
        assert abs(np.corrcoef(scores[:, 0], truth[:, 0])[0, 1]) > 0.98
        assert found[kind].explained_variance_ratio[0] > 0.8
        assert found[kind].transform(X[:40], t=T) == pytest.approx(found[kind].scores, abs=1e-6)
    assert (
        found["joint"].explained_variance_ratio.sum()
        > 0.9
        > found["joint"].explained_variance_ratio[0]
    )
    taller, later = (found[kind].modes()[0] for kind in ("amplitude", "phase"))
    assert (
        taller[1] == pytest.approx(result.template, abs=0.05) and np.ptp(taller.argmax(axis=1)) == 0
    )
    assert np.ptp(np.ptp(taller, axis=1)) == pytest.approx(2 * heights[:40].std(), rel=0.1)
    assert np.ptp(T[later.argmax(axis=1)]) == pytest.approx(2 * delays[:40].std(), abs=1)
    assert np.ptp(later.max(axis=1)) < 0.02 and len(found["joint"].plot().axes) == 2
    with pytest.raises(InputError, match="1 to 39 components"):
        result.pca("phase", 40)


@pytest.mark.parametrize("kind", ["amplitude", "phase", "joint"])
def test_components_take_channels_and_any_ends(kind):
    X, peaks = seasons(52)
    turned = ernbench.align(np.stack([X, X**2], axis=1), ends="periodic").pca(kind)
    cut = ernbench.align(three_peaks()[0], ends="open").pca(kind)
    assert turned.modes().shape == (3, 3, 2, 52) and np.isfinite(cut.modes()).all()
    if kind == "phase":
        assert abs(np.corrcoef(turned.scores[:, 0], (peaks + 26) % 52)[0, 1]) > 0.95


def test_a_later_fit_leaves_a_results_components_as_they_were():
    model = ernbench.make()
    found = model.fit_align(two_peaks()).pca("joint")
    model.fit(kinds()[0])
    assert found.transform(two_peaks()) == pytest.approx(found.scores, abs=1e-6)
