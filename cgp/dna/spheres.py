"""Draws a world as shaded spheres, with a depth buffer."""

from colorsys import hsv_to_rgb
from math import ceil, floor, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.dna.lattice import SPACING, Position, Rows, nearest
from cgp.dna.transition import EMPTY
from cgp.dna.viewpoint import CELLS_AT_ZOOM_1, DEFAULT_ZOOM, Viewpoint
from cgp.dna.world import World
from cgp.support.jit import compiled

Floats = NDArray[np.float64]

BACKGROUND = np.array([20, 23, 31]) / 255
NOTHING = -1

_RADIUS = 0.54  # a little more than touching, so that a wall looks closed
_FAINT, _DECLARED = 0.2, 0.8  # opacities
_LIGHT = np.array([-0.4, 0.5, 0.768])
_CLOSEST_FIT = 2 * DEFAULT_ZOOM


class Stage(NamedTuple):
    """A ball that holds what is to be seen. Its centre is in the lattice's coordinates."""

    centre: Floats
    radius: float

    @classmethod
    def round(cls, *batches: Rows) -> "Stage":
        """The stage for some cells."""
        places = [rows[:, :3] for rows in batches if len(rows)] or [np.zeros((1, 3), np.int64)]
        ends = np.array([(each.min(axis=0), each.max(axis=0)) for each in places])
        centre = (ends[:, 0].min(axis=0) + ends[:, 1].max(axis=0)) / 2
        farthest = max(((each - centre) ** 2 @ SPACING**2).max() for each in places)
        return cls(centre, sqrt(farthest) + 1)

    @classmethod
    def holding(cls, stages: list["Stage"]) -> "Stage":
        """A stage round several others."""
        centres = np.array([each.centre for each in stages])
        radii = np.array([each.radius for each in stages])
        reach = np.outer(radii, 1 / SPACING)
        centre = ((centres - reach).min(axis=0) + (centres + reach).max(axis=0)) / 2
        return cls(centre, (np.linalg.norm((centres - centre) * SPACING, axis=1) + radii).max())

    @property
    def zoom(self) -> float:
        """The zoom at which it fits."""
        return min(CELLS_AT_ZOOM_1 / (2 * self.radius), _CLOSEST_FIT)


class Projection:
    """From the lattice to the pixels of a picture. `pan` is the pixel moved to its middle."""

    def __init__(
        self, view: Viewpoint, stage: Stage, width: int, height: int, pan: tuple[int, int] = (0, 0)
    ) -> None:
        self.stage, self.width, self.height = stage, width, height
        self.scale = (view.zoom or stage.zoom) * min(width, height) / CELLS_AT_ZOOM_1
        self.matrix = view.rotation() * SPACING * self.scale * [[1], [-1], [1]]
        self.middle = np.array([width / 2 - pan[0], height / 2 - pan[1], 0])

    def __call__(self, places: Any) -> Floats:
        """Column, row and nearness."""
        return np.asarray((places - self.stage.centre) @ self.matrix.T + self.middle)

    def on_layer(self, column: float, row: float, layer: int) -> Position | None:
        """The position of a layer that is under a pixel; none if the layer is seen edge on."""
        flat = self.matrix[:2, :2]
        if abs(np.linalg.det(flat)) < 0.01 * self.scale**2:
            return None
        origin = self([*self.stage.centre[:2], layer])[:2]
        x, y = np.linalg.solve(flat, [column, row] - origin) + self.stage.centre[:2]
        return nearest(float(x), float(y), layer)[0]


@compiled
def _nearest_spheres(centres: Floats, radius: float, width: int, height: int) -> Any:
    """For each pixel, the number of the sphere that is seen there."""
    seen, nearness = np.full((height, width), NOTHING), np.full((height, width), -np.inf)
    for n in range(len(centres)):
        u, v, w = centres[n, 0] - 0.5, centres[n, 1] - 0.5, centres[n, 2]
        if not (-radius < u < width + radius and -radius < v < height + radius):
            continue
        for row in range(max(ceil(v - radius), 0), min(floor(v + radius) + 1, height)):
            for column in range(max(ceil(u - radius), 0), min(floor(u + radius) + 1, width)):
                if w + radius > nearness[row, column]:
                    bulge = radius**2 - (column - u) ** 2 - (row - v) ** 2
                    if bulge >= 0 and w + sqrt(bulge) > nearness[row, column]:
                        seen[row, column], nearness[row, column] = n, w + sqrt(bulge)
    return seen


