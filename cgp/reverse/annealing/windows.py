"""Moves tiles between the board, which has a byte a cell, and words, which have a bit a tile.

`shared` is the board; each lane's corner; the middles that the lanes have annealed; and how much
each lane has changed the cost. `me` is a thread's row and column in its team.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cgp.reverse.annealing.operations import START, TOTAL, TOTAL_BITS
from cgp.reverse.annealing.tiling import Tiling
from cgp.support import hashing

# A code's eight bits, each at the bottom of its own byte.
_SPREAD = np.array([sum((code >> n & 1) << 8 * n for n in range(8)) for code in range(256)])


class Transfers(NamedTuple):
    """A round's three moves of data, in order."""

    cut_out: Any
    hand_in: Any
    collect: Any


def transfers(lanes: int, team: int, helper: Callable[[Any], Any]) -> Transfers:
    """Compiled for words of so many lanes, and a square team with that side."""
    parts, mix = lanes // 32, helper(hashing.mix)

    @helper
    def shift_of(t: Tiling, seed: int) -> tuple[int, int]:
        """How far this round moves the cuts."""
        return mix(seed, 1) % t.height & ~1, mix(seed, 2) % t.width & ~1

    @helper
    def place_of(t: Tiling, y: int, x: int) -> int:
        while y >= t.height:
            y -= t.height
        while x >= t.width:
            x -= t.width
        return y * t.width + x

    @helper
    def cut_out(words: Any, shared: Any, t: Tiling, me: Any, group: int, seed: int) -> None:
        """Spread the codes of each lane's window over eight planes."""
        board, corners, _, _ = shared
        (down, across), stride = shift_of(t, seed), 2 * t.rows * t.columns * parts
        for part in range(parts):
            first = (group * parts + part) * 32
            for i in range(me[0], t.rows, team):
                for j in range(me[1], t.columns, team):
                    at = (i * t.columns + j) * parts + part
                    for plane in range(8):
                        words[at + plane * stride] = 0
                    for byte in range(4):
                        planes = 0
                        for bit in range(8):
                            lane = first + 8 * byte + bit
                            y, x = corners[lane, 0] + down + i, corners[lane, 1] + across + j
                            planes |= _SPREAD[board[place_of(t, y, x)]] << bit
                        for plane in range(8):
                            words[at + plane * stride] |= (planes >> 8 * plane & 255) << 8 * byte

    @helper
    def hand_in(memory: Any, shared: Any, t: Tiling, thread: int, group: int) -> None:
        """Copy out each lane's middle and its total, so that the words can be used again."""
        (words, sums, _), (_, _, starts, changes) = memory, shared
        high, wide = t.rows - 2 * t.margin, t.columns - 2 * t.margin
        for n in range(thread, high * wide, team * team):
            at = (2 * START * t.rows + t.margin + n // wide) * t.columns + t.margin + n % wide
            for part in range(parts):
                starts[group * parts + part, n] = words[at * parts + part]
        for lane in range(thread, lanes, team * team):
            change = 0
            for bit in range(TOTAL_BITS):
                change |= (int(sums[(TOTAL + bit) * parts + lane // 32]) >> lane % 32 & 1) << bit
            changes[group * lanes + lane] = change - (change >> TOTAL_BITS - 1 << TOTAL_BITS)

    @helper
    def collect(shared: Any, t: Tiling, me: Any, tile: int, seed: int) -> None:
        """Put a tile's best copy on the board."""
        board, corners, starts, changes = shared
        best = tile
        for lane in range(tile, len(changes), t.tiles):
            best = lane if changes[lane] < changes[best] else best
        (down, across), wide = shift_of(t, seed), t.columns - 2 * t.margin
        top, left = corners[tile, 0] + down + t.margin, corners[tile, 1] + across + t.margin
        for i in range(me[0], t.rows - 2 * t.margin, team):
            for j in range(me[1], wide, team):
                place = place_of(t, top + i, left + j)
                alive = int(starts[best // 32, i * wide + j]) >> best % 32 & 1
                board[place] = int(board[place]) & ~(1 << START) | alive << START

    return Transfers(cut_out, hand_in, collect)
