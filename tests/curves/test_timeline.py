import numpy as np
import pytest

import ernbench

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


def test_the_period_is_the_span_where_the_last_sample_repeats_the_first():
    t = np.linspace(0, 24, 49)
    X = np.exp(np.cos(2 * np.pi * (t - np.array([[0], [5], [17.3]])) / 24))
    assert "period of 24." in ernbench.align(X, "shift", t, ends="periodic").summary()
    assert "period of 24." in ernbench.align(X[:, :-1], "shift", t[:-1], ends="periodic").summary()
    given = ernbench.align(X[:, :-3], "shift", t[:-3], ends="periodic", period=24)
    assert np.ptp(given.aligned, axis=0).max() < 0.1
    for period in (20, 100):
        with pytest.raises(ValueError, match="spans 24, but period"):
            ernbench.align(X, t=t, period=period)
    with pytest.raises(ValueError, match="period needs"):
        ernbench.align(X, ends="open", period=24)
