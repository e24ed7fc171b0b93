"""DNA's event runner, beside an event-driven implementation in dictionaries."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from peers import best, heading, main, row

from cgp import dna
from cgp.dna.lattice import position_at

sys.path.append(str(Path(__file__).parents[2]))
from tests.dna import reference as dna_reference


def changes_a_second(make, steps):
    def run():
        world = make()
        world.step(0)
        began = perf_counter()
        world.step(steps)
        rates.append(world.changes / (perf_counter() - began))

    rates = []
    best(run)
    return max(rates)


def in_dictionaries(world, steps):
    cells, changes, made, began = world.cells(), world.pending(), 0, perf_counter()
    for _ in range(steps):
        dna_reference.apply(changes, cells)
        made += len(changes)
        changes = dna_reference.changes_near(changes, cells, world.book.rulesets)
    seconds = perf_counter() - began
    world.step(steps)
    assert world.cells() == cells
    return made / seconds


def speed():
    heading(
        "workload, steps", "million changes a second", "x dictionaries", "tasks, changes a second"
    )
    for name, make, steps in [
        ("hexagon", lambda runner="events": dna.load("hexagon", runner), 60),
        ("snowflake", lambda runner="events": dna.load("snowflake", runner), 80),
        (
            "coral against predator",
            lambda runner="events": dna.arena(dna.load("coral"), dna.load("predator"), 4, runner),
            50,
        ),
    ]:
        rate = changes_a_second(make, steps)
        with make("tasks") as tasks:
            seconds, _ = best(lambda: tasks.step(10), most=1)
        peer = in_dictionaries(make(), 14)
        row(f"{name}, {steps}", rate / 1e6, round(rate / peer), round(tasks.changes / seconds))


def beside_settled(side, spacing=1):
    """A hundred cells that change at every step, beside a cube of settled ones."""
    world = dna.World()
    for name in ("rock", "tick", "tock"):
        world.book.add_type(name, "grey")
    world.book.add("clock", "tick", "=> tock")
    world.book.add("clock", "tock", "=> tick")
    cube = np.indices((side,) * 3).reshape(3, -1) * spacing
    world.put(np.transpose(position_at(*cube)), "rock", "clock")
    del cube
    world.put([position_at(n % 10, n // 10, -1) for n in range(100)], "tick", "clock")
    world.step()
    return world


def locality():
    heading("settled cells", "us a step of 100 changes", "called one step at a time")
    for side in (10, 100):
        world = beside_settled(side)
        together, _ = best(lambda: world.step(1000))  # noqa: B023
        singly, _ = best(lambda: [world.step() for _ in range(1000)])  # noqa: B023
        row(f"{side**3:,}", together * 1000, singly * 1000)


def memory():
    heading("world", "peak MB, with the interpreter and numba")
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    for name, code in [
        ("1,000 cells", "beside_settled(10)"),
        (
            "1,000,000 grown by hexagon",
            "w = dna.load('hexagon')\nwhile w.population < 1e6: w.step()",
        ),
        ("1,000,000 put as a cube", "beside_settled(100)"),
        ("1,000,000 put far apart", "beside_settled(100, 8)"),
    ]:
        line = [sys.executable, "-c", f"from dna import *\n{code}\n{peak}"]
        row(name, int(subprocess.check_output(line, cwd=Path(__file__).parent)) // 1000)


if __name__ == "__main__":
    main(speed, locality, memory)
