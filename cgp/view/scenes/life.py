"""The scene for a `World`. It is only a client, so it works the same on every engine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from time import perf_counter
from typing import Any

from attrs import evolve
from rich.console import RenderableType

from cgp.analysis.info import info
from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Point
from cgp.engines.canvas import area_of
from cgp.engines.registry import ENGINES, can_run, engine_spec
from cgp.engines.tasks.tiles import MAX_LEVEL
from cgp.network.host import TaskInfo
from cgp.network.wiring import MOORE
from cgp.support.errors import CGPError
from cgp.support.progress import short
from cgp.view.drawing import palette as inks
from cgp.view.drawing.frames import has_colour, stage_for
from cgp.view.drawing.image import Observer
from cgp.view.drawing.painting import paint, paint_messages
from cgp.view.history import Timeline
from cgp.view.scene import Action
from cgp.view.scenes.editor import Editor
from cgp.view.scenes.inspector import inspect_cell, inspect_tile
from cgp.view.scenes.tasks import TaskScene
from cgp.view.screen import Screen
from cgp.world.world import World, open_world

# Beyond these, tasks can no longer keep up with the screen.
_MOST_TASKS = {"cells": 6000, "tiles": 1500}
_MOST_TASK_GENERATIONS = 1_000_000
_LONGEST_TASK_STRIDE = 16
_LARGEST_AREA_ANALYSED = 1 << 18


def engine_for(pattern: Pattern) -> str:
    """The finest engine that can run a pattern at the pace of a screen."""
    rule, grid = pattern.rule, pattern.topology
    cells = grid.width * grid.height if rule.fills_empty_space else 3 * pattern.population
    if cells * max(rule.neighbourhood.size // 8, 1) < _MOST_TASKS["cells"]:
        return "cells"
    return "tiles" if cells < 8 * _MOST_TASKS["cells"] and can_run("tiles", pattern) else "auto"


class LifeScene(TaskScene):
    """An `engine` that is given is never changed, except by the user."""

    def __init__(
        self, first: Pattern, engine: str | None = None, path: str | None = None, **options: Any
    ) -> None:
        super().__init__()
        self.first = first
        self.title = first.name or "pattern"
        self.timeline = Timeline(first)
        self.editor = Editor(self, path)
        self._chosen = engine
        self._options = options
        self._observer = Observer()
        self._depth = 0
        self._behaviour = ""
        self._analysis: asyncio.Task[None] | None = None
        self._analyse_at = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with open_world(
            self.first, self._chosen or engine_for(self.first), **self._options
        ) as world:
            self.world: World = world
            self.host, self.marks = world, self._observer.marks
            try:
                yield
            finally:
                self._forget_behaviour()

    @property
    def generation(self) -> int:
        return self.world.generation

    @property
    def has_tasks(self) -> bool:
        return self.world.level is not None

    def actions(self) -> list[Action]:
        return [
            *super().actions(),
            Action(
                "i", "Inspect the part of the tile that is under the cursor", self._inspect_deeper
            ),
            Action(">", "Larger tiles, smaller tiles", partial(self._change_level, 1), "level"),
            Action("<", "Larger tiles, smaller tiles", partial(self._change_level, -1)),
            Action("e", "Change the engine", self._change_engine),
            *self.editor.actions(),
        ]

    async def press(self, cell: Point, continuing: bool) -> None:
        await self.editor.press(cell, continuing)

    async def paste(self, text: str) -> None:
        await self.editor.paste(text)

    # Time.

    async def advance(self, generations: int) -> int:
        if self.slowest_pace:
            return await self.advance_a_phase()
        await self._coarsen_for(generations)
        done = await self.world.advance(generations)
        if self.timeline.wants_snapshot:
            began, now = perf_counter(), await self.world.snapshot()
            self.timeline.passed(now, perf_counter() - began)
        return done

    async def rewind(self, generation: int) -> None:
        if generation < self.timeline.earliest:
            raise CGPError(f"The earliest generation that is kept is {self.timeline.earliest:,}.")
        self.leave_slow_mode()
        earlier = self.timeline.rewind(await self.world.snapshot(), generation)
        await self.load(earlier, same_engine=earlier.generation < generation)

    async def load(self, pattern: Pattern, same_engine: bool = False) -> None:
        """Go on from other cells, on an engine that suits them."""
        async with self.steady:
            await self.world.load(
                pattern, None if self._chosen or same_engine else engine_for(pattern)
            )
        self._start_afresh()

    async def restart(self, pattern: Pattern) -> None:
        """Begin again with a pattern."""
        self.shell.pause()
        before = await self.world.snapshot()
        await self.load(pattern)
        self.timeline.restarted(before, pattern)
        self.first, self.title, self.unsaved = pattern, pattern.name or "pattern", False
        await self.first_view()

    def edited(self, before: Pattern | None, after: Pattern) -> None:
        """Take note of a change that the user has made."""
        self.timeline.changed(before, after)
        self.unsaved = True
        self._forget_behaviour()

    # Engines.

    async def _coarsen_for(self, generations: int) -> None:
        world, tasks = self.world, self.world.statistics().tasks
        if self._chosen or not self.has_tasks:
            return
        hurried = generations * tasks > _MOST_TASK_GENERATIONS or self.stride > _LONGEST_TASK_STRIDE
        if hurried or tasks > _MOST_TASKS[world.engine]:
            was = world.engine
            tiles = was == "cells" and not hurried and can_run("tiles", await world.snapshot())
            await self._set_engine("tiles" if tiles else "auto")
            why = "to keep up" if hurried else "as the pattern has grown"
            self.shell.say(
                f"Moved from {was} to {'tiles' if tiles else 'auto'} {why}; e changes the engine."
            )

    async def _set_engine(self, name: str, **more: Any) -> None:
        known = engine_spec(name).option_names
        options = {key: value for key, value in self._options.items() if key in known}
        if more.get("level") == 0:
            name, more = "cells", {"level": None}
        async with self.steady:
            await self.world.set_engine(name, **options | more)
        self._start_afresh()

    async def _change_engine(self) -> None:
        if name := await self.shell.ask("Engine", choices=list(ENGINES)):
            await self._set_engine(name)
            self._chosen = name

    async def _change_level(self, change: int) -> None:
        level = 3 if self.world.level is None else max(0, min(self.world.level + change, MAX_LEVEL))
        await self._set_engine("tiles", level=level)
        self._chosen, self.network = "tiles", True

    def _start_afresh(self) -> None:
        self._observer = Observer()
        self.marks, self.phase, self.messages, self._depth = self._observer.marks, None, (), 0
        self._forget_behaviour()
        if not self.has_tasks:
            self.leave_slow_mode()

    # What is shown.

    async def extent(self) -> Box | None:
        return (await self.world.snapshot()).bbox

    async def first_view(self) -> None:
        self.camera.fit(stage_for(self.first), *self.shell.board_size, closest=-1)
        self.cursor = self.camera.x, self.camera.y

    def come_close(self) -> None:
        super().come_close()
        self.camera.scale = min(
            self.camera.scale + (self.world.level or 0), max(self.world.level or 0, 3) - 3
        )

    async def draw(self, columns: int, rows: int) -> Screen:
        camera = evolve(self.camera)  # keys may move the real one while the server is being asked
        box = camera.box(columns, rows)
        sight = self.sight = await self._observer.look(self.world, box, camera.zoom, self.network)
        if stamp := self.editor.placed_stamp(self.cursor):
            sight.inks[stamp.window(box, camera.zoom) > 0] = inks.PREVIEW
        screen = paint(sight, camera, columns, rows, has_colour())
        if self.messages:
            level = self.world.level or 0
            paint_messages(
                screen,
                camera,
                box,
                self.messages,
                1 << level,
                MOORE if level else self.world.rule.offsets,
            )
        return screen

    async def status(self) -> list[str]:
        world, population = self.world, await self.world.population()
        self.trends.record(population, world.statistics())
        if self.generation >= self._analyse_at and not self._analysis:
            self._analyse_at = 2 * self.generation + 64
            self._analysis = asyncio.create_task(self._analyse())
        engine = f"{world.engine} level {world.level}" if world.level else world.engine
        rule = f"{world.rule}:{world.topology}".rstrip(":")
        phrases = [
            self.phase or "",
            f"{short(population)} alive",
            engine,
            self._behaviour,
            rule[:40],
            "edited" * self.unsaved,
        ]
        return [phrase for phrase in phrases if phrase]

    def _forget_behaviour(self) -> None:
        if self._analysis:
            self._analysis.cancel()
        self._behaviour, self._analysis, self._analyse_at = "", None, 0

    async def _analyse(self) -> None:
        """Look ahead a little, on a copy, to find the period."""
        await asyncio.sleep(0.2)  # not between the cells of a stroke
        now = await self.world.snapshot()
        if area_of(now) < _LARGEST_AREA_ANALYSED and can_run("board", now):
            found = await asyncio.to_thread(info, now, 400, seconds=0.15, engine="board")
            if found.period and found.kind != "settles":
                self._behaviour = (
                    found.kind
                    if found.period == 1 and not found.velocity
                    else f"period {found.period}"
                )
                self._behaviour += f", {found.velocity}" if found.velocity else ""
                self.shell.redraw()
                return
        self._analysis = None

    def _inspect_deeper(self) -> None:
        self._depth += 1

    async def inspector(self, task: TaskInfo) -> RenderableType:
        if self.world.level:
            return await inspect_tile(task, self.world, self.cursor, self._depth)
        return inspect_cell(task, self.world.rule.offsets)
