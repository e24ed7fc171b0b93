"""Moves tiles between the board, which has a byte a cell, and planes, which have a bit a tile.

    board  --cut_out-->  planes  --hand_in-->  middles and cost changes  --collect-->  board

Nothing is written to the board until every word has been annealed. So each tile sees the board as
it was when the round began, in whatever order the words are done. `cone.py` explains the terms.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cgp.reverse.annealing import layout
from cgp.reverse.annealing.backend import Backend
from cgp.reverse.annealing.layout import (
    CODE_BITS,
    PART_BITS,
    START,
    TOTAL,
    TOTAL_BITS,
    Exchange,
    Words,
)
from cgp.reverse.annealing.tiling import Tiling
from cgp.support import hashing

# A round's random numbers are hashes of its seed and these.
_DRAW_DOWN, _DRAW_ACROSS, FIRST_FREE_DRAW = 1, 2, 3

# By code: its eight bits, each at the bottom of a byte of its own. Shift those of eight lanes by
# 0 to 7 and OR them, and byte n holds those lanes of plane n: a transpose of 8x8 bits.
_SPREAD = np.array(
    [sum((code >> n & 1) << 8 * n for n in range(CODE_BITS)) for code in range(1 << CODE_BITS)]
)


class Transfers(NamedTuple):
    """A round's three moves of data, in order, for compiled code to call."""

    cut_out: Callable[[Words, Exchange, Tiling, int, int, int], None]
    hand_in: Callable[[Words, Words, Exchange, Tiling, int, int], None]
    collect: Callable[[Exchange, Tiling, int, int, int], None]


def transfers(backend: Backend) -> Transfers:
    """Return the transfers for a backend. Unlike operations, they index parts and not words."""
    helper, team, threads = backend.helper, backend.team_side, backend.threads
    word_bits, parts = backend.word_bits, backend.word_bits // PART_BITS
    mix, plane_start = helper(hashing.mix), helper(layout.plane_start)

    @helper
    def shift_of(tiling: Tiling, seed: int) -> tuple[int, int]:
        """Return how far down and across this round moves the cuts. Patches need it to be even."""
        down, across = mix(seed, _DRAW_DOWN) % tiling.height, mix(seed, _DRAW_ACROSS) % tiling.width
        return down & ~1, across & ~1

    @helper
    def place_on_board(tiling: Tiling, y: int, x: int) -> int:
        # It wraps round only a few times, so this is quicker than dividing.
        while y >= tiling.height:
            y -= tiling.height
        while x >= tiling.width:
            x -= tiling.width
        return y * tiling.width + x

    @helper
    def eight_lanes(exchange: Exchange, tiling: Tiling, first_lane: int, y: int, x: int) -> int:
        """Return one cell of the windows of eight lanes, as a byte for each plane."""
        transposed = 0
        for bit in range(8):
            top, left = exchange.corners[first_lane + bit, 0], exchange.corners[first_lane + bit, 1]
            transposed |= _SPREAD[exchange.board[place_on_board(tiling, top + y, left + x)]] << bit
        return transposed

    @helper
    def cut_out(
        planes: Words, exchange: Exchange, tiling: Tiling, thread: int, word: int, seed: int
    ) -> None:
        """Spread the codes of each lane's window over the first planes."""
        down, across = shift_of(tiling, seed)
        to_next_plane = plane_start(tiling, 1) * parts
        for part in range(parts):
            first_lane = word * word_bits + part * PART_BITS
            for y in range(thread // team, tiling.rows, team):
                for x in range(thread % team, tiling.columns, team):
                    at = (y * tiling.columns + x) * parts + part
                    for plane in range(CODE_BITS):
                        planes[at + plane * to_next_plane] = 0
                    for byte in range(PART_BITS // 8):
                        lane = first_lane + 8 * byte
                        transposed = eight_lanes(exchange, tiling, lane, down + y, across + x)
                        for plane in range(CODE_BITS):
                            bits = transposed >> 8 * plane & 0xFF
                            planes[at + plane * to_next_plane] |= bits << 8 * byte

    @helper
    def hand_in(
        planes: Words, sums: Words, exchange: Exchange, tiling: Tiling, thread: int, word: int
    ) -> None:
        """Copy out each lane's middle and its total, so that the planes can be used again."""
        for cell in range(thread, tiling.middle_rows * tiling.middle_columns, threads):
            y = tiling.margin + cell // tiling.middle_columns
            x = tiling.margin + cell % tiling.middle_columns
            at = plane_start(tiling, START) + y * tiling.columns + x
            for part in range(parts):
                exchange.middles[word * parts + part, cell] = planes[at * parts + part]
        for lane in range(thread, word_bits, threads):
            part, total = lane // PART_BITS, 0
            for bit in range(TOTAL_BITS):
                total |= (int(sums[(TOTAL + bit) * parts + part]) >> lane % PART_BITS & 1) << bit
            sign = total >> (TOTAL_BITS - 1)  # it is in two's complement
            exchange.cost_changes[word * word_bits + lane] = total - (sign << TOTAL_BITS)

    @helper
    def collect(exchange: Exchange, tiling: Tiling, thread: int, tile: int, seed: int) -> None:
        """Put a tile's middle on the board, from the lane whose copy lowered the cost most."""
        board, changes, best = exchange.board, exchange.cost_changes, tile
        for lane in range(tile, len(changes), tiling.tiles):
            if changes[lane] < changes[best]:
                best = lane
        down, across = shift_of(tiling, seed)
        top = exchange.corners[tile, 0] + down + tiling.margin
        left = exchange.corners[tile, 1] + across + tiling.margin
        for y in range(thread // team, tiling.middle_rows, team):
            for x in range(thread % team, tiling.middle_columns, team):
                lanes = int(exchange.middles[best // PART_BITS, y * tiling.middle_columns + x])
                alive = lanes >> best % PART_BITS & 1
                place = place_on_board(tiling, top + y, left + x)
                board[place] = int(board[place]) & ~(1 << START) | alive << START

    return Transfers(cut_out, hand_in, collect)
