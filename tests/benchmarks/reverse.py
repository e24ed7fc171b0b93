"""The picture search. CGP_TEST_DATA names the folder with mona-lisa.jpg."""

import os
import sys
import tracemalloc
from pathlib import Path

import numpy as np
from peers import heading, main, row

import cgp
from cgp.reverse import find_start, target_of

PICTURE = Path(os.environ.get("CGP_TEST_DATA", ".")) / "mona-lisa.jpg"


def rate(result):
    return result.candidates / result.seconds


def errors():
    heading(
        "generations",
        "seconds",
        "error",
        "target",
        "million candidates a second",
        "x the hill climb's",
    )
    for generations, seconds, target in [(6, 5, 0.47), (6, 60, 0.44), (1, 10, 0.24)]:
        found = find_start(PICTURE, generations, cost="cells", seconds=seconds)
        baseline = find_start(PICTURE, generations, method="climb", seconds=2)
        row(
            generations,
            seconds,
            found.error,
            target,
            round(rate(found) / 1e6),
            f"{rate(found) / rate(baseline):,.0f}",
        )


def kaggle():
    random, wrong = np.random.default_rng(2020), {steps: [] for steps in range(1, 6)}
    while sum(map(len, wrong.values())) < 200:
        steps, density = int(random.integers(1, 6)), random.uniform(0.01, 0.99)
        start = cgp.Pattern.from_array(random.random((25, 25)) < density, "B3/S23:T25,25")
        if (goal := cgp.run(start, 5 + steps)).population:
            wrong[steps].append(find_start(goal, steps, seconds=1).wrong_share)
    heading("steps back", *wrong, "all 200 boards")
    everything = [share for shares in wrong.values() for share in shares]
    row("share of cells wrong", *(float(np.mean(each)) for each in (*wrong.values(), everything)))


def growth():
    heading("cells", "seconds for 300 candidates a cell", "ns a candidate", "bytes a cell")
    for width in (483, 1200, 3300):
        target = target_of(PICTURE, width)
        cells, options = target.cells.size, {"picture": target, "generations": 6, "cost": "cells"}
        found = find_start(**options, iterations=3 * cells)
        tracemalloc.start()
        find_start(**options, iterations=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(f"{cells:,}", found.seconds, 1e9 / rate(found), peak / cells)


def gpu():
    heading(
        "cells",
        "generations",
        "two cores: error",
        "million a second",
        "GPU: error",
        "million a second",
        "times faster",
    )
    for width, generations in [(483, 1), (483, 6), (1932, 6)]:
        target = target_of(PICTURE, width)
        cpu, cuda = (
            find_start(target, generations, cost="cells", seconds=5, workers=2, device=device)
            for device in ("cpu", "cuda")
        )
        figures = [
            figure for each in (cpu, cuda) for figure in (each.error, round(rate(each) / 1e6))
        ]
        row(f"{target.cells.size:,}", generations, *figures, rate(cuda) / rate(cpu))


if __name__ == "__main__":
    only_if_named = [gpu] if "gpu" in sys.argv else []
    main(errors, kaggle, growth, *only_if_named)
