"""Tables with a sample a row."""

from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ernbench.support import InputError
from ernbench.tables import axes, words
from ernbench.tables.axes import Axis
from ernbench.tables.grouping import by_channel, groups, labels_of, summaries, without_implied
from ernbench.tables.sheet import Sheet
from ernbench.tables.table import NO_TIME, Question, Table

_A_RECORDING = 5  # rows: times that run on for this long before they start again were not shuffled


class _Split:
    """The rows of each curve, in the order in which they came."""

    def __init__(self, group: np.ndarray) -> None:
        self.order = np.argsort(group, kind="stable")
        self.group = group[self.order]
        self.within = self.group[1:] == self.group[:-1]
        self.starts = np.r_[0, np.flatnonzero(~self.within) + 1]

    def __len__(self) -> int:
        return len(self.starts)

    def parts(self, values: np.ndarray) -> Any:
        """Each curve's (…, samples) values: one array where their lengths agree, or else a list."""
        own, lengths = values[self.order], np.diff(self.starts, append=len(values))
        if (lengths == lengths[0]).all():
            return np.moveaxis(own.reshape(len(self), -1, *own.shape[1:]), 1, -1)
        return [part.T for part in np.split(own, self.starts[1:])]

    def breaks(self, times: np.ndarray) -> int:
        """How often time stands still or turns back within a curve."""
        steps = np.diff(times[self.order])[self.within]
        return int(min((steps <= 0).sum(), (steps >= 0).sum()))

    def repeats(self, times: Any) -> np.ndarray:
        """The rows whose time their curve has had before."""
        if not self.breaks(times):
            return np.empty(0, int)
        order = self.order[np.lexsort((times[self.order], self.group))]
        return order[1:][(np.diff(times[order]) == 0) & self.within]

    def is_constant(self, values: np.ndarray) -> bool:
        """Within each curve, apart from missing values."""
        own = values[self.order]
        return not (np.fmax.reduceat(own, self.starts) > np.fmin.reduceat(own, self.starts)).any()


def read_long(sheet: Sheet) -> Table:
    keys = _named_keys(sheet)
    time = _time_column(sheet, keys)
    times, kind, used = (None, "number", []) if time is None else sheet.moments(time)
    keys = [k for k in keys if k not in used]
    if times is not None:
        keys += _further_keys(sheet, keys, used, times, kind)
    keys, channel = _without_channel(sheet, keys)
    for k in keys + channel:
        if (blank := sheet.levels(k)[0] == sheet.levels(k)[1].index("")).any():
            raise InputError(f"{sheet.place(blank.argmax())} has no {sheet.names[k] or 'id'}.")
    _fold_case(sheet, keys + channel, times)
    split = _Split(groups(sheet, keys + channel))
    if times is not None:
        times = _in_order(sheet, split, _unwrapped(split, times, kind), keys)
    others = [k for k in range(len(sheet.names)) if k not in keys + channel + used]
    columns, kept = _roles(sheet, split, others, used)
    values, firsts = sheet.numbers(columns), split.order[split.starts]
    X = split.parts(values)
    own_times: Any = None if times is None else split.parts(times)
    names, chosen = [sheet.names[k] or "value" for k in columns], np.arange(len(split))
    if channel and (found := by_channel(sheet, keys, channel[0], firsts, True)):
        grid, levels = found
        X, own_times = _joined(X, own_times, grid)
        names = [
            f"{level} {name}" if len(names) > 1 else level for level in levels for name in names
        ]
        firsts, chosen = firsts[grid[:, 0]], np.arange(len(grid))
    if keys:
        ids = sheet.cells(keys[0], firsts)
        chosen = chosen[~sheet.leave_out(ids, summaries(ids))]
    labels = labels_of(sheet, keys, [], firsts[chosen])
    for k in kept:  # a covariate may stand in only one of a curve's rows
        rows = _first_filled(sheet, k, groups(sheet, keys), firsts[chosen])
        labels[sheet.title(k)] = sheet.label(k, rows)
    is_spelt = len(used) == 1 and sheet.kinds[used[0]] == "O" and kind != "number" and not channel
    return Table(
        _chosen(X, chosen, len(names) > 1),
        "long",
        labels,
        keys=max(len(keys), 1),
        times=None if own_times is None else _one_or_each(_chosen(own_times, chosen, True)),
        axis=Axis(kind, name=(sheet.names[used[0]] if len(used) == 1 else "") or "time"),
        headings=sheet.cells(used[0], split.order[: X[0].shape[1]]) if is_spelt else None,
        channels=names,
        roles=sheet.roles(ids=keys, time=used, values=columns, channels=channel, covariates=kept),
    )


def _chosen(parts: Any, chosen: np.ndarray, whole: bool) -> Any:
    """Some curves, and unless `whole`, their one channel."""
    if isinstance(parts, np.ndarray):
        return parts[chosen] if whole else parts[chosen, 0]
    return [parts[k] if whole else parts[k][0] for k in chosen]


def _one_or_each(times: Any) -> Any:
    return times[0] if isinstance(times, np.ndarray) and (times == times[0]).all() else list(times)


