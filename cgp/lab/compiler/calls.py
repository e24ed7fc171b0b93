"""Translates calls, and the sequences that `for`, `sum`, `max` and the like go through."""

import ast
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from types import BuiltinFunctionType, FunctionType

from cgp.lab.compiler import operators
from cgp.lab.compiler.builder import (
    BOOL,
    FLOAT,
    INT,
    NEIGHBOURS,
    NUMBER,
    SELF,
    WHOLE,
    Known,
    Value,
    items_of,
    joined,
    tuple_of,
    widened,
    without_storage,
)
from cgp.lab.compiler.expressions import Expressions, Scope, refusal
from cgp.lab.compiler.operators import ZERO, as_index, literal, truth
from cgp.lab.compiler.outside import free_name
from cgp.lab.model import Lab, NotCompilable

Body = Callable[[Value], object]  # writes the code that a loop runs for one item


class Calls(Expressions):
    """No list is ever made: a comprehension is a loop round the code that takes its items."""

    def call(self, node: ast.Call) -> Value:
        callee = self._callee(node.func)
        function = callee.target
        if function is Lab.random:
            if not callee.is_method or node.args or node.keywords:
                raise refusal(node)
            return self.program.compute("draw(lab)", FLOAT)
        if isinstance(function, FunctionType):
            arguments = [without_storage(SELF)] if callee.is_method else []
            arguments += map(self.value_of, node.args)
            named = {each.arg or "**": self.value_of(each.value) for each in node.keywords}
            return self.inline(function, node, arguments, named)
        if hasattr(function, "py_func"):
            raise NotCompilable(
                f"numba's arithmetic in {ast.unparse(node.func)} is not Python's; without its"
                " decorator, it would be compiled with the model"
            )
        if type(function) not in (BuiltinFunctionType, type):
            raise refusal(node)
        if function in (min, max) and node.args:
            return self._extreme(ast.Lt() if function is min else ast.Gt(), node)
        if node.keywords:
            raise refusal(node)
        if function in (sum, any, all, len) and len(node.args) == 1:
            (items,) = node.args
            if function in (any, all):
                return self._search(items, wanted=function is any)
            return self._sum(items) if function is sum else self._length(items)
        arguments = [self.value_of(each) for each in node.args]
        if result := operators.numeric_call(self.program, function, arguments):
            return result
        raise refusal(node)

    def _callee(self, node: ast.expr) -> Known:
        match node:
            case ast.Attribute(ast.Call(ast.Name() as name, [], [])) if self._is(name, super):
                kind = self._of_super(node).type
            case _:
                kind = self.value_of(node).type
        if not isinstance(kind, Known):
            raise refusal(node)
        return kind

    def _is(self, node: ast.expr, builtin: object) -> bool:
        return isinstance(node, ast.Name) and self.value_of(node).type == Known(builtin)

    def _of_super(self, node: ast.Attribute) -> Value:
        function = self.scope.function
        owner = self.outside.read(lambda _: free_name(function, "__class__"), "super()").type
        first = self.scope.locals[function.__code__.co_varnames[0]]
        in_comprehension = isinstance(self.scope.path[-1], ast.GeneratorExp | ast.ListComp)
        for base in self.cell_class.__mro__:
            if owner == Known(base) and first.type is SELF and not in_comprehension:
                return self.member(node, after=base)
        raise refusal(node)

    # Sequences.

    def for_each(self, node: ast.expr, body: Body) -> None:
        """Write one loop over the neighbours, a range, a tuple, or `enumerate` of one of those."""
        program, item = self.program, self.program.new_name()
        match node:
            case ast.Call(name, arguments, []) if self._is(name, range) and 0 < len(arguments) < 4:
                values = [self.value_of(each) for each in arguments]
                bounds = [program.compute(f"range_bound({as_index(n)})", INT).text for n in values]
                for step in bounds[2:]:
                    program.hand_over("a range had a step of 0", when=f"{step} == 0")
                with program.loop(f"for {item} in range({', '.join(bounds)})"):
                    body(Value(item, INT))
            case ast.Call(name, [inner], []) if self._is(name, enumerate):
                count = program.compute("-1", INT)

                def numbered(value: Value) -> None:
                    program.write(f"{count.text} += 1")
                    body(program.compute(*tuple_of([count, value])))

                self.for_each(inner, numbered)
            case _:
                sequence = self.value_of(node)
                if sequence.type is NEIGHBOURS:
                    with program.loop(f"for {item} in offsets", "len(offsets)"):
                        body(self.neighbour(item))
                else:
                    items, kind = self.of_one_type(items_of(sequence))
                    with program.loop(f"for {item} in {items}", f"len({items})"):
                        body(Value(item, kind))

    def _for_all(self, node: ast.expr, body: Body) -> None:
        """As `for_each`, but the sequence may be a comprehension, which is several loops."""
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
            clause = node.generators[number]
            # Only the first clause's sequence is evaluated outside the comprehension's scope.
            scope: AbstractContextManager[None] = (
                nullcontext() if number else self.in_scope(inner, names)
            )
            with scope:
                self.bind(clause.target, item)
                for condition in clause.ifs:
                    self.program.write(f"if not {truth(self.value_of(condition))}: continue")
                if number + 1 < len(node.generators):
                    self.for_each(node.generators[number + 1].iter, partial(take, number + 1))
                else:
                    body(self.value_of(node.elt))

        if any(clause.is_async for clause in node.generators):
            raise refusal(node)
        return self.for_each(node.generators[0].iter, partial(take, 0))

    def _length(self, node: ast.expr) -> Value:
        if isinstance(node, ast.ListComp):
            count = self.program.compute("0", INT)
            self._for_all(node, lambda _: self.program.write(f"{count.text} += 1"))
            return count
        sequence = self.value_of(node)
        if sequence.type is NEIGHBOURS:
            return Value("len(offsets)", INT)
        return literal(len(items_of(sequence)))

    def _sum(self, node: ast.expr) -> Value:
        program, total = self.program, self.program.variable()
        program.assign(total, ZERO)
        error = program.compute("0.0", FLOAT).text

        def add(term: Value) -> None:
            if term.type is BOOL:  # a count cannot get near 64 bits, and is faster unchecked
                program.write(f"{total.name} += {as_index(term)}")
            elif term.type in WHOLE:
                program.assign(total, operators.binary(program, ast.Add(), total.value, term))
            else:
                total.type = joined(INT, term.type)
                addend = widened(term, NUMBER).text
                program.write(
                    f"{total.name}, {error} = add_to_sum({total.name}, {error}, {addend})"
                )

        self._for_all(node, add)
        if total.type is INT:
            return total.value
        return program.compute(f"end_sum({total.name}, {error})", NUMBER)

    def _search(self, node: ast.expr, wanted: bool) -> Value:
        """`any`, which wants a true item, or `all`, which wants a false one."""
        program = self.program
        result = program.compute(str(not wanted), BOOL)
        with program.region() as leave:

            def test(item: Value) -> None:
                with program.block(f"if {truth(item)} == {wanted}"):
                    program.write(f"{result.text} = {wanted}")
                    if not isinstance(node, ast.ListComp):  # a list is made whole beforehand
                        leave()

            self._for_all(node, test)
        return result

    def _extreme(self, beats: ast.cmpop, node: ast.Call) -> Value:
        """`min` or `max`. Of equal items the first wins, which matters for 0 and 0.0."""
        program = self.program

        def better(best: Value, item: Value) -> Value:
            wins = operators.compare(program, beats, item, best).text
            return program.choose(wins, lambda: item, lambda: best)

        if len(node.args) > 1 and not node.keywords:
            result, *others = [self.value_of(each) for each in node.args]
            for item in others:
                result = better(result, item)
            return result
        best, is_empty = program.variable(), program.compute("True", BOOL).text

        def consider(item: Value) -> None:
            best.type = item.type
            program.assign(
                best, program.choose(is_empty, lambda: item, lambda: better(best.value, item))
            )
            program.write(f"{is_empty} = False")

        self._for_all(node.args[0], consider)
        match node:
            case ast.Call(_, [_], []):
                program.hand_over("min or max had nothing to choose from", when=is_empty)
                return best.value
            # Python evaluates a default before a generator, so it must be one with no effects.
            case ast.Call(_, [_], [ast.keyword("default", default)]) if _is_number(default):
                return program.choose(is_empty, lambda: self.value_of(default), lambda: best.value)
        raise refusal(node)


def _is_number(node: ast.expr) -> bool:
    unsigned = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(unsigned, ast.Constant)
