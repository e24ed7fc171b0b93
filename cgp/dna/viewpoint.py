"""How a world is looked at."""

from collections.abc import Sequence, Sized
from math import cos, radians, sin

import numpy as np
from attrs import define, field
from numpy.typing import NDArray

from cgp.support.errors import CGPError, number_within, whole_number

DEFAULT_ZOOM = 4.0
ZOOMS = (1e-15, 1000.0)  # the least and the most
CELLS_AT_ZOOM_1 = 80  # across the shorter side of the picture


def _angles(angles: Sequence[float]) -> tuple[float, float]:
    if not (isinstance(angles, Sized) and len(angles) == 2):
        raise CGPError(f"The angles are two numbers, not {angles!r}.")
    round_x, round_y = (number_within(each, "An angle", -1e9, 1e9) for each in angles)
    return round_x, round_y


def _zoom(zoom: float | None) -> float | None:
    return None if zoom is None else number_within(zoom, "A zoom", *ZOOMS)


def _layer(layer: int) -> int:
    return whole_number(layer, "A layer")


def _rate(rate: int) -> int:
    return whole_number(rate, "The rate", 0)


@define
class Viewpoint:
    """How a world is shown. Unturned, x grows right, y up, and z towards the viewer.

    A value that a saved world could not hold raises CGPError as it is set.

    Attributes:
        angles: Degrees round the x axis and the y axis.
        zoom: At 4, the picture's shorter side is 20 cells. None fits the world in.
        cut: Whether only `layer` is solid, and the rest faint.
        layer: A value of z.
        by_ruleset: Colour the cells by their ruleset, not by their type.
        rate: The steps in a `multistep`, and so between two frames.
    """

    angles: tuple[float, float] = field(default=(0.0, 0.0), converter=_angles)
    zoom: float | None = field(default=None, converter=_zoom)
    cut: bool = False
    layer: int = field(default=0, converter=_layer)
    by_ruleset: bool = False
    rate: int = field(default=1, converter=_rate)

    def rotation(self) -> NDArray[np.float64]:
        """Return the matrix whose rows are the directions right, up, and towards the viewer."""
        a, b = map(radians, self.angles)
        round_x = np.array([[1, 0, 0], [0, cos(a), -sin(a)], [0, sin(a), cos(a)]])
        round_y = np.array([[cos(b), 0, sin(b)], [0, 1, 0], [-sin(b), 0, cos(b)]])
        return np.asarray(round_x @ round_y)
