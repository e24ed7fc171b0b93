"""The errors that a user can cause. Each message names the cause and, if it can, a way out."""

import reprlib
from collections.abc import Collection, Iterable
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from typing import Any


class CGPError(Exception):
    """The base of every error that a user can cause."""


class RuleError(CGPError):
    """A rule or a grid is misspelt or impossible."""


class FormatError(CGPError):
    """A pattern cannot be read, or cannot be written in the format asked for."""


class LimitError(CGPError):
    """A job is past a stated limit."""


class EngineError(CGPError):
    """An engine is unknown, or cannot do what was asked of it."""


class TaskError(CGPError):
    """A task kept failing, however often it was restarted."""

    address: Any = None


class ScriptError(CGPError):
    """A DNA script failed."""


class ClosedError(CGPError):
    """A world or a network was used after its block was left."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean ...?" if one of `choices` is close to `word`, or else ""."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return f" Did you mean '{by_lower_case[matches[0]]}'?" if matches else ""


def one_of(name: str, choices: Collection[str], what: str) -> str:
    """Return `name` if it is one of the choices, or else list them."""
    if not (isinstance(name, str) and name in choices):
        hint = suggestion(str(name), choices)
        raise CGPError(f"Unknown {what} {name!r}.{hint} The choices are {', '.join(choices)}.")
    return name


def whole_number(value: object, what: str, least: int | None = None) -> int:
    """Return `value` as a Python integer, or say what is wrong with it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not hasattr(value, "__index__"):
        raise CGPError(f"{what} must be a whole number, not {value!r}.")
    number: int = value.__index__()
    if least is not None and number < least:
        raise CGPError(f"{what} must be {least} or more, not {number}.")
    return number


def number_within(value: object, what: str, least: float, most: float = float("inf")) -> float:
    """Return `value` as a float, or say what is wrong with it."""
    if not (hasattr(value, "__float__") and least <= (number := value.__float__()) <= most):
        span = f"{least} or more" if most == float("inf") else f"from {least} to {most}"
        raise CGPError(f"{what} must be {span}, not {value!r}.")
    return float(number)


def check_type(value: object, kind: Any, wanted: str) -> None:
    """Refuse a value of another type. `wanted` is a clause, such as "A rule is text"."""
    if not isinstance(value, kind):
        given = f"the class {value.__name__}" if isinstance(value, type) else reprlib.repr(value)
        raise CGPError(f"{wanted}, not {given}.")


def check_callable(value: object, what: str) -> None:
    """Refuse anything but a plain function or None. An async one would never be awaited."""
    if not (value is None or callable(value)):
        raise CGPError(f"`{what}` must be a function, not {value!r}.")
    if iscoroutinefunction(value) or isasyncgenfunction(value) or isgeneratorfunction(value):
        raise CGPError(
            f"`{what}` must be a plain function. Calling one that is async, or that yields, only"
            " makes a coroutine, and nothing would run it."
        )
