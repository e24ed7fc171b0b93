"""Schelling's segregation. An unhappy household moves by swapping with an empty place in sight."""

from collections.abc import Sequence
from random import Random

from attrs import define, frozen

from cgp.lab.arrays import Rows
from cgp.lab.model import Cell, Lab, Model, Seen


@define
class Home(Cell):
    """A home, and the group of its household. It counts its like and unlike neighbours."""

    group: int = 0  # 0 is empty, 1 is orange and 2 is blue
    alike: int = 0
    others: int = 0

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        alike = occupied = 0
        for other in neighbours:
            alike += other.group == self.group
            occupied += other.group != 0
        self.alike, self.others = alike, occupied - alike

    def seeks(self, lab: Lab) -> bool:
        unhappy = self.alike < lab.homophily * (self.alike + self.others)
        # Moves are short, so a few content ones must move too, or no vacancy reaches the unhappy.
        return self.group != 0 and (unhappy or lab.random() < lab.restlessness)

    def accepts(self, other: Seen, lab: Lab) -> bool:
        return bool((self.group == 0) != (other.group == 0))

    def interact(self, partner: Seen, lab: Lab) -> None:
        self.group = partner.group

    def colour(self) -> str | None:
        return (None, "orange", "royalblue")[self.group]

    def status(self) -> str:
        return ("", "", "o")[self.group]

    def click(self) -> None:
        self.group = (self.group + 1) % 3


@frozen(kw_only=True)
class Schelling(Model):
    """The model.

    Attributes:
        density: The share of the homes that are occupied.
        minority: The share of the households that are blue.
        homophily: A household is unhappy if less than this share of its neighbours are like it.
        restlessness: The chance that a content household tries to move in a cycle.
    """

    cell_classes = (Home,)

    density: float = 0.8
    minority: float = 0.5
    homophily: float = 0.4
    restlessness: float = 0.01

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        if random.random() < self.density:
            return Home(2 if random.random() < self.minority else 1)
        return Home(0)

    def measure(self, cells: Rows) -> dict[str, float]:
        homes = cells[cells.group != 0]
        return {
            "alike": homes.alike.sum() / max((homes.alike + homes.others).sum(), 1),
            "orange": (homes.group == 1).sum(),
            "blue": (homes.group == 2).sum(),
        }
