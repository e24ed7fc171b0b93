"""What a cycle is, and what a grid asks of a runner.

A *cycle* is one step of a model, and it is a list of *phases*. In a phase, every cell runs the
method of that name, and sees the others as they were when the phase began. So no result depends on
which cell goes first.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

from cgp.lab.arrays import CellArray
from cgp.lab.model import Cell, Model

Phase = Literal["interact", "update", "observe"]

LabValues = Mapping[str, object]
"""What every cell reads alike from `lab`: the parameters, the shared values and the time."""


def interacts(cell_classes: tuple[type[Cell], ...]) -> bool:
    """Return whether any of these classes has a use for a partner."""
    return any(each.interact is not Cell.interact for each in cell_classes)


def phases_of(model: Model) -> list[Phase]:
    """Return the phases of one cycle. It ends by observing, so that what is shown is current."""
    acting: list[Phase] = ["interact", "update"] if interacts(model.cell_classes) else ["update"]
    return acting + observations_of(model)


def observations_of(model: Model) -> list[Phase]:
    """Return the phases that end a cycle, and that follow an edit."""
    return ["observe" for _ in range(model.looks)]


class Conditions(NamedTuple):
    """All that a cycle depends on, apart from the cells.

    Attributes:
        seed_hash: The grid's seed, reduced to 32 bits.
    """

    time: int
    seed_hash: int
    values: LabValues


class Runner(Protocol):
    """Calls the methods of a grid's cells. There are two, and they give the same results."""

    def run_phase(
        self, phase: Phase, position: int, cells: CellArray, conditions: Conditions
    ) -> None:
        """Take the cells through one phase, in place. An error may leave them half done.

        `position` is how many phases of the cycle come before this one.
        """

    def close(self) -> None:
        """Let go of any tasks."""
