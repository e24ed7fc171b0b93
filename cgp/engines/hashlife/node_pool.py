"""Keeps the squares of `hashlife` within a memory limit."""

import numpy as np

from cgp.compile.hash_table import Array
from cgp.core import leaves as leaf
from cgp.core.quadtree import MAX_DEPTH, Quadtree
from cgp.engines.hashlife import recursion as loops
from cgp.engines.hashlife.recursion import (
    DEPTH,
    DONE,
    FRAME,
    HEIGHT,
    LEAVES,
    NODE,
    NODES,
    ROOM,
    SQUARES,
    UNKNOWN,
    Memo,
)
from cgp.support.errors import LimitError

_TABLE_BYTES = 16  # a square: two slots of 8 bytes
_MOST_SQUARES = 1 << 30


class NodePool:
    """The arrays, which grow until `memory` bytes are reached; then garbage is collected.

    Collecting renumbers the squares. Only `root` and the stack are brought up to date.
    """

    def __init__(self, planes: int, memory: int) -> None:
        self.root = 0
        self.collections = 0
        self._planes = planes
        self._memory = memory
        self._sizes = [32 + _TABLE_BYTES, 128 * planes + _TABLE_BYTES]
        nodes = 1 << min(max(memory // 1024 // planes, 128), 1 << 14).bit_length()
        self.memo = Memo(
            np.zeros((nodes, 8), np.int32),
            np.zeros(2 * nodes, np.int64),
            np.zeros((nodes // 2, 16 * planes), np.int64),
            np.zeros(nodes, np.int64),
            np.zeros((MAX_DEPTH + 8, FRAME), np.int32),
            np.array([1, 1, 0, 0]),
        )

    def quarters(self, node: int) -> list[int]:
        """A node's NW, NE, SW and SE."""
        quarters: list[int] = self.memo.nodes[node, :4].tolist()
        return quarters

    def join(self, quarters: list[list[int]] | Array, height: int) -> Array:
        """The nodes with these quarters. `reserve` room for them first."""
        numbers = np.empty(len(quarters), np.int32)
        loops.add_nodes(self.memo, np.ascontiguousarray(quarters, np.int32), height, numbers)
        return numbers

    def load(self, tree: Quadtree) -> int:
        """Make a tree the root, as a node with nothing but the tree in its NW quarter, and
        return its height."""
        self.reserve(sum(map(len, tree.levels)), len(tree.leaves))
        squares = np.ascontiguousarray(leaf.with_planes(tree.leaves, self._planes))
        numbers = np.zeros(len(squares), np.int32)
        loops.add_leaves(
            self.memo, squares.reshape(len(squares), -1).view(np.int64)[1:], numbers[1:]
        )
        for height, nodes in enumerate([*tree.levels, np.array([[tree.root, 0, 0, 0]])], 1):
            numbers = self.join(numbers[nodes], height)
        self.root = int(numbers[0])
        return tree.depth + 1

    def set_cell(self, height: int, x: int, y: int, state: int) -> None:
        """Take a root that differs in one cell, counted from its corner."""
        self.reserve(height, 1)
        path, square = [], self.root
        for bit in reversed(range(leaf.SIDE_BITS, leaf.SIDE_BITS + height)):
            path.append((self.quarters(square), (y >> bit & 1) * 2 + (x >> bit & 1)))
            square = path[-1][0][path[-1][1]]
        words, numbers = self.memo.leaves[square].copy(), np.zeros(1, np.int32)
        for plane, rows in enumerate(words.view(np.uint32).reshape(self._planes, leaf.SIDE)):
            others = int(rows[y % leaf.SIDE]) & ~(1 << x % leaf.SIDE)
            rows[y % leaf.SIDE] = others | (state >> plane & 1) << x % leaf.SIDE
        if words.any():
            loops.add_leaves(self.memo, words[None], numbers)
        for level, (quarters, which) in enumerate(reversed(path), 1):
            quarters[which] = int(numbers[0])
            numbers = self.join([quarters], level)
        self.root = int(numbers[0])

    def tree(self, height: int, x: int, y: int) -> Quadtree:
        """The root, whose corner is at (x, y)."""
        squares = self.memo.leaves.view(np.uint32).reshape(-1, self._planes, leaf.SIDE)
        return Quadtree.from_nodes(squares, [self.memo.nodes[:, :4]] * height, self.root, x, y)

    def reserve(self, nodes: int = 0, leaves: int = 0) -> None:
        """Make sure of room for so many more, and for `work` to go on after that."""
        more = [nodes + 2 * ROOM, leaves + 2 * ROOM]
        if self._grow(more):
            return
        for results_too in (True, False):
            self._collect(results_too)
            # With too little to spare, all the time would go in collecting.
            spare = 2 if results_too else 8
            if self._grow(
                [extra + int(self.memo.counters[kind]) // spare for kind, extra in enumerate(more)]
            ):
                return
        raise LimitError(
            f"The pattern itself needs more than hashlife's {self._memory / 2**20:,.1f} MB."
            " Give it more with --memory, or use the 'packed' engine if it is chaotic."
        )

    def _grow(self, more: list[int]) -> bool:
        """Enlarge the arrays if need be; False if that would pass the limit."""
        memo = self.memo
        arrays = [memo.nodes, memo.leaves]
        tables = [memo.node_table, memo.leaf_table]
        rooms = [
            max(len(arrays[kind]), 1 << int(memo.counters[kind] + more[kind] - 1).bit_length())
            for kind in (NODES, LEAVES)
        ]
        if rooms == [len(array) for array in arrays]:
            return True
        if np.dot(rooms, self._sizes) > self._memory or max(rooms) > _MOST_SQUARES:
            return False
        for kind, room in enumerate(rooms):
            if room > len(arrays[kind]):
                array, table = (
                    np.zeros((room, arrays[kind].shape[1]), arrays[kind].dtype),
                    np.zeros(2 * room, np.int64),
                )
                array[: memo.counters[kind]] = arrays[kind][: memo.counters[kind]]
                loops.copy_table(tables[kind], table)
                arrays[kind], tables[kind] = array, table
        self.memo = memo._replace(
            nodes=arrays[0], leaves=arrays[1], node_table=tables[0], leaf_table=tables[1]
        )
        return True

    def _collect(self, results_too: bool) -> None:
        memo = self.memo
        self.collections += 1
        wanted = [np.zeros(memo.counters[kind], bool) for kind in (NODES, LEAVES)]
        # The parts of each frame that are in use, and whether they hold nodes or leaves.
        held = []
        for frame in memo.stack[: memo.counters[DEPTH]]:
            done, lowest = frame[DONE], memo.nodes[frame[NODE], HEIGHT] == 2
            squares = frame[SQUARES : SQUARES + (9 if done < 9 else 13)]
            held += [
                (frame[:DONE], NODES),
                (squares[:done], LEAVES if lowest else NODES),
                (squares[done:], NODES),
            ]
        for part, kind in held:
            wanted[kind][part] = True
        wanted[NODES][[0, self.root]] = wanted[LEAVES][0] = True
        loops.mark(memo.nodes, wanted[NODES], wanted[LEAVES], results_too)
        numbers = [
            np.where(marks, np.cumsum(marks, dtype=np.int32) - 1, UNKNOWN) for marks in wanted
        ]
        memo.node_table[:] = memo.leaf_table[:] = 0
        loops.compact(memo, numbers[NODES], numbers[LEAVES])
        for part, kind in held:
            part[:] = numbers[kind][part]
        self.root = int(numbers[NODES][self.root])
