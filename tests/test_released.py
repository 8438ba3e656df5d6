"""What a release stored, and the Python in its manual, work for ever. See released/write.py."""

import json
import re
import runpy
import shutil
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import ernbench
from ernbench.contract import check_method
from tests.families import marks_of

RELEASES = Path(__file__).with_name("released")


def each(pattern, but=()):
    paths = sorted(p for p in RELEASES.glob(f"*/{pattern}") if not p.name.startswith(but))
    assert paths
    cases = [
        pytest.param(p, id=str(p.relative_to(RELEASES)), marks=marks_of(p.stem)) for p in paths
    ]
    return pytest.mark.parametrize("path", cases)


@pytest.fixture
def plug_in(path, monkeypatch):
    """Makes `landmark` the module of this release, whichever one was imported before."""
    spec = spec_from_file_location("landmark", path.parents[1] / "manual/landmark.py")
    monkeypatch.setitem(sys.modules, "landmark", module := module_from_spec(spec))
    spec.loader.exec_module(module)


@pytest.fixture
def stored(path, plug_in, tmp_path):
    """The model as it was released and as today's code saves it again; the new curves, as keywords
    of `align`; and what the release made of those."""
    if path.stem.startswith("fda"):
        pytest.importorskip(path.stem)
    then = np.load(path.with_suffix(".npz"))
    ernbench.load(path).save(tmp_path / "again")
    models = [ernbench.load(path), ernbench.load(tmp_path / "again")]
    return models, {key: then[key] for key in ("X", "t", "landmarks") if key in then}, then


@each("models/*.model")
def test_a_released_model_opens_whole(stored):
    models, new, then = stored
    for model in models:
        result = model.align(**new)
        assert_array_equal(result.template, then["template"])
        assert np.isfinite(result.amplitude_distances).all()
        if "options" in then:  # 0.1.0 noted none of these
            assert_array_equal(result.grid, then["grid"])
            assert result.srvfs == pytest.approx(then["srvfs"], abs=1e-6)  # scale and smoothing
            assert result.ends == then["ends"]
            for name, value in json.loads(then["options"].item()).items():
                assert_array_equal(model.get_params()[name], value, name)


@each("models/elastic*.model")
def test_a_released_elastic_model_aligns_no_worse(stored):
    models, new, then = stored

    def landmark_error(warps):
        scores = ernbench.score(
            new["X"], warps, new.get("t"), then["peaks"], ends=str(then["ends"])
        )
        return scores["landmark_error"]

    for model in models:
        assert landmark_error(model.warps(**new)) <= landmark_error(then["warps"]) + 1e-3


@each("models/*.model", but="elastic")
def test_any_other_released_model_gives_the_same_warps(path, stored):
    models, new, then = stored
    for model in models:
        assert model.warps(**new) == pytest.approx(then["warps"], abs=1e-5)
        is_peer = path.stem.startswith("fda")
        kind = ernbench.Aligner if is_peer else type(model)  # the changelog's upgrade step
        assert kind.distance(model, then["X"]) == pytest.approx(then["distances"], rel=1e-3)


@pytest.mark.slow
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
def test_the_python_of_a_released_manual_runs(path, plug_in, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(path))
    if "Landmark" in names:
        check_method("landmark:Landmark")
    else:
        scores = names["result"].scores()
        assert scores["centred_variance"] < 0.2 * scores["variance_before"]


IN_THE_REFERENCE = [
    "ernbench.analysis.classifier.NearestTemplate",
    "ernbench.analysis.clustering.ElasticClustering",
    "ernbench.analysis.clustering.cluster",
    "ernbench.analysis.comparing.compare",
    "ernbench.analysis.distances.distances",
    "ernbench.analysis.scoring.score",
    "ernbench.curves.alignment.Alignment",
    "ernbench.io.files.read",
    "ernbench.methods.aligner.Aligner",
    "ernbench.methods.registry.align",
    "ernbench.methods.registry.load",
    "ernbench.methods.registry.make",
    "ernbench.nn.ern.ElasticRegNet",
]


@pytest.mark.parametrize("name", IN_THE_REFERENCE)
def test_a_name_in_a_released_reference_imports_by_both_its_paths(name):
    assert resolve_name(name) is getattr(ernbench, name.rpartition(".")[2])


@pytest.mark.parametrize(
    "name",
    [
        "ernbench.contract.check_method",
        "ernbench.datasets.annotated.load",
        "ernbench.methods.with_ends.WithEnds",
        "ernbench.nn.network.Network",
        "ernbench.records.Record",
        "ernbench.support.DataNote",
        "ernbench.support.Unsuitable",
    ],
)
def test_a_name_in_a_released_manual_imports_from_where_it_was_shown(name):
    assert callable(resolve_name(name))
