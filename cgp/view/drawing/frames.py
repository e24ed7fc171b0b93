"""Rich renderables for scripts: print them, or hand them to `rich.Live`."""

import os
import sys
from shutil import get_terminal_size

from rich.console import Group, RenderableType
from rich.text import Text

from cgp.core.pattern import Pattern
from cgp.core.topology import Box
from cgp.formats.reading import as_pattern
from cgp.support.errors import check_type
from cgp.support.progress import short
from cgp.view.camera import Camera
from cgp.view.drawing.image import Observer, Sight
from cgp.view.drawing.painting import paint
from cgp.view.drawing.panels import legend
from cgp.view.screen import Screen
from cgp.world.world import World


def has_colour() -> bool:
    """Whether the user wants colour."""
    return not os.environ.get("NO_COLOR")


def shows_colour() -> bool:
    """Whether colour is wanted, and will reach a terminal."""
    return has_colour() and sys.stdout.isatty()


def stage_for(pattern: Pattern) -> Box:
    """What to show of a pattern that is about to run: its grid, or itself with room to move."""
    if pattern.topology.finite and max(pattern.topology.box[2:]) <= 4096:
        return pattern.topology.box
    x, y, width, height = pattern.bbox or (0, 0, 1, 1)
    return Box(x, y - 2, width, height + 4)


def _size(columns: int | None, rows: int | None) -> tuple[int, int]:
    terminal = get_terminal_size()
    return max(columns or terminal.columns, 1), max(rows or terminal.lines - 5, 1)


def picture(
    pattern: Pattern | str,
    columns: int | None = None,
    rows: int | None = None,
    camera: Camera | None = None,
) -> Screen:
    """A pattern in so many characters: by default, all of it, in no more than the terminal."""
    pattern, (wide, tall) = as_pattern(pattern), _size(columns, rows)
    if camera is None:
        camera = Camera()
        camera.fit(pattern.bbox, wide, tall, closest=-1)
        needed = camera.characters_of(pattern.bbox or Box(0, 0, 1, 1), camera.box(wide, tall))
        wide, tall = columns or min(wide, needed.width + 4), rows or min(tall, needed.height + 2)
    sight = Sight.of_pattern(pattern, camera.box(wide, tall), camera.zoom)
    return paint(sight, camera, wide, tall, has_colour())


class Watcher:
    """Draws a running world: `live.update(await watcher.frame())`.

    It shows the tasks, if the engine has any and `network` is left on. Without a `camera`, it
    frames the pattern as it first finds it.
    """

    def __init__(
        self,
        world: World,
        columns: int | None = None,
        rows: int | None = None,
        camera: Camera | None = None,
        *,
        network: bool = True,
    ) -> None:
        check_type(
            world, World, "A Watcher draws a World (`cgp watch file.py:NAME` shows a network)"
        )
        self.camera = camera
        self.network = network
        self._world = world
        self._observer = Observer()
        self._size = _size(columns, rows)

    async def screen(self) -> Screen:
        """The picture alone."""
        if self.camera is None:
            self.camera = Camera()
            self.camera.fit(stage_for(await self._world.snapshot()), *self._size, closest=-1)
        sight = await self._observer.look(
            self._world, self.camera.box(*self._size), self.camera.zoom, self.network
        )
        return paint(sight, self.camera, *self._size, has_colour())

    async def frame(self) -> RenderableType:
        """The picture, with the statistics and a legend below it."""
        world, screen = self._world, await self.screen()
        totals = world.statistics()
        figures = {"generation": world.generation, "population": await world.population()}
        if world.level is not None:
            figures |= {"tasks": totals.tasks, "messages": totals.messages}
            figures |= {
                "spawned": totals.spawned,
                "reaped": totals.reaped,
                "restarts": totals.restarts,
            }
        line = Text(
            "  ".join(
                f"{name} {short(value)}"
                for name, value in figures.items()
                if value or name != "restarts"
            )
        )
        return Group(screen, line, *[legend(4)] * (self.network and world.level is not None))
