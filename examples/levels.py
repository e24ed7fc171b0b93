"""Levels 0 to 3 side by side: the same cells from ever fewer tasks."""

import trio
from rich import print
from rich.columns import Columns
from rich.panel import Panel

import cgp
from cgp.view import Camera, Watcher


async def panel(level: int) -> Panel:
    async with cgp.open_world("r-pentomino", engine="tiles", level=level, linger=0) as world:
        await world.step(12)
        screen = await Watcher(world, columns=32, rows=16, camera=Camera(0, 0)).screen()
        totals = world.statistics()
        return Panel(
            screen,
            title=f"level {level}",
            subtitle=f"{totals.tasks} tasks, {totals.messages} messages",
        )


print(Columns([trio.run(panel, level) for level in range(4)]))
