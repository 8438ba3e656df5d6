"""One row of the lattice as vector code, unrolled over the moves by Python loops.

Moves are grouped by b and evaluated at the column where they start. Every load is then aligned,
and only the best of each group has to be shifted to the column where it ends.

Left to itself, LLVM would put off every maximum to the end of a block and run out of registers.
`load_here` and `finish_here` prevent that where registers are few.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ernbench.geometry.dp.terms import terms_of
from ernbench.geometry.dp.vectors import IS_CRAMPED, LANES, Vectors, integer

NO_BLOCK = 1 << 40  # the first block of a row that has none
_TOTALS = 10  # that are summed side by side, which leaves a few of 16 registers free
_IN_PAIRS_FROM = 6  # the `max_step` from which loading the coefficients takes most of the time


class RowExtent(NamedTuple):
    """Which row to compute, and where it goes."""

    number: int
    slot: int  # its place in the ring of recent rows
    first_block: int
    last_block: int
    first_column: int  # the band; cells outside it become -inf
    last_column: int
    offset: int  # of its column 0 in the table


class Bound(NamedTuple):
    """A cell lives if its value, plus all that the rest of a path could gain, passes `floor`."""

    positive_tail: np.float32  # the norms of the two parts of what is left of the template
    negative_tail: np.float32
    floor: np.float32


@intrinsic
def update_row(
    _typing: Any,
    steps: Any,
    ring: Any,
    table: Any,
    coefs: Any,
    sums: Any,
    costs: Any,
    row: Any,
    bound: Any,
) -> Any:
    """Compute a row into the ring and the table. Returns its first and last living block.

    `steps` is a tuple as long as `max_step`, which makes that number known while compiling.
    `costs` of None compiles the faster case of one channel and no penalty.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = [
            None if kind == types.none else context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[1:6], args[1:6], strict=True)
        ]
        place = RowExtent(*cgutils.unpack_tuple(builder, args[6]))
        limit = Bound(*cgutils.unpack_tuple(builder, args[7]))
        living = _RowWriter(builder, steps.count, arrays, place, limit).write()
        return context.make_tuple(builder, signature.return_type, living)

    return types.UniTuple(types.int64, 2)(steps, ring, table, coefs, sums, costs, row, bound), emit


