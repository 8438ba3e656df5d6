"""Turns whatever a caller passes into `Curves`, or says what is wrong with it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from ernbench.curves.curves import Curves, curve_name
from ernbench.geometry.ends import PINNED, Ends
from ernbench.support import InputError, InputTypeError, counted
from ernbench.tables.axes import Axis, direction
from ernbench.tables.reading import Reading
from ernbench.tables.table import Table
from ernbench.tables.times import dates, seconds

MAX_VALUES = 500_000_000
MAX_LENGTH = 1_000_000
MAX_CHANNELS = 2_000


def as_curves(
    X: Any, t: Any = None, trailing_nan: str = "auto", max_length: int = MAX_LENGTH
) -> Curves:
    """Validate curves and their times, and bridge missing values.

    NaN at the end of a curve is padding, unless as many curves have gaps elsewhere; `trailing_nan`
    of "padding" or "missing" settles it.
    """
    if isinstance(X, Curves):
        return X
    if hasattr(X, "columns") and hasattr(X, "index"):
        from ernbench.tables.frames import read_frame

        X = read_frame(X, Reading())
    table = X if isinstance(X, Table) else None
    ids, axis = None, Axis()
    if table is not None:
        if not len(table):
            raise InputError("There are no curves.")
        X, ids = table.X, table.covariates.index
        t, axis = (table.times, table.axis) if t is None else (t, axis)
    values, lengths, flat = _stack(X, max_length)
    name = partial(curve_name, ids)
    if lengths.min() < 2:
        raise InputError(f"{name(lengths.argmin())} has fewer than two samples.")
    times = None
    if t is not None:
        times, axis = _times(t, lengths, name, axis)
    reading = "padding" if trailing_nan == "auto" else trailing_nan
    names = table.channels if table is not None and values.shape[1] > 1 else None
    curves = Curves(values, lengths, flat, times, axis, ids, names, table, reading)
    return curves if np.isfinite(values).all() else _bridged(curves, trailing_nan)


def as_numbers(values: Any, name: str, axis: Axis | None = None) -> np.ndarray:
    """A table of numbers that goes with the curves, as floats; or of times on their `axis`."""
    try:
        array = np.asanyarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} must have one length.") from None
    if axis and (axis.kind == "date" or array.dtype.kind in "Mm"):
        return axis.inward(array, name)
    array = _real(array, name).astype(float)
    return axis.inward(array, name) if axis else array


def as_landmarks(landmarks: Any, curves: Curves, ends: Ends = PINNED) -> np.ndarray:
    """(n, m) landmarks in the curves' time units, as fractions of each curve's span."""
    marks = as_numbers(curves.in_order(landmarks), "landmarks", curves.axis)
    marks = marks[:, None] if marks.ndim == 1 else marks
    if marks.ndim != 2 or len(marks) != len(curves):
        raise InputError(
            f"landmarks needs a row for each of the {len(curves)} curves, not shape {marks.shape}."
        )
    start, span = curves.extent()
    fractions = (marks - start) / span
    last = ends.latest_landmark(curves.step)
    outside = np.argwhere((fractions < -1e-9) | (fractions > last + 1e-9))
    if outside.size:
        row, column = outside[0]
        times = np.array([marks[row, column], start[row, 0], start[row, 0] + span[row, 0]])
        message = "{} has a landmark at {}, but runs from {} to {}."
        raise InputError(message.format(curves.name(row), *curves.axis.texts(times)))
    if len(curves) > 1 and 0 < np.nanmax(fractions, initial=0) <= curves.step < 0.1:
        raise InputError(
            "Every landmark lies within the first sample. Give them in the curves' time units, or "
            "in samples where there are none, and not as fractions."
        )
    return fractions.clip(0, last)


def check_shared(landmarks: np.ndarray) -> np.ndarray:
    """Refuse landmarks that say nothing about how two curves correspond."""
    if not (np.isfinite(landmarks).sum(axis=0) > 1).any():
        raise InputError("No landmark is marked on more than one curve.")
    return landmarks


def check_size(n: int, channels: int, length: int, max_length: int = MAX_LENGTH) -> None:
    """Refuse input past the stated limits, and say what would fit."""
    if length > max_length:
        raise InputError(f"A curve may have {max_length:,} samples, not {length:,}. Downsample.")
    if channels > MAX_CHANNELS:
        raise InputError(
            f"A curve may have {MAX_CHANNELS:,} channels, not {channels:,}. "
            "The axes are (curves, channels, samples)."
        )
    if n * channels * length > MAX_VALUES:
        raise InputError(
            f"{n:,} curves of {channels * length:,} values pass the limit of {MAX_VALUES:,} "
            f"values. {MAX_VALUES // (channels * length):,} would fit: fit on a sample, and "
            "transform the rest in batches."
        )


def _real(values: Any, what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype.kind == "c":
        where = f" (first at {np.argwhere(array.imag)[0].tolist()})" if array.imag.any() else ""
        raise InputTypeError(f"{what} holds complex values{where}; only real ones can be aligned.")
    if np.ma.isMaskedArray(values):
        return np.ma.filled(values.astype(float), np.nan)
    try:
        if array.dtype.kind in "biufO":
            return array if array.dtype in (np.float32, np.float64) else array.astype(float)
    except (TypeError, ValueError):
        pass
    raise InputTypeError(f"{what} holds values that are not numbers.")


def _stack(X: Any, max_length: int) -> tuple[np.ndarray, np.ndarray, bool]:
    """The (n, channels, longest) values, each curve's length, and whether X had no channel axis."""
    ragged = isinstance(X, list | tuple) or getattr(X, "dtype", None) == np.dtype(object)
    if ragged and len(X) and np.ndim(next(iter(X))):
        series = [_real(curve, f"Curve {k}") for k, curve in enumerate(X)]
        for k, curve in enumerate(series):
            if curve.ndim not in (1, 2) or curve.shape[:-1] != series[0].shape[:-1]:
                raise InputError(
                    f"Curve {k} has shape {curve.shape} and curve 0 {series[0].shape}. Each must "
                    "be (samples,) or (channels, samples), with the same channels."
                )
        lengths = np.array([curve.shape[-1] for curve in series])
        shape = (len(series), len(np.atleast_2d(series[0])), int(lengths.max()))
        check_size(*shape, max_length)
        values = np.zeros(shape)
        for padded, curve in zip(values, series, strict=True):
            padded[:, : curve.shape[-1]] = curve
        return values, lengths, series[0].ndim == 1
    if hasattr(X, "toarray"):
        raise InputTypeError("A sparse matrix is not supported. Pass X.toarray().")
    X = np.asanyarray(X)
    shape = X.shape
    if not 1 <= len(shape) <= 3 or 0 in shape:
        raise InputError(
            f"Expected curves of shape (n, samples) or (n, channels, samples), got {shape}."
        )
    n = shape[0] if X.ndim > 1 else 1
    channels = shape[1] if X.ndim > 2 else 1
    shape = n, channels, shape[-1]
    check_size(*shape, max_length)
    if np.iscomplexobj(X):
        by_curve = np.asarray(X).reshape(n, -1)
        row = int(by_curve.imag.any(axis=1).argmax())
        _real(by_curve[row], f"Curve {row}")  # which refuses it
    return _real(X, "X").reshape(shape), np.full(n, shape[2]), X.ndim < 3


