"""Unbounded space, as a hash table of bricks of 4x4x4 places. Only bricks with cells are kept."""

from typing import Any, NamedTuple

import numpy as np

from cgp.compile.jit import also_compiled, compiled, helper
from cgp.dna.lattice import CellTable, box_index, position_at

PLACES = 64
CHANGED = 1  # a place holds twice its kind, plus this during the step that writes it

also_compiled(box_index, position_at)


class Bricks(NamedTuple):
    """Brick 0 is always empty, and stands for all those that are missing."""

    index: Any  # by hash: a brick's number, or 0
    corners: Any  # by number: where it is, counted in bricks
    places: Any  # by number * PLACES + spot
    used: Any  # how many numbers are taken, as an array of one


@compiled
def new_bricks(capacity: int, like: Any) -> Bricks:
    """Room for a power of two of bricks, whose places have the type of an array."""
    places = np.empty(capacity * PLACES, like.dtype)  # memory is not taken until it is written
    places[:PLACES] = 0
    corners = np.empty((capacity, 3), np.int64)
    return Bricks(np.zeros(2 * capacity, np.uint32), corners, places, np.ones(1, np.int64))


def copy_of(bricks: Bricks) -> Bricks:
    """Independent bricks with the same cells. The unused places still take no memory."""
    places, end = np.empty_like(bricks.places), bricks.used[0] * PLACES
    places[:end] = bricks.places[:end]
    return Bricks(bricks.index.copy(), bricks.corners.copy(), places, bricks.used.copy())


@helper
def _slot(bricks: Bricks, a: int, b: int, c: int) -> int:
    """Where a brick is in the index, or else where it would go."""
    index, corners = bricks.index, bricks.corners
    slot = (a * 0x2545F4914F6CDD1D + b * 0x5851F42D4C957F2D + c * 0x369DEA0F31A53F85) >> 34
    while True:
        slot &= len(index) - 1
        n = index[slot]
        if n == 0 or (corners[n, 0] == a and corners[n, 1] == b and corners[n, 2] == c):
            return slot
        slot += 1


@helper
def brick_start(bricks: Bricks, a: int, b: int, c: int) -> Any:
    """Where a brick's places begin."""
    return np.int64(bricks.index[_slot(bricks, a, b, c)]) * PLACES


@helper
def spot_of(i: int, j: int, k: int) -> int:
    """Where a box index is within its brick."""
    return i & 3 | (j & 3) << 2 | (k & 3) << 4


@helper
def place_of(bricks: Bricks, x: int, y: int, z: int) -> Any:
    """Where a position is in `places`."""
    i, j, k = box_index(x, y, z)
    return brick_start(bricks, i >> 2, j >> 2, k >> 2) + spot_of(i, j, k)


@helper
def _add_brick(bricks: Bricks, a: int, b: int, c: int) -> Any:
    number = bricks.used[0]
    bricks.used[0] += 1
    bricks.index[_slot(bricks, a, b, c)] = number
    bricks.corners[number, 0], bricks.corners[number, 1], bricks.corners[number, 2] = a, b, c
    for spot in range(PLACES):
        bricks.places[number * PLACES + spot] = 0
    return number * PLACES


@helper
def _is_occupied(bricks: Bricks, number: int) -> bool:
    held = 0
    for spot in range(PLACES):
        held |= bricks.places[number * PLACES + spot]
    return held != 0


@compiled
def _repacked(old: Bricks) -> Bricks:
    """The same cells without the bricks that have emptied, and with as much room again."""
    occupied, capacity = 0, 16
    for number in range(old.used[0]):
        occupied += _is_occupied(old, number)
    while capacity < 2 * occupied:
        capacity *= 2
    new = new_bricks(capacity, old.places)
    for n in range(old.used[0]):
        if _is_occupied(old, n):
            start = _add_brick(new, old.corners[n, 0], old.corners[n, 1], old.corners[n, 2])
            for spot in range(PLACES):
                new.places[start + spot] = old.places[n * PLACES + spot]
    return new


@helper
def _write_until_full(bricks: Bricks, changes: CellTable, first: Any, census: Any) -> Any:
    for n in range(first, len(changes)):
        x, y, z, kind = changes[n, 0], changes[n, 1], changes[n, 2], changes[n, 3]
        place = place_of(bricks, x, y, z)
        if place < PLACES:
            if bricks.used[0] == len(bricks.corners):
                return n
            i, j, k = box_index(x, y, z)
            place += _add_brick(bricks, i >> 2, j >> 2, k >> 2)
        census[bricks.places[place] >> 1] -= 1
        census[kind] += 1
        bricks.places[place] = 2 * kind + CHANGED
    return len(changes)


@compiled
def written(bricks: Bricks, changes: CellTable, census: Any) -> Bricks:
    """The bricks with the changes made and marked. `census` counts each kind."""
    done = np.int64(0)
    while True:
        done = _write_until_full(bricks, changes, done, census)
        if done == len(changes):
            return bricks
        bricks = _repacked(bricks)


@compiled
def kind_at(bricks: Bricks, x: int, y: int, z: int) -> Any:
    """What is at a position."""
    return bricks.places[place_of(bricks, x, y, z)] >> 1


@compiled
def cells_in(bricks: Bricks, population: int) -> CellTable:
    """Every cell, in no order."""
    rows, count = np.empty((population, 4), np.int64), 0
    for place in range(bricks.used[0] * PLACES):
        if bricks.places[place]:
            n, spot = place // PLACES, place % PLACES
            rows[count, 0], rows[count, 1], rows[count, 2] = position_at(
                4 * bricks.corners[n, 0] + (spot & 3),
                4 * bricks.corners[n, 1] + (spot >> 2 & 3),
                4 * bricks.corners[n, 2] + (spot >> 4),
            )
            rows[count, 3] = bricks.places[place] >> 1
            count += 1
    return rows
