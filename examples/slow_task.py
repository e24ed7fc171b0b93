"""No global clock: one task is slow, and the rest run ahead as far as their messages allow."""

import trio

import cgp

start = cgp.load("soup:24x9", "B3/S23:P24,9")


async def main() -> None:
    def delay(cell: tuple[int, int], generation: int) -> float:
        return 0.25 if cell == (-8, 0) else 0

    async with cgp.open_world(start, lead=9, delay=delay) as world:
        with trio.move_on_after(0.6):
            await world.step(100)
        ahead = {task.address: task.generation - world.generation for task in await world.tasks()}
        print(f"How far each task is beyond generation {world.generation}:")
        for y in range(-4, 5):
            print(*(ahead[x, y] for x in range(-12, 12)))
        await world.step(2)
        same = await world.snapshot() == cgp.run(start, world.generation, "set")
        print("The cells are the same as with a clock:", same)


trio.run(main)
