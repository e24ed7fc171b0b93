"""Compiled code that copies cells into the tiles of `packed`, and out of them.

A `Pattern` holds its cells in leaves of 32x32, which do not line up with tiles. So a copy goes over
each leaf and tile that overlap, and moves the rows that they share, shifted. All positions here
count from the corner of the tile at (0, 0).

A function that can add tiles works through its items from `first` on, for as long as there is room,
and returns the index of the first that is left. `TilePool.fill` calls it until none is.
"""

import numpy as np
from numpy.typing import NDArray

from cgp.compile.hash_table import COLUMN, ROW, Places, Table, slot_of
from cgp.compile.jit import compiled
from cgp.compile.tile_layout import ACROSS, ALL_LINKS, DOWN, LENGTH, LINKS
from cgp.core.leaves import SIDE, SIDE_BITS, Leaves
from cgp.engines.packed.axis import index_at, is_held, start_of
from cgp.engines.packed.tile_arrays import (
    NO_TILE,
    TileArrays,
    TileCells,
    TileNumbers,
    add_neighbours,
    has_room,
    tile_at,
    wake_with_neighbours,
)

Positions = NDArray[np.int64]

X, Y, STATE = range(3)  # the fields of an edit
EDIT_FIELDS = 3

NO_ROOM = 0

_ROOM_FOR_A_LEAF = 200  # far more tiles than one leaf can touch, with their neighbours
_LEAF_ROW = (1 << SIDE) - 1  # the bits of one row of a leaf


@compiled
def replace_tiles(arrays: TileArrays, places: Places, cells: TileCells, first: int) -> int:
    """Give these cells to the tiles at these places, and wake those that see a change."""
    for i in range(first, len(places)):
        if not has_room(arrays, LINKS):
            return i
        tile, changed = tile_at(arrays, places[i, COLUMN], places[i, ROW]), False
        for word in range(cells.shape[1]):
            changed |= arrays.cells[tile, word] != cells[i, word]
            arrays.cells[tile, word] = cells[i, word]
        if changed:
            wake_with_neighbours(arrays, tile)
    return len(places)


@compiled
def set_cells(arrays: TileArrays, edits: NDArray[np.int64], first: int) -> int:
    """Set single cells, each given by a row of X, Y and STATE, and wake the tiles round them."""
    for i in range(first, len(edits)):
        if not has_room(arrays, LINKS):
            return i
        x, y, state = edits[i, X], edits[i, Y], edits[i, STATE]
        column, row = index_at(arrays.across, x), index_at(arrays.down, y)
        tile = tile_at(arrays, column, row)
        x_in_tile = arrays.halo + x - start_of(arrays.across, column)
        y_in_tile = arrays.halo + y - start_of(arrays.down, row)
        for plane in range(arrays.cells.shape[1] // arrays.side):
            word = plane * arrays.side + y_in_tile
            other_cells = np.int64(arrays.cells[tile, word]) & ~(1 << x_in_tile)
            arrays.cells[tile, word] = other_cells | (((state >> plane) & 1) << x_in_tile)
        wake_with_neighbours(arrays, tile)
    return len(edits)


@compiled
def from_leaves(
    arrays: TileArrays,
    lefts: Positions,
    tops: Positions,
    numbers: NDArray[np.int32],
    leaves: Leaves,
    first: int,
) -> int:
    """Add the cells of each `leaves[numbers[i]]`, whose corner is at `(lefts[i], tops[i])`.

    Cells outside the tiles that are held are left out. No tile is woken.
    """
    across, down, halo, side = arrays.across, arrays.down, arrays.halo, arrays.side
    for i in range(first, len(numbers)):
        if not has_room(arrays, _ROOM_FOR_A_LEAF):
            return i
        leaf_x, leaf_y, leaf = lefts[i], tops[i], leaves[numbers[i]]
        for row in range(index_at(down, leaf_y), index_at(down, leaf_y + SIDE - 1) + 1):
            top, bottom = start_of(down, row), start_of(down, row + 1)
            for column in range(index_at(across, leaf_x), index_at(across, leaf_x + SIDE - 1) + 1):
                if not (is_held(across, column) and is_held(down, row)):
                    continue
                left, right = start_of(across, column), start_of(across, column + 1)
                # The columns that they share start at these bits, and end at this bit of the leaf.
                start_in_leaf, start_in_tile = max(left - leaf_x, 0), halo + max(leaf_x - left, 0)
                end_in_leaf = min(right - leaf_x, SIDE)
                tile = NO_TILE  # until there is a cell for it, and only zeros are written there
                for plane in range(len(leaf)):
                    for y in range(max(top, leaf_y), min(bottom, leaf_y + SIDE)):
                        bits = (leaf[plane, y - leaf_y] & ((1 << end_in_leaf) - 1)) >> start_in_leaf
                        if bits and tile == NO_TILE:
                            tile = tile_at(arrays, column, row)
                            add_neighbours(arrays, tile, np.int64(ALL_LINKS))
                        arrays.cells[tile, plane * side + halo + y - top] |= bits << start_in_tile
    return len(numbers)


@compiled
def to_leaves(
    arrays: TileArrays,
    tiles: TileNumbers,
    cells: TileCells,
    table: Table,
    places: Places,
    leaves: Leaves,
) -> int:
    """Copy `cells`, which has a row for each of these tiles, into leaves numbered from 1.

    Returns the number after the last leaf, or NO_ROOM if there are too many for `leaves`.

    Args:
        table, places, leaves: Empty, to be filled. A leaf's place counts in leaves, not in tiles.
    """
    end, halo, side = 1, arrays.halo, arrays.side
    for i in range(len(tiles)):
        left = start_of(arrays.across, arrays.places[tiles[i], COLUMN])
        top = start_of(arrays.down, arrays.places[tiles[i], ROW])
        right = left + arrays.shapes[tiles[i], ACROSS, LENGTH]
        bottom = top + arrays.shapes[tiles[i], DOWN, LENGTH]
        for row in range(top >> SIDE_BITS, ((bottom - 1) >> SIDE_BITS) + 1):
            for column in range(left >> SIDE_BITS, ((right - 1) >> SIDE_BITS) + 1):
                leaf_x, leaf_y = column * SIDE, row * SIDE
                start_in_leaf, start_in_tile = max(left - leaf_x, 0), halo + max(leaf_x - left, 0)
                leaf = 0  # until there is a cell for it, and only zeros are written there
                for plane in range(leaves.shape[1]):
                    for y in range(max(top, leaf_y), min(bottom, leaf_y + SIDE)):
                        word = np.int64(cells[i, plane * side + halo + y - top])
                        bits = ((word >> start_in_tile) << start_in_leaf) & _LEAF_ROW
                        if bits and not leaf:
                            slot = slot_of(table, places, column, row)
                            if not table[slot]:
                                if end == len(leaves):
                                    return NO_ROOM
                                table[slot] = end
                                places[end, COLUMN], places[end, ROW] = column, row
                                end += 1
                            leaf = table[slot]
                        leaves[leaf, plane, y & (SIDE - 1)] |= bits
    return end
