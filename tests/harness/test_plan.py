import pandas as pd
import pytest

from ernbench.harness.plan import plan
from ernbench.harness.suite import built_in, load_suite
from tests.runs import RUN, jobs, results
from tests.samples import write_dataset

JOBS = {  # data sets times methods
    "paper": 9 * 4 + 7 * 2 + 3 + 3 * 3,
    "quick": 4 * 4,
    "scaling": 9 * 5,
    "simulated": 4 * 17,
    "landmarks": (25 + 14) * 13,
    "planted": 5 * 7,
    "ucr": 7 * 8,
    "ucr128": 128 * 7,
    "uea": 30 * 4,
}


def test_the_default_timeout_grows_with_the_job(small_home):
    write_dataset(small_home / "data", "B", n=100, length=500)
    settings = "datasets=A,B", "methods=dpa,dtan"
    assert [job.timeout > 1800 for job in jobs(*settings)] == [False, False, False, True]
    assert {job.timeout for job in jobs(*settings, "timeout=1m")} == {60}


@pytest.mark.slow
def test_shards_divide_the_jobs_and_merge(home, cli):
    for k in (1, 2):
        assert cli(*RUN, f"shard={k}/2", f"out=part{k}")[0] == 0
    assert pd.read_csv("part1/report/results.csv").status.tolist().count("missing") == 2
    cli("report", "part1", "part2", "-o", "out/report")
    assert results().status.tolist() == ["ok"] * 4


@pytest.mark.parametrize("name", list(built_in()))
def test_every_suite_plans(name, tmp_path):
    jobs = plan(load_suite([f"suite={name}", f"data={tmp_path}"]), download=False)
    assert len({(job.data.name, job.method.name) for job in jobs}) == JOBS[name]
    assert name not in ("quick", "planted") or all(job.data.files for job in jobs)
