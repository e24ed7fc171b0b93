"""Checks of the CUDA kernels. The simulator and the compiler cannot share a process.

`python tests/reverse/on_a_gpu.py agree` also checks a real GPU.
"""

import sys
from types import SimpleNamespace

import numpy as np
from numba import config, cuda, typeof

import cgp
from cgp.reverse.annealing.codes import board_of
from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.cuda import Gpu, kernels
from cgp.reverse.annealing.layout import Exchange
from cgp.reverse.annealing.processor import Processor
from cgp.reverse.annealing.tiling import tiling_of
from cgp.reverse.problem import COSTS, HALF_ALIVE, Problem

RULE = cgp.parse_rule("Life")


class Narrow(Processor):
    word_bits = Gpu.word_bits


def agree():
    side, generations, moves = (10, 1, 4) if config.ENABLE_CUDASIM else (150, 5, 300)
    random = np.random.default_rng(0)
    goal, start = random.random((2, side, side + 3)) < 0.4
    for penalty, start_penalty in [(COSTS["cells"], None), (COSTS["blur"], HALF_ALIVE)]:
        problem = Problem(
            RULE,
            generations,
            goal * np.float32(0.5) if start_penalty else goal,
            False,
            penalty,
            start_penalty,
        )
        board, boards = board_of(problem, start), []
        tiling = tiling_of(board.shape, generations, problem.gap, 64, 4, 40)
        for kind in (Narrow, Gpu):
            device = kind(Design(RULE, penalty, start_penalty), board, tiling, 64, 1)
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
    anneal, collect = kernels(Design(RULE, COSTS["blur"], HALF_ALIVE), Gpu.team_side)
    rows, tiling = np.zeros((2, 2), np.uint32), tiling_of((40, 40), 2, 8, 32, 4, 40)
    exchange = Exchange.for_board(np.zeros((40, 40), np.uint8), tiling, 32)
    for kernel, arguments in [
        (anneal, (rows, rows[0], exchange, tiling, 0, 0, 0.0)),
        (collect, (exchange, tiling, 0)),
    ]:
        ptx, _ = cuda.compile_ptx(kernel.py_func, tuple(map(typeof, arguments)), cc=(9, 0))
        assert ".entry" in ptx and ("bar.sync" in ptx) == (kernel is anneal)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    print("passed")
