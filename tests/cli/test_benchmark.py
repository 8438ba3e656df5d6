import os

import pytest

from ernbench.harness import shipped
from tests.runs import MINE, RUN


def test_listing(cli):
    assert all(name in cli("list")[1] for name in ("ucr128", "ern-cascade"))
    assert "GunPoint " in cli("list", "datasets")[1]
    assert cli("list", "methds") == (2, "Error: Unknown list 'methds'. Did you mean 'methods'?\n")


def test_the_command_tunes_a_plug_in(peaks, small_home, cli, monkeypatch):
    monkeypatch.setenv("ERNBENCH_DATA", "data")
    monkeypatch.setattr(shipped, "DEVELOPMENT", {"peaks": "", "GunPoint": "rough-all"})
    monkeypatch.setattr(shipped, "_development_sets", shipped._development_sets.__wrapped__)
    status, output = cli("tune", MINE)
    assert status == 2 and "peaks: Not on disk" in output
    monkeypatch.setenv("ERNBENCH_OFFLINE", "false")
    status, output = cli("tune", MINE, "--budget", "2")
    assert status == 0 and output.count("smoothing=") == 3 and "Best: " in output


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["plan.json", "report/report.tex", "report/manifest.json", "report/tables/alignment.tex"],
)
def test_a_users_file_is_never_replaced(home, cli, name):
    (mine := home / "out" / name).parent.mkdir(parents=True)
    mine.write_text('{"files": ["mine"]}')
    status, output = cli(*RUN, "methods=none", "datasets=A")
    assert status == 2 and name in output and mine.read_text() == '{"files": ["mine"]}'
    mine.unlink()
    assert cli(*RUN, "methods=none", "datasets=A")[0] == 0


def test_tasks_are_not_exported_among_a_users_tables(home, cli):
    (home / "data/A/2.csv").write_text("mine")
    status, output = cli("export", "suite=suite.yaml", "data=data", "out=data")
    assert status == 2 and "2.csv" in output and (home / "data/A/2.csv").read_text() == "mine"
    assert [cli("export", "suite=suite.yaml", "data=data", "out=new")[0] for _ in "12"] == [0, 0]


def test_windows_is_told_where_jobs_run(home, cli, monkeypatch):
    monkeypatch.delattr(os, "fork")
    status, output = cli(*RUN)
    assert status == 2 and "WSL" in output
