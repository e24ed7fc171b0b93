"""The text of a translated method, with a static type for everything in it.

Each operation gets a line and a name of its own, so the order of evaluation is plain to see.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from itertools import count
from typing import NamedTuple, TypeAlias

from cgp.lab.model import NotCompilable

MAX_LINES = 4000


class Simple(Enum):
    """The types that have no parts. Each one's value names it in messages."""

    BOOL = "a bool"
    INT = "an int"  # or a bool, which no operation that is compiled tells from 0 or 1
    FLOAT = "a float"
    NUMBER = "a number"  # an int or a float: see `arithmetic.Number`
    SET = "a set"
    SEEN = "another cell"
    # There is only one of each of these, so they need no storage.
    SELF = "the cell itself"
    LAB = "the lab"
    NEIGHBOURS = "the neighbours"
    NONE = "None"


BOOL, INT, FLOAT, NUMBER, SET, SEEN, SELF, LAB, NEIGHBOURS, NONE = Simple
WHOLE = (BOOL, INT)
NUMERIC = (BOOL, INT, FLOAT, NUMBER)
TYPES_OF_NUMBERS: dict[type, Simple] = {bool: BOOL, int: INT, float: FLOAT}


@dataclass(frozen=True, eq=False)
class Known:
    """The type of one particular object, such as a module or a function."""

    target: object
    is_method: bool = False  # of the cell itself

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Known)
            and self.target is other.target
            and self.is_method == other.is_method
        )


Type: TypeAlias = Simple | Known | tuple["Type", ...]


class Value(NamedTuple):
    """An expression in the translation, which has no effects, and its type."""

    text: str
    type: Type


def without_storage(kind: Type) -> Value:
    """The one value of a type such as `LAB`, or of a `Known`."""
    return Value("0", kind)


def described(kind: Type) -> str:
    """A type in words."""
    if isinstance(kind, Known):
        return f"an object of the class {type(kind.target).__name__}"
    return "a tuple" if isinstance(kind, tuple) else kind.value


def joined(a: Type, b: Type) -> Type:
    """The type that holds the values of both. Raises `NotCompilable` if there is none."""
    if a == b:
        return a
    if a in NUMERIC and b in NUMERIC:
        return INT if a in WHOLE and b in WHOLE else NUMBER
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        return tuple(map(joined, a, b))
    raise NotCompilable(f"a value is {described(a)} at one time and {described(b)} at another")


def tuple_of(items: list[Value]) -> Value:
    """A tuple of values."""
    text = "".join(f"{item.text}, " for item in items)
    return Value(f"({text})", tuple(item.type for item in items))


def items_of(value: Value) -> list[Value]:
    """The values in a tuple. Raises `NotCompilable` for anything else."""
    if not isinstance(value.type, tuple):
        raise NotCompilable(f"{described(value.type)} is used as a sequence")
    return [Value(f"{value.text}[{index}]", kind) for index, kind in enumerate(value.type)]


def widened(value: Value, kind: Type) -> Value:
    """The same value, held in a type that `joined` gave."""
    if value.type == kind:
        return value
    if isinstance(kind, tuple):
        return tuple_of(list(map(widened, items_of(value), kind)))
    if kind is INT:
        return Value(f"int64({value.text})", INT)
    if value.type is FLOAT:
        return Value(f"(False, 0, {value.text})", NUMBER)
    return Value(f"(True, int64({value.text}), float64({value.text}))", NUMBER)


def _blank(kind: Type) -> str:
    if isinstance(kind, tuple):
        return tuple_of([Value(_blank(each), each) for each in kind]).text
    blanks = {BOOL: "False", FLOAT: "0.0", NUMBER: "(True, 0, 0.0)", SEEN: "cell"}
    return blanks.get(kind, "0") if isinstance(kind, Simple) else "0"


@dataclass
class Variable:
    """A name that is assigned in several places. Its type holds whatever any of them assigns."""

    name: str
    type: Type | None = None
    may_be_unset: bool = False  # if so, a second name says whether it is set

    @property
    def value(self) -> Value:
        if self.type is None:
            raise NotCompilable("a local is read before it is set")
        return Value(self.name, self.type)


