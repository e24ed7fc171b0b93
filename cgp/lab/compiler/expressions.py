"""Translates names, attributes, indexing and the other expressions, apart from calls.

The translator is one object, whose class is built up in layers:

    Expressions  <-  Calls  <-  Statements  <-  the translator of a method, in `methods`

Python's grammar is circular: an expression may be a call, and a call runs statements. So this
lowest layer declares `call` and `inline`, and the higher ones fill them in.

Every method here writes the lines for a piece of syntax, in the order in which Python would
evaluate it, and raises `NotCompilable` for what it does not know to be exact.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from types import FunctionType

from cgp.lab.compiler import operators
from cgp.lab.compiler.builder import Builder, Variable
from cgp.lab.compiler.operators import as_int, truth
from cgp.lab.compiler.outside import Outside, class_member, free_name, stored_attribute
from cgp.lab.compiler.values import (
    INT,
    LAB,
    NEIGHBOURS,
    SEEN,
    SELF,
    TYPES_OF_NUMBERS,
    Known,
    Type,
    Value,
    items_of,
    joined,
    tuple_of,
    widened,
    without_storage,
)
from cgp.lab.errors import ONLY_ITS_OWN_CELL, NotCompilable
from cgp.lab.model import Lab
from cgp.lab.schema import Schema

_LONGEST_QUOTATION = 60


def not_compiled(node: ast.AST) -> NotCompilable:
    """Return the error for code that is not known to be exact, which quotes its start."""
    start = ast.unparse(node).splitlines()[0][:_LONGEST_QUOTATION]
    return NotCompilable(f"`{start}` is not compiled")


@dataclass
class Scope:
    """The local names of one call of a function, or of one comprehension in it.

    Attributes:
        path: The calls and comprehensions that lead here. With a name, it is a variable's key.
        surely_set: The locals that are set on every way to the line that is being translated.
    """

    function: FunctionType
    path: tuple[Hashable, ...]
    locals: dict[str, Variable] = field(default_factory=dict)
    surely_set: set[str] = field(default_factory=set)


class Expressions(ABC):
    """Writes the code for expressions in a method of the cell class with the index `kind`.

    Attributes:
        fields: A variable for each of the cell's own fields. They are not used in place, since
            until a method ends, Python lets an int field hold a float, and so on.
        changed_fields: Those that some line assigns to.
        scopes: The scopes that are open, with the innermost last.
    """

    def __init__(self, builder: Builder, outside: Outside, schema: Schema, kind: int) -> None:
        self.builder, self.outside, self.schema = builder, outside, schema
        self.cell_class = schema.classes[kind]
        self.fields = {name: builder.variable(name) for name in schema.own_fields[kind]}
        self.changed_fields: set[str] = set()
        self.scopes: list[Scope] = []

    @property
    def scope(self) -> Scope:
        """The scope of the line that is being translated."""
        return self.scopes[-1]

    @abstractmethod
    def call(self, node: ast.Call) -> Value:
        """Write a call, and return its result."""

    @abstractmethod
    def inline(
        self, function: FunctionType, site: ast.AST, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        """Write a Python function's body in place of a call, and return its result."""

    @contextmanager
    def in_scope(self, scope: Scope, names: Iterable[str]) -> Iterator[None]:
        """Enter a scope, in which these names are new locals that are not set yet."""
        for name in names:
            scope.locals[name] = self.builder.variable((scope.path, name))
            scope.surely_set.discard(name)
            self.builder.mark(scope.locals[name], is_set=False)
        self.scopes.append(scope)
        yield
        self.scopes.pop()

    def value_of(self, node: ast.expr) -> Value:
        """Write the lines that evaluate an expression, and return its result."""
        builder = self.builder
        match node:
            case ast.Constant(constant):
                return operators.literal(constant)
            # Inside a class, Python renames a name that begins with two underscores.
            case ast.Name(name) if not name.startswith("__"):
                return self._name(name)
            case ast.Attribute(owner, name) if not name.startswith("__"):
                return self._attribute(self.value_of(owner), node)
            case ast.Subscript(container, index):
                return self._item(self.value_of(container), self.value_of(index), node)
            case ast.Tuple(items) | ast.List(items):  # nothing that could change a list compiles
                return builder.copy(tuple_of([self.value_of(item) for item in items]))
            case ast.BinOp(a, operator, b):
                return operators.binary(builder, operator, self.value_of(a), self.value_of(b))
            case ast.UnaryOp(operator, operand):
                return operators.unary(builder, operator, self.value_of(operand))
            case ast.BoolOp(operator, operands):
                return self._and_or(operator, operands)
            case ast.Compare(first, signs, others):
                return self._comparison(self.value_of(first), signs, others)
            case ast.IfExp(test, then, otherwise):
                sides = partial(self.value_of, then), partial(self.value_of, otherwise)
                return builder.choose(truth(self.value_of(test)), *sides)
            case ast.Call():
                return self.call(node)
        raise not_compiled(node)

    def bind(self, target: ast.expr, value: Value) -> None:
        """Assign to a local, to one of the cell's fields, or to a tuple of those."""
        match target:
            case ast.Name(name) if name in self.scope.locals:
                self.builder.assign(self.scope.locals[name], value)
                self.scope.surely_set.add(name)
            case ast.Attribute(owner, name):
                if self.value_of(owner).type is not SELF or name not in self.fields:
                    raise NotCompilable(f"it sets {ast.unparse(target)}, but {ONLY_ITS_OWN_CELL}")
                self.builder.assign(self.fields[name], value)
                self.changed_fields.add(name)
            case ast.Tuple(targets) if len(targets) == len(items_of(value)):
                for each, item in zip(targets, items_of(value), strict=True):
                    self.bind(each, item)
            case _:
                raise not_compiled(target)

    def _name(self, name: str) -> Value:
        scope = self.scope
        if name not in scope.locals:
            return self.outside.read(lambda _: free_name(scope.function, name), name)
        variable = scope.locals[name]
        if name not in scope.surely_set:
            variable.may_be_unset = True
            self.builder.fall_back("a local was not set", when=f"not {variable.is_set}")
        return variable.value

    def _attribute(self, owner: Value, node: ast.Attribute) -> Value:
        name = node.attr
        if owner.type is SELF and name in self.fields:
            # A copy, since a method that is called later in the expression may change the field.
            return self.builder.copy(self.fields[name].value)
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
        if owner.type is LAB and not name.startswith("_"):
            return self.outside.read(lambda values: values[name], ast.unparse(node))
        if isinstance(owner.type, Known):
            target = owner.type.target
            return self.outside.read(lambda _: stored_attribute(target, name), ast.unparse(node))
        raise not_compiled(node)

    def member(self, node: ast.Attribute, after: type | None = None) -> Value:
        """Return a constant, method or property of the cell's class, as `self.name` finds it.

        For `super().name`, `after` is the class after which the search begins.
        """
        classes = self.cell_class.__mro__
        if after:
            classes = classes[classes.index(after) + 1 :]
        found = self.outside.read(lambda _: class_member(classes, node.attr), ast.unparse(node))
        match found.type:
            case Known(FunctionType() as function):
                return without_storage(Known(function, is_method=True))
            case Known(staticmethod() as static) if type(static) is staticmethod:
                return without_storage(Known(static.__func__))
            case Known(property(fget=FunctionType() as getter) as it) if type(it) is property:
                return self.inline(getter, node, [without_storage(SELF)], {})
            case Known(target) if hasattr(type(target), "__get__"):  # any other descriptor
                raise not_compiled(node)
        return found

    def _item(self, container: Value, index: Value, node: ast.Subscript) -> Value:
        match container.type, index.type:
            case Known(dict() as table), Known(str() as key) if type(table) is dict:
                return self.outside.read(lambda _: table[key], ast.unparse(node))
            case Known(), _:
                raise not_compiled(node)
        if container.type is NEIGHBOURS:
            return self.neighbour(f"offsets[position({as_int(index)}, len(offsets))]")
        items = items_of(container)
        constant = operators.whole_constant(index)
        if constant is not None and constant < len(items):  # so the item keeps its own type
            return items[constant]
        alike, item_type = self.of_one_type(items)
        return self.builder.compute(f"{alike}[position({as_int(index)}, {len(items)})]", item_type)

    def neighbour(self, offset: str) -> Value:
        """Return the cell at an offset from this one. An unsigned index spares numba a check."""
        return self.builder.compute(f"snapshot[uint64(place + {offset})]", SEEN)

    def of_one_type(self, items: list[Value]) -> tuple[str, Type]:
        """Widen items to one type, since numba can only index or loop over such a tuple.

        It returns the name of the new tuple, and the type of its items.
        """
        if not items:
            raise NotCompilable("a sequence is empty")
        item_type = reduce(joined, (item.type for item in items))
        alike = self.builder.copy(tuple_of([widened(item, item_type) for item in items]))
        return alike.text, item_type

    def _and_or(self, operator: ast.boolop, operands: list[ast.expr]) -> Value:
        """Write `a and b and ...`, or the same with `or`. The result is one of the operands."""
        first = self.value_of(operands[0])
        if len(operands) == 1:
            return first
        goes_on = truth(first) if isinstance(operator, ast.And) else f"not {truth(first)}"
        return self.builder.choose(
            goes_on, lambda: self._and_or(operator, operands[1:]), lambda: first
        )

    def _comparison(self, left: Value, signs: list[ast.cmpop], others: list[ast.expr]) -> Value:
        """Write a chain such as `left < b <= c`, which stops at the first link that is false."""
        node = others[0]
        if isinstance(node, ast.Set) and len(signs) == 1:  # only `in` takes it
            node = ast.Tuple(node.elts)
        right = self.value_of(node)
        holds = operators.compare(self.builder, signs[0], left, right)
        if len(signs) == 1:
            return holds
        return self.builder.choose(
            holds.text, lambda: self._comparison(right, signs[1:], others[1:]), lambda: holds
        )
