"""Translates statements, and whole methods."""

import ast
import inspect
from collections.abc import Callable, Hashable, Mapping
from contextlib import nullcontext
from types import FunctionType, MemberDescriptorType
from typing import Any, NamedTuple

from cgp.lab.compiler import operators
from cgp.lab.compiler.builder import (
    BOOL,
    LAB,
    NEIGHBOURS,
    NONE,
    SEEN,
    SELF,
    TYPES_OF_NUMBERS,
    Known,
    Program,
    Type,
    Value,
    without_storage,
)
from cgp.lab.compiler.calls import Calls
from cgp.lab.compiler.expressions import Scope, refusal
from cgp.lab.compiler.operators import truth
from cgp.lab.compiler.outside import Outside, class_member
from cgp.lab.compiler.source import definition_of
from cgp.lab.model import NotCompilable
from cgp.lab.schema import Schema


class Method(NamedTuple):
    """How one of a cell's methods is called."""

    parameters: str  # of its translation
    sees: list[Value]  # what the user's method gets between `self` and `lab`
    is_question: bool = False  # it answers yes or no, and changes nothing


METHODS = {
    "observe": Method("cell, frozen, place, offsets, lab", [without_storage(NEIGHBOURS)]),
    "seeks": Method("cell, lab", [], is_question=True),
    "accepts": Method("cell, other, lab", [Value("other", SEEN)], is_question=True),
    "interact": Method("cell, other, lab", [Value("other", SEEN)]),
    "update": Method("cell, lab", []),
}


class _Jumps(NamedTuple):
    """What writes the code for `return` and for `break`, where a statement stands."""

    give: Callable[[Value], None]
    before_break: str = "pass"


