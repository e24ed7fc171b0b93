"""A network that is no grid: towns average their temperatures with those they hear from.

Also: cgp watch examples/gossip.py:towns
"""

import trio

import cgp

HEARS = {
    "port": ["mill"],
    "mill": ["port", "farm", "mine"],
    "farm": ["mill", "peak"],
    "mine": ["mill", "peak"],
    "peak": ["farm", "mine"],
}


def average(own: float, heard: tuple[float, ...], _: cgp.Context) -> float:
    return round((own + sum(heard)) / (1 + len(heard)), 2)


def towns():
    return cgp.open_network(cgp.CGP(average, initial=0.0), HEARS, {"port": 100.0})


async def main() -> None:
    async with towns() as network:
        for _ in range(8):
            print(network.tick, await network.snapshot())
            await network.step(2)


if __name__ == "__main__":
    trio.run(main)
