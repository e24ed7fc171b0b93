"""Epstein's civil violence. Citizens rebel when their grievance outweighs the risk of arrest.

A cell is a site. Someone moves by swapping with an empty site, and a cop arrests by partnering
with an active citizen. notes/lab.md says how this differs from the one-at-a-time original.
"""

from collections.abc import Iterable, Sequence
from math import exp
from random import Random

from attrs import define, frozen

from cgp.lab.arrays import Rows
from cgp.lab.model import Cell, Lab, Model, Seen

EMPTY, CITIZEN, COP = 0, 1, 2
ARREST_CONSTANT = 2.3  # Epstein's k: with one cop for each rebel, the risk of arrest is 0.9


@define
class Site(Cell):
    """A site, and whoever is on it. `cops` and `actives` are how many of those it can see.

    `aversion` is to risk, and `jail` is how many cycles of a sentence are left.
    """

    role: int = EMPTY
    hardship: float = 0.0
    aversion: float = 0.0
    active: bool = False
    jail: int = 0
    cops: int = 0
    actives: int = 0

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        cops = actives = 0
        if self.role != EMPTY:
            for other in neighbours:
                cops += other.role == COP
                actives += other.active
        self.cops, self.actives = cops, actives

    def seeks(self, lab: Lab) -> bool:
        return self.role != EMPTY and self.jail == 0

    def accepts(self, other: Seen, lab: Lab) -> bool:
        if self.role == COP:
            return bool(other.active if self.actives else other.role == EMPTY)
        return bool(
            self.role == EMPTY or other.role == EMPTY or (self.active and other.role == COP)
        )

    def interact(self, partner: Seen, lab: Lab) -> None:
        if self.role == EMPTY or partner.role == EMPTY:
            self.role, self.active = partner.role, partner.active
            self.hardship, self.aversion = partner.hardship, partner.aversion
            self.cops, self.actives = partner.cops, partner.actives
        elif self.active:  # the update that follows takes one off
            self.jail = 2 + int(lab.random() * lab.longest_jail)

    def update(self, lab: Lab) -> None:
        self.jail = max(self.jail - 1, 0)
        grievance = self.hardship * (1 - lab.legitimacy)
        self.active = self.role == CITIZEN and self.jail == 0 and grievance > lab.threshold
        if self.active:
            arrest = 1 - exp(-ARREST_CONSTANT * (self.cops // (self.actives + 1)))
            self.active = grievance - self.aversion * arrest > lab.threshold

    def colour(self) -> str | None:
        citizen = "grey" if self.jail else "crimson" if self.active else "seagreen"
        return (None, citizen, "dodgerblue")[self.role]

    def status(self) -> str:
        return "C" if self.role == COP else "!" if self.active else ""

    def click(self) -> None:
        self.role, self.active, self.jail = (self.role + 1) % 3, False, 0
        self.hardship = self.aversion = 0.5


@frozen(kw_only=True)
class Epstein(Model):
    """The model. `citizens` and `cops` are shares of the sites.

    A citizen rebels when grievance, less the feared risk of arrest, is over `threshold`.
    """

    cell_classes = (Site,)

    neighbourhood: str = "disc"
    radius: int = 7
    citizens: float = 0.7
    cops: float = 0.04
    legitimacy: float = 0.82
    threshold: float = 0.1
    longest_jail: int = 30

    def __attrs_post_init__(self) -> None:
        if not (self.citizens >= 0 and self.cops >= 0):
            raise ValueError("citizens and cops are shares of the sites, so are 0 or more.")
        if self.citizens + self.cops > 1:
            raise ValueError(
                f"citizens ({self.citizens}) and cops ({self.cops}) together pass 1, which is all"
                " of the sites."
            )

    def make_cells(self, random: Random) -> Iterable[Cell]:
        count = self.width * self.height
        sites = [
            Site(CITIZEN, random.random(), random.random())
            for _ in range(round(count * self.citizens))
        ]
        # Both may round up, on a grid that is full.
        sites += [Site(COP) for _ in range(min(round(count * self.cops), count - len(sites)))]
        sites += [Site() for _ in range(count - len(sites))]
        random.shuffle(sites)
        return sites

    def measure(self, cells: Rows) -> dict[str, float]:
        active, jailed = cells.active.sum(), (cells.jail > 0).sum()
        return {
            "active": active,
            "jailed": jailed,
            "quiet": (cells.role == CITIZEN).sum() - active - jailed,
        }
