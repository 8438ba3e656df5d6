"""Real curves with landmarks that people or instruments marked.

The recordings are downloaded from their publishers and cut on this machine. `fields/` has a loader
for each field, with its credit and licence. The cuts and their halves are frozen, so that scores
stay comparable: a different cut needs a new name.
"""

from pathlib import Path

import numpy as np

from ernbench.datasets.annotated.fields import SETS
from ernbench.datasets.annotated.storage import Part, obtain, read
from ernbench.datasets.download import data_folder, is_offline
from ernbench.support import unknown

__all__ = ["FIELDS", "SETS", "Part", "load"]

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
