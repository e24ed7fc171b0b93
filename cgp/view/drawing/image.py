"""What there is to see in part of a world, whether it is bound for a terminal or a file."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import Factory, define
from numpy.typing import NDArray

from cgp.core.leaves import States
from cgp.core.pattern import Pattern
from cgp.core.rules.rule import Rule
from cgp.core.topology import Box, Point, Topology
from cgp.network.host import TaskInfo
from cgp.network.procedure import Address
from cgp.view.drawing import palette as inks
from cgp.world.world import World

_AGE_LIMITS = [2, 3, 6, 20]
_DENSITY_LIMITS = [0.02, 0.05, 0.1, 0.2, 0.4]
_MOST_TASKS_SHOWN = 8000


@define
class Sight:
    """The ink of each cell of `box`, or of each square of 2^zoom; and the tiles, each with one."""

    box: Box
    zoom: int
    inks: States
    tiles: list[tuple[Box, int]] = Factory(list)

    @classmethod
    def of(
        cls, window: NDArray[Any], box: Box, zoom: int, rule: Rule, grid: Topology, ages: Any = 5
    ) -> "Sight":
        """Colour a window: live cells by age, dying ones by state, and squares by density."""
        if zoom:
            shades = inks.DENSITIES + sum(
                (window >= each).view(np.uint8) for each in _DENSITY_LIMITS
            )
        else:
            dying = inks.DYING + (window.astype(np.int16) - 2) * 5 // max(rule.states - 2, 5)
            shades = np.where(window == 1, inks.AGES + np.digitize(ages, _AGE_LIMITS), dying)
        drawn = np.where(window > 0, shades, inks.EMPTY).astype(np.uint8)
        for lines, start, first, size in (
            (drawn.T, box.x, grid.box.x, grid.width),
            (drawn, box.y, grid.box.y, grid.height),
        ):
            if size:
                for beyond in (
                    lines[: max(first - start >> zoom, 0)],
                    lines[max(-(start - first - size >> zoom), 0) :],
                ):
                    beyond[beyond == inks.EMPTY] = inks.OUTSIDE
        return cls(box, zoom, drawn)

    @classmethod
    def of_pattern(cls, pattern: Pattern, box: Box, zoom: int) -> "Sight":
        """Part of a pattern."""
        return cls.of(pattern.window(box, zoom), box, zoom, pattern.rule, pattern.topology)


class TaskMarks:
    """Tells tasks apart, and notices which have come and gone since the last generation seen."""

    def __init__(self) -> None:
        self.restarted: set[Address] = set()
        self._before: set[Address] | None = None
        self._latest: set[Address] | None = None
        self._generation = -1

    def inks_of(
        self, tasks: list[TaskInfo], generation: int, is_live: Callable[[TaskInfo], bool]
    ) -> dict[Address, int]:
        """The ink for each task, and for each that has just been reaped."""
        present = {task.address for task in tasks}
        if generation != self._generation:
            self._before, self._generation = self._latest, generation
            self.restarted.clear()
        self._latest = present
        before = present if self._before is None else self._before
        marks = dict.fromkeys(before - present, inks.REAPED)
        for task in tasks:
            if is_live(task):
                ink = inks.LIVE if task.due else inks.LIVE_ASLEEP
            elif task.address not in before:
                ink = inks.SPAWNED
            else:
                ink = (
                    inks.BORDER if task.due else inks.LINGERING if task.idle else inks.BORDER_ASLEEP
                )
            marks[task.address] = ink
        return marks | dict.fromkeys(self.restarted, inks.RESTARTED)


class Observer:
    """Remembers what it last saw, for ages and for spawns and reaps."""

    def __init__(self) -> None:
        self.marks = TaskMarks()
        self._ages: States = np.zeros((0, 0), np.uint8)
        self._corner: Point = (0, 0)
        self._generation = -1

    def see(
        self, window: NDArray[Any], box: Box, zoom: int, source: Pattern | World, generation: int
    ) -> Sight:
        """Colour a window of a pattern or a world."""
        ages = 0 if zoom else self._aged(window == 1, box, generation)
        return Sight.of(window, box, zoom, source.rule, source.topology, ages)

    async def look(self, world: World, box: Box, zoom: int, network: bool) -> Sight:
        """See a box of a world; with `network`, the tasks in it too, if the engine has any."""

        async def read() -> tuple[NDArray[Any], list[TaskInfo] | None, int, int]:
            window, level = await world.window(box, zoom), world.level
            shown = network and level is not None and world.statistics().tasks <= _MOST_TASKS_SHOWN
            return window, await world.tasks() if shown else None, level or 0, world.generation

        # In one visit to the server, so that the cells and the tasks are of one generation.
        window, tasks, level, generation = await world.bridge.call(read)
        sight = self.see(window, box, zoom, world, generation)
        if network and world.engine == "regions":
            near = box.widened(8 << zoom)
            sight.tiles = [
                (part, inks.BORDER)
                for each in await world.outlines()
                if (part := each.within(near))
            ]
        if tasks is None:
            return sight
        marks = self.marks.inks_of(
            tasks, generation, lambda task: any(task.state) if level == 1 else bool(task.state)
        )
        side = 1 << level
        for (x, y), ink in marks.items():
            column, row = x - box.x, y - box.y
            if not (-side < column < box.width and -side < row < box.height):
                continue
            if level:
                sight.tiles.append((world.topology.clip(Box(x, y, side, side)), ink))
            elif not zoom and window[row, column] < 2:
                sight.inks[row, column] = ink
        return sight

    def _aged(self, alive: NDArray[np.bool_], box: Box, generation: int) -> States:
        """For how many looks in a row each cell has been alive."""
        ages = np.zeros(alive.shape, np.uint8)
        dx, dy = self._corner[0] - box.x, self._corner[1] - box.y
        if -self._ages.shape[1] < dx < box.width and -self._ages.shape[0] < dy < box.height:
            old = self._ages[max(-dy, 0) : box.height - dy, max(-dx, 0) : box.width - dx]
            ages[max(dy, 0) :, max(dx, 0) :][: len(old), : old.shape[1]] = old
        later = generation != self._generation
        self._ages = np.where(alive, np.clip(ages + np.uint8(later), 1, 100), 0).astype(np.uint8)
        self._corner, self._generation = (box.x, box.y), generation
        return self._ages
