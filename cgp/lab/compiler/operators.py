"""Translates operations on numbers, choosing by their types as Python does when it runs."""

import ast
import math
from collections.abc import Callable
from functools import partial

from cgp.lab.compiler.builder import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    NUMERIC,
    SET,
    WHOLE,
    Known,
    Program,
    Type,
    Value,
    described,
    items_of,
    tuple_of,
    widened,
)
from cgp.lab.model import NotCompilable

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
_TO_INT: dict[object, str] = {
    int: "{}",
    math.trunc: "{}",
    math.floor: "np.floor({})",
    math.ceil: "np.ceil({})",
    round: "np.rint({})",
}
# Python passes these straight to the C library. It has its own `hypot`, `gamma` and others.
_FROM_C = {
    **dict.fromkeys(("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("pow", "atan2", "fmod"), 2),
}
# By the function and its number of arguments, which are taken as floats.
_ON_FLOATS: dict[tuple[object, int], tuple[str, Type]] = {
    **{
        (getattr(math, name), count): (
            f"finite(c_math({name!r}, ({'finite({}),' * count})))",
            FLOAT,
        )
        for name, count in _FROM_C.items()
    },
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
ZERO = Value("0", INT)


def literal(constant: object) -> Value:
    """A constant in the source."""
    if isinstance(constant, bool):
        return Value(str(constant), BOOL)
    if isinstance(constant, int):
        if abs(constant) >= 1 << 63:
            raise NotCompilable("an integer is past 64 bits")
        return Value(str(constant), INT)
    if isinstance(constant, float):
        return Value(f"float64({str(constant).replace('inf', 'math.inf')})", FLOAT)
    return Value("0", NONE if constant is None else Known(constant))


def _check_numeric(*values: Value) -> None:
    for value in values:
        if value.type not in NUMERIC:
            raise NotCompilable(f"{described(value.type)} is used as a number")


def as_float(value: Value) -> str:
    """The text of `float(value)`."""
    _check_numeric(value)
    if value.type is NUMBER:
        return f"{value.text}[2]"
    return value.text if value.type is FLOAT else f"float64({value.text})"


def as_index(value: Value) -> str:
    """The text of a value where Python takes only an int."""
    _check_numeric(value)
    if value.type is FLOAT:
        raise NotCompilable("a float is used where Python takes an int")
    return f"int_in({value.text})" if value.type is NUMBER else widened(value, INT).text


def truth(value: Value) -> str:
    """The text of `bool(value)`."""
    if value.type is NONE:
        return "False"
    if value.type is BOOL:
        return value.text
    return f"({value.text if value.type in (INT, SET) else as_float(value)} != 0)"


def by_type(
    program: Program,
    values: list[Value],
    on_ints: Callable[..., Value],
    on_floats: Callable[..., Value],
) -> Value:
    """One operation if all the values are ints, and otherwise another. Each gets their texts."""
    _check_numeric(*values)

    def ints() -> Value:
        return on_ints(*map(as_index, values))

    def floats() -> Value:
        return on_floats(*map(as_float, values))

    if any(value.type is FLOAT for value in values):
        return floats()
    are_ints = [f"{value.text}[0]" for value in values if value.type is NUMBER]
    return program.choose(" and ".join(are_ints), ints, floats) if are_ints else ints()


def _formula(program: Program, template: str, kind: Type) -> Callable[..., Value]:
    return lambda *texts: program.compute(template.format(*texts), kind)


def binary(program: Program, operator: ast.operator, a: Value, b: Value) -> Value:
    """`a + b`, and so on."""
    if type(operator) not in _ARITHMETIC:
        raise NotCompilable("@ is not compiled")
    for_ints, for_floats = _ARITHMETIC[type(operator)]
    on_ints = _formula(program, for_ints, FLOAT if isinstance(operator, ast.Div) else INT)
    if for_floats is None:
        return on_ints(as_index(a), as_index(b))
    on_floats = _formula(program, for_floats, FLOAT)

    def power(base: str, exponent: str) -> Value:  # a negative power of an int is a float
        return program.choose(
            f"{exponent} >= 0",
            partial(on_ints, base, exponent),
            partial(on_floats, as_float(a), as_float(b)),
        )

    may_be_fraction = isinstance(operator, ast.Pow) and not b.text.isdigit()
    return by_type(program, [a, b], power if may_be_fraction else on_ints, on_floats)


def unary(program: Program, operator: ast.unaryop, value: Value) -> Value:
    """`not value`, `-value`, and so on."""
    if isinstance(operator, ast.Not):
        return program.compute(f"not {truth(value)}", BOOL)
    if isinstance(operator, ast.Invert):
        if value.type is BOOL:
            raise NotCompilable("~ of a bool is deprecated in Python")
        return program.compute(f"~{as_index(value)}", INT)
    for_ints, for_floats = "{}", "{}"
    if isinstance(operator, ast.USub):
        for_ints, for_floats = "int_subtract(0, {})", "-{}"
    return by_type(
        program, [value], _formula(program, for_ints, INT), _formula(program, for_floats, FLOAT)
    )


def compare(program: Program, operator: ast.cmpop, a: Value, b: Value) -> Value:
    """`a < b`, `a in b`, and so on."""
    if isinstance(operator, ast.In | ast.NotIn):
        found = _contains(program, b, a)
        return found if isinstance(operator, ast.In) else unary(program, ast.Not(), found)
    if type(operator) not in _COMPARISONS:
        raise NotCompilable("`is` is not compiled; use ==")
    sign, texts = _COMPARISONS[type(operator)], [_text_in(a), _text_in(b)]
    if sign in ("==", "!=") and None not in texts:
        return literal((texts[0] == texts[1]) == (sign == "=="))

    def on_floats(*_: str) -> Value:
        return program.compute(f"{_unrounded(a)} {sign} {_unrounded(b)}", BOOL)

    return by_type(program, [a, b], _formula(program, f"{{}} {sign} {{}}", BOOL), on_floats)


def _text_in(value: Value) -> str | None:
    target = value.type.target if isinstance(value.type, Known) else None
    return target if type(target) is str else None


def _unrounded(value: Value) -> str:
    if value.type is NUMBER:
        return f"(exact_float({value.text}[1]) if {value.text}[0] else {value.text}[2])"
    return f"exact_float({value.text})" if value.type is INT else as_float(value)


def _contains(program: Program, container: Value, item: Value) -> Value:
    if container.type is SET:
        number = as_index(item) if item.type in WHOLE else as_float(item)
        return program.compute(f"has_bit({container.text}, {number})", BOOL)
    if item.type in (FLOAT, NUMBER):
        program.write(f"not_nan({as_float(item)})")  # Python would find a NaN by its identity
    matches = [compare(program, ast.Eq(), item, each).text for each in items_of(container)]
    return program.compute(" | ".join(["False", *matches]), BOOL)


def numeric_call(program: Program, function: object, arguments: list[Value]) -> Value | None:
    """A call of a built-in or `math` function of numbers; None if it is not known to be exact."""
    formula, count = partial(_formula, program), len(arguments)
    if (function, count) == (float, 1) and (text := _text_in(arguments[0])) in ("inf", "-inf"):
        return literal(math.inf if text == "inf" else -math.inf)
    if (function, count) in _ON_FLOATS:
        return formula(*_ON_FLOATS[function, count])(*map(as_float, arguments))
    if function in _TO_INT and count == 1:
        on_floats = formula(f"truncated({_TO_INT[function]})", INT)
        return by_type(program, arguments, formula("{}", INT), on_floats)
    if (function, count) == (bool, 1):
        return program.compute(truth(arguments[0]), BOOL)
    if (function, count) == (abs, 1):
        on_ints = formula("int_subtract(0, {0}) if {0} < 0 else {0}", INT)
        return by_type(program, arguments, on_ints, formula("abs({})", FLOAT))
    if (function, count) == (pow, 2):
        return binary(program, ast.Pow(), *arguments)
    if (function, count) == (divmod, 2):
        parts = [binary(program, each, *arguments) for each in (ast.FloorDiv(), ast.Mod())]
        return program.compute(*tuple_of(parts))
    if (function, count) == (math.log, 2):
        log = formula(*_ON_FLOATS[math.log, 1])
        return binary(program, ast.Div(), *(log(as_float(each)) for each in arguments))
    if (function, count) == (round, 2):
        digits = program.compute(as_index(arguments[1]), INT).text
        program.hand_over("a number was rounded to under 0 digits", when=f"{digits} < 0")
        on_floats = formula(f"rounded({{}}, {digits})", FLOAT)
        return by_type(program, arguments[:1], formula("{}", INT), on_floats)
    return None


def for_field(program: Program, value: Value, kind: Type) -> str:
    """The text of a value as a cell's field stores it: as `Schema.values_of` would."""
    if kind is FLOAT:
        return f"not_nan({as_float(value)})"
    if value.type is BOOL:
        return value.text
    reason = "a field was given a value that it cannot hold"

    def whole(real: str) -> Value:
        program.hand_over(reason, when=f"{real} != np.floor({real})")
        return program.compute(f"truncated({real})", INT)

    number = by_type(program, [value], _formula(program, "{}", INT), whole).text
    if kind is BOOL:
        program.hand_over(reason, when=f"not 0 <= {number} <= 1")
    return number
