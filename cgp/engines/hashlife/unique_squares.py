"""Stores the squares of `hashlife` so that each is there only once ("hash consing").

A square is a *leaf* of 32x32 cells, or a *node* made of four squares, its quarters. A node of
height h is 32 * 2^h cells across, and its quarters are leaves if h is 1. A square is known by its
number, which is its row in the array of nodes or of leaves. Number 0 is the empty leaf, and the
empty node of every height.

A square is added only if a hash table does not have it already. So two squares of one height hold
the same cells exactly when they have the same number, and whatever is worked out about a square
is known wherever and whenever those cells appear again.

Nothing here checks for room. The caller gets it beforehand, from `NodePool.reserve`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.compile.hash_table import MIXER, OTHER_MIXER
from cgp.compile.jit import compiled, helper

Numbers = NDArray[np.int32]  # of squares
Words = NDArray[np.int64]

EMPTY = 0

# The fields of a node. `recursion.py` explains results, which are UNKNOWN until worked out.
QUARTERS = 4
NW, NE, SW, SE = range(QUARTERS)
HEIGHT = 4
FULL_RESULT = 5  # its result at full speed
SLOW_RESULT = 6  # its result at the slower speed that was last asked for,
SLOW_POWER = 7  # which is 2 to this power of generations
NODE_FIELDS = 8
UNKNOWN = -1

# The counters.
NODE_COUNT = 0
LEAF_COUNT = 1
DEPTH = 2  # how many frames of the stack are in use
LAST_RESULT = 3  # of the frame that ended last
COUNTERS = 4

# A table's entry is 0 if it is free, and otherwise holds a hash above a square's number. With the
# hash at hand, most wrong entries are passed over without a look at their squares, which would be
# a cache miss each. A table can also be enlarged without hashing anything again.
_HASH_BITS = 31
_HASH_MASK = (1 << _HASH_BITS) - 1
_NUMBER_BITS = 32
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1

_MIXER_STEP = 0x3779B97F4A7C16  # even, so that each word of a leaf gets an odd mixer of its own


class SquareArrays(NamedTuple):
    """Everything that the compiled code of `hashlife` works on."""

    nodes: Numbers  # [node, field]
    node_table: Words
    leaves: Words  # [leaf, word]: a leaf as in `core/leaves.py`, but with two rows in each word
    leaf_table: Words
    stack: Numbers  # [frame, field], as `recursion.py` describes
    counters: Words


@helper
def _node_hash(nw: int, ne: int, sw: int, se: int, height: int) -> int:
    north, south = (np.int64(nw) << _NUMBER_BITS) | ne, (np.int64(sw) << _NUMBER_BITS) | se
    bits = (north + height) * MIXER + south * OTHER_MIXER
    return _hash_from(int(bits ^ ((bits >> _NUMBER_BITS) & _NUMBER_MASK)))


@helper
def _leaf_hash(leaves: Words, leaf: int) -> int:
    # No word's term waits for another's, so the processor can work on several at once. The shifts
    # bring high bits down, since a product carries only upward.
    bits = 0
    for word in range(leaves.shape[1]):
        cells = leaves[leaf, word]
        mixed = (cells ^ (cells >> 31)) * (MIXER + _MIXER_STEP * word)
        bits += mixed ^ (mixed >> 32)
    return _hash_from(bits)


@helper
def _hash_from(bits: int) -> int:
    return ((bits * MIXER) >> (64 - _HASH_BITS)) & _HASH_MASK


@helper
def _first_slot(table: Words, hashed: int) -> int:
    """This goes by the hash's high bits, so that a table is copied into a larger one in order."""
    return (hashed * len(table)) >> _HASH_BITS


@helper
def _next_slot(table: Words, slot: int) -> int:
    return (slot + 1) & (len(table) - 1)  # its length is a power of two


@helper
def join(arrays: SquareArrays, nw: int, ne: int, sw: int, se: int, height: int) -> int:
    """Return the one node of this height with these quarters, which is added if it is new."""
    if not nw | ne | sw | se:
        return EMPTY
    nodes, table = arrays.nodes, arrays.node_table
    hashed = _node_hash(nw, ne, sw, se, height)
    slot = _first_slot(table, hashed)
    while table[slot]:
        entry: int = table[slot]
        if entry >> _NUMBER_BITS == hashed:
            found = nodes[entry & _NUMBER_MASK]
            # One branch in place of five.
            different = (found[NW] ^ nw) | (found[NE] ^ ne) | (found[SW] ^ sw) | (found[SE] ^ se)
            if not different | (found[HEIGHT] ^ height):
                return entry & _NUMBER_MASK
        slot = _next_slot(table, slot)
    node = int(arrays.counters[NODE_COUNT])
    arrays.counters[NODE_COUNT] += 1
    table[slot] = (hashed << _NUMBER_BITS) | node
    new = nodes[node]
    new[NW], new[NE], new[SW], new[SE], new[HEIGHT] = nw, ne, sw, se, height
    new[FULL_RESULT], new[SLOW_RESULT], new[SLOW_POWER] = UNKNOWN, UNKNOWN, UNKNOWN
    return node


@helper
def keep_new_leaf(arrays: SquareArrays) -> int:
    """Return the one leaf with the cells that have just been written after the last leaf.

    If those are new, they become a leaf where they lie, so nothing has to be copied.
    """
    leaves, table, leaf = arrays.leaves, arrays.leaf_table, int(arrays.counters[LEAF_COUNT])
    hashed = _leaf_hash(leaves, leaf)
    slot = _first_slot(table, hashed)
    while table[slot]:
        entry: int = table[slot]
        if entry >> _NUMBER_BITS == hashed:
            different = 0
            for word in range(leaves.shape[1]):
                different |= leaves[entry & _NUMBER_MASK, word] ^ leaves[leaf, word]
            if not different:
                return entry & _NUMBER_MASK
        slot = _next_slot(table, slot)
    table[slot] = (hashed << _NUMBER_BITS) | leaf
    arrays.counters[LEAF_COUNT] += 1
    return leaf


@compiled
def add_nodes(arrays: SquareArrays, quarters: Numbers, height: int, numbers: Numbers) -> None:
    """Fill in the `numbers` of the nodes with these quarters, adding those that are new."""
    for i in range(len(quarters)):
        numbers[i] = join(
            arrays, quarters[i, NW], quarters[i, NE], quarters[i, SW], quarters[i, SE], height
        )


@compiled
def add_leaves(arrays: SquareArrays, leaves: Words, numbers: Numbers) -> None:
    """Fill in the `numbers` of these leaves, adding those that are new. None may be empty."""
    for i in range(len(leaves)):
        for word in range(leaves.shape[1]):
            arrays.leaves[arrays.counters[LEAF_COUNT], word] = leaves[i, word]
        numbers[i] = keep_new_leaf(arrays)


@compiled
def copy_table(old: Words, new: Words) -> None:
    """Enter everything from one hash table in another."""
    for entry in old:
        if entry:
            slot = _first_slot(new, entry >> _NUMBER_BITS)
            while new[slot]:
                slot = _next_slot(new, slot)
            new[slot] = entry