class _Translator(Calls):
    """Translates one method of one cell class, with every function that it calls written in."""

    _callers: tuple[FunctionType, ...] = ()

    def method(self, name: str) -> None:
        program, method = self.program, METHODS[name]
        function = self._member_of_class(name)
        if not isinstance(function, FunctionType):
            raise NotCompilable("it is not a plain method")
        self._check_fields_are_plain()
        for field, variable in self.fields.items():
            program.assign(variable, Value(f"cell[{field!r}]", self._type_of(field)))
        answer = program.compute("False", BOOL).text

        def give(value: Value) -> None:
            if method.is_question:
                program.write(f"{answer} = {truth(value)}")
            elif value.type is not NONE:
                raise NotCompilable("it returns a value, which nothing would use")

        arguments = [without_storage(SELF), *method.sees, without_storage(LAB)]
        self._function(function, (function,), arguments, {}, give)
        if method.is_question and self.changed_fields:
            raise NotCompilable("it changes the cell, where it should only answer")
        for field in sorted(self.changed_fields):
            stored = operators.for_field(program, self.fields[field].value, self._type_of(field))
            program.write(f"cell[{field!r}] = {stored}")
        program.write(f"return {answer}")

    def _type_of(self, field: str) -> Type:
        return TYPES_OF_NUMBERS[self.schema.types[field]]

    def _member_of_class(self, name: str) -> object:
        kind = self.cell_class
        found = self.outside.read(lambda _: class_member(kind.__mro__, name), name).type
        return found.target if isinstance(found, Known) else None

    def _check_fields_are_plain(self) -> None:
        for name in ("__setattr__", "__getattribute__"):
            if self._member_of_class(name) is not vars(object)[name]:
                raise NotCompilable(f"the class has validators, converters or its own {name}")
        for name in self.fields:
            kind = type(inspect.getattr_static(self.cell_class, name, None))
            if hasattr(kind, "__set__") and kind is not MemberDescriptorType:
                raise NotCompilable(f"the field {name} is a property")

    # Functions.

    def inline(
        self, function: FunctionType, site: ast.AST, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        result = self.program.variable()

        def give(value: Value) -> None:
            self.program.assign(result, value)

        def fall_off_the_end() -> None:
            if result.type in (None, NONE):
                give(without_storage(NONE))
            else:
                self.program.hand_over("a function ended without returning its value")

        self._function(function, (*self.scope.path, site), arguments, named, give, fall_off_the_end)
        return result.value

    def _function(
        self,
        function: FunctionType,
        path: tuple[Hashable, ...],
        arguments: list[Value],
        named: dict[str, Value],
        give: Callable[[Value], None],
        at_the_end: Callable[[], None] = lambda: None,
    ) -> None:
        code, callers = function.__code__, self._callers
        if function in callers:
            raise NotCompilable(f"{code.co_name} calls itself")
        self.outside.read(lambda _: function.__code__, code.co_name)  # reloaders replace it
        definition = definition_of(code)
        parameters = self._parameters(function, definition.args, arguments, named)
        returns_early = any(
            isinstance(node, ast.Return) and node is not definition.body[-1]
            for node in ast.walk(definition)
        )
        self._callers = (*callers, function)
        with (
            self.in_scope(Scope(function, path, {}), code.co_varnames + code.co_cellvars),
            self.program.region() if returns_early else nullcontext(lambda: None) as leave,
        ):

            def give_and_leave(value: Value) -> None:
                give(value)
                leave()

            for name, value in parameters.items():
                self.bind(ast.Name(name), value)
            self._block(definition.body, _Jumps(give_and_leave))
            if not isinstance(definition.body[-1], ast.Return):
                at_the_end()
        self._callers = callers

    def _parameters(
        self,
        function: FunctionType,
        declared: ast.arguments,
        arguments: list[Value],
        named: dict[str, Value],
    ) -> dict[str, Value]:
        """Match a call's arguments, and the function's defaults, to its parameters."""
        positional = [each.arg for each in (*declared.posonlyargs, *declared.args)]
        values = dict(zip(positional, arguments, strict=False))
        nameable = {each.arg for each in (*declared.args, *declared.kwonlyargs)} - values.keys()
        if declared.vararg or declared.kwarg:
            raise NotCompilable(f"{function.__name__} takes * or ** arguments")
        if len(arguments) > len(positional) or named.keys() - nameable:
            raise NotCompilable(f"{function.__name__} is given arguments that it does not take")

        def default(name: str) -> Value:
            def lookup(_: object) -> object:
                last = zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False)
                return (dict(last) | (function.__kwdefaults__ or {}))[name]

            return self.outside.read(lookup, f"the argument {name}")

        values |= named
        names = positional + [each.arg for each in declared.kwonlyargs]
        return {name: values.get(name) or default(name) for name in names}

    # Statements.

    def _block(self, statements: list[ast.stmt], jumps: _Jumps) -> set[str]:
        """Write statements that may not be run, and return the locals that are set if they are."""
        before = set(self.scope.surely_set)
        for statement in statements:
            self._statement(statement, jumps)
        after, self.scope.surely_set = self.scope.surely_set, before
        return after

    def _statement(self, node: ast.stmt, jumps: _Jumps) -> None:
        program = self.program
        match node:
            case ast.Assign(targets, value):
                # A copy, since `a, b = pair` must not see its own first assignment.
                result = program.compute(*self.value_of(value))
                for target in targets:
                    self.bind(target, result)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.bind(target, self.value_of(value))
            case ast.AugAssign(ast.Name() | ast.Attribute(ast.Name()) as target, operator, value):
                self.bind(target, self.value_of(ast.BinOp(target, operator, value)))
            case ast.If(test, then, otherwise):
                with program.block(f"if {truth(self.value_of(test))}"):
                    set_by_then = self._block(then, jumps)
                with program.block("else"):
                    self.scope.surely_set = set_by_then & self._block(otherwise, jumps)
            case ast.For() | ast.While():
                self._loop(node, jumps)
            case ast.Break():
                program.write(f"{jumps.before_break}; break")
            case ast.Continue():
                program.write("continue")
            case ast.Return(value):
                jumps.give(self.value_of(value) if value else without_storage(NONE))
            case ast.Expr(value):
                self.value_of(value)
            case ast.Raise():
                program.hand_over("the model raised an error")
            case ast.Assert(test):
                if __debug__:
                    program.hand_over("an assertion failed", f"not {truth(self.value_of(test))}")
            case ast.Pass():
                pass
            case _:
                raise refusal(node)

    def _loop(self, node: ast.For | ast.While, jumps: _Jumps) -> None:
        program, set_before = self.program, set(self.scope.surely_set)
        finished = program.compute("True", BOOL).text
        inside = _Jumps(jumps.give, before_break=f"{finished} = False")
        if isinstance(node, ast.While):
            with program.loop("while True"):
                program.write(f"if not {truth(self.value_of(node.test))}: break")
                self._block(node.body, inside)
        else:

            def turn(item: Value) -> None:
                self.bind(node.target, item)
                self._block(node.body, inside)

            self.for_each(node.iter, turn)
        self.scope.surely_set = set_before
        if node.orelse:
            with program.block(f"if {finished}"):
                self._block(node.orelse, jumps)


def _body(schema: Schema, kind: int, name: str, outside: Outside) -> str:
    guesses: dict[Hashable, Type | None] = {}
    earlier = len(outside)
    while True:  # types only widen, so this ends
        program = Program(guesses)
        _Translator(program, outside, schema, kind).method(name)
        found = {key: variable.type for key, variable in program.variables.items()}
        if found == guesses:
            return program.body()
        guesses = found
        outside.forget_after(earlier)


def translate(schema: Schema, values: Mapping[str, Any]) -> tuple[str, Outside]:
    """The text of a module with a function for each of the `METHODS`, which does what the method
    of the cell's class does; and what it reads from outside. `values` are those that `lab` has.

    Raises `NotCompilable`, naming the method and the reason, unless the result is sure to be exact.
    """
    outside, functions = Outside(values), []
    for name, method in METHODS.items():
        dispatch = [f"def {name}({method.parameters}):"]
        for kind, cell_class in enumerate(schema.classes):
            try:
                body = _body(schema, kind, name, outside)
            except (NotCompilable, RecursionError) as error:
                reason = error if isinstance(error, NotCompilable) else "it is nested too deeply"
                raise NotCompilable(f"in {cell_class.__name__}.{name}, {reason}") from None
            call = f"{name}{kind}({method.parameters})"
            functions.append(f"@helper\ndef {call}:\n{body}")
            is_last = kind == len(schema.classes) - 1
            dispatch.append(f" if {is_last or f'cell.kind == {kind}'}: return {call}")
        functions.append("\n".join(["@helper", *dispatch]))
    return "\n".join(functions), outside
