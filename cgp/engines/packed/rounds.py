"""The compiled loops of `packed`: visiting tiles, adding them, and converting to and from leaves.

Tile 0 is empty and stands for every tile that does not exist. A tile always has a neighbour
wherever the strip that the neighbour would take holds a cell.
"""

from typing import NamedTuple

import numpy as np

from cgp.compile.hash_table import Array, slot_of
from cgp.compile.jit import call, compiled, helper

SELF = 4  # among a tile's nine links
TILES, QUEUED, ROUND, VISITS = range(4)  # the counters
ENDLESS = 1 << 56  # tiles


class Axis(NamedTuple):
    """Along one axis, so many `tiles` share `span` cells evenly. If it is not `finite`, that
    pattern repeats for ever. A region has only `length` tiles of the world, from `first` on."""

    span: int
    tiles: int
    finite: bool
    joined: bool
    first: int = -2 * ENDLESS
    length: int = 4 * ENDLESS


class Tiling(NamedTuple):
    """Everything that the loops work on."""

    cells: Array  # [tile, plane * side + row]
    links: Array  # [tile, 9]
    places: Array  # [tile, (column, row)]
    shapes: Array  # [tile, 8], as `tile_kernel` describes
    queued_in: Array  # the last round in which each tile was queued
    queue: Array  # the tiles to visit next
    table: Array
    counters: Array
    across: Axis
    down: Axis
    side: int
    halo: int


@helper
def _start(axis: Axis, index: int) -> int:
    return index * axis.span // axis.tiles


@helper
def _index(axis: Axis, position: int) -> int:
    return ((position + 1) * axis.tiles - 1) // axis.span


@helper
def _has(axis: Axis, index: int) -> bool:
    if axis.finite and not 0 <= index < axis.tiles:
        return False
    return (
        0
        <= ((index - axis.first) % axis.tiles if axis.joined else index - axis.first)
        < axis.length
    )


@helper
def _beside(axis: Axis, index: int, step: int) -> tuple[int, bool]:
    """The next tile along, and whether there is one."""
    index = (index + step) % axis.tiles if axis.joined else index + step
    return index, _has(axis, index)


@helper
def _measure(axis: Axis, index: int, halo: int, shape: Array, which: int) -> None:
    before, has_before = _beside(axis, index, -1)
    length = _start(axis, index + 1) - _start(axis, index)
    shape[which] = length
    shape[2 + which] = _start(axis, before + 1) - _start(axis, before)
    shape[4 + 2 * which] = 0 if has_before else halo
    shape[5 + 2 * which] = halo + length + (halo if _beside(axis, index, 1)[1] else 0)


