"""The arrays that hold the tiles of `packed`, and the compiled code that adds and wakes a tile.

A tile is known by its number, which is its row in each array. Its *place* is its column and row
among the tiles of the grid. A hash table finds a tile by its place, but that is needed only to add
one: from then on its links lead straight to its neighbours. `compile/tile_layout.py` describes a
tile's cells, links and shape.

Tile 0 is always empty, and stands for every tile that does not exist. So the kernel can read all
eight neighbours without asking whether they are there.

Nothing here checks for room. Its callers do, and ask `TilePool` for more.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.compile.hash_table import COLUMN, ROW, Places, Table, slot_of
from cgp.compile.jit import compiled, helper
from cgp.compile.tile_layout import (
    ACROSS,
    ALL_LINKS,
    DOWN,
    END_ON_GRID,
    FIRST_ON_GRID,
    LENGTH,
    LENGTH_BEFORE,
    LINKS,
)
from cgp.engines.packed.axis import Axis, beside, start_of

TileCells = NDArray[np.uint32 | np.uint64]
"""[tile, plane * side + y]: a word for each row of cells, with as many bits as the side."""

TileNumbers = NDArray[np.int64]

NO_TILE = 0

# The counters.
TILE_END = 0  # the number that the next new tile will have
QUEUED = 1  # how many tiles are in the queue
ROUND = 2  # the number of the round that the queue is for, from 1 on
VISITS = 3  # how many visits there have been
COUNTERS = 4


class TileArrays(NamedTuple):
    """Everything that the compiled code of `packed` works on."""

    cells: TileCells
    links: NDArray[np.uint32]  # [tile, link]
    places: Places
    shapes: NDArray[np.uint8]  # [tile, axis, measure]
    queued_for: NDArray[np.int64]  # the last round for which each tile was queued
    queue: NDArray[np.uint32]  # the tiles that are awake
    table: Table
    counters: NDArray[np.int64]
    across: Axis
    down: Axis
    side: int
    halo: int


@helper
def has_room(arrays: TileArrays, tiles: int) -> bool:
    """Return whether so many more tiles could be added."""
    return bool(arrays.counters[TILE_END] + tiles < len(arrays.links))


@helper
def _linked_place(arrays: TileArrays, column: int, row: int, link: int) -> tuple[int, int, bool]:
    """Return the column and row to which a link leads, and whether a tile can be there."""
    other_column, has_column = beside(arrays.across, column, link % 3 - 1)
    other_row, has_row = beside(arrays.down, row, link // 3 - 1)
    return other_column, other_row, has_column and has_row


@helper
def _measure(axis: Axis, index: int, halo: int, measures: NDArray[np.uint8]) -> None:
    """Fill in a tile's shape along one axis. With no tile beside it, its halo there stays dead."""
    before, has_before = beside(axis, index, -1)
    _, has_after = beside(axis, index, 1)
    length = start_of(axis, index + 1) - start_of(axis, index)
    measures[LENGTH] = length
    measures[LENGTH_BEFORE] = start_of(axis, before + 1) - start_of(axis, before)
    measures[FIRST_ON_GRID] = 0 if has_before else halo
    measures[END_ON_GRID] = halo + length + (halo if has_after else 0)


@compiled
def tile_at(arrays: TileArrays, column: int, row: int) -> int:
    """Return the tile at this place. If there is none, add it and link it to its neighbours."""
    slot = slot_of(arrays.table, arrays.places, column, row)
    tile: int = arrays.table[slot]
    if tile != NO_TILE:
        return tile
    tile = int(arrays.counters[TILE_END])
    arrays.table[slot] = tile
    arrays.counters[TILE_END] += 1
    arrays.places[tile, COLUMN], arrays.places[tile, ROW] = column, row
    _measure(arrays.across, column, arrays.halo, arrays.shapes[tile, ACROSS])
    _measure(arrays.down, row, arrays.halo, arrays.shapes[tile, DOWN])
    for link in range(LINKS):
        other_column, other_row, is_possible = _linked_place(arrays, column, row, link)
        other = arrays.table[slot_of(arrays.table, arrays.places, other_column, other_row)]
        if other != NO_TILE and is_possible:
            link_back = LINKS - 1 - link
            arrays.links[tile, link], arrays.links[other, link_back] = other, tile
    return tile


@compiled
def add_tiles(arrays: TileArrays, places: Places) -> None:
    """Add the tiles at these places, in order."""
    for i in range(len(places)):
        tile_at(arrays, places[i, COLUMN], places[i, ROW])


@compiled
def add_neighbours(arrays: TileArrays, tile: int, link_mask: np.int64) -> None:
    """Add those neighbours of a tile that are in a link mask, are on the grid and are missing.

    Pass the mask as an `np.int64`, or numba would compile this again for each constant.
    """
    column, row = arrays.places[tile, COLUMN], arrays.places[tile, ROW]
    for link in range(LINKS):
        if (link_mask >> link) & 1 and arrays.links[tile, link] == NO_TILE:
            other_column, other_row, is_possible = _linked_place(arrays, column, row, link)
            if is_possible:
                tile_at(arrays, other_column, other_row)


@compiled
def wake_with_neighbours(arrays: TileArrays, tile: int) -> None:
    """Queue a tile that was changed from outside, and all its neighbours, which may be new."""
    add_neighbours(arrays, tile, np.int64(ALL_LINKS))
    next_round = arrays.counters[ROUND]
    for other in arrays.links[tile]:
        if other != NO_TILE and arrays.queued_for[other] != next_round:
            arrays.queue[arrays.counters[QUEUED]], arrays.queued_for[other] = other, next_round
            arrays.counters[QUEUED] += 1
