"""Translates operations on numbers: operators, and the built-in and `math` functions.

Python chooses an operation by the types that it meets: `a // b` is one thing for two ints, and
another if either is a float. `by_type` makes that choice while translating if the types are known,
and otherwise writes code that makes it as it runs. The tables give each operation as a template,
whose `{}` are filled with its operands, and which calls the functions of `arithmetic`.
"""

import ast
import math
from collections.abc import Callable
from functools import partial

from cgp.lab.compiler.builder import Builder
from cgp.lab.compiler.values import (
    BOOL,
    COUNT,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    NUMERIC,
    SET,
    WHOLE,
    Known,
    Type,
    Value,
    described,
    items_of,
    parts_of,
    tuple_of,
    widened,
)
from cgp.lab.errors import NotCompilable
from cgp.lab.schema import INT64_END

# The operator on two ints, and on two floats; None where Python has none.
_ARITHMETIC: dict[type[ast.operator], tuple[str, str | None]] = {
    ast.Add: ("int_add({}, {})", "{} + {}"),
    ast.Sub: ("int_subtract({}, {})", "{} - {}"),
    ast.Mult: ("int_multiply({}, {})", "{} * {}"),
    ast.Div: ("int_divide({}, {})", "float_divide({}, {})"),
    ast.FloorDiv: ("int_floor_divide({}, {})", "float_floor_divide({}, {})"),
    ast.Mod: ("int_modulo({}, {})", "float_modulo({}, {})"),
    ast.Pow: ("int_power({}, {})", "float_power({}, {})"),
    ast.LShift: ("shift_left({}, {})", None),
    ast.RShift: ("shift_right({}, {})", None),
    ast.BitAnd: ("{} & {}", None),
    ast.BitOr: ("{} | {}", None),
    ast.BitXor: ("{} ^ {}", None),
}
_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
# The functions that give an int, and how each first rounds a float.
_TO_INT: dict[object, str] = {
    int: "{}",
    math.trunc: "{}",
    math.floor: "np.floor({})",
    math.ceil: "np.ceil({})",
    round: "np.rint({})",
}
# The functions of `math` that Python passes straight to the C library, with how many arguments each
# takes. Others, such as `hypot` and `gamma`, are Python's own, and so are not compiled.
_FROM_C = {
    **dict.fromkeys(("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("pow", "atan2", "fmod"), 2),
}


def _call_of_c(name: str, count: int) -> str:
    """Return the template of a call to C. Python has its own rules for infinity and NaN."""
    arguments = "".join("finite({}), " for _ in range(count))
    return f"finite(c_math({name!r}, ({arguments})))"


# (function, how many arguments) -> (template, the result's type). The arguments are made floats.
_ON_FLOATS: dict[tuple[object, int], tuple[str, Type]] = {
    **{(vars(math)[name], n): (_call_of_c(name, n), FLOAT) for name, n in _FROM_C.items()},
    (float, 1): ("{}", FLOAT),
    (math.sqrt, 1): ("not_nan(math.sqrt({}))", FLOAT),
    (math.fabs, 1): ("abs({})", FLOAT),
    (math.copysign, 2): ("math.copysign({}, not_nan({}))", FLOAT),
    (math.radians, 1): ("{} * (math.pi / 180.0)", FLOAT),
    (math.degrees, 1): ("{} * (180.0 / math.pi)", FLOAT),
    (math.isnan, 1): ("math.isnan({})", BOOL),
    (math.isinf, 1): ("math.isinf({})", BOOL),
    (math.isfinite, 1): ("math.isfinite({})", BOOL),
}
_LARGEST_FIRST_COUNT = 1 << 32
ZERO = Value("0", COUNT)


def literal(constant: object) -> Value:
    """Return a constant of the source as a value. Raises `NotCompilable` past 64 bits."""
    if isinstance(constant, bool):
        return Value(str(constant), BOOL)
    if isinstance(constant, int):
        if abs(constant) >= INT64_END:
            raise NotCompilable("an integer is past 64 bits")
        return Value(str(constant), COUNT if abs(constant) <= _LARGEST_FIRST_COUNT else INT)
    if isinstance(constant, float):
        return Value(f"float64({str(constant).replace('inf', 'math.inf')})", FLOAT)
    return Value("0", NONE if constant is None else Known(constant))


def whole_constant(value: Value) -> int | None:
    """Return the number if a value is a constant such as 0 or 2, and otherwise None."""
    return int(value.text) if value.type in WHOLE and value.text.isdigit() else None


def _check_numeric(*values: Value) -> None:
    for value in values:
        if value.type not in NUMERIC:
            raise NotCompilable(f"{described(value.type)} is used as a number")


def as_float(value: Value) -> str:
    """Return the text of `float(value)`. Raises `NotCompilable` if it is not a number."""
    _check_numeric(value)
    if value.type is NUMBER:
        return parts_of(value).real
    return value.text if value.type is FLOAT else f"float64({value.text})"


def as_int(value: Value) -> str:
    """Return the text of a value where Python takes only an int. Raises `NotCompilable` if not."""
    _check_numeric(value)
    if value.type is FLOAT:
        raise NotCompilable("a float is used where Python takes an int")
    return f"int_in({value.text})" if value.type is NUMBER else widened(value, INT).text


def truth(value: Value) -> str:
    """Return the text of `bool(value)`. It compiles for a number, a set or None."""
    if value.type is NONE:
        return "False"
    if value.type is BOOL:
        return value.text
    if value.type in (COUNT, INT, SET):
        return f"({value.text} != 0)"
    return f"({as_float(value)} != 0)"


def by_type(
    builder: Builder,
    values: list[Value],
    on_ints: Callable[..., Value],
    on_floats: Callable[..., Value],
) -> Value:
    """Write one operation if all the values are ints, and another if any is a float.

    `on_ints` and `on_floats` each take the texts of the operands, write their lines, and return the
    result. If a value is a NUMBER, both are written, under an `if`.
    """
    _check_numeric(*values)

    def ints() -> Value:
        return on_ints(*map(as_int, values))

    def floats() -> Value:
        return on_floats(*map(as_float, values))

    if any(value.type is FLOAT for value in values):
        return floats()
    are_ints = [parts_of(value).is_int for value in values if value.type is NUMBER]
    return builder.choose(" and ".join(are_ints), ints, floats) if are_ints else ints()


def _formula(builder: Builder, template: str, result_type: Type) -> Callable[..., Value]:
    """Return a function that fills a template with its operands' texts, and computes it."""
    return lambda *texts: builder.compute(template.format(*texts), result_type)


def binary(builder: Builder, operator: ast.operator, a: Value, b: Value) -> Value:
    """Write an operation such as `a + b`, and return its result."""
    if type(operator) not in _ARITHMETIC:
        raise NotCompilable("@ is not compiled")
    if isinstance(operator, ast.Add) and _only_counts(a.type, b.type):
        return builder.compute(f"{as_int(a)} + {as_int(b)}", COUNT)
    for_ints, for_floats = _ARITHMETIC[type(operator)]
    on_ints = _formula(builder, for_ints, FLOAT if isinstance(operator, ast.Div) else INT)
    if for_floats is None:
        return on_ints(as_int(a), as_int(b))
    on_floats = _formula(builder, for_floats, FLOAT)

    def power(base: str, exponent: str) -> Value:  # a negative power of an int is a float
        return builder.choose(
            f"{exponent} >= 0",
            partial(on_ints, base, exponent),
            partial(on_floats, as_float(a), as_float(b)),
        )

    may_be_fraction = isinstance(operator, ast.Pow) and whole_constant(b) is None
    return by_type(builder, [a, b], power if may_be_fraction else on_ints, on_floats)


def _only_counts(a: Type, b: Type) -> bool:
    """Return whether adding values of these types takes a count up by one at most."""
    return (a, b) in ((COUNT, BOOL), (BOOL, COUNT), (BOOL, BOOL))


def unary(builder: Builder, operator: ast.unaryop, value: Value) -> Value:
    """Write `not value`, `-value`, `+value` or `~value`, and return its result."""
    if isinstance(operator, ast.Not):
        return builder.compute(f"not {truth(value)}", BOOL)
    if isinstance(operator, ast.Invert):
        if value.type is BOOL:
            raise NotCompilable("~ of a bool is deprecated in Python")
        return builder.compute(f"~{as_int(value)}", INT)
    for_ints, for_floats = "{}", "{}"
    if isinstance(operator, ast.USub):
        for_ints, for_floats = "int_subtract(0, {})", "-{}"
    return by_type(
        builder, [value], _formula(builder, for_ints, INT), _formula(builder, for_floats, FLOAT)
    )


def compare(builder: Builder, operator: ast.cmpop, a: Value, b: Value) -> Value:
    """Write a comparison such as `a < b` or `a in b`, and return its result."""
    if isinstance(operator, ast.In | ast.NotIn):
        found = _contains(builder, b, a)
        return found if isinstance(operator, ast.In) else unary(builder, ast.Not(), found)
    if type(operator) not in _COMPARISONS:
        raise NotCompilable("`is` is not compiled; use ==")
    sign, texts = _COMPARISONS[type(operator)], [_text_in(a), _text_in(b)]
    if sign in ("==", "!=") and None not in texts:  # texts are known now, so the answer is too
        are_equal = texts[0] == texts[1]
        return literal(are_equal if sign == "==" else not are_equal)

    def on_floats(*_: str) -> Value:
        return builder.compute(f"{_unrounded(a)} {sign} {_unrounded(b)}", BOOL)

    return by_type(builder, [a, b], _formula(builder, f"{{}} {sign} {{}}", BOOL), on_floats)


def _text_in(value: Value) -> str | None:
    target = value.type.target if isinstance(value.type, Known) else None
    return target if type(target) is str else None


def _unrounded(value: Value) -> str:
    """Return the text of a number as a float, which falls back if an int would be rounded."""
    if value.type is NUMBER:
        is_int, whole, real = parts_of(value)
        return f"(exact_float({whole}) if {is_int} else {real})"
    return f"exact_float({value.text})" if value.type in (COUNT, INT) else as_float(value)


def _contains(builder: Builder, container: Value, item: Value) -> Value:
    if container.type is SET:
        number = as_int(item) if item.type in WHOLE else as_float(item)
        return builder.compute(f"has_bit({container.text}, {number})", BOOL)
    if item.type in (FLOAT, NUMBER):
        builder.write(f"not_nan({as_float(item)})")  # Python would find a NaN by its identity
    matches = [compare(builder, ast.Eq(), item, each).text for each in items_of(container)]
    return builder.compute(" | ".join(["False", *matches]), BOOL)


def numeric_call(builder: Builder, function: object, arguments: list[Value]) -> Value | None:
    """Write a call of a built-in or `math` function; or return None if it is not known here."""
    formula, count = partial(_formula, builder), len(arguments)
    if (function, count) == (float, 1) and (text := _text_in(arguments[0])) in ("inf", "-inf"):
        return literal(math.inf if text == "inf" else -math.inf)
    if (function, count) in _ON_FLOATS:
        return formula(*_ON_FLOATS[function, count])(*map(as_float, arguments))
    if function in _TO_INT and count == 1:
        on_floats = formula(f"truncated({_TO_INT[function]})", INT)
        return by_type(builder, arguments, formula("{}", INT), on_floats)
    if (function, count) == (bool, 1):
        return builder.compute(truth(arguments[0]), BOOL)
    if (function, count) == (abs, 1):
        on_ints = formula("int_subtract(0, {0}) if {0} < 0 else {0}", INT)
        return by_type(builder, arguments, on_ints, formula("abs({})", FLOAT))
    if (function, count) == (pow, 2):
        return binary(builder, ast.Pow(), *arguments)
    if (function, count) == (divmod, 2):
        parts = [binary(builder, each, *arguments) for each in (ast.FloorDiv(), ast.Mod())]
        return builder.copy(tuple_of(parts))
    if (function, count) == (math.log, 2):
        log = formula(*_ON_FLOATS[math.log, 1])
        return binary(builder, ast.Div(), *(log(as_float(each)) for each in arguments))
    if (function, count) == (round, 2):
        digits = builder.compute(as_int(arguments[1]), INT).text
        builder.fall_back("a number was rounded to under 0 digits", when=f"{digits} < 0")
        on_floats = formula(f"rounded({{}}, {digits})", FLOAT)
        return by_type(builder, arguments[:1], formula("{}", INT), on_floats)
    return None


def for_field(builder: Builder, value: Value, field_type: Type) -> str:
    """Return the text of a value as a cell's field stores it.

    Where `Schema.values_of` would refuse the value, the code falls back.
    """
    if field_type is FLOAT:
        return f"not_nan({as_float(value)})"
    if value.type is BOOL:
        return value.text
    reason = "a field was given a value that it cannot hold"

    def whole(real: str) -> Value:
        builder.fall_back(reason, when=f"{real} != np.floor({real})")
        return builder.compute(f"truncated({real})", INT)

    number = by_type(builder, [value], _formula(builder, "{}", INT), whole).text
    if field_type is BOOL:
        builder.fall_back(reason, when=f"not 0 <= {number} <= 1")
    return number
