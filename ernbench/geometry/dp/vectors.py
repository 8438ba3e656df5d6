"""Portable LLVM operations on vectors of floats. Nothing here knows about the search."""

from typing import Any

from llvmlite import ir
from numba import config
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features

_ASKED = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = get_host_cpu_features() if _ASKED is None else _ASKED
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
# AVX2 has only 16 registers, and needs an instruction of its own to load each coefficient.
IS_CRAMPED = LANES == 8


def integer(value: int) -> ir.Constant:
    return ir.Constant(ir.IntType(64), value)


class _VolatileLoad(ir.LoadInstr):
    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("load ", "load volatile ", 1)


class _VolatileStore(ir.StoreInstr):
    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("store ", "store volatile ", 1)


class Vectors:
    """Emits operations on blocks: as many floats as fill one of this CPU's registers."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder
        self.type = ir.VectorType(ir.FloatType(), LANES)
        self.minus_infinity = ir.Constant(self.type, [float("-inf")] * LANES)

    @staticmethod
    def indices(values: Any) -> ir.Constant:
        return ir.Constant(ir.VectorType(ir.IntType(32), LANES), list(values))

    def at(self, pointer: Any, index: Any) -> Any:
        return self.builder.gep(pointer, [integer(index) if isinstance(index, int) else index])

    def blocks(self, floats: Any) -> Any:
        return self.builder.bitcast(floats, self.type.as_pointer())

    def load(self, pointer: Any, index: Any) -> Any:
        return self.builder.load(self.at(pointer, index), align=4)

    def load_here(self, pointer: Any, index: Any) -> Any:
        """A load that LLVM must leave where it is, and must not share with another."""
        loaded = self.load(pointer, index)
        if IS_CRAMPED:
            loaded.__class__ = _VolatileLoad
        return loaded

    def finish_here(self, value: Any, place: Any) -> None:
        """Store a value, which LLVM must then have computed by this point."""
        stored = self.builder.store(value, place)
        if IS_CRAMPED:
            stored.__class__ = _VolatileStore

    def splat(self, scalar: Any) -> Any:
        blank = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
        first = self.builder.insert_element(blank, scalar, integer(0))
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

    def within(self, block: Any, first: Any, last: Any) -> Any:
        """For each lane of this block, whether its column lies from `first` to `last`."""
        builder = self.builder

        def in_lanes(value: Any) -> Any:
            return self.splat(builder.trunc(value, ir.IntType(32)))

        past_first = in_lanes(builder.sub(builder.mul(block, integer(LANES)), first))
        past_first = builder.add(past_first, self.indices(range(LANES)))
        return builder.icmp_unsigned("<=", past_first, in_lanes(builder.sub(last, first)))

    def any_above(self, values: Any, floor: Any) -> Any:
        above = self.builder.fcmp_ordered(">", values, floor)
        lanes = self.builder.bitcast(above, ir.IntType(LANES))
        return self.builder.icmp_unsigned("!=", lanes, ir.Constant(lanes.type, 0))

    def variable(self, value: Any) -> Any:
        """A place that can be stored to in a loop. LLVM keeps it in a register."""
        return cgutils.alloca_once_value(self.builder, value)
