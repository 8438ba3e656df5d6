"""An alignment's results as DataFrames, under the ids and headings of its input."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ernbench.curves.curves import Curves
from ernbench.curves.registration import Registration
from ernbench.stats.outliers import limits
from ernbench.tables.axes import DAY

if TYPE_CHECKING:
    import pandas as pd


def summary(registration: Registration) -> "pd.DataFrame":
    """See `Alignment.table`."""
    curves = registration.curves
    start, span = curves.extent()
    unit = DAY if curves.axis.kind == "date" else 1
    amplitude, phase = registration.amplitude_distances, registration.phase_distances
    mean_srvf = registration.mean_srvf * registration.preparation.srvf_unit
    most_amplitude, most_phase = registration.outlier_limits or limits(amplitude, phase, mean_srvf)
    reasons = np.select(
        [registration.flagged, amplitude > most_amplitude, phase > most_phase],
        [registration.flag_reasons, "far from the rest in amplitude", "far from the rest in phase"],
        "",
    )
    columns = {
        "start": curves.axis.outward(start[:, 0]),
        "duration": span[:, 0] / unit,
        "amplitude_distance": amplitude,
        "phase_distance": phase.round(12),
        "largest_shift": registration.largest_shifts / unit,
        "outlier": reasons != "",
        "reason": reasons,
    }
    return with_covariates(curves, columns)


def with_covariates(curves: Curves, columns: dict[Any, Any]) -> "pd.DataFrame":
    """A row for each curve, with the user's covariates in front of these columns."""
    import pandas as pd

    covariates = {}
    if curves.table is not None:
        for name, column in curves.table.covariates.items():
            covariates[f"{name} (given)" if name in columns else name] = column.array
    return pd.DataFrame(covariates | columns, curves.ids)


def on_grid(registration: Registration, values: np.ndarray) -> "pd.DataFrame":
    """(n, T) or (n, channels, T) values, with a row for each curve and channel."""
    import pandas as pd

    curves = registration.curves
    index = pd.RangeIndex(len(curves)) if curves.ids is None else curves.ids
    if values.ndim == 3:
        channels = curves.channel_names or range(values.shape[1])
        levels = index.repeat(len(channels)).to_frame(index=False)
        levels = levels.assign(channel=np.tile(channels, len(curves)))
        index = pd.MultiIndex.from_frame(levels, names=[*index.names, "channel"])
    return pd.DataFrame(values.reshape(len(index), -1), index, _headings(registration))


def _headings(registration: Registration) -> Any:
    """Those of the user's table, where the results lie on its grid."""
    curves, grid = registration.curves, registration.preparation.grid
    is_on_their_grid = (
        curves.columns is not None
        and curves.shares_grid
        and curves.longest == len(grid)
        and not registration.preparation.given_extent
        and np.allclose(curves.fractions(0), grid, atol=0.01 / len(grid))
    )
    return curves.columns[: len(grid)] if is_on_their_grid else registration.t
