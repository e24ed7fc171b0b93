"""What a method reads from outside itself: parameters, globals, closures and attributes.

numba would freeze these as it compiled. Here each is a lookup that is done again before every run.
A number reaches compiled code as data, so it can change freely. If anything else has changed, such
as which function a name means, the model is translated anew.
"""

import inspect
from collections.abc import Callable, Mapping
from enum import EnumType, IntEnum
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

from cgp.lab.compiler.arithmetic import SET_BITS
from cgp.lab.compiler.builder import (
    INT,
    NONE,
    SET,
    TYPES_OF_NUMBERS,
    Known,
    Simple,
    Value,
    tuple_of,
    without_storage,
)
from cgp.lab.model import NotCompilable

Lookup = Callable[[Mapping[str, Any]], Any]  # given the values that `lab` has

MAX_ITEMS = 64
_MISSING = (LookupError, AttributeError, ValueError)  # an empty closure raises the last


class _Sequence(NamedTuple):
    """A tuple or a list, whose items are each a lookup of their own."""

    length: int


_Form = Simple | Known | _Sequence
_FIELD_DESCRIPTORS = (MemberDescriptorType, type(vars(_Sequence)["length"]))


def _is_plain_int_enum(value: object) -> bool:
    """Whether it is a member of an IntEnum that leaves arithmetic as it is."""
    return isinstance(value, IntEnum) and not any(
        isinstance(member, FunctionType) and member.__module__ != "enum" and hasattr(int, name)
        for kind in type(value).__mro__
        for name, member in vars(kind).items()
    )


def _form_of(value: Any) -> tuple[_Form, float | None]:
    """What the translation relies on, and the number, if any, that is passed as data."""
    kind = type(value)
    if kind in (bool, float):
        return TYPES_OF_NUMBERS[kind], value
    if (kind is int or _is_plain_int_enum(value)) and -(1 << 63) <= value < 1 << 63:
        return INT, int(value)
    if kind in (set, frozenset) and all(type(n) is int and 0 <= n < SET_BITS for n in value):
        return SET, sum(1 << number for number in value)
    if kind in (tuple, list) and len(value) <= MAX_ITEMS:
        return _Sequence(len(value)), None
    return NONE if value is None else Known(value), None


class Outside:
    """The lookups of one translation. `values` are those that `lab` has at the time."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._lookups: list[tuple[Lookup, _Form]] = []

    def __len__(self) -> int:
        return len(self._lookups)

    def forget_after(self, count: int) -> None:
        """Keep only the first lookups."""
        del self._lookups[count:]

    def fields(self) -> dict[str, Simple]:
        """The fields of the `lab` record in which compiled code gets the numbers."""
        return {
            f"outside{index}": form
            for index, (_, form) in enumerate(self._lookups)
            if isinstance(form, Simple) and form is not NONE
        }

    def read(self, lookup: Lookup, name: str, depth: int = 0) -> Value:
        """Look something up now, and before every run. Raises `NotCompilable` if it is missing."""
        try:
            form, number = _form_of(lookup(self._values))
        except _MISSING:
            raise NotCompilable(f"{name} is not defined, or is worked out on each use") from None
        self._lookups.append((lookup, form))
        if isinstance(form, _Sequence):
            if depth > 1:
                raise NotCompilable(f"{name} is nested too deeply")

            def item(index: int) -> Value:
                return self.read(lambda values: lookup(values)[index], name, depth + 1)

            return tuple_of([item(index) for index in range(form.length)])
        if number is None or isinstance(form, Known):
            return without_storage(form)
        return Value(f"lab.outside{len(self) - 1}", form)

    def numbers(self, values: Mapping[str, Any]) -> list[float] | None:
        """What the `fields` hold now; or None if the translation is out of date."""
        numbers = []
        for lookup, expected in self._lookups:
            try:
                found = lookup(values)
            except _MISSING:
                return None
            if isinstance(expected, Known) and found is expected.target:
                continue
            form, number = _form_of(found)
            if form != expected:
                return None
            if number is not None:
                numbers.append(number)
        return numbers


def free_name(function: FunctionType, name: str) -> Any:
    """What a name that is not local means to a function. Raises KeyError if nothing."""
    if name in function.__code__.co_freevars and function.__closure__:
        return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    names = function.__globals__
    return names[name] if name in names else function.__builtins__[name]  # type: ignore[attr-defined]


def class_member(classes: tuple[type, ...], name: str) -> Any:
    """The attribute of the first of these classes that has it. Raises AttributeError if none."""
    for kind in classes:
        if name in kind.__dict__:
            return kind.__dict__[name]
    raise AttributeError(name)


def stored_attribute(owner: object, name: str) -> Any:
    """An attribute that is simply stored. Raises AttributeError for one that runs code, such as a
    property, since that could give another value each time."""
    if type(owner) is ModuleType and name in vars(owner):
        return vars(owner)[name]
    if isinstance(owner, EnumType):
        return dict[str, object](owner.__members__)[name]
    if isinstance(type(owner).__getattribute__, FunctionType):
        raise AttributeError(name)
    found = inspect.getattr_static(owner, name)
    is_function = isinstance(owner, type) and isinstance(found, FunctionType | staticmethod)
    if hasattr(type(found), "__get__") and not (is_function or type(found) in _FIELD_DESCRIPTORS):
        raise AttributeError(name)
    return getattr(owner, name)
