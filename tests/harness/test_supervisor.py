import json
import subprocess

import psutil
import pytest

from ernbench.harness.plan import plan
from ernbench.harness.suite import load_suite
from tests.runs import SETTINGS, WAITING, gone, results, run


@pytest.mark.slow
def test_every_fault_becomes_a_row_and_the_run_goes_on(home):
    faults = {"Raises": "error", "Segfaults": "crashed", "Hungry": "memory", "Invalid": "invalid"}
    methods = ",".join(f"faulty:{name}" for name in [*faults, "Plain"])
    assert run(f"methods={methods}", "datasets=A", "memory=700MB")[0] == 1
    assert results().status.tolist() == [*faults.values(), "ok"]
    logs = [
        json.loads(path.read_text())["log"] for path in sorted(home.glob("out/records/A/*.json"))
    ]
    assert "about to fail" in logs[3] and "Segmentation fault" in logs[4]
    assert "boom in secret.txt" in logs[3] and str(home) not in "".join(logs)


@pytest.mark.slow
def test_an_overrun_is_killed_and_retried_only_with_more_time(home):
    assert run(WAITING, "datasets=A", "timeout=2s")[0] == 1
    assert results().status.tolist() == ["ok", "timeout"] and gone_by_id(home)
    (home / "gate").mkdir()
    assert "0 jobs to run" in run(WAITING, "datasets=A", "timeout=2s", "dry_run=true")[1]
    assert "1 job to run" in run(WAITING, "datasets=A", "timeout=1m", "dry_run=true")[1]


def gone_by_id(home):
    pids = map(int, (home / "gate.pids").read_text().split())
    return gone([psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)])


def test_each_slot_gets_its_own_gpu_and_the_usual_allocator(home, monkeypatch):
    from ernbench.harness import machine
    from ernbench.harness.supervisor import Supervisor

    monkeypatch.setattr(machine, "gpus", lambda: ["4", "7"])
    job, seen = plan(load_suite([*SETTINGS, "methods=ern", "device=cuda"]), False)[0], []
    monkeypatch.setattr(subprocess, "Popen", lambda *_, env, **__: seen.append(env))
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    for index in range(3):
        Supervisor(index)._server(job, threads=1)
    assert "MALLOC_TRIM_THRESHOLD_" not in seen[0]
    assert [env["CUDA_VISIBLE_DEVICES"] for env in seen] == ["4", "7", "4"]