def _seconds(t: Any) -> tuple[np.ndarray, str | None]:
    """Times as floats, and their kind if they were dates or durations."""
    array = np.asarray(t)
    if array.dtype.kind == "O" and array.size and isinstance(array.flat[0], date):
        array = dates(array)
    kind = {"M": "date", "m": "clock"}.get(array.dtype.kind)
    return seconds(array if kind else _real(array, "t")), kind


def _times(
    t: Any, lengths: np.ndarray, name: Callable[[Any], str], axis: Axis
) -> tuple[np.ndarray, Axis]:
    """One shared grid, or a grid a curve with NaN past its end. Both rise; see `Axis`."""
    n, longest = len(lengths), int(lengths.max())
    if not hasattr(t, "__len__") or not len(t):
        raise InputError("t must be one grid of times, or one for each curve.")
    is_shared = np.ndim(next(iter(t))) == 0
    first, kind = _seconds(t if is_shared else next(iter(t)))
    known = first[~np.isnan(first)]
    axis = replace(axis, kind=kind or axis.kind, falls=len(known) > 1 and direction(known) < 0)
    sign = -1 if axis.falls else 1
    if is_shared:
        if len(first) != longest:
            message = f"t has {len(first)} times, but the curves have {longest} samples."
            if len(first) == n:
                message += " It fits the other axis: transpose X, which needs a curve a row."
            raise InputError(message)
        _check_rising(sign * first, "t", axis)
        return sign * first, axis
    if len(t) != n:
        raise InputError(f"t has {len(t)} grids for {n} curves.")
    times = np.full((n, longest), np.nan)
    for k, (grid, _) in enumerate(map(_seconds, t)):
        if grid.shape != (lengths[k],):
            raise InputError(f"{name(k)} has {lengths[k]} samples but {grid.size} times.")
        times[k, : len(grid)] = sign * grid
    lengths[:] = _last_true(~np.isnan(times))  # times may be padded as values are
    is_sound = (np.diff(times) > 0).sum(axis=1) == np.maximum(lengths - 1, 1)
    for k in np.flatnonzero(~is_sound | np.isinf(times).any(axis=1)).tolist():
        _check_rising(times[k, : max(lengths[k], 2)], name(k), axis)
    return times[0] if (times == times[0]).all() else times, axis


