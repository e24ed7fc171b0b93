"""Small periodic objects, followed by themselves on the plane.

An object is a few cells, so it is held as a dictionary and stepped as the `set` engine does.
Starting any other engine would cost more than the run. Each of its generations is a *phase*.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import inf
from typing import NamedTuple

from attrs import frozen

from cgp.core.rules.rule import Rule
from cgp.core.topology import Point, Topology, square
from cgp.engines.reference.sets import next_generation

StateMap = dict[Point, int]  # the cells that are not dead, and their states

_PLANE = Topology()
# Cells that have grown by this factor, and this many more, are taken never to come back.
_MOST_GROWTH, _MOST_EXTRA_CELLS = 10, 200


def moved(cells: StateMap, dx: int, dy: int) -> StateMap:
    """Return the cells moved right by dx and down by dy."""
    return {(x + dx, y + dy): state for (x, y), state in cells.items()}


@frozen(eq=False)
class Cycle:
    """Cells that come back after `len(phases)` generations, moved by (dx, dy)."""

    phases: tuple[StateMap, ...]
    dx: int
    dy: int

    @property
    def period(self) -> int:
        """How many generations it takes to come back."""
        return len(self.phases)

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        """How many cells it moves in a generation, along x and along y."""
        return Fraction(self.dx, self.period), Fraction(self.dy, self.period)

    def at(self, generation: int) -> StateMap:
        """Return the cells at any generation, before 0 too."""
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
        """Return the cycle that starts with these cells, or None; and where its (0, 0) is."""
        # The least cell becomes (0, 0), so a shape is recognised wherever it lies.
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
            if not cells or len(cells) > _MOST_GROWTH * len(first) + _MOST_EXTRA_CELLS:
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


class _Member(NamedTuple):
    """A cell in one phase of a cycle."""

    phase: int
    cell: Point


class _Families:
    """Cells in sets that can be joined: a union-find. Each set is known by its leader."""

    def __init__(self, members: Iterable[_Member]) -> None:
        self._parents = {member: member for member in members}

    def leader(self, member: _Member) -> _Member:
        parents = self._parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]  # shortens the path for next time
            member = parents[member]
        return member

    def join(self, members: list[_Member]) -> None:
        for member in members[1:]:
            self._parents[self.leader(member)] = self.leader(members[0])


def independent_parts(cycle: Cycle, rule: Rule) -> list[StateMap]:
    """Split a cycle's first phase into the objects that would each do the same if they were alone.

    Every cell of every phase starts as an object of its own. Objects are then joined wherever one
    might need another, which can be in two ways:

    - A place has a cell, now or in the next phase. Whatever it hears may be what makes or removes
      that cell, so all of those are joined to it.
    - A place stays empty, but would not if it heard only one of the objects round it. The others
      are holding that one back, so they are joined. That makes larger objects, which may be held
      back in their turn, so it is repeated until nothing changes.
    """
    families = _Families(
        _Member(phase, cell) for phase, cells in enumerate(cycle.phases) for cell in cells
    )
    ports, reach = list(enumerate(rule.offsets)), square(rule.range)
    empty_places: list[dict[int, _Member]] = []  # whom each hears, by the index of the offset
    for phase, cells in enumerate(cycle.phases):
        noticed = {cell: _Member(phase, cell) for cell, state in cells.items() if rule.word(state)}
        laps, next_phase = divmod(phase + 1, cycle.period)
        for x, y in {(x + dx, y + dy) for x, y in cells for dx, dy in reach}:
            heard = {
                i: member for i, (dx, dy) in ports if (member := noticed.get((x + dx, y + dy)))
            }
            occupants = [_Member(phase, (x, y))] if (x, y) in cells else []
            # After the last phase comes the first again, in the place that the cycle has moved to.
            later = x - laps * cycle.dx, y - laps * cycle.dy
            if later in cycle.phases[next_phase]:
                occupants.append(_Member(next_phase, later))
            if occupants:
                families.join([*heard.values(), *occupants])
            elif len(heard) > 1:
                empty_places.append(heard)

    def holds_one_back(heard: dict[int, _Member]) -> bool:
        alone: dict[_Member, list[int]] = defaultdict(lambda: [0] * len(ports))
        for i, member in heard.items():
            alone[families.leader(member)][i] = cycle.phases[member.phase][member.cell]
        return any(rule.next_state(0, neighbours) for neighbours in alone.values())

    while holding := list(filter(holds_one_back, empty_places)):
        for heard in holding:
            families.join(list(heard.values()))

    parts: dict[_Member, StateMap] = {}
    for cell, state in cycle.phases[0].items():
        parts.setdefault(families.leader(_Member(0, cell)), {})[cell] = state
    return list(parts.values())
