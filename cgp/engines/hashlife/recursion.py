"""The compiled loops of `hashlife`: a quadtree of unique squares that remember their futures.

A node of height h is 32 * 2^h cells across, and its quarters are leaves if h is 1. Its *result*
is the square in its middle, of height h - 1, some generations later. That can be up to a quarter
of its side, since nothing outside it can reach the middle sooner. It is found from the results
of nine overlapping squares inside it, and then of four squares made of those.

Number 0 is the empty leaf, and the empty node of every height. The recursion keeps its own
stack, so that it can stop at any point, to let Python look at the clock or make room.
"""

from typing import NamedTuple

import numpy as np

from cgp.compile.hash_table import Array
from cgp.compile.jit import call, compiled, helper

# A node's fields, after its four quarters. FULL is its result at a quarter of its side, and
# PART that at 2^PART_POWER generations, which is fewer. They are UNKNOWN until worked out.
HEIGHT, FULL, PART, PART_POWER = range(4, 8)
UNKNOWN = -1
# A frame's fields: a node, how many of its 13 squares are done, and those squares. Each is
# replaced by its result.
NODE, DONE, SQUARES, FRAME = 0, 1, 2, 15
NODES, LEAVES, DEPTH, ANSWER = range(4)  # the counters
ROOM = 32  # what one turn of the loop can add, and more

_MIX = 0x2545F4914F6CDD1D
_LOW = 0xFFFFFFFF


class Memo(NamedTuple):
    """Everything that the loops work on. A table's entry is a hash above a number, or 0."""

    nodes: Array
    node_table: Array
    leaves: Array  # [leaf, 16 * planes], as 64-bit words
    leaf_table: Array
    stack: Array
    counters: Array


@helper
def _node_hash(nw: int, ne: int, sw: int, se: int, height: int) -> int:
    bits = ((np.int64(nw) << 32 | ne) + height) * _MIX + (
        np.int64(sw) << 32 | se
    ) * 0x1E3779B97F4A7C15
    return int((bits ^ bits >> 32 & _LOW) * _MIX >> 33 & 0x7FFFFFFF)


@helper
def _leaf_hash(leaves: Array, leaf: int) -> int:
    bits = 0
    for word in range(leaves.shape[1]):
        mixed = (leaves[leaf, word] ^ leaves[leaf, word] >> 31) * (_MIX + 0x3779B97F4A7C16 * word)
        bits += mixed ^ mixed >> 32
    return bits * _MIX >> 33 & 0x7FFFFFFF


@helper
def _home(table: Array, hashed: int) -> int:
    """By the hash's high bits, so that a table is copied into a larger one in order."""
    return hashed * len(table) >> 31


@helper
def _join(memo: Memo, nw: int, ne: int, sw: int, se: int, height: int) -> int:
    """The one node with these quarters."""
    if not nw | ne | sw | se:
        return 0
    nodes, table = memo.nodes, memo.node_table
    hashed = _node_hash(nw, ne, sw, se, height)
    slot = _home(table, hashed)
    while table[slot]:
        entry: int = table[slot]
        if entry >> 32 == hashed:
            found = nodes[entry & _LOW]
            if (
                not (found[0] ^ nw)
                | (found[1] ^ ne)
                | (found[2] ^ sw)
                | (found[3] ^ se)
                | (found[HEIGHT] ^ height)
            ):
                return entry & _LOW
        slot = slot + 1 & len(table) - 1
    node = int(memo.counters[NODES])
    memo.counters[NODES] += 1
    table[slot] = hashed << 32 | node
    new = nodes[node]
    new[0], new[1], new[2], new[3] = nw, ne, sw, se
    new[HEIGHT], new[FULL], new[PART], new[PART_POWER] = height, UNKNOWN, UNKNOWN, UNKNOWN
    return node


