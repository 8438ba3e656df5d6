"""The vector kernel: solves `problem` in float32 over a band of the lattice.

E(i, j) is the value of the best path to row i and column j. Columns are handled in blocks of
LANES, and `row.update_row` computes a row of them.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ernbench.geometry.compiling import compiler
from ernbench.geometry.dp.problem import ENTER_COLUMN, ENTER_ROW, LEAVE_COLUMN, LEAVE_ROW
from ernbench.geometry.dp.row import NO_BLOCK, Bound, RowExtent, update_row
from ernbench.geometry.dp.terms import Terms
from ernbench.geometry.dp.vectors import LANES
from ernbench.support import InputError

_REBASE = 256  # rows between subtractions of the running best, which keep float32 precise
_WIDENINGS = 2
_PATHS_A_TEMPLATE = 6  # the most that `scan` gives in a stretch as long as the template
_OFFSET, _FIRST, _LAST, _FIRST_LIVING, _LAST_LIVING = range(5)  # the columns of `ValueTable.rows`

_compiled = compiler(Path(__file__).parent.glob("*.py"))


class Gains(NamedTuple):
    """What the gains of the moves are computed from."""

    coefs: np.ndarray  # of the template, by row, channel and term
    tails: np.ndarray  # of the template; see `_tails`
    sums: np.ndarray  # of the curve; see `_lay_out`
    edges: np.ndarray  # of `Problem.edges`; empty where the ends are pinned


class ValueTable(NamedTuple):
    """E(i, j) is `values[rows[i, _OFFSET] + j] + bases[i]`, within the row's stored blocks."""

    values: np.ndarray
    rows: np.ndarray  # each row's offset, its stored blocks, and those that are still living
    bases: np.ndarray
    ring: np.ndarray  # the latest `max_step` rows again, at full width and padded with -inf


@_compiled
def _aligned(size: int) -> np.ndarray:
    """Uninitialised floats that start on a cache line."""
    raw = np.empty(size + 16, np.float32)
    skip = (-np.int64(raw.ctypes.data) % 64) // 4
    return raw[skip : skip + size]


