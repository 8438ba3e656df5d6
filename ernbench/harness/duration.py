"""How long a suite's jobs will take, from the sizes of their curves."""

from functools import cache

from ernbench.analysis.classifier import MOST_FOLDS
from ernbench.curves.curves import Curves
from ernbench.datasets.planted import COPIES, MOST_SAMPLES
from ernbench.harness.datasets import load_splits
from ernbench.harness.job import DataSpec, Job
from ernbench.harness.tasks import tasks
from ernbench.methods.registry import make

# The seconds of a fit on one core of Zen 5: a fixed part, and one for each unit of `_work`. They
# were fitted to the published runs. Any other method goes by its `relative_cost`.
_PACES = {
    "Affine": (0.04, 0.005),
    "Cascade": (11, 0),
    "DBA": (0, 0.25),
    "DPA": (0, 0.044),
    "DTAN": (9.7, 2.5),
    "DerivativeDTW": (0, 0.23),
    "Elastic": (0.01, 0.023),
    "ElasticRegNet": (0.47, 1.5),
    "Fdars": (0, 8.6),
    "Fdasrsf": (0, 48),
    "GDTW": (0, 3.7),
    "MSM": (0, 1.1),
    "Pinch": (0.01, 0.017),
    "RFDTAN": (4.1, 7.2),
    "ShapeDBA": (0, 3.4),
    "SmoothDTAN": (9.7, 2.5),
    "SoftDTW": (0, 0.86),
    "SrvfRegNet": (0.51, 0.17),
    "TransferAll": (0.5, 1.5),
    "TransferLast": (0.26, 0.86),
}
_USUAL_CORE = 1.8  # times as slow as that one
_A_JOB, _A_RUN = 0.3, 8.0  # seconds: to start and score a job; to start a run and write its report
_SIZE_OF_A_SET = "name", "part", "size"  # the draws and resamples of a data set are equally large


def estimates(jobs: list[Job]) -> list[float]:
    """Each job's seconds."""
    works: dict[tuple[str, ...], tuple[list[float], float]] = {}
    found = []
    for job in jobs:
        method, data = job.method, job.data
        if (key := (method.protocol, *(getattr(data, x) for x in _SIZE_OF_A_SET))) not in works:
            works[key] = _works(data, method.protocol)
        (fits, of_training), (fixed, rate) = works[key], _pace(job)
        tries = method.most_tries if method.space else 0
        seconds = sum(fixed + rate * work for work in fits) + tries * (fixed + rate * fits[0])
        if method.classify:
            seconds += (1 + MOST_FOLDS * tries) * (fixed + rate * of_training)
        found.append(_USUAL_CORE * (_A_JOB + seconds + 2 * method.timing * len(fits)))
    return found


def in_all(seconds: list[float], workers: int) -> float:
    return _A_RUN + max([sum(seconds) / workers, *seconds]) if seconds else 0.0


def spoken(seconds: float) -> str:
    for unit, size in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.0f} {unit}s"
    return f"{max(seconds, 2):.0f} seconds"


def _pace(job: Job) -> tuple[float, float]:
    if not job.method.target:
        return 0.0, 0.0
    name, epochs = _class_and_epochs(job.method.target)
    fixed, rate = _PACES.get(name, (0.0, _PACES["DPA"][1] * job.method.cost))
    share = job.method.params.get("epochs", epochs) / epochs if epochs else 1.0
    return share * fixed, share * rate


@cache
def _class_and_epochs(target: str) -> tuple[str, int | None]:
    """At the method's defaults."""
    usual = make(target)
    return type(usual).__name__, getattr(usual, "epochs", None)


def _works(data: DataSpec, protocol: str) -> tuple[list[float], float]:
    """Of each fit that a job makes, and of a fit to the whole training split."""
    try:
        train, test = load_splits(data)
        main = list(tasks(data, protocol, train, test))
    except Exception:  # the job will fail at once, and say why
        return [0.0], 0.0
    every = [own for task in main for own in (task, *task.besides)]
    works = [_work((task.training or task.real).curves, bool(task.mix)) for task in every]
    return works, _work(train.curves, False)


def _work(curves: Curves, is_planted: bool) -> float:
    """1 for 100 curves of 100 samples."""
    n, length = len(curves), curves.values.shape[2]
    if is_planted:
        n, length = COPIES, min(length, MOST_SAMPLES)
    return n / 100 * (length / 100) ** 1.5 * curves.channels**0.5
