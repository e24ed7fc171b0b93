"""The schedule: rounds that grow cooler, on whichever device."""

from contextlib import closing
from math import ceil, sqrt
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.tiling import Tiling, tiling_of
from cgp.reverse.budget import Budget
from cgp.reverse.problem import Problem

_QUENCH = 0.02  # the last share of the budget, in which nothing worse is accepted
_RESUMED = 0.5  # how far a resumed search has cooled already
_LONGEST_ROUND_SECONDS = 0.3


class Device(Protocol):
    """Holds a board of codes, and anneals `lanes` of its tiles at once.

    Attributes:
        word: The lanes in a word.
        words_wanted: How many words it takes to keep it busy.
        middles: The least side of a tile's middle, and about the most.
        rounds_a_look: How often it is worth working out the error.
    """

    word: int
    words_wanted: int
    middles: tuple[int, int]
    rounds_a_look: int

    def __init__(
        self, design: Design, board: NDArray[np.uint8], tiling: Tiling, lanes: int, workers: int
    ) -> None: ...

    def round(self, seed: int, moves: int, heat: float) -> None:
        """Cut the board afresh, try so many moves in each lane, and put it together again."""

    def board(self) -> NDArray[np.uint8]: ...
    def close(self) -> None: ...


def anneal(
    budget: Budget,
    random: np.random.Generator,
    kind: type[Device],
    workers: int,
    resumed: bool = False,
) -> None:
    """Spend the budget. On Ctrl-C, cool at once, so that the work so far is not lost as heat."""
    problem = budget.problem
    board = problem.codes(budget.best)
    # With a fixed amount of work the result must not depend on the workers, so nor may the tiles.
    unit = kind.word * max(kind.words_wanted, workers if budget.seconds else 1)
    tiling = tiling_of(board.shape, problem.generations, problem.gap, unit, *kind.middles)
    lanes = unit * ceil(tiling.tiles / unit)
    design = Design(problem.rule, problem.penalty, problem.disguise)
    hottest, coolest = _temperatures(problem)
    with closing(kind(design, board, tiling, lanes, workers)) as device:

        def run(moves: int, heat: float) -> None:
            device.round(int(random.integers(1 << 31)), moves, heat)
            budget.tried += moves * lanes

        run(0, 0.0)  # compiles
        budget.begin()
        rounds = 0
        try:
            while (done := budget.done) < 1:
                cooled = _RESUMED + (1 - _RESUMED) * done if resumed else done
                moves = _moves(budget, tiling, lanes)
                last = done + moves * lanes / _planned(budget, lanes) > 1 - _QUENCH
                run(moves, 0.0 if last else hottest + (coolest - hottest) * cooled)
                rounds += 1
                if rounds % kind.rounds_a_look == 0:
                    budget.offer(problem.start_in(device.board()))
        except KeyboardInterrupt:
            began = budget.elapsed
            while budget.tried and budget.elapsed - began < min(began / 10, 0.5):
                run(min(3 * tiling.middle, _moves(budget, tiling, lanes)), 0.0)
            raise
        finally:
            budget.offer(problem.start_in(device.board()))


def _temperatures(problem: Problem) -> tuple[float, float]:
    """Found by trial. A move that reaches further changes the cost by more."""
    scale = 1.4 if problem.penalty.blurred else 1
    return scale * (0.6 + 0.1 * problem.generations), scale * 0.25


def _planned(budget: Budget, lanes: int) -> float:
    """About how many candidates there will be in all."""
    by_time = budget.seconds and max(budget.tried, lanes) * budget.seconds / max(
        budget.elapsed, 1e-3
    )
    return min(filter(None, (budget.candidates, by_time)))


def _moves(budget: Budget, tiling: Tiling, lanes: int) -> int:
    """Long rounds waste less on cutting, and many rounds reach the whole board more evenly."""
    planned = _planned(budget, lanes) / lanes
    moves = tiling.middle * min(sqrt(planned / tiling.middle) / 2, 100)
    if budget.seconds:
        moves = min(moves, planned * _LONGEST_ROUND_SECONDS / budget.seconds)
    return ceil(min(moves, planned / 8))
