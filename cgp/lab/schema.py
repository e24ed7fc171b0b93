"""How the cells of a model's classes become one numpy array, and where a cell's neighbours are.

A cell has three forms:

- an instance of the user's `Cell` class, while one of its methods runs in Python;
- a `Seen`, which is a read-only tuple, while it is a task's state or is shown to a neighbour;
- a record in the grid's `CellArray`.

The last two have the fields of all the classes, so that any two cells have the same layout. A
field that a cell's class lacks is 0, and a last field, `kind`, says which class it is of.
"""

import struct
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from math import inf, isnan
from typing import get_type_hints

import attrs
import numpy as np
from numpy.typing import ArrayLike

from cgp.core.rules.neighbourhood import Neighbourhood, Shape
from cgp.core.topology import Point as Offset
from cgp.lab.arrays import CellArray
from cgp.lab.model import Cell, Model, Seen
from cgp.support.errors import CGPError, LimitError, suggestion, whole_number

MAX_CELLS = 1 << 24
MAX_RADIUS = 50
INT64_END = 1 << 63
"""An int field, and an int in compiled code, is from -INT64_END up to but not including this."""

FieldType = type[int] | type[float] | type[bool]

_NUMPY_TYPES: dict[type, type[np.generic]] = {float: np.float64, int: np.int64, bool: np.bool_}
# A value of a field's own type that lies in this range needs no more checking. NaN lies in none.
_RANGES: dict[type, tuple[float, float]] = {
    float: (-inf, inf),
    int: (-INT64_END, INT64_END - 1),
    bool: (False, True),
}
_STRUCT_CODES: dict[type, str] = {float: "d", int: "q", bool: "?"}
_SHAPES: tuple[Shape, ...] = ("square", "diamond", "disc", "hexagon")


class Schema:
    """Converts between the forms of a cell, for one tuple of cell classes.

    Attributes:
        classes: The cell classes. A cell's `kind` is an index into these.
        own_fields: For each kind, the names of the fields that its class has.
        types: The type of each field of any class.
        names: All the fields in the order of a record, ending with "kind".
        dtype: numpy's type for a record.
        make_seen: Makes a `Seen` from its values, in that order.
        pack: Gives the bytes of a record, with its values as the arguments.

    Raises:
        CGPError: The classes are not attrs subclasses of `Cell`, or a field is not allowed.
    """

    def __init__(self, classes: tuple[type[Cell], ...]) -> None:
        _check_classes(classes)
        self.classes = classes
        self.own_fields = [_field_names(each) for each in classes]
        self.types = _field_types(classes)

        # The small fields go last, so that a record has no gaps but at its end.
        fields = sorted(self.types, key=lambda name: self.types[name] is bool)
        self.names = [*fields, "kind"]
        numpy_types = [*(_NUMPY_TYPES[self.types[name]] for name in fields), np.int8]
        self.dtype = np.dtype(list(zip(self.names, numpy_types, strict=True)), align=True)

        codes = "=" + "".join(_STRUCT_CODES[self.types[name]] for name in fields) + "b"
        padding = self.dtype.itemsize - struct.calcsize(codes)
        self.pack = struct.Struct(f"{codes}{padding}x").pack

        seen_class = type("Seen", (namedtuple("Seen", self.names), Seen), {"__slots__": ()})
        self.make_seen: Callable[[Iterable[float]], Seen] = partial(tuple.__new__, seen_class)

        self._zeros = [self.types[name]() for name in fields]
        self._kind_of_class = {cell_class: kind for kind, cell_class in enumerate(classes)}
        # (position in a record, name, type, range). Plain tuples unpack faster than named ones.
        self._fields_of_kind = [
            [
                (fields.index(name), name, self.types[name], _RANGES[self.types[name]])
                for name in own
            ]
            for own in self.own_fields
        ]

    def cell_of(self, seen: Seen) -> Cell:
        """Return a new instance of the user's class. No `__init__` or validator is run."""
        cell_class = self.classes[seen.kind]
        cell = object.__new__(cell_class)
        # `setattr` is the faster, but would run a class's validators and converters.
        set_field = setattr if cell_class.__setattr__ is object.__setattr__ else object.__setattr__
        for position, name, _, _ in self._fields_of_kind[seen.kind]:
            set_field(cell, name, seen[position])
        return cell

    def values_of(self, cell: Cell) -> tuple[float, ...]:
        """Return the values of a cell's record, each of its field's type.

        Raises:
            TypeError: The cell is of another class, or a field could not hold its value exactly.
            OverflowError: An int is past 64 bits.
        """
        kind = self._kind_of_class.get(type(cell))
        if kind is None:
            raise TypeError(f"{cell!r} is not of one of the model's cell_classes")
        values = [*self._zeros, kind]
        for position, name, wanted, (least, most) in self._fields_of_kind[kind]:
            value = getattr(cell, name)
            is_plain = type(value) is wanted and least <= value <= most
            values[position] = value if is_plain else _converted(value, wanted, name)
        return tuple(values)

    def seen_of(self, cell: Cell) -> Seen:
        """Return a cell as a `Seen`, after a user's code has had it.

        Raises:
            AttributeError: It has been given an attribute that is not a field, which would be lost.
            TypeError: It is of another class, or a field could not hold its value exactly.
            OverflowError: An int is past 64 bits.
        """
        seen = self.make_seen(self.values_of(cell))
        for name in vars(cell):  # nearly always empty, since attrs keeps fields in slots
            if name not in (own := self.own_fields[seen.kind]):
                raise AttributeError(
                    f"{type(cell).__name__} has no field '{name}'.{suggestion(name, own)}"
                )
        return seen

    def seen_after(self, cell: Cell, before: Seen) -> Seen:
        """Return a cell as a `Seen`, after a method has run on what `cell_of(before)` gave.

        If nothing has changed, that is usually `before` itself.

        Raises:
            AttributeError: It has been given an attribute that is not a field.
            TypeError: A field could not hold its value exactly.
            OverflowError: An int is past 64 bits.
        """
        cell_class = self.classes[before.kind]
        if cell.__dict__ or type(cell) is not cell_class:
            return self.seen_of(cell)
        values = None
        for position, name, wanted, (least, most) in self._fields_of_kind[before.kind]:
            value = getattr(cell, name)
            if value is not before[position]:  # what it was given needs no check
                values = values or list(before)
                is_plain = type(value) is wanted and least <= value <= most
                values[position] = value if is_plain else _converted(value, wanted, name)
        return self.make_seen(values) if values else before

    def array_of(self, columns: CellArray | Mapping[str, ArrayLike], model: Model) -> CellArray:
        """Return a new array for a model, from another or from an array for each field.

        Raises:
            ValueError: It could not hold exactly those values, or a record is not a possible cell.
            KeyError: A field is missing from a mapping.
        """
        cells = np.zeros((model.height, model.width), self.dtype)
        for name in self.names:
            values = np.asarray(columns[name])
            if values.shape != cells.shape:
                raise ValueError(f"the field {name} is not {model.width}x{model.height}")
            with np.errstate(invalid="ignore"):
                cells[name] = values
            if not (cells[name] == values).all():
                raise ValueError(f"the field {name} cannot hold its values")
        if not 0 <= cells["kind"].min() <= cells["kind"].max() < len(self.classes):
            raise ValueError("a cell is of an unknown kind")
        for kind, own in enumerate(self.own_fields):
            for name in self.types.keys() - own:
                if cells[name][cells["kind"] == kind].any():
                    raise ValueError(f"a {self.classes[kind].__name__} has no field {name}")
        return cells


