"""A named tuple that kernels take by its address, so that its size costs nothing."""

from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.imputils import builtin_registry
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model, unbox
from numba.np.arrayobj import populate_array

from .layout import tuple_type

T = TypeVar("T")


def by_address(fields: type[T]) -> type[T]:
    """Mark a `NamedTuple`. Python passes `pin(value)` to kernels, which can read its fields."""
    fields.numba_type = lambda wide: PinnedType(tuple_type(fields, wide))  # type: ignore[attr-defined]
    return fields


class Pinned(int):
    """The address of a tuple's numbers. It keeps them, and the tuple's arrays, alive."""

    held: tuple[object, np.ndarray]


def pin(value: tuple[Any, ...]) -> Any:
    """Its arrays must be contiguous, and its fields of the types that they are annotated with."""
    if config.DISABLE_JIT:
        return value
    words = np.array(_words(value), np.int64)
    pinned = Pinned(words.ctypes.data)
    pinned.held = value, words
    return pinned


def _words(fields: tuple[Any, ...]) -> list[int]:
    words: list[Any] = []
    for field in fields:
        if isinstance(field, np.ndarray):
            assert field.flags.c_contiguous
            words += (field.ctypes.data, *field.shape)
        elif isinstance(field, tuple):
            words += _words(field)
        else:
            words.append(np.float64(field).view(np.int64) if isinstance(field, float) else field)
    return words


class PinnedType(types.Type):
    def __init__(self, fields: types.Type) -> None:
        self.fields = fields
        super().__init__(f"pinned({fields})")


@register_model(PinnedType)
class PinnedModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, kind: PinnedType) -> None:
        super().__init__(manager, kind, cgutils.intp_t)


@unbox(PinnedType)
def _unbox(kind: PinnedType, pinned: ir.Value, unboxer: Any) -> Any:
    return unboxer.unbox(types.intp, pinned)


@infer_getattr
class _Fields(AttributeTemplate):
    key = PinnedType

    def generic_resolve(self, kind: PinnedType, name: str) -> Any:
        return dict(zip(kind.fields.fields, kind.fields, strict=True)).get(name)


def _length(kind: types.Type) -> int:
    if isinstance(kind, types.BaseTuple):
        return sum(map(_length, kind))
    return 1 + getattr(kind, "ndim", 0)


@builtin_registry.lower_getattr_generic(PinnedType)
def _read(
    context: BaseContext, builder: ir.IRBuilder, kind: PinnedType, address: ir.Value, name: str
) -> Any:
    words, place = (
        builder.inttoptr(address, cgutils.intp_t.as_pointer()),
        kind.fields.fields.index(name),
    )

    def load(start: int) -> Any:
        word = builder.load(cgutils.gep(builder, words, start))
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return word

    def build(field: types.Type, start: int) -> Any:
        if isinstance(field, types.BaseTuple):
            starts = np.cumsum([start, *map(_length, field)]).tolist()
            return context.make_tuple(builder, field, list(map(build, field, starts)))
        if not isinstance(field, types.Array):
            return builder.bitcast(load(start), context.get_value_type(field))
        array = context.make_array(field)(context, builder)
        shape = [load(start + 1 + axis) for axis in range(field.ndim)]
        strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(field.dtype)))]
        for length in shape[:0:-1]:
            strides.insert(0, builder.mul(length, strides[0]))
        data = builder.inttoptr(load(start), array.data.type)
        return populate_array(array, data, shape, strides, strides[-1], None)._getvalue()

    return build(kind.fields[place], sum(map(_length, kind.fields.types[:place])))
