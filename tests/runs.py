"""A suite's jobs and runs, in the folder that the `home` fixture makes."""

import subprocess
import time

import pandas as pd
import psutil

from ernbench.harness.plan import plan
from ernbench.harness.suite import load_suite
from tests.processes import COMMAND

SETTINGS = ["suite=suite.yaml", "data=data", "out=out", "threads=1"]
RUN = ["run", *SETTINGS]
WAITING = "methods=none,faulty:Waits"
MINE = "landmark:Landmark"


def jobs(*settings):
    return plan(load_suite([*SETTINGS, *settings]), download=False)


def start(*settings, **options):
    return subprocess.Popen(
        [*COMMAND, *RUN, *settings], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        text=True, **options,
    )  # fmt: skip


def finish(process):
    output = process.communicate(timeout=200)[0]
    assert "Traceback" not in output, output
    return process.returncode, output


def run(*settings, **options):
    return finish(start(*settings, **options))


def results():
    return pd.read_csv("out/report/results.csv")


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def waiting_processes(home):
    until((home / "gate.pids").exists)
    return [psutil.Process(int(pid)) for pid in (home / "gate.pids").read_text().split()]


def gone(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, processes))
