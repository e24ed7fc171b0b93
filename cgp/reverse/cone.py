"""One round of annealing for one word of tiles, written once for processors and for GPUs.

A move changes a 2x2 block of the start. Generation g can then differ only within g cells of it,
so only that cone is worked out again, in place. The patches that it touches are judged again,
each lane accepts or refuses, and the lanes that refuse get their old bits back.

A *team* of threads shares the blocks of each generation. On a processor it is one thread.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cgp.core.rule import Rule
from cgp.reverse import operations
from cgp.reverse.operations import FIRST_SUM, MOVES, START, THRESHOLDS, TOTAL, TOTAL_BITS
from cgp.reverse.penalties import SUM_BITS, Penalty
from cgp.reverse.tiling import Tiling
from cgp.reverse.unrolling import Operation
from cgp.support import hashing

_DRAWS = 4096
_EXPONENTIAL = -np.log((np.arange(_DRAWS) + 0.5) / _DRAWS)
_SPREAD = np.array([sum((code >> n & 1) << 8 * n for n in range(8)) for code in range(256)])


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

    def cone(memory: Any, t: Tiling, me: Any, changed: Any, settling: bool) -> None:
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

    follow = helper(cone)

    def fill(memory: Any, t: Tiling, me: Any) -> None:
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

    prepare = helper(fill)

    def gather(
        words: Any, board: Any, corners: Any, t: Tiling, me: Any, group: int, seed: int
    ) -> None:
        """Cut each lane's window out of the board, and spread its codes over eight planes."""
        area = t.rows * t.columns
        down, across = mix(seed, 1) % t.height & ~1, mix(seed, 2) % t.width & ~1
        for part in range(parts):
            first = (group * parts + part) * 32
            for i in range(me[0], t.rows, team):
                for j in range(me[1], t.columns, team):
                    at = (i * t.columns + j) * parts + part
                    for plane in range(8):
                        words[at + 2 * plane * area * parts] = 0
                    for byte in range(4):
                        planes = 0
                        for bit in range(8):
                            lane = first + 8 * byte + bit
                            y, x = corners[lane, 0] + down + i, corners[lane, 1] + across + j
                            code = board[place_of(t, y, x)]
                            planes |= _SPREAD[code] << bit
                        for plane in range(8):
                            words[at + 2 * plane * area * parts] |= (
                                planes >> 8 * plane & 255
                            ) << 8 * byte

    def wrapped(t: Tiling, y: int, x: int) -> int:
        while y >= t.height:
            y -= t.height
        while x >= t.width:
            x -= t.width
        return y * t.width + x

    place_of = helper(wrapped)
    load = helper(gather)

    def anneal(
        memory: Any, shared: Any, t: Tiling, me: Any, group: int, seed: int, moves: int, heat: float
    ) -> None:
        (words, sums, _), (board, corners, starts, changes) = memory, shared
        thread, area = me[0] * team + me[1], t.rows * t.columns
        own = FIRST_SUM + thread * SUM_BITS
        load(words, board, corners, t, me, group, seed)
        prepare(memory, t, me)
        for n in range(thread, TOTAL_BITS * parts, team * team):
            sums[TOTAL * parts + n] = 0
        high, wide = t.rows - 2 * t.margin, t.columns - 2 * t.margin
        random = mix(seed, group + 3)
        y, x = random % (high - 1), (random >> 12) % (wide - 1)
        for _move in range(moves):
            random = mix(random, _move)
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
        for n in range(thread, high * wide, team * team):
            at = 2 * START * area + (t.margin + n // wide) * t.columns + t.margin + n % wide
            for part in range(parts):
                starts[group * parts + part, n] = words[at * parts + part]
        for lane in range(thread, lanes, team * team):
            change = 0
            for bit in range(TOTAL_BITS):
                change |= (int(sums[(TOTAL + bit) * parts + lane // 32]) >> lane % 32 & 1) << bit
            changes[group * lanes + lane] = change - (change >> TOTAL_BITS - 1 << TOTAL_BITS)

    def collect(shared: Any, t: Tiling, me: Any, tile: int, seed: int) -> None:
        board, corners, starts, changes = shared
        best = tile
        for lane in range(tile, len(changes), t.tiles):
            best = lane if changes[lane] < changes[best] else best
        top = corners[tile, 0] + (mix(seed, 1) % t.height & ~1) + t.margin
        left = corners[tile, 1] + (mix(seed, 2) % t.width & ~1) + t.margin
        wide = t.columns - 2 * t.margin
        for i in range(me[0], t.rows - 2 * t.margin, team):
            for j in range(me[1], wide, team):
                place = place_of(t, top + i, left + j)
                alive = int(starts[best // 32, i * wide + j]) >> best % 32 & 1
                board[place] = int(board[place]) & ~(1 << START) | alive << START

    return helper(anneal), helper(collect)
