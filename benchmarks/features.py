"""Every feature, small and ten times as large: `python benchmarks/features.py [STUDY]`."""

import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import main, race

# isort: split
import numpy as np
import pandas as pd

import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.warps import invert

SIZES = (100, 100), (1000, 100), (100, 1000)  # curves and samples
LIBRARIES = (  # with no garbage collection, as in ernbench's commands
    "import gc; gc.disable(); "
    "import pandas, sklearn.base, numba, matplotlib.figure, typer, pydantic; gc.freeze()"
)

warnings.simplefilter("ignore")


def _print(columns: list[dict[str, Callable[[], Any]]], rounds: int) -> None:
    print("| Seconds |", " | ".join(f"{n:,} × {length:,}" for n, length in SIZES), "|")
    for name in columns[0]:
        columns[0][name]()  # which loads the kernels
        times = race(*(column[name] for column in columns), rounds=rounds)[0]
        print(f"| {name} |", " | ".join(f"{x:.2g}" for x in times), "|", flush=True)


def python() -> None:
    def calls(n: int, length: int) -> dict[str, Callable[[], Any]]:
        X, truth = warped(n, length, 0, noise=0.03)
        result, halves = ernbench.align(X), np.arange(n) % 2
        marks = invert(truth)[:, [length // 3, 2 * length // 3]] * (length - 1)
        return {
            "`align`": partial(ernbench.align, X),
            "with open ends": partial(ernbench.align, X, ends="open"),
            "with periodic ends": partial(ernbench.align, X, ends="periodic"),
            "with landmarks": partial(ernbench.align, X, landmarks=marks),
            **{f"by `{m}`": partial(ernbench.align, X, m) for m in ("dpa", "shift", "affine")},
            "`check`": result.check,
            "`score`": partial(ernbench.score, X, result.warps, landmarks=marks),
            "`compare`": partial(ernbench.compare, result, halves),
            "`events`": partial(result.events, np.where(halves[:, None], marks, np.nan)),
            "`segment`, of the curves end to end": partial(ernbench.segment, X.ravel()),
            "`pca`": partial(result.pca, "joint"),
            "`cluster`": partial(ernbench.cluster, X, 2),
            "`distances`": partial(ernbench.distances, X),
            "`NearestTemplate`, tuned": partial(ernbench.NearestTemplate().fit, X, halves),
        }

    _print([calls(*size) for size in SIZES], rounds=2)


def threads() -> None:
    """Large computations on one thread, and how much faster they are on two."""

    def on(count: int, work: Callable[[], Any]) -> None:
        os.environ["OMP_NUM_THREADS"] = str(count)
        work()

    X = np.vstack([warped(2500, 200, 0, shape, noise=0.03)[0] for shape in ("twin", "wave")])
    like, model = X[:2500], ernbench.make().fit(X[:100])
    works = {
        "`align`, 2,500 × 200": partial(ernbench.align, like),
        "The same as new curves": partial(model.warps, like),
        "`dpa`, 500 × 200": partial(ernbench.align, X[:500], "dpa"),
        "`distances`, 1,000 × 200": partial(ernbench.distances, X[::5]),
        "`cluster`, 5,000 × 200": partial(ernbench.cluster, X, 2),
        "`segment`, 500,000 samples": partial(ernbench.segment, like.ravel(), pattern=X[0]),
    }
    for name, work in works.items():
        (one, two), _ = race(partial(on, 1, work), partial(on, 2, work), rounds=2)
        print(f"| {name} | {one:.2g} | {one / two:.1f} |", flush=True)
    os.environ["OMP_NUM_THREADS"] = "1"


def first_use() -> None:
    """`ernbench align` on 100 × 100, with nothing compiled."""
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(warped(100, 100, 0, noise=0.03)[0]).to_csv(Path(folder, "curves.csv"))
        settings = os.environ | {"NUMBA_CACHE_DIR": folder}
        command = [sys.executable, "-m", "ernbench", "align", "curves.csv"]
        run = partial(subprocess.run, command, cwd=folder, env=settings, capture_output=True)
        print(f"{race(partial(run, check=True), rounds=1)[0][0]:.1f} s")


def commands() -> None:
    """Whole processes. `run` starts afresh each time, and includes its report."""

    def shell(folder: Path, *arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)

    def run(folder: Path) -> None:
        settings = "datasets=curves.csv", "methods=elastic,dpa"
        shell(folder, "-m", "ernbench", "run", *settings, f"out={tempfile.mkdtemp(dir=folder)}")

    def calls(folder: Path, n: int, length: int) -> dict[str, Callable[[], Any]]:
        folder.mkdir()
        table = pd.DataFrame(warped(n, length, 0, noise=0.03)[0]).rename_axis("id")
        table.assign(arm=np.resize(["a", "b"], n)).to_csv(folder / "curves.csv")
        pd.DataFrame({"y": table.to_numpy().ravel()}).to_csv(folder / "recording.csv", index=False)
        command = partial(shell, folder, "-m", "ernbench")
        command("run", "datasets=curves.csv", "methods=elastic,dpa", "out=run")
        return {
            "Importing the libraries alone": partial(shell, folder, "-c", LIBRARIES),
            "`--help`": partial(command, "--help"),
            "`align`": partial(command, "align", "curves.csv"),
            "`score`": partial(
                command, "score", "curves.csv", "aligned/warps.csv", "--units", "time"
            ),
            "`segment`": partial(command, "segment", "recording.csv"),
            "`compare`": partial(command, "compare", "curves.csv", "--group", "arm"),
            "`cluster`": partial(command, "cluster", "curves.csv", "-k", "2"),
            "`run`, with `elastic` and `dpa`": partial(run, folder),
            "`report` on that run": partial(command, "report", "run"),
        }

    with tempfile.TemporaryDirectory() as scratch:
        _print([calls(Path(scratch, str(k)), *size) for k, size in enumerate(SIZES)], rounds=2)


if __name__ == "__main__":
    main(python, commands, threads, first_use)
