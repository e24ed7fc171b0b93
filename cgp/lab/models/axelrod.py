"""Axelrod's dissemination of culture. Partners who share some features grow closer."""

from random import Random

import numpy as np
from attrs import define, frozen

from cgp.lab.arrays import Rows
from cgp.lab.model import Cell, Lab, Model, Seen


@define
class Village(Cell):
    """A village, whose culture is one trait for each of some features."""

    culture: int = 0  # a digit for each feature, in the base of the number of traits

    def accepts(self, other: Seen, lab: Lab) -> bool:
        return bool(other.culture != self.culture)

    def interact(self, partner: Seen, lab: Lab) -> None:
        """Copy one feature in which the two differ, the more likely the more alike they are."""
        place, different, change = 1, 0, 0
        for _ in range(lab.features):
            gap = partner.culture // place % lab.traits - self.culture // place % lab.traits
            if gap != 0:
                different += 1
                if lab.random() * different < 1:  # which gives each such feature an equal chance
                    change = gap * place
            place *= lab.traits
        # Both partners get this turn, so each takes it half as often.
        if lab.random() < (1 - different / lab.features) / 2:
            self.culture += change

    def colour(self) -> str:
        return f"#{Random(self.culture).getrandbits(24):06x}"

    def status(self) -> str:
        return chr(ord("a") + self.culture % 23)

    def click(self) -> None:
        self.culture += 1


@frozen(kw_only=True)
class Axelrod(Model):
    """The model. There are `features` features, each of which has one of `traits` traits."""

    cell_classes = (Village,)

    width: int = 20
    height: int = 20
    neighbourhood: str = "diamond"
    features: int = 5
    traits: int = 15

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        return Village(random.randrange(self.traits**self.features))

    def measure(self, cells: Rows) -> dict[str, float]:
        # A region is a patch of one culture. To count them, the villages are numbered.
        # Each village takes the lowest number among its like neighbours, until none changes.
        culture = cells.culture
        ways = [(step, axis) for step in (1, -1) for axis in (0, 1)]
        labels, before = np.arange(culture.size).reshape(culture.shape), None
        while before is None or (labels != before).any():
            before = labels
            for way in ways:
                labels = np.where(
                    np.roll(culture, *way) == culture,
                    np.minimum(np.roll(labels, *way), labels),
                    labels,
                )
            labels = labels.ravel()[labels]  # a shortcut: take the number of one's number
        return {"regions": len(np.unique(labels)), "cultures": len(np.unique(culture))}
