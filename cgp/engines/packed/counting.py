"""The path of `packed` for what tiles cannot hold: a byte a cell, in one array.

A very wide neighbourhood leaves a tile no room inside its halo, and a twisted or shifted grid does
not join tile to tile. Here a rule that only counts is run on any grid, at any range.

Adding up each cell's neighbours would take time in the square of the range. Instead each row gets
*running totals*, of how many live cells lie before each x. Any span of the row is then the
difference of two totals, and a neighbourhood is one span from each of its rows. A square one is
quicker still: its count is that of the cell above, plus the span that enters and less the one that
leaves, whatever the range.
"""

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import compiled
from cgp.core.leaves import States
from cgp.core.pattern import Pattern
from cgp.core.rules.rule import CountCase
from cgp.engines.canvas import Canvas
from cgp.support.pacing import within_slice

Counts = NDArray[np.int32]

_FIRST_DX, _LAST_DX = range(2)  # the fields of a span


@compiled
def _apply(case: NDArray[np.int32], states: States, counts: Counts, after: States) -> None:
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
def _step(
    whole: States,
    spans: NDArray[np.int64],
    is_square: bool,
    cases: NDArray[np.int32],
    inside: States,
) -> None:
    """Fill `inside`, which is all 0, with the next states of `whole` without its margin.

    The inner loops index slices by x alone, which is what lets the compiler use vectors for them.

    Args:
        spans: A row for each row of the neighbourhood, from the top.
        cases: A row for each `CountCase` of the rule.
    """
    side, width = len(spans), inside.shape[1]
    reach = side // 2
    # Only the last few rows' totals are needed, so row y has totals[y % len(totals)].
    totals = np.zeros((side + 1, whole.shape[1] + 1), np.int32)
    counts = np.zeros(width, np.int32)
    for y in range(len(whole)):
        entering = totals[y % len(totals)]
        states, total_through, total = whole[y], entering[1:], 0
        for x in range(len(states)):
            total += states[x] == 1
            total_through[x] = total
        if is_square:
            leaving = totals[(y + 1) % len(totals)]
            entering_ends, leaving_ends = entering[side:], leaving[side:]
            for x in range(width):
                counts[x] += entering_ends[x] - entering[x] - leaving_ends[x] + leaving[x]

        top = y - 2 * reach  # the first row of the neighbourhoods whose last row is y
        if top < 0:
            continue
        if not is_square:
            counts[:] = 0
            for row in range(side):
                row_totals = totals[(top + row) % len(totals)]
                firsts = row_totals[reach + spans[row, _FIRST_DX] :]
                ends = row_totals[reach + spans[row, _LAST_DX] + 1 :]
                for x in range(width):
                    counts[x] += ends[x] - firsts[x]
        # A pass for each case is quicker than a look-up for each cell, which vectors cannot do.
        own, after = whole[top + reach, reach:], inside[top]
        for case in cases:
            _apply(case, own, counts, after)


class Counting(Canvas):
    """Runs any rule that has a `count_table`, on any grid.

    Raises:
        LimitError: The world is too large for one array, at the start or in `advance`.
    """

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        rule = pattern.rule
        self._spans = np.array(list(rule.neighbourhood.rows.values()))
        self._cases = np.array(rule.count_table, np.int32).reshape(-1, len(CountCase._fields))

    def advance(self, generations: int) -> int:
        rule, done = self.start.rule, 0
        is_square = rule.neighbourhood.shape == "square"
        for _ in within_slice(generations, self.slice_seconds):
            if self.is_over:
                return generations
            whole = self.surrounded(rule.range, rule.range)
            inside = np.zeros([side - 2 * rule.range for side in whole.shape], np.uint8)
            _step(whole, self._spans, is_square, self._cases, inside)
            self.keep(inside, rule.range)
            done += 1
        return done
