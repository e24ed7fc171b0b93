"""Runs a Python function once on symbols, to turn it into straight-line code for numba.

The function takes a tuple of arrays of words and a tuple of integers, and may only index, add,
multiply and use the bitwise operators. Its loops and calls vanish. The same function runs as it
is on numpy arrays, and a word may be a whole machine vector, which numba itself has no type for.
"""

from collections.abc import Callable
from typing import Any

from attrs import frozen
from llvmlite import ir
from numba import types

from cgp.compile.vectors import I64, RowVector, Value

Operation = Callable[[Any, Any], None]


@frozen
class _Integer:
    builder: Any
    value: Value

    def _apply(self, operation: str, other: "_Integer | int") -> "_Integer":
        value = I64(other) if isinstance(other, int) else other.value
        return _Integer(self.builder, getattr(self.builder, operation)(self.value, value))

    def __add__(self, other: "_Integer | int") -> "_Integer":
        return self._apply("add", other)

    def __mul__(self, other: "_Integer | int") -> "_Integer":
        return self._apply("mul", other)


@frozen
class _Words:
    builder: Any
    first: Value

    def _place(self, index: _Integer | int) -> Value:
        return self.builder.gep(self.first, [I64(index) if isinstance(index, int) else index.value])

    def __getitem__(self, index: _Integer | int) -> RowVector:
        return RowVector(self.builder, self.builder.load(self._place(index), align=4))

    def __setitem__(self, index: _Integer | int, word: RowVector) -> None:
        self.builder.store(word.value, self._place(index), align=4)


def unrolled(operation: Operation, lanes: int, intrinsic: Callable[..., Any]) -> Operation:
    """The operation for compiled code to call, on words of so many bits."""
    word = ir.VectorType(ir.IntType(32), lanes // 32) if lanes > 32 else ir.IntType(32)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays, integers = (
            [(kind, builder.extract_value(value, n)) for n, kind in enumerate(kinds)]
            for kinds, value in zip(signature.args, values, strict=True)
        )
        starts = (context.make_array(kind)(context, builder, each).data for kind, each in arrays)
        operation(
            [_Words(builder, builder.bitcast(start, word.as_pointer())) for start in starts],
            [
                _Integer(builder, context.cast(builder, n, kind, types.int64))
                for kind, n in integers
            ],
        )

    def typed(_: Any, arrays: Any, integers: Any) -> Any:
        return types.void(arrays, integers), generate

    compiled: Operation = intrinsic(typed)
    return compiled
