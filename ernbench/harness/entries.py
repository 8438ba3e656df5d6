"""Turns a suite's entry for a method into the specifications of its jobs."""

from typing import Any

from pydantic import ValidationError

from ernbench import catalogue, records
from ernbench.analysis import tuning
from ernbench.harness import fingerprint, shipped
from ernbench.harness.job import MethodSpec
from ernbench.harness.suite import Method, OutsideOptions, Suite, one_line
from ernbench.methods.aligner import Aligner
from ernbench.methods.registry import make, method_class
from ernbench.records import Budget
from ernbench.support import InputError, file_digest

_OUTSIDE = "ernbench.harness.outside"


def method_specs(suite: Suite, name: str, entry: Method) -> list[tuple[int, MethodSpec]]:
    """One for each budget and seed, with its seed. A method with no randomness has one seed, and
    one that cannot be tuned has one budget."""
    if entry.warps:
        return [(0, _made_elsewhere(suite, name, entry))]
    method_class(entry.method or name)
    try:
        specs = [_spec(suite, name, entry, budget) for budget in suite.budgets]
    except ValueError as error:  # a plug-in's own check of its options may raise a plain one
        raise InputError(f"methods.{name}: {error}") from None
    by_budget = {spec.budget: spec for spec in specs}
    return [seeded for spec in by_budget.values() for seeded in _seeded(spec, suite.seeds)]


def _seeded(spec: MethodSpec, seeds: int) -> list[tuple[int, MethodSpec]]:
    options = make(spec.target, **spec.params).get_params()
    if "random_state" not in options:
        return [(0, spec)]
    first = records.plain(options["random_state"]) or 0
    return [
        (seed, spec.model_copy(update={"params": spec.params | {"random_state": seed}}))
        for seed in range(first, first + seeds)
    ]


def _spec(suite: Suite, name: str, entry: Method, budget: Budget | None) -> MethodSpec:
    target = entry.method or name
    options = entry.model_extra or {}
    defaults = method_class(target)().get_params(deep=False)
    sweeps = {key: values for key, values in options.items() if _is_sweep(target, key, values)}
    settings = shipped.settings(target) if budget == "shipped" else {}
    settings = {key: value for key, value in settings.items() if key not in options}
    shared = {"smoothing": suite.smoothing, "device": suite.device}
    params = {key: value for key, value in shared.items() if key in defaults} | settings | options
    params |= {key: values[0] for key, values in sweeps.items()}
    model = make(target, **params)
    facts = catalogue.entry(model)
    module = type(model).__module__
    is_control = facts.benchmark_role == "control"
    if is_control:
        budget = None
    space, most_tries = _search(model, options, sweeps, budget)
    resolved = records.plain(model.get_params(deep=False) | (sweeps if space else {}))
    resolved.pop("random_state", None)
    decisive: dict[str, Any] = {
        "implementation": type(model).__qualname__,
        "resolved": resolved,
        "protocol": entry.protocol or suite.protocol,
        "classify": suite.classify and suite.part == "reported",
        "budget": budget or 1,
        "space": records.plain(space) | {key: sweeps[key] for key in space if key in sweeps},
        "timing": 0.0 if is_control else suite.timing,
        "own_options": sorted(options),
        "code": fingerprint.code_digest(module),
    }
    changed = [
        key
        for key in sorted(options)
        if key in resolved and resolved[key] != records.plain(defaults[key])
    ]
    inputs = [file_digest(path) for path in model.input_files()]
    return MethodSpec(
        name=name,
        target=target,
        role=facts.benchmark_role,
        params=params,
        changed=changed,
        most_tries=most_tries,
        shipped=settings,
        recipe=records.digest([decisive, inputs, fingerprint.libraries(module)]),
        local_modules=fingerprint.local_modules(module),
        preload=facts.preload,
        compiles=facts.compiles,
        cost=facts.relative_cost,
        **decisive,
    )


def _is_sweep(target: str, option: str, values: Any) -> bool:
    """A list is a sweep, unless the option takes a list."""
    if not (isinstance(values, list) and values):
        return False
    try:
        make(target, **{option: values})
    except (ValueError, TypeError):
        if option == "random_state":
            raise InputError("random_state is no setting to choose. Use seeds=N.") from None
        for value in values:
            make(target, **{option: value})
        return True
    return False


def _search(
    model: Aligner, options: dict[str, Any], sweeps: tuning.Space, budget: Budget | None
) -> tuple[tuning.Space, int]:
    """What a job searches, and in how many tries."""
    space = sweeps | tuning.space_of(model, options) if isinstance(budget, int) else sweeps
    tries = tuning.combinations(space)
    tries = min(tries, budget) if isinstance(budget, int) else tries
    return space if tries > 1 else {}, tries


def _made_elsewhere(suite: Suite, name: str, entry: Method) -> MethodSpec:
    if not (entry.warps and entry.warps.expanduser().is_dir()):
        raise InputError(f"methods.{name}: there is no folder {entry.warps}.")
    try:
        options = OutsideOptions.model_validate(entry.model_extra).model_dump()
    except ValidationError as error:
        raise InputError(f"methods.{name}: {one_line(error)}") from None
    protocol = entry.protocol or suite.protocol
    code = fingerprint.code_digest(_OUTSIDE)
    return MethodSpec(
        name=name,
        target="",
        implementation=records.MADE_ELSEWHERE,
        role="rival",
        params=options,
        resolved=options,
        protocol=protocol,
        code=code,
        recipe=records.digest([options, protocol, code]),
    )
