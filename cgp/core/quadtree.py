"""The one representation of cells: a quadtree in which equal squares are stored once.

A soup costs about a bit a cell, and a regular pattern of trillions of cells a few kilobytes.
The tree is held level by level in arrays, so every walk over it is a few numpy calls a level.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from cgp.core.leaves import SIDE, SIDE_BITS, Integers, Leaves, blank, occupied
from cgp.core.topology import Box
from cgp.support.errors import LimitError

MAX_DEPTH = 4096
MAX_BLOCKS = 1 << 21  # of 128 bytes each, when they are leaves

Nodes = NDArray[np.int32]

_EAST = np.array([0, 1, 0, 1])
_SOUTH = np.array([0, 0, 1, 1])


class Blocks(NamedTuple):
    """Equal squares of a tree. Square i is `nodes[i]`, at `columns[i]` and `rows[i]` of a grid
    of such squares whose corner is the cell (x, y)."""

    columns: Integers
    rows: Integers
    nodes: Nodes
    x: int
    y: int


@frozen(eq=False)
class Quadtree:
    """A square of cells whose corner is (x, y).

    Each row of `levels[k]` is a node: the indices of its NW, NE, SW and SE quarters in
    `levels[k - 1]`, or in `leaves` for k = 0. Index 0 is the empty square at every level, no
    two rows are equal, every row is in use, and the root is the last row of the last level.
    """

    leaves: Leaves
    levels: tuple[Nodes, ...] = ()
    x: int = 0
    y: int = 0

    @classmethod
    def empty(cls) -> Self:
        """The tree with no cells."""
        return cls(blank(1, 1))

    @classmethod
    def from_nodes(
        cls,
        leaves: Leaves,
        levels: Sequence[Nodes],
        root: int,
        x: int = 0,
        y: int = 0,
        *,
        shrink: bool = True,
    ) -> Self:
        """Tidy up any tree in this layout, which may hold duplicates, unused nodes, and empty
        squares anywhere. Unless told not to, shrink the root to the least node with all cells."""
        _check_depth(len(levels))
        used = np.array([root])
        kept: list[Nodes] = []
        for nodes in reversed(levels):
            used, children = np.unique(nodes[used], return_inverse=True)
            kept.append(children.reshape(-1, 4).astype(np.int32))
        leaves, renamed = _intern_leaves(leaves[used])
        tidy = []
        for nodes in reversed(kept):
            nodes, renamed = intern(renamed[nodes])
            tidy.append(nodes)
        tree = cls(leaves, tuple(tidy), x, y)
        return tree._shrunk() if shrink else tree

    @classmethod
    def from_leaves(
        cls, columns: Integers, rows: Integers, leaves: Leaves, x: int = 0, y: int = 0
    ) -> Self:
        """Build a tree of leaves in different places of a grid whose corner is the cell (x, y)."""
        leaves, nodes = _intern_leaves(leaves)
        if len(leaves) == 1:
            return cls.empty()
        filled = np.flatnonzero(nodes)
        columns, rows, nodes = columns[filled], rows[filled], nodes[filled]
        left, top = int(columns.min()), int(rows.min())
        depth = max(int(columns.max()) - left, int(rows.max()) - top).bit_length()
        _check_depth(depth)
        if depth > 30:
            columns, rows = columns.astype(object) - left, rows.astype(object) - top
        else:
            columns, rows = (columns - left).astype(np.int64), (rows - top).astype(np.int64)
        levels = []
        for _ in range(depth):
            quarter = ((rows & 1) * 2 + (columns & 1)).astype(np.intp)
            places, parent = np.unique((rows >> 1 << depth) | (columns >> 1), return_inverse=True)
            parents = np.zeros((len(places), 4), np.int32)
            parents[parent, quarter] = nodes
            parents, nodes = intern(parents)
            levels.append(parents)
            columns, rows = places & ((1 << depth) - 1), places >> depth
        return cls(leaves, tuple(levels), x + left * SIDE, y + top * SIDE)

    def _shrunk(self) -> Self:
        """Descend from the root while only one of its quarters holds cells."""
        if len(self.leaves) == 1:
            return self.empty()
        levels, x, y = list(self.levels), self.x, self.y
        while levels and np.count_nonzero(levels[-1][-1]) == 1:
            south, east = divmod(int(levels.pop()[-1].argmax()), 2)
            x, y = x + (east * SIDE << len(levels)), y + (south * SIDE << len(levels))
        return evolve(self, levels=tuple(levels), x=x, y=y)

    @property
    def depth(self) -> int:
        """How many levels lie above the leaves."""
        return len(self.levels)

    @property
    def side(self) -> int:
        """The width and height of the root's square."""
        return SIDE << self.depth

    @property
    def root(self) -> int:
        """The index of the root: 0 if there are no cells, else 1."""
        return int(len(self.leaves) > 1)

    @cached_property
    def populations(self) -> list[Integers]:
        """The population of each node, by its height above the leaves."""
        counts = np.bitwise_count(occupied(self.leaves)).sum(axis=(1, 2), dtype=np.int64)
        populations = [counts]
        for height, nodes in enumerate(self.levels, 1):
            if 2 * (SIDE_BITS + height) > 62:
                counts = counts.astype(object)
            counts = counts[nodes].sum(axis=1)
            populations.append(counts)
        return populations

    @property
    def expanded_leaves(self) -> int:
        """How many squares of 32x32 hold cells, counting equal ones apart."""
        counts = np.minimum(np.arange(len(self.leaves)), 1.0)
        for nodes in self.levels:
            counts = np.minimum(counts[nodes].sum(axis=1), 1e18)
        return int(counts[self.root])

    @property
    def population(self) -> int:
        """How many cells are not in state 0."""
        return int(self.populations[-1][self.root])

    @cached_property
    def bbox(self) -> Box | None:
        """The smallest box round the cells."""
        if not self.root:
            return None
        west, north, east, south = (self._margin(side) for side in range(4))
        size = self.side
        return Box(self.x + west, self.y + north, size - west - east, size - north - south)

    def _margin(self, side: int) -> int:
        """How many empty lines lie inside the west, north, east or south (0 to 3) edge."""
        near = (_EAST, _SOUTH)[side % 2] == side // 2
        margin, edge = 0, np.ones(1, np.intp)
        for height in reversed(range(self.depth)):
            children = self.levels[height][edge]
            half = children[:, near]
            if not half.any():
                margin, half = margin + (SIDE << height), children[:, ~near]
            edge = np.flatnonzero(np.bincount(half.ravel()))
        words = np.bitwise_or.reduce(self.leaves[edge], axis=(0, 1))
        lines = np.flatnonzero(
            words if side % 2 else np.bitwise_or.reduce(words) >> np.arange(SIDE) & 1
        )
        return margin + int(lines[0] if side < 2 else SIDE - 1 - lines[-1])

    def blocks(self, box: Box | None = None, height: int = 0) -> Blocks:
        """The nodes at this height above the leaves that hold cells and touch `box`."""
        left, top, width, tall = box or (self.x, self.y, self.side, self.side)
        left, top = left - self.x, top - self.y
        right, bottom = min(left + width, self.side) - 1, min(top + tall, self.side) - 1
        left, top = max(left, 0), max(top, 0)
        nodes = np.ones(self.root if left <= right and top <= bottom else 0, np.int32)
        # Positions count from the block that holds the box's corner, which keeps them small.
        bits = SIDE_BITS + height
        huge = max(right - left, bottom - top) >> bits >= 1 << 61
        columns = rows = np.zeros(len(nodes), object if huge else np.int64)
        for below in reversed(range(height, self.depth if len(nodes) else 0)):
            size = SIDE_BITS + below
            children = self.levels[below][nodes]
            columns = columns[:, None] * 2 + (_EAST - (left >> size & 1))
            rows = rows[:, None] * 2 + (_SOUTH - (top >> size & 1))
            wanted = children != 0
            if box:
                wanted &= (columns >= 0) & (columns <= (right >> size) - (left >> size))
                wanted &= (rows >= 0) & (rows <= (bottom >> size) - (top >> size))
            columns, rows, nodes = columns[wanted], rows[wanted], children[wanted]
            if len(nodes) > MAX_BLOCKS:
                raise LimitError(
                    f"The pattern is too large to expand: it fills more than {MAX_BLOCKS:,} squares"
                    " of 32x32 cells. Only '.mc' files and the 'hashlife' engine can hold it."
                )
        return Blocks(
            columns, rows, nodes, self.x + (left >> bits << bits), self.y + (top >> bits << bits)
        )

    def parts(self, most_cells: int) -> Iterator[Box]:
        """Squares that cover the cells between them, each with about `most_cells` or fewer."""
        pending = [(self.root, self.depth, self.x, self.y)]
        while pending:
            node, height, x, y = pending.pop()
            if node and (height == 0 or self.populations[height][node] <= most_cells):
                yield Box(x, y, SIDE << height, SIDE << height)
            elif node:
                half = SIDE << (height - 1)
                children = enumerate(self.levels[height - 1][node].tolist())
                pending += [
                    (n, height - 1, x + i % 2 * half, y + i // 2 * half) for i, n in children
                ]


def intern(rows: Integers) -> tuple[Integers, Nodes]:
    """The distinct rows of an array, the row of zeros first; and where each row is among them."""
    # Sorting a hash of each row is many times faster than sorting rows. Zeros hash to 0.
    for attempt in count(1):
        seeds = np.arange(attempt, attempt + rows.shape[1], dtype=np.uint64) * _GOLDEN
        multipliers = (seeds ^ seeds >> 29) * _GOLDEN | 1
        sums = np.zeros(len(rows) + 1, np.uint64)
        np.einsum("ij,j->i", rows, multipliers, out=sums[1:], dtype=np.uint64, casting="unsafe")
        hashes, inverse = np.unique(sums, return_inverse=True)
        index = inverse[1:].astype(np.int32)
        distinct = np.zeros((len(hashes), rows.shape[1]), rows.dtype)
        distinct[index] = rows
        distinct[0] = 0
        pieces = (slice(start, start + 4096) for start in range(0, len(rows), 4096))
        if all((distinct[index[piece]] == rows[piece]).all() for piece in pieces):
            break
    return distinct, index


_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _intern_leaves(leaves: Leaves) -> tuple[Leaves, Nodes]:
    planes = leaves.shape[1]
    while planes > 1 and not leaves[:, planes - 1].any():
        planes -= 1
    distinct, index = intern(leaves[:, :planes].reshape(-1, planes * SIDE))
    return distinct.reshape(-1, planes, SIDE), index


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"The pattern is more than 2^{MAX_DEPTH + SIDE_BITS} cells across.")
