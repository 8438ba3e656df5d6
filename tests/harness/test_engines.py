import os
import shutil
import signal
import subprocess
import sys

import pytest

from ernbench.harness.run import run_suite
from ernbench.harness.suite import load_suite
from tests.runs import SETTINGS, finish, gone, results, run, start, until, waiting_processes


@pytest.mark.slow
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


@pytest.mark.slow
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
        assert run_suite(load_suite([*SETTINGS, *settings]), say=lambda _: None)
    assert sum(sent) == 4 and len(sent) == 8


@pytest.mark.slow
def test_a_cluster_without_workers_is_announced(home):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        process = start(f"cluster={cluster.scheduler_address}")
        lines = [process.stdout.readline() for _ in range(2)]
        process.terminate()
        assert finish(process)[0] == 130 and "no workers" in lines[1]
