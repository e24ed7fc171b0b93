"""A grid in the viewer."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from cgp.core.topology import Box, Point
from cgp.lab.grid import Grid
from cgp.lab.parameters import pairs_in, plain
from cgp.lab.tasks import blame
from cgp.parallel.jobs import Interrupted, Jobs
from cgp.support.errors import CGPError
from cgp.support.outputs import LAB_GRID
from cgp.support.text import printable
from cgp.view.app.controls import ask_for_new_file
from cgp.view.drawing import palette as inks
from cgp.view.drawing import panels
from cgp.view.drawing.frames import has_colour
from cgp.view.drawing.image import Sight
from cgp.view.drawing.painting import paint
from cgp.view.scene import Action, Scene
from cgp.view.screen import Screen

T = TypeVar("T")


def _unless_interrupted(jobs: Jobs, job: Callable[[], T]) -> T:
    try:
        return jobs.run(job)
    except Interrupted:  # which asyncio would take for Ctrl-C in its own thread
        raise asyncio.CancelledError from None


class LabScene(Scene):
    """Going back reruns from the last edit."""

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.grid = grid
        self.title = type(grid.model).__name__
        # The latest values of each measure, by the time at which they were taken.
        self._series: dict[str, dict[int, float]] = {}
        self._recorded = -1
        self._start = grid.time, grid.cells

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.to_thread(self.grid.close)

    async def _on_a_thread(self, job: Callable[[], T]) -> T:
        """If this is cancelled, as on quitting, the job is stopped: one cycle may never end."""
        jobs = Jobs()
        async with self._busy:
            try:
                return await asyncio.to_thread(_unless_interrupted, jobs, job)
            except asyncio.CancelledError:
                await asyncio.to_thread(jobs.stop)
                raise

    @property
    def generation(self) -> int:
        return self.grid.time

    async def advance(self, generations: int) -> int:
        return await self._on_a_thread(partial(self.grid.advance, generations))

    async def rewind(self, generation: int) -> None:
        if generation < self._start[0]:
            raise CGPError(
                f"The earliest time that is kept is {self._start[0]:,}, that of the last edit."
            )
        await self._on_a_thread(partial(self.grid.restore, *self._start))

    async def _edit(self, change: Callable[[], object], unsaved: bool = True) -> None:
        await self._on_a_thread(change)
        self._start, self.unsaved = (self.grid.time, self.grid.cells), unsaved
        self._recorded = -1

    def actions(self) -> list[Action]:
        return [
            Action(
                "N",
                "RUN50: fifty cycles (n is RUN1)",
                lambda: self.shell.go_to(self.generation + 50),
                "run 50",
            ),
            Action(
                "!",
                "POPULATE: new cells from the factory",
                partial(self._start_again, Grid.populate),
                "populate",
            ),
            Action(
                "c",
                "CLEAR: every cell to its default",
                partial(self._start_again, Grid.clear),
                "clear",
            ),
            Action("R", "Change a parameter", self._set, "parameter"),
            Action("S ctrl+s", "Save", self._save),
            Action("o", "Open a saved grid", self._open),
        ]

    async def press(self, cell: Point, continuing: bool) -> None:
        if Box(*cell, 1, 1).within(await self.extent()):
            await self._edit(partial(self.grid.click, *cell))

    async def _start_again(self, how: Callable[[Grid], None]) -> None:
        if await self.may_discard():
            await self._edit(partial(how, self.grid), unsaved=False)
            self._series.clear()

    async def _set(self) -> None:
        if answer := await self.shell.ask(
            "Set a parameter: name=value", choices=[f"{name}=" for name in plain(self.grid.model)]
        ):
            changes = pairs_in([answer])
            if changes.keys().isdisjoint(("width", "height")) or await self.may_discard():
                await self._edit(partial(self.grid.set, **changes), self.unsaved)

    async def _save(self) -> None:
        if path := await ask_for_new_file(self.shell, "Save as", "grid.json", LAB_GRID):
            self.grid.save(path)
            self.unsaved = False
            self.shell.say(f"Saved {path}")

    async def _open(self) -> None:
        if (path := await self.shell.ask("Open a saved grid")) and await self.may_discard():
            runner = "tasks" if self.grid.runner == "tasks" else "auto"
            old, self.grid = self.grid, Grid.load(path, type(self.grid.model), runner)
            await self._edit(old.close, unsaved=False)
            self._series.clear()

    async def extent(self) -> Box:
        return Box(0, 0, self.grid.model.width, self.grid.model.height)

    async def draw(self, columns: int, rows: int) -> Screen:
        async with self._busy:
            return self._draw(columns, rows)

    def _draw(self, columns: int, rows: int) -> Screen:
        camera, model = self.camera, self.grid.model
        box, stride = camera.box(columns, rows), 1 << camera.zoom
        shown = np.zeros((box.height >> camera.zoom, box.width >> camera.zoom), np.uint8)
        xs = [
            (i, x)
            for i, x in enumerate(range(box.x, box.x + box.width, stride))
            if 0 <= x < model.width
        ]
        ys = [
            (j, y)
            for j, y in enumerate(range(box.y, box.y + box.height, stride))
            if 0 <= y < model.height
        ]
        looks: dict[Any, tuple[int, str]] = {}
        labels, cells = [], np.asarray(self.grid.view)
        for j, y in ys:
            for (i, x), row in zip(xs, cells[y, [x for _, x in xs]].tolist(), strict=True):
                shown[j, i], label = looks.get(row) or looks.setdefault(row, self._look_of(x, y))
                labels += [(x, y, label)] if label and camera.scale < 0 else []
        self.sight = Sight(box, camera.zoom, shown)
        screen = paint(self.sight, camera, columns, rows, has_colour())
        for x, y, label in labels:
            spot = camera.characters_of(Box(x, y, 1, 1), box)
            room = max(spot.width - 1, 2)
            for offset, character in enumerate(label[:room].center(room)):
                screen.write_over(
                    spot.x + offset, spot.y + (spot.height - 1) // 2, character, inks.BORDER_ASLEEP
                )
        return screen

    def _look_of(self, x: int, y: int) -> tuple[int, str]:
        cell = self.grid.cell(x, y)
        try:
            colour, label = cell.colour(), printable(str(cell.status()))
            return inks.nearest(colour) if colour else inks.EMPTY, label.encode(
                "ascii", "replace"
            ).decode()
        except Exception as error:
            raise blame(error, f"in showing the cell ({x}, {y})") from None

    async def status(self) -> list[str]:
        if self._recorded != self.generation:
            self._recorded = self.generation
            self._record(await self._on_a_thread(self.grid.measures))
        return [self.grid.runner, f"seed {self.grid.seed}", *["edited"] * self.unsaved]

    def _record(self, measures: dict[str, float]) -> None:
        """Add the measures of now. After a rewind or an edit, they replace any from then on."""
        now, series = self.generation, {}
        for name in self._series | measures:
            points = [point for point in self._series.get(name, {}).items() if point[0] < now]
            if name in measures:
                points.append((now, measures[name]))
            if points:
                series[name] = dict(points[-(panels.WIDTH - 2) :])
        self._series = series

    def _chart(self, name: str, values: dict[int, float]) -> Text:
        time = max(values)
        latest = f"{values[time]:.5g}" if isinstance(values[time], int | float) else values[time]
        when = "" if time == self.generation else f" at {time:,}"
        numbers = [value for value in values.values() if isinstance(value, int | float)]
        return Text.assemble(
            printable(f"{name} {latest}{when}") + "\n",
            (panels.sparkline(numbers, panels.WIDTH), inks.INKS[inks.SPAWNED].colour),
        )

    async def panel(self) -> list[tuple[str, RenderableType]]:
        charts = [self._chart(name, values) for name, values in self._series.items()]
        parameters = "\n".join(
            printable(f"{name} = {value}") for name, value in plain(self.grid.model).items()
        )
        sections: list[tuple[str, RenderableType]] = [
            (self.title, Group(*charts)),
            ("parameters", Text(parameters)),
        ]
        if Box(*self.cursor, 1, 1).within(await self.extent()):
            sections.append(
                (f"cell {self.cursor}", Text(printable(repr(self.grid.cell(*self.cursor)))))
            )
        if self.grid.why_not_compiled:
            sections.insert(1, ("not compiled", Text(printable(self.grid.why_not_compiled))))
        return sections
