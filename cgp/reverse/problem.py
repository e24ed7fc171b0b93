"""A search's board, its goal, and the error of a start."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.core.rules.rule import Rule
from cgp.reverse.annealing.operations import INSIDE, START
from cgp.reverse.penalties import Penalty

Bitmap = NDArray[np.bool_]

COSTS = {"cells": Penalty(2, blurred=False), "blur": Penalty(4, blurred=True)}
DISGUISE = Penalty(4, blurred=True, fixed=8)


class Problem(NamedTuple):
    """`goal` is indexed [y, x]: the cells, or for a blurred cost the densities."""

    rule: Rule
    generations: int
    goal: NDArray[Any]
    torus: bool
    penalty: Penalty
    disguise: Penalty | None = None

    @property
    def gap(self) -> int:
        """Cells of the start with so many between them bear on no penalty together."""
        gap = 2 * self.generations * self.rule.range + self.penalty.coupling
        return max(gap, self.disguise.coupling if self.disguise else 0)

    def end_of(self, start: Bitmap) -> Bitmap:
        """What a start becomes."""
        cells, inside = (self._padded(each) for each in (start, np.ones_like(start)))
        for _ in range(self.generations):
            [cells] = self.rule.circuit().evaluate([cells], _shifted)
            cells = cells & inside
        return self._cropped(cells)

    def error(self, end: Bitmap) -> float:
        """The root mean square difference from the goal, after blurring if the cost does."""
        if not self.penalty.blurred:
            return float(np.sqrt(np.count_nonzero(end != self.goal) / end.size))
        side = self.penalty.side
        differences = self._patch_sums(self._padded(end - self.goal), side) / side**2
        return float(np.sqrt(np.square(differences).sum(dtype=float) / end.size))

    def is_like_noise(self, start: Bitmap) -> bool:
        """Whether nearly every patch is about half alive."""
        counts = self._patch_sums(start.astype(np.uint8), DISGUISE.side)
        return bool(np.mean((counts >= 4) & (counts <= 12)) > 0.9)

    def codes(self, start: Bitmap) -> NDArray[np.uint8]:
        """The board as the kernels take it: a byte a cell, of which six bits say what is wanted
        of the patch that starts there."""
        goal, side = self._padded(self.goal), self.penalty.side
        if self.penalty.blurred:  # rounded at random, so that smooth tones have no bands
            noise = np.random.default_rng(0).random(goal.shape, np.float32)
            sums = self._patch_sums(goal, side)
            wanted = ((sums + noise + 0.5) * (sums > 0)).astype(np.uint8)
        else:
            places = enumerate(product(range(side), repeat=2))
            wanted = sum(_shifted(goal, dx, dy).astype(np.uint8) << n for n, (dy, dx) in places)
        rest = start.astype(np.uint8) << START | 1 << INSIDE
        return np.asarray(wanted | self._padded(rest), np.uint8)

    def start_in(self, codes: NDArray[np.uint8]) -> Bitmap:
        """The inverse of `codes`."""
        return np.asarray(self._cropped(codes) >> START, bool)

    def _padded(self, values: NDArray[Any]) -> NDArray[Any]:
        """A dead border is a strip that makes the sides even, and long enough for a tile."""
        if self.torus:
            return values
        strip = max(self.rule.range, self.penalty.side - 1, 3)
        sides = [(max(side + strip, self.gap + 8) + 1 & ~1) - side for side in values.shape]
        return np.pad(values, [(0, each) for each in sides])

    def _cropped(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[: len(self.goal), : len(self.goal[0])]

    def _patch_sums(self, values: NDArray[Any], side: int) -> Any:
        rows = sum(_shifted(values, dx, 0) for dx in range(side))
        return sum(_shifted(rows, 0, dy) for dy in range(side))


def _shifted(values: Any, dx: int, dy: int) -> NDArray[Any]:
    across: NDArray[Any] = np.roll(values, -dx, 1) if dx else values
    return np.roll(across, -dy, 0) if dy else across
