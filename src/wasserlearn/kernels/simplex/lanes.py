"""Four float64 values handled as one, for loops that are too short for the compiler to vectorise.

LLVM lowers these operations to whatever vector instructions the processor has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 4
TAG_MASK = 2**24 - 1

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(operation, _Lanes, _Lanes)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), _FLOATS.as_pointer())


def _shuffled(builder: Any, values: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(values, values, ir.VectorType(ir.IntType(32), LANES)(order))


def _repeated(builder: Any, kind: Any, value: Any) -> Any:
    first = builder.insert_element(kind(None), value, ir.IntType(32)(0))
    return _shuffled(builder, first, [0] * LANES)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """``array.flat[start : start + 4]`` of a C-contiguous float64 array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=8)

    return _lanes(array, types.intp), build


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    """``array.flat[start : start + 4] = values``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=8)

    return types.none(array, types.intp, _lanes), build


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One value in every lane."""
    return _lanes(types.float64), lambda _, builder, __, args: _repeated(builder, _FLOATS, *args)


@intrinsic
def lesser(typing: Any, a: Any, b: Any) -> Any:
    """The smaller value in each lane."""
    return _lanes(_lanes, _lanes), lambda _, builder, __, args: _lesser(builder, *args)


@intrinsic
def square_root(typing: Any, values: Any) -> Any:
    """The root of each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f64")
        return builder.call(root, args)

    return _lanes(_lanes), build


@intrinsic
def lowest(typing: Any, values: Any) -> Any:
    """The smallest of the lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        low = args[0]
        for order in ([2, 3, 0, 1], [1, 0, 3, 2]):
            low = _lesser(builder, low, _shuffled(builder, low, order))
        return builder.extract_element(low, ir.IntType(32)(0))

    return types.float64(_lanes), build


@intrinsic
def tagged(typing: Any, values: Any, start: Any) -> Any:
    """Finite values whose last bits are replaced by ``start + lane``.

    They change by parts in a billion, and their minimum then also says where it came from.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        tags = builder.add(_repeated(builder, _BITS, args[1]), _BITS(list(range(LANES))))
        kept = builder.and_(builder.bitcast(args[0], _BITS), _BITS([~TAG_MASK] * LANES))
        return builder.bitcast(builder.or_(kept, tags), _FLOATS)

    return _lanes(_lanes, types.intp), build


@intrinsic
def tag_of(typing: Any, value: Any) -> Any:
    """The tag of one lane's value."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.and_(builder.bitcast(args[0], ir.IntType(64)), ir.IntType(64)(TAG_MASK))

    return types.int64(types.float64), build
