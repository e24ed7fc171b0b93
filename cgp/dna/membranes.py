"""Finds the spaces that connected bodies of cells enclose, and the pores that lead into them.

Each body is judged alone. A ball of radius 0, 1, 2 or 3 is rolled through the space round it.
Wherever the ball fits but cannot get out, there is a membrane: a closed one if the ball was a
single place. Otherwise the inside and the outside are grown until they meet, and each separate
patch where they do is a pore. If those patches are over a quarter of its surface, the body is
only a cage.

The ball is never drawn. A place's *clearance* is its distance from the nearest cell, and the ball's
centre can be wherever that is greater than its radius. Each connected patch of such places is a
*region*, and each region but the outside is a *chamber*. All of this is flood fills, in a dense box
round the body.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import compiled, helper
from cgp.dna.lattice import (
    KIND,
    OFFSETS,
    PORTS,
    CellTable,
    Position,
    X,
    Y,
    Z,
    box_index,
    neighbours,
    position_at,
)
from cgp.dna.runners.bricks import Bricks, bricks_for, place_of, written, zero
from cgp.dna.world import World
from cgp.support import ctrl_c
from cgp.support.errors import LimitError

WIDEST_PORE = 3  # as a radius, in places
MAX_BOX = 1 << 26

Marks = NDArray[np.int32]  # a number for each place of a box, or 0 where it has none
Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_MARGIN = WIDEST_PORE + 2  # round a body, so that the widest ball can roll all round it
_WALL, _OUTSIDE = 0, 1  # regions; the box's first place is outside, so that is numbered first
_IN_A_CELL = 1  # the clearance there; it is 1 more for each step away
_WALL_FOR_EACH_OPENING = 3  # so openings are at most a quarter of the surface
_OFFSETS = np.array(OFFSETS)
# By 2 * (k % 2) + j % 2, then by port: the way to a neighbour, in box indices.
_BOX_STEPS = np.array(
    [
        [np.subtract(box_index(*near), (0, j, k)) for near in neighbours(position_at(0, j, k))]
        for k in (0, 1)
        for j in (0, 1)
    ]
)


class Membrane(NamedTuple):
    """An enclosed space.

    Attributes:
        volume: The places in it.
        pores: The openings that lead out of it. With none, it is closed.
        cells: The size of the body round it.
        inside: One of its places that is farthest from the wall.
    """

    volume: int
    pores: int
    cells: int
    inside: Position

    def __str__(self) -> str:
        walls = {0: "closed", 1: "1 pore"}.get(self.pores, f"{self.pores} pores")
        places = "places" if self.volume > 1 else "place"
        return f"{self.cells:,} cells round {self.volume:,} {places}, {walls}"


class _Box(NamedTuple):
    """Space round one body, flattened. Its faces are far outside, so they may wrap round."""

    steps: Numbers  # by parity, then by port: what to add to a place, to reach that neighbour
    parity: NDArray[np.uint8]  # by place: 2 * (k % 2) + j % 2
    queue: NDArray[np.int32]  # of places, for whichever flood fill is running
    cancelled: Mask  # an array of one flag; once it is set, the loops end early


def membranes(world: World) -> list[Membrane]:
    """Return every space that a connected body of the world's cells encloses, the largest first.

    Raises:
        LimitError: The box round a body has more than `MAX_BOX` places.
    """
    rows = world.rows()
    places, ends = ctrl_c.calculate(lambda: _bodies(rows, bricks_for(0, kinds=2)), len(rows))
    spans = zip([0, *ends.tolist()], ends.tolist(), strict=False)
    # It takes twelve cells to enclose one place.
    bodies = (places[start:end] for start, end in spans if end - start >= PORTS)
    return sorted((each for body in bodies for each in _membranes_of(body)), reverse=True)


@compiled
def _bodies(rows: CellTable, space: Bricks) -> tuple[Numbers, Numbers]:
    """Return the positions, with those of each connected body together; and where each body ends.

    `space` is empty bricks to work in.
    """
    ones = rows.copy()
    ones[:, KIND] = 1
    unvisited = written(space, ones, np.zeros(2, np.int64))
    found, ends = np.empty((len(rows), 3), np.int64), np.empty(len(rows), np.int64)
    count = done = bodies = 0
    for n in range(len(rows)):
        count = _visit(unvisited, rows[n, X], rows[n, Y], rows[n, Z], found, count)
        if count == done:  # this cell is in a body that has been found
            continue
        while done < count:
            x, y, z = found[done, X], found[done, Y], found[done, Z]
            for step in _OFFSETS[z & 1]:
                count = _visit(unvisited, x + step[X], y + step[Y], z + step[Z], found, count)
            done += 1
        ends[bodies] = count
        bodies += 1
        if done == len(rows):
            break
    return found, ends[:bodies]


@helper
def _visit(unvisited: Bricks, x: int, y: int, z: int, found: Numbers, count: int) -> int:
    """Add a position to the `count` found, if it has an unvisited cell. Return the new count."""
    place = place_of(unvisited, x, y, z)
    if not unvisited.places[place]:
        return count
    unvisited.places[place] = 0
    found[count, X], found[count, Y], found[count, Z] = x, y, z
    return count + 1


def _membranes_of(body: Numbers) -> list[Membrane]:
    indices = np.array(box_index(*body.T))
    corner = indices.min(axis=1) - _MARGIN & ~1  # even, so that parities are kept
    across, down, deep = (indices.max(axis=1) + _MARGIN + 1 - corner).tolist()
    if across * down * deep > MAX_BOX:
        raise LimitError(f"The box round a body has more than {MAX_BOX:,} places to examine.")
    strides = np.array([1, across, across * down])
    parity = (np.arange(deep)[:, None] % 2 * 2 + np.arange(down) % 2).astype(np.uint8)
    box = _Box(
        _BOX_STEPS @ strides,
        parity.repeat(across),
        np.empty(parity.size * across, np.int32),
        np.zeros(1, bool),
    )
    walls = strides @ (indices - corner[:, None])
    try:
        chambers = ctrl_c.calculate(lambda: _chambers(box, walls), len(box.parity))
    finally:
        box.cancelled[0] = True  # after Ctrl-C, a large box is still being searched
    found = []
    for volume, pores, place in chambers:
        i, j, k = (np.unravel_index(place, (deep, down, across))[::-1] + corner).tolist()
        found.append(Membrane(volume, pores, len(body), position_at(i, j, k)))
    return found


@helper
def _flood(box: _Box, marks: Marks, passable: Mask, seeds: int, increment: int) -> None:
    """Fill outward, breadth first, from the first `seeds` places of the queue.

    Each passable place with no mark gets that of the place that reached it, plus `increment`.
    """
    done, count = 0, seeds
    while done < count and not box.cancelled[0]:
        place = box.queue[done]
        for port in range(PORTS):
            near = place + box.steps[box.parity[place], port]
            if 0 <= near < len(marks) and passable[near] and not marks[near]:
                marks[near], box.queue[count] = marks[place] + increment, near
                count += 1
        done += 1


@compiled
def _patches(box: _Box, passable: Mask) -> tuple[Marks, list[int]]:
    """Number the connected patches from 1. Return the numbers by place, and a place of each."""
    marks, firsts = np.zeros(len(passable), np.int32), [0]
    for place in range(len(marks)):
        if passable[place] and not marks[place] and not box.cancelled[0]:
            marks[place], box.queue[0] = len(firsts), place
            firsts.append(place)
            _flood(box, marks, passable, zero() + 1, zero())
    return marks, firsts


@compiled
def _chambers(box: _Box, body: Numbers) -> list[tuple[int, int, int]]:
    """Return the volume, the number of pores and the deepest place of each enclosed space."""
    size = len(box.parity)
    clearance = np.zeros(size, np.int32)
    for n, place in enumerate(body):
        clearance[place], box.queue[n] = _IN_A_CELL, place
    _flood(box, clearance, np.ones(size, np.bool_), len(body), zero() + 1)

    found = []
    taken = np.zeros(size, np.bool_)  # by the chambers that a smaller ball has found
    for radius in range(WIDEST_PORE + 1):
        region, deepest = _patches(box, clearance > _IN_A_CELL + radius)
        new = [n for n in range(_OUTSIDE + 1, len(deepest)) if not taken[deepest[n]]]
        if box.cancelled[0]:
            break
        if not new:
            continue
        _grow_regions(box, region, clearance)

        # By region: its places, and how often they touch the wall and another region.
        volumes, walled, exposed = np.zeros((3, len(deepest)), np.int64)
        mouth = np.zeros(size, np.int32)  # the clearance, where a chamber meets another region
        for place in range(size):
            n = region[place]
            if n > _OUTSIDE and not taken[place]:
                volumes[n], taken[place] = volumes[n] + 1, True
                if clearance[place] > clearance[deepest[n]]:
                    deepest[n] = place
                for step in box.steps[box.parity[place]]:
                    beyond = region[(place + step) % size]
                    if beyond == _WALL:
                        walled[n] += 1
                    elif beyond != n:
                        exposed[n], mouth[place] = exposed[n] + 1, clearance[place]
        pores = _count_pores(box, mouth, region, len(deepest))
        for n in new:
            if _WALL_FOR_EACH_OPENING * exposed[n] <= walled[n]:
                found.append((volumes[n], pores[n], deepest[n]))
    return found


@compiled
def _grow_regions(box: _Box, region: Marks, clearance: Marks) -> None:
    """Grow the regions in which the ball's centre can be, until they fill all the space."""
    seeds = zero()
    for outside in (False, True):  # the inside goes first, so that it wins a pore's own places
        for place in range(len(region)):
            if region[place] != _WALL and (region[place] == _OUTSIDE) == outside:
                box.queue[seeds] = place
                seeds += 1
    _flood(box, region, clearance > _IN_A_CELL, seeds, zero())


@compiled
def _count_pores(box: _Box, mouth: Marks, region: Marks, regions: int) -> Numbers:
    """Return each region's number of pores, which are the separate patches of its mouth.

    Wide pores can join up round a thin wall. So they are also counted with more and more of their
    rims left out, and the highest count is taken.
    """
    most = np.zeros(regions, np.int64)
    for rim in range(_IN_A_CELL, mouth.max()):
        patch, _ = _patches(box, mouth > rim)
        pores, counted = np.zeros(regions, np.int64), set()
        for place in np.flatnonzero(patch):
            if (patch[place], region[place]) not in counted:
                counted.add((patch[place], region[place]))
                pores[region[place]] += 1
        most = np.maximum(most, pores)
    return most
