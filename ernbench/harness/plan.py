"""Turns a suite into jobs, and decides which of them still have to run."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ernbench import catalogue, records
from ernbench.harness import fingerprint
from ernbench.harness.job import WARPS_SUFFIX, DataSpec, Job, MethodSpec
from ernbench.harness.locating import data_specs
from ernbench.harness.suite import Method, OutsideOptions, Suite, one_line
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make, method_class
from ernbench.support import InputError, unknown

_OUTSIDE = "ernbench.harness.outside"


def plan(suite: Suite, download: bool) -> list[Job]:
    """Every job of the suite, in its order. One whose data cannot be had says why."""
    if suite.reference and suite.reference not in suite.methods:
        raise unknown("reference", suite.reference, suite.methods)
    seeded = {name: _method_by_seed(suite, name, entry) for name, entry in suite.methods.items()}
    limits = suite.model_dump(include={"timeout", "threads", "memory", "show_training"})
    return [
        Job(suite=suite.name, method=method, data=data, seed=seed, **limits, **_warps(entry, data))
        for data in data_specs(suite, download)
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
    if old.key != new.key or job.threads not in (None, old.threads) or old.has_damaged_sketch(run):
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
    if entry.warps:
        return {0: _made_elsewhere(suite, name, entry)}
    model, params = _configured(suite, name, entry)
    facts, module = catalogue.entry(model), type(model).__module__
    resolved = {key: _public(value) for key, value in model.get_params(deep=False).items()}
    first_seed = resolved.pop("random_state", None) or 0
    decisive: dict[str, Any] = {
        "implementation": type(model).__qualname__,
        "resolved": resolved,
        "protocol": entry.protocol or suite.protocol,
        "classify": suite.classify and suite.part == "reported",
        "tune": suite.classify and suite.tune,
        "own_options": sorted(entry.model_extra or {}),
        "code": fingerprint.code_digest(module),
    }
    inputs = [fingerprint.file_digest(path) for path in model.input_files()]
    usual = _public(type(model)().get_params(deep=False))
    spec = MethodSpec(
        changed=[k for k in decisive["own_options"] if k in resolved and resolved[k] != usual[k]],
        name=name,
        target=entry.method or name,
        role=facts.benchmark_role,
        params=params,
        recipe=records.digest([decisive, inputs, fingerprint.libraries(module)]),
        local_modules=fingerprint.local_modules(module),
        preload=facts.preload,
        compiles=facts.compiles,
        cost=facts.relative_cost,
        **decisive,
    )
    if "random_state" not in model.get_params():
        return {0: spec}
    return {
        seed: spec.model_copy(update={"params": params | {"random_state": seed}})
        for seed in range(first_seed, first_seed + suite.seeds)
    }


def _made_elsewhere(suite: Suite, name: str, entry: Method) -> MethodSpec:
    if not (entry.warps and entry.warps.expanduser().is_dir()):
        raise InputError(f"methods.{name}: there is no folder {entry.warps}.")
    try:
        options = OutsideOptions.model_validate(entry.model_extra).model_dump()
    except ValidationError as error:
        raise InputError(f"methods.{name}: {one_line(error)}") from None
    protocol, code = entry.protocol or suite.protocol, fingerprint.code_digest(_OUTSIDE)
    return MethodSpec(
        name=name,
        target="",
        implementation="made elsewhere",
        role="rival",
        params=options,
        resolved=options,
        protocol=protocol,
        code=code,
        recipe=records.digest([options, protocol, code]),
    )


def _warps(entry: Method, data: DataSpec) -> dict[str, Any]:
    """A job's files of warps that were made elsewhere."""
    if not entry.warps:
        return {}
    folder = entry.warps.expanduser().absolute() / records.file_name(data.name)
    found = {p.name.removesuffix(WARPS_SUFFIX): p for p in folder.glob(f"*{WARPS_SUFFIX}")}
    return {
        "warp_files": {task: str(path) for task, path in found.items()},
        "warps_digest": records.digest({t: fingerprint.file_digest(p) for t, p in found.items()}),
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
