import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import ernbench
from tests.processes import python
from tests.samples import three_peaks


@pytest.mark.slow
def test_saved_models_give_the_same_warps_in_a_new_process(X, tmp_path):
    models = [ernbench.make("dpa", template=X[0]).fit(X), ernbench.make("ern", epochs=2).fit(X)]
    np.save(tmp_path / "X.npy", X)
    for k, model in enumerate(models):
        model.save(tmp_path / str(k))
    printed = python(f"""
import ernbench, numpy, os
os.chdir({str(tmp_path)!r})
print([ernbench.load(k).warps(numpy.load("X.npy")).tolist() for k in "01"])
""")
    assert np.array(json.loads(printed)) == pytest.approx(np.array([m.warps(X) for m in models]))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": 99}, "Upgrade"),
        ({"format": 1, "method": "ernbench_baselines.dpa:DPA"}, "damaged"),
        ({"format": 2, "method": "this:s"}, "Install or import"),
        ({"format": 2, "method": "os:getcwd"}, "not an aligner"),
    ],
)
def test_a_model_file_runs_no_code(tmp_path, header, message):
    save_file({}, tmp_path / "model", {"ernbench": json.dumps(header)})
    with pytest.raises(ValueError, match=message):
        ernbench.load(tmp_path / "model")


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
def test_a_saved_model_keeps_the_ends_that_were_chosen(tmp_path):
    X, peaks = three_peaks()
    t = [np.arange(len(x)) / 2 for x in X]
    ernbench.make().fit(X, t=t).save(tmp_path / "model")
    result = ernbench.load(tmp_path / "model").align(X[1], t=t[1])
    assert result.t[-1] == 74.5 and not result.observed[0, 112:].any()
    assert result.to_template(peaks[1:2] / 2) == pytest.approx(np.array([[15, 37.5]]), abs=1)
