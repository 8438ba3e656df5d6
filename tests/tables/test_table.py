import numpy as np
import pytest

import ernbench
from tests.sheets import long_frame, read


def test_the_reading_names_every_role(tmp_path):
    frame = long_frame(["hip", "knee"]).assign(phase=np.resize(["up", "down"], 164))
    tidy = frame.melt(["subject", "trial", "age", "time", "phase"])
    table = read(tmp_path, tidy.to_csv(), drop="phase")
    assert repr(table) == (
        "4 curves of 41 samples in 2 channels: a sample a row, at times 0 to 10. Ids: subject, "
        "trial. Time: time. Values: value. Channels: variable. Covariates: age. Left out: "
        "column 1, phase."
    )
    assert table.ids == ["A/1", "A/2", "B/1", "B/2"] and table.channels == ["hip", "knee"]
    assert np.array(table) == pytest.approx(np.array(ernbench.read(frame, drop="phase")))
