import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ernbench
from ernbench.datasets.simulation import warped
from tests.samples import T, two_peaks


def texts(figure):
    return {text.get_text() for text in figure.findobj(lambda x: hasattr(x, "get_text"))}


def test_figures_name_things_and_say_when_some_curves_are_left_out():
    frame = pd.DataFrame({"id": np.repeat(range(60), 101), "age": np.tile(T, 60)})
    X = two_peaks(n=60)
    frame = frame.assign(sex=np.repeat(["_f", "$m$"], 30 * 101), hip=X.ravel(), knee=X.ravel() ** 2)
    result = ernbench.align(frame)
    assert {"age", "hip", "knee", " _f", " $m$", "50 of 60 curves"} <= texts(
        result.plot(group="sex")
    )
    assert result.plot(width="column").get_figwidth() == 3.4
    axes = Figure().subplots()
    assert result.plot(group="sex", panel="warps", ax=axes) is axes.figure
    assert len({line.get_color() for line in axes.lines[1:]}) == 2
    assert axes.lines[1].get_ydata() == pytest.approx(result.warp_times[0] - T)
    assert "knee" in texts(result.plot(panel="aligned", channel="knee"))
    assert "Close-up" in {
        x.get_title("left") for x in ernbench.align(warped(3, 3000, 0)[0], "shift").plot().axes
    }