@compiled
def tile_at(tiling: Tiling, column: int, row: int) -> int:
    """The tile at this place. If it is new, it is linked to its neighbours. There must be room."""
    slot = slot_of(tiling.table, tiling.places, column, row)
    tile: int = tiling.table[slot]
    if tile:
        return tile
    tile = int(tiling.counters[TILES])
    tiling.table[slot] = tile
    tiling.counters[TILES] += 1
    tiling.places[tile, 0], tiling.places[tile, 1] = column, row
    _measure(tiling.across, column, tiling.halo, tiling.shapes[tile], 0)
    _measure(tiling.down, row, tiling.halo, tiling.shapes[tile], 1)
    for link in range(9):
        x, has_x = _beside(tiling.across, column, link % 3 - 1)
        y, has_y = _beside(tiling.down, row, link // 3 - 1)
        other = tiling.table[slot_of(tiling.table, tiling.places, x, y)]
        if other and has_x and has_y:
            tiling.links[tile, link], tiling.links[other, 8 - link] = other, tile
    return tile


@compiled
def add_neighbours(tiling: Tiling, tile: int, wanted: np.int64) -> None:
    """Make sure of the neighbours that have a bit in `wanted`."""
    for link in range(9):
        if wanted >> link & 1 and not tiling.links[tile, link]:
            x, has_x = _beside(tiling.across, tiling.places[tile, 0], link % 3 - 1)
            y, has_y = _beside(tiling.down, tiling.places[tile, 1], link // 3 - 1)
            if has_x and has_y:
                tile_at(tiling, x, y)


@helper
def _visit(tiling: Tiling, kernel: int, tile: int, output: int, generations: int) -> int:
    links, shape = tiling.links[tile].ctypes.data, tiling.shapes[tile].ctypes.data
    return call(kernel, (tiling.cells.ctypes.data, links, shape, output, generations))


@compiled
def run_rounds(
    tiling: Tiling,
    kernel: int,
    generations: int,
    rounds: int,
    visits: int,
    results: Array,
    woken: Array,
) -> int:
    """Step the queued tiles by `generations`, again and again, and return how often.

    It stops early after about so many visits, or when it could run out of room.
    """
    counters, queue, queued_in = tiling.counters, tiling.queue, tiling.queued_in
    cells, links = tiling.cells, tiling.links
    for done in range(rounds):
        count = counters[QUEUED]
        if count == 0:
            return rounds
        if visits <= 0 or count > len(results):
            return done
        visits -= count
        counters[VISITS] += count
        # All decide from the old cells before any is replaced.
        missing = 0
        for i in range(count):
            tile = queue[i]
            wake = _visit(tiling, kernel, tile, results[i].ctypes.data, generations)
            absent = 0
            for link in range(9):
                absent |= int(links[tile, link] == 0) << link
            woken[i, 0], woken[i, 1], woken[i, 2] = tile, wake, wake & absent
            missing += (wake & absent) != 0
        if counters[TILES] + 8 * missing >= len(links):
            return done
        if missing:
            for i in range(count):
                if woken[i, 2]:
                    add_neighbours(tiling, woken[i, 0], np.int64(woken[i, 2]))
        now = counters[ROUND] = counters[ROUND] + 1
        queued_in[0] = now
        queued = 0
        for i in range(count):
            tile, wake = woken[i, 0], woken[i, 1]
            if wake:
                for word in range(cells.shape[1]):
                    cells[tile, word] = results[i, word]
                for link in range(9):  # without branches, which could not be predicted
                    other = links[tile, link] * (wake >> link & 1)
                    queue[queued] = other
                    queued += queued_in[other] != now
                    queued_in[other] = now
        counters[QUEUED] = queued
    return rounds


@compiled
def look_ahead(tiling: Tiling, kernel: int, generations: int, tiles: Array, results: Array) -> None:
    """Work out what these tiles will be, without changing them."""
    for i in range(len(tiles)):
        _visit(tiling, kernel, tiles[i], results[i].ctypes.data, generations)


@compiled
def add_tiles(tiling: Tiling, places: Array) -> None:
    """Add the tiles at these places, in order."""
    for i in range(len(places)):
        tile_at(tiling, places[i, 0], places[i, 1])


@compiled
def replace(tiling: Tiling, places: Array, cells: Array, first: int) -> int:
    """Give the tiles at these places these cells, from `first` on, while there is room; and wake
    those that this bears on. Returns the index of the first that is left."""
    for i in range(first, len(places)):
        if tiling.counters[TILES] + 9 >= len(tiling.links):
            return i
        tile, changed = tile_at(tiling, places[i, 0], places[i, 1]), False
        for word in range(cells.shape[1]):
            changed |= tiling.cells[tile, word] != cells[i, word]
            tiling.cells[tile, word] = cells[i, word]
        if changed:
            _wake_round(tiling, tile)
    return len(places)


@compiled
def set_cells(tiling: Tiling, edits: Array, first: int) -> int:
    """The same for single cells, each a row of x, y and a state."""
    for i in range(first, len(edits)):
        if tiling.counters[TILES] + 9 >= len(tiling.links):
            return i
        x, y, state = edits[i, 0], edits[i, 1], edits[i, 2]
        column, row = _index(tiling.across, x), _index(tiling.down, y)
        tile, line = tile_at(tiling, column, row), tiling.halo + y - _start(tiling.down, row)
        bit = 1 << tiling.halo + x - _start(tiling.across, column)
        for plane in range(tiling.cells.shape[1] // tiling.side):
            others = np.int64(tiling.cells[tile, plane * tiling.side + line]) & ~bit
            tiling.cells[tile, plane * tiling.side + line] = others | bit * (state >> plane & 1)
        _wake_round(tiling, tile)
    return len(edits)


@compiled
def _wake_round(tiling: Tiling, tile: int) -> None:
    add_neighbours(tiling, tile, np.int64(511))
    now = tiling.counters[ROUND]
    for other in tiling.links[tile]:
        if other and tiling.queued_in[other] != now:
            tiling.queue[tiling.counters[QUEUED]], tiling.queued_in[other] = other, now
            tiling.counters[QUEUED] += 1


@compiled
def add_leaves(
    tiling: Tiling, xs: Array, ys: Array, nodes: Array, leaves: Array, first: int
) -> int:
    """Copy in the leaves whose corners are at xs and ys, from `first` on, while there is room.

    Returns the index of the first that is left.
    """
    across, down, halo, side = tiling.across, tiling.down, tiling.halo, tiling.side
    for i in range(first, len(nodes)):
        if tiling.counters[TILES] + 200 >= len(tiling.links):
            return i
        x, y, leaf = xs[i], ys[i], leaves[nodes[i]]
        for row in range(_index(down, y), _index(down, y + 31) + 1):
            top, bottom = _start(down, row), _start(down, row + 1)
            for column in range(_index(across, x), _index(across, x + 31) + 1):
                if not (_has(across, column) and _has(down, row)):
                    continue
                left, right = _start(across, column), _start(across, column + 1)
                dropped, kept = max(left - x, 0), min(right - x, 32)
                tile = 0
                for plane in range(len(leaf)):
                    for line in range(max(top, y), min(bottom, y + 32)):
                        bits = (leaf[plane, line - y] & (1 << kept) - 1) >> dropped
                        if bits and not tile:
                            tile = tile_at(tiling, column, row)
                            add_neighbours(tiling, tile, np.int64(511))
                        tiling.cells[tile, plane * side + halo + line - top] |= bits << halo + max(
                            x - left, 0
                        )
    return len(nodes)


@compiled
def to_leaves(
    tiling: Tiling, tiles: Array, cells: Array, table: Array, places: Array, leaves: Array
) -> int:
    """Copy the `cells` of these tiles into leaves, numbered from 1; return the next number, or
    0 if there are more than `leaves` has room for."""
    count, halo, side = 1, tiling.halo, tiling.side
    for i in range(len(tiles)):
        left = _start(tiling.across, tiling.places[tiles[i], 0])
        top = _start(tiling.down, tiling.places[tiles[i], 1])
        right, bottom = left + tiling.shapes[tiles[i], 0], top + tiling.shapes[tiles[i], 1]
        for row in range(top >> 5, (bottom - 1 >> 5) + 1):
            for column in range(left >> 5, (right - 1 >> 5) + 1):
                dropped, raised = halo + max(column * 32 - left, 0), max(left - column * 32, 0)
                leaf = 0
                for plane in range(leaves.shape[1]):
                    for line in range(max(top, row * 32), min(bottom, row * 32 + 32)):
                        word = np.int64(cells[i, plane * side + halo + line - top])
                        bits = word >> dropped << raised & 0xFFFFFFFF
                        if bits and not leaf:
                            slot = slot_of(table, places, column, row)
                            if not table[slot]:
                                if count == len(leaves):
                                    return 0
                                table[slot], places[count, 0], places[count, 1] = count, column, row
                                count += 1
                            leaf = table[slot]
                        leaves[leaf, plane, line & 31] |= bits
    return count
