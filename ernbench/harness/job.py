"""What passes between the planner, the supervisor and the child that runs a job."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from ernbench.harness.suite import Dataset
from ernbench.records import Record


class Job(BaseModel):
    record: Record  # as it stands before the job has run
    target: str  # the method's name or `module:Class` path
    params: dict[str, Any]
    dataset: Dataset
    files: dict[str, str] = {}  # by split
    local_modules: dict[str, str] = {}  # the method's own source files, by path within a package
    code: str = ""  # the digest of the method's code
    preload: tuple[str, ...] = ()
    classify: bool = False
    tune: bool = False
    tune_smoothing: bool = False  # the suite's smoothing is for scoring, and not for classifying
    show_training: bool = False
    threads: int | None = None
    memory: float | None = None
    cost: float = 0.0  # a rough rank of how long it will take
    shipped_modules: str | None = None  # on another machine, the folder of `local_modules`

    def ended(self, status: Any, reason: str) -> Record:
        return self.record.model_copy(update={"status": status, "reason": reason})


class Outcome(NamedTuple):
    record: Record
    sketch: bytes | None = None
