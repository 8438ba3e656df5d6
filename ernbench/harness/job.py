"""A job's specification, which never changes once it is planned, and what comes back from it."""

from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from ernbench.datasets.annotated import Part
from ernbench.harness.suite import FEW_TRIES, Dataset, Protocol
from ernbench.records import Budget, Record, Role, Size, digest

WARPS_SUFFIX = ".warps.csv"


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class MethodSpec(_Frozen):
    name: str  # in the suite
    target: str  # its installed name or `module:Class` path; empty for warps made elsewhere
    implementation: str
    role: Role
    params: dict[str, Any]  # what the suite set
    resolved: dict[str, Any]  # every option, as a record shows it
    protocol: Protocol
    classify: bool = False
    budget: Budget = 1
    space: dict[str, list[Any]] = {}  # what the job searches, where it has a choice
    most_tries: int = 1
    timing: float = 0.0  # seconds for which each timed step is repeated
    shipped: dict[str, Any] = {}  # the options that the shipped settings set
    own_options: list[str] = []  # that its entry sets, which then hold for every part of the job
    changed: list[str] = []  # those of them that differ from the defaults
    code: str  # the digest of the method's code
    recipe: str  # the digest of all the above that decides the result, but for the seed
    local_modules: dict[str, str] = {}  # the method's own source files, by path within a package
    preload: tuple[str, ...] = ()
    compiles: bool = False
    cost: float = 0.0


class DataSpec(_Frozen):
    name: str
    settings: Dataset
    classes: str  # "all", "one", or a label
    part: Part
    planted: list[str]
    also_planted: str | None
    field: str
    files: dict[str, str] = {}  # by split, and "landmarks"; or "annotated"
    annotated: str = ""  # the name of the annotated set that it is drawn from
    size: Size = ""
    disguise: bool = False
    resample: int = 0
    digest: str = ""
    cost: float = 0.0
    values: float = 0.0  # roughly how many it has
    problem: str = ""  # why the data cannot be had
    download_failed: bool = False

    @property
    def listed_as(self) -> str:
        """The name under which the suite has it."""
        return self.annotated or self.name


class Job(_Frozen):
    """One method, budget, data set, resample and seed."""

    suite: str
    method: MethodSpec
    data: DataSpec
    seed: int
    timeout: float
    threads: int | None
    memory: float | None
    show_training: bool
    warp_files: dict[str, str] = {}  # made elsewhere, by task
    warps_digest: str = ""
    shipped_modules: str | None = None  # on another machine, the folder of `local_modules`

    @property
    def cost(self) -> float:
        """A rough rank of how long it will take."""
        return self.method.cost * self.method.most_tries * self.data.cost

    @property
    def title(self) -> str:
        parts = [self.data.name, self.method.name]
        if self.method.budget != 1:
            parts.append(f"budget {self.method.budget}")
        if self.data.resample:
            parts.append(f"{'draw' if self.data.annotated else 'resample'} {self.data.resample}")
        parts.append(f"seed {self.seed}")
        return "  ".join(parts)

    def record(self, **outcome: Any) -> Record:
        """A new record of this job. Without an outcome, it says that the job has not run."""
        method, data = self.method, self.data
        decisive = [method.recipe, data.digest, data.classes, data.also_planted, self.warps_digest]
        if data.disguise:
            decisive.append("disguise")
        if data.problem:
            outcome = {"status": "unavailable", "reason": data.problem}
        return Record(
            suite=self.suite,
            dataset=data.name,
            method=method.name,
            seed=self.seed,
            resample=data.resample,
            budget=method.budget,
            recipe="" if data.problem else digest(decisive),
            code=method.code,
            implementation=method.implementation,
            role=method.role,
            params=method.resolved,
            changed=method.changed,
            protocol=method.protocol,
            classes=data.classes,
            data_digest=data.digest,
            field=data.field,
            part=data.part,
            size=data.size,
            sweep=data.settings.sweep,
            timeout=self.timeout,
            chosen=method.shipped,
            tries=FEW_TRIES if method.shipped else 1,
            **outcome,
        )


class Outcome(NamedTuple):
    record: Record
    sketch: bytes | None = None
