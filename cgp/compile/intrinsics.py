"""The few operations that need LLVM itself. Only compiled code can call them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _with_overflow(instruction: str) -> Any:
    """A function of two integers that gives their wrapped result, and whether it overflowed."""

    def typed(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            both = getattr(builder, instruction)(*values)
            parts = [builder.extract_value(both, index) for index in range(2)]
            return context.make_tuple(builder, signature.return_type, parts)

        return types.Tuple([types.int64, types.boolean])(types.int64, types.int64), generate

    return intrinsic(typed)


add_with_overflow = _with_overflow("sadd_with_overflow")
subtract_with_overflow = _with_overflow("ssub_with_overflow")
multiply_with_overflow = _with_overflow("smul_with_overflow")


def _c_math(_: Any, name: Any, arguments: Any) -> Any:
    if not isinstance(name, types.StringLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * len(arguments))
        function = cgutils.get_or_insert_function(builder.module, kind, name.literal_value)
        # Or LLVM would put x * x for pow(x, 2), and the like, which may round the other way.
        function.attributes.add("nobuiltin")
        return builder.call(function, cgutils.unpack_tuple(builder, values[1]))

    return types.float64(name, arguments), generate


c_math = intrinsic(prefer_literal=True)(_c_math)
"""`c_math("pow", (x, y))` calls the C library's function, which is the one that Python calls."""


def _nothing() -> None:
    """On entering any Python function, the interpreter raises an interruption that is pending."""


def _check_interrupts(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        function = python.unserialize(python.serialize_object(_nothing))
        result = cgutils.alloca_once_value(builder, python.get_null_object())
        with builder.if_then(cgutils.is_not_null(builder, function)):
            builder.store(python.call_function_objargs(function, []), result)
        python.decref(function)
        python.decref(builder.load(result))
        python.gil_release(lock)
        with builder.if_then(cgutils.is_null(builder, builder.load(result)), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), generate


check_interrupts = intrinsic(_check_interrupts)
"""Raises KeyboardInterrupt if Ctrl-C was pressed, or if this thread was told to stop."""
