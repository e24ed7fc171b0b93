"""The one representation of cells: a quadtree in which equal squares are stored once.

A pattern may be a dense soup, two gliders 10^30 cells apart, or a machine of trillions of cells
that is made of a few repeated parts. A quadtree suits all three. It is a square that is cut into
four quarters, each of which is cut again, down to *leaves* of 32x32 cells (see `leaves.py`). Any
other square is a *node*, and is just the indices of its four quarters. Empty squares cost nothing
and equal squares are shared. So a soup costs about a bit a cell, and the machine a few kilobytes.

A Python object for each node would be far too slow. So all the nodes of one size are the rows of
one array, a *level*, and every walk over the tree is a few numpy calls for each level. A node's
*height* is the number of levels from the leaves up to it: a leaf has height 0.

A tree is *tidy* if, at every height, index 0 is the only empty square, no two squares are equal,
and every other square is in use. Then the last level holds only the empty node and the root, and a
square is empty just when its index is 0, which is what the walks here rely on.

The root's corner can be at any cell, so moving a tree is free. But it follows that the same cells
can be cut into squares in many ways: compare trees with `algebra.equal`.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from cgp.core.interning import intern
from cgp.core.leaves import SIDE, SIDE_BITS, Integers, Leaves, blank, occupied
from cgp.core.topology import Box
from cgp.support.errors import LimitError

MAX_DEPTH = 4096
MAX_BLOCKS = 1 << 21  # of 128 bytes each, when they are leaves

Nodes = NDArray[np.int32]

NW, NE, SW, SE = range(4)  # the columns of a level

# Where each quarter lies in its node, in the order of those columns.
_QUARTER_X = np.array([0, 1, 0, 1])
_QUARTER_Y = np.array([0, 0, 1, 1])

# Numbers are held as int64 while they have this many bits or fewer, and as Python integers beyond.
_SAFE_BITS = 61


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
    """An immutable square of cells. The class methods make tidy ones.

    Attributes:
        leaves: The distinct squares of 32x32 cells.
        levels: Each row of `levels[k]` is a node: the indices of its NW, NE, SW and SE quarters
            in `levels[k - 1]`, or in `leaves` for k = 0. The root is the last row of the last.
        x, y: The root's top left cell.
    """

    leaves: Leaves
    levels: tuple[Nodes, ...] = ()
    x: int = 0
    y: int = 0

    @classmethod
    def empty(cls) -> Self:
        """Return the tree with no cells."""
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
        """Make a tidy tree of leaves and levels that may hold equal, unused and empty squares.

        Args:
            root: The index of the root in the last level.
            shrink: Whether to make the root the least node that holds all the cells.

        Raises:
            LimitError: There are more than `MAX_DEPTH` levels.
        """
        _check_depth(len(levels))
        # On the way down, keep only what the root reaches.
        used = np.array([root])
        kept: list[Nodes] = []
        for nodes in reversed(levels):
            used, children = np.unique(nodes[used], return_inverse=True)
            kept.append(children.reshape(-1, 4).astype(np.int32))
        # On the way up, make equal squares one. That can make their parents equal in turn.
        leaves, renumbered = _intern_leaves(leaves[used])
        tidy = []
        for nodes in reversed(kept):
            nodes, renumbered = intern(renumbered[nodes])
            tidy.append(nodes)
        tree = cls(leaves, tuple(tidy), x, y)
        return tree._shrunk() if shrink else tree

    @classmethod
    def from_leaves(
        cls, columns: Integers, rows: Integers, leaves: Leaves, x: int = 0, y: int = 0
    ) -> Self:
        """Build a tidy tree from leaves in different places, from the bottom up.

        Leaf i has its corner at the cell (x + 32 * columns[i], y + 32 * rows[i]).

        Raises:
            LimitError: They lie too far apart for `MAX_DEPTH` levels.
        """
        leaves, nodes = _intern_leaves(leaves)
        if len(leaves) == 1:
            return cls.empty()
        filled = np.flatnonzero(nodes)
        columns, rows, nodes = columns[filled], rows[filled], nodes[filled]
        left, top = int(columns.min()), int(rows.min())
        depth = max(int(columns.max()) - left, int(rows.max()) - top).bit_length()
        _check_depth(depth)
        if 2 * depth > _SAFE_BITS:  # below, a row and a column are joined into one number
            columns, rows = columns.astype(object) - left, rows.astype(object) - top
        else:
            columns, rows = (columns - left).astype(np.int64), (rows - top).astype(np.int64)
        levels = []
        for _ in range(depth):
            quarter = ((rows & 1) * 2 + (columns & 1)).astype(np.intp)
            parent_places = (rows >> 1 << depth) | (columns >> 1)
            places, parent = np.unique(parent_places, return_inverse=True)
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
    def planes(self) -> int:
        """How many bit planes its leaves have: enough for its highest state."""
        return int(self.leaves.shape[1])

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
        """The population of each node, as an array for each height."""
        counts = np.bitwise_count(occupied(self.leaves)).sum(axis=(1, 2), dtype=np.int64)
        populations = [counts]
        for height, nodes in enumerate(self.levels, 1):
            if 2 * (SIDE_BITS + height) > _SAFE_BITS + 1:  # a full node would overflow
                counts = counts.astype(object)
            counts = counts[nodes].sum(axis=1)
            populations.append(counts)
        return populations

    @property
    def expanded_leaves(self) -> int:
        """How many squares of 32x32 hold cells, counting equal ones apart, up to 10^18."""
        counts = np.minimum(np.arange(len(self.leaves)), 1.0)  # floats, which cannot overflow
        for nodes in self.levels:
            counts = np.minimum(counts[nodes].sum(axis=1), 1e18)
        return int(counts[self.root])

    @property
    def population(self) -> int:
        """How many cells are not in state 0."""
        return int(self.populations[-1][self.root])

    @cached_property
    def bbox(self) -> Box | None:
        """The smallest box round the cells, or None if there are none."""
        if not self.root:
            return None
        west, east = (self._margin(of_rows=False, far=far) for far in (False, True))
        north, south = (self._margin(of_rows=True, far=far) for far in (False, True))
        side = self.side
        return Box(self.x + west, self.y + north, side - west - east, side - north - south)

    def _margin(self, *, of_rows: bool, far: bool) -> int:
        """How many empty rows or columns lie inside an edge. The far ones are south and east."""
        is_outer = (_QUARTER_Y if of_rows else _QUARTER_X) == int(far)
        # Follow all the distinct nodes that the outermost cells might be in. They share one strip
        # along the edge. If its outer half is empty, that is margin, and the inner half is next.
        margin, strip = 0, np.array([self.root], np.intp)
        for height in reversed(range(self.depth)):
            children = self.levels[height][strip]
            half = children[:, is_outer]
            if not half.any():
                margin, half = margin + (SIDE << height), children[:, ~is_outer]
            strip = np.flatnonzero(np.bincount(half.ravel()))  # as np.unique, with no sorting
        words = np.bitwise_or.reduce(self.leaves[strip], axis=(0, 1))
        lines = words if of_rows else np.bitwise_or.reduce(words) >> np.arange(SIDE) & 1
        filled = np.flatnonzero(lines)
        return margin + int(SIDE - 1 - filled[-1] if far else filled[0])

    def blocks(self, box: Box | None = None, height: int = 0) -> Blocks:
        """List the squares of this height that hold cells and touch `box`, each in its place.

        This *expands* the tree: a square that is in many places is listed for each of them.

        Raises:
            LimitError: There are more than `MAX_BLOCKS`.
        """
        area = box or Box(self.x, self.y, self.side, self.side)
        # The first and last cells of that area, from the root's corner and within the root.
        left, top = area.x - self.x, area.y - self.y
        right = min(left + area.width, self.side) - 1
        bottom = min(top + area.height, self.side) - 1
        left, top = max(left, 0), max(top, 0)
        has_cells = self.root and left <= right and top <= bottom
        nodes = np.array([self.root] if has_cells else [], np.int32)
        # Positions count from the square that holds the area's corner. So they stay small numbers
        # for a small box, however large the tree is.
        bits = SIDE_BITS + height
        is_huge = max(right - left, bottom - top) >> bits >= 1 << _SAFE_BITS
        columns = rows = np.zeros(len(nodes), object if is_huge else np.int64)
        for below in reversed(range(height, self.depth if has_cells else 0)):
            side_bits = SIDE_BITS + below
            children = self.levels[below][nodes]
            columns = columns[:, None] * 2 + (_QUARTER_X - (left >> side_bits & 1))
            rows = rows[:, None] * 2 + (_QUARTER_Y - (top >> side_bits & 1))
            wanted = children != 0
            if box:
                wanted &= (columns >= 0) & (columns <= (right >> side_bits) - (left >> side_bits))
                wanted &= (rows >= 0) & (rows <= (bottom >> side_bits) - (top >> side_bits))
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
        """Yield squares that cover the cells, each a single leaf or with at most `most_cells`."""
        pending = [(self.root, self.depth, self.x, self.y)]
        while pending:
            node, height, x, y = pending.pop()
            if node and (height == 0 or self.populations[height][node] <= most_cells):
                yield Box(x, y, SIDE << height, SIDE << height)
            elif node:
                half = SIDE << (height - 1)
                for quarter, child in enumerate(self.levels[height - 1][node].tolist()):
                    south, east = divmod(quarter, 2)
                    pending.append((child, height - 1, x + east * half, y + south * half))


def with_only_northwest(child: int) -> Nodes:
    """Return a level of the empty node, and a node that has this child and three empty quarters."""
    return np.array([[0, 0, 0, 0], [child, 0, 0, 0]], np.int32)


def _intern_leaves(leaves: Leaves) -> tuple[Leaves, Nodes]:
    """The distinct leaves, in no more planes than they need; and where each is among them."""
    planes = leaves.shape[1]
    while planes > 1 and not leaves[:, planes - 1].any():
        planes -= 1
    distinct, index = intern(leaves[:, :planes].reshape(-1, planes * SIDE))
    return distinct.reshape(-1, planes, SIDE), index


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"The pattern is more than 2^{MAX_DEPTH + SIDE_BITS} cells across.")
