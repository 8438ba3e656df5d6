"""The one search kernel: dynamic programming over a band of the (N + 1) x (N + 1) lattice.

E(i, j) is the largest inner product, times N, of the template's first i cells with the curve's
first j. The vector code and its callers share this file because Numba's cache does not notice an
edit to a callee in another one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from ernbench.geometry.dp.moves import moves

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
_REBASE = 256  # rows between subtractions of the running best, which keep float32 precise
_EMPTY = 1 << 40  # the first block of a row that has none
_WIDENINGS = 2

_jit = njit(cache=True, nogil=True, error_model="numpy")


class Vectors:
    """Portable LLVM operations on one native register of floats."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder
        self.type = ir.VectorType(ir.FloatType(), LANES)
        self.dead = ir.Constant(self.type, [float("-inf")] * LANES)

    @staticmethod
    def indices(values: Any) -> ir.Constant:
        return ir.Constant(ir.VectorType(ir.IntType(32), LANES), list(values))

    def at(self, pointer: Any, index: Any) -> Any:
        return self.builder.gep(pointer, [_int(index) if isinstance(index, int) else index])

    def blocks(self, floats: Any) -> Any:
        return self.builder.bitcast(floats, self.type.as_pointer())

    def load(self, pointer: Any, index: Any) -> Any:
        return self.builder.load(self.at(pointer, index), align=4)

    def splat(self, scalar: Any) -> Any:
        blank = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
        first = self.builder.insert_element(blank, scalar, _int(0))
        return self.builder.shuffle_vector(first, blank, self.indices([0] * LANES))

    def multiply_add(self, x: Any, y: Any, z: Any) -> Any:
        kind = ir.FunctionType(self.type, [self.type] * 3)
        name = f"llvm.fmuladd.v{LANES}f32"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, [x, y, z])

    def largest(self, values: list[Any]) -> Any:
        if len(values) == 1:
            return values[0]
        x, y = self.largest(values[: len(values) // 2]), self.largest(values[len(values) // 2 :])
        return self.builder.select(self.builder.fcmp_ordered(">", x, y), x, y)

    def shifted(self, recent: list[Any], by: int) -> Any:
        """The newest block of `recent` as seen from `by` columns further right."""
        whole, rest = divmod(by, LANES)
        if rest == 0:
            return recent[whole]
        lanes = self.indices(range(LANES - rest, 2 * LANES - rest))
        return self.builder.shuffle_vector(recent[whole + 1], recent[whole], lanes)


def _int(value: int) -> ir.Constant:
    return ir.Constant(ir.IntType(64), value)


@intrinsic
def _update_row(
    _typing: Any, steps: Any, ring: Any, table: Any, coefs: Any, sums: Any, costs: Any,
    where: Any, bound: Any,
) -> Any:  # fmt: skip
    """Compute one row of E, and return its first and last block that the bound leaves alive.

    Moves are grouped by b and evaluated at the column where they start, so every load is aligned
    and only the best of each group is shifted to where it ends. The length of the tuple `steps`
    is `max_step`; `costs` of None compiles the case of one channel and no penalty.
    """
    size, plain = steps.count, isinstance(costs, types.NoneType)
    plan = moves(size)

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        v = Vectors(builder)
        ring, table, coefs, sums = (
            context.make_array(signature.args[k])(context, builder, args[k]) for k in range(1, 5)
        )
        row, slot, first, last, lo, hi, offset = cgutils.unpack_tuple(builder, args[6])
        up, down, floor = map(v.splat, cgutils.unpack_tuple(builder, args[7]))
        channels = _int(1) if plain else builder.extract_value(coefs.shape, 1)
        terms = _int(len(plan.partial))
        row_coefs = v.at(coefs.data, builder.mul(builder.mul(row, channels), terms))
        per_block = builder.add(builder.mul(channels, _int(size)), _int(2))
        stored = v.blocks(v.at(table.data, offset))
        ring_stride = builder.extract_value(ring.shape, 1)
        rows = [  # rows[a] is row i - a; row i overwrites row i - max_step
            v.blocks(v.at(ring.data, builder.mul(ring_stride, builder.select(
                builder.icmp_signed("<", slot, _int(a)),
                builder.add(slot, _int(size - a)), builder.sub(slot, _int(a)),
            ))))
            for a in range(size + 1)
        ]  # fmt: skip
        carried = {
            b: [cgutils.alloca_once_value(builder, v.dead) for _ in range(-(-b // LANES))]
            for b in range(1, size + 1)
        }
        alive = [cgutils.alloca_once_value(builder, _int(x)) for x in (_EMPTY, -1)]

        def narrow(value: Any) -> Any:
            return v.splat(builder.trunc(value, ir.IntType(32)))

        def best_of_group(b: int, block: Any) -> Any:
            group = [int(m) for m in np.flatnonzero(plan.b == b)]
            totals = []
            for m in group:
                total = v.load(rows[plan.a[m]], block)
                if not plain:
                    penalties = context.make_array(signature.args[5])(context, builder, args[5])
                    total = builder.fsub(total, v.splat(v.load(penalties.data, m)))
                totals.append(cgutils.alloca_once_value(builder, total))

            def add_channel(channel: Any) -> None:
                gains = v.at(row_coefs, builder.mul(channel, terms))
                skip = builder.add(builder.mul(block, per_block), builder.mul(channel, _int(size)))
                partial = v.at(v.blocks(sums.data), skip)
                for m, cell in zip(group, totals, strict=True):
                    total = builder.load(cell)
                    for k in range(plan.start[m], plan.start[m + 1]):
                        s = v.load(partial, int(plan.partial[k]))
                        total = v.multiply_add(v.splat(v.load(gains, k)), s, total)
                    builder.store(total, cell)

            if plain:
                add_channel(_int(0))
            else:
                with cgutils.for_range(builder, channels) as loop:
                    add_channel(loop.index)
            return v.largest([builder.load(cell) for cell in totals])

        def finish(block: Any, has_sources: bool) -> None:
            arrivals: list[Any] = []
            for b, cells in reversed(carried.items()):
                best = best_of_group(b, block) if has_sources else v.dead
                recent = [best] + [builder.load(cell) for cell in cells]
                arrivals = [v.largest([*arrivals, v.shifted(recent, b)])]
                for value, cell in zip(recent, cells, strict=False):
                    builder.store(value, cell)
            past_lo = narrow(builder.sub(builder.mul(block, _int(LANES)), lo))
            past_lo = builder.add(past_lo, v.indices(range(LANES)))
            inside = builder.icmp_unsigned("<=", past_lo, narrow(builder.sub(hi, lo)))
            value = builder.select(inside, arrivals[0], v.dead)
            builder.store(value, v.at(rows[0], block), align=4)
            builder.store(value, v.at(stored, block), align=4)
            tails = v.at(v.blocks(sums.data), builder.mul(builder.add(block, _int(1)), per_block))
            hope = v.multiply_add(down, v.load(tails, -1), value)
            hope = v.multiply_add(up, v.load(tails, -2), hope)
            lanes = builder.bitcast(builder.fcmp_ordered(">", hope, floor), ir.IntType(LANES))
            lives = builder.icmp_unsigned("!=", lanes, ir.Constant(lanes.type, 0))
            low, high = (builder.load(cell) for cell in alive)
            earliest = builder.and_(lives, builder.icmp_signed("<", block, low))
            builder.store(builder.select(earliest, block, low), alive[0])
            builder.store(builder.select(lives, block, high), alive[1])

        end = builder.add(last, _int(1))
        with cgutils.for_range(builder, end, start=first) as loop:
            finish(loop.index, True)
        for extra in range(len(carried[size])):
            finish(builder.add(end, _int(extra)), False)
        found = [builder.load(cell) for cell in alive]
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(types.int64, 2)(
        steps, ring, table, coefs, sums, costs, where, bound
    ), emit


@_jit
def _aligned(size: int) -> np.ndarray:
    """Uninitialised floats that start on a cache line."""
    raw = np.empty(size + 16, np.float32)
    skip = (-np.int64(raw.ctypes.data) % 64) // 4
    return raw[skip : skip + size]


@_jit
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


@_jit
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


@_jit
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


@_jit
def _band(guide: np.ndarray, radius: int, limits: np.ndarray, band: np.ndarray) -> None:
    """The columns within `radius` cells of the guide, across or along, and inside the limits."""
    cells = len(guide) - 1
    for i in range(cells + 1):
        lo = min(guide[i] * cells - radius, guide[max(i - radius, 0)] * cells)
        hi = max(guide[i] * cells + radius, guide[min(i + radius, cells)] * cells)
        band[i, 0] = min(max(int(lo + 0.5), limits[i, 0]), limits[i, 1])
        band[i, 1] = max(min(int(hi + 0.5), limits[i, 1]), limits[i, 0])


@_jit
def _sweep(
    steps: Any, coefs: np.ndarray, costs: Any, tails: np.ndarray, sums: np.ndarray,
    band: np.ndarray, floor: float, ring: np.ndarray, table: np.ndarray, rows: np.ndarray,
    bases: np.ndarray,
) -> int:  # fmt: skip
    """Fill the table inside the band, skipping blocks that cannot reach `floor`.

    `rows[i]` gets row i's offset in the table, its first and last stored block, and its first
    and last live block. E(i, j) is the stored value plus `bases[i]`. Returns the blocks computed.
    """
    size, spill = len(steps), -(-len(steps) // LANES)
    cells = len(band) - 1
    for j in range(LANES):
        table[j] = -np.inf
    table[0] = ring[0, 0] = 0.0
    for k in range(5):
        rows[0, k] = 0
    base = bases[0] = 0.0
    used, work, slot = LANES, 0, 0
    for i in range(1, cells + size + 1):  # the rows past the end only clear the ring
        slot = slot + 1 if slot + 1 < size else 0
        first, last = _EMPTY, -1
        if i <= cells:
            for a in range(1, size + 1):
                source = np.uint64(max(i - a, 0))
                first, last = min(first, rows[source, 3]), max(last, rows[source, 4])
            last = min(last, band[i, 1] // LANES)
        offset, live = 0, (_EMPTY, -1)
        if first <= last:
            offset = used - first * LANES
            where = (i, slot, first, last, band[i, 0], band[i, 1], offset)
            bound = (tails[0, i], tails[1, i], np.float32(floor - base))
            live = _update_row(steps, ring, table, coefs, sums, costs, where, bound)
            work += last - first + 1
            last += spill
            used = offset + (last + 1) * LANES
        else:
            first, last = _EMPTY, -1
        if i >= size:  # what the slot's previous row left outside this one
            for block in range(rows[i - size, 1], min(rows[i - size, 2] + 1, first)):
                for lane in range(LANES):
                    ring[slot, np.uint64(block * LANES + lane)] = -np.inf
            for block in range(max(last + 1, rows[i - size, 1]), rows[i - size, 2] + 1):
                for lane in range(LANES):
                    ring[slot, np.uint64(block * LANES + lane)] = -np.inf
        if i > cells:
            continue
        rows[i, 0], rows[i, 1], rows[i, 2] = offset, first, last
        rows[i, 3], rows[i, 4] = live
        bases[i] = base
        if i % _REBASE == 0 and live[1] >= 0:
            top = np.float32(-np.inf)
            for j in range(first * LANES, (last + 1) * LANES):
                top = max(top, ring[slot, j])
            base += float(top)
            for k in range(i - size + 1, i + 1):
                for j in range(rows[k, 1] * LANES, (rows[k, 2] + 1) * LANES):
                    ring[k % size, np.uint64(j)] -= top
    return work


@_jit
def _backtrack(
    plan: Any, coefs: np.ndarray, costs: Any, sums: np.ndarray, table: np.ndarray,
    rows: np.ndarray, bases: np.ndarray, warp: np.ndarray,
) -> float:  # fmt: skip
    """Write the best path into `warp` and return its value, or -inf where there is no path.

    No argmax is stored. The first move that explains a cell to within rounding is taken, so
    ties break toward the diagonal.
    """
    rises, runs, start, partial, _ = plan
    channels = coefs.shape[1]
    size = (sums.shape[1] - 2) // channels
    i = j = cells = len(warp) - 1
    if not rows[i, 1] <= j // LANES <= rows[i, 2] or table[rows[i, 0] + j] == -np.inf:
        return -np.inf
    value = 0.0
    while i > 0:
        here = table[rows[i, 0] + j]
        enough = bases[i] + here - 2e-7 * abs(here)
        best, best_gain, move = -np.inf, np.float32(0.0), 0
        for m in range(len(rises)):
            if rises[m] > i or runs[m] > j:
                continue
            row, column = np.uint64(i - rises[m]), j - runs[m]
            block, lane = column // LANES, np.uint64(column % LANES)
            if block < rows[row, 1] or block > rows[row, 2]:
                continue
            gain = np.float32(0.0) if costs is None else -costs[m]
            for c in range(1 if costs is None else channels):
                for k in range(np.uint64(start[m]), np.uint64(start[m + 1])):
                    s = sums[np.uint64(block), np.uint64(c * size + partial[k]), lane]
                    gain += coefs[np.uint64(i), c, k] * s
            total = bases[row] + table[np.uint64(rows[row, 0] + column)] + gain
            if total > best:
                best, best_gain, move = total, gain, m
                if total >= enough:
                    break
        slope = runs[move] / rises[move]
        for u in range(rises[move]):
            warp[i - u] = (j - u * slope) / cells
        i, j, value = i - rises[move], j - runs[move], value + float(best_gain)
    warp[0] = 0.0
    return value


@_jit
def _touches(warp: np.ndarray, band: np.ndarray, limits: np.ndarray) -> bool:
    """Whether more than 1% of the path runs along an edge of the band that could be moved."""
    cells, count = len(warp) - 1, 0
    for i in range(cells + 1):
        j = warp[i] * cells
        count += (j < band[i, 0] + 0.5) & (band[i, 0] > limits[i, 0])
        count += (j > band[i, 1] - 0.5) & (band[i, 1] < limits[i, 1])
    return 100 * count > cells


@_jit
def search(
    steps: Any, plan: Any, template: np.ndarray, costs: Any, q: np.ndarray,
    shift: int, radius: int, widen: bool, warps: np.ndarray, values: np.ndarray,
) -> int:  # fmt: skip
    """Align each SRVF in `q` (n, channels, N) to the template, in place.

    With a radius, `warps` holds the guides on entry and a band round each is searched. With
    none the search is exact, and `values` holds on entry what a known path of each is worth.
    No path strays more than `shift` cells from the diagonal. Returns the blocks computed.
    """
    size, (channels, cells) = len(steps), template.shape
    spill = -(-size // LANES)
    width = (cells // LANES + 1 + spill) * LANES
    ring = _aligned(size * (width + LANES)).reshape(size, width + LANES)
    ring[:] = -np.inf
    sums = _aligned(width * (channels * size + 2)).reshape(-1, channels * size + 2, LANES)
    sums[:] = 0.0
    scratch, tails = np.zeros((3, width), np.float32), np.zeros((2, cells + 1), np.float32)
    _tails(template, tails)
    coefs = _coefficients(template, plan[4])
    rows, bases = np.empty((cells + 1, 5), np.int64), np.empty(cells + 1)
    limits = np.empty((cells + 1, 2), np.int64)
    for i in range(cells + 1):
        limits[i, 0] = max(-(-i // size), cells - size * (cells - i), i - shift)
        limits[i, 1] = min(size * i, cells + (i - cells) // size, i + shift)
    band, table, work = limits.copy(), _aligned(0), 0
    for n in range(len(q)):
        _lay_out(q[n], size, scratch, sums)
        norm = tails[0, 0] ** 2 + tails[1, 0] ** 2 + scratch[0, 0] ** 2 + scratch[1, 0] ** 2
        identity = 0.0
        for c in range(channels):
            for j in range(cells):
                identity += template[c, j] * q[n, c, j]
        floor = -np.inf if radius else max(identity, values[n]) - 1e-4 * norm - 1e-30
        reach, widenings = radius, _WIDENINGS if widen else 0
        while True:
            if radius:
                _band(warps[n], reach, limits, band)
            room = LANES
            for i in range(1, cells + 1):
                room += band[i, 1] - band[max(i - size, 0), 0] + (2 + spill) * LANES
            if room > len(table):
                table = _aligned(room + (room // 4 if radius else 0))
            work += _sweep(steps, coefs, costs, tails, sums, band, floor, ring, table, rows, bases)
            values[n] = _backtrack(plan, coefs, costs, sums, table, rows, bases, warps[n])
            if values[n] == -np.inf:  # no path: the guide is steeper than any move
                if floor == -np.inf and (reach > cells or not radius):
                    raise ValueError("The curves hold values that are too large to align.")
                floor, reach = -np.inf, 2 * reach
            elif widenings and _touches(warps[n], band, limits):
                reach, widenings = 2 * reach, widenings - 1
            else:
                break
        if values[n] <= identity + 2e-7 * norm:
            values[n] = identity
            for i in range(cells + 1):
                warps[n, i] = i / cells
    return work
