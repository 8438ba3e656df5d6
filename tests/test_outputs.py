"""No command loses a file of the user's, or leaves a misleading one of its own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.outputs import HIDDEN, OutputFolder
from ernbench.support import InputError

SUITE = "datasets: {A: {simulate: {n: 4, length: 12}}}\nmethods: [none]\n"


def write(path, names, command="align", text="new", **options):
    with OutputFolder(path, command, **options).writing() as scratch:
        for name in names:
            (scratch / name).write_text(text)


def contents(path):
    return {file.name: file.read_text() for file in path.iterdir() if file.name != HIDDEN}


@pytest.fixture
def curves(cli):
    frame = pd.DataFrame(warped(8, 30, 0)[0]).rename_axis("id")
    frame.assign(group=list("ab") * 4).to_csv("in.csv")
    Path("suite.yaml").write_text(SUITE)


def test_a_command_replaces_and_clears_its_own_files_only(tmp_path):
    write(tmp_path, ["again", "stale", "edited"], text="old")
    write(tmp_path, ["other"], "compare", "old")
    for name in ("edited", "notes"):
        (tmp_path / name).write_text("mine")
    write(tmp_path, ["again"])
    assert contents(tmp_path) == {"again": "new", "edited": "mine", "notes": "mine", "other": "old"}


def test_an_edited_file_is_the_users(tmp_path):
    write(tmp_path, "ab", text="old")
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError, match="b is in the way.*--overwrite"):
        write(tmp_path, "ab")
    assert contents(tmp_path) == {"a": "old", "b": "mine"}
    write(tmp_path, "ab", overwrite=True)
    write(tmp_path, "ab", text="newer")
    assert contents(tmp_path) == {"a": "newer", "b": "newer"}


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    folder = OutputFolder(tmp_path, "align")
    folder.check(["a"])
    with pytest.raises(InputError, match="--overwrite"), folder.writing() as scratch:
        (scratch / "a").write_text("new")
        (tmp_path / "a").write_text("mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_input_is_neither_replaced_nor_cleared(tmp_path):
    write(tmp_path, "ab", text="old")
    with pytest.raises(InputError, match="overwrite an input"):
        write(tmp_path, "ab", overwrite=True, inputs=[tmp_path / "b"])
    write(tmp_path, "a", inputs=[tmp_path / "b"])
    assert contents(tmp_path) == {"a": "new", "b": "old"}


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "files": {"a": 3}}', "later format"])
def test_a_ledger_that_cannot_be_read_vouches_for_nothing(tmp_path, damage):
    write(tmp_path, "a")
    ledger = tmp_path / HIDDEN / "files.json"
    later = json.dumps(json.loads(ledger.read_text()) | {"format": 2})
    ledger.write_text(later if damage == "later format" else damage)
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path, "a")


def test_nothing_outside_the_folder_is_cleared(tmp_path):
    (tmp_path / "mine").write_text("mine")
    write(tmp_path / "out", "a", inherited=["../mine"])
    assert (tmp_path / "mine").read_text() == "mine"


def test_files_are_still_known_after_a_stop_halfway_through_moving_them(tmp_path, monkeypatch):
    write(tmp_path, "ab", text="old")
    rename = os.rename

    def only_the_first(source, target):
        if Path(target).name == "b":
            raise KeyboardInterrupt
        rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "rename", only_the_first)
        write(tmp_path, "ab")
    assert contents(tmp_path) == {"a": "new", "b": "old"}
    assert OutputFolder(tmp_path, "align").owned("ab") == {"a", "b"}


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_nothing_behind_for_long(tmp_path, how):
    write(tmp_path, "a", text="old")
    code = f"""
import pathlib, signal
from ernbench.outputs import OutputFolder
with OutputFolder(pathlib.Path({str(tmp_path)!r}), "align").writing() as scratch:
    (scratch / "half").write_text("half")
    signal.raise_signal({how.value})
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode
    assert contents(tmp_path) == {"a": "old"}
    assert any(tmp_path.rglob("half")) == (how == signal.SIGKILL)
    write(tmp_path, "a")
    assert contents(tmp_path) == {"a": "new"} and not any(tmp_path.rglob("half"))


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("align in.csv -o out", "summary.csv"),
        ("align in.csv -o out --save-model out/model", "model"),
        ("compare in.csv --group group -o out", "templates.csv"),
        ("cluster in.csv -k 2 -o out", "summary.csv"),
        ("export suite=suite.yaml out=out", "ernbench-tasks.csv"),
        pytest.param("run suite=suite.yaml out=out", "plan.json", marks=pytest.mark.slow),
        pytest.param("run suite=suite.yaml out=out", "report/results.csv", marks=pytest.mark.slow),
    ],
)
def test_every_command_stops_at_a_users_file_and_names_the_flag(cli, curves, command, name):
    mine = Path("out", name)
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    status, printed = cli(*command.split())
    assert status == 2 and name in printed and "--overwrite" in printed
    assert [path for path in Path("out").rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"
    assert cli(*command.split(), "--overwrite")[0] == 0
    assert mine.read_bytes() != b"mine"
    assert cli(*command.split())[0] == 0


def test_align_clears_a_stale_derivative_and_keeps_its_model(cli, curves):
    cli("align", "in.csv", "-o", "out", "--derivative", "1", "--save-model", "out/model")
    assert Path("out/aligned-derivative.csv").exists()
    assert cli("align", "in.csv", "-o", "out")[0] == 0
    assert not Path("out/aligned-derivative.csv").exists()
    assert ernbench.load("out/model").derivative == 1


@pytest.mark.slow
def test_a_report_without_a_ledger_is_known_by_its_manifest(cli):
    """So it was with every report before 0.3.0."""
    run = Path(__file__).with_name("released") / "0.1.0" / "run"
    Path("out").mkdir()
    files = dict.fromkeys(["report.md", "stale.tex"], "")
    Path("out/manifest.json").write_text(json.dumps({"source": "", "files": files}))
    for name in [*files, "notes.txt"]:
        Path("out", name).write_text("old")
    assert cli("report", run, "-o", "out")[0] == 0
    assert not Path("out/stale.tex").exists() and Path("out/notes.txt").exists()

    Path("out/report.md").write_text("edited")
    assert cli("report", run, "-o", "out")[0] == 2
    assert cli("report", run, "-o", "out", "--overwrite")[0] == 0
    assert "ItalyPowerDemand" in Path("out/report.md").read_text("utf-8")
