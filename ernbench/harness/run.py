"""Runs a suite: plans its jobs, runs those that are due, and stores each record as it arrives."""

import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed

from ernbench import records
from ernbench.harness import duration, engines, plan
from ernbench.harness.job import Job
from ernbench.harness.suite import Suite
from ernbench.records import Record
from ernbench.support import counted, sigterm_interrupts

_PRIOR = 0.1  # the weight of the first estimate of the time, in shares of the whole run


def run_suite(suite: Suite, say: Callable[[str], None] = print, overwrite: bool = False) -> bool:
    """Run or resume the suite in its folder. Returns whether no job or download failed.

    Ctrl-C and SIGTERM stop every child and raise KeyboardInterrupt; finished jobs are kept.
    """
    everything = plan.plan(suite, download=not suite.dry_run)
    ended, absent, due = [], [], []
    downloaded = True
    for job in plan.shard(everything, suite):
        if record := plan.standing(job, suite.folder):
            ended.append(record)
        elif job.data.problem:
            absent.append(job.record())
            downloaded &= not job.data.download_failed
        else:
            due.append(job)
    due.sort(key=lambda job: job.cost)
    with warnings.catch_warnings(action="ignore"):  # each job reads its data again, and warns
        left = dict(zip(map(id, due), duration.estimates(due), strict=True))
    expected = duration.in_all([*left.values()], suite.workers or 1)
    estimate = f" That should take about {duration.spoken(expected)}."
    say(
        f"Suite {suite.name}: {counted(len(due), 'job')} to run, {len(ended)} done, {len(absent)} "
        f"without data. Protocol {suite.protocol}, smoothing {suite.smoothing}."
        + (estimate if due and not suite.cluster else "")
    )
    for name, reason in {record.dataset: record.reason for record in absent}.items():
        say(f"{name}: {reason} The data folder is {suite.data}.")
    if suite.dry_run:
        for job in due:
            say(job.title)
        return True

    records.save_plan([job.record() for job in everything], suite.folder, overwrite)
    for record in absent:
        records.save(record, suite.folder)
    total, start, whole = len(ended) + len(due), time.monotonic(), sum(left.values())

    def announce(job: Job, record: Record) -> None:
        ended.append(record)
        del left[id(job)]
        line = f"[{len(ended)}/{total}] {job.title}: {record.status} {record.reason}".rstrip()
        # The further the run has come, the more its own pace counts.
        rest = sum(left.values())
        pace = (time.monotonic() - start + _PRIOR * expected) / (whole - rest + _PRIOR * whole)
        say(f"{line} ({duration.spoken(pace * rest)} left)" if pace * rest > 90 else line)

    if due:
        _run_jobs(suite, due, announce, say)
    statuses = {record.status for record in ended}
    idle_shard = suite.shard[1] > 1 and not ended and not absent
    return idle_shard or (downloaded and "ok" in statuses and statuses.isdisjoint(records.FAILURES))


def _run_jobs(
    suite: Suite,
    jobs: list[Job],
    on_record: Callable[[Job, Record], None],
    say: Callable[[str], None],
) -> None:
    stop = threading.Event()
    engine = engines.cluster(suite, stop, say) if suite.cluster else engines.local(suite, stop)
    with sigterm_interrupts(), engine as (count, place):

        def finish(job: Job) -> tuple[Job, Record]:
            record, sketch = place(job)
            records.save(record, suite.folder, sketch)
            return job, record

        pool = ThreadPoolExecutor(count)
        try:
            for future in as_completed([pool.submit(finish, job) for job in jobs]):
                on_record(*future.result())
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
