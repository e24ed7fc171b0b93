"""The kernels, against the set engine and against each other."""

import os
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import cgp
from cgp.reverse.annealing.codes import board_of, start_on
from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.processor import Processor
from cgp.reverse.annealing.tiling import tiling_of
from cgp.reverse.problem import COSTS, Problem


@pytest.mark.parametrize(
    ("rule", "cost"),
    [
        ("Life", "cells"),
        ("Life", "blur"),
        ("B02-a/S12", "cells"),
        ("R2,C0,M0,S2..4,B3..3,NN", "cells"),
    ],
)
def test_the_cones_add_up_to_what_the_set_engine_finds(rule, cost):
    """The tiles' own accounts of their moves must equal the change on the whole board."""
    random, rule, penalty = np.random.default_rng(1), cgp.parse_rule(rule), COSTS[cost]
    for generations, torus, shape in [
        (1, True, (26, 40)),
        (2, False, (5, 1)),
        (3, False, (37, 51)),
        (2, True, (30, 22)),
    ]:
        goal, start = random.random((2, *shape)) < 0.3
        problem = Problem(
            rule, generations, goal * np.float32(0.6) if penalty.blurred else goal, torus, penalty
        )
        board = board_of(problem, start)

        def total(start):
            grid = f"{rule}:{'PT'[torus]}{shape[1]},{shape[0]}"  # noqa: B023
            end = cgp.run(cgp.Pattern.from_array(start, grid), generations, "set").to_array()  # noqa: B023
            assert np.array_equal(end, problem.end_of(start))  # noqa: B023
            if not penalty.blurred:
                return np.count_nonzero(end != goal)  # noqa: B023
            padded = np.pad(end, [(0, a - b) for a, b in zip(board.shape, shape, strict=True)])  # noqa: B023
            counts = sum(np.roll(padded, (-y, -x), (0, 1)) for y, x in product(range(4), repeat=2))
            distances = abs(counts + 0.5 - (board & 63))[::2, ::2].astype(int)  # noqa: B023
            return np.array([0, 1, *range(3, 31, 3), *[31] * 9])[distances].sum()

        tiling = tiling_of(board.shape, generations, problem.gap, 512, 4, 40)
        device, before = Processor(Design(rule, penalty, None), board, tiling, 512, 2), total(start)
        for seed, heat in enumerate([5.0, 1.0, 0.0]):
            device.round(seed, 50, heat)
            changes = device._exchange.cost_changes
            claimed = sum(changes[tile :: tiling.tiles].min() for tile in range(tiling.tiles))
            after = total(start_on(problem, device.board()))
            assert after - before == claimed and (heat or claimed <= 0)
            before = after
        assert before < total(start) or shape == (5, 1)  # in which nothing can last
        device.close()


@pytest.mark.skipif(not find_spec("numba_cuda"), reason="the extra 'gpu' is not installed")
@pytest.mark.parametrize(("check", "simulator"), [("agree", "1"), ("compile_to_ptx", "0")])
@pytest.mark.slow
def test_cuda(check, simulator):
    line = [sys.executable, Path(__file__).with_name("on_a_gpu.py"), check]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": simulator}
    assert subprocess.check_output(line, env=environment, text=True) == "passed\n"
