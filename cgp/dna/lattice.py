"""The hexagonal close-packed lattice, in integers."""

from collections.abc import Iterable
from itertools import product
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp.support import ctrl_c
from cgp.support.errors import CGPError, LimitError, whole_number

Position = tuple[int, int, int]
CellTable = NDArray[np.int64]  # a row for each cell: x, y, z and its kind

FARTHEST = 10**15
PORTS = 12
SPACING = np.array([1 / 2, 1 / sqrt(12), sqrt(2 / 3)])  # makes neighbours one unit apart

_BESIDE = ((2, 0), (1, 3), (-1, 3), (-2, 0), (-1, -3), (1, -3))
_ACROSS = ((1, 1), (-1, 1), (0, -2))
_ON_EVEN_LAYERS = (
    *((x, y, 0) for x, y in _BESIDE),
    *((x, y, z) for z in (1, -1) for x, y in _ACROSS),
)
# By z % 2, then by port. Odd layers are turned half round, so the same ports touch on both.
OFFSETS = (_ON_EVEN_LAYERS, tuple((-x, -y, z) for x, y, z in _ON_EVEN_LAYERS))


def is_valid(x: Any, y: Any, z: Any) -> Any:
    """Whether a cell can be there. It takes numbers or arrays."""
    return ((x + y) % 2 == 0) & (y % 3 == z % 2)


def neighbours(position: Position) -> list[Position]:
    """The twelve positions that touch one, in the order of its ports."""
    x, y, z = position
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in OFFSETS[z % 2]]


def shells(radius: int, centre: Position = (0, 0, 0)) -> list[list[Position]]:
    """The positions 0, 1, ... `radius` steps from a centre: 1, 12, 44, 96... of them."""
    found, seen = [[checked(centre)]], {centre}
    for _ in range(whole_number(radius, "A radius", 0)):
        found.append(sorted({near for each in found[-1] for near in neighbours(each)} - seen))
        seen.update(found[-1])
    return found


def nearest(x: float, y: float, z: int) -> list[Position]:
    """The valid positions of a layer that are round a point, the nearest first."""
    near = product(range(round(x) - 2, round(x) + 3), range(round(y) - 3, round(y) + 4), [z])
    valid = [each for each in near if is_valid(*each)]
    return sorted(valid, key=lambda each: 3 * (each[0] - x) ** 2 + (each[1] - y) ** 2)


def checked(position: Iterable[int]) -> Position:
    """The position as three integers, or an error that names the nearest valid ones."""
    try:
        x, y, z = (whole_number(part, "A coordinate") for part in position)
    except (TypeError, ValueError):
        raise CGPError(f"A position is three whole numbers, not {position!r}.") from None
    if max(abs(x), abs(y), abs(z)) > FARTHEST:
        raise LimitError("A coordinate is at most 10^15 either way.")
    if not is_valid(x, y, z):
        others = ", ".join("{{{} {} {}}}".format(*each) for each in nearest(x, y, z)[:3])
        raise CGPError(
            f"{{{x} {y} {z}}} is off the lattice, where x + y is even and y mod 3 = z mod 2."
            f" The nearest valid positions are {others}."
        )
    return x, y, z


def rows_of(positions: Any, kind: int) -> CellTable:
    """Many positions, checked, with one kind."""
    listed = positions if isinstance(positions, np.ndarray) else list(positions)
    try:
        places = np.asarray(listed).reshape(len(listed), 3).astype(np.int64, casting="safe")
    except (TypeError, ValueError):
        places = np.array([checked(each) for each in listed], np.int64).reshape(-1, 3)
    wrong = ~is_valid(*places.T) | ((places > FARTHEST) | (places < -FARTHEST)).any(axis=1)
    if wrong.any():
        checked(places[wrong.argmax()].tolist())
    return np.column_stack([places, np.full(len(places), kind)])


def latest(*batches: CellTable) -> CellTable:
    """The last row given for each position, in order of z, y and x."""
    rows = np.concatenate(batches) if len(batches) > 1 else batches[0]
    order = ctrl_c.calculate(lambda: np.lexsort(rows.T[:3]), len(rows))
    last = np.zeros(len(rows), bool)
    last[-1:] = True
    for axis in range(3):
        last[:-1] |= np.diff(rows[order, axis]) != 0
    return rows[order[last]]


def box_index(x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    """Where a position is in a box with no gaps. A neighbour is at most 1 away on each axis."""
    return x >> 1, y // 3, z


def position_at(i: Any, j: Any, k: Any) -> tuple[Any, Any, Any]:
    """The inverse of `box_index`."""
    y = 3 * j + (k & 1)
    return 2 * i + (y & 1), y, k
