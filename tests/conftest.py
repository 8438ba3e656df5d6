import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings

from ernbench.datasets.simulation import warped

os.environ["ERNBENCH_OFFLINE"] = "true"
os.environ.pop("ERNBENCH_DATA", None)
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

COMMAND = [sys.executable, "-P", "-m", "ernbench"]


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


def python(code, **environment):
    """What a new interpreter prints."""
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True,
        check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_dataset(root, name, seed=0, n=8, length=48):
    """A data set in the archive's layout, with two classes that are easy to tell apart."""
    (root / name).mkdir(parents=True, exist_ok=True)
    for k, split in enumerate(("TRAIN", "TEST")):
        curves = [warped(n, length, 2 * seed + k, shape)[0] for shape in ("twin", "wave")]
        table = np.column_stack([np.repeat([2, 10], n), np.vstack(curves)])
        np.savetxt(root / name / f"{name}_{split}.tsv", table, delimiter="\t", fmt="%.6g")
