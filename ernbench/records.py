"""The stored result of a job: one JSON file, and beside it the arrays of its figure."""

import hashlib
import json
import re
import shutil
from itertools import count
from pathlib import Path
from typing import Any, Literal
from zipfile import is_zipfile

import numpy as np
from pydantic import BaseModel

from ernbench.outputs import OutputFolder
from ernbench.support import InputError, replacing

FORMAT = 3
Status = Literal[
    "ok", "error", "invalid", "crashed", "memory", "timeout", "skipped", "unavailable", "missing"
]
# Speeds are given against the reference. Verdicts are about ernbench's default method and about the
# subject, which is the paper's network; its variants are not its rivals. A control does not align.
Role = Literal["reference", "default", "subject", "variant", "control", "rival"]
# The tries that each method had on each data set, or else the settings that ship with ernbench
Budget = int | Literal["shipped"]
# How many curves of an annotated set were drawn. It is empty for any other data set.
Size = Literal["", "small", "large"]
MADE_ELSEWHERE = "made elsewhere"  # the implementation of warps that come as files
SUPERSEDED = "superseded"  # the folder of a run that keeps the earlier results of its jobs
FAILURES = ("error", "invalid", "crashed", "memory", "timeout")
_PLAN_START = re.compile(rb'\{\s*"format": \d+,\s*"jobs": \[|\Z')  # also of one that was cut short


class Row(BaseModel):
    """One class of a data set, or one mix of warps planted on it."""

    label: str
    mix: str = ""  # of the planted curves on which the warp error was taken
    status: Status = "ok"
    reason: str = ""
    n_train: int
    n_test: int
    length: int
    channels: int
    measures: dict[str, float] = {}  # scores, and times in seconds
    details: dict[str, Any] = {}  # what the fitted method says of itself


class Record(BaseModel):
    """The result of one job. Holds no user name, host name or absolute path."""

    format: int = FORMAT
    suite: str
    dataset: str
    method: str
    seed: int
    resample: int = 0  # 0 is the split as it was given; for an annotated set, the draw
    budget: Budget = 1
    recipe: str = ""  # digest of all that decides the result, but for the seed
    code: str = ""  # digest of the method's code
    implementation: str  # the name of the method's class
    role: Role = "rival"
    params: dict[str, Any] = {}
    changed: list[str] = []  # the options that its entry set to other than their defaults
    protocol: str
    classes: str  # "all", "one", or the label that was asked for
    data_digest: str = ""
    field: str = ""  # data sets of one field weigh as much as one data set
    part: str = "reported"
    size: Size = ""
    sweep: str | None = None  # "n" or "T", for a point of a scaling curve
    timeout: float
    status: Status = "missing"
    reason: str = ""
    log: str = ""
    finished: str = ""
    cpu: str = ""
    threads: int = 0
    device: str = "cpu"
    versions: dict[str, str] = {}
    scored_on: str = ""  # the protocol that ran: joint where there is no test split
    warmup_seconds: float | None = None
    peak_memory_mb: float | None = None
    base_memory_mb: float | None = None
    accuracy: float | None = None
    test_curves: int | None = None
    classifier: str = ""  # "nearest template", or a plug-in's "own distance"
    tuned: dict[str, Any] = {}  # what cross-validation chose for the classifier
    chosen: dict[str, Any] = {}  # what validation chose for aligning
    tries: int | None = 1  # the settings that it chose among; None if that was not recorded
    validation: list[dict[str, Any]] = []  # each try for aligning: its options and its error
    tuning_seconds: float | None = None
    rows: list[Row] = []

    @property
    def key(self) -> str:
        key = f"{self.recipe}-{self.seed}"
        return f"{key}-{self.resample}" if self.resample else key

    @property
    def place(self) -> tuple[str, str, Budget, int, int]:
        """A run holds one record for each."""
        return self.dataset, self.method, self.budget, self.resample, self.seed

    def path(self, run: Path) -> Path:
        name = file_name(self.method)
        if self.budget != 1:
            name += f".budget-{self.budget}"
        if self.resample:
            name += f".resample{self.resample}"
        return run / "records" / file_name(self.dataset) / f"{name}.seed{self.seed}.json"

    def sketch_path(self, run: Path) -> Path:
        """Named by the recipe, so that it never goes with another run's record."""
        return self.path(run).with_suffix(f".{self.recipe[:8]}.npz")

    def has_damaged_sketch(self, run: Path) -> bool:
        return (path := self.sketch_path(run)).exists() and not is_zipfile(path)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:20]


