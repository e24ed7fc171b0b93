"""An engine of your own, with a planted bug that Hypothesis finds and shrinks.

Also: cgp verify --engine examples/planted_bug.py:Forgetful
"""

from collections import Counter

import cgp


class Forgetful(cgp.Engine):
    """Life in a few lines. In every eighth column, two neighbours are not enough to survive."""

    def __init__(self, pattern: cgp.Pattern) -> None:
        super().__init__(pattern)
        self.live = set(pattern.cells())

    @classmethod
    def objection(cls, pattern: cgp.Pattern) -> str | None:
        return None if pattern.is_life else "it only knows Life on the plane"

    def advance(self, generations: int) -> int:
        counts = Counter((x + dx, y + dy) for x, y in self.live for dx, dy in cgp.MOORE)
        self.live = {
            (x, y)
            for (x, y), count in counts.items()
            if count == 3 or (count == 2 and (x, y) in self.live and x % 8 != 7)  # the bug
        }
        return 1

    def snapshot(self) -> cgp.Pattern:
        return self.start.with_cells(self.live)


if __name__ == "__main__":
    print("Looking for a start on which the engine goes wrong...", flush=True)
    try:
        cgp.testing.assert_agrees(f"{__file__}:Forgetful", cgp.testing.patterns("Life:P0,0"))
    except cgp.testing.Disagreement as disagreement:
        print(disagreement)