def _named_keys(sheet: Sheet) -> list[int]:
    """The columns that are named as ids or channels, and that do not merely number the rows."""
    reading = sheet.reading
    channel = [sheet.column(reading.channel)] if reading.channel else []
    taken = {*(sheet.column(name) for name in reading.value), *channel}
    if reading.time not in (None, NO_TIME):
        taken.add(sheet.column(reading.time))
    keys = [sheet.column(name) for name in reading.id]
    if not keys:
        named = [k for k in sheet.named(words.IDS | words.EITHER) if k not in taken]
        keys = [k for k in named if sheet.repeats(k) and k not in sheet.time_columns[:1]]
        if len(keys) > 1:  # R calls the column of former headings "name"
            keys = [k for k in keys if sheet.names[k] != "name"]
        either = sheet.named(words.EITHER, keys)
        keys = [k for k in keys if k not in either or not _counts_within(sheet, k)]
    if not keys and not sheet.time_columns and reading.time != NO_TIME:
        keys = [sheet.first]
    named = [k for k in sheet.named(words.CHANNELS) if k not in {*keys, *taken}]
    return keys + (
        channel or [k for k in named if not sheet.is_numeric(k) and sheet.repeats(k)][:1]
    )


def _counts_within(sheet: Sheet, k: int) -> bool:
    """Whether a column mostly goes up by one from row to row, as the number of a sample does."""
    return sheet.kind(k) == "number" and bool(np.mean(np.diff(sheet.times(k)) == 1) > 0.5)


def _time_column(sheet: Sheet, keys: list[int]) -> int | None:
    """The likeliest that varies within a curve; or else the first other column, if it runs."""
    if sheet.reading.time or [sheet.names[k] for k in sheet.time_columns] == ["time"]:
        return next(iter(sheet.time_columns), None)
    split = _Split(groups(sheet, keys))
    named = [k for k in sheet.time_columns if k not in keys and not sheet.is_row_numbers(k)]
    named = [k for k in named if not (keys and split.is_constant(sheet.times(k)))]
    if found := [k for k in named if sheet.names[k] != "x" or not split.breaks(sheet.times(k))]:
        return min(found, key=lambda k: len(sheet.levels(k)[1]) < 3) if len(found) > 1 else found[0]
    taken = {*keys, *(sheet.column(name) for name in sheet.reading.value)}
    varying = [
        k
        for k in range(len(sheet.names))
        if k not in taken and sheet.kind(k) and not sheet.is_row_numbers(k)
        if not split.is_constant(sheet.times(k))
    ]
    if len(varying) + len(sheet.reading.value) < 2 or not varying:
        return None
    if not split.breaks(sheet.times(varying[0])):
        return varying[0]
    if sheet.repeats(varying[0]):
        name = sheet.option(varying[0])
        raise Question(
            f"{sheet.title(varying[0])!r} could hold times that are out of order, or values.",
            {f'--time "{name}"': "times", "--time none": "values"},
        )
    return None


def _further_keys(
    sheet: Sheet, keys: list[int], used: list[int], times: np.ndarray, kind: str
) -> list[int]:
    """Columns that also name a curve, because time starts again where they change."""
    found: list[int] = []

    def faults(more: list[int]) -> tuple[int, int]:
        split = _Split(groups(sheet, keys + more))
        if more and np.diff(split.starts, append=len(times)).min() < 2:
            return len(times), len(times)
        own = _unwrapped(split, times, kind) if keys + more else times
        return len(split.repeats(own)), split.breaks(own)

    if sheet.reading.id or (now := faults([])) == (0, 0):
        return found
    taken = {*keys, *used, *(sheet.column(name) for name in sheet.reading.value)}
    last = max(k for k in range(len(sheet.names)) if sheet.is_numeric(k) or k in used)
    spare = [k for k in range(len(sheet.names)) if k not in taken and sheet.repeats(k)]
    spare = sorted(
        (k for k in spare if k != last or len(taken) > len(keys + used)), key=sheet.is_numeric
    )
    while now != (0, 0) and spare:
        best, k = min(((faults([*found, k]), k) for k in spare), key=lambda pair: pair[0])
        if not (best[0] < now[0] or best == (0, 0)):
            break
        found, now = [*found, k], best
        spare.remove(k)
    _ask_about_channels(sheet, keys, found)
    return found


def _ask_about_channels(sheet: Sheet, keys: list[int], further: list[int]) -> None:
    """A column of text that every id has in full could be a side, say, or a joint."""
    plain = sheet.named(words.GROUPS | words.TIMES, further)
    unnamed = [k for k in further if k not in plain and not sheet.is_numeric(k)]
    if not unnamed or sheet.reading.channel:
        return
    ids, levels, both = (groups(sheet, own).max() + 1 for own in (keys, further, keys + further))
    if ids > 1 and both == ids * levels:
        name = sheet.option(unnamed[0])
        rest = " ".join(f'--id "{sheet.option(k)}"' for k in keys + further if k != unnamed[0])
        readings = {
            f'{rest} --id "{name}"': "more curves",
            f'{rest} --channel "{name}"': "channels",
        }
        raise Question(f"{name!r} could be part of a curve's name, or name its channels.", readings)


