"""A world inside an asyncio program: one client steps it while another subscribes."""

import asyncio

import cgp


async def report(frames) -> None:
    async for frame in frames:
        print(f"{frame.generation:5}: {frame.population} cells, {frame.statistics.tasks} tasks")


async def main() -> None:
    async with cgp.open_world("r-pentomino") as world:
        reporter = asyncio.create_task(report(world.generations(every=50)))
        try:
            await asyncio.wait_for(world.step(10**9), timeout=0.3)
        except TimeoutError:
            print(f"Cancelled, at the whole generation {world.generation}.")
    await reporter


asyncio.run(main())
