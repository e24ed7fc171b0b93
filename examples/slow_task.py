"""One task is slow. With the clock all wait for it; without, they run ahead as far as they can."""

import trio

import cgp

start = cgp.load("soup:24x9", "B3/S23:P24,9")


def delay(cell: tuple[int, int], generation: int) -> float:
    return 0.25 if cell == (-8, 0) else 0


async def show(title: str, **options: object) -> None:
    async with cgp.open_world(start, delay=delay, **options) as world:
        with trio.move_on_after(0.6):
            await world.step(100)
        ahead = {task.address: task.generation - world.generation for task in await world.tasks()}
        print(f"{title}, how far each task is beyond generation {world.generation}:")
        for y in range(-4, 5):
            print(*(ahead.get((x, y), " ") for x in range(-12, 12)))
        await world.step(2)
        same = await world.snapshot() == cgp.run(start, world.generation, "set")
        print("The cells are the same as with no slow task:", same, "\n")


async def main() -> None:
    await show("With the clock", protocol="article")
    await show("Without it", lead=9)


trio.run(main)
