import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import ernbench
from tests.recordings.made_up import PHASES, beat

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("options", [{}, {"ends": "open"}])
def test_a_pattern_is_placed_in_a_long_reference(options):
    reference = gaussian_filter1d(np.random.default_rng(0).normal(0, 0.1, 1800), 3)
    reference[1210:1320] += beat(np.linspace(0, 1, 110))
    result = ernbench.align([beat(PHASES)], template=reference, **options)
    assert result.to_template([[30, 70]])[0] == pytest.approx([1243, 1287], abs=3)


@pytest.mark.parametrize("options", [{}, {"max_shift": 4}, {"method": "shift", "max_shift": 4}])
def test_a_core_is_matched_to_its_log(options):
    rng, depths = np.random.default_rng(5), np.arange(900, 1200, 0.2)
    log = gaussian_filter1d(rng.normal(size=len(depths)), 4)
    sampled = np.sort(rng.uniform(1100, 1135, 120))
    core = 40 * np.interp(sampled - 1.8, depths, log)
    result = ernbench.align([log, core], t=[depths, sampled], **options)
    places = result.to_template(np.array([[1108.2, 1123.2], [1110, 1125]]))
    assert places[0] == pytest.approx(places[1], abs=0.4)


@pytest.mark.parametrize("t", [None, PHASES])
def test_a_template_with_more_samples_is_no_longer_reference(t):
    X = beat(PHASES ** np.array([[0.9], [1.0], [1.1], [1.2]]))
    result = ernbench.align(X, t=t, template=beat(np.linspace(0, 1, 1000)))
    assert result.ends == "pinned"
