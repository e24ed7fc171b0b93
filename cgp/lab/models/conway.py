"""Life, as CALab has it: a cell changes when its ambience is in the set for its state."""

from collections.abc import Sequence
from random import Random

from attrs import define, frozen

from cgp.lab.arrays import Rows
from cgp.lab.model import Cell, Lab, Model, Seen


@define
class Life(Cell):
    """A cell of Life. Its ambience is how many of its neighbours are alive."""

    alive: bool = False
    ambience: int = 0

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        self.ambience = sum(other.alive for other in neighbours)

    def update(self, lab: Lab) -> None:
        born, dies = self.ambience in lab.t01, self.ambience in lab.t10
        self.alive = not dies if self.alive else born

    def status(self) -> str:
        return str(self.ambience)

    def colour(self) -> str:
        return "limegreen" if self.alive else "indianred"

    def click(self) -> None:
        self.alive = not self.alive


@frozen(kw_only=True)
class Conway(Model):
    """The model. A cell is born at an ambience in `t01`, and dies at one in `t10`."""

    cell_classes = (Life,)

    width: int = 20
    height: int = 20
    density: float = 0.375
    t01: frozenset[int] = frozenset({3})
    t10: frozenset[int] = frozenset({0, 1, 4, 5, 6, 7, 8})

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        return Life(random.random() < self.density)

    def measure(self, cells: Rows) -> dict[str, float]:
        return {"alive": cells.alive.sum()}
