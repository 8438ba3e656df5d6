import re

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.support import InputError
from tests.sheets import peaks


def test_dates_stay_dates_and_a_shift_needs_a_unit(cli):
    days = pd.date_range("2024-01-01", periods=41, freq="7D")
    frame = pd.DataFrame(peaks(np.arange(41) / 4), columns=days)
    with pytest.raises(InputError, match="'21d'"):
        ernbench.align(frame, max_shift=21)
    model = ernbench.make(max_shift=pd.Timedelta(days=21))
    result = model.fit_align(frame)
    assert (result.t == days).all() and "days" in result.summary()
    assert np.abs(result.warp_times - result.t).max() / np.timedelta64(1, "D") == pytest.approx(21)
    back = result.from_template(result.to_template(days[20]))
    assert np.abs(back - days[20].to_datetime64()).max() < np.timedelta64(1, "s")
    assert result.check() < pd.Timedelta(days=21) and len(result.plot().axes) == 5
    model.save("model")
    assert ernbench.load("model").warps(frame) == pytest.approx(result.warps)
    frame.T.rename_axis("date").add_prefix("run").to_csv("dates.csv")
    assert cli("align", "dates.csv", "--max-shift", 21)[0] == 2
    assert cli("align", "dates.csv", "--max-shift", "21d")[0] == 0
    written = pd.read_csv("aligned/warps.csv", index_col=0).apply(pd.to_datetime).to_numpy().T
    assert np.abs(written - result.warp_times).max() <= np.timedelta64(1, "s")
    pd.DataFrame({"id": [f"run{k}" for k in range(4)], "peak": days[[16, 20, 24, 18]]}).to_csv(
        "marks.csv", index=False
    )
    assert cli("align", "dates.csv", "--landmarks", "marks.csv")[0] == 0
    status, output = cli(
        "score", "dates.csv", "aligned/warps.csv", "--units", "time", "--landmarks", "marks.csv"
    )
    assert status == 0 and float(re.search(r"landmark_error +(.*)", output)[1]) < 0.15


def test_a_falling_axis_comes_back_as_it_came_and_a_model_takes_either(cli):
    t = np.arange(41) / 4
    frame = pd.DataFrame(peaks(t).T * (1 + t[:, None]), pd.Index(t, name="wavenumber"), [*"abcd"])
    frame.to_csv("rising.csv")
    frame[::-1].to_csv("falling.csv")
    assert cli("align", "falling.csv", "-o", "down", "--save-model", "model")[0] == 0
    assert cli("align", "rising.csv", "-o", "up", "--model", "model")[0] == 0
    down, up = (pd.read_csv(f"{x}/warps.csv", index_col=0) for x in ("down", "up"))
    assert down.index.tolist() == t[::-1].tolist() and down.loc[5].tolist() == pytest.approx(
        [4, 5, 6, 4.5], abs=0.3
    )
    assert up.loc[down.index].to_numpy() == pytest.approx(down.to_numpy())
    assert ernbench.align(peaks(t), t=t[::-1]).t.tolist() == t[::-1].tolist()
