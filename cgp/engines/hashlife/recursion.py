"""Gosper's Hashlife algorithm: works out the future of a square from those of smaller squares.

**The idea.** Patterns repeat themselves, in space and in time. If each distinct square is stored
once (see `unique_squares.py`) and remembers its own future, none is ever worked out twice.

**Results.** What lies outside a square is unknown, and its influence moves inward by one cell a
generation. So the middle of the square, half as wide, is certain for as many generations as a
quarter of the square's side. That middle, some generations later, is the square's *result*. A
result that goes as far ahead as it can is at *full speed*.

**The recursion.** A node of height 1 is four leaves, and the rule's kernel steps it directly. Any
taller node is seen as sixteen pieces, a to p, and is worked out in two phases:

    a b c d
    e f g h        1 2 3        A B
    i j k l   ->   4 5 6   ->   C D
    m n o p        7 8 9

1. Every two by two of pieces, such as abef or bcfg, is a square of half the node's side. There
   are nine of them, and they overlap. Their results, 1 to 9, fit together without overlapping.
2. Every two by two of those, such as 1245, is again such a square. There are four. Their results,
   A to D, are the quarters of the node's own result.

Each phase goes half of the way. So each level of the tree doubles the generations, and a regular
pattern can take 2^1000 of them in one stride.

**Shorter strides.** A stride is always 2^power generations. In a node for which that is less than
full speed, the first phase takes only the middles of the nine squares, as they are now, and the
second phase goes the whole way. A node remembers one such slow result, beside that at full speed.

**Stopping.** The recursion keeps its own stack, with a frame for each node that is being worked
out. So it can stop at any point, to let Python look at the clock or make room, and go on later.
A frame does not hand its result to the frame below. It leaves it in its node, where the frame
below then finds it, like any other result that is remembered.
"""

import numpy as np

