import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from ernbench.datasets import annotated, download
from ernbench.datasets.annotated.storage import is_on_disk
from ernbench.datasets.simulation import warped
from tests import publisher
from tests.processes import ROOT
from tests.samples import write_dataset

os.environ["ERNBENCH_OFFLINE"] = "true"
# Only the fixture `recordings` uses the folder. Under its new name it reaches xdist's workers too.
USERS_DATA = os.environ.setdefault("ERNBENCH_TEST_DATA", os.environ.pop("ERNBENCH_DATA", ""))
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def X():
    return warped(12, 64, seed=0)[0]


@pytest.fixture
def recordings(monkeypatch):
    """Points ERNBENCH_DATA at the real annotated sets, or skips the test where there are none."""
    root = USERS_DATA and ROOT / Path(USERS_DATA).expanduser()
    if not root or not all(is_on_disk(marked, root) for marked in annotated.SETS.values()):
        pytest.skip("ERNBENCH_DATA does not hold the annotated sets")
    monkeypatch.setenv("ERNBENCH_DATA", str(root))
    return root


@pytest.fixture
def server(monkeypatch):
    """A publisher on this machine. Its `pauses` are those that downloads would have slept for."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with publisher.Server() as running:
        monkeypatch.setattr(download, "sleep", running.pauses.append)
        yield running


@pytest.fixture
def peaks(server, monkeypatch):
    """The annotated set `peaks`, which is made up, and which the server publishes."""
    marked = publisher.publish_peaks(server)
    monkeypatch.setitem(annotated.SETS, marked.name, marked)
    return marked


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
