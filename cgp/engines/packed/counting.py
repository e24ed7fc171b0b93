"""Counting rules of any range, a byte a cell: for neighbourhoods too wide for a tile's halo."""

import numpy as np

from cgp.compile.hash_table import Array
from cgp.compile.jit import compiled
from cgp.core.pattern import Pattern
from cgp.core.rules.rule import CountCase
from cgp.engines.canvas import Canvas
from cgp.support.pacing import within_slice


@compiled
def _apply(case: Array, states: Array, counts: Array, after: Array) -> None:
    """Set the next state of each cell in a row that a `CountCase` fits."""
    first_state, last_state, least_count, most_count, step = case
    # Narrow types and no branches, so that a vector instruction takes as many cells as it can.
    first, last, added = np.uint8(first_state), np.uint8(last_state), np.uint8(step)
    for x in range(len(after)):
        state, count = states[x], counts[x]
        fits = (state >= first) & (state <= last) & (count >= least_count) & (count <= most_count)
        mask = np.uint8(-np.int8(fits))  # all ones if it fits, and otherwise all zeros
        after[x] = (after[x] & ~mask) | ((state + added) & mask)


@compiled
def _step(whole: Array, spans: Array, is_square: bool, cases: Array, inside: Array) -> None:
    """Fill `inside`, which is all 0, with the next states of `whole` without its margin."""
    reach, width = len(spans) // 2, inside.shape[1]
    # sums[y, x] counts the live cells of row y before x, so that any span takes two look-ups.
    sums = np.zeros((len(spans) + 1, whole.shape[1] + 1), np.int32)
    counts = np.zeros(width, np.int32)
    for y in range(len(whole)):
        newest = sums[y % len(sums)]
        entering, totals, total = whole[y], newest[1:], 0
        for x in range(len(entering)):
            total += entering[x] == 1
            totals[x] = total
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
        # Plain passes with no look-ups, which the compiler turns into vector instructions.
        for case in cases:
            _apply(case, own, counts, after)


class Counting(Canvas):
    """Runs any rule that has a `count_table`, on any grid."""

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        rule = pattern.rule
        self._spans = np.array(list(rule.neighbourhood.rows.values()))
        self._cases = np.array(rule.count_table, np.int32).reshape(-1, len(CountCase._fields))

    def advance(self, generations: int) -> int:
        rule, done = self.start.rule, 0
        is_square = rule.neighbourhood.shape == "square"
        for done in within_slice(generations, self.slice_seconds):  # noqa: B007
            if self.is_over:
                return generations
            whole = self.surrounded(rule.range, rule.range)
            inside = np.zeros([side - 2 * rule.range for side in whole.shape], np.uint8)
            _step(whole, self._spans, is_square, self._cases, inside)
            self.keep(inside, rule.range)
        return done
