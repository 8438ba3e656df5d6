"""An engine only decides where a job is supervised: on this machine, or on a Dask cluster."""

import os
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from joblib import cpu_count  # which obeys a container's quota

from ernbench.harness.data_specs import members
from ernbench.harness.job import Job, Outcome
from ernbench.harness.suite import Suite
from ernbench.harness.supervisor import Interrupted, Supervisor, default_memory
from ernbench.support import InputError

# How many jobs to have under way, and the function that runs one
Engine = tuple[int, Callable[[Job], Outcome]]
_WATCH_SECONDS = 2


@contextmanager
def local(suite: Suite, stop: threading.Event) -> Iterator[Engine]:
    if not hasattr(os, "fork"):
        raise InputError("Jobs run only on Linux and macOS. On Windows, use WSL or cluster=.")
    count = suite.workers or 1
    supervisors = [Supervisor(index) for index in range(count)]
    idle: SimpleQueue[Supervisor] = SimpleQueue()
    for supervisor in supervisors:
        idle.put(supervisor)

    def place(job: Job) -> Outcome:
        supervisor = idle.get()
        threads = job.threads or max(cpu_count() // count, 1)
        try:
            return supervisor.run(job, threads, job.memory or default_memory(count), stop.is_set)
        finally:
            idle.put(supervisor)

    try:
        yield count, place
    finally:
        for supervisor in supervisors:
            supervisor.close()


@contextmanager
def cluster(suite: Suite, stop: threading.Event, say: Callable[[str], None]) -> Iterator[Engine]:
    """Files are sent to the cluster, so the workers need no shared file system."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("cluster= needs Dask. Run: pip install 'dask[distributed]'") from None
    warnings.filterwarnings("ignore", "Sending large graph")

    sent: dict[str, Any] = {}
    sending = threading.Lock()

    def content(path: str) -> Any:
        """A future of the file's bytes. As a task, and not scattered data, it outlives a worker."""
        with sending:
            if path not in sent:
                sent[path] = client.submit(bytes, Path(path).read_bytes(), pure=False)
            return sent[path]

    def place(job: Job) -> Outcome:
        options = [value for value in job.method.params.values() if isinstance(value, str)]
        paths = [*job.data.files.values(), *job.method.local_modules.values(), *options]
        paths += job.warp_files.values()
        for data_path in job.data.files.values():
            paths += map(str, members(Path(data_path)))
        cargo = {path: content(path) for path in paths if Path(path).is_file()}
        future = client.submit(_on_worker, job, [*cargo.items()], pure=False, priority=-job.cost)
        while not stop.is_set():
            try:
                with suppress(TimeoutError):
                    return future.result(timeout=0.5)
            except KilledWorker:
                return Outcome(
                    job.record(status="crashed", reason="Every worker that took it died.")
                )
            except Exception as error:
                if client.status != "running" or future.cancelled():
                    raise ConnectionError(
                        "Lost the Dask scheduler. Run again to resume."
                    ) from error
                reason = f"The worker failed: {type(error).__name__}."
                return Outcome(job.record(status="error", reason=reason))
        future.cancel()
        raise Interrupted

    def watch() -> None:
        had_workers = True
        while not stop.wait(_WATCH_SECONDS):
            with suppress(Exception):  # `place` reports a scheduler that is lost
                has_workers = bool(client.nthreads())
                if had_workers and not has_workers:
                    say("The cluster has no workers. Waiting for one; Ctrl-C keeps finished jobs.")
                had_workers = has_workers

    with Client(suite.cluster, timeout=20, set_as_default=False) as client:
        threading.Thread(target=watch, daemon=True).start()
        yield suite.workers or max(2 * sum(client.nthreads().values()), 32), place


_slots: dict[int, Supervisor] = {}  # of a Dask worker, by thread
_slots_lock = threading.Lock()


def _on_worker(job: Job, cargo: list[tuple[str, bytes]]) -> Outcome:
    from distributed import get_client, get_worker

    worker: Any = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    workers = get_client().scheduler_info(n_workers=-1)["workers"]
    neighbours = {
        address: info["nthreads"]
        for address, info in workers.items()
        if info["host"] == workers[worker.address]["host"]
    }
    before = sum(count for address, count in neighbours.items() if address < worker.address)
    with _slots_lock:
        supervisor = _slots.setdefault(threading.get_ident(), Supervisor(0))
        supervisor.index = before + list(_slots).index(threading.get_ident())
    slots = sum(neighbours.values())
    share = min(cpu_count() // worker.state.nthreads, (os.cpu_count() or 1) // slots)
    with tempfile.TemporaryDirectory(prefix="ernbench-") as scratch:
        return supervisor.run(
            _unpacked(job, dict(cargo), Path(scratch)),
            job.threads or max(share, 1),
            job.memory or default_memory(slots),
            lambda: task.state == "cancelled" or worker.status.name not in ("running", "paused"),
        )


def _unpacked(job: Job, cargo: dict[str, bytes], folder: Path) -> Job:
    """The job, pointing at this machine's copies of its files."""
    places = {path: folder / str(k) / Path(path).name for k, path in enumerate(cargo)}
    places |= {path: folder / "modules" / inner for inner, path in job.method.local_modules.items()}
    data_folders = [path for path in job.data.files.values() if path not in cargo]
    homes = {path: folder / "folders" / str(k) for k, path in enumerate(data_folders)}
    for path in cargo:
        parent = str(Path(path).parent)
        if parent in homes:
            places[path] = homes[parent] / Path(path).name
    for path, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(cargo[path])
    places |= homes

    def moved(values: dict[str, Any]) -> dict[str, Any]:
        return {k: str(places.get(v, v)) if isinstance(v, str) else v for k, v in values.items()}

    changes = {
        "data": job.data.model_copy(update={"files": moved(job.data.files)}),
        "method": job.method.model_copy(update={"params": moved(job.method.params)}),
        "warp_files": moved(job.warp_files),
        "shipped_modules": str(folder / "modules"),
    }
    return job.model_copy(update=changes)
