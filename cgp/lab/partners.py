"""How partners are found, with no regard to order. Both runners use these very functions.

Each cell that seeks a partner proposes to a random neighbour, such that each accepts the other.
A proposal has a random rank. Every cell then picks the highest that it has made or been made, and
two cells that pick the same proposal are partners.
"""

from collections.abc import Callable
from typing import Any

Acceptable = Callable[[Any, Any, int, Any], bool]  # (cell, neighbours, which, lab)

NO_ONE = -1


def proposer(
    acceptable: Acceptable, draw: Callable[[Any], float]
) -> Callable[[Any, Any, int, Any], tuple[int, int]]:
    """A function that gives the neighbour that a cell proposes to, and the proposal's rank."""

    def propose(cell: Any, neighbours: Any, count: int, lab: Any) -> tuple[int, int]:
        # The rank holds the cell's index, so no two are equal.
        rank = int(draw(lab) * 4294967296) << 25 | lab.index_ + 1
        # A few guesses usually spare the search, and leave the choice uniform.
        for _ in range(2 + count // 8):
            which = int(draw(lab) * count)
            if acceptable(cell, neighbours, which, lab):
                return which, rank
        chosen, found = NO_ONE, 0
        for which in range(count):
            if acceptable(cell, neighbours, which, lab):
                found += 1
                if draw(lab) * found < 1:
                    chosen = which
        return chosen, rank

    return propose
