"""A row for each curve of an alignment."""

import pandas as pd

from ernbench.curves.alignment import Alignment


def table(result: Alignment) -> pd.DataFrame:
    """With dates, `start` is a date, and the duration and the shift are in days."""
    curves, (start, span) = result.curves, result.curves.extent()
    size = 86_400 if curves.axis.kind == "date" else 1
    own = {
        "start": curves.axis.outward(start[:, 0]),
        "duration": span[:, 0] / size,
        "amplitude_distance": result.amplitude_distances,
        "phase_distance": result.phase_distances,
        "largest_shift": result.largest_shifts / size,
    }
    frame = pd.DataFrame(own, curves.ids)
    if curves.table is None:
        return frame
    covariates = curves.table.covariates.rename(columns=lambda x: f"{x} (given)" if x in own else x)
    return pd.concat(
        [covariates.reset_index(drop=True), frame.reset_index(drop=True)], axis=1
    ).set_axis(frame.index)
