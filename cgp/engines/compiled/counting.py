"""Counting rules of any range, a byte a cell: for neighbourhoods too wide for a tile's halo."""

import numpy as np

from cgp.core.pattern import Pattern
from cgp.engines.canvas import Canvas
from cgp.engines.compiled.jit import compiled
from cgp.engines.compiled.places import Array
from cgp.support.pacing import within_slice


@compiled
def _step(
    whole: Array, spans: Array, is_square: bool, lives: Array, states: int, inside: Array
) -> None:
    """Fill `inside` with the next states of `whole` without its margin."""
    reach, width = len(spans) // 2, inside.shape[1]
    # sums[y, x] counts the live cells of row y before x, so that any span takes two look-ups.
    sums = np.zeros((len(spans) + 1, whole.shape[1] + 1), np.int32)
    counts = np.zeros(width, np.int32)
    for y in range(len(whole)):
        newest = sums[y % len(sums)]
        for x in range(whole.shape[1]):
            newest[x + 1] = newest[x] + (whole[y, x] == 1)
        if is_square:  # slide down: add the row that enters, and take off the one that leaves
            ends, oldest = newest[len(spans) :], sums[(y + 1) % len(sums)]
            old_ends = oldest[len(spans) :]
            for x in range(width):
                counts[x] += ends[x] - newest[x] - old_ends[x] + oldest[x]
        if y < 2 * reach:
            continue
        if not is_square:
            counts[:] = 0
            for row in range(len(spans)):
                line = sums[(y - 2 * reach + row) % len(sums)]
                firsts, ends = line[reach + spans[row, 0] :], line[reach + spans[row, 1] + 1 :]
                for x in range(width):
                    counts[x] += ends[x] - firsts[x]
        own, after = whole[y - reach, reach:], inside[y - 2 * reach]
        for x in range(width):
            state = own[x]
            if state < 2 and lives[state, np.uint32(counts[x] - state)]:
                after[x] = 1
            elif 0 < state < states - 1:
                after[x] = state + 1


class Counting(Canvas):
    """Runs any totalistic rule on any grid."""

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        rule = pattern.rule
        self._spans = np.array(list(rule.neighbourhood.rows.values()))
        self._lives = np.zeros((2, rule.summaries), bool)
        self._lives[0, list(rule.birth)] = self._lives[1, list(rule.survival)] = True

    def advance(self, generations: int) -> int:
        rule, done = self.start.rule, 0
        is_square = rule.neighbourhood.shape == "square"
        for done in within_slice(generations, self.slice_seconds):  # noqa: B007
            if self.is_over:
                return generations
            whole = self.surrounded(rule.range, rule.range)
            inside = np.zeros([side - 2 * rule.range for side in whole.shape], np.uint8)
            _step(whole, self._spans, is_square, self._lives, rule.states, inside)
            self.keep(inside, rule.range)
        return done
