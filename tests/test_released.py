"""What a release stored, and the Python in its manual, work for ever. See released/write.py."""

import re
import runpy
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.contract import check_method

RELEASES = Path(__file__).with_name("released")


def each(pattern):
    paths = sorted(RELEASES.glob(f"*/{pattern}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.relative_to(RELEASES)}")


@each("models/*.model")
def test_a_released_model_gives_the_same_warps(path, tmp_path, monkeypatch):
    if is_peer := path.stem.startswith("fda"):
        pytest.importorskip(path.stem)
    monkeypatch.syspath_prepend(path.parents[1] / "manual")
    import_module("landmark")
    then = np.load(path.with_suffix(".npz"))
    ernbench.load(path).save(tmp_path / "again")
    for model in map(ernbench.load, (path, tmp_path / "again")):
        assert model.warps(then["X"]) == pytest.approx(then["warps"], abs=1e-5)
        kind = ernbench.Aligner if is_peer else type(model)  # the changelog's upgrade step
        assert kind.distance(model, then["X"]) == pytest.approx(then["distances"], rel=1e-3)
        result = model.align(then["X"])
        assert result.template == pytest.approx(then["template"])
        assert np.isfinite(result.amplitude_distances).all()


@each("run")
def test_a_released_run_gives_the_same_figures(path, cli):
    shutil.copytree(path, "run")
    assert cli("report", "run")[0] == 0
    then, now = pd.read_csv(path.parent / "results.csv"), pd.read_csv("run/report/results.csv")
    if path.parent.name == "0.1.0":  # its warp error has since been renamed
        then = then.rename(columns={"warp_error": "uncentred_warp_error"})
    pd.testing.assert_frame_equal(now[then.columns], then)
    assert Path("run/report/figures/curves-twin.png").exists()

    def table_rows(report):
        """By data set, without the marks of a verdict, which follow today's rules."""
        lines = re.sub(r"\*\*|†", "", report.read_text()).splitlines()
        return {line for line in lines if line.startswith(tuple(f"| {d} " for d in then.dataset))}

    assert len(released := table_rows(path.parent / "report.md")) > 30
    assert released <= table_rows(Path("run/report/report.md"))


@each("manual/*.py")
def test_the_python_of_a_released_manual_runs(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(path.parent)
    names = runpy.run_path(str(path))
    if "Landmark" in names:
        check_method("landmark:Landmark")
    else:
        scores = names["result"].scores()
        assert scores["centred_variance"] < 0.5 * scores["variance_before"]


@pytest.mark.parametrize(
    "name",
    [
        "ernbench.nn.network.Network",
        "ernbench.contract.check_method",
        "ernbench.support.Unsuitable",
        "ernbench.support.DataNote",
        "ernbench.records.Record",
    ],
)
def test_a_name_in_a_released_manual_has_not_moved(name):
    module, _, attribute = name.rpartition(".")
    assert getattr(import_module(module), attribute).__module__ == module
