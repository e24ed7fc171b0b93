"""Tasks are killed and restarted, and the cells are as if nothing had happened."""

import trio

import cgp


async def main() -> None:
    async with cgp.open_world("glider") as world:
        await world.step_phase()  # the tasks have decided, and not yet told their neighbours
        with world.trace() as trace:
            await world.kill((1, 0))
        for event in trace:
            print(f"{event.kind} of {event.address}: {event.cause}")
        await world.step(4)
        print("The glider flew on:", await world.snapshot() == cgp.run("glider", 4, "set"))

    async with cgp.open_world("r-pentomino", chaos=0.3) as world:
        await world.step(150)
        unharmed = await world.snapshot() == cgp.run("r-pentomino", 150, "set")
        print(f"After {world.statistics().restarts:,} random kills, every cell is right:", unharmed)


trio.run(main)
