"""Runs jobs through an engine, cheapest first, and stores each record as it arrives."""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed

from ernbench import records
from ernbench.harness import engines
from ernbench.harness.job import Job
from ernbench.harness.suite import Suite


def run_jobs(suite: Suite, jobs: list[Job], on_record: Callable[[records.Record], None]) -> None:
    """Ctrl-C and SIGTERM stop every child and raise KeyboardInterrupt; finished jobs are kept."""
    stop = threading.Event()
    engine = engines.cluster if suite.cluster else engines.local
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with engine(suite, stop) as (count, place), ThreadPoolExecutor(count) as pool:

            def finish(job: Job) -> records.Record:
                record, sketch = place(job)
                records.save(record, suite.folder, sketch)
                return record

            try:
                futures = [pool.submit(finish, job) for job in sorted(jobs, key=lambda j: j.cost)]
                for future in as_completed(futures):
                    on_record(future.result())
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
    finally:
        signal.signal(signal.SIGTERM, previous)
