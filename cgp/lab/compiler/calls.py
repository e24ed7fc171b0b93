"""Translates calls, and the sequences that `for`, `sum`, `max` and the like go through.

Compiled code allocates nothing, so no list is ever made. A comprehension becomes a loop round the
code that takes its items: `sum(o.u for o in neighbours if o.b)` is a loop over the neighbours
with an `if` and an addition in it. For that, whatever takes the items passes a `Body`: a function
that is called once, while the loop is being written, to write what is done with an item.
"""

import ast
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from types import BuiltinFunctionType, FunctionType

from cgp.lab.compiler import operators
from cgp.lab.compiler.expressions import Expressions, Scope, not_compiled
from cgp.lab.compiler.operators import ZERO, as_int, literal, truth
from cgp.lab.compiler.outside import free_name
from cgp.lab.compiler.values import (
    BOOL,
    COUNT,
    FLOAT,
    INT,
    NEIGHBOURS,
    NUMBER,
    SELF,
    WHOLE,
    Known,
    Type,
    Value,
    items_of,
    joined,
    tuple_of,
    widened,
    without_storage,
)
from cgp.lab.errors import NotCompilable
from cgp.lab.model import Lab

Body = Callable[[Value], object]


class Calls(Expressions):
    """Adds calls and sequences to the translator."""

    def call(self, node: ast.Call) -> Value:
        """Write a call of `lab.random`, of the user's own function or of a built-in one."""
        callee = self._callee(node.func)
        function = callee.target
        if function is Lab.random:
            if not callee.is_method or node.args or node.keywords:
                raise not_compiled(node)
            return self.builder.compute("random(lab)", FLOAT)
        if isinstance(function, FunctionType):
            arguments = [without_storage(SELF)] if callee.is_method else []
            arguments += map(self.value_of, node.args)
            named = {each.arg or "**": self.value_of(each.value) for each in node.keywords}
            return self.inline(function, node, arguments, named)
        if type(function).__module__.startswith("numba."):
            raise NotCompilable(
                f"numba's arithmetic in {ast.unparse(node.func)} is not Python's; without its"
                " decorator, it would be compiled with the model"
            )
        if type(function) not in (BuiltinFunctionType, type):
            raise not_compiled(node)
        if function in (min, max) and node.args:
            return self._min_or_max(ast.Lt() if function is min else ast.Gt(), node)
        if node.keywords:
            raise not_compiled(node)
        if function in (sum, any, all, len) and len(node.args) == 1:
            (items,) = node.args
            if function in (any, all):
                return self._any_or_all(items, wanted=function is any)
            return self._sum(items) if function is sum else self._length(items)
        arguments = [self.value_of(each) for each in node.args]
        if result := operators.numeric_call(self.builder, function, arguments):
            return result
        raise not_compiled(node)

    def _callee(self, node: ast.expr) -> Known:
        match node:
            case ast.Attribute(ast.Call(ast.Name() as name, [], [])) if self._is(name, super):
                callee = self._of_super(node).type
            case _:
                callee = self.value_of(node).type
        if not isinstance(callee, Known):
            raise not_compiled(node)
        return callee

    def _is(self, node: ast.expr, builtin: object) -> bool:
        """Return whether this is a name that means a built-in. A user may have redefined it."""
        return isinstance(node, ast.Name) and self.value_of(node).type == Known(builtin)

    def _of_super(self, node: ast.Attribute) -> Value:
        """Return `super().name`, for a method that has been called on the cell itself."""
        function = self.scope.function
        owner = self.outside.read(lambda _: free_name(function, "__class__"), "super()").type
        if not function.__code__.co_argcount:
            raise not_compiled(node)
        first = self.scope.locals[function.__code__.co_varnames[0]]
        in_comprehension = isinstance(self.scope.path[-1], ast.GeneratorExp | ast.ListComp)
        for base in self.cell_class.__mro__:
            if owner == Known(base) and first.type is SELF and not in_comprehension:
                return self.member(node, after=base)
        raise not_compiled(node)

    # Sequences.

    def for_each(self, node: ast.expr, body: Body) -> None:
        """Write one loop over the neighbours, a range, a tuple, or `enumerate` of one of those."""
        builder, item = self.builder, self.builder.new_name()
        match node:
            case ast.Call(name, arguments, []) if (
                self._is(name, range) and 1 <= len(arguments) <= 3
            ):
                values = [self.value_of(each) for each in arguments]
                bounds = [builder.compute(f"range_bound({as_int(n)})", INT).text for n in values]
                if len(bounds) == 3:
                    builder.fall_back("a range had a step of 0", when=f"{bounds[-1]} == 0")
                with builder.loop(f"for {item} in range({', '.join(bounds)})"):
                    body(Value(item, INT))
            case ast.Call(name, [inner], []) if self._is(name, enumerate):
                count = builder.compute("-1", INT)

                def numbered(value: Value) -> None:
                    builder.write(f"{count.text} += 1")
                    body(builder.copy(tuple_of([count, value])))

                self.for_each(inner, numbered)
            case _:
                sequence = self.value_of(node)
                if sequence.type is NEIGHBOURS:
                    with builder.loop_over(item, "offsets"):
                        body(self.neighbour(item))
                else:
                    items, item_type = self.of_one_type(items_of(sequence))
                    with builder.loop_over(item, items):
                        body(Value(item, item_type))

    def _for_each_yielded(self, node: ast.expr, body: Body) -> None:
        """Write the loops of a comprehension, or else the one loop that `for_each` writes."""
        if not isinstance(node, ast.GeneratorExp | ast.ListComp):
            return self.for_each(node, body)
        outer = self.scope
        inner = Scope(outer.function, (*outer.path, node), {**outer.locals}, {*outer.surely_set})
        names = [
            name.id
            for clause in node.generators
            for name in ast.walk(clause.target)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        ]

        def take(number: int, item: Value) -> None:
            """Write the inside of the loop of the `for` clause with this number."""
            clause = node.generators[number]
            # Only the first clause's sequence is evaluated outside the comprehension's scope.
            scope: AbstractContextManager[None] = (
                nullcontext() if number else self.in_scope(inner, names)
            )
            with scope:
                self.bind(clause.target, item)
                for condition in clause.ifs:
                    self.builder.write(f"if not {truth(self.value_of(condition))}: continue")
                if number + 1 < len(node.generators):
                    self.for_each(node.generators[number + 1].iter, partial(take, number + 1))
                else:
                    body(self.value_of(node.elt))

        if any(clause.is_async for clause in node.generators):
            raise not_compiled(node)
        return self.for_each(node.generators[0].iter, partial(take, 0))

    def _length(self, node: ast.expr) -> Value:
        if isinstance(node, ast.ListComp):
            count = self.builder.compute("0", INT)
            self._for_each_yielded(node, lambda _: self.builder.write(f"{count.text} += 1"))
            return count
        sequence = self.value_of(node)
        if sequence.type is NEIGHBOURS:
            return Value("len(offsets)", INT)
        return literal(len(items_of(sequence)))

    def _sum(self, node: ast.expr) -> Value:
        builder, total = self.builder, self.builder.temporary()
        builder.assign(total, ZERO)
        error = builder.compute("0.0", FLOAT).text  # of rounding, for `add_to_sum`

        types: set[Type] = set()

        def add(term: Value) -> None:
            types.add(term.type)
            # `total` widens here, after the line that reads it. That is safe only because a COUNT
            # and an INT are stored alike, and a count stays one only if the terms are bools.
            if term.type in WHOLE:
                builder.assign(total, operators.binary(builder, ast.Add(), total.value, term))
            else:
                total.type = joined(INT, term.type)
                addend = widened(term, NUMBER).text
                builder.write(
                    f"{total.name}, {error} = add_to_sum({total.name}, {error}, {addend})"
                )

        self._for_each_yielded(node, add)
        if total.type in WHOLE:
            return total.value
        if types & {INT, COUNT, NUMBER}:
            self.outside.note_mixed_sum()
        return builder.compute(f"end_sum({total.name}, {error})", NUMBER)

    def _any_or_all(self, node: ast.expr, wanted: bool) -> Value:
        """Write `any`, which looks for a true item, or `all`, which looks for a false one."""
        builder = self.builder
        result = builder.compute(str(not wanted), BOOL)
        with builder.region() as leave:

            def test(item: Value) -> None:
                with builder.block(f"if {truth(item)} == {wanted}"):
                    builder.write(f"{result.text} = {wanted}")
                    if not isinstance(node, ast.ListComp):  # a list is made whole beforehand
                        leave()

            self._for_each_yielded(node, test)
        return result

    def _min_or_max(self, beats: ast.cmpop, node: ast.Call) -> Value:
        """Write `min` or `max`. Of equal items the first wins, which matters for 0 and 0.0."""
        builder = self.builder

        def better(best: Value, item: Value) -> Value:
            wins = operators.compare(builder, beats, item, best).text
            return builder.choose(wins, lambda: item, lambda: best)

        if len(node.args) > 1 and not node.keywords:
            result, *others = [self.value_of(each) for each in node.args]
            for item in others:
                result = better(result, item)
            return result
        best, is_empty = builder.temporary(), builder.compute("True", BOOL).text

        def consider(item: Value) -> None:
            best.type = item.type
            builder.assign(
                best, builder.choose(is_empty, lambda: item, lambda: better(best.value, item))
            )
            builder.write(f"{is_empty} = False")

        self._for_each_yielded(node.args[0], consider)
        match node:
            case ast.Call(_, [_], []):
                builder.fall_back("min or max had nothing to choose from", when=is_empty)
                return best.value
            # Python evaluates a default before a generator, so it must be one with no effects.
            case ast.Call(_, [_], [ast.keyword("default", default)]) if _is_constant(default):
                return builder.choose(is_empty, lambda: self.value_of(default), lambda: best.value)
        raise not_compiled(node)


def _is_constant(node: ast.expr) -> bool:
    unsigned = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(unsigned, ast.Constant)