@helper
def _keep_leaf(memo: Memo) -> int:
    """The one leaf with the cells that have just been written after the last."""
    leaves, table, leaf = memo.leaves, memo.leaf_table, int(memo.counters[LEAVES])
    hashed = _leaf_hash(leaves, leaf)
    slot = _home(table, hashed)
    while table[slot]:
        entry: int = table[slot]
        if entry >> 32 == hashed:
            different = 0
            for word in range(leaves.shape[1]):
                different |= leaves[entry & _LOW, word] ^ leaves[leaf, word]
            if not different:
                return entry & _LOW
        slot = slot + 1 & len(table) - 1
    table[slot] = hashed << 32 | leaf
    memo.counters[LEAVES] += 1
    return leaf


@helper
def _middle_leaf(memo: Memo, kernel: int, node: int, generations: int) -> int:
    first, size, quarters = (
        np.int64(memo.leaves.ctypes.data),
        memo.leaves.strides[0],
        memo.nodes[node],
    )
    addresses = (
        first + quarters[0] * size,
        first + quarters[1] * size,
        first + quarters[2] * size,
        first + quarters[3] * size,
        first + memo.counters[LEAVES] * size,
        generations,
    )
    return _keep_leaf(memo) if call(kernel, addresses) else 0


@helper
def _middle(memo: Memo, node: int, height: int) -> int:
    nodes = memo.nodes
    nw, ne, sw, se = nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3]
    return _join(memo, nodes[nw, 3], nodes[ne, 2], nodes[sw, 1], nodes[se, 0], height - 1)