@dataclass
class _Region:
    flag: str  # true once the region is being left
    exits: int = 0


@dataclass
class Program:
    """The body of one function, as it is written.

    A variable's type may widen after a line has read it, as in a loop. So a method is translated
    until its `variables` come out with the types that they went in with, the `guesses`.
    """

    guesses: dict[Hashable, Type | None]
    variables: dict[Hashable, Variable] = field(default_factory=dict)
    _declared: list[Variable] = field(default_factory=list)
    _lines: list[tuple[int, str | Callable[[], str]]] = field(default_factory=list)
    _regions: list[_Region] = field(default_factory=list)
    _numbers: Iterator[int] = field(default_factory=count)
    _depth: int = 1

    def new_name(self) -> str:
        return f"v{next(self._numbers)}"

    def write(self, line: str | Callable[[], str]) -> None:
        """Add a line; or a function that gives it, once all the types are known."""
        if len(self._lines) > MAX_LINES:
            raise NotCompilable("it is too long")
        self._lines.append((self._depth, line))

    def compute(self, text: str, kind: Type) -> Value:
        """Evaluate an expression here, and name its result."""
        name = self.new_name()
        self.write(f"{name} = {text}")
        return Value(name, kind)

    def hand_over(self, reason: str, when: str = "True") -> None:
        """Leave the phase to the task runner."""
        self.write(f"if {when}: raise Inexact({reason!r})")

    def variable(self, key: Hashable = None) -> Variable:
        """The variable with a key; or a new one, which must not widen once it has been read."""
        if key in self.variables:
            return self.variables[key]
        variable = Variable(self.new_name(), self.guesses.get(key))
        self._declared.append(variable)
        if key is not None:
            self.variables[key] = variable
        return variable

    def assign(self, variable: Variable, value: Value) -> None:
        variable.type = joined(value.type if variable.type is None else variable.type, value.type)
        self.write(lambda: f"{variable.name} = {widened(value, variable.value.type).text}")
        self.mark(variable, is_set=True)

    def mark(self, variable: Variable, is_set: bool) -> None:
        self.write(lambda: f"{variable.name}_is_set = {is_set}" if variable.may_be_unset else "")

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.write(f"{header}:")
        self._depth += 1
        yield
        self.write("pass")
        self._depth -= 1

    def choose(self, test: str, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """A conditional expression, of which only one side is evaluated."""
        result = self.variable()
        for header, side in ((f"if {test}", then), ("else", otherwise)):
            with self.block(header):
                self.assign(result, side())
        return result.value

    @contextmanager
    def loop(self, header: str, short_length: str | None = None) -> Iterator[None]:
        """A loop that Ctrl-C can stop. One that is known to be short counts its work once,
        beforehand, so that its turns stay fast."""
        exits, first = [region.exits for region in self._regions], len(self._lines)
        if short_length:
            self.write(lambda: f"spend(lab, {short_length} * {size})")
        with self.block(header):
            if not short_length:
                self.write(lambda: f"spend(lab, {size})")
            yield
        size = len(self._lines) - first
        for region, before in zip(self._regions, exits, strict=True):
            if region.exits > before:
                self.write(f"if {region.flag}: break")

    @contextmanager
    def region(self) -> Iterator[Callable[[], None]]:
        """Code that can be left early, from inside any loops, by the function that this gives.

        Python has no `goto`, so it is a loop that runs once.
        """
        region = _Region(self.compute("False", BOOL).text)

        def leave() -> None:
            region.exits += 1
            self.write(f"{region.flag} = True; break")

        self._regions.append(region)
        with self.block("while True"):
            yield leave
            self.write("break")
        self._regions.pop()

    def body(self) -> str:
        """All the lines, indented."""
        blanks = [
            f" {each.name} = {_blank(each.type)}"
            for each in self._declared
            if each.type is not None
        ]
        lines = ((depth, line() if callable(line) else line) for depth, line in self._lines)
        return "\n".join([*blanks, *(" " * depth + line for depth, line in lines if line)])
