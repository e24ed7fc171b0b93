"""What is done to words. Each bit of a word is a *lane*, which holds a different tile.

Memory is three flat arrays. `words` holds the planes of a window, one after another, each
followed by room for what it held before the present move. `sums` holds a signed number for each
thread of a team. `table` holds constants. `unrolling` says what these functions may do.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp.compile.unrolling import Operation
from cgp.core.rules.circuit import Circuit
from cgp.core.rules.rule import Rule
from cgp.reverse.penalties import (
    SUM_BITS,
    WANTED_BITS,
    Penalty,
    adding_circuit,
    penalty_circuit,
    tally_circuit,
)

# The planes of `words`. The first eight are the bits of the board's codes.
WANTED, INSIDE, START = 0, WANTED_BITS, WANTED_BITS + 1
# The places in `sums`, before those of the threads.
TOTAL, TOTAL_BITS = 0, 18
ACCEPTED = TOTAL_BITS
FIRST_SUM = ACCEPTED + 1

THRESHOLDS, MOVES = 128, 1024
FIRST_MOVE = THRESHOLDS * SUM_BITS

_BLOCK = [(0, 0), (0, 1), (1, 0), (1, 1)]


def table_of(lanes: int) -> NDArray[np.uint32]:
    """Each threshold, as its complement in every lane; then moves, which differ by lane.

    A move flips one or more cells of a 2x2 block.
    """
    complements = ~np.arange(THRESHOLDS)[:, None] >> np.arange(SUM_BITS) & 1
    moves = np.random.default_rng(0).integers(1, 16, (MOVES, 1, lanes))
    bits = [complements.reshape(-1, 1).repeat(lanes, 1), moves >> np.arange(4)[:, None] & 1]
    rows = np.vstack([each.reshape(-1, lanes) for each in bits])
    return np.packbits(rows, axis=1, bitorder="little").ravel().view(np.uint32)


def _run(circuit: Circuit, inputs: list[Any]) -> list[Any]:
    return circuit.evaluate(inputs, lambda word, dx, dy: word)


def _read(array: Any, first: Any, count: int, stride: Any = 1) -> list[Any]:
    return [array[first + stride * n] for n in range(count)]


def _write(array: Any, first: Any, values: list[Any], stride: Any = 1) -> None:
    for n, value in enumerate(values):
        array[first + stride * n] = value


def _replace(words: Any, places: list[Any], values: list[Any], area: Any) -> None:
    for place, value, old in zip(places, values, [words[each] for each in places], strict=True):
        words[place], words[place + area] = value, old


def _keep_or_undo(memory: Any, places: list[Any], area: Any) -> None:
    words, sums, _ = memory
    accepted, pairs = sums[ACCEPTED], [(words[at], words[at + area]) for at in places]
    for place, (new, old) in zip(places, pairs, strict=True):
        words[place] = old ^ (new ^ old) & accepted


def _block(at: Any, row: Any) -> list[Any]:
    return [at + row * dy + dx for dy, dx in _BLOCK]


def flip(memory: Any, integers: Any) -> None:
    """Make a move in a block of the start."""
    (words, _, table), (at, row, area, move) = memory, integers
    cells, inside = (_block(at + area * (2 * plane), row) for plane in (START, INSIDE))
    flips = zip(cells, inside, _read(table, move * 4 + FIRST_MOVE, 4), strict=True)
    _replace(words, cells, [words[cell] ^ words[on] & bit for cell, on, bit in flips], area)


def stepping(rule: Rule) -> Operation:
    """Work out a block of a plane from the plane before it."""
    circuit = rule.circuit()

    def step(memory: Any, integers: Any) -> None:
        words, (at, row, area, plane) = memory[0], integers
        before = at + area * (plane + -1) * 2
        new = circuit.at(_BLOCK, cache(lambda dx, dy: words[before + row * dy + dx]))
        inside = _block(at + area * (2 * INSIDE), row)
        kept = [cell & words[on] for cell, on in zip(new, inside, strict=True)]
        _replace(words, _block(before + area * 2, row), kept, area)

    return step


def settle_block(memory: Any, integers: Any) -> None:
    """Undo the move in a block, in the lanes that refused it."""
    at, row, area, plane = integers
    _keep_or_undo(memory, _block(at + area * plane * 2, row), area)


def scoring(penalty: Penalty) -> tuple[Operation, Operation]:
    """Judge a patch again, and add the change to a sum; and undo that where it was refused.

    A penalty's bits are kept in the patch's first block, of two planes.
    """

    def places(at: Any, row: Any, area: Any, plane: Any) -> list[Any]:
        planes = (_block(at + area * (plane + n) * 2, row) for n in (0, 1))
        return [place for block in planes for place in block][: penalty.bits]

    def score(memory: Any, integers: Any) -> None:
        (words, sums, _), (at, row, area, judged, plane, own) = memory, integers
        corner, kept = at + area * judged * 2, places(at, row, area, plane)
        cells = [words[corner + row * dy + dx] for dy, dx in product(range(penalty.side), repeat=2)]
        new = _run(penalty_circuit(penalty), cells + _read(words, at, WANTED_BITS, area * 2))
        if penalty.fixed is not None:  # or the edges would make up for what is beyond them
            first = at + area * (2 * INSIDE)
            whole = words[first] & words[first + (row + 1) * (penalty.side - 1)]
            new = [bit & whole for bit in new]
        old = [words[place] for place in kept]
        _write(sums, own, _run(tally_circuit(len(new)), _read(sums, own, SUM_BITS) + new + old))
        _replace(words, kept, new, area)

    def settle(memory: Any, integers: Any) -> None:
        _keep_or_undo(memory, places(*integers), integers[2])

    return score, settle


def clear_sum(memory: Any, integers: Any) -> None:
    """Set a thread's sum to 0."""
    _, sums, table = memory
    _write(sums, integers[0], [~table[0]] * SUM_BITS)


def add_sums(memory: Any, integers: Any) -> None:
    """Add another thread's sum to one's own."""
    sums, (own, other) = memory[1], integers
    both = _read(sums, own, SUM_BITS) + _read(sums, other, SUM_BITS)
    _write(sums, own, _run(adding_circuit(SUM_BITS), both))


def decide(memory: Any, integers: Any) -> None:
    """Accept the move where it costs no more than a threshold, and add that to the total."""
    (_, sums, table), (threshold,) = memory, integers
    change = _read(sums, FIRST_SUM, SUM_BITS)
    complement = _read(table, threshold * SUM_BITS, SUM_BITS)
    accepted = _run(adding_circuit(SUM_BITS), change + complement)[-1]
    made = [bit & accepted for bit in change + change[-1:] * (TOTAL_BITS - SUM_BITS)]
    total = _run(adding_circuit(TOTAL_BITS), _read(sums, TOTAL, TOTAL_BITS) + made)
    _write(sums, TOTAL, [*total, accepted])