@helper
def _open(memo: Memo, frame: Array, node: int) -> None:
    """Start on a node: cut out its nine squares."""
    nodes = memo.nodes
    height = nodes[node, HEIGHT] - 1
    frame[NODE], frame[DONE] = node, 0
    for quarter in range(4):
        frame[SQUARES + quarter // 2 * 6 + quarter % 2 * 2] = nodes[node, quarter]
    for i in range(2):
        west, east = nodes[nodes[node, 2 * i]], nodes[nodes[node, 2 * i + 1]]
        frame[SQUARES + 1 + 6 * i] = _join(memo, west[1], east[0], west[3], east[2], height)
        north, south = nodes[nodes[node, i]], nodes[nodes[node, i + 2]]
        frame[SQUARES + 3 + 2 * i] = _join(memo, north[2], north[3], south[0], south[1], height)
    frame[SQUARES + 4] = _middle(memo, node, height + 1)


@compiled
def work(memo: Memo, kernel: int, root: int, power: int, turns: int) -> bool:
    """Go on finding the root's result at 2^power generations, for up to so many turns or until
    room runs short. Returns whether it is done, and in the ANSWER counter."""
    nodes, stack, counters = memo.nodes, memo.stack, memo.counters
    depth = counters[DEPTH]
    most_nodes, most_leaves = len(nodes) - ROOM, len(memo.leaves) - ROOM
    opening = root if depth == 0 else 0
    while opening or (
        turns > 0 and counters[NODES] < most_nodes and counters[LEAVES] < most_leaves
    ):
        turns -= 1
        if opening:
            _open(memo, stack[depth], opening)
            depth, opening = depth + 1, 0
            continue
        frame = stack[depth - 1]
        done, height = frame[DONE], nodes[frame[NODE], HEIGHT] - 1  # the height of its squares
        # At less than full speed, the first nine squares only give up their middles.
        hurried, squares_hurried = power > height + 3, power >= height + 3
        while done < 13:
            square = frame[SQUARES + done]
            if square == 0:
                result = 0
            elif done < 9 and not hurried:
                result = (
                    _middle(memo, square, height)
                    if height > 1
                    else _middle_leaf(memo, kernel, square, 0)
                )
            else:
                field = FULL if squares_hurried else PART
                result = nodes[square, field]
                if result == UNKNOWN or not (squares_hurried or nodes[square, PART_POWER] == power):
                    if height > 1:
                        opening = square
                        break
                    result = _middle_leaf(memo, kernel, square, 1 << min(power, 4))
                    _remember(nodes[square], result, power)
            frame[SQUARES + done] = result
            done += 1
            if done == 9:
                for i in range(4):
                    at = SQUARES + i + i // 2
                    frame[SQUARES + 9 + i] = _join(
                        memo, frame[at], frame[at + 1], frame[at + 3], frame[at + 4], height
                    )
        frame[DONE] = done
        if done == 13:
            at = SQUARES + 9
            counters[ANSWER] = _join(
                memo, frame[at], frame[at + 1], frame[at + 2], frame[at + 3], height
            )
            _remember(nodes[frame[NODE]], counters[ANSWER], power)
            depth -= 1
            if depth == 0:
                break
    counters[DEPTH] = depth
    return bool(depth == 0)


@helper
def _remember(node: Array, result: int, power: int) -> None:
    if power >= node[HEIGHT] + 3:
        node[FULL] = result
    else:
        node[PART], node[PART_POWER] = result, power


@compiled
def add_nodes(memo: Memo, quarters: Array, height: int, numbers: Array) -> None:
    """Find the `numbers` of the nodes with these quarters. There must be room for them all."""
    for i in range(len(quarters)):
        numbers[i] = _join(
            memo, quarters[i, 0], quarters[i, 1], quarters[i, 2], quarters[i, 3], height
        )


@compiled
def add_leaves(memo: Memo, leaves: Array, numbers: Array) -> None:
    """The same for leaves, none of them empty."""
    for i in range(len(leaves)):
        for word in range(leaves.shape[1]):
            memo.leaves[memo.counters[LEAVES], word] = leaves[i, word]
        numbers[i] = _keep_leaf(memo)


@compiled
def copy_table(old: Array, new: Array) -> None:
    """Enter everything from one table in another."""
    for entry in old:
        if entry:
            slot = _home(new, entry >> 32)
            while new[slot]:
                slot = slot + 1 & len(new) - 1
            new[slot] = entry


@compiled
def mark(nodes: Array, wanted_nodes: Array, wanted_leaves: Array, results_too: bool) -> None:
    """Mark all that the marked nodes are made of. A node's quarters come before it, so one pass
    does that; a result may come after it, so each pass follows results one step further."""
    for passes_left in range(2 if results_too else 0, -1, -1):
        for node in range(len(wanted_nodes) - 1, 0, -1):
            if wanted_nodes[node]:
                wanted = wanted_leaves if nodes[node, HEIGHT] == 1 else wanted_nodes
                for quarter in range(4):
                    wanted[nodes[node, quarter]] = True
                for field in range(FULL, PART + 1):
                    if passes_left and nodes[node, field] != UNKNOWN:
                        wanted[nodes[node, field]] = True


@compiled
def compact(memo: Memo, node_numbers: Array, leaf_numbers: Array) -> None:
    """Move each square down to its new number, unless that is UNKNOWN, and refill the tables."""
    nodes, leaves = memo.nodes, memo.leaves
    memo.counters[NODES] = memo.counters[LEAVES] = 1
    for leaf in range(1, len(leaf_numbers)):
        if leaf_numbers[leaf] != UNKNOWN:
            for word in range(leaves.shape[1]):
                leaves[leaf_numbers[leaf], word] = leaves[leaf, word]
            _keep_leaf(memo)
    for node in range(1, len(node_numbers)):
        if node_numbers[node] != UNKNOWN:
            old = nodes[node]
            height, full, part, power = old[HEIGHT], old[FULL], old[PART], old[PART_POWER]
            numbers = leaf_numbers if height == 1 else node_numbers
            new = nodes[
                _join(
                    memo, numbers[old[0]], numbers[old[1]], numbers[old[2]], numbers[old[3]], height
                )
            ]
            new[FULL] = UNKNOWN if full == UNKNOWN else numbers[full]
            new[PART], new[PART_POWER] = UNKNOWN if part == UNKNOWN else numbers[part], power
