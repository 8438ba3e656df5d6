import numpy as np
import pandas as pd
import pytest

import ernbench

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


def test_times_are_carried_in_the_users_units():
    t = np.linspace(100, 130, 61)
    peaks = np.array([112.0, 115, 117.5])
    result = ernbench.align(pd.DataFrame(np.exp(-(((t - peaks[:, None]) / 3) ** 2)), columns=t))
    carried = result.to_template(peaks)
    assert carried.shape == (3,) and np.ptp(carried) < 0.1
    assert result.from_template(carried[0]) == pytest.approx(peaks, abs=0.1)
    assert result.from_template(t) == pytest.approx(result.warp_times)
    assert np.isnan(result.to_template([[110, np.nan]])).tolist() == [[False, True]] * 3
    with pytest.raises(ValueError, match="time 0.5 lies outside"):
        result.to_template(0.5)
