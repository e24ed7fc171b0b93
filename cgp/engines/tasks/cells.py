"""The `cells` engine: a task for each live cell, and for each dead cell that borders one.

All that it adds to the network runtime is a *layout*: which procedure runs where, how they are
wired, and how a pattern's cells become their states. `world/drivers.py` runs that on a server.
"""

from collections.abc import Mapping

from cgp.core import algebra
from cgp.core.pattern import Pattern
from cgp.core.topology import Point, Topology
from cgp.engines.tasks.procedures import cell_procedure
from cgp.network.composites.grid import QUADRANTS
from cgp.network.composites.paths import PartPath
from cgp.network.procedure import CGP, Address, State
from cgp.network.wiring import MOORE, Wiring
from cgp.support.errors import CGPError


class CellLayout:
    """Lays a pattern out as a network of cells. The address of a task is its cell.

    Attributes:
        start: The pattern, which has the rule and the grid.
        wiring: Which cells hear which.
        ports: How many inputs each task has.
        level: Each task owns 2^level cells each way.
        noun: What an error calls a task.
        advice: What an error suggests when there are too many tasks.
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
        """Return the CGP that the task at an address runs."""
        return self._cell

    def address_of(self, cell: Point) -> Point:
        """Return the address of the task that owns a cell."""
        return cell

    def path_to(self, cell: Point, level: int) -> Address:
        """Return the path of the part that is a cell's tile of this level, or its own address.

        Raises:
            CGPError: The level is above the layout's own.
        """
        if level > self.level:
            raise CGPError(f"The level is at most that of the tiles, {self.level}, not {level}.")
        path: Address = self.address_of(cell)
        x, y = cell[0] - path[0], cell[1] - path[1]
        for smaller in reversed(range(level, self.level)):
            path = PartPath.within(path, QUADRANTS[x >> smaller & 1, y >> smaller & 1])
        return path

    def fewest_tasks(self, enough: int) -> int:
        """Return a lower bound on the tasks that the start needs, without making any.

        It is for refusing a pattern quickly, so it need be exact only when it is near `enough`.
        """
        pattern, grid = self.start, self.start.topology
        if pattern.rule.fills_empty_space:
            return grid.width * grid.height
        # A live cell needs from one task to one for each of its neighbours too. Only between those
        # bounds is the border worth counting, and only a small one can be counted quickly.
        is_in_doubt = enough / (self.ports + 1) < pattern.population <= enough
        if not is_in_doubt or self.ports > len(MOORE):
            return pattern.population
        bordered = loose = pattern.with_topology(Topology())
        for dx, dy in pattern.rule.offsets:
            bordered |= loose.shift(dx, dy)
        return (algebra.cropped(bordered.tree, grid.box) if grid.finite else bordered).population

    def states_of(self, pattern: Pattern) -> dict[Point, State]:
        """Return the state of each task that holds any of a pattern's cells."""
        return dict(pattern.items())

    def pattern_of(self, states: Mapping[Point, State]) -> Pattern:
        """Return the pattern that tasks in these states hold between them."""
        return self.start.with_cells(states)
