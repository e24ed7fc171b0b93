"""A tile loses its supervisor in the middle of a generation, and then the server is killed too."""

from collections import Counter

import trio

import cgp


async def main() -> None:
    async with cgp.open_world("glider", "tiles", level=2, nested=True) as world:
        cell = (1, 2)
        print(f"The task of the cell {cell} is {world.path_to(cell)}. Above it are:")
        for level in (1, 2):
            print(f"  the supervisor {world.path_to(cell, level)}")

        victims = {
            "one quarter": world.path_to(cell, 1),
            "the tile": cell,
            "the server": cgp.SERVER,
        }
        for name, victim in victims.items():
            await world.step_phase()  # so that a generation is under way
            with world.trace() as events:
                await world.kill(victim)
            kinds = Counter(event.kind for event in events)
            print(f"Killing {name} ends and starts {kinds['spawn']} tasks beneath it.")
            await world.step()

        await world.close_composite(cell)
        print("Closed, that tile is one task:", not (await world.inspect(cell)).is_open)
        await world.step(17)
        print("Every cell is right:", await world.snapshot() == cgp.run("glider", 20, "set"))


trio.run(main)
