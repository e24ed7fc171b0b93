"""Finds the spaces that connected bodies of cells enclose, and the pores that lead into them.

Each body is judged alone. A ball of radius 0, 1, 2 or 3 is rolled through the space round it.
Wherever the ball fits but cannot get out, there is a membrane: a closed one if the ball was a
single place. Otherwise the inside and the outside are grown until they meet, and each separate
patch where they do is a pore. If those patches are over a quarter of its surface, the body is
only a cage.
"""

from typing import Any, NamedTuple

import numpy as np

from cgp.compile.jit import compiled, helper
from cgp.dna.lattice import OFFSETS, PORTS, CellTable, Position, box_index, neighbours, position_at
from cgp.dna.runners.bricks import new_bricks, place_of, written
from cgp.dna.world import World
from cgp.support import ctrl_c
from cgp.support.errors import LimitError

WIDEST_PORE = 3  # as a radius, in places
MAX_BOX = 1 << 26

_MARGIN = WIDEST_PORE + 2
_OUTSIDE = 1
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
        walls = f"{self.pores} pore{'s' * (self.pores > 1)}" if self.pores else "closed"
        return f"{self.cells:,} cells round {self.volume:,} place{'s' * (self.volume > 1)}, {walls}"


class _Box(NamedTuple):
    """Space round one body, flattened. Its faces are far outside, so they may wrap round."""

    steps: Any  # by parity, then by port
    parity: Any  # by place
    queue: Any
    cancelled: Any  # an array of one flag; once it is set, the loops end early


def membranes(world: World) -> list[Membrane]:
    """Every enclosed space, the largest first."""
    rows = world.rows()
    places, ends = ctrl_c.calculate(lambda: _bodies(rows), len(rows))
    spans = zip([0, *ends.tolist()], ends.tolist(), strict=False)
    bodies = (places[start:end] for start, end in spans if end - start >= PORTS)
    return sorted((each for body in bodies for each in _membranes_of(body)), reverse=True)


@compiled
def _bodies(rows: CellTable) -> tuple[CellTable, Any]:
    """The positions, with those of each connected body together; and where each body ends."""
    ones = rows.copy()
    ones[:, 3] = 1
    unvisited = written(new_bricks(16, np.empty(0, np.uint8)), ones, np.zeros(2, np.int64))
    found, ends = np.empty((len(rows), 3), np.int64), np.empty(len(rows), np.int64)
    count = done = bodies = 0
    for n in range(len(rows)):
        count = _visit(unvisited, rows[n, 0], rows[n, 1], rows[n, 2], found, count)
        ends[bodies] = count
        while done < count:
            x, y, z = found[done, 0], found[done, 1], found[done, 2]
            for step in _OFFSETS[z & 1]:
                count = _visit(unvisited, x + step[0], y + step[1], z + step[2], found, count)
            done += 1
            ends[bodies] = count
            bodies += done == count
        if done == len(rows):
            break
    return found, ends[:bodies]


@helper
def _visit(unvisited: Any, x: int, y: int, z: int, found: CellTable, count: Any) -> Any:
    place = place_of(unvisited, x, y, z)
    if not unvisited.places[place]:
        return count
    unvisited.places[place] = 0
    found[count, 0], found[count, 1], found[count, 2] = x, y, z
    return count + 1


def _membranes_of(body: CellTable) -> list[Membrane]:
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
def _spread(box: _Box, marks: Any, passable: Any, seeds: Any, increment: Any) -> None:
    """Breadth first from the head of the queue, give each unmarked place its finder's mark."""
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
def _patches(box: _Box, passable: Any) -> tuple[Any, Any]:
    """Number the connected patches from 1. Return the numbers by place, and a place of each."""
    marks, firsts = np.zeros(len(passable), np.int32), [0]
    for place in range(len(marks)):
        if passable[place] and not marks[place] and not box.cancelled[0]:
            marks[place], box.queue[0] = len(firsts), place
            firsts.append(place)
            _spread(box, marks, passable, np.int64(1), np.int64(0))
    return marks, firsts


@compiled
def _chambers(box: _Box, body: Any) -> list[tuple[int, int, int]]:
    """The volume, the pores and a place of each."""
    size = len(box.parity)
    clearance = np.zeros(size, np.int32)  # 1 more than the steps to the nearest cell
    for n, place in enumerate(body):
        clearance[place], box.queue[n] = 1, place
    _spread(box, clearance, np.ones(size, np.bool_), len(body), np.int64(1))
    found, taken = [], np.zeros(size, np.bool_)
    for radius in range(WIDEST_PORE + 1):
        region, firsts = _patches(box, clearance > radius + 1)
        new = [n for n in range(_OUTSIDE + 1, len(firsts)) if not taken[firsts[n]]]
        if box.cancelled[0]:
            break
        if not new:
            continue
        seeds = 0
        for outside in (False, True):  # the inside goes first, so that it wins a pore's own places
            for place in range(size):
                if region[place] and (region[place] == _OUTSIDE) == outside:
                    box.queue[seeds] = place
                    seeds += 1
        _spread(box, region, clearance > 1, seeds, np.int64(0))
        volumes, walled, exposed = np.zeros((3, len(firsts)), np.int64)
        mouth = np.zeros(size, np.int32)  # the clearance, where a chamber meets another region
        for place in range(size):
            n = region[place]
            if n > _OUTSIDE and not taken[place]:
                volumes[n], taken[place] = volumes[n] + 1, True
                if clearance[place] > clearance[firsts[n]]:
                    firsts[n] = place
                for step in box.steps[box.parity[place]]:
                    beyond = region[(place + step) % size]
                    walled[n] += beyond == 0
                    if 0 < beyond != n:
                        exposed[n], mouth[place] = exposed[n] + 1, clearance[place]
        pores = _count_pores(box, mouth, region, len(firsts))
        for n in new:
            if 3 * exposed[n] <= walled[n]:
                found.append((volumes[n], pores[n], firsts[n]))
    return found


@compiled
def _count_pores(box: _Box, mouth: Any, region: Any, regions: int) -> Any:
    """Wide pores can join up round a thin wall, so they are also counted without their rims."""
    most = np.zeros(regions, np.int64)
    for rim in range(1, mouth.max()):
        patch, _ = _patches(box, mouth > rim)
        pores, counted = np.zeros(regions, np.int64), set()
        for place in np.flatnonzero(patch):
            if (patch[place], region[place]) not in counted:
                counted.add((patch[place], region[place]))
                pores[region[place]] += 1
        most = np.maximum(most, pores)
    return most
