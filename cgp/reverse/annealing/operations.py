"""The small steps of a move, each on every lane of a word at once. `cone.py` puts them in order.

These are operations in the sense of `cgp.compile.unrolling`: they run once, on symbols, and become
straight-line code. That is why they can build lists freely, and why none branches on its
arguments. Where lanes must differ, a word is used as a mask.

Each reads all that it needs before it writes. The compiler cannot tell that two places in an array
are distinct, so it would otherwise have to keep the reads and writes in their order.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cgp.core.rules.circuit import Circuit
from cgp.core.rules.rule import Rule
from cgp.reverse.annealing.layout import (
    ACCEPTED,
    ALL_ONES,
    BLOCK,
    FIRST_MOVE,
    FIRST_SUM,
    FIRST_THRESHOLD,
    INSIDE,
    PENALTY_PLANES,
    START,
    TOTAL,
    TOTAL_BITS,
    WANTED,
    Words,
    plane_start,
)
from cgp.reverse.annealing.tiling import Tiling
from cgp.reverse.penalties import (
    SUM_BITS,
    WANTED_BITS,
    Penalty,
    adding_circuit,
    penalty_circuit,
    tally_circuit,
)

Word = np.uint32

BlockOperation = Callable[[Words, Words, Tiling, int, int, int], None]
"""Takes (planes, sums, tiling, thread, plane, at), where `at` is y * columns + x of a top left."""


# Cells.


def flip(planes: Words, constants: Words, tiling: Tiling, at: int, move: int) -> None:
    """Make a move in a block of the start. Cells that may not live stay dead."""
    cells, inside = _block(tiling, START, at), _block(tiling, INSIDE, at)
    chosen = _read(constants, FIRST_MOVE + move * len(BLOCK), len(BLOCK))
    flipped = [
        planes[cell] ^ planes[may_live] & lanes
        for cell, may_live, lanes in zip(cells, inside, chosen, strict=True)
    ]
    _write_with_backup(planes, tiling, cells, flipped)


def stepping(rule: Rule) -> BlockOperation:
    """Return the operation that works out a block of a generation from the generation before."""
    circuit = rule.circuit()

    def step(planes: Words, sums: Words, tiling: Tiling, thread: int, plane: int, at: int) -> None:
        before = plane_start(tiling, plane - 1) + at
        new = circuit.at(BLOCK, cache(lambda dx, dy: planes[before + tiling.columns * dy + dx]))
        inside = _block(tiling, INSIDE, at)
        kept = [cell & planes[may_live] for cell, may_live in zip(new, inside, strict=True)]
        _write_with_backup(planes, tiling, _block(tiling, plane, at), kept)

    return step


def undo_cells(
    planes: Words, sums: Words, tiling: Tiling, thread: int, plane: int, at: int
) -> None:
    """Give a block its old cells back, in the lanes that refused the move."""
    _restore_where_refused(planes, sums, tiling, _block(tiling, plane, at))


# Penalties.


class Scoring(NamedTuple):
    """What is done to the patches of one penalty.

    Attributes:
        score: Works out a patch's penalty again, and adds the change to the thread's sum.
        undo: Gives a patch its old penalty back, in the lanes that refused the move.
    """

    score: BlockOperation
    undo: BlockOperation


def scoring(penalty: Penalty, kept_in: int) -> Scoring:
    """Return the operations for a penalty that is `kept_in` END_PENALTY or START_PENALTY."""

    def places_of_bits(tiling: Tiling, at: int) -> list[int]:
        # Patches begin at every second cell, so each has the block at its top left to itself.
        first = START + tiling.generations + kept_in
        blocks = (_block(tiling, first + n, at) for n in range(PENALTY_PLANES))
        return [place for block in blocks for place in block][: penalty.bits]

    def score(planes: Words, sums: Words, tiling: Tiling, thread: int, plane: int, at: int) -> None:
        corner, offsets = plane_start(tiling, plane) + at, product(range(penalty.side), repeat=2)
        cells = [planes[corner + tiling.columns * dy + dx] for dy, dx in offsets]
        wanted = [planes[plane_start(tiling, WANTED + bit) + at] for bit in range(WANTED_BITS)]
        new = _run(penalty_circuit(penalty), cells + wanted)
        if penalty.fixed_count is not None:
            # Only whole patches count, or cells at the edge would make up for the dead border.
            top_left = plane_start(tiling, INSIDE) + at
            bottom_right = top_left + (tiling.columns + 1) * (penalty.side - 1)
            is_whole = planes[top_left] & planes[bottom_right]
            new = [bit & is_whole for bit in new]
        places = places_of_bits(tiling, at)
        old = [planes[place] for place in places]
        so_far = _read(sums, _sum_of(thread), SUM_BITS)
        _write(sums, _sum_of(thread), _run(tally_circuit(len(new)), so_far + new + old))
        _write_with_backup(planes, tiling, places, new)

    def undo(planes: Words, sums: Words, tiling: Tiling, thread: int, plane: int, at: int) -> None:
        _restore_where_refused(planes, sums, tiling, places_of_bits(tiling, at))

    return Scoring(score, undo)


# Sums.


def clear_total(sums: Words, constants: Words) -> None:
    """Set the round's total to 0."""
    _write(sums, TOTAL, [~constants[ALL_ONES]] * TOTAL_BITS)