@_compiled
def _workspace(size: int, channels: int, columns: int) -> tuple[np.ndarray, ...]:
    """An empty `ValueTable.ring`, and the two arrays that `_lay_out` writes to."""
    width = (columns // LANES + 1 + -(-size // LANES)) * LANES
    ring = _aligned(size * (width + LANES)).reshape(size, width + LANES)
    ring[:] = -np.inf
    sums = _aligned(width * (channels * size + 2)).reshape(-1, channels * size + 2, LANES)
    sums[:] = 0.0
    return ring, sums, np.zeros((3, width), np.float32)


@_compiled
def _room(size: int, band: np.ndarray, width: int) -> int:
    """The most values that a sweep of this band stores."""
    room, spill = width, -(-size // LANES)
    for i in range(1, len(band)):
        room += band[i, 1] - band[max(i - size, 0), 0] + (2 + spill) * LANES
    return room


@_compiled
def _coefficients(template: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By row and channel, what each term multiplies its partial sum by. It serves all curves."""
    (channels, cells), (size, terms) = template.shape, weights.shape
    coefs = np.zeros((cells + 1, channels, terms), np.float32)
    for i in range(1, cells + 1):
        for c in range(channels):
            for u in range(max(size - i, 0), size):
                value = np.float32(template[c, i - size + u])
                for k in range(terms):
                    coefs[i, c, k] += value * weights[u, k]
    return coefs


@_compiled
def _tails(q: np.ndarray, out: np.ndarray) -> None:
    """The norms of the positive and the negative part of q from each column to the end.

    By Cauchy-Schwarz their products with the template's bound what a path can still gain.
    """
    up = down = 0.0
    for j in range(q.shape[1] - 1, -1, -1):
        for c in range(q.shape[0]):
            up += max(q[c, j], 0.0) ** 2
            down += min(q[c, j], 0.0) ** 2
        out[0, j], out[1, j] = up, down
    for part in range(2):
        for j in range(q.shape[1]):
            out[part, j] = np.sqrt(out[part, j])


@_compiled
def _lay_out(q: np.ndarray, size: int, scratch: np.ndarray, sums: np.ndarray) -> None:
    """Write, block by block, each channel's partial sums S_1..S_size and then the two tails."""
    channels, cells = q.shape
    _tails(q, scratch)
    for c in range(channels):
        for j in range(cells):
            scratch[2, j] = q[c, j]
        for block in range(cells // LANES + 1):
            j = block * LANES
            for lane in range(LANES):
                sums[block, c * size, lane] = scratch[2, np.uint64(j + lane)]
            for v in range(1, size):
                k = np.uint64(c * size + v)
                for lane in range(LANES):
                    before = sums[block, k - np.uint64(1), lane]
                    sums[block, k, lane] = before + scratch[2, np.uint64(j + v + lane)]
    for block in range(cells // LANES + 1):
        for part in range(2):
            for lane in range(LANES):
                value = scratch[part, np.uint64(block * LANES + lane)]
                sums[block, channels * size + part, lane] = value


@_compiled
def band_round(guide: np.ndarray, radius: int, limits: np.ndarray, band: np.ndarray) -> None:
    """The columns within `radius` cells of the guide, across or along, and inside the limits."""
    cells = len(guide) - 1
    for i in range(cells + 1):
        lo = min(guide[i] * cells - radius, guide[max(i - radius, 0)] * cells)
        hi = max(guide[i] * cells + radius, guide[min(i + radius, cells)] * cells)
        band[i, 0] = min(max(int(lo + 0.5), limits[i, 0]), limits[i, 1])
        band[i, 1] = max(min(int(hi + 0.5), limits[i, 1]), limits[i, 0])


@_compiled
def _first_row(edges: np.ndarray, band: np.ndarray, table: ValueTable) -> int:
    """Write where a path may start in row 0. Returns the number of values stored."""
    values, rows, bases, ring = table
    last = band[0, 1] // LANES if edges.size else 0
    for j in range((last + 1) * LANES):
        value = 0.0 if j == 0 else -np.inf
        if edges.size:
            value = edges[ENTER_COLUMN, j] if band[0, 0] <= j <= band[0, 1] else -np.inf
        values[j] = ring[0, j] = value
    rows[0, _OFFSET] = rows[0, _FIRST] = rows[0, _FIRST_LIVING] = bases[0] = 0
    rows[0, _LAST] = rows[0, _LAST_LIVING] = last
    return (last + 1) * LANES


@_compiled
def _sweep(
    steps: Any, gains: Gains, costs: Any, band: np.ndarray, floor: float, table: ValueTable
) -> int:
    """Fill the table inside the band, skipping blocks that cannot reach `floor`.

    Returns the number of blocks computed.
    """
    (coefs, tails, sums, edges), (values, rows, bases, ring) = gains, table
    size, spill = len(steps), -(-len(steps) // LANES)
    cells = len(band) - 1
    used = _first_row(edges, band, table)
    base, work, slot = 0.0, 0, 0
    for i in range(1, cells + size + 1):  # the rows past the end only clear the ring
        slot = slot + 1 if slot + 1 < size else 0
        enters = edges.size > 0 and i <= cells and band[i, 0] == 0
        first, last = (0, 0) if enters else (NO_BLOCK, -1)
        if i <= cells:
            for a in range(1, size + 1):
                source = np.uint64(max(i - a, 0))
                first = min(first, rows[source, _FIRST_LIVING])
                last = max(last, rows[source, _LAST_LIVING])
            last = min(last, band[i, 1] // LANES)
        offset, living = 0, (NO_BLOCK, -1)
        if first <= last:
            offset = used - first * LANES
            row = RowExtent(i, slot, first, last, band[i, 0], band[i, 1], offset)
            bound = Bound(tails[0, i], tails[1, i], np.float32(floor - base))
            living = update_row(steps, ring, values, coefs, sums, costs, row, bound)  # type: ignore[call-arg]
            if enters:
                ring[slot, 0] = values[offset] = edges[ENTER_ROW, i] - base
                living = (0, max(living[1], 0))
            work += last - first + 1
            last += spill
            used = offset + (last + 1) * LANES
        else:
            first, last = NO_BLOCK, -1
        if i >= size:  # clear what the slot's previous row left outside this one
            old_first, old_last = rows[i - size, _FIRST], rows[i - size, _LAST]
            for block in range(old_first, min(old_last + 1, first)):
                for lane in range(LANES):
                    ring[slot, np.uint64(block * LANES + lane)] = -np.inf
            for block in range(max(last + 1, old_first), old_last + 1):
                for lane in range(LANES):
                    ring[slot, np.uint64(block * LANES + lane)] = -np.inf
        if i > cells:
            continue
        rows[i, _OFFSET], rows[i, _FIRST], rows[i, _LAST] = offset, first, last
        rows[i, _FIRST_LIVING], rows[i, _LAST_LIVING] = living
        bases[i] = base
        if i % _REBASE == 0 and living[1] >= 0:
            top = np.float32(-np.inf)
            for j in range(first * LANES, (last + 1) * LANES):
                top = max(top, ring[slot, j])
            base += float(top)
            for k in range(i - size + 1, i + 1):
                for j in range(rows[k, _FIRST] * LANES, (rows[k, _LAST] + 1) * LANES):
                    ring[k % size, np.uint64(j)] -= top
    return work


@_compiled
def _way_out(edges: np.ndarray, table: ValueTable) -> tuple[int, int, float, float]:
    """The row and column where the best path leaves, what `edges` adds there, and the path's whole
    value. The last two are -inf if no path leaves."""
    values, rows, bases, _ = table
    cells = len(rows) - 1
    best, found = -np.inf, (cells, cells, -np.inf, -np.inf)
    for k in range(2 * cells if edges.size else 1):  # outward from the corner
        i, j = (cells - (k + 1) // 2, cells) if k % 2 else (cells, cells - k // 2)
        if rows[i, _FIRST] <= j // LANES <= rows[i, _LAST]:
            worth = 0.0
            if edges.size:
                worth = edges[LEAVE_ROW, i] if k % 2 else edges[LEAVE_COLUMN, j]
            total = bases[i] + values[rows[i, _OFFSET] + j] + worth
            if total > best:
                best, found = total, (i, j, worth, total)
    return found


@_compiled
def _backtrack(
    terms: Terms, gains: Gains, costs: Any, table: ValueTable, way_out: Any, warp: np.ndarray
) -> float:
    """Write the best path to `way_out` into `warp`. Returns its value, or -inf if there is none.

    No argmax is stored. The first move that explains a cell to within rounding is taken, so
    ties break toward the diagonal. An empty `warp` asks only for the value, in float32.
    """
    all_a, all_b, start, partial, _ = terms
    (coefs, _, sums, edges), (values, rows, bases, _) = gains, table
    channels = coefs.shape[1]
    size = (sums.shape[1] - 2) // channels
    cells = len(warp) - 1
    last_row, last_column, value, whole = way_out
    if value == -np.inf or not len(warp):
        return whole
    i, j = last_row, last_column
    while i > 0 and j > 0:
        here = values[rows[i, _OFFSET] + j]
        enough = bases[i] + here - 2e-7 * abs(here)
        best, best_gain, move = -np.inf, np.float32(0.0), 0
        for m in range(len(all_a)):
            if all_a[m] > i or all_b[m] > j:
                continue
            row, column = np.uint64(i - all_a[m]), j - all_b[m]
            block, lane = column // LANES, np.uint64(column % LANES)
            if block < rows[row, _FIRST] or block > rows[row, _LAST]:
                continue
            gain = np.float32(0.0) if costs is None else -costs[m]
            for c in range(1 if costs is None else channels):
                for k in range(np.uint64(start[m]), np.uint64(start[m + 1])):
                    s = sums[np.uint64(block), np.uint64(c * size + partial[k]), lane]
                    gain += coefs[np.uint64(i), c, k] * s
            total = bases[row] + values[np.uint64(rows[row, _OFFSET] + column)] + gain
            if total > best:
                best, best_gain, move = total, gain, m
                if total >= enough:
                    break
        slope = all_b[move] / all_a[move]
        for u in range(all_a[move]):
            warp[i - u] = (j - u * slope) / cells
        i, j, value = i - all_a[move], j - all_b[move], value + float(best_gain)
    warp[i] = j / cells
    if edges.size:  # outside the curve, the warp goes on at its mean slope
        value += edges[ENTER_ROW, i] if i else edges[ENTER_COLUMN, j]
        slope = (last_column - j) / (last_row - i)
        for u in range(cells + 1):
            if u < i or u > last_row:
                warp[u] = (j + (u - i) * slope) / cells
    return value


@_compiled
def _touches(warp: np.ndarray, band: np.ndarray, limits: np.ndarray) -> bool:
    """Whether more than 1% of the path runs along an edge of the band that could be moved."""
    cells, count = len(warp) - 1, 0
    for i in range(cells + 1):
        j = min(max(warp[i], 0.0), 1.0) * cells
        count += (j < band[i, 0] + 0.5) & (band[i, 0] > limits[i, 0])
        count += (j > band[i, 1] - 0.5) & (band[i, 1] < limits[i, 1])
    return 100 * count > cells


@_compiled
def search(
    steps: Any,
    terms: Any,
    costs: Any,
    limits: np.ndarray,
    edges: np.ndarray,
    template: np.ndarray,
    q: np.ndarray,
    radius: int,
    widen: bool,
    warps: np.ndarray,
    values: np.ndarray,
) -> int:
    """Align each SRVF in `q` (n, channels, N) to the template, in place.

    The first five arguments state the problem; `terms` is a plain tuple, which is quicker to pass.
    With a radius, `warps` holds the guides on entry and a band round each is searched. With
    none the search is exact, and `values` holds on entry what a known path of each is worth.
    If `warps` has no columns, only the values are found. Returns the number of blocks computed.
    """
    size, (channels, cells) = len(steps), template.shape
    ring, sums, scratch = _workspace(size, channels, cells)
    tails = np.zeros((2, cells + 1), np.float32)
    _tails(template, tails)
    named = Terms(*terms)
    coefs = _coefficients(template, named.weights)
    rows, bases = np.empty((cells + 1, 5), np.int64), np.empty(cells + 1)
    band, stored, work = limits.copy(), _aligned(0), 0
    for n in range(len(q)):
        _lay_out(q[n], size, scratch, sums)
        norm = tails[0, 0] ** 2 + tails[1, 0] ** 2 + scratch[0, 0] ** 2 + scratch[1, 0] ** 2
        gains = Gains(coefs, tails, sums, edges[n])
        identity = edges[n, ENTER_ROW, 0] + edges[n, LEAVE_ROW, cells] if edges.size else 0.0
        for c in range(channels):
            for j in range(cells):
                identity += template[c, j] * q[n, c, j]
        floor = max(identity, values[n]) - 1e-4 * norm - 1e-30
        if radius or edges.size:  # the bound holds only for paths from corner to corner
            floor = -np.inf
        reach, widenings = radius, _WIDENINGS if widen else 0
        while True:
            if radius:
                band_round(warps[n], reach, limits, band)
            room = _room(size, band, scratch.shape[1])
            if room > len(stored):
                stored = _aligned(room + (room // 4 if radius else 0))
            table = ValueTable(stored, rows, bases, ring)
            work += _sweep(steps, gains, costs, band, floor, table)
            way_out = _way_out(gains.edges, table)
            values[n] = _backtrack(named, gains, costs, table, way_out, warps[n])
            if values[n] == -np.inf:  # no path: the guide is steeper than any move
                if floor == -np.inf and (reach > cells or not radius):
                    raise InputError("The curves hold values that are too large to align.")
                floor, reach = -np.inf, 2 * reach
            elif widenings and _touches(warps[n], band, limits):
                reach, widenings = 2 * reach, widenings - 1
            else:
                break
        if values[n] <= identity + 2e-7 * norm:
            values[n] = identity
            for i in range(warps.shape[1]):
                warps[n, i] = i / cells
    return work


@_compiled
def scan(
    steps: Any, terms: Any, costs: Any, edges: np.ndarray, template: np.ndarray, q: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The paths of a short template through a long `q` (channels, columns), as (paths, N + 1)
    columns, and their values. They run from the first row to the last, and each is the best that
    ends near it."""
    size, (channels, cells), columns = len(steps), template.shape, q.shape[1]
    ring, sums, scratch = _workspace(size, channels, columns)
    _lay_out(q, size, scratch, sums)
    named, band = Terms(*terms), np.zeros((cells + 1, 2), np.int64)
    band[:, 1] = columns
    tails = np.zeros((2, cells + 1), np.float32)  # no cell is skipped, so none is needed
    gains = Gains(_coefficients(template, named.weights), tails, sums, edges)
    rows, bases = np.empty((cells + 1, 5), np.int64), np.empty(cells + 1)
    table = ValueTable(_aligned(_room(size, band, scratch.shape[1])), rows, bases, ring)
    _sweep(steps, gains, costs, band, -np.inf, table)
    totals = (
        table.values[rows[cells, _OFFSET] :][: columns + 1] + edges[LEAVE_COLUMN, : columns + 1]
    )
    near = max(cells // _PATHS_A_TEMPLATE, 1)
    paths, values = np.empty((columns // near + 1, cells + 1)), np.empty(columns // near + 1)
    count = 0
    for j in range(columns + 1):
        if totals[j] > -np.inf and _is_first_maximum(totals, j, near):
            way_out = cells, j, edges[LEAVE_COLUMN, j], 0.0
            values[count] = _backtrack(named, gains, costs, table, way_out, paths[count])
            count += 1
    return paths[:count] * cells, values[:count]


@_compiled
def _is_first_maximum(values: np.ndarray, j: int, radius: int) -> bool:
    for k in range(1, radius + 1):
        if (j >= k and values[j - k] >= values[j]) or values[min(j + k, len(values) - 1)] > values[
            j
        ]:
            return False
    return True
