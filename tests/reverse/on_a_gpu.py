"""Checks of the CUDA kernels. The simulator and the compiler cannot share a process.

`python tests/reverse/on_a_gpu.py agree` also checks a real GPU.
"""

import sys
from types import SimpleNamespace

import numpy as np
from numba import config, cuda, typeof

import cgp
from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.cuda import Gpu, compiled
from cgp.reverse.annealing.processor import Processor
from cgp.reverse.annealing.tiling import tiling_of
from cgp.reverse.problem import COSTS, DISGUISE, Problem

RULE = cgp.parse_rule("Life")


class Narrow(Processor):
    word = Gpu.word


def agree():
    side, generations, moves = (10, 1, 4) if config.ENABLE_CUDASIM else (150, 5, 300)
    random = np.random.default_rng(0)
    goal, start = random.random((2, side, side + 3)) < 0.4
    for penalty, disguise in [(COSTS["cells"], None), (COSTS["blur"], DISGUISE)]:
        problem = Problem(
            RULE,
            generations,
            goal * np.float32(0.5) if disguise else goal,
            False,
            penalty,
            disguise,
        )
        board, boards = problem.codes(start), []
        tiling = tiling_of(board.shape, generations, problem.gap, 64, 4, 40)
        for kind in (Narrow, Gpu):
            device = kind(Design(RULE, penalty, disguise), board, tiling, 64, 1)
            for seed in (1, 2):
                device.round(seed, moves, 1.0)
            boards.append(device.board())
        assert np.array_equal(*boards) and not np.array_equal(boards[0], board)
    found = cgp.reverse.find_start("block", 1, device="cuda", iterations=30)
    assert found.error < found.empty_error


def compile_to_ptx():
    # With no driver, numba has no device to ask about the helpers.
    device = SimpleNamespace(compute_capability=(9, 0))
    cuda.dispatcher.get_current_device = lambda: device
    anneal, collect = compiled(Design(RULE, COSTS["blur"], DISGUISE), Gpu.team)
    rows, tiling = np.zeros((2, 2), np.uint32), tiling_of((40, 40), 2, 8, 32, 4, 40)
    shared = np.zeros(1, np.uint8), tiling.corners(32), rows, np.zeros(1, np.int32)
    for kernel, arguments in [
        (anneal, (rows, rows[0], shared, tiling, 0, 0, 0.0)),
        (collect, (shared, tiling, 0)),
    ]:
        ptx, _ = cuda.compile_ptx(kernel.py_func, tuple(map(typeof, arguments)), cc=(9, 0))
        assert ".entry" in ptx and ("bar.sync" in ptx) == (kernel is anneal)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    print("passed")
