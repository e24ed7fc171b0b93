"""What a modeller writes: cell classes, and a model that places them. Also what a cell is shown."""

from collections.abc import Iterable, Mapping, Sequence
from inspect import get_annotations
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from attrs import field, fields_dict, frozen

from cgp.lab.arrays import Rows
from cgp.lab.errors import ONLY_ITS_OWN_CELL
from cgp.lab.randomness import cell_key, random_number
from cgp.support.errors import CGPError


class Seen(tuple[float, ...]):
    """A cell as others see it: its fields as they were when the phase began. It is read-only.

    It has an attribute for each field of any of the model's cell classes. One that this cell's
    class lacks is 0.

    Attributes:
        kind: The place of the cell's class in the model's `cell_classes`.
    """

    __slots__ = ()
    kind: int

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...  # the fields differ from model to model

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"it changes '{name}' of another cell, but {ONLY_ITS_OWN_CELL}")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)


class Lab:
    """What a cell's method can read about the world. It is read-only.

    Besides `x`, `y`, `time` and `random()`, it has an attribute for each of the model's parameters
    and for each value that `Model.share` returns.

    Attributes:
        x: The cell's column, from 0 at the left.
        y: The cell's row, from 0 at the top.
        time: How many cycles have been completed.
    """

    x: int
    y: int
    time: int

    def __init__(self, values: Mapping[str, object], key_of_phase: int) -> None:
        # Straight into the dictionary, since `__setattr__` refuses everything.
        self.__dict__.update(values, _phase_key=key_of_phase)

    def random(self) -> float:
        """Return a random number from 0 up to, but not including, 1.

        The numbers follow from the seed, the cell and the time. So a run can be repeated exactly,
        provided that this is the only source of chance in the cells' methods.
        """
        own = self.__dict__
        if own["_draws"] == 0:  # not sooner, since many cells draw nothing
            own["_cell_key"] = cell_key(own["_phase_key"], own["_index"])
        own["_draws"] += 1
        return random_number(own["_cell_key"], own["_draws"])

    def __getattr__(self, name: str) -> Any:  # a parameter may be of any type
        raise AttributeError(f"the model has no parameter or shared value '{name}'")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a cell cannot change lab.{name}")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)


def lab_at(lab: Lab, index: int) -> Lab:
    """Move a lab to the cell with this index in reading order, and return it.

    One lab serves all the cells in turn, since making one for each would cost as much as most
    methods do. Nothing of the last cell stays in it.
    """
    own = lab.__dict__
    own["y"], own["x"] = divmod(index, own["width"])
    own["_index"], own["_draws"] = index, 0
    return lab


class Cell:
    """The base of a cell class, which says what one site of the grid holds and how it behaves.

    Decorate a subclass with `attrs.define`, and give it fields of type `int`, `float` or `bool`,
    each with a default. Write only the methods that you need.

    A method may change only its own cell's fields. `seeks` and `accepts` answer a question, and
    change nothing. `observe`, `interact`, `update` and `click` change the cell, and return nothing.
    If a method does otherwise, the grid raises `ModelError`.
    """

    def seeks(self, lab: Lab) -> bool:
        """Return whether to look for a partner. A cell that does not can still be chosen as one."""
        return True

    def accepts(self, other: Seen, lab: Lab) -> bool:
        """Return whether this neighbour would do as a partner. Each must accept the other."""
        return True

    def interact(self, partner: Seen, lab: Lab) -> None:
        """Deal with a partner. Both cells of a pair are called; a cell that found none is not."""

    def update(self, lab: Lab) -> None:
        """Change the cell's fields, from what it has observed and how it has interacted."""

    def observe(self, neighbours: Sequence[Seen], lab: Lab) -> None:
        """Record in the cell's fields what it needs to know of its neighbours.

        This ends each cycle, and is also called after each edit. The neighbours come in reading
        order.
        """

    def status(self) -> str:
        """Return a few characters for the viewer to show in the cell."""
        return ""

    def colour(self) -> str | None:
        """Return the cell's colour in the viewer: a CSS name, "#rrggbb", or None for blank."""
        return "grey"

    def click(self) -> None:
        """Go to the next state, when the user clicks on the cell."""


@frozen(kw_only=True)
class Model:
    """The base of a model, which says what cells there are, how they start and what to measure.

    Decorate a subclass with `attrs.frozen`. Its fields are the model's parameters.

    Attributes:
        cell_classes: One or more subclasses of `Cell`.
        looks: How many times each cycle calls `observe`. Use 2 if a cell must read something that
            its neighbours work out in their own `observe`, such as a score.
        width: The number of columns. The grid wraps round, as a torus.
        height: The number of rows.
        neighbourhood: The shape of a cell's view: "square", "diamond", "disc" or "hexagon".
        radius: How many cells away that view reaches.

    Raises:
        CGPError: A subclass gives an inherited parameter a new default without naming its type.
    """

    cell_classes: ClassVar[tuple[type[Cell], ...]] = ()
    looks: ClassVar[int] = 1

    width: int = 40
    height: int = 40
    neighbourhood: str = "square"
    radius: int = 1

    def __init_subclass__(cls) -> None:
        """Refuse a default that has no type, which attrs would pass over in silence."""
        own = vars(cls)
        if "__attrs_attrs__" in own:  # this is attrs making its final copy of a checked class
            return
        for name in fields_dict(cls).keys() & own.keys():
            if name not in get_annotations(cls) and not isinstance(own[name], type(field())):
                raise CGPError(
                    f"{cls.__name__}.{name} needs its type, as in '{name}: float = ...'."
                )

    def make_cell(self, x: int, y: int, random: Random) -> Cell:
        """Return the cell that starts at a place. `random` is seeded with the grid's seed."""
        return self.cell_classes[0]()

    def make_cells(self, random: Random) -> Iterable[Cell]:
        """Return all the first cells, row by row.

        Write this in place of `make_cell` to get exact numbers of each kind.
        """
        return (self.make_cell(x, y, random) for y in range(self.height) for x in range(self.width))

    def share(self, cells: Rows) -> Mapping[str, float]:
        """Return named numbers for every cell to read from `lab`. It runs before each cycle."""
        return {}

    def measure(self, cells: Rows) -> Mapping[str, float | None]:
        """Return named numbers to chart and to record. One that is None is not taken this time."""
        return {}
