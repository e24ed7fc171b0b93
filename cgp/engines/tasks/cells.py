"""The `cells` engine: a task for each live cell, and for each dead cell that borders one."""

from collections.abc import Mapping

from cgp.core import algebra
from cgp.core.pattern import Pattern
from cgp.core.topology import Point, Topology
from cgp.engines.tasks.procedures import cell_procedure
from cgp.network.procedure import CGP, State
from cgp.network.wiring import Wiring


class CellLayout:
    """How a pattern is laid out as a network. The address of a task is its cell.

    `NetworkDriver` runs this, and its subclass `TileLayout`, on a server.
    """

    noun = "cell"
    advice = "Use a coarser engine: 'tiles' (with level 4, say), 'packed' or 'hashlife'."
    level = 0

    def __init__(self, pattern: Pattern) -> None:
        self.start = pattern
        offsets, grid = pattern.rule.offsets, pattern.topology
        self.ports = len(offsets)
        self.wiring = Wiring(
            lambda cell: grid.listeners(cell, offsets), lambda _: self.ports, grid.cells
        )
        self._cell = cell_procedure(pattern.rule, offsets)

    @classmethod
    def objection(cls, pattern: Pattern) -> str | None:
        """Return why it cannot run the pattern, beyond the limits that the registry states."""
        return None

    def procedure_at(self, address: Point) -> CGP:
        """What the task at an address runs."""
        return self._cell

    def address_of(self, cell: Point) -> Point:
        """The task that owns a cell."""
        return cell

    def fewest_tasks(self, enough: int) -> int:
        """A quick count of the tasks that the start needs; it may stop anywhere past `enough`."""
        pattern, grid = self.start, self.start.topology
        if pattern.rule.fills_empty_space:
            return grid.width * grid.height
        if not enough / (self.ports + 1) < pattern.population <= enough or self.ports > 8:
            return pattern.population
        bordered = loose = pattern.with_topology(Topology())
        for dx, dy in pattern.rule.offsets:
            bordered |= loose.shift(dx, dy)
        return (algebra.cropped(bordered.tree, grid.box) if grid.finite else bordered).population

    def states_of(self, pattern: Pattern) -> dict[Point, State]:
        """The states of the tasks that hold a pattern's cells."""
        return dict(pattern.items())

    def pattern_of(self, states: Mapping[Point, State]) -> Pattern:
        """The inverse of `states_of`."""
        return self.start.with_cells(states)