def _check_rising(times: np.ndarray, owner: str, axis: Axis) -> None:
    if not np.isfinite(times).all():
        raise InputError(f"{owner}: the time at position {np.isfinite(times).argmin()} is missing.")
    bad = np.flatnonzero(np.diff(times) <= 0)
    if bad.size:
        before, after = axis.texts(times[bad[0] :][:2])
        raise InputError(
            f"{owner}: times must all increase or all fall, but {after} at position {bad[0] + 1} "
            f"follows {before}."
        )


def _last_true(mask: Any) -> Any:
    """One past the last true entry along the last axis, or 0."""
    return np.where(mask.any(axis=-1), mask.shape[-1] - mask[..., ::-1].argmax(axis=-1), 0)


def _bridged(curves: Curves, trailing_nan: str) -> Curves:
    """Interpolate across gaps, hold the nearest value at the ends, and drop padding."""
    is_known = ~np.isnan(curves.values) & curves.unpadded()
    _check_values(curves, is_known)
    curves = _with_trailing_nan_read(curves, is_known, trailing_nan)
    missing = ~is_known & curves.unpadded()
    values, times = np.where(is_known, curves.values, 0.0), curves.time_table()
    for k, c in np.argwhere(missing.any(axis=2)):
        have, want = is_known[k, c], missing[k, c]
        values[k, c, want] = np.interp(times[k, want], times[k, have], values[k, c, have])
    curves = replace(curves, values=values, known=_known_part(curves, is_known))
    if not missing.any():
        return curves
    count, in_curves = int(missing.sum()), int(missing.any(axis=(1, 2)).sum())
    note = f"Bridged {counted(count, 'missing value')} in {counted(in_curves, 'curve')}."
    return replace(curves, bridged=missing, notes=[*curves.notes, note])


def _check_values(curves: Curves, is_known: np.ndarray) -> None:
    infinite = np.argwhere(np.isinf(curves.values))
    if infinite.size:
        row, _, position = infinite[0]
        raise InputError(f"{curves.name(row)} is infinite at position {position}.")
    empty = np.argwhere(~is_known.any(axis=2))
    if empty.size:
        row, channel = empty[0]
        where = f" in channel {channel}" if curves.channels > 1 else ""
        raise InputError(f"{curves.name(row)} has no values{where}: all are NaN.")


def _with_trailing_nan_read(curves: Curves, is_known: np.ndarray, trailing_nan: str) -> Curves:
    """Shorter, if NaN at the end is padding."""
    trimmed = replace(curves, lengths=_last_true(is_known.any(axis=1)))
    short = int((trimmed.lengths < curves.lengths).sum())
    if trailing_nan == "auto":
        with_gaps = (~is_known & trimmed.unpadded()).any(axis=(1, 2)).sum()
        trailing_nan = "missing" if with_gaps >= max(short, 1) else "padding"
    notes = []
    if short:
        other = "missing" if trailing_nan == "padding" else "padding"
        notes.append(
            f"NaN at the end of {counted(short, 'curve')} was read as {trailing_nan}. "
            f"Set trailing_nan to '{other}' if that is wrong."
        )
    curves = trimmed if trailing_nan == "padding" else curves
    if curves.lengths.min() < 2:
        raise InputError(f"{curves.name(int(curves.lengths.argmin()))} has fewer than two samples.")
    return replace(curves, trailing_nan=trailing_nan, notes=notes)


def _known_part(curves: Curves, is_known: np.ndarray) -> np.ndarray | None:
    """See `Curves.known`."""
    in_any_channel = is_known.any(axis=1)
    limits: np.ndarray = np.c_[in_any_channel.argmax(axis=1), _last_true(in_any_channel) - 1]
    whole: np.ndarray = np.c_[np.zeros_like(curves.lengths), curves.lengths - 1]
    limits = np.where(np.diff(limits) > 0, limits, whole)  # one value alone is held all along
    if (limits == whole).all():
        return None
    start, span = curves.extent()
    return (np.take_along_axis(curves.time_table(), limits, axis=1) - start) / span
