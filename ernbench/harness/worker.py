"""The fork server, and the child that it forks for each job.

The supervisor starts `python -m ernbench.harness.worker` as the leader of a new process group,
with thread counts already in its environment. It writes a job's folder to standard input and
reads back the child's exit status. If standard input closes, for whatever reason, the whole
group ends.
"""

import gc
import os
import re
import resource
import select
import shutil
import signal
import sys
import traceback
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn.base import clone

from ernbench.analysis.tuning import Try, best, space_of
from ernbench.harness import fingerprint
from ernbench.harness.accuracy import classify
from ernbench.harness.datasets import Split, load_splits
from ernbench.harness.job import DataSpec, Job, MethodSpec
from ernbench.harness.outside import read_solution
from ernbench.harness.solutions import fit_and_align, run_tasks
from ernbench.harness.suite import FEW_TRIES
from ernbench.harness.tasks import tasks
from ernbench.harness.timing import timed, warm_up
from ernbench.harness.tuning import as_stored, validated, validation_sets
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make
from ernbench.records import Record, plain
from ernbench.support import InvalidWarps, Unsuitable

_NO_MEMORY = re.compile("out of memory|can't allocate memory")  # as torch says it


def peak_memory_mb() -> float:
    """Linux's `ru_maxrss` would count the parent's peak, so VmHWM is read there."""
    if sys.platform == "linux":
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 976.6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def run_job(job: Job, folder: Path) -> None:
    drawings: dict[str, np.ndarray] = {}
    try:
        record, drawings = _run_parts(job)
    except Unsuitable as reason:
        record = job.record(status="skipped", reason=str(reason))
    except Exception as error:
        traceback.print_exc()
        status = "invalid" if isinstance(error, InvalidWarps) else "error"
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            status = "memory"
        record = job.record(status=status, reason=f"{type(error).__name__}: {error}")
    if drawings:
        np.savez(folder / "sketch.npz", allow_pickle=False, **drawings)
    (folder / "record.json").write_text(record.model_dump_json(), "utf-8")


def _run_parts(job: Job) -> tuple[Record, dict[str, np.ndarray]]:
    method = job.method
    train, test = load_splits(job.data)
    todo = list(tasks(job.data, method.protocol, train, test))
    protocol = "joint" if todo[0].training is None else "inductive"
    if not method.target:
        rows, drawings = run_tasks(job, todo, partial(read_solution, job))
        return job.record(status="ok", rows=rows, scored_on=protocol), drawings
    if job.shipped_modules:
        sys.path.insert(0, job.shipped_modules)
    model = make(method.target, **method.params)
    if job.shipped_modules and fingerprint.code_digest(type(model).__module__) != method.code:
        raise RuntimeError("This worker has another version of ernbench or of the method.")
    warmup = timed(lambda: warm_up(model, train.curves.channels))[1]
    base_memory = peak_memory_mb()
    method = _with_declared_values(method, model)
    tries, seconds = timed(partial(_tries, method, job.data, model, train))
    chosen = clone(model).set_params(**best(tries))
    rows, drawings = run_tasks(job, todo, partial(fit_and_align, job, chosen))
    classified = classify(method, model, train, test) if method.classify and test else {}
    record = job.record(
        status="ok",
        rows=rows,
        scored_on=protocol,
        warmup_seconds=warmup.wall,
        base_memory_mb=base_memory,
        peak_memory_mb=peak_memory_mb(),
        **classified,
    )
    if tries or record.tuned:
        record.chosen, record.validation = record.chosen | plain(best(tries)), as_stored(tries)
        record.tries = method.most_tries + (FEW_TRIES if method.shipped else 0)
        record.tuning_seconds = seconds.wall + (record.tuning_seconds or 0.0)
    device = str(method.params.get("device", "cpu"))
    if device.startswith("cuda") and "torch" in sys.modules:
        record.device = sys.modules["torch"].cuda.get_device_name(device)
    return record, drawings


def _with_declared_values(method: MethodSpec, model: Aligner) -> MethodSpec:
    """A job travels as JSON, which cannot hold candidates such as tuples as they are."""
    declared = space_of(model, method.own_options) if method.space else {}
    space = {name: declared.get(name, values) for name, values in method.space.items()}
    return method.model_copy(update={"space": space})


def _tries(method: MethodSpec, data: DataSpec, model: Aligner, train: Split) -> list[Try]:
    if not method.space:
        return []
    sets = validation_sets(data, train)
    return validated(model, method.space, method.most_tries, sets, method.params)


def _preload(job: Job) -> None:
    """Import what jobs will share, once. A user's own module is only ever imported in a child."""
    for module in job.method.preload:
        import_module(module)
    if job.method.compiles and ":" not in job.method.target:
        warm_up(make(job.method.target, n_jobs=1), channels=1)  # which loads its compiled kernels
    gc.freeze()


def _child(job: Job, folder: Path) -> None:
    try:
        log = os.open(folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(log, 1)
        os.dup2(log, 2)
        run_job(job, folder)
    except OSError:
        traceback.print_exc()
        os._exit(os.EX_IOERR)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # nothing that an import prints can be taken for a reply
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while line := sys.stdin.readline():
        folder = Path(line.rstrip("\n"))
        job = Job.model_validate_json((folder / "job.json").read_bytes())
        with suppress(Exception):  # the child reports what cannot be imported
            _preload(job)
        if (pid := os.fork()) == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            replies.close()
            _child(job, folder)
        print(pid, file=replies)
        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
            if sys.stdin in select.select([sys.stdin, woken], [], [])[0]:
                shutil.rmtree(folder, ignore_errors=True)
                return
            os.read(woken, 64)
        print(os.waitstatus_to_exitcode(ended[1]), file=replies)


if __name__ == "__main__":
    try:
        serve()
    except Exception:
        traceback.print_exc()
    os.killpg(os.getpid(), signal.SIGKILL)
