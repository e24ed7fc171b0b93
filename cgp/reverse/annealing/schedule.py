"""The cooling schedule: rounds of annealing at falling temperatures, on whichever device.

A hot round accepts many moves that make the start worse, and so climbs out of poor local optima.
The temperature falls in a straight line as the budget is spent. The last rounds *quench*: they run
at 0, and accept nothing worse.
"""

from contextlib import closing
from math import ceil, inf, sqrt

import numpy as np

from cgp.reverse.annealing.codes import board_of, start_on
from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.device import Device
from cgp.reverse.annealing.tiling import Tiling, tiling_of
from cgp.reverse.budget import Budget
from cgp.reverse.problem import Problem

_QUENCHED_SHARE = 0.02  # of the budget
_COOLED_ON_RESUMING = 0.5  # the share of the schedule that a resumed search skips

_FEWEST_ROUNDS = 8
_MOST_SWEEPS_A_ROUND = 100  # a sweep is a move for each cell of a middle
_LONGEST_ROUND_SECONDS = 0.3

# After Ctrl-C, it quenches for a tenth of the time that it has run, in short rounds.
_SHARE_TO_STOP, _MOST_SECONDS_TO_STOP, _SWEEPS_WHILE_STOPPING = 0.1, 0.5, 3


def anneal(
    budget: Budget,
    random: np.random.Generator,
    device_class: type[Device],
    workers: int,
    resumed: bool = False,
) -> None:
    """Anneal the budget's best start until the budget is spent, and offer it what is found.

    Ctrl-C is raised after a brief quench. A hot start has a high error, so without that the work
    so far would be lost.

    Raises:
        CGPError: The device is a GPU, and there is none.
    """
    problem = budget.problem
    board = board_of(problem, budget.best)
    # With a fixed amount of work the result must not depend on the workers, so nor may the tiles.
    words = max(device_class.least_words, workers if budget.seconds else 1)
    least_lanes = device_class.word_bits * words
    tiling = tiling_of(
        board.shape, problem.generations, problem.gap, least_lanes, *device_class.middle_sides
    )
    lanes = least_lanes * ceil(tiling.tiles / least_lanes)
    design = Design(problem.rule, problem.penalty, problem.start_penalty)
    with closing(device_class(design, board, tiling, lanes, workers)) as device:

        def run_round(moves: int, temperature: float) -> None:
            device.round(int(random.integers(1 << 31)), moves, temperature)
            budget.tried += moves * lanes

        run_round(0, 0.0)  # compiles, which is not counted against the time
        budget.restart_clock()
        rounds = 0
        try:
            while (spent := budget.share_spent) < 1:
                moves = _moves_a_round(budget, tiling, lanes)
                spent_after = spent + moves * lanes / _expected_candidates(budget, lanes)
                is_quench = spent_after > 1 - _QUENCHED_SHARE
                run_round(moves, 0.0 if is_quench else _temperature(problem, spent, resumed))
                rounds += 1
                if rounds % device.rounds_between_errors == 0:
                    budget.offer(start_on(problem, device.board()))
        except KeyboardInterrupt:
            stop_at = budget.elapsed + min(budget.elapsed * _SHARE_TO_STOP, _MOST_SECONDS_TO_STOP)
            most_moves = _SWEEPS_WHILE_STOPPING * tiling.middle_area
            while budget.tried and budget.elapsed < stop_at:
                run_round(min(most_moves, _moves_a_round(budget, tiling, lanes)), 0.0)
            raise
        finally:
            budget.offer(start_on(problem, device.board()))


def _temperature(problem: Problem, spent: float, resumed: bool) -> float:
    """Return the temperature once a share of the budget is spent.

    The numbers were found by trial. A move that reaches further changes the cost by more.
    """
    scale = 1.4 if problem.penalty.blurred else 1
    hottest, coolest = scale * (0.6 + 0.1 * problem.generations), scale * 0.25
    cooled = _COOLED_ON_RESUMING + (1 - _COOLED_ON_RESUMING) * spent if resumed else spent
    return hottest + (coolest - hottest) * cooled


def _expected_candidates(budget: Budget, lanes: int) -> float:
    """Return about how many candidates there will be in all, at the pace so far."""
    expected = budget.candidates or inf
    if budget.seconds:
        pace = max(budget.tried, lanes) / max(budget.elapsed, 1e-3)
        return min(expected, pace * budget.seconds)
    return expected


def _moves_a_round(budget: Budget, tiling: Tiling, lanes: int) -> int:
    """Return how many moves each lane is to try in the next round.

    Long rounds waste less on cutting, and many rounds reach the whole board more evenly. So both
    grow as the square root of the work.
    """
    moves_in_all = _expected_candidates(budget, lanes) / lanes
    sweeps = min(sqrt(moves_in_all / tiling.middle_area) / 2, _MOST_SWEEPS_A_ROUND)
    moves = tiling.middle_area * sweeps
    if budget.seconds:
        moves = min(moves, moves_in_all * _LONGEST_ROUND_SECONDS / budget.seconds)
    return ceil(min(moves, moves_in_all / _FEWEST_ROUNDS))
