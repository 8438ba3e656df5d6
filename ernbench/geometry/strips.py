"""A strip of 32 numbers as one value in a kernel, so that it stays in vector registers.

Strips add, subtract, multiply and divide, with each other and with plain numbers. LLVM splits them
to fit whichever CPU it compiles for. Nothing checks that a strip lies inside its array.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.extending import intrinsic, models, register_model, type_callable

STRIP = 32
_intrinsic: Any = intrinsic  # callers give no typing context, which mypy cannot know


class _Strip(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Strip({dtype})")


@register_model(_Strip)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Strip) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, STRIP))


def _as(context: Any, builder: Any, value: Any, kind: Any, wanted: _Strip) -> Any:
    """A number in every lane, or a strip in at least its own precision."""
    vector = context.get_value_type(wanted)
    if isinstance(kind, _Strip):
        return value if kind == wanted else builder.fpext(value, vector)
    blank, zero = ir.Constant(vector, ir.Undefined), ir.IntType(32)(0)
    first = builder.insert_element(blank, context.cast(builder, value, kind, wanted.dtype), zero)
    return builder.shuffle_vector(first, blank, ir.VectorType(zero.type, STRIP)(None))


def _define(function: Any, emit: Any) -> None:
    """The result is as precise as the more precise strip. A plain number has no say in that."""

    def result(left: Any, right: Any) -> Any:
        strips = [kind for kind in (left, right) if isinstance(kind, _Strip)]
        return max(strips, key=lambda kind: kind.dtype.bitwidth, default=None)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_as(context, builder, *x, signature.return_type) for x in pairs))

    type_callable(function)(lambda _context: result)
    for kinds in (_Strip, _Strip), (_Strip, types.Number), (types.Number, _Strip):
        lower_builtin(function, *kinds)(lower)


def least(left: Any, right: Any) -> Any:
    """Lane by lane. It exists only in compiled code."""
    raise NotImplementedError


def greatest(left: Any, right: Any) -> Any:
    """Likewise."""
    raise NotImplementedError


_FUSED = ("contract",)
_define(operator.add, lambda builder, x, y: builder.fadd(x, y, flags=_FUSED))
_define(operator.sub, lambda builder, x, y: builder.fsub(x, y, flags=_FUSED))
_define(operator.mul, lambda builder, x, y: builder.fmul(x, y, flags=_FUSED))
_define(operator.truediv, lambda builder, x, y: builder.fdiv(x, y))
_define(least, lambda builder, x, y: builder.select(builder.fcmp_ordered("<", x, y), x, y))
_define(greatest, lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    data = context.make_array(kind)(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    pointer = context.get_value_type(_Strip(kind.dtype)).as_pointer()
    return builder.bitcast(builder.gep(data, [index]), pointer)


@_intrinsic
def load(_typing: Any, array: Any, index: Any) -> Any:
    """The strip that starts at this index of a flattened, contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return (_Strip(array.dtype)(array, index), emit) if array.layout == "C" else None


@_intrinsic
def store(_typing: Any, array: Any, index: Any, strip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    fits = array.layout == "C" and strip.dtype == array.dtype
    return (types.none(array, index, strip), emit) if fits else None


@_intrinsic
def total(_typing: Any, strip: Any) -> Any:
    """The sum of its lanes."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        element = args[0].type.element
        kind = ir.FunctionType(element, [element, args[0].type])
        name = f"llvm.vector.reduce.fadd.v{STRIP}f{strip.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [element(-0.0), args[0]], fastmath=("reassoc", "nsz"))

    return strip.dtype(strip), emit
