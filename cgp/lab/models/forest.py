"""A forest fire with two cell classes: trees burn and regrow, and ponds protect those nearby."""

from collections.abc import Sequence
from random import Random

from attrs import define, frozen

from cgp.lab.arrays import Rows
from cgp.lab.model import Cell, Lab, Model, Seen

BARE, GROWN, BURNING = 0, 1, 2


@define
class Tree(Cell):
    """A place for a tree. It is threatened if a neighbour burns and no full pond is near."""

    stage: int = BARE
    threatened: bool = False

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        fire = any(other.stage == BURNING for other in neighbours)
        self.threatened = fire and not any(other.water > 0.5 for other in neighbours)

    def update(self, lab: Lab) -> None:
        if self.stage == BARE:
            self.stage = GROWN if lab.random() < lab.growth else BARE
        elif self.stage == BURNING:
            self.stage = BARE
        elif self.threatened or lab.random() < lab.lightning:
            self.stage = BURNING

    def colour(self) -> str | None:
        return (None, "forestgreen", "orangered")[self.stage]

    def status(self) -> str:
        return "^" if self.stage == BURNING else ""

    def click(self) -> None:
        self.stage = (self.stage + 1) % 3


@define
class Pond(Cell):
    """A pond, which is full while its water is over a half."""

    water: float = 1.0

    def update(self, lab: Lab) -> None:
        """Rain fills it, and the heat of the whole forest dries it."""
        self.water = min(max(self.water + 0.02 - 5 * lab.heat, 0.0), 1.0)

    def colour(self) -> str:
        return "dodgerblue" if self.water > 0.5 else "tan"

    def status(self) -> str:
        return "~"


@frozen(kw_only=True)
class Forest(Model):
    """The model. `ponds` is a share of the sites; `growth` and `lightning` are chances a cycle."""

    cell_classes = (Tree, Pond)

    ponds: float = 0.03
    growth: float = 0.02
    lightning: float = 0.0002

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        return Pond() if random.random() < self.ponds else Tree(random.randrange(2))

    def share(self, cells: Rows) -> dict[str, float]:
        return {"heat": (cells.stage == BURNING).mean()}

    def measure(self, cells: Rows) -> dict[str, float]:
        return {"trees": (cells.stage == GROWN).sum(), "burning": (cells.stage == BURNING).sum()}
