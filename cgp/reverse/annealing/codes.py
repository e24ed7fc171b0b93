"""Writes a problem and a start as a board of codes, and reads the start back."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from cgp.reverse.annealing.layout import INSIDE, START
from cgp.reverse.problem import Bitmap, Problem, patch_sums, shifted


def board_of(problem: Problem, start: Bitmap) -> NDArray[np.uint8]:
    """Return the board that a device anneals: a byte a cell, with the bits that `layout` names."""
    flags = start.astype(np.uint8) << START | 1 << INSIDE
    return np.asarray(_wanted(problem) | problem.padded(flags), np.uint8)


def start_on(problem: Problem, board: NDArray[np.uint8]) -> Bitmap:
    """Return the start that a board holds."""
    return np.asarray(problem.cropped(board) >> START, bool)


def _wanted(problem: Problem) -> NDArray[np.uint8]:
    """Return what each patch should become: a number of live cells, or a bit for each cell."""
    goal, side = problem.padded(problem.goal), problem.penalty.side
    if problem.penalty.blurred:
        # Rounded at random, so that smooth tones have no bands. A half is added because the
        # penalty aims at half a cell less than this. Black stays exactly 0.
        noise = np.random.default_rng(0).random(goal.shape, np.float32)
        sums = patch_sums(np.asarray(goal, np.float32), side)
        return np.where(sums > 0, sums + noise + 0.5, 0).astype(np.uint8)
    wanted = np.zeros(goal.shape, np.uint8)
    for bit, (dy, dx) in enumerate(product(range(side), repeat=2)):
        wanted |= shifted(goal, dx, dy).astype(np.uint8) << bit
    return wanted
