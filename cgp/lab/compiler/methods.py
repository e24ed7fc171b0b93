"""Translates the five methods of each of a model's cell classes. `translate` is the way in."""

import inspect
from types import FunctionType, MemberDescriptorType
from typing import NamedTuple

from cgp.lab.compiler import operators
from cgp.lab.compiler.builder import Builder, VariableTypes
from cgp.lab.compiler.outside import Outside, class_member
from cgp.lab.compiler.statements import Statements
from cgp.lab.compiler.values import (
    BOOL,
    LAB,
    NEIGHBOURS,
    NONE,
    SEEN,
    SELF,
    TYPES_OF_NUMBERS,
    Known,
    Type,
    Value,
    without_storage,
)
from cgp.lab.errors import NotCompilable
from cgp.lab.runner import LabValues
from cgp.lab.schema import Schema


class _Method(NamedTuple):
    """How one of a cell's methods is called.

    Attributes:
        parameters: Those of its translation. `loops` says what they are.
        sees: What the user's method gets between `self` and `lab`.
        is_question: Whether it answers yes or no, and changes nothing.
    """

    parameters: str
    sees: list[Value]
    is_question: bool = False


_METHODS = {
    "observe": _Method("cell, snapshot, place, offsets, lab", [without_storage(NEIGHBOURS)]),
    "seeks": _Method("cell, lab", [], is_question=True),
    "accepts": _Method("cell, other, lab", [Value("other", SEEN)], is_question=True),
    "interact": _Method("cell, other, lab", [Value("other", SEEN)]),
    "update": _Method("cell, lab", []),
}


class Translation(NamedTuple):
    """A model's methods, ready for numba.

    Attributes:
        text: A module with the functions `observe`, `seeks`, `accepts`, `interact` and `update`.
            Each does what the method of that name does, for a cell of any class.
        outside: What the methods read from outside themselves.
    """

    text: str
    outside: Outside


def translate(schema: Schema, values: LabValues) -> Translation:
    """Translate the methods of all the cell classes. `values` are those that `lab` has now.

    Raises:
        NotCompilable: The result would not be sure to be exact. It names the method and the reason.
    """
    outside, functions = Outside(values), []
    for name, method in _METHODS.items():
        for kind, cell_class in enumerate(schema.classes):
            try:
                body = _body(schema, kind, name, outside)
            except (NotCompilable, RecursionError) as error:
                reason = error if isinstance(error, NotCompilable) else "it is nested too deeply"
                raise NotCompilable(f"in {cell_class.__name__}.{name}, {reason}") from None
            functions.append(f"@helper\ndef {name}{kind}({method.parameters}):\n{body}")
        functions.append(_dispatcher(name, len(schema.classes)))
    return Translation("\n".join(functions), outside)


def _dispatcher(name: str, kinds: int) -> str:
    """Return the text of a function that calls a method of whichever class the cell is of."""
    parameters, last = _METHODS[name].parameters, kinds - 1
    tests = [f" if cell.kind == {kind}: return {name}{kind}({parameters})" for kind in range(last)]
    return "\n".join(
        ["@helper", f"def {name}({parameters}):", *tests, f" return {name}{last}({parameters})"]
    )


def _body(schema: Schema, kind: int, name: str, outside: Outside) -> str:
    """Translate one method, again and again until its variables' types stay as they were."""
    guesses: VariableTypes = {}
    earlier_lookups = len(outside)
    while True:  # a type only ever widens, and cannot do so for long, so this ends
        builder = Builder(guesses)
        _MethodTranslator(builder, outside, schema, kind).write_method(name)
        if builder.variable_types() == guesses:
            return builder.body()
        guesses = builder.variable_types()
        outside.forget_after(earlier_lookups)


class _MethodTranslator(Statements):
    """Makes one pass over one method of one cell class."""

    def write_method(self, name: str) -> None:
        """Write code that loads the cell's fields, runs the method, and stores the fields."""
        builder, method = self.builder, _METHODS[name]
        function = self._member_of_class(name)
        if not isinstance(function, FunctionType):
            raise NotCompilable("it is not a plain method")
        self._check_fields_are_plain()

        for field, variable in self.fields.items():
            builder.assign(variable, Value(f"cell[{field!r}]", self._type_of(field)))
        answer = builder.compute("False", BOOL).text

        def on_return(value: Value) -> None:
            if method.is_question:
                builder.write(f"{answer} = {operators.truth(value)}")
            elif value.type is not NONE:
                raise NotCompilable("it returns a value, which nothing would use")

        arguments = [without_storage(SELF), *method.sees, without_storage(LAB)]
        self.write_function(function, (function,), arguments, {}, on_return)
        if method.is_question and self.changed_fields:
            raise NotCompilable("it changes the cell, where it should only answer")

        for field in sorted(self.changed_fields):
            stored = operators.for_field(builder, self.fields[field].value, self._type_of(field))
            builder.write(f"cell[{field!r}] = {stored}")
        builder.write(f"return {answer}")

    def _type_of(self, field: str) -> Type:
        return TYPES_OF_NUMBERS[self.schema.types[field]]

    def _member_of_class(self, name: str) -> object:
        classes = self.cell_class.__mro__
        found = self.outside.read(lambda _: class_member(classes, name), name).type
        return found.target if isinstance(found, Known) else None

    def _check_fields_are_plain(self) -> None:
        """A field can be a variable only if reading and setting it run no code."""
        for name in ("__setattr__", "__getattribute__"):
            if self._member_of_class(name) is not vars(object)[name]:
                raise NotCompilable(f"the class has validators, converters or its own {name}")
        for name in self.fields:
            descriptor = type(inspect.getattr_static(self.cell_class, name, None))
            if hasattr(descriptor, "__set__") and descriptor is not MemberDescriptorType:
                raise NotCompilable(f"the field {name} is a property")
