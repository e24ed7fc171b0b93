"""The rule changes under a running world."""

import trio
from rich import print

import cgp
from cgp.view import picture


async def main() -> None:
    async with cgp.open_world("soup:12x12") as world:
        for rule in ("Life", "Maze", "Anneal", "Brian's Brain"):
            await world.set_rule(rule)
            await world.step(12 if rule in ("Life", "Maze") else 3)
            print(f"{rule} ({world.rule}), generation {world.generation}")
            print(picture(await world.snapshot(), rows=12))


trio.run(main)
