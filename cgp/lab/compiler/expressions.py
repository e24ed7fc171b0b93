"""Translates names, attributes, indexing and the other expressions, apart from calls."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from types import FunctionType

from cgp.lab.compiler import operators
from cgp.lab.compiler.builder import (
    INT,
    LAB,
    NEIGHBOURS,
    SEEN,
    SELF,
    TYPES_OF_NUMBERS,
    Known,
    Program,
    Value,
    Variable,
    items_of,
    joined,
    tuple_of,
    widened,
    without_storage,
)
from cgp.lab.compiler.operators import as_index, truth
from cgp.lab.compiler.outside import Outside, class_member, free_name, stored_attribute
from cgp.lab.model import ONLY_ITS_OWN_CELL, Lab, NotCompilable
from cgp.lab.schema import Schema


def refusal(node: ast.AST) -> NotCompilable:
    """The error for code that is not known to be exact."""
    return NotCompilable(f"`{ast.unparse(node).splitlines()[0][:60]}` is not compiled")


@dataclass
class Scope:
    """The names of one call of a function, or of one comprehension in it."""

    function: FunctionType
    path: tuple[Hashable, ...]  # the calls and comprehensions that lead here
    locals: dict[str, Variable]
    surely_set: set[str] = field(default_factory=set)


class Expressions(ABC):
    """Writes the code for expressions into a program. Raises `NotCompilable` for any that is not
    known to be exact.

    The cell's own fields are variables, since until a method ends, Python lets an int field hold
    a float, and so on.
    """

    scope: Scope

    def __init__(self, program: Program, outside: Outside, schema: Schema, kind: int) -> None:
        self.program, self.outside, self.schema = program, outside, schema
        self.cell_class = schema.classes[kind]
        self.fields = {name: program.variable(name) for name in schema.own_fields[kind]}
        self.changed_fields: set[str] = set()

    @abstractmethod
    def call(self, node: ast.Call) -> Value:
        """The result of a call."""

    @abstractmethod
    def inline(
        self, function: FunctionType, site: ast.AST, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        """Write a Python function's body in place of a call, and return its result."""

    @contextmanager
    def in_scope(self, scope: Scope, names: Iterable[str]) -> Iterator[None]:
        """Enter a scope, in which these names are new locals."""
        for name in names:
            scope.locals[name] = self.program.variable((scope.path, name))
            scope.surely_set.discard(name)
            self.program.mark(scope.locals[name], is_set=False)
        outer, self.scope = getattr(self, "scope", scope), scope
        yield
        self.scope = outer

    def value_of(self, node: ast.expr) -> Value:
        program = self.program
        match node:
            case ast.Constant(constant):
                return operators.literal(constant)
            case ast.Name(name) if not name.startswith("__"):  # which a class would rename
                return self._name(name)
            case ast.Attribute(owner, name) if not name.startswith("__"):
                return self._attribute(self.value_of(owner), node)
            case ast.Subscript(container, index):
                return self._item(self.value_of(container), self.value_of(index), node)
            case ast.Tuple(items) | ast.List(items):  # nothing that could change a list compiles
                return program.compute(*tuple_of([self.value_of(item) for item in items]))
            case ast.BinOp(a, operator, b):
                return operators.binary(program, operator, self.value_of(a), self.value_of(b))
            case ast.UnaryOp(operator, operand):
                return operators.unary(program, operator, self.value_of(operand))
            case ast.BoolOp(operator, operands):
                return self._and_or(operator, operands)
            case ast.Compare(first, signs, others):
                return self._comparison(self.value_of(first), signs, others)
            case ast.IfExp(test, then, otherwise):
                sides = partial(self.value_of, then), partial(self.value_of, otherwise)
                return program.choose(truth(self.value_of(test)), *sides)
            case ast.Call():
                return self.call(node)
        raise refusal(node)

    def bind(self, target: ast.expr, value: Value) -> None:
        """Assign to a local, to one of the cell's fields, or to a tuple of those."""
        match target:
            case ast.Name(name) if name in self.scope.locals:
                self.program.assign(self.scope.locals[name], value)
                self.scope.surely_set.add(name)
            case ast.Attribute(owner, name):
                if self.value_of(owner).type is not SELF or name not in self.fields:
                    raise NotCompilable(f"it sets {ast.unparse(target)}, but {ONLY_ITS_OWN_CELL}")
                self.program.assign(self.fields[name], value)
                self.changed_fields.add(name)
            case ast.Tuple(targets) if len(targets) == len(items_of(value)):
                for each, item in zip(targets, items_of(value), strict=True):
                    self.bind(each, item)
            case _:
                raise refusal(target)

    def _name(self, name: str) -> Value:
        scope = self.scope
        if name not in scope.locals:
            return self.outside.read(lambda _: free_name(scope.function, name), name)
        variable = scope.locals[name]
        if name not in scope.surely_set:
            variable.may_be_unset = True
            self.program.hand_over("a local was not set", when=f"not {variable.name}_is_set")
        return variable.value

    def _attribute(self, owner: Value, node: ast.Attribute) -> Value:
        name = node.attr
        if owner.type is SELF and name in self.fields:
            # A copy, since a method that is called later in the expression may change the field.
            return self.program.compute(*self.fields[name].value)
        if owner.type is SELF:
            return self.member(node)
        if owner.type is SEEN and name == "kind":
            return Value(f"int64({owner.text}.kind)", INT)
        if owner.type is SEEN and name in self.schema.types:
            return Value(f"{owner.text}[{name!r}]", TYPES_OF_NUMBERS[self.schema.types[name]])
        if owner.type is LAB and name in ("x", "y", "time"):
            return Value(f"lab.{name}", INT)
        if owner.type is LAB and name == "random":
            return without_storage(Known(Lab.random, is_method=True))
        if owner.type is LAB and not name.endswith("_"):
            return self.outside.read(lambda values: values[name], ast.unparse(node))
        if isinstance(owner.type, Known):
            target = owner.type.target
            return self.outside.read(lambda _: stored_attribute(target, name), ast.unparse(node))
        raise refusal(node)

    def member(self, node: ast.Attribute, after: type | None = None) -> Value:
        """A constant, method or property of the cell's class; for `super`, of a later base."""
        kind = self.cell_class
        first = kind.__mro__.index(after) + 1 if after else 0
        found = self.outside.read(
            lambda _: class_member(kind.__mro__[first:], node.attr), ast.unparse(node)
        )
        match found.type:
            case Known(FunctionType() as function):
                return without_storage(Known(function, is_method=True))
            case Known(staticmethod() as static):
                return without_storage(Known(static.__func__))
            case Known(property(fget=FunctionType() as getter) as it) if type(it) is property:
                return self.inline(getter, node, [without_storage(SELF)], {})
            case Known(target) if hasattr(type(target), "__get__"):
                raise refusal(node)
        return found

    def _item(self, container: Value, index: Value, node: ast.Subscript) -> Value:
        match container.type, index.type:
            case Known(dict() as table), Known(str() as key) if type(table) is dict:
                return self.outside.read(lambda _: table[key], ast.unparse(node))
            case Known(), _:
                raise refusal(node)
        if container.type is NEIGHBOURS:
            return self.neighbour(f"offsets[position({as_index(index)}, len(offsets))]")
        items = items_of(container)
        if index.type is INT and index.text.isdigit() and int(index.text) < len(items):
            return items[int(index.text)]
        alike, kind = self.of_one_type(items)
        return self.program.compute(f"{alike}[position({as_index(index)}, {len(items)})]", kind)

    def neighbour(self, offset: str) -> Value:
        """The cell at an offset from this one. An unsigned index spares numba a check."""
        return self.program.compute(f"frozen[uint64(place + {offset})]", SEEN)

    def of_one_type(self, items: list[Value]) -> Value:
        """A tuple of these that numba can index or loop over, with the type of its items."""
        if not items:
            raise NotCompilable("a sequence is empty")
        kind = reduce(joined, (item.type for item in items))
        return self.program.compute(tuple_of([widened(item, kind) for item in items]).text, kind)

    def _and_or(self, operator: ast.boolop, operands: list[ast.expr]) -> Value:
        first = self.value_of(operands[0])
        if len(operands) == 1:
            return first
        goes_on = truth(first) if isinstance(operator, ast.And) else f"not {truth(first)}"
        return self.program.choose(
            goes_on, lambda: self._and_or(operator, operands[1:]), lambda: first
        )

    def _comparison(self, left: Value, signs: list[ast.cmpop], others: list[ast.expr]) -> Value:
        node = others[0]
        if isinstance(node, ast.Set) and len(signs) == 1:  # only `in` takes it
            node = ast.Tuple(node.elts)
        right = self.value_of(node)
        holds = operators.compare(self.program, signs[0], left, right)
        if len(signs) == 1:
            return holds
        return self.program.choose(
            holds.text, lambda: self._comparison(right, signs[1:], others[1:]), lambda: holds
        )
