"""A glider, with tasks spawned ahead of it and reaped behind."""

import trio
from rich import print

import cgp
from cgp.view import Camera, Watcher


async def main() -> None:
    async with cgp.open_world("glider", linger=0) as world:
        watcher = Watcher(world, columns=20, rows=8, camera=Camera(2, 2))
        for _ in range(5):
            print(await watcher.frame())
            await world.step()


trio.run(main)
