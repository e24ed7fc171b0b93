"""Frees the squares that `hashlife` no longer needs, by marking and compacting.

The squares that are needed are the root, those on the stack, and all that these are made of.
Results are only a cache: one that is dropped becomes UNKNOWN, and can be worked out again.

A node is always added after its quarters, so it has a higher number. Compacting keeps that order.
One pass from the last node to the first therefore marks everything, with no recursion, and one
pass the other way moves everything, with no second array.
"""

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import compiled
from cgp.engines.hashlife.recursion import BOTH_PHASES, DONE, FIRST_PHASE, NODE, SQUARES
from cgp.engines.hashlife.unique_squares import (
    DEPTH,
    EMPTY,
    FULL_RESULT,
    HEIGHT,
    LEAF_COUNT,
    NE,
    NODE_COUNT,
    NW,
    QUARTERS,
    SE,
    SLOW_POWER,
    SLOW_RESULT,
    SW,
    UNKNOWN,
    Numbers,
    SquareArrays,
    join,
    keep_new_leaf,
)

Marks = NDArray[np.bool_]

_PASSES_THAT_FOLLOW_RESULTS = 2


def collect(arrays: SquareArrays, root: int, keep_results: bool) -> int:
    """Free what is not needed, renumber the rest, and return the root's new number.

    The stack is brought up to date, so `work` can go on. Any other number is no longer valid.

    Args:
        keep_results: Keep the results of the squares that are needed, too.
    """
    node_marks = np.zeros(arrays.counters[NODE_COUNT], bool)
    leaf_marks = np.zeros(arrays.counters[LEAF_COUNT], bool)
    node_marks[[EMPTY, root]] = leaf_marks[EMPTY] = True
    held_nodes, held_leaves = _held_by_stack(arrays)
    for fields in held_nodes:
        node_marks[fields] = True
    for fields in held_leaves:
        leaf_marks[fields] = True
    _mark(arrays.nodes, node_marks, leaf_marks, keep_results)

    node_numbers, leaf_numbers = _new_numbers(node_marks), _new_numbers(leaf_marks)
    arrays.node_table[:] = arrays.leaf_table[:] = 0
    _compact(arrays, node_numbers, leaf_numbers)
    for fields in held_nodes:
        fields[:] = node_numbers[fields]
    for fields in held_leaves:
        fields[:] = leaf_numbers[fields]
    return int(node_numbers[root])


def _held_by_stack(arrays: SquareArrays) -> tuple[list[Numbers], list[Numbers]]:
    """Return views of the parts of the stack that hold nodes, and of those that hold leaves."""
    nodes: list[Numbers] = []
    leaves: list[Numbers] = []
    for frame in arrays.stack[: arrays.counters[DEPTH]]:
        done = frame[DONE]
        in_use = FIRST_PHASE if done < FIRST_PHASE else BOTH_PHASES
        squares = frame[SQUARES : SQUARES + in_use]
        nodes += [frame[NODE : NODE + 1], squares[done:]]
        results_are_leaves = arrays.nodes[frame[NODE], HEIGHT] == 2
        (leaves if results_are_leaves else nodes).append(squares[:done])
    return nodes, leaves


def _new_numbers(marks: Marks) -> Numbers:
    """Number the marked squares in order. The others get UNKNOWN."""
    return np.where(marks, np.cumsum(marks, dtype=np.int32) - 1, UNKNOWN)


@compiled
def _mark(nodes: Numbers, node_marks: Marks, leaf_marks: Marks, keep_results: bool) -> None:
    """Mark all that the marked nodes are made of, and perhaps their results.

    A result may have a higher number than its node, and is then not looked into until the next
    pass. So the last pass follows no results, and leaves no marked node without its quarters.
    """
    for passes_left in range(_PASSES_THAT_FOLLOW_RESULTS if keep_results else 0, -1, -1):
        for node in range(len(node_marks) - 1, EMPTY, -1):
            if node_marks[node]:
                marks = leaf_marks if nodes[node, HEIGHT] == 1 else node_marks
                for quarter in range(QUARTERS):
                    marks[nodes[node, quarter]] = True
                for field in (FULL_RESULT, SLOW_RESULT):
                    if passes_left and nodes[node, field] != UNKNOWN:
                        marks[nodes[node, field]] = True


@compiled
def _compact(arrays: SquareArrays, node_numbers: Numbers, leaf_numbers: Numbers) -> None:
    """Add each square that has a new number again, in order, which gives it just that number.

    The tables must have been emptied.
    """
    nodes, leaves = arrays.nodes, arrays.leaves
    arrays.counters[NODE_COUNT] = arrays.counters[LEAF_COUNT] = 1  # only the empty ones
    for leaf in range(1, len(leaf_numbers)):
        if leaf_numbers[leaf] != UNKNOWN:
            for word in range(leaves.shape[1]):
                leaves[leaf_numbers[leaf], word] = leaves[leaf, word]
            keep_new_leaf(arrays)
    for node in range(1, len(node_numbers)):
        if node_numbers[node] != UNKNOWN:
            old = nodes[node]  # which `join` may overwrite, so all of it is read first
            height, power = old[HEIGHT], old[SLOW_POWER]
            full, slow = old[FULL_RESULT], old[SLOW_RESULT]
            numbers = leaf_numbers if height == 1 else node_numbers
            nw, ne, sw, se = numbers[old[NW]], numbers[old[NE]], numbers[old[SW]], numbers[old[SE]]
            new = nodes[join(arrays, nw, ne, sw, se, height)]
            new[FULL_RESULT] = UNKNOWN if full == UNKNOWN else numbers[full]
            new[SLOW_RESULT] = UNKNOWN if slow == UNKNOWN else numbers[slow]
            new[SLOW_POWER] = power
