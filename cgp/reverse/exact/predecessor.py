"""True predecessors, by SAT.

A finite grid is one question. On the infinite plane, two sorts of question take turns, in growing
boxes. If nothing at all leads to the pattern's part of a box, it has no predecessor. If something
within a box leads to the pattern and nothing else, that is one.
"""

from collections import deque
from functools import cache
from itertools import count, product, takewhile
from pathlib import Path
from time import perf_counter
from typing import Literal, NamedTuple

from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Point
from cgp.formats.reading import as_pattern
from cgp.support.channel import HEARTBEAT
from cgp.support.errors import CGPError, LimitError, number_within, whole_number
from cgp.support.extras import require
from cgp.support.processes import HelperProcess
from cgp.world.running import run

MAX_CELLS = 30_000  # over all the generations
DEFAULT_SECONDS = 60

_TRUE = 1
_SOLVER_PROGRAM = Path(__file__).with_name("solver_process.py")


class Predecessor(NamedTuple):
    """`start` is there if the verdict is "found", and has been checked by running it."""

    verdict: Literal["found", "none", "undecided"]
    start: Pattern | None
    seconds: float


def find_predecessor(
    pattern: Pattern | str, generations: int = 1, seconds: float = DEFAULT_SECONDS
) -> Predecessor:
    """A pattern that becomes exactly this one, or the proof that there is none.

    The solver runs in a process of its own. Ctrl-C ends that, and raises KeyboardInterrupt.

    Raises:
        LimitError: The cells times the generations pass `MAX_CELLS`.
        CGPError: The rule has more than two states, python-sat is missing, or the solver crashed.
    """
    require("pysat", "sat", "An exact search")
    pattern, began = as_pattern(pattern), perf_counter()
    generations = whole_number(generations, "The number of generations", 1)
    deadline = began + number_within(seconds, "The seconds", 0.001)
    if pattern.rule.states > 2:
        raise CGPError(f"The search takes rules with two states, unlike {pattern.rule}.")
    try:
        with HelperProcess(_SOLVER_PROGRAM) as solver:
            start = _search(pattern, generations, deadline, solver)
    except TimeoutError:
        return Predecessor("undecided", None, perf_counter() - began)
    if start is not None and run(start, generations, "set") != pattern:
        raise AssertionError("The solver's predecessor does not lead to the pattern.")
    return Predecessor("none" if start is None else "found", start, perf_counter() - began)


def _search(
    pattern: Pattern, generations: int, deadline: float, solver: HelperProcess
) -> Pattern | None:
    grid, reach = pattern.topology, generations * pattern.rule.range
    core = grid.box if grid.finite else pattern.bbox or Box(0, 0, 1, 1)
    grown = (grid.clip(core.widened(margin)) for margin in ([0] if grid.finite else count()))
    boxes = list(takewhile(lambda box: box.width * box.height * generations <= MAX_CELLS, grown))
    if not boxes:
        raise LimitError(f"An exact search takes at most {MAX_CELLS:,} cells times generations.")
    rooms, windows = iter(boxes), iter(() if grid.finite else boxes)
    turns: deque[tuple[_Formula, Box | None]] = deque()

    def ask(room: Box | None, window: Box) -> None:
        turns.append((_Formula(pattern, generations, room, window, deadline), room))

    def ask_next(to_find: bool) -> None:
        if box := next(rooms if to_find else windows, None):
            ask(box, grid.clip(box.widened(reach))) if to_find else ask(None, box)

    for to_find in (False, True, True, True):  # a tight room can be harder than a wider one
        ask_next(to_find)
    while turns:
        formula, room = turn = turns.popleft()
        satisfied = formula.solve_a_little(solver)
        if satisfied is None:
            turns.append(turn)
        elif satisfied and room:
            return Pattern.from_cells(formula.start(), pattern.rulestring)
        elif not satisfied and (grid.finite or not room):
            return None
        else:
            ask_next(room is not None)
    raise TimeoutError


class _Formula:
    """Says that a start, which is dead outside `room`, leads to the pattern within `window`."""

    def __init__(
        self, pattern: Pattern, generations: int, room: Box | None, window: Box, deadline: float
    ) -> None:
        self._pattern, self._generations = pattern, generations
        self._room, self._window, self._deadline = room, window, deadline
        self._numbers = count(_TRUE + 1)
        self._clauses = [[_TRUE]]  # those that the solver has not yet been sent
        self._is_written = False
        self._model: list[int] = []
        self._start: dict[Point, int] = {}
        self._state = cache(self._new_state)
        self.gate = cache(self._new_gate)

    def _write_clauses(self) -> None:
        alive, (x, y, width, height) = set(self._pattern.cells()), self._window
        for cell in product(range(x, x + width), range(y, y + height)):
            self._check_time()
            state = self._state(self._generations, cell)
            self._clauses.append([state if cell in alive else -state])
        self._is_written = True

    def solve_a_little(self, solver: HelperProcess) -> bool | None:
        """Whether there is such a start; or None if that is not yet known."""
        self._check_time()
        if not self._is_written:
            self._write_clauses()
        try:
            # The solver forgets a formula once it is decided, so an id may safely be used again.
            solver.send(id(self), self._clauses)
            self._clauses = []
            while (answer := solver.receive()) == HEARTBEAT:
                self._check_time()
        except (EOFError, BrokenPipeError):
            raise CGPError(f"The SAT solver crashed: {solver.last_words()}.") from None
        satisfied, self._model = answer
        return None if satisfied is None else bool(satisfied)

    def start(self) -> list[Point]:
        """The live cells of the one that was found."""
        true = set(self._model)
        return [cell for cell, number in self._start.items() if number in true]

    def _check_time(self) -> None:
        if perf_counter() > self._deadline:
            raise TimeoutError

    def _new_state(self, generation: int, cell: Point) -> int:
        """The literal that says that a cell is alive."""
        if generation == 0:
            if self._room and not Box(*cell, 1, 1).within(self._room):
                return -_TRUE
            return self._start.setdefault(cell, next(self._numbers))

        def read(x: int, y: int) -> _Bit:
            near = self._pattern.topology.wrap((x, y))
            return _Bit(self, -_TRUE if near is None else self._state(generation - 1, near))

        return int(self._pattern.rule.circuit().at([cell[::-1]], read)[0].literal)

    def _new_gate(self, is_xor: bool, a: int, b: int) -> int:
        """The literal for "a and b", or for "a xor b"; `a` is the nearer to 0."""
        if abs(a) == _TRUE:
            return -a * b if is_xor else b if a == _TRUE else a
        out = next(self._numbers)
        if is_xor:
            self._clauses += [[-a, -b, -out], [a, b, -out], [a, -b, out], [-a, b, out]]
        else:
            self._clauses += [[a, -out], [b, -out], [-a, -b, out]]
        return out


class _Bit(NamedTuple):
    """A literal, with the operators that a circuit needs."""

    formula: _Formula
    literal: int

    def _with(self, other: "_Bit", is_xor: bool) -> "_Bit":
        pair = sorted((self.literal, other.literal), key=abs)
        return _Bit(self.formula, self.formula.gate(is_xor, *pair))

    def __invert__(self) -> "_Bit":
        return _Bit(self.formula, -self.literal)

    def __and__(self, other: "_Bit") -> "_Bit":
        return self._with(other, False)

    def __xor__(self, other: "_Bit") -> "_Bit":
        return self._with(other, True)

    def __or__(self, other: "_Bit") -> "_Bit":
        return ~(~self & ~other)
