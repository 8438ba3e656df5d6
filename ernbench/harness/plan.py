"""Turns a suite into jobs, and decides which of them still have to run."""

from math import ceil
from pathlib import Path
from typing import Any

from ernbench import records
from ernbench.analysis.classifier import MOST_FOLDS
from ernbench.datasets.planted import COPIES, MOST_SAMPLES
from ernbench.harness.data_specs import data_specs
from ernbench.harness.entries import method_specs
from ernbench.harness.job import WARPS_SUFFIX, DataSpec, Job, MethodSpec
from ernbench.harness.suite import Method, Suite
from ernbench.support import file_digest, unknown

_HALF_AN_HOUR = 1800.0  # seconds; the default time limit is a multiple of it
_TWO_DAYS = 172_800.0  # seconds; the longest default time limit
_SECONDS_A_VALUE = 3e-5  # at a relative cost of 1; four times what DTAN needs on one modern core


def plan(suite: Suite, download: bool) -> list[Job]:
    """Every job of the suite, in its order. One whose data cannot be had says why."""
    if suite.reference and suite.reference not in suite.methods:
        raise unknown("reference", suite.reference, suite.methods)
    specs = {name: method_specs(suite, name, entry) for name, entry in suite.methods.items()}
    limits = suite.model_dump(include={"threads", "memory", "show_training"})
    return [
        Job(
            suite=suite.name,
            method=method,
            data=data,
            seed=seed,
            timeout=suite.timeout or _timeout(method, data),
            **limits,
            **_warps(entry, data),
        )
        for data in data_specs(suite, download)
        for name, entry in suite.methods.items()
        if _runs_on(entry, data)
        for seed, method in specs[name]
    ]


def shard(jobs: list[Job], suite: Suite) -> list[Job]:
    """This shard's jobs. They are dealt by name, so every machine deals them alike."""
    index, count = suite.shard
    ordered = sorted(jobs, key=lambda job: (job.method.name, job.title))
    return ordered[index - 1 :: count]


def standing(job: Job, run: Path) -> records.Record | None:
    """The stored record, if the job need not run again.

    A job that failed runs again, but one that timed out does so only with a longer limit. A result
    is kept even if its data can no longer be had.
    """
    new = job.record()
    old = records.load(new.path(run))
    if old is None or old.status not in ("ok", "timeout"):
        return None
    if job.data.problem:
        return old
    if old.key != new.key or job.threads not in (None, old.threads) or old.has_damaged_sketch(run):
        return None
    return old if old.status == "ok" or old.timeout >= new.timeout else None


def _runs_on(entry: Method, data: DataSpec) -> bool:
    is_a_further_draw = data.annotated and entry.draws and data.resample >= entry.draws
    return not is_a_further_draw and (entry.datasets is None or data.listed_as in entry.datasets)


def _timeout(method: MethodSpec, data: DataSpec) -> float:
    """Half an hour, or more where the method's cost and the size of the data call for it."""
    values = max(data.values, COPIES * MOST_SAMPLES * len(data.planted))
    tries = method.most_tries if method.space else 0
    fits = 1 + tries
    if method.classify:
        fits += 1 + MOST_FOLDS * tries
    halves = ceil(_SECONDS_A_VALUE * method.cost * values * fits / _HALF_AN_HOUR)
    return min(max(halves, 1) * _HALF_AN_HOUR, _TWO_DAYS)


def _warps(entry: Method, data: DataSpec) -> dict[str, Any]:
    """A job's files of warps that were made elsewhere."""
    if not entry.warps:
        return {}
    folder = entry.warps.expanduser().absolute() / records.file_name(data.name)
    files = {path.name.removesuffix(WARPS_SUFFIX): path for path in folder.glob(f"*{WARPS_SUFFIX}")}
    digests = {task: file_digest(path) for task, path in files.items()}
    return {
        "warp_files": {task: str(path) for task, path in files.items()},
        "warps_digest": records.digest(digests),
    }
