"""Eight float32 values as one Numba value, so that a kernel can work on eight images at once.

Numba's own vectoriser gives up on running sums, and on loops as short as a digit's row. These
few operations map to LLVM's portable vectors instead. They exist only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType()


def _vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """Lanes stay as they are; a number is repeated in every lane."""
    if numba_type == _lanes:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _row_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, row_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    row = context.cast(builder, args[1], row_type, types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
    vector = ir.VectorType(context.get_data_type(array_type.dtype), LANES)
    return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [row])


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """One row of a contiguous float32 array of shape ``(n, LANES)``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, args), align=4)

    return _lanes(array, row), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, values: Any) -> Any:
    """Set one row of a contiguous ``(n, LANES)`` array. An integer array truncates."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _row_pointer(context, builder, signature, args)
        vector = _vector(context, builder, args[2], values)
        if isinstance(array.dtype, types.Integer):
            vector = builder.fptosi(vector, pointer.type.pointee)
        builder.store(vector, pointer, align=4)

    return types.void(array, row, values), emit


def _lanewise(instructions: Callable[..., Any]) -> Callable[..., Any]:
    """Code that applies ``instructions`` to arguments that are each lanes or a number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return instructions(builder, *(_vector(context, builder, *pair) for pair in pairs))

    return emit


@intrinsic
def repeat(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanes(number), _lanewise(lambda builder, vector: vector)


@intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``then if left < right else otherwise``, lane by lane."""
    return _lanes(left, right, then, otherwise), _lanewise(
        lambda builder, a, b, c, d: builder.select(builder.fcmp_ordered("<", a, b), c, d)
    )


@intrinsic
def truncate(typing: Any, values: Any) -> Any:
    """Round towards zero."""
    whole = ir.VectorType(ir.IntType(32), LANES)
    return _lanes(values), _lanewise(
        lambda builder, vector: builder.sitofp(builder.fptosi(vector, whole), _VECTOR)
    )


def _define_operator(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return _lanes(left, right), _lanewise(
            lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])
        )

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None

    overload(symbol)(choose)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
