"""Translates statements, and the functions that they are in.

A function of the user's is never compiled by itself. Its body is written out at each place that
calls it, with the types that its arguments have there. So one function can serve ints here and
floats there, as in Python; and one that calls itself cannot be compiled.
"""

import ast
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from types import FunctionType
from typing import NamedTuple

from cgp.lab.compiler.calls import Calls
from cgp.lab.compiler.expressions import Scope, not_compiled
from cgp.lab.compiler.operators import truth
from cgp.lab.compiler.source import definition_of
from cgp.lab.compiler.values import (
    BOOL,
    NONE,
    Value,
    without_storage,
)
from cgp.lab.errors import NotCompilable


class _Jumps(NamedTuple):
    """What `return` and `break` have to do, where a statement stands.

    Attributes:
        on_return: Writes the code that takes a returned value and leaves the function.
        before_break: A statement that tells the loop's `else` clause not to run.
    """

    on_return: Callable[[Value], None]
    before_break: str = "pass"


class Statements(Calls):
    """Adds functions and statements to the translator."""

    # Functions.

    def inline(
        self, function: FunctionType, site: ast.AST, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        """Write a Python function's body in place of the call at `site`, and return its result."""
        result = self.builder.temporary()

        def on_return(value: Value) -> None:
            self.builder.assign(result, value)

        def fall_off_the_end() -> None:
            if result.type in (None, NONE):
                on_return(without_storage(NONE))
            else:
                self.builder.fall_back("a function ended without returning its value")

        self.write_function(
            function, (*self.scope.path, site), arguments, named, on_return, fall_off_the_end
        )
        return result.value

    def write_function(
        self,
        function: FunctionType,
        path: tuple[Hashable, ...],
        arguments: list[Value],
        named: dict[str, Value],
        on_return: Callable[[Value], None],
        at_the_end: Callable[[], None] = lambda: None,
    ) -> None:
        """Write the body of a function, in a scope of its own.

        Args:
            path: What tells this call from all others, for its `Scope`.
            on_return: Writes what is done with a value that it returns.
            at_the_end: Writes what is done if it ends without a `return`.
        """
        code = function.__code__
        if any(scope.function is function for scope in self.scopes):
            raise NotCompilable(f"{code.co_name} calls itself")
        # A notebook's autoreload keeps a function and replaces its code, so watch that too.
        self.outside.read(lambda _: function.__code__, code.co_name)
        definition = definition_of(code)
        parameters = self._parameters(function, definition.args, arguments, named)
        returns_early = any(
            isinstance(node, ast.Return) and node is not definition.body[-1]
            for node in ast.walk(definition)
        )
        with (
            self.in_scope(Scope(function, path), code.co_varnames + code.co_cellvars),
            self.builder.region() if returns_early else nullcontext(lambda: None) as leave,
        ):

            def return_and_leave(value: Value) -> None:
                on_return(value)
                leave()

            for name, value in parameters.items():
                self.bind(ast.Name(name), value)
            self._block(definition.body, _Jumps(return_and_leave))
            if not isinstance(definition.body[-1], ast.Return):
                at_the_end()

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
                # The defaults belong to the last of the positional parameters.
                last = zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False)
                return (dict(last) | (function.__kwdefaults__ or {}))[name]

            return self.outside.read(lookup, f"the argument {name}")

        values |= named
        names = positional + [each.arg for each in declared.kwonlyargs]
        return {name: values[name] if name in values else default(name) for name in names}

    # Statements.

    def _block(self, statements: list[ast.stmt], jumps: _Jumps) -> set[str]:
        """Write statements that may not be run, and return the locals that are set if they are."""
        before = set(self.scope.surely_set)
        for statement in statements:
            self._statement(statement, jumps)
        after, self.scope.surely_set = self.scope.surely_set, before
        return after

    def _statement(self, node: ast.stmt, jumps: _Jumps) -> None:
        builder = self.builder
        match node:
            case ast.Assign(targets, value):
                # A copy, since `a, b = pair` must not see its own first assignment.
                result = builder.copy(self.value_of(value))
                for target in targets:
                    self.bind(target, result)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.bind(target, self.value_of(value))
            case ast.AugAssign(ast.Name() | ast.Attribute(ast.Name()) as target, operator, value):
                self.bind(target, self.value_of(ast.BinOp(target, operator, value)))
            case ast.If(test, then, otherwise):
                with builder.block(f"if {truth(self.value_of(test))}"):
                    set_by_then = self._block(then, jumps)
                with builder.block("else"):
                    self.scope.surely_set = set_by_then & self._block(otherwise, jumps)
            case ast.For() | ast.While():
                self._loop(node, jumps)
            case ast.Break():
                builder.write(f"{jumps.before_break}; break")
            case ast.Continue():
                builder.write("continue")
            case ast.Return(value):
                jumps.on_return(self.value_of(value) if value else without_storage(NONE))
            case ast.Expr(value):
                self.value_of(value)
            case ast.Raise():  # the task runner then raises it, with Python's traceback
                builder.fall_back("the model raised an error")
            case ast.Assert(test):
                if __debug__:  # `python -O` leaves assertions out
                    builder.fall_back("an assertion failed", f"not {truth(self.value_of(test))}")
            case ast.Pass():
                pass
            case _:
                raise not_compiled(node)

    def _loop(self, node: ast.For | ast.While, jumps: _Jumps) -> None:
        builder, set_before = self.builder, set(self.scope.surely_set)
        finished = builder.compute("True", BOOL).text  # without a `break`
        inside = _Jumps(jumps.on_return, before_break=f"{finished} = False")
        if isinstance(node, ast.While):
            with builder.loop("while True"):
                builder.write(f"if not {truth(self.value_of(node.test))}: break")
                self._block(node.body, inside)
        else:

            def turn(item: Value) -> None:
                self.bind(node.target, item)
                self._block(node.body, inside)

            self.for_each(node.iter, turn)
        self.scope.surely_set = set_before  # since the loop may have had no turns
        if node.orelse:
            with builder.block(f"if {finished}"):
                self._block(node.orelse, jumps)
