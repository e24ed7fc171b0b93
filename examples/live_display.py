"""The Gosper gun and its tasks in a plain `rich.Live` display."""

import trio
from rich.live import Live

import cgp
from cgp.view import Watcher


async def main() -> None:
    async with cgp.open_world("gosper-gun") as world:
        watcher = Watcher(world)
        with Live(await watcher.frame(), auto_refresh=False) as live:
            for _ in range(150 if live.console.is_terminal else 3):
                await world.step()
                live.update(await watcher.frame(), refresh=True)
                await trio.sleep(0.06)


trio.run(main)
