"""Nowak and May's spatial prisoner's dilemma. Each cell plays its neighbours and itself, and then
copies whoever nearby scored most. A cooperator earns 1 from each cooperator, and a defector b."""

from collections.abc import Sequence
from random import Random

from attrs import define, frozen

from cgp.lab.arrays import Rows
from cgp.lab.model import Cell, Lab, Model, Seen


@define
class Player(Cell):
    """A player. `best_cooperates` is the strategy of the best scorer in sight, itself included."""

    cooperates: bool = True
    score: float = 0.0
    best_cooperates: bool = True

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        """Work out the score, and find the best scorer. This runs twice in each cycle.

        The first time, the neighbours' scores are still the old ones, so only the cell's own score
        comes out right. The second time, it compares the new scores.
        """
        cooperators = self.cooperates + sum(other.cooperates for other in neighbours)
        self.score = cooperators * (1.0 if self.cooperates else lab.b)
        best_alike, best_unlike = self.score, 0.0
        for other in neighbours:
            # Multiplying by a bool gives the score or 0. An `if` here would be slower, since the
            # processor cannot predict it.
            alike = other.cooperates == self.cooperates
            best_alike = max(best_alike, other.score * alike)
            best_unlike = max(best_unlike, other.score * (not alike))
        self.best_cooperates = not self.cooperates if best_unlike > best_alike else self.cooperates

    def update(self, lab: Lab) -> None:
        self.cooperates = self.best_cooperates

    def colour(self) -> str:
        if self.cooperates == self.best_cooperates:
            return "royalblue" if self.cooperates else "crimson"
        return "gold" if self.cooperates else "limegreen"

    def status(self) -> str:
        return "" if self.cooperates else "D"

    def click(self) -> None:
        self.cooperates = not self.cooperates


@frozen(kw_only=True)
class Dilemma(Model):
    """The model. `b` is the temptation to defect, and `defectors` their share at the start."""

    cell_classes = (Player,)
    looks = 2

    b: float = 1.85
    defectors: float = 0.1

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        return Player(random.random() >= self.defectors)

    def measure(self, cells: Rows) -> dict[str, float]:
        return {"cooperators": cells.cooperates.mean()}
