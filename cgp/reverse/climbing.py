"""The article's hill climb, as the baseline: whole boards, one flipped cell each, in batches."""

import numpy as np

from cgp.reverse.budget import Budget

BATCH = 100


def climb(budget: Budget, random: np.random.Generator) -> None:
    """Keep the best of each batch, if it is better than the start that they all came from."""
    problem = budget.problem
    while budget.done < 1:
        trials = []
        for cell in random.integers(problem.goal.size, size=BATCH):
            candidate = budget.best.copy()
            candidate.flat[cell] ^= True
            trials.append((problem.error(problem.end_of(candidate)), cell))
            budget.tried += 1
            if budget.done == 1:
                break
        candidate = budget.best.copy()
        candidate.flat[min(trials)[1]] ^= True
        budget.offer(candidate)
