"""Data, timing and command line shared by the studies."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

for _name in ("OMP", "OPENBLAS", "MKL", "RAYON"):  # before any of them loads
    os.environ[f"{_name}_NUM_THREADS"] = "1"


def labelled(name: str, split: str) -> tuple[Any, Any]:
    """The curves of a split, and their classes."""
    import numpy as np

    from ernbench.curves.validation import as_curves
    from ernbench.io.files import read_table

    roots = map(Path, os.environ.get("ERNBENCH_DATA", "~/.cache/ernbench").split(os.pathsep))
    found = (path for root in roots for path in root.expanduser().glob(f"**/{name}_{split}.ts*"))
    table = read_table(next(found, Path(f"{name}_{split}.tsv")))
    return as_curves(table).values[:, 0], np.array(table.labels["label"])


def curves(name: str, split: str = "TRAIN", every_class: bool = False) -> Any:
    """The class with most training curves, from a data set in the folders of ERNBENCH_DATA."""
    values, labels = labelled(name, split)
    largest = Counter(labelled(name, "TRAIN")[1]).most_common(1)[0][0]
    return values if every_class else values[labels == largest]


def marked(name: str, part: Any = None) -> tuple[Any, Any]:
    """The curves and landmarks of an annotated set's first 60 people, or strides or trials."""
    from ernbench.datasets import annotated
    from ernbench.datasets.annotated import storage
    from ernbench.datasets.download import data_folder, is_offline

    path = storage.obtain(annotated.SETS[name], data_folder().expanduser(), is_offline())
    values, marks, _, groups = storage.read(path, part)
    return values[groups <= 60], marks[groups <= 60]


def real_sets() -> dict[str, Any]:
    """Heartbeats, strides and hand movements, as (n, 1, T)."""
    real = {name: marked(name)[0] for name in ("ecg-ii-window", "gait-gyr")}
    return real | {"GunPoint": curves("GunPoint", "TEST")[:, None]}


def race(*entrants: Callable[[], Any], rounds: int = 5) -> tuple[list[float], list[Any]]:
    """Each entrant's best wall time and its result.

    They alternate, so that all meet the same noise. A quick one repeats for a tenth of a second
    in its turn, so that it is not timed on the caches that another left.
    """
    best, results = [float("inf")] * len(entrants), [None] * len(entrants)
    for _ in range(rounds):
        for k, entrant in enumerate(entrants):
            end = time.perf_counter() + 0.1
            while (start := time.perf_counter()) < end:
                results[k] = entrant()
                best[k] = min(best[k], time.perf_counter() - start)
    return best, results


def main(*studies: Callable[[], None]) -> None:
    """Run the studies that the command line names, or all of them."""
    from ernbench.harness.machine import cpu_model

    known = {study.__name__: study for study in studies}
    print(cpu_model())
    for name in sys.argv[1:] or known:
        print(f"\n## {name}", flush=True)
        known[name]()