def _without_channel(sheet: Sheet, keys: list[int]) -> tuple[list[int], list[int]]:
    """The ids, and the column that names the channel if there is one."""
    given = [sheet.column(name) for name in sheet.reading.id]
    if sheet.reading.channel:
        channel = [sheet.column(sheet.reading.channel)]
    else:
        keys = without_implied(sheet, keys) if not given else keys
        channel = [k for k in sheet.named(words.CHANNELS, keys) if k not in given][: len(keys) > 1]
    rest = [k for k in keys if k not in channel]
    if (
        channel
        and not sheet.reading.channel
        and groups(sheet, rest).max() == groups(sheet, keys).max()
    ):
        return rest, []
    return given or sorted(without_implied(sheet, rest)), channel


def _fold_case(sheet: Sheet, keys: list[int], times: np.ndarray | None) -> None:
    """Let "Ann" continue "ann", unless their times would then collide."""
    for k in keys if times is not None else []:
        codes, texts = sheet.levels(k)
        folded = pd.factorize(np.array([text.casefold() for text in texts], object))[0]
        if folded.max() < len(folded) - 1:
            usual = np.unique(folded, return_index=True)[1]
            sheet.set_levels(k, folded[codes], [texts[own] for own in usual])
            if len(_Split(groups(sheet, keys)).repeats(times)):
                sheet.set_levels(k, codes, texts)


def _unwrapped(split: _Split, times: np.ndarray, kind: str) -> np.ndarray:
    if kind not in axes.PERIODS:
        return times
    out = np.empty(len(times))
    out[split.order] = np.concatenate([axes.unwrapped(own, kind) for own in split.parts(times)])
    return out


def _in_order(sheet: Sheet, split: _Split, times: np.ndarray, keys: list[int]) -> np.ndarray:
    """Sort each curve's rows by time, in place, unless all already rise or all fall."""
    if not (breaks := split.breaks(times)):
        return times
    ids = " ".join(f'--id "{sheet.title(k)}"' for k in keys)
    if len(repeats := split.repeats(times)):
        raise InputError(
            f"{sheet.place(repeats.min())}: this curve has had the same time before. If the rows "
            "are several curves, name every column that tells them apart with --id."
        )
    if keys and not sheet.reading.id and len(split) <= breaks <= len(times) / _A_RECORDING / 2:
        raise Question(
            "Time starts again within a curve, so its rows may be several recordings. Add a column "
            "that tells them apart, or sort the rows by time.",
            {ids: "one curve each, sorted by time"},
        )
    split.order = split.order[np.lexsort((times[split.order], split.group))]
    return times


def _roles(
    sheet: Sheet, split: _Split, others: list[int], used: list[int]
) -> tuple[list[int], list[int]]:
    """The columns of values, and the covariates, which are constant within each curve."""
    columns = [sheet.column(name) for name in sheet.reading.value]
    constant = [k for k in others if k not in columns and split.is_constant(_comparable(sheet, k))]

    def is_measured(k: int) -> bool:
        if not sheet.is_numeric(k) or sheet.is_row_numbers(k):
            return False
        is_named = words.named(sheet.names[k], (words.TIMES | words.EITHER | words.IDS) - {"x"})
        return not (used and is_named and not split.breaks(sheet.times(k)))

    if not columns:
        measured = list(filter(is_measured, others)) or list(filter(sheet.is_numeric, others))
        columns = [k for k in measured if k not in constant] or measured[-1:] or others[-1:]
    kept = [k for k in constant if k not in columns and (sheet.names[k] or not sheet.has_header)]
    sheet.left_out += [sheet.title(k) for k in others if k not in columns + kept]
    return columns, kept


def _comparable(sheet: Sheet, k: int) -> np.ndarray:
    """A column as floats that are equal where its cells are, with NaN where they are empty."""
    if sheet.kinds[k] in "iuf":
        return sheet.times(k)
    codes, texts = sheet.levels(k)
    return np.where(codes == texts.index(""), np.nan, codes)


def _first_filled(sheet: Sheet, k: int, group: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    filled = np.flatnonzero(~np.isnan(_comparable(sheet, k)))[::-1]
    rows = np.zeros(group.max() + 1, int)
    rows[group[firsts]], rows[group[filled]] = firsts, filled
    return rows[group[firsts]]


def _joined(X: list[np.ndarray], times: Any, grid: np.ndarray) -> tuple[list[np.ndarray], Any]:
    """Put each curve's channels on all the times that any of them has."""
    own = [np.arange(x.shape[1]) for x in X] if times is None else times
    curves, shared = [], []
    for parts in grid:
        every = reduce(np.union1d, (own[k] for k in parts))
        curve = np.full((len(parts), len(X[0]), len(every)), np.nan)
        for out, k in zip(curve, parts, strict=True):
            out[:, np.searchsorted(every, own[k])] = X[k]
        way = axes.direction(own[parts[0]]) or 1
        curves.append(curve.reshape(-1, len(every))[:, ::way])
        shared.append(every[::way])
    return curves, None if times is None else shared
