"""The `set` engine: the plain reference that every other engine is tested against."""

from cgp.core.pattern import Pattern
from cgp.core.rules.rule import Rule
from cgp.core.topology import Point, Topology, square
from cgp.engines.base import Engine
from cgp.support.errors import LimitError
from cgp.support.pacing import within_slice

MAX_CELLS = 5_000_000


def next_generation(states: dict[Point, int], rule: Rule, grid: Topology) -> dict[Point, int]:
    """The five steps. `states` holds every cell that is not dead."""
    live = {cell for cell, state in states.items() if state == 1}

    def next_state(cell: Point) -> int:
        neighbours = zip(grid.around(cell, rule.offsets), rule.weights, strict=True)
        summary = sum(weight for neighbour, weight in neighbours if neighbour in live)
        return rule.next_state(states.get(cell, 0), summary)

    # 1. Find the cells near a live one. (Under birth on 0, every cell is near enough.)
    reach = square(rule.range)
    near = {other for cell in live for other in grid.around(cell, reach) if other}
    if rule.births_from_nothing:
        near = set(grid.cells())
    # 2. Those that are dead may be born.
    dead = near - states.keys()
    # 3. Apply the rule to the cells that are not dead,
    survivors = {cell: state for cell in states if (state := next_state(cell))}
    # 4. and to the dead ones.
    newborn = {cell: 1 for cell in dead if next_state(cell)}
    # 5. Together they are the next generation.
    return survivors | newborn


class SetEngine(Engine):
    """Holds the cells in a dictionary."""

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        check_size(pattern)
        self._states = dict(pattern.items())

    def advance(self, generations: int) -> int:
        done = 0
        _check_count(len(self._states))
        for done in within_slice(generations):  # noqa: B007
            self._states = next_generation(self._states, self.start.rule, self.start.topology)
        return done

    def population(self) -> int:
        return len(self._states)

    def snapshot(self) -> Pattern:
        return self.start.with_cells(self._states)


def check_size(pattern: Pattern) -> None:
    """Refuse a start that is too large for a dictionary."""
    grid = pattern.topology
    _check_count(
        max(pattern.population, grid.width * grid.height * pattern.rule.births_from_nothing)
    )


def _check_count(cells: int) -> None:
    if cells > MAX_CELLS:
        raise LimitError(
            f"This engine holds at most {MAX_CELLS:,} cells, and this needs {cells:,}."
            " Use the 'packed' or 'hashlife' engine."
        )
