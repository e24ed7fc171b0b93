"""What both runners need to know of a model, checked once."""

import reprlib
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from math import isnan
from typing import Any, Literal, NoReturn, get_type_hints

import attrs
import numpy as np

from cgp.core.rules.neighbourhood import Neighbourhood, Shape
from cgp.core.topology import Point as Offset
from cgp.lab.model import ONLY_ITS_OWN_CELL, Cell, Model, Rows
from cgp.support.errors import CGPError, LimitError, suggestion, whole_number

Phase = Literal["interact", "update", "observe"]
PHASE_NUMBERS: dict[Phase, int] = {"interact": 0, "update": 1, "observe": 2}

MAX_CELLS = 1 << 24
MAX_RADIUS = 50

_TYPES: dict[type, Any] = {float: np.float64, int: np.int64, bool: np.bool_}
_SHAPES: tuple[Shape, ...] = ("square", "diamond", "disc", "hexagon")


class Schema:
    """The cells of all a model's classes are rows of one table. `kind` is a cell's place in
    `cell_classes`, and a field that its class lacks is 0."""

    def __init__(self, classes: tuple[type[Cell], ...]) -> None:
        if not 0 < len(classes) <= np.iinfo(np.int8).max or not all(
            isinstance(each, type) and issubclass(each, Cell) and attrs.has(each)
            for each in classes
        ):
            raise CGPError(
                "A model's `cell_classes` is a tuple of subclasses of cgp.lab.Cell, each"
                " decorated with attrs.define."
            )
        self.classes = classes
        self.own_fields = [list(attrs.fields_dict(each)) for each in classes]  # type: ignore[arg-type]
        self.types: dict[str, type] = {}
        for each, names in zip(classes, self.own_fields, strict=True):
            hints = get_type_hints(each)
            for name in names:
                kind = hints.get(name)
                if kind not in _TYPES or self.types.setdefault(name, kind) is not kind:
                    raise CGPError(
                        f"{each.__name__}.{name} must be an int, a float or a bool, and the same"
                        " in every class."
                    )
                if name == "kind" or name.startswith("_"):
                    raise CGPError(f"A cell's field cannot be called '{name}'.")
        # The small fields go last, so that a row has no gaps.
        names = sorted(self.types, key=lambda name: self.types[name] is bool)
        self.dtype = np.dtype(
            [*((name, _TYPES[self.types[name]]) for name in names), ("kind", np.int8)], align=True
        )
        self.row: Any = namedtuple("Seen", [*names, "kind"])  # type: ignore[misc]
        self.row.__setattr__ = self.row.__delattr__ = _refuse_change  # type: ignore[method-assign]
        zeros = [self.types[name]() for name in names]
        self._layouts: dict[type, tuple[list[Any], list[Any]]] = {
            each: ([*zeros, kind], [(names.index(name), name, self.types[name]) for name in own])
            for kind, (each, own) in enumerate(zip(classes, self.own_fields, strict=True))
        }

    @property
    def interacts(self) -> bool:
        """Whether a cycle has a phase in which cells find partners."""
        return any(each.interact is not Cell.interact for each in self.classes)

    def cell_of(self, row: Any) -> Cell:
        """An instance of the user's class, from a `row`."""
        cell: Cell = object.__new__(self.classes[row.kind])
        for name in self.own_fields[row.kind]:
            object.__setattr__(cell, name, getattr(row, name))
        return cell

    def values_of(self, cell: Cell) -> tuple[Any, ...]:
        """The inverse, as a plain tuple. It refuses what the table could not hold exactly."""
        if type(cell) not in self._layouts:
            raise TypeError(f"{cell!r} is not of one of the model's cell_classes")
        blank, fields = self._layouts[type(cell)]
        values = blank.copy()
        for index, name, wanted in fields:
            value = getattr(cell, name)
            is_plain = type(value) is wanted and -(1 << 63) <= value < 1 << 63
            values[index] = value if is_plain else _converted(value, wanted, name)
        return tuple(values)

    def row_of(self, cell: Cell) -> Any:
        """A cell as a `row`, after one of its methods. Raises if that would lose anything."""
        for name in vars(cell):
            if name not in (own := self.own_fields[self.classes.index(type(cell))]):
                raise AttributeError(
                    f"{type(cell).__name__} has no field '{name}'.{suggestion(name, own)}"
                )
        return self.row._make(self.values_of(cell))

    def table_of(self, columns: Any, model: Model) -> Rows:
        """A new table for a model, from another or from a mapping with an array for each field.

        Raises ValueError unless it holds exactly those values, and each row is a possible cell.
        """
        table = np.zeros((model.height, model.width), self.dtype)
        for name in self.row._fields:
            values = np.asarray(columns[name])
            if values.shape != table.shape:
                raise ValueError(f"the field {name} is not {model.width}x{model.height}")
            with np.errstate(invalid="ignore"):
                table[name] = values
            if not (table[name] == values).all():
                raise ValueError(f"the field {name} cannot hold its values")
        if not 0 <= table["kind"].min() <= table["kind"].max() < len(self.classes):
            raise ValueError("a cell is of an unknown kind")
        for kind, own in enumerate(self.own_fields):
            for name in self.types.keys() - own:
                if table[name][table["kind"] == kind].any():
                    raise ValueError(f"a {self.classes[kind].__name__} has no field {name}")
        return table

    def phases(self, model: Model) -> list[Phase]:
        """One cycle. It ends by observing, so that what is shown is current."""
        acting: list[Phase] = ["interact", "update"] if self.interacts else ["update"]
        looking: list[Phase] = ["observe"]
        return acting + looking * model.looks


def _refuse_change(_: object, name: str, *value: object) -> NoReturn:
    raise AttributeError(f"it changes '{name}' of another cell, but {ONLY_ITS_OWN_CELL}")


def check_no_result(result: object, method: str) -> None:
    """Raise TypeError if a method that is called for its effect has returned something."""
    if result is not None:
        raise TypeError(
            f"`{method}` returned {reprlib.repr(result)}, which nothing would use. It should set"
            " the cell's fields, as in `self.alive = True`, and return nothing."
        )


def _converted(value: Any, wanted: type, name: str) -> Any:
    if (
        not isinstance(value, int | float | np.number | np.bool_)
        or isnan(value)
        or (wanted is not float and wanted(value) != value)
    ):
        raise TypeError(f"the {wanted.__name__} field '{name}' cannot hold {value!r}")
    if wanted is int and not -(1 << 63) <= value < 1 << 63:
        raise OverflowError(f"the field '{name}' cannot hold {value}, which passes 64 bits")
    return wanted(value)


schema_of: Callable[..., Schema] = cache(Schema)


def offsets_of(model: Model) -> list[Offset]:
    """The neighbours in reading order, once the model's grid has been checked."""
    width, height = (
        whole_number(model.width, "The width", 1),
        whole_number(model.height, "The height", 1),
    )
    reach = whole_number(model.radius, "The radius", 1)
    whole_number(model.looks, "A model's `looks`", 0)
    if width * height > MAX_CELLS or reach > MAX_RADIUS:
        raise LimitError(f"A grid has at most {MAX_CELLS:,} cells, and a radius of {MAX_RADIUS}.")
    if min(width, height) <= 2 * reach:
        raise CGPError(
            f"With a radius of {reach}, the grid must be over {2 * reach} cells each way."
        )
    if model.neighbourhood not in _SHAPES:
        hint = suggestion(model.neighbourhood, _SHAPES)
        raise CGPError(f"The neighbourhood is one of {', '.join(_SHAPES)}.{hint}")
    return list(Neighbourhood(model.neighbourhood, reach).offsets)
