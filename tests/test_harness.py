import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from conftest import COMMAND, write_dataset

from ernbench.harness.plan import plan
from ernbench.harness.run import run_suite
from ernbench.harness.suite import built_in, load_suite
from ernbench.records import load_run

SETTINGS = ["run", "suite=suite.yaml", "data=data", "out=out", "threads=1"]
WAITING = "methods=none,faulty:Waits"


@pytest.fixture
def home(tmp_path, monkeypatch):
    write_dataset(tmp_path / "data", "A")
    write_dataset(tmp_path / "data", "B", seed=1)
    shutil.copy(Path(__file__).with_name("faulty.py"), tmp_path)
    (tmp_path / "suite.yaml").write_text("datasets: [A, B]\nmethods: [none, dpa]\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def start(*settings, **options):
    return subprocess.Popen(
        [*COMMAND, *SETTINGS, *settings], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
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


def test_a_run_from_end_to_end(home, cli):
    status, output = cli(
        *SETTINGS, "methods=none,dpa,ern", "methods.ern.epochs=20", "seeds=2", "classes=all",
        "classify=true", "datasets=A,Yoga",
    )  # fmt: skip
    assert status == 0 and "Yoga_TRAIN.tsv" in output
    assert set(results().query("dataset == 'Yoga'").status) == {"unavailable"}
    table = results().query("dataset == 'A'")
    assert table.groupby("method").size().to_dict() == {"none": 2, "dpa": 2, "ern": 4}
    assert table.label.tolist()[:2] == [2, 10] and (table.accuracy > 0.8).all()
    aligners = table.query("method != 'none'")
    assert (aligners.variance < aligners.variance_before).all()
    stored = np.loadtxt("data/A/A_TEST.tsv")[:8, 1:]
    assert table.variance_before.iloc[0] == pytest.approx(stored.var(axis=0).mean())
    assert (home / "out/report/figures/curves-A.pdf").exists()
    for path in home.glob("out/**/*.json"):
        assert str(home) not in path.read_text()


def test_only_what_changed_runs_again(home):
    (home / "helper.py").write_text("POWER = 1.0\n")
    (home / "mine.py").write_text(
        "import faulty, helper\nclass M(faulty.Plain):\n    power: float = helper.POWER\n"
    )

    def due(*settings, methods="none,mine:M"):
        output = run(f"methods={methods}", "dry_run=true", *settings)[1]
        return sorted(line.rsplit("  ", 1)[0] for line in output.splitlines()[1:])

    assert run("methods=none,mine:M")[0] == 0
    assert due("seeds=3", "timeout=1h", methods="mine:M,none") == []
    assert due("methods.mine:M.power=2") == ["A  mine:M", "B  mine:M"]
    (home / "helper.py").write_text("POWER = 1.0  # a comment\n")
    assert due() == []
    write_dataset(home / "data", "B", seed=5)
    (home / "helper.py").write_text("POWER = 2 / 2\n")
    assert due() == ["A  mine:M", "B  mine:M", "B  none"]
    run("methods=mine:M", "datasets=B")
    assert results().method.drop_duplicates().str.startswith("mine:M (code=").sum() == 2


def test_a_job_is_due_again_when_a_library_that_it_uses_changes(home, monkeypatch):
    from ernbench.harness import fingerprint, machine

    def recipes():
        fingerprint.libraries.cache_clear()
        jobs = plan(load_suite([*SETTINGS[1:], "methods=dpa,dba", "datasets=A"]), False)
        return [job.method.recipe for job in jobs]

    before = recipes()
    with monkeypatch.context() as patch:
        patch.setitem(machine.versions(), "tslearn", "99")
        assert np.equal(before, recipes()).tolist() == [True, False]
    assert recipes() == before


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


def test_an_overrun_is_killed_and_retried_only_with_more_time(home):
    assert run(WAITING, "datasets=A", "timeout=2s")[0] == 1
    assert results().status.tolist() == ["ok", "timeout"] and gone_by_id(home)
    (home / "gate").mkdir()
    assert "0 jobs to run" in run(WAITING, "datasets=A", "timeout=2s", "dry_run=true")[1]
    assert "1 job to run" in run(WAITING, "datasets=A", "timeout=1m", "dry_run=true")[1]


def gone_by_id(home):
    pids = map(int, (home / "gate.pids").read_text().split())
    return gone([psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_child_and_resumes(home, how, cli):
    process = start(WAITING, "datasets=A", preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    children = waiting_processes(home) + psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    assert finish(process)[0] != 0
    until(lambda: gone(children))
    cli("report", "out")
    assert results().status.tolist() == ["ok", "missing"]
    (home / "gate").mkdir()
    status, output = run(WAITING, "datasets=A")
    assert status == 0 and "1 job to run, 1 done" in output
    assert results().variance.nunique() == 1


def test_a_full_disk_stops_the_run_and_it_resumes(home):
    def limit():  # writes past this size fail as they do on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    status, output = run(preexec_fn=limit)
    assert status == 1 and "Error:" in output and not list(home.glob("out/**/*.tmp"))
    assert run()[0] == 0 and results().status.tolist() == ["ok"] * 4


def test_two_runs_into_one_folder_and_a_damaged_record(home):
    assert [finish(process)[0] for process in (start(), start("workers=2"))] == [0, 0]
    assert results().status.tolist() == ["ok"] * 4
    (home / "out/records/A/dpa.seed0.json").write_text('{"format": 1, "sui')
    assert "1 job to run" in run("dry_run=true")[1]


def test_results_survive_the_loss_of_their_data(home, cli):
    write_dataset(home / "data", "Coffee")
    cli(*SETTINGS, "methods=none", "datasets=Coffee")
    assert cli(*SETTINGS, "methods=none", "datasets=Coffee", "data=elsewhere")[0] == 0
    assert results().status.tolist() == ["ok"]


def test_shards_divide_the_jobs_and_merge(home, cli):
    for k in (1, 2):
        assert cli(*SETTINGS, f"shard={k}/2", f"out=part{k}")[0] == 0
    assert pd.read_csv("part1/report/results.csv").status.tolist().count("missing") == 2
    cli("report", "part1", "part2", "-o", "out/report")
    assert results().status.tolist() == ["ok"] * 4


def test_files_simulations_and_one_method_twice(home, cli):
    (home / "suite.yaml").write_text("""
datasets:
  "a_b & <c>": {file: data/A/A_TRAIN.tsv, label: 10.0}
  short: {simulate: {n: 6, length: 24}}
methods:
  loose: {method: dpa}
  stiff: {method: dpa, penalty: 100}
  srvfregnet: {datasets: [short]}
""")
    assert cli(*SETTINGS)[0] == 0
    table = results().set_index(["dataset", "method"])
    assert table.protocol["a_b & <c>", "loose"] == "joint"
    assert table.warp_error["short", "loose"] < table.warp_error["short", "stiff"]
    assert table.status["short", "srvfregnet"] == "skipped"


def test_a_run_in_which_nothing_could_start_still_reports(home, cli):
    assert cli(*SETTINGS, "datasets=Yoga")[0] == 1
    assert "Yoga_TRAIN.tsv" in (home / "out/report/report.html").read_text()


@pytest.mark.parametrize(
    ("setting", "hint"),
    [
        ("suite=urc", "'ucr'"),
        ("methods=dap", "'dpa'"),
        ("sedes=3", "'seeds'"),
        ("methods.dpa.penatly=1", "'penalty'"),
        ("methods.dap.penalty=1", "'dpa'"),
        ("datasets=ECG20", "'ECG200'"),
        ("protocol=jiont", "'joint'"),
        ("timeout=soon", "5m"),
        ("shard=0/3", "3/20"),
        ("seeds=0", "seeds"),
        ("budget=0", "1,4"),
        ("methods.dpa.penalty=[1,-1]", "got -1"),
        ("planted=rough-al", "'rough-all'"),
        ("seeds", "key=value"),
        ("seeds=[1", "YAML"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(home, cli, setting, hint):
    status, output = cli(*SETTINGS, setting)
    assert status == 2 and hint in output and len(output.splitlines()) == 1


JOBS = {  # data sets times methods
    "paper": 9 * 4 + 7 * 2 + 3 + 3 * 3,
    "quick": 4 * 4,
    "scaling": 9 * 5,
    "simulated": 4 * 17,
    "landmarks": 10 * 10,
    "planted": 5 * 7,
    "ucr": 7 * 8,
    "ucr128": 128 * 7,
    "uea": 30 * 4,
}


@pytest.mark.parametrize("name", list(built_in()))
def test_every_suite_plans(name, tmp_path):
    jobs = plan(load_suite([f"suite={name}", f"data={tmp_path}"]), download=False)
    assert len({(job.data.name, job.method.name) for job in jobs}) == JOBS[name]
    assert name not in ("quick", "planted") or all(job.data.files for job in jobs)
    assert name != "landmarks" or not any(job.data.problem for job in jobs)


@pytest.mark.parametrize(("protocol", "split"), [("inductive", "TRAIN"), ("joint", "TEST")])
def test_a_method_is_fitted_on_the_split_that_the_protocol_names(home, protocol, split):
    """The classifier's models, one for each class, learn from the training split in any case."""
    settings = "methods=faulty:Tells", "datasets=A", f"protocol={protocol}", "classify=true"
    assert run_suite(load_suite([*SETTINGS[1:], *settings]), say=lambda _: None)
    (record,) = load_run(home / "out")
    told = [float(line.split()[1]) for line in record.log.splitlines() if line.startswith("fit")]
    train, own = (np.loadtxt(f"data/A/A_{name}.tsv")[:, 1:] for name in ("TRAIN", split))
    assert told[-3:] == pytest.approx([own[:8].sum(), train[8:].sum(), train[:8].sum()])
    assert set(told[1:-2]) == {told[1]}  # a short fit is timed several times


def test_a_classifier_with_its_own_distance_is_labelled(home, cli):
    cli(*SETTINGS, "methods=dpa,faulty:Plain,faulty:Neighbour", "datasets=A", "classify=true")
    assert results().classifier.tolist() == ["nearest template"] * 2 + ["own distance"]
    assert "faulty:Neighbour (own distance)" in (home / "out/report/report.md").read_text()


def test_planted_suites_and_their_development_part(home, cli):
    planted = "datasets=A", "planted=smooth-clean,rough-all", "smoothing=auto"
    assert cli(*SETTINGS, *planted)[0] == 0
    table = results().query("method == 'dpa'")
    assert table.mix.tolist() == ["smooth-clean", "rough-all"] and set(table.protocol) == {"joint"}
    assert table.warp_error.iloc[0] < 0.3 * table.warp_error_before.iloc[0]
    cli(*SETTINGS, *planted, "part=development")
    first = results().warp_error
    assert not first.isin(table.warp_error).any()
    shutil.copy("data/B/B_TEST.tsv", "data/A/A_TEST.tsv")
    assert "2 jobs to run" in cli(*SETTINGS, *planted, "part=development")[1]
    assert results().warp_error.equals(first)


def test_classifying_changes_no_alignment_score(home, cli):
    found = []
    for classify in ("false", "true"):
        cli(*SETTINGS, "methods=ern", "methods.ern.epochs=2", "datasets=A", f"classify={classify}")
        found.append(results().loc[0])
    assert found[0].variance == found[1].variance and found[1].accuracy > 0.5


def test_each_slot_gets_its_own_gpu_and_the_usual_allocator(home, monkeypatch):
    from ernbench.harness import machine
    from ernbench.harness.supervisor import Supervisor

    monkeypatch.setattr(machine, "gpus", lambda: ["4", "7"])
    job, seen = plan(load_suite([*SETTINGS[1:], "methods=ern", "device=cuda"]), False)[0], []
    monkeypatch.setattr(subprocess, "Popen", lambda *_, env, **__: seen.append(env))
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    for index in range(3):
        Supervisor(index)._server(job, threads=1)
    assert "MALLOC_TRIM_THRESHOLD_" not in seen[0]
    assert [env["CUDA_VISIBLE_DEVICES"] for env in seen] == ["4", "7", "4"]


def test_a_cluster_survives_the_death_of_a_worker(home, tmp_path_factory):
    from distributed import Client, LocalCluster

    elsewhere = tmp_path_factory.mktemp("workers")  # they see neither the data nor the method
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, cwd=elsewhere) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=90)
            settings = "methods=dpa,faulty:Waits", f"methods.faulty:Waits.gate={home / 'gate'}"
            process = start(*settings, "datasets=A", f"cluster={address}")
            children = waiting_processes(home)
            os.kill(children[0].parent().ppid(), signal.SIGKILL)
            until(lambda: gone(children))
            (home / "gate").mkdir()
            assert finish(process)[0] == 0
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    remote = results()
    assert remote.status.tolist() == ["ok", "ok"]
    shutil.rmtree("out")
    run("methods=dpa", "datasets=A")
    assert results().variance[0] == remote.variance[0]


@pytest.mark.parametrize(
    "name",
    ["plan.json", "report/report.tex", "report/manifest.json", "report/tables/alignment.tex"],
)
def test_a_users_file_is_never_replaced(home, cli, name):
    (mine := home / "out" / name).parent.mkdir(parents=True)
    mine.write_text('{"files": ["mine"]}')
    status, output = cli(*SETTINGS, "methods=none", "datasets=A")
    assert status == 2 and name in output and mine.read_text() == '{"files": ["mine"]}'
    mine.unlink()
    assert cli(*SETTINGS, "methods=none", "datasets=A")[0] == 0


def test_tasks_are_not_exported_among_a_users_tables(home, cli):
    (home / "data/A/2.csv").write_text("mine")
    status, output = cli("export", "suite=suite.yaml", "data=data", "out=data")
    assert status == 2 and "2.csv" in output and (home / "data/A/2.csv").read_text() == "mine"
    assert [cli("export", "suite=suite.yaml", "data=data", "out=new")[0] for _ in "12"] == [0, 0]


@pytest.mark.parametrize("pattern", ["plan.json", "records/A/*.npz"])
def test_a_truncated_file_is_named_by_report_and_redone_by_run(home, cli, pattern):
    settings = [*SETTINGS, "methods=dpa", "datasets=A"]
    cli(*settings)
    (path,) = (home / "out").glob(pattern)
    path.write_bytes(path.read_bytes()[:100])
    status, output = cli("report", "out")
    assert status == 2 and f"{path.name} is damaged" in output
    assert cli(*settings)[0] == cli("report", "out")[0] == 0


def test_work_that_compiled_is_timed_again(monkeypatch):
    from numba import njit

    from ernbench.harness import timing

    kernel, clock = njit(lambda x: x + 1), np.zeros(2)

    def work():
        clock[:] += 0.125 if kernel.signatures else 0.25
        return kernel(1)

    monkeypatch.setattr(timing, "_clocks", clock.copy)
    assert timing.timed_at_best(work) == (2, (0.125, 0.125)) and clock[0] == 0.375
    assert timing.timed_at_best(work) == (2, (0.125, 0.125)) and clock[0] == 0.5
    assert timing.timed_at_best(work, window=1) == (2, (0.125, 0.125)) and clock[0] == 1.5


def test_an_option_that_was_set_is_not_tuned(home, cli):
    settings = [*SETTINGS, "methods=dpa", "datasets=A", "classify=true", "budget=3"]
    for setting, tuned in [("penalty=0", {"smoothing"}), ("max_step=4", {"smoothing", "penalty"})]:
        cli(*settings, f"methods.dpa.{setting}")
        (record,) = load_run(home / "out")
        assert set(record.tuned) == set(record.chosen) == tuned
    text = (home / "out/report/report.md").read_text("utf-8").replace("\\", "")
    assert "| dpa | max_step=4 | smoothing=" in text and "defaults: dpa (max_step=4)" in text


def test_a_file_is_sent_to_the_cluster_once(home, monkeypatch):
    from distributed import Client, LocalCluster

    submit, sent = Client.submit, []

    def counting(client, function, *arguments, **options):
        sent.append(str(arguments).count("\\t") > 100)
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(Client, "submit", counting)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        settings = "methods=none,control-steep", f"cluster={cluster.scheduler_address}"
        assert run_suite(load_suite([*SETTINGS[1:], *settings]), say=lambda _: None)
    assert sum(sent) == 4 and len(sent) == 8


def test_a_cluster_without_workers_is_announced(home):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        process = start(f"cluster={cluster.scheduler_address}")
        lines = [process.stdout.readline() for _ in range(2)]
        process.terminate()
        assert finish(process)[0] == 130 and "no workers" in lines[1]


def test_a_groups_memory_limit_holds_for_those_inside_it(tmp_path):
    from ernbench.harness.machine import memory

    assert memory(tmp_path) == psutil.virtual_memory().total
    files = {"proc/self/cgroup": "0::/job/step\n", "sys/fs/cgroup/job/memory.max": "5000\n"}
    for name, text in (files | {"sys/fs/cgroup/job/step/memory.max": "max\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory(tmp_path) == 5000


def test_windows_is_told_where_jobs_run(home, cli, monkeypatch):
    monkeypatch.delattr(os, "fork")
    status, output = cli(*SETTINGS)
    assert status == 2 and "WSL" in output


def test_a_console_that_lacks_characters_still_gets_the_report(home):
    (home / "suite.yaml").write_text("datasets: [A]\nmethods: {γ: {method: none}}\n", "utf-8")
    status, output = run(env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")
    assert status == 0 and "\\u03b3" in output and "-----" in output
