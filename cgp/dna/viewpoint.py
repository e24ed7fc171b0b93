"""How a world is looked at."""

from math import cos, radians, sin

import numpy as np
from attrs import define
from numpy.typing import NDArray

DEFAULT_ZOOM = 4.0
ZOOMS = (1e-15, 1000.0)
CELLS_AT_ZOOM_1 = 80  # across the shorter side of the picture


@define
class Viewpoint:
    """Unturned, x grows right, y grows up, and z comes towards the viewer.

    Attributes:
        angles: Degrees round the x axis and the y axis.
        zoom: At 4, the picture's shorter side is 20 cells. None fits the world in.
        cut: Whether only `layer` is solid, and the rest faint.
        layer: A value of z.
        by_ruleset: Colour the cells by their ruleset, not by their type.
        rate: The steps in a `multistep`, and so between two frames.
    """

    angles: tuple[float, float] = (0.0, 0.0)
    zoom: float | None = None
    cut: bool = False
    layer: int = 0
    by_ruleset: bool = False
    rate: int = 1

    def rotation(self) -> NDArray[np.float64]:
        """Its rows are the directions right, up, and towards the viewer."""
        a, b = map(radians, self.angles)
        round_x = np.array([[1, 0, 0], [0, cos(a), -sin(a)], [0, sin(a), cos(a)]])
        round_y = np.array([[cos(b), 0, sin(b)], [0, 1, 0], [-sin(b), 0, cos(b)]])
        return np.asarray(round_x @ round_y)
