"""Operations on whole quadtrees. They work on distinct nodes, and never expand a tree."""

from collections.abc import Callable

import numpy as np
from attrs import evolve

from cgp.core import leaves as leaf
from cgp.core.leaves import SIDE, SIDE_BITS, Leaves
from cgp.core.quadtree import MAX_BLOCKS, Nodes, Quadtree, intern
from cgp.core.topology import Box
from cgp.support.errors import LimitError

Merge = Callable[[Leaves, Leaves], Leaves]


def overlay(under: Leaves, over: Leaves) -> Leaves:
    """Both sets of cells; where they meet, the state in `over`."""
    return (under & ~leaf.occupied(over)) | over


def without(cells: Leaves, others: Leaves) -> Leaves:
    """The cells that are not among the others."""
    return cells & ~leaf.occupied(others)


def within(cells: Leaves, others: Leaves) -> Leaves:
    """The cells that are among the others."""
    return cells & leaf.occupied(others)


def reframed(tree: Quadtree, x: int, y: int, depth: int) -> Quadtree:
    """The cells in the square of this depth (at least the tree's) whose corner is (x, y).

    The root is exactly that square, so the result is for reading node by node: it is not tidy.
    """
    levels = list(tree.levels)
    levels += [np.array([[0, 0, 0, 0], [tree.root, 0, 0, 0]], np.int32)] * (depth - tree.depth)
    dx, dy, size = x - tree.x, y - tree.y, SIDE_BITS + depth
    # A new node straddles up to four old ones. Walk down the distinct fours.
    fours = np.zeros((2, 2, 2), np.int32)
    column, row = -(dx >> size), -(dy >> size)
    if column in (0, 1) and row in (0, 1):
        fours[1, row, column] = tree.root
    new_levels: list[Nodes] = []
    for nodes in reversed(levels):
        size -= 1
        sixteen = nodes[fours].reshape(-1, 2, 2, 2, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4, 4)
        east, south = dx >> size & 1, dy >> size & 1
        children = np.stack(
            [
                sixteen[:, j : j + 2, i : i + 2]
                for j in (south, south + 1)
                for i in (east, east + 1)
            ],
            axis=1,
        )
        # Once the two grids line up, a new node no longer reaches into the next old one.
        children[..., :, 1] *= dx % (1 << size) != 0
        children[..., 1, :] *= dy % (1 << size) != 0
        fours = _descend(children.reshape(-1, 4), new_levels).reshape(-1, 2, 2)
    top = dy % SIDE
    west, east_side = (
        np.concatenate(
            [tree.leaves[fours[:, 0, i], :, top:], tree.leaves[fours[:, 1, i], :, :top]], 2
        )
        for i in (0, 1)
    )
    leaves = west >> dx % SIDE | east_side << 1 << (SIDE - 1 - dx % SIDE)
    return Quadtree(leaves.astype(np.uint32), tuple(reversed(new_levels)), x, y)


def _descend(children: Nodes, levels: list[Nodes]) -> Nodes:
    """Add a level whose nodes have these children, four rows each; return the distinct ones."""
    distinct, index = intern(children)
    if len(distinct) > MAX_BLOCKS:
        raise LimitError(f"The result would need more than {MAX_BLOCKS:,} different squares.")
    levels.append(index.reshape(-1, 4))
    return distinct


def merged(first: Quadtree, second: Quadtree, merge: Merge) -> Quadtree:
    """Combine two trees leaf by leaf. `merge` must leave two empty leaves empty."""
    if not first.root:
        first = evolve(first, x=second.x, y=second.y)
    if not second.root:
        second = evolve(second, x=first.x, y=first.y)
    # Keep the grid of the tree with more nodes, since moving to another can multiply them.
    anchor = max(first, second, key=lambda tree: len(tree.leaves))
    x = anchor.x + (min(first.x, second.x) - anchor.x) // anchor.side * anchor.side
    y = anchor.y + (min(first.y, second.y) - anchor.y) // anchor.side * anchor.side
    extent = max(max(tree.x - x, tree.y - y) + tree.side for tree in (first, second))
    depth = (extent - 1).bit_length() - SIDE_BITS
    first, second = reframed(first, x, y, depth), reframed(second, x, y, depth)
    pairs = np.array([[0, 0], [1, 1]], np.int32)
    levels: list[Nodes] = []
    for these, those in zip(reversed(first.levels), reversed(second.levels), strict=True):
        children = np.stack([these[pairs[:, 0]], those[pairs[:, 1]]], axis=2)
        pairs = _descend(children.reshape(-1, 2), levels)
    planes = max(first.leaves.shape[1], second.leaves.shape[1])
    leaves = merge(
        leaf.with_planes(first.leaves[pairs[:, 0]], planes),
        leaf.with_planes(second.leaves[pairs[:, 1]], planes),
    )
    return Quadtree.from_nodes(leaves, levels[::-1], 1, x, y)


def cropped(tree: Quadtree, box: Box) -> Quadtree:
    """The cells inside `box`."""

    def clip(low: int, high: int, side: int) -> tuple[int, int]:
        low, high = max(low, 0), min(high, side)
        return (low, high) if low < high else (0, 0)

    # The box is itself a tree, with at most sixteen different nodes a level.
    side, left, top = tree.side, box.x - tree.x, box.y - tree.y
    nothing = (0, 0), (0, 0)
    spans = [nothing, (clip(left, left + box.width, side), clip(top, top + box.height, side))]
    levels = []
    for _ in range(tree.depth):
        side //= 2
        index = {nothing: 0}
        children = [
            index.setdefault((clip(x0 - i, x1 - i, side), clip(y0 - j, y1 - j, side)), len(index))
            for (x0, x1), (y0, y1) in spans
            for j in (0, side)
            for i in (0, side)
        ]
        levels.append(np.array(children, np.int32).reshape(-1, 4))
        spans = list(index)
    leaves = leaf.blank(len(spans), 1)
    for solid, ((x0, x1), (y0, y1)) in zip(leaves, spans, strict=True):
        solid[0, y0:y1] = (1 << x1) - (1 << x0)
    return merged(tree, Quadtree.from_nodes(leaves, levels[::-1], 1, tree.x, tree.y), within)


def flipped(tree: Quadtree) -> Quadtree:
    """The image of the cells under y -> -y."""
    levels = tuple(nodes[:, [2, 3, 0, 1]] for nodes in tree.levels)
    return Quadtree(tree.leaves[:, :, ::-1].copy(), levels, tree.x, 1 - tree.y - tree.side)


def transposed(tree: Quadtree) -> Quadtree:
    """The image of the cells under (x, y) -> (y, x)."""
    leaves = leaf.pack(leaf.unpack(tree.leaves).transpose(0, 2, 1).reshape(-1, SIDE))
    return Quadtree(leaves, tuple(nodes[:, [0, 2, 1, 3]] for nodes in tree.levels), tree.y, tree.x)


def equal(first: Quadtree, second: Quadtree) -> bool:
    """Whether two trees hold the same states in the same places."""
    if first.population != second.population or first.bbox != second.bbox:
        return False
    return not merged(first, second, np.bitwise_xor).root
