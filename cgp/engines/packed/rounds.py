"""The algorithm of `packed`: step only those tiles in which something is happening.

**The idea.** Most of a world is soon empty, still or blinking, and the rest is too chaotic for
remembering to help. So the world is cut into small tiles. Those that are *awake* are stepped by
brute force, a bit for each cell, and the others cost nothing.

**A visit.** The rule's kernel (see `compile/kernels.py`) loads a tile, with a *halo* of its
neighbours' cells round it, and takes it through a few generations without touching memory again.
The halo is spoilt from the outside in, but is deep enough that the tile's own cells stay right.

**Sleep.** What comes out of a visit depends only on the tile and its halo. So if the tile comes out
as it went in, visiting it again is pointless until the halo changes. A visit is an even number of
generations, so that blinkers and all else of period 2 come out unchanged, and sleep too. The kernel
says who must be awake next time: the tile if it has changed, and each neighbour that sees a change.

**A round** visits every tile in the queue, in three passes:

1. Work out each tile's new cells, and put them aside, so that all read the same old cells.
2. Add the tiles that are to be woken but do not exist. This is how a pattern spreads. It keeps true
   that wherever a tile has a cell that a neighbour would see, that neighbour exists. So a tile that
   does not exist is empty, with an empty halo, and can be taken for asleep.
3. Copy the new cells in, and make the queue for the next round.

The first pass changes no tile. So if it shows that there is no room for the second, the round is
simply given up, and is done again once Python has made room.
"""

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import call, compiled, helper
from cgp.compile.tile_layout import LINKS
from cgp.engines.packed.tile_arrays import (
    NO_TILE,
    QUEUED,
    ROUND,
    VISITS,
    TileArrays,
    TileCells,
    TileNumbers,
    add_neighbours,
    has_room,
)

Outcomes = NDArray[np.uint32]
"""A row for each visit of a round, with these fields."""

TILE = 0
TO_WAKE = 1  # a link mask, which is 0 only if the tile has not changed
TO_ADD = 2  # those of them that do not exist
OUTCOME_FIELDS = 3

_NEIGHBOURS = LINKS - 1


@compiled
def run_rounds(
    arrays: TileArrays,
    kernel: int,
    generations: int,
    rounds: int,
    visits: int,
    new_cells: TileCells,
    outcomes: Outcomes,
) -> int:
    """Do up to so many rounds, and return how many were done. Once all tiles sleep, that is all.

    It stops early after about so many `visits`, or if it lacks room for a round.

    Args:
        kernel: The address of the rule's `tile_kernel`.
        generations: How many there are in one visit.
        new_cells, outcomes: Room to work in, with a row for each tile that is awake.
    """
    counters = arrays.counters
    for done in range(rounds):
        awake = counters[QUEUED]
        if awake == 0:
            return rounds
        if visits <= 0 or awake > len(new_cells):
            return done
        visits -= awake
        counters[VISITS] += awake
        spreading = _visit_queue(arrays, kernel, generations, awake, new_cells, outcomes)
        if not has_room(arrays, _NEIGHBOURS * spreading):
            return done
        if spreading:
            for i in range(awake):
                if outcomes[i, TO_ADD]:
                    add_neighbours(arrays, outcomes[i, TILE], np.int64(outcomes[i, TO_ADD]))
        _commit(arrays, awake, new_cells, outcomes)
    return rounds


@helper
def _visit(arrays: TileArrays, kernel: int, tile: int, output: int, generations: int) -> int:
    """Write a tile's future to the address `output`, and return the link mask of whom to wake."""
    links, shape = arrays.links[tile].ctypes.data, arrays.shapes[tile].ctypes.data
    return call(kernel, (arrays.cells.ctypes.data, links, shape, output, generations))


@helper
def _visit_queue(
    arrays: TileArrays,
    kernel: int,
    generations: int,
    awake: int,
    new_cells: TileCells,
    outcomes: Outcomes,
) -> int:
    """Do the first pass of a round, and return how many tiles need a new neighbour."""
    spreading = 0
    for i in range(awake):
        tile = arrays.queue[i]
        to_wake = _visit(arrays, kernel, tile, new_cells[i].ctypes.data, generations)
        missing = 0
        for link in range(LINKS):
            missing |= int(arrays.links[tile, link] == NO_TILE) << link
        to_add = to_wake & missing
        outcomes[i, TILE], outcomes[i, TO_WAKE], outcomes[i, TO_ADD] = tile, to_wake, to_add
        if to_add:
            spreading += 1
    return spreading


@helper
def _commit(arrays: TileArrays, awake: int, new_cells: TileCells, outcomes: Outcomes) -> None:
    """Do the last pass of a round."""
    cells, links, queue, queued_for = arrays.cells, arrays.links, arrays.queue, arrays.queued_for
    next_round = arrays.counters[ROUND] = arrays.counters[ROUND] + 1
    queued_for[NO_TILE] = next_round
    queued = 0
    for i in range(awake):
        tile, to_wake = outcomes[i, TILE], outcomes[i, TO_WAKE]
        if to_wake:
            for word in range(cells.shape[1]):
                cells[tile, word] = new_cells[i, word]
            # "If the link is to be woken and is not yet queued, queue it", but without branches,
            # which the processor could not predict. A link that is not to be woken becomes NO_TILE,
            # which counts as queued. Each is written to the queue, which grows only if it is new.
            for link in range(LINKS):
                other = links[tile, link] * ((to_wake >> link) & 1)
                queue[queued] = other
                queued += queued_for[other] != next_round
                queued_for[other] = next_round
    arrays.counters[QUEUED] = queued


@compiled
def look_ahead(
    arrays: TileArrays, kernel: int, generations: int, tiles: TileNumbers, new_cells: TileCells
) -> None:
    """Fill `new_cells` with what these tiles will be within one visit, and change no tile."""
    for i in range(len(tiles)):
        _visit(arrays, kernel, tiles[i], new_cells[i].ctypes.data, generations)
