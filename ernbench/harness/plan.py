"""Turns a suite into jobs, and decides which of them still have to run."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ernbench import catalogue, records
from ernbench.datasets import archive
from ernbench.harness import fingerprint
from ernbench.harness.job import DataSpec, Job, MethodSpec
from ernbench.harness.suite import Dataset, Method, Suite
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make, method_class
from ernbench.support import InputError, unknown


def plan(suite: Suite, download: bool) -> list[Job]:
    """Every job of the suite, in its order. One whose data cannot be had says why."""
    seeded = {name: _method_by_seed(suite, name, entry) for name, entry in suite.methods.items()}
    _check_names(suite)
    limits = suite.model_dump(include={"timeout", "threads", "memory", "show_training"})
    return [
        Job(suite=suite.name, method=method, data=data, seed=seed, **limits)
        for data in (_locate(suite, *entry, download) for entry in suite.datasets.items())
        for name, entry in suite.methods.items()
        if entry.datasets is None or data.name in entry.datasets
        for seed, method in seeded[name].items()
    ]


def shard(jobs: list[Job], suite: Suite) -> list[Job]:
    """This shard's jobs. They are dealt by name, so every machine deals them alike."""
    index, count = suite.shard
    ordered = sorted(jobs, key=lambda job: (job.method.name, job.data.name, job.seed))
    return ordered[index - 1 :: count]


def standing(job: Job, run: Path) -> records.Record | None:
    """The stored record, if it need not be made again. Failures are tried again, but an overrun
    only with more time, and a result is never given up because its data has gone."""
    new = job.record()
    old = records.load(new.path(run))
    if old is None or old.status not in ("ok", "timeout"):
        return None
    if job.data.problem:
        return old
    if old.key != new.key or job.threads not in (None, old.threads):
        return None
    return old if old.status == "ok" or old.timeout >= new.timeout else None


def _configured(suite: Suite, name: str, entry: Method) -> tuple[Aligner, dict[str, Any]]:
    known = method_class(entry.method or name)().get_params()
    shared = {"smoothing": suite.smoothing, "device": suite.device}
    params = {key: value for key, value in shared.items() if key in known}
    params |= entry.model_extra or {}
    try:
        return make(entry.method or name, **params), params
    except ValueError as error:  # a plug-in's own check of its options may raise a plain one
        raise InputError(f"methods.{name}: {error}") from None


def _method_by_seed(suite: Suite, name: str, entry: Method) -> dict[int, MethodSpec]:
    """A method with no randomness has one seed."""
    model, params = _configured(suite, name, entry)
    facts, module = catalogue.entry(model), type(model).__module__
    resolved = {key: _public(value) for key, value in model.get_params(deep=False).items()}
    first_seed = resolved.pop("random_state", None) or 0
    tune = suite.classify and suite.tune
    decisive: dict[str, Any] = {
        "implementation": type(model).__qualname__,
        "resolved": resolved,
        "protocol": entry.protocol or suite.protocol,
        "classify": suite.classify,
        "tune": tune,
        "tune_smoothing": tune and "smoothing" not in (entry.model_extra or {}),
        "code": fingerprint.code_digest(module),
    }
    inputs = [fingerprint.file_digest(path) for path in model.input_files()]
    spec = MethodSpec(
        name=name,
        target=entry.method or name,
        role=facts.benchmark_role,
        params=params,
        recipe=records.digest([decisive, inputs]),
        local_modules=fingerprint.local_modules(module),
        preload=facts.preload,
        cost=facts.relative_cost,
        **decisive,
    )
    if "random_state" not in model.get_params():
        return {0: spec}
    return {
        seed: spec.model_copy(update={"params": params | {"random_state": seed}})
        for seed in range(first_seed, first_seed + suite.seeds)
    }


def _public(value: Any) -> Any:
    """An option as a record holds it: plain, one spelling for a number, and no folder names."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | Path):
        return Path(value).name if Path(value).is_absolute() else str(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {str(key): _public(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_public(item) for item in value]
    plain = isinstance(value, int | float | None)
    return value if plain else getattr(value, "__name__", type(value).__name__)


def _check_names(suite: Suite) -> None:
    """A name that is neither on disk nor in the archives is a misspelling."""
    root = suite.data.expanduser()
    for name, dataset in suite.datasets.items():
        if dataset.file or dataset.simulate or archive.find(name, root):
            continue
        if name not in (known := [*archive.archive_names(), *archive.local_names(root)]):
            raise unknown("data set", name, known)


def _locate(suite: Suite, name: str, dataset: Dataset, download: bool) -> DataSpec:
    classes = "all" if suite.classes == "all" else dataset.label or "one"
    spec = partial(DataSpec, name=name, settings=dataset, classes=classes)
    settings = dataset.model_dump(include={"simulate", "layout", "label_column", "holdout"})
    if simulated := dataset.simulate:
        return spec(
            digest=records.digest(settings), cost=simulated.n * (10.0 * simulated.length) ** 2
        )
    root = suite.data.expanduser()
    try:
        if dataset.file:
            named = {"train": dataset.file, "test": dataset.test_file}
            folders = [Path(), suite.home, root]
            files = {k: _find(file, folders, dataset.source) for k, file in named.items() if file}
        else:
            files = archive.obtain(name, root, suite.offline, download)
    except archive.Unavailable as error:
        return spec(problem=str(error).replace(str(root), "<data>"))
    digests = [fingerprint.file_digest(path) for path in files.values()]
    with files["train"].open("rb") as file:
        file.seek(files["train"].stat().st_size // 2)
        line = len(file.readline() + file.readline())  # about ten bytes a sample
    cost = line * sum(path.stat().st_size for path in files.values())
    paths = {split: str(path.absolute()) for split, path in files.items()}
    return spec(files=paths, digest=records.digest([digests, settings]), cost=cost)


def _find(file: str, folders: list[Path], source: str) -> Path:
    for folder in folders:
        if (path := folder / Path(file).expanduser()).is_file():
            return path
    raise archive.Unavailable(f"Put {Path(file).name} in the data folder. {source}".strip())
