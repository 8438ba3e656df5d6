"""Curves that do not belong with the others: a statistic of them, or another quantity."""

import re
import warnings
from typing import Any

import numpy as np

from ernbench.tables.reading import Question, Reading

_STATISTICS: dict[str, Any] = {
    "mean|average": np.nanmean,
    "median": np.nanmedian,
    "total|sum": np.nansum,
    "min": np.nanmin,
    "max": np.nanmax,
    "sd": lambda x, axis: np.stack([np.nanstd(x, axis, ddof=ddof) for ddof in (0, 1)]),
    "se": lambda x, axis: np.nanstd(x, axis, ddof=1) / np.sqrt(np.isfinite(x).sum(axis)),
}
_NAMED = re.compile(rf"\b({'|'.join(_STATISTICS)})\b", re.I)
_LAST = 4  # curves at the end that may be summaries, whatever their names
_CLOSE = 0.1  # of the gaps between curves: where rounding hides more, nothing is seen to be equal


def is_named_summary(name: str, X: np.ndarray, k: Any, rest: np.ndarray) -> bool:
    """Whether row k is the statistic of the `rest` that its name says."""
    meant = (own for own in _STATISTICS if re.search(rf"\b({own})\b", name, re.I))
    return any(_equals(statistic, X, k, rest, np.median) for statistic in meant)


def summaries(names: list[str], X: np.ndarray, reading: Reading) -> tuple[list[int], list[str]]:
    """The (n, values) curves that are the statistic that they are named for, and any notes.

    It asks about the first or one of the last, if that is a statistic under another name.
    """
    last, found, notes = max(len(X) - _LAST, 2), list[int](), []
    named = [k for k, name in enumerate(names) if _NAMED.search(name)][-2 * len(_STATISTICS) :]
    ends = [k for k in (0, *range(last, len(X))) if _has_letters(names[k])]
    for k in sorted(k for k in {*named, *ends} if names[k] not in reading.keep):
        unnamed, before = np.delete(np.arange(len(X)), [k, *named]), np.delete(np.arange(k), found)
        if any(is_named_summary(names[k], X, k, rest) for rest in (unnamed, before)):
            found.append(k)
            continue
        for statistic in _STATISTICS if k in ends else []:
            if _equals(statistic, X, k, before if k else unnamed, np.min):
                why = f"{names[k]!r} equals the {statistic.partition('|')[0]} of other curves."
                raise Question(why, reading.keep_or_drop(names[k]))
        if found and found[-1] >= last:
            raise Question(f"{names[k]!r} follows a summary.", reading.keep_or_drop(names[k]))
        if k in named and len(X) > 2:
            notes.append(f"{names[k]!r} was kept, since it is no statistic of the other curves.")
    return found, notes


def check_apart(names: list[str], X: np.ndarray, reading: Reading) -> None:
    """Ask about a first or last curve, such as a plate's temperature, that lies further from the
    others than they lie from each other, and than it varies."""
    if len(X) < 4:
        return
    low, high = np.fmin.reduce(X, axis=1), np.fmax.reduce(X, axis=1)
    for k in (
        k for k in (0, len(X) - 1) if names[k] not in reading.keep and _has_letters(names[k])
    ):
        lows, highs = np.sort(np.delete(low, k)), np.sort(np.delete(high, k))
        gap = max(low[k] - highs[-1], lows[0] - high[k])
        if gap > high[k] - low[k] and gap > 2 * (lows[1:] - highs[:-1]).clip(0).sum():
            why = f"{names[k]!r} lies far from all other curves, so it may be another quantity."
            raise Question(why, reading.keep_or_drop(names[k]))


def _has_letters(name: str) -> bool:
    return any(map(str.isalpha, name))


@np.errstate(all="ignore")
def _equals(statistic: str, X: np.ndarray, k: int, rest: np.ndarray, gap: Any) -> bool:
    """To the digits that the table has, and far more closely than row k equals the `rest`.

    `gap` makes one figure of its distances from them. A few samples are tried first, for speed.
    """
    if len(rest) < 2:
        return False
    rounding = max(map(_last_digit, X[[k, rest[0]]])) * (len(rest) if "sum" in statistic else 1)
    for part in X[:, :: X.shape[1] // 4 + 1], X:
        with warnings.catch_warnings(action="ignore"):
            errors = np.atleast_2d(_STATISTICS[statistic](part[rest], axis=0) - part[k])
        if (error := np.fmax.reduce(np.abs(errors), axis=1).min()) > rounding:
            return False
    return bool(error < _CLOSE * gap(np.fmax.reduce(np.abs(X[rest] - X[k]), axis=1)))


def _last_digit(values: np.ndarray) -> float:
    """The size of the last decimal that any has, down to that of single precision."""
    values = values[:200][np.isfinite(values[:200])]
    sizes = 10.0 ** -np.arange(12)[:, None]
    is_exact = (np.abs(values / sizes - np.round(values / sizes)) < 1e-3).all(axis=1)
    return max(sizes[is_exact].max(initial=0), 1e-6 * np.abs(values).max(initial=0))