def plain(value: Any) -> Any:
    """An option as a record holds it: plain, one spelling for a number, and no folder names."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | Path):
        return Path(value).name if Path(value).is_absolute() else str(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    is_plain = isinstance(value, int | float | None)
    return value if is_plain else getattr(value, "__name__", type(value).__name__)


def file_name(name: str) -> str:
    """Any name as a safe file name. Different names never meet."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:80]
    return name if safe == name else f"{safe}_{digest(name)[:8]}"


def save(record: Record, run: Path, sketch: bytes | None = None) -> None:
    """Make this the job's current record. An earlier result is kept among the superseded ones."""
    path = record.path(run)
    path.parent.mkdir(parents=True, exist_ok=True)
    earlier = load(path)
    if path.exists() and (earlier is None or earlier.status == "ok"):
        _keep_a_copy(path, earlier, run)
    if sketch:
        with replacing(record.sketch_path(run)) as temporary:
            temporary.write_bytes(sketch)
    with replacing(path) as temporary:
        temporary.write_text(record.model_dump_json(indent=1) + "\n", "utf-8")
    if earlier and earlier.sketch_path(run) != record.sketch_path(run):
        earlier.sketch_path(run).unlink(missing_ok=True)


def _keep_a_copy(path: Path, record: Record | None, run: Path) -> None:
    """A job's first result goes to `superseded/1`, its second to `superseded/2`, and so on. Each of
    those is laid out as a run. `record` is None for a file that could not be read as one."""
    place = path.relative_to(run)
    folders = (run / SUPERSEDED / str(number) for number in count(1))
    folder = next(folder for folder in folders if not (folder / place).exists())
    (folder / place).parent.mkdir(parents=True, exist_ok=True)
    files = [path]
    if record and is_zipfile(record.sketch_path(run)):
        files.append(record.sketch_path(run))
    for file in files:
        with replacing(folder / file.relative_to(run)) as temporary:
            shutil.copyfile(file, temporary)


class NewerFormat(InputError):
    """A record that only a later ernbench can read, and that this one must not replace."""


def _parse(fields: Any, path: Path) -> Record:
    record = fields if isinstance(fields, dict) else {}
    if record.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise NewerFormat(f"{path} has record format {record['format']}. Upgrade ernbench.")
    parsed = Record.model_validate(record)
    if parsed.format == 1:
        parsed = _from_format_1(parsed)
    parsed.format = FORMAT  # format 2 lacks only `size`
    return parsed


def _from_format_1(record: Record) -> Record:
    """Format 1 had no roles: reports knew a method by the name of its class.

    Its warp error was not centred, so a constant warp could win it. It is kept under another name.
    """
    roles: dict[str, Role] = {"DPA": "reference", "ElasticRegNet": "subject", "Identity": "control"}
    roles |= dict.fromkeys(("TransferLast", "TransferAll", "Cascade"), "variant")
    record.role = roles.get(record.implementation, "rival")
    record.tries = None if record.tuned else 1
    for row in record.rows:
        if "warp_error" in row.measures:
            row.measures["uncentred_warp_error"] = row.measures.pop("warp_error")
    return record


def load(path: Path) -> Record | None:
    """The record, or None where it is absent or damaged, so that its job counts as not run."""
    try:
        return _parse(json.loads(path.read_bytes()), path)
    except NewerFormat:
        raise
    except (FileNotFoundError, ValueError):
        return None


def save_plan(planned: list[Record], run: Path, overwrite: bool = False) -> None:
    """List the jobs of a run, so that one that never ends is a visible gap in the report."""
    path = run / "plan.json"
    is_a_plan = path.is_file() and bool(_PLAN_START.match(path.read_bytes()))
    jobs = ",\n".join(record.model_dump_json(exclude_defaults=True) for record in planned)
    with OutputFolder(run, "run", overwrite or is_a_plan).writing() as scratch:
        (scratch / path.name).write_text(f'{{"format": {FORMAT}, "jobs": [\n{jobs}\n]}}\n', "utf-8")


def _load_plan(path: Path) -> list[Record]:
    try:
        content = json.loads(path.read_bytes())
        return [_parse({**job, "format": content["format"]}, path) for job in content["jobs"]]
    except NewerFormat:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or is no plan. Run the suite again.") from None


def load_run(run: Path) -> list[Record]:
    """A run's records in the order of its plan. A job that is still to do is `missing`."""
    found: dict[Any, Record] = {}
    if (plan := run / "plan.json").is_file():
        found = {job.place: job for job in _load_plan(plan)}
    for path in sorted(run.glob("records/*/*.json")):
        record = load(path)
        if record and found.get(record.place, record).recipe in ("", record.recipe):
            found[record.place] = record
    if not found:
        raise InputError(f"{run} holds no records. Name a folder that `ernbench run` wrote.")
    return list(found.values())
