"""Several numbers handled as one, for loops that the compiler would not vectorise by itself.

Lanes exist only inside kernels, and hold float64, float32 or int32. They take ``+``, ``-``, ``*``,
``/`` and ``<``, with like lanes or with a scalar, which is cast to their type. LLVM lowers them to
whatever vector instructions the processor has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8
"""The width of the arrays that are read and written a row at a time."""

_TAG_MASK = 2**24 - 1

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
    value = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), value, cgutils.int32_t(0))
    return _shuffled(builder, first, [0] * lanes.count)


def _less(builder: Any, a: Any, b: Any) -> Any:
    is_whole = isinstance(a.type.element, ir.IntType)
    return (builder.icmp_signed if is_whole else builder.fcmp_ordered)("<", a, b)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_less(builder, a, b), a, b)


def _define(operation: Any, on_floats: str = "", on_integers: str = "") -> None:
    def lanes_among(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _Lanes)), None)

    def result(a: Any, b: Any) -> Any:
        lanes = lanes_among(a, b)
        return _Lanes(types.boolean, lanes.count) if lanes and operation is operator.lt else lanes

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, operands = lanes_among(*signature.args), zip(args, signature.args, strict=True)
        a, b = (_as_lanes(context, builder, *operand, lanes) for operand in operands)
        if operation is operator.lt:
            return _less(builder, a, b)
        # Only float32 may fuse a product with a sum: the simplex needs a cost to round one way.
        flags = ["contract"] if lanes.dtype == types.float32 else []
        instruction = on_floats if isinstance(lanes.dtype, types.Float) else on_integers
        return getattr(builder, instruction)(a, b, flags=flags)

    type_callable(operation)(lambda context: result)
    lower_builtin(operation, _Lanes, types.Any)(build)
    lower_builtin(operation, types.Number, _Lanes)(build)


_define(operator.add, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv")
_define(operator.lt)


def _address(context: Any, builder: Any, kind: Any, args: Any, count: int, step: int) -> Any:
    """A pointer to ``count`` entries of the array ``args[0]``, from ``step * args[1]`` on."""
    array = context.make_array(kind)(context, builder, args[0])
    start = builder.mul(args[1], args[1].type(step))
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    pointer = context.get_value_type(_Lanes(kind.dtype, count)).as_pointer()
    return builder.bitcast(builder.gep(array.data, [start]), pointer)


def _loader(array: Any, count: int, step: int) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args, count, step), align=4)

    return build


def _storer(array: Any, count: int, step: int) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args, count, step), align=4)

    return build


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, start: Any, count: Any) -> Any:
    """``array.flat[start : start + count]`` of a C-contiguous array. The count is a constant."""
    lanes = _Lanes(array.dtype, count.literal_value)
    return lanes(array, types.intp, count), _loader(array, lanes.count, 1)


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write lanes to ``array.flat``, from ``start`` on."""
    return types.none(array, types.intp, lanes), _storer(array, lanes.count, 1)


@intrinsic
def load_row(typing: Any, array: Any, row: Any) -> Any:
    """One row of a C-contiguous array of shape ``(n, LANES)``."""
    return _Lanes(array.dtype, LANES)(array, types.intp), _loader(array, LANES, LANES)


@intrinsic
def store_row(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    """Set one row of a C-contiguous array of shape ``(n, LANES)``."""
    return types.none(array, types.intp, lanes), _storer(array, LANES, LANES)


@intrinsic
def astype(typing: Any, lanes: Any, dtype: Any) -> Any:
    """Floats as integers, rounded towards zero, or integers as floats."""
    result = _Lanes(dtype.dtype, lanes.count)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.fptosi if isinstance(lanes.dtype, types.Float) else builder.sitofp
        return convert(args[0], context.get_value_type(result))

    return result(lanes, dtype), build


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
        name = f"llvm.sqrt.v{lanes.count}f{lanes.dtype.bitwidth}"
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return lanes(lanes), build


@intrinsic
def tagged(typing: Any, lanes: Any, start: Any) -> Any:
    """Finite float64 whose last bits are replaced by ``start + lane``.

    They change by parts in a billion, and their minimum then also says where it came from.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = _as_lanes(context, builder, args[1], types.int64, _Lanes(types.int64, lanes.count))
        bits = starts.type
        kept = builder.and_(builder.bitcast(args[0], bits), bits([~_TAG_MASK] * lanes.count))
        tags = builder.add(starts, bits([*range(lanes.count)]))
        return builder.bitcast(builder.or_(kept, tags), args[0].type)

    return lanes(lanes, types.int64), build


@intrinsic
def tag_of(typing: Any, value: Any) -> Any:
    """The tag of one lane's float."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.and_(builder.bitcast(args[0], ir.IntType(64)), ir.IntType(64)(_TAG_MASK))

    return types.int64(types.float64), build