schema_of: Callable[..., Schema] = cache(Schema)
"""Returns the one `Schema` of some cell classes, and raises `CGPError` if they can have none."""


def _check_classes(classes: tuple[type[Cell], ...]) -> None:
    if not 0 < len(classes) <= np.iinfo(np.int8).max or not all(
        isinstance(each, type) and issubclass(each, Cell) and attrs.has(each) for each in classes
    ):
        raise CGPError(
            "A model's `cell_classes` is a tuple of subclasses of cgp.lab.Cell, each"
            " decorated with attrs.define."
        )


def _field_names(cell_class: type) -> list[str]:
    return list(attrs.fields_dict(cell_class))


def _field_types(classes: tuple[type[Cell], ...]) -> dict[str, FieldType]:
    types: dict[str, FieldType] = {}
    for cell_class in classes:
        hints = get_type_hints(cell_class)
        for name in _field_names(cell_class):
            hint = hints.get(name)
            if hint not in _NUMPY_TYPES or types.setdefault(name, hint) is not hint:
                raise CGPError(
                    f"{cell_class.__name__}.{name} must be an int, a float or a bool, and the same"
                    " in every class."
                )
            if name == "kind" or name.startswith("_"):
                raise CGPError(f"A cell's field cannot be called '{name}'.")
    return types


def _converted(value: object, wanted: FieldType, name: str) -> float:
    """Return a value as its field's type. Only a float field may round it."""
    if (
        not isinstance(value, int | float | np.integer | np.floating | np.bool_)
        or isnan(value)
        or (wanted is not float and wanted(value) != value)
    ):
        raise TypeError(f"the {wanted.__name__} field '{name}' cannot hold {value!r}")
    if wanted is int and not -INT64_END <= int(value) < INT64_END:
        raise OverflowError(f"the field '{name}' cannot hold {value}, which passes 64 bits")
    return wanted(value)


def offsets_of(model: Model) -> list[Offset]:
    """Check a model's grid, and return where a cell's neighbours are, in reading order.

    Raises:
        CGPError: A side, the radius, `looks` or the neighbourhood's name is not allowed.
        LimitError: The grid or the radius is too large.
    """
    width = whole_number(model.width, "The width", 1)
    height = whole_number(model.height, "The height", 1)
    radius = whole_number(model.radius, "The radius", 1)
    whole_number(model.looks, "A model's `looks`", 0)
    if width * height > MAX_CELLS or radius > MAX_RADIUS:
        raise LimitError(f"A grid has at most {MAX_CELLS:,} cells, and a radius of {MAX_RADIUS}.")
    if min(width, height) <= 2 * radius:
        raise CGPError(
            f"With a radius of {radius}, the grid must be over {2 * radius} cells each way."
        )
    if model.neighbourhood not in _SHAPES:
        hint = suggestion(model.neighbourhood, _SHAPES)
        raise CGPError(f"The neighbourhood is one of {', '.join(_SHAPES)}.{hint}")
    return list(Neighbourhood(model.neighbourhood, radius).offsets)