def ruleset_colour(number: int) -> tuple[float, ...]:
    """Hues that stay well apart, however many there are."""
    return (*hsv_to_rgb((0.03 + 0.382 * number) % 1, 0.72, 0.95), 1.0)


def colours_of(world: World) -> Floats:
    """Red, green, blue and opacity, by kind. Space is grey, since a death can be declared."""
    book, numbers = world.book, {name: n for n, name in enumerate(world.book.rulesets)}
    colours = [
        ruleset_colour(numbers[ruleset]) if world.view.by_ruleset else book.types[type]
        for type, ruleset in book.kinds[1:]
    ]
    return np.array([(0.3, 0.3, 0.3, 1.0), *colours])


class Picture:
    """A world's cells, and over them those that are declared.

    Attributes:
        pixels: Red, green and blue from 0 to 1, by row and column.
    """

    def __init__(self, world: World, projection: Projection, rows: Rows | None = None) -> None:
        self._projection, self._colours = projection, colours_of(world)
        self.pixels = np.tile(BACKGROUND, (projection.height, projection.width, 1))
        self._nearness = np.full(self.pixels.shape[:2], -np.inf)
        self._solid = np.zeros((*self._nearness.shape, 4), np.int64)
        view, rows = world.view, world.rows() if rows is None else rows
        for batch, opacity in ((rows, 1), (world.declared(), _DECLARED)):
            opacities = self._colours[batch[:, 3], 3] * opacity
            if view.cut:
                opacities = np.where(batch[:, 2] == view.layer, opacities, opacities * _FAINT)
            solid = opacities >= _DECLARED
            for chosen in (solid, ~solid & (opacities > 0)):
                self._draw(batch[chosen], opacities[chosen], chosen is solid)

    def solid_at(self, column: int, row: int) -> Position | None:
        """The solid cell that is seen at a pixel."""
        if not (0 <= row < len(self._solid) and 0 <= column < len(self._solid[0])):
            return None
        x, y, z, kind = self._solid[row, column].tolist()
        return None if kind == EMPTY else (x, y, z)

    def _draw(self, rows: Rows, opacities: Floats, solid: bool) -> None:
        if not len(rows):
            return
        projection = self._projection
        centres = projection(rows[:, :3])
        radius = max(_RADIUS * projection.scale, 0.71)  # at least a pixel
        seen = _nearest_spheres(centres, radius, projection.width, projection.height)
        down, across = np.nonzero(seen != NOTHING)
        shown = seen[down, across]
        u, v, w = centres[shown].T
        right, up = (across + 0.5 - u) / radius, (v - down - 0.5) / radius
        forward = np.sqrt(np.maximum(1 - right**2 - up**2, 0))
        nearness = w + forward * radius

        lit = np.maximum(_LIGHT @ [right, up, forward], 0)
        relief = min(radius / 2, 1)  # tiny spheres would only be speckle
        depth = np.clip(nearness / (projection.stage.radius * projection.scale), -1, 1)
        shade = (relief * (0.25 + 0.85 * lit) + (1 - relief) * 0.9) * (0.72 + 0.33 * depth)
        gleam = 0.35 * relief * lit**24
        colours = self._colours[rows[shown, 3], :3] * shade[:, None] + gleam[:, None]

        in_front = nearness >= self._nearness[down, across]
        down, across, shown = down[in_front], across[in_front], shown[in_front]
        behind = self.pixels[down, across]
        self.pixels[down, across] += opacities[shown, None] * (colours[in_front] - behind)
        if solid:
            self._nearness[down, across] = nearness[in_front]
            self._solid[down, across] = rows[shown]

    def bytes(self) -> NDArray[np.uint8]:
        """The pixels, from 0 to 255."""
        return np.asarray(np.clip(self.pixels, 0, 1) * 255 + 0.5).astype(np.uint8)