class _RowWriter:
    """Emits the code of `update_row`. Its values are LLVM's, and are known only when that runs."""

    def __init__(
        self, builder: Any, max_step: int, arrays: list[Any], row: RowExtent, bound: Bound
    ):
        ring, table, coefs, sums, self.costs = arrays
        self.builder, self.max_step, self.row = builder, max_step, row
        self.v = v = Vectors(builder)
        self.terms = terms_of(max_step)
        self.bound = Bound(*map(v.splat, bound))
        plain = self.costs is None
        self.channels = integer(1) if plain else builder.extract_value(coefs.shape, 1)
        self.term_count = integer(len(self.terms.partial))
        coefs_a_row = builder.mul(self.channels, self.term_count)
        self.coefs = v.at(coefs.data, builder.mul(row.number, coefs_a_row))
        self.sums = v.blocks(sums.data)
        self.sums_a_block = builder.add(builder.mul(self.channels, integer(max_step)), integer(2))
        self.stored = v.blocks(v.at(table.data, row.offset))
        self.rows_above = [self._ring_row(ring, a) for a in range(max_step + 1)]
        # For each b, the best moves from the latest blocks, which may end in the next one.
        self.carried = {
            b: [v.variable(v.minus_infinity) for _ in range(-(-b // LANES))]
            for b in range(1, max_step + 1)
        }
        self.finished = v.variable(v.minus_infinity)
        self.first_living, self.last_living = v.variable(integer(NO_BLOCK)), v.variable(integer(-1))

    def write(self) -> list[Any]:
        builder, first = self.builder, self.row.first_block
        end = builder.add(self.row.last_block, integer(1))
        if IS_CRAMPED and self.max_step >= _IN_PAIRS_FROM:
            rest = builder.sub(end, builder.and_(builder.sub(end, first), integer(1)))
            with cgutils.for_range_slice(builder, first, rest, integer(2)) as (block, _):
                self._write_blocks([block, builder.add(block, integer(1))], moves_start_here=True)
            first = rest
        with cgutils.for_range(builder, end, start=first) as loop:
            self._write_blocks([loop.index], moves_start_here=True)
        for extra in range(len(self.carried[self.max_step])):
            self._write_blocks([builder.add(end, integer(extra))], moves_start_here=False)
        return [builder.load(self.first_living), builder.load(self.last_living)]

    def _ring_row(self, ring: Any, a: int) -> Any:
        """The row that lies a above this one. This row overwrites the one `max_step` above."""
        builder, slot = self.builder, self.row.slot
        wraps = builder.icmp_signed("<", slot, integer(a))
        wrapped = builder.add(slot, integer(self.max_step - a))
        place = builder.select(wraps, wrapped, builder.sub(slot, integer(a)))
        start = builder.mul(builder.extract_value(ring.shape, 1), place)
        return self.v.blocks(self.v.at(ring.data, start))

    def _write_blocks(self, blocks: list[Any], moves_start_here: bool) -> None:
        """One block, or two neighbours that share each coefficient that is loaded."""
        builder, v = self.builder, self.v
        arrivals = [v.minus_infinity] * len(blocks)
        for b, carried in reversed(self.carried.items()):
            bests = self._best_of_group(b, blocks) if moves_start_here else [v.minus_infinity]
            recent = [*map(builder.load, carried)]
            for k, best in enumerate(bests):
                recent = [best, *recent]
                arriving = v.shifted(recent, b)
                arrivals[k] = arriving if b == self.max_step else v.largest([arrivals[k], arriving])
                v.finish_here(arrivals[k], self.finished)
            for value, variable in zip(recent, carried, strict=False):
                builder.store(value, variable)
        for block, arrived in zip(blocks, arrivals, strict=True):
            in_band = v.within(block, self.row.first_column, self.row.last_column)
            value = builder.select(in_band, arrived, v.minus_infinity)
            builder.store(value, v.at(self.rows_above[0], block), align=4)
            builder.store(value, v.at(self.stored, block), align=4)
            self._note_if_living(block, value)

    def _best_of_group(self, b: int, blocks: list[Any]) -> list[Any]:
        """For each block, the best total among the moves with this b that start in it."""
        v, moves = self.v, np.flatnonzero(self.terms.b == b)
        bests: list[list[Any]] = [[] for _ in blocks]
        for batch in np.array_split(moves, -(-len(moves) * len(blocks) // _TOTALS)):
            totals = self._totals(batch.tolist(), blocks).values()
            for best, *variables in zip(bests, *totals, strict=True):
                best[:] = [v.largest([*best, *map(self.builder.load, variables)])]
                v.finish_here(best[0], self.finished)
        return [best for (best,) in bests]

    def _totals(self, moves: list[int], blocks: list[Any]) -> dict[int, list[Any]]:
        """For each move, a variable for each block."""
        builder, v, totals = self.builder, self.v, {}
        for move in moves:
            starts = [v.load_here(self.rows_above[self.terms.a[move]], block) for block in blocks]
            if self.costs is not None:
                cost = v.splat(v.load(self.costs.data, move))
                starts = [builder.fsub(start, cost) for start in starts]
            totals[move] = [*map(v.variable, starts)]
        if self.costs is None:
            self._add_gains(totals, blocks, integer(0))
        else:
            with cgutils.for_range(builder, self.channels) as loop:
                self._add_gains(totals, blocks, loop.index)
        return totals

    def _add_gains(self, totals: dict[int, list[Any]], blocks: list[Any], channel: Any) -> None:
        builder, v, terms = self.builder, self.v, self.terms
        coefs = v.at(self.coefs, builder.mul(channel, self.term_count))
        of_channel = v.at(self.sums, builder.mul(channel, integer(self.max_step)))
        sums = [v.at(of_channel, builder.mul(block, self.sums_a_block)) for block in blocks]
        owners = {term: move for move in totals for term in range(*terms.start[move : move + 2])}
        for index in np.unique(terms.partial[list(owners)]).tolist():
            partial_sums = [v.load_here(own, index) for own in sums]
            for term in (term for term in owners if terms.partial[term] == index):
                coef = v.splat(v.load_here(coefs, term))
                for partial_sum, total in zip(partial_sums, totals[owners[term]], strict=True):
                    builder.store(v.multiply_add(coef, partial_sum, builder.load(total)), total)

    def _note_if_living(self, block: Any, value: Any) -> None:
        """The curve's two tails are the last of a block's sums."""
        builder, v = self.builder, self.v
        next_block = v.at(self.sums, builder.mul(builder.add(block, integer(1)), self.sums_a_block))
        hope = v.multiply_add(self.bound.negative_tail, v.load(next_block, -1), value)
        hope = v.multiply_add(self.bound.positive_tail, v.load(next_block, -2), hope)
        lives = v.any_above(hope, self.bound.floor)
        first, last = builder.load(self.first_living), builder.load(self.last_living)
        earliest = builder.and_(lives, builder.icmp_signed("<", block, first))
        builder.store(builder.select(earliest, block, first), self.first_living)
        builder.store(builder.select(lives, block, last), self.last_living)
