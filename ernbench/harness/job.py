"""A job's specification, which never changes once it is planned, and what comes back from it."""

from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from ernbench.harness.suite import Dataset, Protocol
from ernbench.records import Record, Role, digest


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class MethodSpec(_Frozen):
    name: str  # in the suite
    target: str  # the method's installed name, or its `module:Class` path
    implementation: str
    role: Role
    params: dict[str, Any]  # what the suite set
    resolved: dict[str, Any]  # every option, as a record shows it
    protocol: Protocol
    classify: bool
    tune: bool
    tune_smoothing: bool  # the suite's smoothing is for scoring, and not for classifying
    code: str  # the digest of the method's code
    recipe: str  # the digest of all the above that decides the result, but for the seed
    local_modules: dict[str, str]  # the method's own source files, by path within a package
    preload: tuple[str, ...]
    cost: float


class DataSpec(_Frozen):
    name: str
    settings: Dataset
    classes: str  # "all", "one", or a label
    files: dict[str, str] = {}  # by split
    digest: str = ""
    cost: float = 0.0
    problem: str = ""  # why the data cannot be had


class Job(_Frozen):
    """One method, data set and seed."""

    suite: str
    method: MethodSpec
    data: DataSpec
    seed: int
    timeout: float
    threads: int | None
    memory: float | None
    show_training: bool
    shipped_modules: str | None = None  # on another machine, the folder of `local_modules`

    @property
    def cost(self) -> float:
        """A rough rank of how long it will take."""
        return self.method.cost * self.data.cost

    def record(self, **outcome: Any) -> Record:
        """A new record of this job. Without an outcome, it says that the job has not run."""
        method, data = self.method, self.data
        if data.problem:
            outcome = {"status": "unavailable", "reason": data.problem}
        return Record(
            suite=self.suite,
            dataset=data.name,
            method=method.name,
            seed=self.seed,
            recipe="" if data.problem else digest([method.recipe, data.digest, data.classes]),
            implementation=method.implementation,
            role=method.role,
            params=method.resolved,
            protocol=method.protocol,
            classes=data.classes,
            data_digest=data.digest,
            sweep=data.settings.sweep,
            timeout=self.timeout,
            **outcome,
        )


class Outcome(NamedTuple):
    record: Record
    sketch: bytes | None = None
