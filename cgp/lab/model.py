"""What a modeller writes: cell classes, and a model that places them."""

from collections.abc import Iterable, Sequence
from inspect import get_annotations
from random import Random
from typing import Any, ClassVar

from attrs import field, fields_dict, frozen

from cgp.support.errors import CGPError
from cgp.support.hashing import mix

Rows = Any  # a numpy record array, indexed [y, x], with a field for each of the cells' fields
Seen = Any  # another cell's fields, and its `kind`, as they were when the phase began

ONLY_ITS_OWN_CELL = "a method changes only its own cell's fields"


class ModelError(CGPError):
    """A model's own code has failed."""


class NotCompilable(Exception):
    """Says why a model has to run as tasks."""


class Inexact(Exception):
    """Says why compiled code cannot be sure of Python's result, so that tasks must work it out."""


def draw(lab: Any) -> float:
    """The next random number of one cell in one phase. Both runners use this very function."""
    lab.draws_ += 1
    return mix(mix(lab.key_, lab.index_), lab.draws_) / 4294967296


class Lab:
    """What a cell can read: `x`, `y`, `time`, and the model's parameters and shared values."""

    def __init__(self, values: dict[str, Any], index: int) -> None:
        vars(self).update(values, index_=index, draws_=0)
        vars(self)["y"], vars(self)["x"] = divmod(index, values["width"])

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the model has no parameter or shared value '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "draws_":
            raise AttributeError(f"a cell cannot change lab.{name}")
        vars(self)[name] = value

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a cell cannot change lab.{name}")

    random = draw


class Cell:
    """The base of a cell class. Decorate it with `attrs.define`, and give it fields of type `int`,
    `float` or `bool`, each with a default. A method may change only its own cell's fields.

    `seeks` and `accepts` answer a question, and change nothing. `observe`, `interact`, `update` and
    `click` change the cell, and return nothing. A method that does otherwise raises `ModelError`.
    """

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        """Take note of the neighbours."""

    def seeks(self, lab: Lab) -> bool:
        """Whether to look for a partner. A cell that does not can still be chosen as one."""
        return True

    def accepts(self, other: Seen, lab: Lab) -> bool:
        """Whether this neighbour would do as a partner. Both must accept."""
        return True

    def interact(self, partner: Seen, lab: Lab) -> None:
        """Called on both cells of a partnership, and not on a cell that found none."""

    def update(self, lab: Lab) -> None:
        """Change state, from what was observed."""

    def status(self) -> str:
        """A few characters to show in the cell."""
        return ""

    def colour(self) -> str | None:
        """A CSS name or "#rrggbb"; None to leave the cell blank."""
        return "grey"

    def click(self) -> None:
        """Go to the next state, when the user clicks on the cell."""


@frozen(kw_only=True)
class Model:
    """The base of a model. Decorate it with `attrs.frozen`: its fields are its parameters.

    The neighbourhood is a "square", "diamond", "disc" or "hexagon" of that radius, on a torus.
    """

    cell_classes: ClassVar[tuple[type[Cell], ...]] = ()
    looks: ClassVar[int] = 1  # how often a cycle observes; a second look sees what the first noted

    width: int = 40
    height: int = 40
    neighbourhood: str = "square"
    radius: int = 1

    def __init_subclass__(cls) -> None:
        """attrs would pass over a default that has no type, in silence."""
        own = vars(cls)
        for name in () if "__attrs_attrs__" in own else fields_dict(cls).keys() & own.keys():
            if name not in get_annotations(cls) and not isinstance(own[name], type(field())):
                raise CGPError(
                    f"{cls.__name__}.{name} needs its type, as in '{name}: float = ...'."
                )

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        """The factory: the cell that starts at a place."""
        return self.cell_classes[0]()

    def make_cells(self, random: Random) -> Iterable[Cell]:
        """All the cells, row by row. Write this instead to place exact numbers of them."""
        return (self.make_cell(x, y, random) for y in range(self.height) for x in range(self.width))

    def share(self, cells: Rows) -> dict[str, float]:
        """Numbers for every cell to read from `lab`, worked out anew before each cycle."""
        return {}

    def measure(self, cells: Rows) -> dict[str, float]:
        """Numbers to chart and to record."""
        return {}
