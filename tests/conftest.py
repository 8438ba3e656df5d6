import os
import shutil
import sys

import pytest
from hypothesis import settings

from ernbench.datasets.simulation import warped
from tests.processes import ROOT
from tests.samples import write_dataset

os.environ["ERNBENCH_OFFLINE"] = "true"
os.environ.pop("ERNBENCH_DATA", None)
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def X():
    return warped(12, 64, seed=0)[0]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in an empty folder. Returns the status and the output."""
    from ernbench.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ernbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return stop.value.code or 0, printed.out + printed.err

    return run


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A working folder with the data sets A and B, a suite of both, and some plug-ins."""
    write_dataset(tmp_path / "data", "A")
    write_dataset(tmp_path / "data", "B", seed=1)
    for plug_in in ("tests/faulty.py", "examples/landmark.py"):
        shutil.copy(ROOT / plug_in, tmp_path)
    (tmp_path / "suite.yaml").write_text("datasets: [A, B]\nmethods: [none, dpa]\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def small_home(home):
    """The same, with a suite of A alone."""
    (home / "suite.yaml").write_text("datasets: [A]\nmethods: [none, dpa]\n")
    return home
