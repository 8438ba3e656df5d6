"""Real curves with landmarks that people or instruments marked.

The recordings are downloaded from their publishers and cut on this machine. `fields/` has a loader
for each field, with its credit and licence. The cuts and their halves are frozen, so that scores
stay comparable: a different cut needs a new name.
"""

from pathlib import Path
from typing import Any

import numpy as np

from ernbench.datasets.annotated.fields import RECORDINGS, SETS
from ernbench.datasets.annotated.storage import Part, files_of, obtain, read
from ernbench.datasets.download import data_folder, is_offline
from ernbench.support import InputError, unknown

__all__ = ["FIELDS", "RECORDINGS", "SETS", "Part", "load", "recording"]

FIELDS = {name: annotated.field for name, annotated in SETS.items()}


def load(
    name: str, part: Part | None = None, *, data: str | Path | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The (n, channels, T) curves, and their (n, m) landmarks as fractions of the span.

    Without a part, it is all of them, in the order in which they were recorded. The recordings are
    looked for in the folder `data`, by default that of suites, and are otherwise downloaded.
    """
    if name not in SETS:
        raise unknown("annotated set", name, SETS)
    root = Path(data or data_folder()).expanduser()
    curves = read(obtain(SETS[name], root, is_offline()), part)
    return curves.values, curves.marks


def recording(name: str, number: int = 1, *, data: str | Path | None = None) -> tuple[Any, Any]:
    """One whole recording and its marks, as two DataFrames with times in milliseconds.

    The first has a sample a row, and the second a row for each marked cycle. They are numbered
    from 1, and the odd ones are in the development half.
    """
    import pandas as pd

    if name not in RECORDINGS:
        raise unknown("recording", name, RECORDINGS)
    source, recorded, count = RECORDINGS[name]
    if not 1 <= number <= count:
        raise InputError(f"The {name} recordings are numbered from 1 to {count}, not {number}.")
    root = Path(data or data_folder()).expanduser()
    rate, channels, marks = recorded(files_of(source, root, is_offline()), number)
    signal = pd.DataFrame(channels)
    signal.index = pd.Index(signal.index * 1000 / rate, name="time (ms)")
    return signal, pd.DataFrame(marks).reset_index(drop=True) * 1000 / rate
