"""Small periodic objects, followed by themselves on the plane."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from attrs import frozen

from cgp.core.rules.rule import Rule
from cgp.core.topology import Point, Topology, square
from cgp.engines.reference.sets import next_generation

StateMap = dict[Point, int]

_PLANE = Topology()


def moved(cells: StateMap, dx: int, dy: int) -> StateMap:
    """The same cells, shifted."""
    return {(x + dx, y + dy): state for (x, y), state in cells.items()}


@frozen(eq=False)
class Cycle:
    """Cells that come back after `len(phases)` generations, moved by (dx, dy)."""

    phases: tuple[StateMap, ...]
    dx: int
    dy: int

    @property
    def period(self) -> int:
        """How many generations it takes."""
        return len(self.phases)

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """Cells a generation."""
        return Fraction(self.dx, self.period), Fraction(self.dy, self.period)

    def at(self, generation: int) -> StateMap:
        """The cells at any generation, before 0 too."""
        laps, phase = divmod(generation, self.period)
        return moved(self.phases[phase], laps * self.dx, laps * self.dy)


class CycleFinder:
    """Follows cells for up to `longest` generations, and up to `most_work` cells times generations.

    It remembers its answers, since the same few shapes come up thousands of times.
    """

    def __init__(self, rule: Rule, longest: int, most_work: float = inf) -> None:
        self.rule = rule
        self._longest = longest
        self._most_work = most_work
        self._known: dict[frozenset[tuple[Point, int]], Cycle | None] = {}

    def find(self, cells: StateMap) -> tuple[Cycle | None, Point]:
        """The cycle that these cells are the first phase of, if any; and where its (0, 0) is."""
        x, y = min(cells)
        shape = moved(cells, -x, -y)
        key = frozenset(shape.items())
        if key not in self._known:
            self._known[key] = self._follow(shape)
        return self._known[key], (x, y)

    def _follow(self, first: StateMap) -> Cycle | None:
        phases = [first]
        while len(phases) <= min(self._longest, self._most_work / len(first)):
            cells = next_generation(phases[-1], self.rule, _PLANE)
            if not cells or len(cells) > 200 + 10 * len(first):
                return None
            if len(cells) == len(first) and cells == moved(first, *min(cells)):
                return Cycle(tuple(phases), *min(cells))
            phases.append(cells)
        return None


def clusters(
    cells: StateMap, envelope: set[Point], reach: int, grid: Topology
) -> Iterator[StateMap]:
    """Group the cells by the parts of `envelope` that are more than `reach` apart.

    The envelope holds the cells, and is used up. A group that lies across a joined edge comes
    out in one piece.
    """
    offsets = square(reach)
    while envelope:
        group = {}
        frontier = [envelope.pop()]
        while frontier:
            x, y = place = frontier.pop()
            if (cell := grid.wrap(place)) in cells:
                group[place] = cells[cell]
            for (dx, dy), near in zip(offsets, grid.around(place, offsets), strict=True):
                if near in envelope:
                    envelope.remove(near)
                    frontier.append((x + dx, y + dy))
        if group:
            yield group


def independent_parts(cycle: Cycle, rule: Rule) -> list[StateMap]:
    """Split the first phase into the objects that would each do the same if they were alone.

    Every cell of every phase starts as its own object. A cell joins those that it came from, and
    objects are joined wherever their effects on a place do not simply add up.
    """
    parents = {(t, cell): (t, cell) for t, phase in enumerate(cycle.phases) for cell in phase}

    def leader(key: tuple[int, Point]) -> tuple[int, Point]:
        while parents[key] != key:
            parents[key] = parents[parents[key]]
            key = parents[key]
        return key

    def join(keys: list[tuple[int, Point]]) -> None:
        for key in keys[1:]:
            parents[leader(key)] = leader(keys[0])

    weighted = list(zip(rule.offsets, rule.weights, strict=True))
    empty_places = []
    for t, phase in enumerate(cycle.phases):
        laps, after = divmod(t + 1, cycle.period)
        for x, y in {(x + dx, y + dy) for x, y in phase for dx, dy in square(rule.range)}:
            heard = [
                ((t, c), weight)
                for (dx, dy), weight in weighted
                if phase.get(c := (x + dx, y + dy)) == 1
            ]
            family = [key for key, _ in heard] + [(t, (x, y))] * ((x, y) in phase)
            if (child := (after, (x - laps * cycle.dx, y - laps * cycle.dy))) in parents:
                family.append(child)
            if (x, y) in phase or child in parents:
                join(family)
            elif len(heard) > 1:
                empty_places.append(heard)

    def is_birth_prevented(heard: list[tuple[tuple[int, Point], int]]) -> bool:
        summaries: dict[tuple[int, Point], int] = {}
        for key, weight in heard:
            summaries[leader(key)] = summaries.get(leader(key), 0) + weight
        return not rule.birth.isdisjoint(summaries.values())

    while prevented := list(filter(is_birth_prevented, empty_places)):
        for heard in prevented:
            join([key for key, _ in heard])

    parts: dict[tuple[int, Point], StateMap] = {}
    for cell, state in cycle.phases[0].items():
        parts.setdefault(leader((0, cell)), {})[cell] = state
    return list(parts.values())
