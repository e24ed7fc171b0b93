"""Leaves: squares of 32x32 cells as bit planes, held many to an array.

A state takes up to eight bits. Bit *plane* p of a square holds bit p of each cell's state, with a
32-bit word for each row. So Life needs one plane, and a bit for each cell.

`leaves[n, p, y]` is row y of plane p of leaf n. Bit x of that word, from the lowest, is column x.
"""

import numpy as np
from numpy.typing import NDArray

SIDE = 32
SIDE_BITS = 5

Leaves = NDArray[np.uint32]
States = NDArray[np.uint8]  # a byte for each cell
Integers = NDArray[np.int64]
"""Positions and counts. Where those could overflow, the array holds Python integers as objects
instead. The same arithmetic works on both, so the type does not tell them apart."""


def planes_for(highest_state: int) -> int:
    """Return how many bit planes hold the states up to this one."""
    return max(1, highest_state.bit_length())


def plane_of(states: States, plane: int) -> States:
    """Return one bit of each state, as 0 or 1."""
    return states >> np.uint8(plane) & np.uint8(1)


def blank(count: int, planes: int) -> Leaves:
    """Return `count` empty leaves."""
    return np.zeros((count, planes, SIDE), np.uint32)


def with_planes(leaves: Leaves, planes: int) -> Leaves:
    """Return these leaves with empty planes added, if need be, to make at least `planes`."""
    missing = planes - leaves.shape[1]
    return np.concatenate([leaves, blank(len(leaves), missing)], axis=1) if missing > 0 else leaves


def occupied(leaves: Leaves) -> Leaves:
    """Return leaves of one plane, which is set wherever the state is not 0."""
    if leaves.shape[1] == 1:
        return leaves
    either: Leaves = np.bitwise_or.reduce(leaves, axis=1, keepdims=True)
    return either


def pack(states: States) -> Leaves:
    """Cut an array of states, whose sides are multiples of 32, into leaves in reading order."""
    rows, columns = (side // SIDE for side in states.shape)
    planes = planes_for(int(states.max(initial=0)))
    leaves = np.empty((rows, columns, planes, SIDE), np.uint32)
    for plane in range(planes):
        bits = states if planes == 1 else states & (1 << plane)
        # A transposed array packs into one that cannot be viewed as words until it is copied.
        words = np.ascontiguousarray(np.packbits(bits, axis=1, bitorder="little")).view("<u4")
        leaves[:, :, plane] = words.reshape(rows, SIDE, columns).transpose(0, 2, 1)
    return leaves.reshape(-1, planes, SIDE)


def unpack(leaves: Leaves) -> States:
    """Return the states of each leaf's cells, indexed [leaf, y, x]."""
    octets = np.ascontiguousarray(leaves, "<u4").view(np.uint8)
    bits = np.unpackbits(octets, axis=2, bitorder="little")
    states = bits[:, 0]
    for plane in range(1, leaves.shape[1]):
        states = states | (bits[:, plane] << np.uint8(plane))
    return states.reshape(-1, leaves.shape[2], SIDE)
