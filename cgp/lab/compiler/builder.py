"""`Builder`: collects the lines of one translated method.

Each operation gets a line and a name of its own, so the order of evaluation is plain to see.

A variable's type must hold whatever any line assigns to it, and that may be a later line, as in a
loop. Two things follow. The text of an assignment is not final until the method's end, so a line
may be a function that gives its text then. And a line that has *read* the variable may have taken
it for a narrower type than it turns out to have. So `methods` translates a method again, starting
from the types that the last pass found, until they no longer change.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from cgp.lab.compiler.values import BOOL, Type, Value, blank_of, joined, widened
from cgp.lab.errors import NotCompilable

MAX_LINES = 4000  # compiling more would take minutes

VariableTypes = dict[Hashable, Type | None]
"""The type of each of a method's fields and locals, by its key. It is None if it is never set."""


@dataclass
class Variable:
    """A name that is assigned in several places. Its type holds whatever any of them assigns.

    Attributes:
        may_be_unset: Whether some line reads it where it might not have been set. Only then does
            the translation keep the `is_set` flag.
    """

    name: str
    type: Type | None = None
    may_be_unset: bool = False

    @property
    def value(self) -> Value:
        """The variable as an expression. Raises `NotCompilable` if nothing has set it yet."""
        if self.type is None:
            raise NotCompilable("a local is read before it is set")
        return Value(self.name, self.type)

    @property
    def is_set(self) -> str:
        """The name of the flag that says, as the code runs, whether it has been set."""
        return f"{self.name}_is_set"


class _Line(NamedTuple):
    depth: int
    text: str | Callable[[], str]


@dataclass
class _Region:
    is_leaving: str  # the name of a flag
    exits: int = 0  # how many ways out have been written so far


class Builder:
    """The body of one function, as it is written. `guesses` are the types from the last pass."""

    def __init__(self, guesses: VariableTypes) -> None:
        self._guesses = guesses
        self._variables: list[Variable] = []
        self._variables_by_key: dict[Hashable, Variable] = {}
        self._lines: list[_Line] = []
        self._name_numbers = count()
        self._depth = 1
        self._open_loops = 0
        self._open_regions: list[_Region] = []

    # Lines.

    def new_name(self) -> str:
        """Return a name that nothing has yet."""
        return f"v{next(self._name_numbers)}"

    def write(self, line: str | Callable[[], str]) -> None:
        """Add a line; or a function that gives the line, or "", once the whole method is written.

        Raises:
            NotCompilable: There are too many lines.
        """
        if len(self._lines) > MAX_LINES:
            raise NotCompilable("it is too long")
        self._lines.append(_Line(self._depth, line))

    def compute(self, text: str, result_type: Type) -> Value:
        """Evaluate an expression at this point, and return a name for its result."""
        name = self.new_name()
        self.write(f"{name} = {text}")
        return Value(name, result_type)

    def copy(self, value: Value) -> Value:
        """Return what a value is at this point, whatever later lines assign to its variables."""
        return self.compute(value.text, value.type)

    def fall_back(self, reason: str, when: str = "True") -> None:
        """Raise `Inexact` at this point if a condition holds, which leaves the phase to tasks."""
        self.write(f"if {when}: raise Inexact({reason!r})")

    # Variables.

    def variable(self, key: Hashable) -> Variable:
        """Return the variable for a field or a local. The key finds it again in the next pass."""
        if key not in self._variables_by_key:
            self._variables_by_key[key] = self.temporary(self._guesses.get(key))
        return self._variables_by_key[key]

    def temporary(self, first_type: Type | None = None) -> Variable:
        """Return a new variable. No pass remembers it, so it must not widen once it is read."""
        self._variables.append(Variable(self.new_name(), first_type))
        return self._variables[-1]

    def assign(self, variable: Variable, value: Value) -> None:
        """Set a variable, and widen its type to suit. Raises `NotCompilable` if none can."""
        variable.type = value.type if variable.type is None else joined(variable.type, value.type)
        self.write(lambda: f"{variable.name} = {widened(value, variable.value.type).text}")
        self.mark(variable, is_set=True)

    def mark(self, variable: Variable, is_set: bool) -> None:
        """Record whether a variable is set, if any line turns out to need that."""
        self.write(lambda: f"{variable.is_set} = {is_set}" if variable.may_be_unset else "")

    # Control flow.

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        """Indent what is written inside this under a header, such as "else"."""
        self.write(f"{header}:")
        self._depth += 1
        yield
        self.write("pass")
        self._depth -= 1

    def choose(self, test: str, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """Write a conditional expression. Each side is a function that writes its own lines."""
        result = self.temporary()
        for header, side in ((f"if {test}", then), ("else", otherwise)):
            with self.block(header):
                self.assign(result, side())
        return result.value

    @contextmanager
    def loop(self, header: str) -> Iterator[None]:
        """Write a loop that may be long. Each turn counts its work, so that Ctrl-C can stop it."""
        first = len(self._lines)
        with self._uncounted_loop(header):
            self.write(lambda: f"count_work(lab, {lines})")
            yield
        lines = len(self._lines) - first

    @contextmanager
    def loop_over(self, item: str, sequence: str) -> Iterator[None]:
        """Write a loop over a tuple, or over the neighbours' offsets.

        Such a loop is short, and is where most models spend their time. So its turns count no
        work. Inside another loop, it is counted once beforehand. Otherwise, it is covered by the
        allowance that `loops` makes for each cell.
        """
        first = len(self._lines)
        if self._open_loops:
            self.write(lambda: f"count_work(lab, len({sequence}) * {lines})")
        with self._uncounted_loop(f"for {item} in {sequence}"):
            yield
        lines = len(self._lines) - first

    @contextmanager
    def _uncounted_loop(self, header: str) -> Iterator[None]:
        exits_before = [region.exits for region in self._open_regions]
        self._open_loops += 1
        with self.block(header):
            yield
        self._open_loops -= 1
        # A way out of a region from inside this loop has only left the loop so far.
        for region, before in zip(self._open_regions, exits_before, strict=True):
            if region.exits > before:
                self.write(f"if {region.is_leaving}: break")

    @contextmanager
    def region(self) -> Iterator[Callable[[], None]]:
        """Write code that can be left early, and give the function that writes a way out.

        This is for the `return` of a function that is written in place, and for `any` and `all`.
        Python has no `goto`, so a region is a loop that runs once. A way out sets a flag and
        breaks, and after each loop inside the region, the flag is tested to break again.
        """
        region = _Region(self.compute("False", BOOL).text)

        def leave() -> None:
            region.exits += 1
            self.write(f"{region.is_leaving} = True; break")

        self._open_regions.append(region)
        with self.block("while True"):
            yield leave
            self.write("break")
        self._open_regions.pop()

    # The result.

    def variable_types(self) -> VariableTypes:
        """Return the types that this pass has found."""
        return {key: variable.type for key, variable in self._variables_by_key.items()}

    def body(self) -> str:
        """Return all the lines, indented. They begin by setting every variable, as numba needs."""
        blanks = [
            _Line(1, f"{variable.name} = {blank_of(variable.type).text}")
            for variable in self._variables
            if variable.type is not None
        ]
        lines = (
            (depth, text if isinstance(text, str) else text())
            for depth, text in blanks + self._lines
        )
        return "\n".join(" " * depth + text for depth, text in lines if text)