from cgp.compile.jit import also_compiled, call, compiled, helper
from cgp.core.leaves import SIDE_BITS
from cgp.engines.hashlife.unique_squares import (
    DEPTH,
    EMPTY,
    FULL_RESULT,
    HEIGHT,
    LAST_RESULT,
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

# How many squares the first phase has, and how many both phases have together.
FIRST_PHASE = 9
BOTH_PHASES = FIRST_PHASE + QUARTERS

# The fields of a frame.
NODE = 0  # the node whose result is wanted
DONE = 1  # how many of its squares have been replaced by their results
SQUARES = 2  # from here on, the nine squares and then the four, each lot in reading order
FRAME_FIELDS = SQUARES + BOTH_PHASES

ROOM_FOR_A_TURN = 32
"""More nodes, and more leaves, than `work` can add between two looks at how much room is left."""


def full_speed_power(height: int) -> int:
    """Return the power of two that is a quarter of the side of a node of this height."""
    return SIDE_BITS + height - 2


also_compiled(full_speed_power)


@compiled
def work(arrays: SquareArrays, kernel: int, root: int, power: int, turns: int) -> bool:
    """Go on finding the root's result after 2^power generations, and return whether it is found.

    It is then in the counter LAST_RESULT. Otherwise the turns or the room have run out, and another
    call goes on from there. To begin afresh instead, set the counter DEPTH to 0.

    Args:
        kernel: The address of the rule's `leaf_kernel`.
        root: A node of height 2 or more, for which the stride is no more than full speed.
        turns: How often it may begin a frame or come back to one.
    """
    nodes, stack, counters = arrays.nodes, arrays.stack, arrays.counters
    depth = counters[DEPTH]
    most_nodes, most_leaves = len(nodes) - ROOM_FOR_A_TURN, len(arrays.leaves) - ROOM_FOR_A_TURN
    needs_frame = root if depth == 0 else EMPTY
    while needs_frame or (
        turns > 0 and counters[NODE_COUNT] < most_nodes and counters[LEAF_COUNT] < most_leaves
    ):
        turns -= 1
        if needs_frame:
            _begin_first_phase(arrays, stack[depth], needs_frame)
            depth, needs_frame = depth + 1, EMPTY
            continue

        # Replace the top frame's squares by their results, until one needs a frame of its own.
        frame = stack[depth - 1]
        done, height = frame[DONE], nodes[frame[NODE], HEIGHT] - 1  # the height of those squares
        both_phases_step = power > full_speed_power(height)
        at_full_speed = power >= full_speed_power(height)
        while done < BOTH_PHASES:
            square = frame[SQUARES + done]
            if square == EMPTY:
                result = EMPTY
            elif done < FIRST_PHASE and not both_phases_step:
                if height > 1:
                    result = _middle_node(arrays, square, height)
                else:
                    result = _middle_leaf(arrays, kernel, square, 0)
            else:
                result = nodes[square, FULL_RESULT if at_full_speed else SLOW_RESULT]
                if result == UNKNOWN or not (at_full_speed or nodes[square, SLOW_POWER] == power):
                    if height > 1:
                        needs_frame = square
                        break
                    generations = 1 << min(power, full_speed_power(1))
                    result = _middle_leaf(arrays, kernel, square, generations)
                    _remember(nodes[square], result, power)
            frame[SQUARES + done] = result
            done += 1
            if done == FIRST_PHASE:
                _begin_second_phase(arrays, frame, height)
        frame[DONE] = done

        if done == BOTH_PHASES:
            four = SQUARES + FIRST_PHASE
            counters[LAST_RESULT] = join(
                arrays,
                frame[four + NW],
                frame[four + NE],
                frame[four + SW],
                frame[four + SE],
                height,
            )
            _remember(nodes[frame[NODE]], counters[LAST_RESULT], power)
            depth -= 1
            if depth == 0:
                break
    counters[DEPTH] = depth
    return bool(depth == 0)


@helper
def _of_nine(x: int, y: int) -> int:
    """Return the field of a frame that has the first phase's square in column x and row y."""
    return SQUARES + 3 * y + x


@helper
def _begin_first_phase(arrays: SquareArrays, frame: Numbers, node: int) -> None:
    """Fill a frame with a node and its nine squares."""
    nodes = arrays.nodes
    height = nodes[node, HEIGHT] - 1
    frame[NODE], frame[DONE] = node, 0
    for quarter in range(QUARTERS):  # the corners are its own quarters
        frame[_of_nine(quarter % 2 * 2, quarter // 2 * 2)] = nodes[node, quarter]
    for i in range(2):  # an edge lies across two quarters: first north and west, then the others
        west, east = nodes[nodes[node, NW + 2 * i]], nodes[nodes[node, NE + 2 * i]]
        frame[_of_nine(1, 2 * i)] = join(arrays, west[NE], east[NW], west[SE], east[SW], height)
        north, south = nodes[nodes[node, NW + i]], nodes[nodes[node, SW + i]]
        frame[_of_nine(2 * i, 1)] = join(arrays, north[SW], north[SE], south[NW], south[NE], height)
    frame[_of_nine(1, 1)] = _middle_node(arrays, node, height + 1)


@helper
def _begin_second_phase(arrays: SquareArrays, frame: Numbers, height: int) -> None:
    """Join the nine results in a frame into its four squares, which are of this height."""
    for quarter in range(QUARTERS):
        x, y = quarter % 2, quarter // 2
        nw, ne = frame[_of_nine(x, y)], frame[_of_nine(x + 1, y)]
        sw, se = frame[_of_nine(x, y + 1)], frame[_of_nine(x + 1, y + 1)]
        frame[SQUARES + FIRST_PHASE + quarter] = join(arrays, nw, ne, sw, se, height)


@helper
def _middle_node(arrays: SquareArrays, node: int, height: int) -> int:
    """Return the middle, as it is now, of a node whose height is 2 or more."""
    nodes = arrays.nodes
    nw, ne, sw, se = nodes[node, NW], nodes[node, NE], nodes[node, SW], nodes[node, SE]
    return join(arrays, nodes[nw, SE], nodes[ne, SW], nodes[sw, NE], nodes[se, NW], height - 1)


@helper
def _middle_leaf(arrays: SquareArrays, kernel: int, node: int, generations: int) -> int:
    """Return the middle of a node of height 1, so many generations later."""
    first_leaf, leaf_bytes = np.int64(arrays.leaves.ctypes.data), arrays.leaves.strides[0]
    quarters = arrays.nodes[node]
    arguments = (
        first_leaf + quarters[NW] * leaf_bytes,
        first_leaf + quarters[NE] * leaf_bytes,
        first_leaf + quarters[SW] * leaf_bytes,
        first_leaf + quarters[SE] * leaf_bytes,
        first_leaf + arrays.counters[LEAF_COUNT] * leaf_bytes,  # the output
        generations,
    )
    has_cells = call(kernel, arguments)
    return keep_new_leaf(arrays) if has_cells else EMPTY


@helper
def _remember(fields: Numbers, result: int, power: int) -> None:
    """Note a result in the fields of its node."""
    if power >= full_speed_power(fields[HEIGHT]):
        fields[FULL_RESULT] = result
    else:
        fields[SLOW_RESULT], fields[SLOW_POWER] = result, power
