"""One round of annealing for one word of tiles, written once for processors and for GPUs.

A move changes a 2x2 block of the start. Generation g can then differ only within g cells of it,
so only that cone is worked out again, in place. The patches that it touches are judged again,
each lane accepts or refuses, and the lanes that refuse get their old bits back.

A *team* of threads shares the blocks of each generation. On a processor it is one thread.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cgp.compile.unrolling import Operation
from cgp.core.rules.rule import Rule
from cgp.reverse.annealing import operations
from cgp.reverse.annealing.operations import FIRST_SUM, MOVES, START, THRESHOLDS, TOTAL, TOTAL_BITS
from cgp.reverse.annealing.tiling import Tiling
from cgp.reverse.annealing.windows import transfers
from cgp.reverse.penalties import SUM_BITS, Penalty
from cgp.support import hashing

_DRAWS = 4096
_EXPONENTIAL = -np.log((np.arange(_DRAWS) + 0.5) / _DRAWS)


class Design(NamedTuple):
    """What is compiled in. `disguise` is a penalty on the start itself."""

    rule: Rule
    penalty: Penalty
    disguise: Penalty | None


class Machine(NamedTuple):
    """How it is compiled.

    Attributes:
        lanes: The bits in a word.
        team: The side of a square of threads.
        wait: Returns when the whole team has called it.
    """

    lanes: int
    team: int
    helper: Callable[[Any], Any]
    unrolled: Callable[[Operation], Operation]
    wait: Callable[[], None]

    @property
    def sums(self) -> int:
        """How many words `sums` has."""
        return FIRST_SUM + self.team**2 * SUM_BITS


def words_in(tiling: Tiling) -> int:
    """The codes, the later generations, and two planes for each penalty; all twice."""
    return 2 * (START + tiling.generations + 5) * tiling.rows * tiling.columns


def kernels(design: Design, machine: Machine) -> tuple[Any, Any]:
    """`anneal` tries moves in a word of tiles. `collect` puts a tile's best copy on the board."""
    lanes, team, helper, unrolled, wait = machine
    parts, reach, mix = lanes // 32, design.rule.range, helper(hashing.mix)
    flip, step = unrolled(operations.flip), unrolled(operations.stepping(design.rule))
    settle_block, decide = unrolled(operations.settle_block), unrolled(operations.decide)
    clear_sum, add_sums = unrolled(operations.clear_sum), unrolled(operations.add_sums)
    cut_out, hand_in, collect = transfers(lanes, team, helper)

    def judging(penalty: Penalty | None) -> Any:
        if penalty is None:
            return helper(lambda memory, t, me, box, judged, plane, settling: None)
        score, settle = map(unrolled, operations.scoring(penalty))
        side = penalty.side

        def judge(
            memory: Any, t: Tiling, me: Any, box: Any, judged: int, plane: int, settling: bool
        ) -> None:
            """Score, or settle, the patches that meet a box."""
            top, left, bottom, right = box
            area, own = t.rows * t.columns, FIRST_SUM + (me[0] * team + me[1]) * SUM_BITS
            for i in range((top - side + 2 >> 1) + me[0], bottom + 1 >> 1, team):
                for j in range((left - side + 2 >> 1) + me[1], right + 1 >> 1, team):
                    at = 2 * (i * t.columns + j)
                    if settling:
                        settle(memory, (at, t.columns, area, plane))
                    else:
                        score(memory, (at, t.columns, area, judged, plane, own))

        return helper(judge)

    judge_end, judge_start = judging(design.penalty), judging(design.disguise)

    @helper
    def follow(memory: Any, t: Tiling, me: Any, changed: Any, settling: bool) -> None:
        """Work out, or settle, all that a change to a box of the start can reach."""
        top, left, bottom, right = changed
        area, last = t.rows * t.columns, START + t.generations
        judge_start(memory, t, me, changed, START, last + 3, settling)
        for plane in range(START + 1 - settling, last + 1):
            far = (plane - START) * reach
            for i in range(top - far + 2 * me[0], bottom + far, 2 * team):
                for j in range(left - far + 2 * me[1], right + far, 2 * team):
                    if settling:
                        settle_block(memory, (i * t.columns + j, t.columns, area, plane))
                    else:
                        step(memory, (i * t.columns + j, t.columns, area, plane))
            if not settling:
                wait()
        far = t.generations * reach
        reached = top - far, left - far, bottom + far, right + far
        judge_end(memory, t, me, reached, last, last + 1, settling)

    @helper
    def prepare(memory: Any, t: Tiling, me: Any) -> None:
        """Work out every generation and penalty that a move could need."""
        for plane in range(START + 1, START + t.generations + 1):
            wait()
            rim = (plane - START) * reach
            for i in range(rim + 2 * me[0], t.rows - rim, 2 * team):
                for j in range(rim + 2 * me[1], t.columns - rim, 2 * team):
                    step(memory, (i * t.columns + j, t.columns, t.rows * t.columns, plane))
        wait()
        last, rim = START + t.generations, t.margin - t.generations * reach
        judge_end(memory, t, me, (rim, rim, t.rows - rim, t.columns - rim), last, last + 1, False)
        rim = t.margin
        judge_start(
            memory, t, me, (rim, rim, t.rows - rim, t.columns - rim), START, last + 3, False
        )

    @helper
    def anneal(
        memory: Any, shared: Any, t: Tiling, me: Any, group: int, seed: int, moves: int, heat: float
    ) -> None:
        words, sums, _ = memory
        thread, area = me[0] * team + me[1], t.rows * t.columns
        own = FIRST_SUM + thread * SUM_BITS
        cut_out(words, shared, t, me, group, seed)
        prepare(memory, t, me)
        for n in range(thread, TOTAL_BITS * parts, team * team):
            sums[TOTAL * parts + n] = 0
        high, wide = t.rows - 2 * t.margin, t.columns - 2 * t.margin
        random = mix(seed, group + 3)
        y, x = random % (high - 1), (random >> 12) % (wide - 1)
        for move in range(moves):
            random = mix(random, move)
            y, x = (y, x + 1) if x + 2 < wide else (y + 1 if y + 2 < high else 0, 0)
            block = t.margin + y, t.margin + x, t.margin + y + 2, t.margin + x + 2
            wait()
            clear_sum(memory, (own,))
            if thread == 0:
                flip(memory, (block[0] * t.columns + block[1], t.columns, area, random % MOVES))
            wait()
            follow(memory, t, me, block, False)
            half = team * team // 2
            while half:
                wait()
                if thread < half:
                    add_sums(memory, (own, own + half * SUM_BITS))
                half //= 2
            if thread == 0:
                decide(memory, (min(int(heat * _EXPONENTIAL[random >> 20]), THRESHOLDS - 1),))
            wait()
            follow(memory, t, me, block, True)
        wait()
        hand_in(memory, shared, t, thread, group)

    return anneal, collect
