"""The second step of reading: builds curves from the roles, and guesses nothing."""

from functools import reduce
from typing import Any

import numpy as np

from ernbench.support import InputError
from ernbench.tables.axes import direction
from ernbench.tables.numbers import class_names
from ernbench.tables.roles import Roles, Split, groups
from ernbench.tables.table import Table, numbered


def build(roles: Roles) -> Table:
    sheet = roles.sheet
    parts = {"columns": _of_columns, "long": _of_samples}.get(roles.layout, _of_rows)(roles)
    shown = {"Ids": roles.ids, "Time": roles.time, "Values": roles.values}
    shown |= {"Channels": roles.channel, "Covariates": roles.covariates}
    titles = {role: [sheet.titles[k] for k in own] for role, own in shown.items()}
    if roles.layout in ("rows", "labelled"):
        titles["Values"] = [f"{titles['Values'][0]} to {titles['Values'][-1]}"]
    usual: dict[str, Any] = {
        "keys": max(len(roles.ids), 1),
        "axis": roles.axis,
        "notes": roles.notes,
    }
    return Table(layout=roles.layout, roles=titles, **usual | parts)


def _of_rows(roles: Roles) -> dict[str, Any]:
    sheet, channels = roles.sheet, roles.blocks or None
    rows = np.arange(len(sheet.frame))
    X = sheet.numbers(roles.values).reshape(len(rows), len(roles.blocks) or 1, -1)
    if roles.channel:
        grid, channels = _by_channel(roles, rows)
        X, rows = X[grid, 0], grid[:, 0]
    labels = _labels(roles, rows) | {
        _title(roles, k): sheet.label(k, rows) for k in roles.covariates
    }
    if roles.layout == "labelled":
        labels = {
            "id": numbered(len(X)),
            "label": class_names(sheet.cells(roles.covariates[0]), sheet.decimal),
        }
    is_spelt = sheet.has_header and roles.axis.name == "time"
    headings = sheet.frame.columns[roles.values[: X.shape[2]]] if is_spelt else None
    X = X if X.shape[1] > 1 else X[:, 0]
    return {
        "X": X,
        "labels": labels,
        "times": roles.times,
        "headings": headings,
        "channels": channels,
    }


def _of_columns(roles: Roles) -> dict[str, Any]:
    sheet, X = roles.sheet, roles.sheet.numbers(roles.values).T
    ids = [sheet.titles[k] for k in roles.values] if sheet.has_header else numbered(len(X))
    if roles.split is None:  # each has its own times
        curves = [x[~np.isnan(own)] for x, own in zip(X, roles.times, strict=True)]
        return {
            "X": curves,
            "labels": {"id": ids},
            "times": [own[~np.isnan(own)] for own in roles.times],
        }
    order = roles.split.order if roles.notes else slice(None)
    times = None if roles.times is None else roles.times[order]
    return {
        "X": X[:, order],
        "labels": {"id": ids},
        "times": times,
        "headings": _spelt(roles, order),
    }


def _of_samples(roles: Roles) -> dict[str, Any]:
    sheet, split = roles.sheet, roles.split
    assert split is not None
    X, firsts = _parts(split, sheet.numbers(roles.values)), split.order[split.starts]
    times = None if roles.times is None else _parts(split, roles.times)
    names = [sheet.names[k] or "value" for k in roles.values]
    if roles.channel:
        grid, levels = _by_channel(roles, firsts)
        (X, times), firsts = _joined(X, times, grid), firsts[grid[:, 0]]
        names = [
            f"{level} {name}" if len(names) > 1 else level for level in levels for name in names
        ]
    labels = _labels(roles, firsts)
    for k in roles.covariates:  # a covariate may stand in only one of a curve's rows
        group, filled = groups(sheet, roles.ids), np.flatnonzero(~sheet.blanks(k))[::-1]
        rows = np.zeros(group.max() + 1, int)
        rows[group[firsts]], rows[group[filled]] = firsts, filled
        labels[_title(roles, k)] = sheet.label(k, rows[group[firsts]])
    if len(names) == 1:
        X = X[:, 0] if isinstance(X, np.ndarray) else [x[0] for x in X]
    if isinstance(times, np.ndarray):
        times = times[0] if (times == times[0]).all() else list(times)
    is_spelt = roles.axis.kind != "number" and not roles.channel
    headings = _spelt(roles, split.order[: split.lengths[0]]) if is_spelt else None
    return {"X": X, "labels": labels, "times": times, "headings": headings, "channels": names}


def _spelt(roles: Roles, rows: Any) -> Any:
    """The times as the table spelt them."""
    is_text = len(roles.time) == 1 and roles.sheet.dtypes[roles.time[0]] == "O"
    return roles.sheet.frame.iloc[rows, roles.time[0]].to_numpy() if is_text else None


def _title(roles: Roles, k: int) -> str:
    """Of a label, unlike that of any other."""
    names = {own: roles.sheet.names[own] or "id" for own in roles.ids + roles.covariates}
    earlier = ["id"] * (not roles.ids) + [names[own] for own in list(names)[: list(names).index(k)]]
    return f"{names[k]}_{k + 1}" if names[k] in earlier else names[k]


def _labels(roles: Roles, rows: np.ndarray) -> dict[Any, Any]:
    """The ids. The curves are numbered if need be."""
    return {_title(roles, k): roles.sheet.label(k, rows) for k in roles.ids} or {
        "id": np.arange(len(rows))
    }


def _parts(split: Split, values: np.ndarray) -> Any:
    """Each curve's (…, samples) values: one array where their lengths agree, or else a list."""
    own = values[split.order]
    if (split.lengths == split.lengths[0]).all():
        return np.moveaxis(own.reshape(len(split), -1, *own.shape[1:]), 1, -1)
    return [part.T for part in np.split(own, split.starts[1:])]


def _by_channel(roles: Roles, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Positions in `rows` as (curves, channels), and the channels' names."""
    sheet = roles.sheet
    curves, own = groups(sheet, roles.ids)[rows], groups(sheet, roles.channel)[rows]
    counts = np.zeros((curves.max() + 1, own.max() + 1), int)
    np.add.at(counts, (curves, own), 1)
    names = sheet.cells(roles.channel[0], rows[np.unique(own, return_index=True)[1]])
    for curve, k in np.argwhere(counts != 1):
        raise InputError(
            f"{sheet.place(rows[(curves == curve).argmax()])}: this curve has {counts[curve, k]} "
            f"of the channel {names[k]!r}. If {sheet.titles[roles.channel[0]]!r} is part of a "
            "curve's name, give it and the rest as `id`."
        )
    grid = np.empty(counts.shape, int)
    grid[curves, own] = np.arange(len(rows))
    return grid, names


def _joined(X: list[np.ndarray], times: Any, grid: np.ndarray) -> tuple[list[np.ndarray], Any]:
    """Put each curve's channels on all the times that any of them has."""
    own = [np.arange(x.shape[1]) for x in X] if times is None else times
    curves, shared = [], []
    for parts in grid:
        every = reduce(np.union1d, (own[k] for k in parts), np.empty(0))
        curve = np.full((len(parts), len(X[0]), len(every)), np.nan)
        for out, k in zip(curve, parts, strict=True):
            out[:, np.searchsorted(every, own[k])] = X[k]
        way = direction(own[parts[0]]) or 1
        curves.append(curve.reshape(-1, len(every))[:, ::way])
        shared.append(every[::way])
    return curves, None if times is None else shared
