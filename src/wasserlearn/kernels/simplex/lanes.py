"""Several numbers handled as one, for loops that the compiler would not vectorise by itself.

Lanes take ``+``, ``-``, ``*`` and ``<``, with other lanes or with a scalar on the right. LLVM
lowers them to whatever vector instructions the processor has. They hold float64 or int32.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

TAG_MASK = 2**24 - 1

# Callers leave out the first argument of an intrinsic, which type checkers cannot know.
intrinsic: Any = extending.intrinsic


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        super().__init__(f"Lanes({dtype}, {count})")
        self.dtype, self.count = dtype, count


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _shuffled(builder: Any, values: Any, order: Any) -> Any:
    return builder.shuffle_vector(values, values, ir.VectorType(ir.IntType(32), len(order))(order))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    if kind == lanes:
        return value
    empty, value = (
        context.get_value_type(lanes)(None),
        context.cast(builder, value, kind, lanes.dtype),
    )
    return _shuffled(
        builder, builder.insert_element(empty, value, cgutils.int32_t(0)), [0] * lanes.count
    )


def _define(operation: Any, on_floats: Any, on_integers: Any) -> None:
    def result(a: Any, b: Any) -> Any:
        if isinstance(a, _Lanes):
            return _Lanes(types.boolean, a.count) if operation is operator.lt else a
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, other = signature.args
        apply = on_floats if lanes.dtype == types.float64 else on_integers
        return apply(builder, args[0], _as_lanes(context, builder, args[1], other, lanes))

    type_callable(operation)(lambda context: result)
    lower_builtin(operation, _Lanes, types.Any)(build)


_define(operator.add, ir.IRBuilder.fadd, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.fsub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.fmul, ir.IRBuilder.mul)
_define(
    operator.lt,
    lambda builder, a, b: builder.fcmp_ordered("<", a, b),
    lambda builder, a, b: builder.icmp_signed("<", a, b),
)


def _address(context: Any, builder: Any, kind: Any, args: Any, lanes: _Lanes) -> Any:
    array, start = context.make_array(kind)(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    pointer = context.get_value_type(lanes).as_pointer()
    return builder.bitcast(builder.gep(array.data, [start]), pointer)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, start: Any, count: Any) -> Any:
    """``array.flat[start : start + count]`` of a C-contiguous array. The count is a constant."""
    lanes = _Lanes(array.dtype, count.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args, lanes), align=4)

    return lanes(array, types.intp, count), build


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write lanes to ``array.flat``, from ``start`` on."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args, lanes), align=4)

    return types.none(array, types.intp, lanes), build


@intrinsic(prefer_literal=True)
def repeat(typing: Any, value: Any, count: Any) -> Any:
    """One value in each of a constant number of lanes."""
    lanes = _Lanes(types.unliteral(value), count.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_lanes(context, builder, args[0], value, lanes)

    return lanes(value, count), build


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """``numpy.where``. Either choice may be a scalar, and the first gives the type."""
    lanes = _Lanes(getattr(chosen, "dtype", chosen), mask.count)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _as_lanes(context, builder, args[1], chosen, lanes)
        return builder.select(args[0], first, _as_lanes(context, builder, args[2], other, lanes))

    return lanes(mask, chosen, other), build


@intrinsic
def lane_bits(typing: Any, mask: Any) -> Any:
    """A number whose bit ``k`` is set if a comparison held in lane ``k``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), build


@intrinsic
def first_lane(typing: Any, bits: Any) -> Any:
    """The lowest bit that is set in a result of :func:`lane_bits`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    compare = (
        builder.icmp_signed if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered
    )
    return builder.select(compare("<", a, b), a, b)


@intrinsic
def lesser(typing: Any, a: Any, b: Any) -> Any:
    """The smaller value in each lane."""
    return a(a, a), lambda context, builder, signature, args: _lesser(builder, *args)


def _folded(builder: Any, lanes: Any, count: int) -> Any:
    while (half := lanes.type.count // 2) >= count:
        halves = (_shuffled(builder, lanes, [*range(k, k + half)]) for k in (0, half))
        lanes = _lesser(builder, *halves)
    return lanes


@intrinsic(prefer_literal=True)
def folded(typing: Any, lanes: Any, count: Any) -> Any:
    """A constant number of lanes, fewer than before, with the same minimum."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _folded(builder, args[0], count.literal_value)

    return _Lanes(lanes.dtype, count.literal_value)(lanes, count), build


@intrinsic
def lowest(typing: Any, lanes: Any) -> Any:
    """The smallest of all the lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(_folded(builder, args[0], 1), cgutils.int32_t(0))

    return lanes.dtype(lanes), build


@intrinsic
def square_root(typing: Any, lanes: Any) -> Any:
    """The root of each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{lanes.count}f64")
        return builder.call(root, args)

    return lanes(lanes), build


@intrinsic
def tagged(typing: Any, lanes: Any, start: Any) -> Any:
    """Finite floats whose last bits are replaced by ``start + lane``.

    They change by parts in a billion, and their minimum then also says where it came from.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = _as_lanes(context, builder, args[1], types.int64, _Lanes(types.int64, lanes.count))
        bits = starts.type
        kept = builder.and_(builder.bitcast(args[0], bits), bits([~TAG_MASK] * lanes.count))
        tags = builder.add(starts, bits([*range(lanes.count)]))
        return builder.bitcast(builder.or_(kept, tags), args[0].type)

    return lanes(lanes, types.int64), build


@intrinsic
def tag_of(typing: Any, value: Any) -> Any:
    """The tag of one lane's float."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.and_(builder.bitcast(args[0], ir.IntType(64)), ir.IntType(64)(TAG_MASK))

    return types.int64(types.float64), build
