"""A task a cell, beside an Erlang process a cell. Name tables to run only those."""

import resource

import trio
from peers import beside_erlang, heading, main, ours, ratio, row

import cgp

WORKLOADS = [("r-pentomino", 1103), ("acorn", 5206), ("soup:64x64", 500), ("soup:256x256", 100)]


def speed():
    levels = range(1, 6)
    heading("workload", "Erlang", "cells", "x Erlang", *(f"tiles {level}" for level in levels))
    for name, generations in WORKLOADS:
        start = cgp.load(name)
        peer, cells = beside_erlang(start, generations)
        tiles = [ratio(cells, ours(start, generations, "tiles", level=level)) for level in levels]
        row(f"{name}, {generations:,}", peer[0], cells[0], ratio(peer, cells), *tiles)
    print("\nThe tiles columns are times faster than cells.")


def article():
    heading("workload", "Erlang", "the article's protocol", "x Erlang")
    for name, generations in WORKLOADS:
        start = cgp.load(name)
        peer, us = beside_erlang(start, generations, protocol="article")
        row(f"{name}, {generations:,}", peer[0], us[0], ratio(peer, us))


def memory():
    async def main():
        async with cgp.open_world("soup:1010x1010") as world:
            await world.step(2)
            return world.statistics().tasks

    tasks = trio.run(main)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"\n{tasks:,} tasks: {peak:.2f} GB at the peak")


if __name__ == "__main__":
    main(speed, article, memory)
