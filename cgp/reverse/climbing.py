"""The article's hill climb, as the baseline: whole boards, one flipped cell each, in batches."""

import numpy as np

from cgp.reverse.budget import Budget

BATCH = 100  # the candidates in one of the article's iterations


def climb(budget: Budget, random: np.random.Generator) -> None:
    """Spend the budget on batches of starts, each of which is the best so far with a cell flipped.

    The best of a batch is kept, if it is better than the start that they all came from.
    """
    problem = budget.problem
    while budget.share_spent < 1:
        trials = []
        for cell in random.integers(problem.goal.size, size=BATCH):
            candidate = budget.best.copy()
            candidate.flat[cell] ^= True
            trials.append((problem.error(problem.end_of(candidate)), cell))
            budget.tried += 1
            if budget.share_spent == 1:
                break
        candidate = budget.best.copy()
        _, best_cell = min(trials)
        candidate.flat[best_cell] ^= True
        budget.offer(candidate)
