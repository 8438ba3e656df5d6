"""Turns a suite into jobs, and decides which of them still have to run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ernbench import catalogue, records
from ernbench.datasets import archive
from ernbench.harness import fingerprint
from ernbench.harness.job import Job
from ernbench.harness.suite import Dataset, Method, Suite
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make, method_class
from ernbench.support import InputError, unknown


@dataclass(frozen=True)
class _Located:
    files: dict[str, Path]
    digest: str = ""
    cost: float = 0.0
    problem: str = ""


def plan(suite: Suite, download: bool) -> list[Job]:
    """Every job of the suite, in its order. One whose data cannot be had is `unavailable`."""
    models = {name: _configured(suite, name, entry) for name, entry in suite.methods.items()}
    _check_names(suite)
    templates = {name: _jobs(suite, name, *models[name]) for name in suite.methods}
    jobs = []
    for name, dataset in suite.datasets.items():
        data = _locate(suite, name, dataset, download)
        classes = "all" if suite.classes == "all" else dataset.label or "one"
        for method, entry in suite.methods.items():
            if entry.datasets is not None and name not in entry.datasets:
                continue
            for job in templates[method]:
                fields: dict[str, Any] = {
                    "dataset": name,
                    "classes": classes,
                    "sweep": dataset.sweep,
                }
                if data.problem:
                    fields |= {"recipe": "", "status": "unavailable", "reason": data.problem}
                else:
                    recipe = records.digest([job.record.recipe, data.digest, classes])
                    fields |= {"recipe": recipe, "data_digest": data.digest}
                jobs.append(job.model_copy(update={
                    "record": job.record.model_copy(update=fields),
                    "dataset": dataset,
                    "files": {split: str(path) for split, path in data.files.items()},
                    "cost": job.cost * data.cost,
                }))  # fmt: skip
    return jobs


def shard(jobs: list[Job], suite: Suite) -> list[Job]:
    """This shard's jobs. They are dealt by name, so every machine deals them alike."""
    index, count = suite.shard
    ordered = sorted(jobs, key=lambda j: (j.record.method, j.record.dataset, j.record.seed))
    return ordered[index - 1 :: count]


def standing(job: Job, run: Path) -> records.Record | None:
    """The stored record, if it need not be made again. Failures are tried again, but an overrun
    only with more time, and a result is never given up because its data has gone."""
    old, new = records.load(job.record.path(run)), job.record
    if old is None or old.status not in ("ok", "timeout"):
        return None
    if new.status == "unavailable":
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
    except InputError as error:
        raise InputError(f"methods.{name}: {error}") from None


def _jobs(suite: Suite, name: str, model: Aligner, params: dict[str, Any]) -> list[Job]:
    """A method's job for each seed, as yet without data. With no randomness it has one."""
    entry, module = suite.methods[name], type(model).__module__
    resolved = {key: _public(value) for key, value in model.get_params(deep=False).items()}
    first_seed = resolved.pop("random_state", None) or 0
    random = "random_state" in model.get_params()
    protocol, code = entry.protocol or suite.protocol, fingerprint.code_digest(module)
    tune = suite.classify and suite.tune
    tune_smoothing = tune and "smoothing" not in (entry.model_extra or {})
    inputs = [fingerprint.file_digest(path) for path in model.input_files()]
    kind = type(model).__qualname__
    settings = [suite.classify, tune, tune_smoothing]
    record = records.Record(
        suite=suite.name, dataset="", method=name, seed=0, implementation=kind, params=resolved,
        protocol=protocol, classes="", timeout=suite.timeout,
        recipe=records.digest([kind, resolved, protocol, code, inputs, settings]),
    )  # fmt: skip
    return [
        Job(
            record=record.model_copy(update={"seed": seed}),
            target=entry.method or name,
            params=params | {"random_state": seed} if random else params,
            dataset=Dataset(),
            local_modules=fingerprint.local_modules(module),
            code=code,
            preload=catalogue.entry(model).preload,
            classify=suite.classify,
            tune=tune,
            tune_smoothing=tune_smoothing,
            show_training=suite.show_training,
            threads=suite.threads,
            memory=suite.memory,
            cost=catalogue.entry(model).relative_cost,
        )
        for seed in (range(first_seed, first_seed + suite.seeds) if random else [0])
    ]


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


def _locate(suite: Suite, name: str, dataset: Dataset, download: bool) -> _Located:
    settings = dataset.model_dump(include={"simulate", "layout", "label_column", "holdout"})
    if simulated := dataset.simulate:
        return _Located({}, records.digest(settings), simulated.n * (10.0 * simulated.length) ** 2)
    root = suite.data.expanduser()
    try:
        if dataset.file:
            named = {"train": dataset.file, "test": dataset.test_file}
            folders = [Path(), suite.home, root]
            files = {k: _find(file, folders, dataset.source) for k, file in named.items() if file}
        else:
            files = archive.obtain(name, root, suite.offline, download)
    except archive.Unavailable as error:
        return _Located({}, problem=str(error).replace(str(root), "<data>"))
    digests = [fingerprint.file_digest(path) for path in files.values()]
    with files["train"].open("rb") as file:
        file.seek(files["train"].stat().st_size // 2)
        line = len(file.readline() + file.readline())  # about ten bytes a sample
    cost = line * sum(path.stat().st_size for path in files.values())
    paths = {split: path.absolute() for split, path in files.items()}
    return _Located(paths, records.digest([digests, settings]), cost)


def _find(file: str, folders: list[Path], source: str) -> Path:
    for folder in folders:
        if (path := folder / Path(file).expanduser()).is_file():
            return path
    raise archive.Unavailable(f"Put {Path(file).name} in the data folder. {source}".strip())
