"""The viewer's camera and cursor, in three dimensions."""

from functools import partial

import numpy as np

from cgp.core.topology import Box, Point
from cgp.dna.lattice import Position, nearest
from cgp.dna.pictures.spheres import Picture, Projection, Stage
from cgp.dna.viewpoint import ZOOMS
from cgp.dna.world import World
from cgp.view.camera import HALF_BLOCKS, Camera
from cgp.view.scene import Action

_DEGREES_A_TURN = 10
_ZOOM_STEP = 1.25


class OrbitCamera(Camera):
    """A camera that turns round a DNA world, and has the keys for that.

    The shell knows only flat worlds. So its "cells" are here the picture's pixels, counted from
    the middle, two to a character. The angles and the zoom are kept in the world's own viewpoint,
    where scripts can change them too. The camera follows the world until `hold` is called.

    Attributes:
        place: The cursor. It is on the viewpoint's layer.
        picture: The last one rendered.
    """

    def __init__(self, world: World) -> None:
        super().__init__(scale=HALF_BLOCKS)
        self.world = world
        self.place: Position = nearest(0, 0, world.view.layer)[0]
        self.picture: Picture | None = None
        self._projection = Projection(world.view, Stage.round(), 1, 1)
        self._seen = Box(0, 0, 0, 0)  # the shell's cells that the last picture covers
        self._held = False

    def __str__(self) -> str:
        view = self.world.view
        zoom = f"{view.zoom:.3g}" if view.zoom else "fit"
        return "view {:g} {:g} · zoom ".format(*view.angles) + zoom

    def render(self, columns: int, rows: int) -> Picture:
        """Draw the world for a screen of this size, and keep the cursor on the layer."""
        world, cells = self.world, self.world.rows()
        stage = self._projection.stage if self._held else Stage.round(cells, world.declared())
        self._projection = Projection(world.view, stage, columns, 2 * rows, (self.x, self.y))
        self._seen = self.box(columns, rows)
        x, y, _ = self.place
        self.place = nearest(x, y, world.view.layer)[0]
        self.picture = Picture(world, self._projection, cells)
        return self.picture

    def pixel_of_cursor(self) -> Point:
        """Return the pixel of the last picture at which the cursor lies."""
        column, row, _ = np.floor(self._projection(self.place)).tolist()
        return int(column) + self._seen.x, int(row) + self._seen.y

    def under(self, pixel: Point) -> tuple[Position | None, Position | None]:
        """Return the solid cell that is seen at a character, and the place of the layer there.

        The first is None if no cell is seen, and the second if the layer is edge on.
        """
        x, y = pixel
        column, row = x - self._seen.x, y - self._seen.y
        seen = self.picture.solid_at(column, row) if self.picture else None
        # The middle of a character is half a pixel across, and a whole one down.
        return seen, self._projection.on_layer(column + 0.5, row + 1, self.world.view.layer)

    def hold(self) -> None:
        """Keep the picture still, as editing needs."""
        self._held = True

    def release(self) -> None:
        """Follow the world again."""
        self._held, self.x, self.y = False, 0, 0

    def zoom_by(self, steps: int, anchor: Point | None = None) -> None:
        view = self.world.view
        before = view.zoom or self._projection.stage.zoom
        view.zoom = float(np.clip(before * _ZOOM_STEP**steps, *ZOOMS))
        self.x, self.y = (round(each * view.zoom / before) for each in (self.x, self.y))

    def actions(self) -> list[Action]:
        """Return the actions that change only what is seen."""
        turns = {"left j": (0, -1), "down k": (1, 0), "up l": (-1, 0), "right ;": (0, 1)}
        # On the lattice, places are 2 apart along a row, and the rows of a layer are 3 apart.
        moves = {"a": (-2, 0), "s": (0, -3), "w": (0, 3), "d": (2, 0)}
        layers = "Move the cursor and the cut a layer down, up"
        return [
            *(Action(keys, "Turn it", partial(self._turn, *way)) for keys, way in turns.items()),
            Action("f F", "Fit everything in, and follow it", self._fit, "fit"),
            Action("x", "Cut view: one layer solid, the others faint", self._cut, "cut"),
            Action("v", "Colour by type, or by ruleset", self._recolour),
            *(
                Action(key, "Move the cursor", partial(self._move, *way))
                for key, way in moves.items()
            ),
            Action("< ,", layers, partial(self._climb, -1)),
            Action("> .", layers, partial(self._climb, 1)),
        ]

    def _turn(self, round_x: int, round_y: int) -> None:
        tilt, turn = self.world.view.angles
        angles = (tilt + _DEGREES_A_TURN * round_x, turn + _DEGREES_A_TURN * round_y)
        tilt, turn = ((each + 180) % 360 - 180 for each in angles)
        self.world.view.angles = tilt, turn

    def _fit(self) -> None:
        self.world.view.zoom = None
        self.release()

    def _cut(self) -> None:
        self.world.view.cut = not self.world.view.cut

    def _recolour(self) -> None:
        self.world.view.by_ruleset = not self.world.view.by_ruleset

    def _move(self, dx: int, dy: int) -> None:
        x, y, z = self.place
        if dy:  # rows are staggered, so the cursor zigzags
            dx = -1 if x % 2 else 1
        self.place = x + dx, y + dy, z

    def _climb(self, layers: int) -> None:
        x, y, _ = self.place
        self.world.view.layer += layers
        z = self.world.view.layer
        # Layers are staggered too. This is the one of the nearest places that leads back again.
        self.place = x ^ 1, y - y % 3 + z % 2, z
