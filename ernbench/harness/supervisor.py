"""Runs one job at a time in a child process, and turns whatever happens into a record."""

import errno
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil

from ernbench.harness import machine
from ernbench.harness.job import Job, Outcome
from ernbench.records import Record

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON", "NUMEXPR")
_SET_BY_DASK = "MALLOC_TRIM_THRESHOLD_"  # it slows methods that allocate much, up to threefold
_LOG_BYTES = 20_000  # a crash alone prints half of this: two stacks, and the extension modules
_POLL_SECONDS = 0.1


class Interrupted(Exception):
    """The run was told to stop. The job leaves no record, so it runs again on resuming."""


class _Fault(Exception):
    """The arguments are a status and a reason."""


class Supervisor:
    """One slot for jobs. Its fork servers keep imports warm, and are replaced after any fault.

    Methods that preload different libraries get different servers, so that no job's memory counts
    a library that it does not use.
    """

    def __init__(self, index: int) -> None:
        self.index = index  # among this machine's slots; it picks the GPU
        self._servers: dict[str, subprocess.Popen[bytes]] = {}

    def run(self, job: Job, threads: int, memory: float, stopped: Callable[[], bool]) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="ernbench-") as scratch:
            folder = Path(scratch)
            (folder / "job.json").write_text(job.model_dump_json(), "utf-8")
            (folder / "log").touch()
            try:
                record = self._watch(self._server(job, threads), job, folder, memory, stopped)
            except _Fault as fault:
                self.close()
                status, reason = fault.args
                record = job.record(status=status, reason=reason)
            except BaseException:
                self.close()
                raise
            with (folder / "log").open("rb") as log:
                size = log.seek(0, os.SEEK_END)
                log.seek(max(size - _LOG_BYTES, 0))
                record.log = machine.scrub(log.read().decode(errors="replace"))
            record.reason = machine.scrub(record.reason)[:1000]
            record.finished = datetime.now(UTC).isoformat(timespec="milliseconds")
            record.cpu = machine.cpu_model()
            record.versions = machine.versions()
            record.threads = threads
            sketch = folder / "sketch.npz"
            return Outcome(record, sketch.read_bytes() if sketch.exists() else None)

    def close(self) -> None:
        """End the servers, their children and anything that those started."""
        while self._servers:
            _, server = self._servers.popitem()
            with server, suppress(ProcessLookupError, PermissionError):
                os.killpg(server.pid, signal.SIGKILL)

    def _server(self, job: Job, threads: int) -> subprocess.Popen[bytes]:
        settings = {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
        settings["NUMBA_THREADING_LAYER"] = "forksafe"
        gpus = machine.gpus() if job.method.params.get("device") == "cuda" else []
        if gpus:
            settings["CUDA_VISIBLE_DEVICES"] = gpus[self.index % len(gpus)]
        key = repr([settings, job.method.preload])
        if key not in self._servers or self._servers[key].poll() is not None:
            self._servers[key] = subprocess.Popen(
                [sys.executable, "-P", "-u", "-X", "faulthandler", "-m", "ernbench.harness.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env={k: v for k, v in os.environ.items() if k != _SET_BY_DASK} | settings,
                start_new_session=True,
            )
        return self._servers[key]

    def _watch(
        self,
        server: subprocess.Popen[bytes],
        job: Job,
        folder: Path,
        memory: float,
        stopped: Callable[[], bool],
    ) -> Record:
        assert server.stdin and server.stdout
        replies = server.stdout

        def reply(check: Callable[[], None]) -> int:
            while not select.select([replies], [], [], _POLL_SECONDS)[0]:
                if stopped():
                    raise Interrupted
                check()
            if line := replies.readline():
                return int(line)
            if stopped():
                raise Interrupted
            raise _Fault("crashed", "The job's fork server died.")

        def check_limits() -> None:
            if time.monotonic() > deadline:
                raise _Fault("timeout", f"Still running after {job.timeout:g} s.")
            if _resident(pid) > memory:
                raise _Fault("memory", f"Used more than {memory / 1e9:.3g} GB.")

        with suppress(BrokenPipeError):
            server.stdin.write(os.fsencode(folder) + b"\n")
        pid = reply(lambda: None)
        deadline = time.monotonic() + job.timeout
        code = reply(check_limits)
        if code == 0 and (folder / "record.json").exists():
            return Record.model_validate_json((folder / "record.json").read_bytes())
        if stopped():
            raise Interrupted
        if code == os.EX_IOERR:
            raise OSError(errno.ENOSPC, "A job could not write to the temporary folder")
        if code == -signal.SIGKILL:
            raise _Fault("memory", "Killed by SIGKILL, as the kernel does when memory runs out.")
        how = f"Killed by {signal.Signals(-code).name}" if code < 0 else f"Exited with {code}"
        raise _Fault("crashed", f"{how} and left no result.")


def _resident(pid: int) -> int:
    try:
        child = psutil.Process(pid)
        return sum(process.memory_info().rss for process in [child, *child.children(True)])
    except psutil.Error:
        return 0


def default_memory(slots: int) -> float:
    """A job's share of this machine's memory."""
    return 0.9 * machine.memory() / slots
