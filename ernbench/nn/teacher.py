"""`elastic`'s warps, as lessons for a network."""

import numpy as np

from ernbench.curves.preparation import Batch
from ernbench.methods.elastic.method import Elastic
from ernbench.support import chunks


def lessons(batch: Batch, labels: np.ndarray | None, teacher: Elastic) -> np.ndarray:
    """The (n, T) warp of each curve to the template of its class."""
    n, channels, length = batch.values.shape
    warps = np.empty((n, length))
    labels = np.zeros(n) if labels is None else labels
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        teacher.learn_batch(batch[members], None)
        for part in chunks(len(members), channels * length, values=teacher.chunk_values):
            warps[members[part]] = teacher.find_batch_warps(batch[members[part]]).values
    return warps
