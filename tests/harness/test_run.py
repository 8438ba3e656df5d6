import resource
import signal

import numpy as np
import psutil
import pytest

from tests.runs import RUN, WAITING, finish, gone, results, run, start, until, waiting_processes
from tests.samples import write_dataset


@pytest.mark.slow
def test_a_run_from_end_to_end(home, cli):
    status, output = cli(
        *RUN, "methods=none,dpa,ern", "methods.ern.epochs=20", "seeds=2", "classes=all",
        "classify=true", "datasets=A,Yoga",
    )  # fmt: skip
    assert status == 0 and "Yoga_TRAIN.tsv" in output
    assert set(results().query("dataset == 'Yoga'").status) == {"unavailable"}
    table = results().query("dataset == 'A'")
    assert table.groupby("method").size().to_dict() == {"none": 2, "dpa": 2, "ern": 4}
    assert table.label.tolist()[:2] == [2, 10] and (table.accuracy > 0.8).all()
    aligners = table.query("method != 'none'")
    assert (aligners.variance < aligners.variance_before).all()
    dpa = table.query("method == 'dpa'")
    assert (dpa.variance < 0.2 * dpa.variance_before).all()
    stored = np.loadtxt("data/A/A_TEST.tsv")[:8, 1:]
    assert table.variance_before.iloc[0] == pytest.approx(stored.var(axis=0).mean())
    assert (home / "out/report/figures/curves-A.pdf").exists()
    for path in home.glob("out/**/*.json"):
        assert str(home) not in path.read_text()


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_it_resumes(home):
    def limit():  # writes past this size fail as they do on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    status, output = run(preexec_fn=limit)
    assert status == 1 and "Error:" in output and not list(home.glob("out/**/*.tmp"))
    assert run()[0] == 0 and results().status.tolist() == ["ok"] * 4


@pytest.mark.slow
def test_two_runs_into_one_folder_and_a_damaged_record(home):
    assert [finish(process)[0] for process in (start(), start("workers=2"))] == [0, 0]
    assert results().status.tolist() == ["ok"] * 4
    (home / "out/records/A/dpa.seed0.json").write_text('{"format": 1, "sui')
    assert "1 job to run" in run("dry_run=true")[1]


def test_results_survive_the_loss_of_their_data(home, cli):
    write_dataset(home / "data", "Coffee")
    cli(*RUN, "methods=none", "datasets=Coffee")
    assert cli(*RUN, "methods=none", "datasets=Coffee", "data=elsewhere")[0] == 0
    assert results().status.tolist() == ["ok"]


def test_a_run_in_which_nothing_could_start_still_reports(home, cli):
    assert cli(*RUN, "datasets=Yoga")[0] == 1
    assert "Yoga_TRAIN.tsv" in (home / "out/report/report.html").read_text()
