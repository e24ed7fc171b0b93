"""What both runners need to know of a model, checked once."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from math import isnan
from typing import Any, Literal, get_type_hints

import attrs
import numpy as np

from cgp.core.topology import Cell as Offset
from cgp.core.topology import square
from cgp.lab.model import Cell, Model
from cgp.support.errors import CGPError, LimitError, suggestion, whole_number

Phase = Literal["interact", "update", "observe"]
PHASE_NUMBERS: dict[Phase, int] = {"interact": 0, "update": 1, "observe": 2}

MAX_CELLS = 1 << 24
MAX_RADIUS = 50

_TYPES: dict[type, Any] = {float: np.float64, int: np.int64, bool: np.bool_}
_SHAPES: dict[str, Callable[[int, int, int], bool]] = {
    "square": lambda x, y, reach: True,
    "diamond": lambda x, y, reach: abs(x) + abs(y) <= reach,
    "disc": lambda x, y, reach: x * x + y * y <= reach * reach,
    "hexagon": lambda x, y, reach: abs(x - y) <= reach,
}


class Schema:
    """The cells of all a model's classes are rows of one table. `kind` is a cell's place in
    `cell_classes`, and a field that its class lacks is 0."""

    def __init__(self, classes: tuple[type[Cell], ...]) -> None:
        if not classes or not all(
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
        zeros = [self.types[name]() for name in names]
        self._layouts: dict[type, tuple[list[Any], list[Any]]] = {
            each: ([*zeros, kind], [(names.index(name), name, self.types[name]) for name in own])
            for kind, (each, own) in enumerate(zip(classes, self.own_fields, strict=True))
        }
        self.interacts = any(each.interact is not Cell.interact for each in classes)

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
        """The same as a `row`."""
        return self.row._make(self.values_of(cell))

    def phases(self, model: Model) -> list[Phase]:
        """One cycle. It ends by observing, so that what is shown is current."""
        acting: list[Phase] = ["interact", "update"] if self.interacts else ["update"]
        looking: list[Phase] = ["observe"]
        return acting + looking * model.looks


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
    if width * height > MAX_CELLS or reach > MAX_RADIUS:
        raise LimitError(f"A grid has at most {MAX_CELLS:,} cells, and a radius of {MAX_RADIUS}.")
    if min(width, height) <= 2 * reach:
        raise CGPError(
            f"With a radius of {reach}, the grid must be over {2 * reach} cells each way."
        )
    if model.neighbourhood not in _SHAPES:
        hint = suggestion(model.neighbourhood, _SHAPES)
        raise CGPError(f"The neighbourhood is one of {', '.join(_SHAPES)}.{hint}")
    return [
        (x, y) for x, y in square(reach) if (x or y) and _SHAPES[model.neighbourhood](x, y, reach)
    ]