def clear_sum(sums: Words, constants: Words, thread: int) -> None:
    """Set a thread's sum to 0."""
    _write(sums, _sum_of(thread), [~constants[ALL_ONES]] * SUM_BITS)


def add_sums(sums: Words, thread: int, other_thread: int) -> None:
    """Add another thread's sum to a thread's own."""
    both = _read(sums, _sum_of(thread), SUM_BITS) + _read(sums, _sum_of(other_thread), SUM_BITS)
    _write(sums, _sum_of(thread), _run(adding_circuit(SUM_BITS), both))


def decide(sums: Words, constants: Words, threshold: int) -> None:
    """Accept the move in each lane where it adds no more than `threshold` to the cost.

    The change is in thread 0's sum. Where it is accepted, it is added to the round's total.
    """
    change = _read(sums, _sum_of(0), SUM_BITS)
    inverted = _read(constants, FIRST_THRESHOLD + threshold * SUM_BITS, SUM_BITS)
    # The sum is change - threshold - 1, so its sign bit says that change <= threshold.
    *_, accepted = _run(adding_circuit(SUM_BITS), change + inverted)
    sign = change[-1]
    made = [bit & accepted for bit in change + [sign] * (TOTAL_BITS - SUM_BITS)]
    _write(sums, TOTAL, _run(adding_circuit(TOTAL_BITS), _read(sums, TOTAL, TOTAL_BITS) + made))
    sums[ACCEPTED] = accepted


def _sum_of(thread: int) -> int:
    return FIRST_SUM + thread * SUM_BITS


def _block(tiling: Tiling, plane: int, at: int) -> list[int]:
    """Return the four places of a block in `planes`."""
    top_left = plane_start(tiling, plane) + at
    return [top_left + tiling.columns * dy + dx for dy, dx in BLOCK]


def _run(circuit: Circuit, inputs: list[Word]) -> list[Word]:
    """Run an arithmetic circuit. It has no shifts, since it reads no neighbours."""
    return circuit.evaluate(inputs, lambda word, dx, dy: word)


def _read(array: Words, first: int, count: int) -> list[Word]:
    return [array[first + n] for n in range(count)]


def _write(array: Words, first: int, words: list[Word]) -> None:
    for n, word in enumerate(words):
        array[first + n] = word


def _write_with_backup(planes: Words, tiling: Tiling, places: list[int], words: list[Word]) -> None:
    to_backup, before = tiling.rows * tiling.columns, [planes[place] for place in places]
    for place, new, old in zip(places, words, before, strict=True):
        planes[place], planes[place + to_backup] = new, old


def _restore_where_refused(planes: Words, sums: Words, tiling: Tiling, places: list[int]) -> None:
    to_backup, accepted = tiling.rows * tiling.columns, sums[ACCEPTED]
    pairs = [(planes[place], planes[place + to_backup]) for place in places]
    for place, (new, old) in zip(places, pairs, strict=True):
        planes[place] = old ^ (new ^ old) & accepted  # the new bit where accepted, or else the old
