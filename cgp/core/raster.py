"""Quadtrees to and from arrays and lists of points."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.core import leaves as leaf
from cgp.core.leaves import SIDE, SIDE_BITS, Integers, Leaves, States
from cgp.core.quadtree import MAX_BLOCKS, Quadtree
from cgp.core.topology import Box
from cgp.support.errors import LimitError

MAX_ARRAY_CELLS = 1 << 30


class Points(NamedTuple):
    """Cells as arrays: cell i is at (x + xs[i], y + ys[i])."""

    xs: Integers
    ys: Integers
    states: States
    x: int = 0
    y: int = 0


class Words(NamedTuple):
    """Cells 32 at a time: `planes[i]` holds those from (x + 32 * columns[i], y + ys[i]) on."""

    columns: Integers
    ys: Integers
    planes: Leaves
    x: int = 0
    y: int = 0


def integers(values: list[int]) -> Integers:
    """An array that holds these numbers exactly, with room to subtract any two."""
    small = not values or -(1 << 61) < min(values) <= max(values) < 1 << 61
    return np.array(values, np.int64 if small else object)


def from_points(points: Points) -> Quadtree:
    """The tree of these cells. A place may come twice only with the same state."""
    return from_words([words_of(points)])


def words_of(points: Points) -> Words:
    """A word for each cell."""
    xs, ys, states, x, y = points
    bits = np.uint32(1) << (xs & (SIDE - 1)).astype(np.uint32)
    return Words(xs >> SIDE_BITS, ys, in_planes(bits, states), x, y)


def in_planes(bits: Leaves, states: States) -> Leaves:
    """Words, shape (n, planes), that give the cells marked in each of `bits` its state."""
    planes = np.arange(leaf.planes_for(int(states.max(initial=0))), dtype=np.uint8)
    words: Leaves = bits[:, None] * (states[:, None] >> planes & 1)
    return words


def from_words(batches: Iterable[Words]) -> Quadtree:
    """The tree of some batches of words with one origin. Words in the same place are combined."""
    found, total = [], 0
    for columns, ys, planes, x, y in batches:  # noqa: B007
        if len(ys):
            columns, rows, which = _distinct_places(columns, ys >> SIDE_BITS)
            total += len(rows) * planes.shape[1]
            if total > MAX_BLOCKS:
                raise LimitError(f"The cells fill more than {MAX_BLOCKS:,} squares of 32x32 bits.")
            leaves = leaf.blank(len(rows), planes.shape[1])
            lines = which * leaves[0].size + (ys & (SIDE - 1)).astype(np.intp)
            for plane in range(planes.shape[1]):
                np.bitwise_or.at(leaves.reshape(-1), lines + plane * SIDE, planes[:, plane])
            found.append((columns, rows, leaves))
    return from_overlapping(found, x, y) if found else Quadtree.empty()


def from_overlapping(found: list[tuple[Integers, Integers, Leaves]], x: int, y: int) -> Quadtree:
    """As `Quadtree.from_leaves`, for several lots of its first three arguments, which may have
    places in common. The list is used up, to save memory."""
    found[:] = [lot for lot in found if len(lot[0])]
    if len(found) < 2:
        return Quadtree.from_leaves(*found[0], x, y) if found else Quadtree.empty()
    columns, rows, which = _distinct_places(
        *(np.concatenate([batch[i] for batch in found]) for i in (0, 1))
    )
    leaves = leaf.blank(len(rows), max(batch[2].shape[1] for batch in found))
    while found:
        some = found.pop()[2]
        leaves[which[-len(some) :], : some.shape[1]] |= some
        which = which[: -len(some)]
    return Quadtree.from_leaves(columns, rows, leaves, x, y)


def _distinct_places(columns: Integers, rows: Integers) -> tuple[Integers, Integers, Integers]:
    """The distinct (column, row) pairs, and where each given pair is among them."""
    left, top = int(columns.min()), int(rows.min())
    across, down = int(columns.max()) - left + 1, int(rows.max()) - top + 1
    if across * down >= 1 << 62:
        columns, rows = columns.astype(object), rows.astype(object)
    places, which = np.unique((rows - top) * across + (columns - left), return_inverse=True)
    return places % across + left, places // across + top, which


def to_words(tree: Quadtree) -> Words:
    """The words that hold cells, in reading order. The tree is at most 2^62 cells across."""
    columns, rows, nodes, x, y = tree.blocks()
    by_place = np.lexsort((columns, rows))
    columns, rows, nodes = columns[by_place], rows[by_place], nodes[by_place]
    lines, which = np.nonzero(leaf.occupied(tree.leaves)[nodes, 0].T)
    by_row = np.argsort(rows[which], kind="stable")
    lines, which = lines[by_row], which[by_row]
    return Words(
        columns[which], rows[which] * SIDE + lines, tree.leaves[nodes[which], :, lines], x, y
    )


def to_points(tree: Quadtree, box: Box | None = None) -> Points:
    """The cells of the leaves that touch `box`, in no particular order."""
    columns, rows, nodes, x, y = tree.blocks(box)
    if len(nodes) and max(columns.max(), rows.max()) >= 1 << 56:
        columns, rows = columns.astype(object), rows.astype(object)
    states = leaf.unpack(tree.leaves[nodes]).ravel()
    filled = np.flatnonzero(states.view(bool) if tree.leaves.shape[1] == 1 else states)
    which, line, bit = filled >> 2 * SIDE_BITS, filled >> SIDE_BITS & SIDE - 1, filled & SIDE - 1
    return Points(columns[which] * SIDE + bit, rows[which] * SIDE + line, states[filled], x, y)


def from_array(states: States, x: int = 0, y: int = 0) -> Quadtree:
    """The tree of an array indexed [y, x] whose first cell is at (x, y)."""
    if not states.size:
        return Quadtree.empty()
    states = _padded(states)
    leaves = leaf.pack(states)
    rows, columns = np.divmod(np.arange(len(leaves)), states.shape[1] // SIDE)
    return Quadtree.from_leaves(columns, rows, leaves, x, y)


def from_bands(bands: Iterable[States]) -> Quadtree:
    """The tree of equal arrays that lie one below another from (0, 0), each but the last 32 rows
    high. Only one is held at a time."""
    packed = [leaf.pack(_padded(band)) for band in bands]
    rows, columns = np.divmod(np.arange(len(packed) * len(packed[0])), len(packed[0]))
    leaves = np.concatenate(packed)
    packed.clear()
    return Quadtree.from_leaves(columns, rows, leaves)


def _padded(states: States) -> States:
    height, width = states.shape
    if not (height % SIDE or width % SIDE):
        return np.ascontiguousarray(states)
    padded = np.zeros((height + -height % SIDE, width + -width % SIDE), np.uint8)
    padded[:height, :width] = states
    return padded


def to_array(tree: Quadtree, box: Box) -> States:
    """The states of the cells in `box`, indexed [y, x]."""
    if (box.width + SIDE) * (box.height + SIDE) > MAX_ARRAY_CELLS * 1.01:
        raise LimitError(
            f"A box of {box.width:,} by {box.height:,} cells is too large for an array"
            f" (the limit is {MAX_ARRAY_CELLS:,} cells). Crop it, or use a zoomed-out window."
        )
    columns, rows, nodes, x, y = tree.blocks(box)
    return _mosaic(
        leaf.unpack(tree.leaves[nodes]), columns, rows, box._replace(x=box.x - x, y=box.y - y)
    )


def _mosaic(squares: NDArray[Any], columns: Integers, rows: Integers, box: Box) -> NDArray[Any]:
    """Lay equal squares out on a grid from (0, 0), and cut out `box`."""
    if not len(squares):
        return np.zeros((box.height, box.width), squares.dtype)
    side = squares.shape[1]
    (first_column, left), (first_row, top) = divmod(box.x, side), divmod(box.y, side)
    across, down = (left + box.width) // side + 1, (top + box.height) // side + 1
    whole = np.zeros((down, side, across, side), squares.dtype)
    whole[rows - first_row, :, columns - first_column] = squares
    cut = whole.reshape(down * side, across * side)[top : top + box.height, left : left + box.width]
    return np.ascontiguousarray(cut)


def densities(tree: Quadtree, box: Box, zoom: int) -> NDArray[np.float32]:
    """The share of cells that are not dead in each square of 2^zoom cells of `box`, whose sides
    are multiples of that.

    The squares are the tree's own, so the picture may lie up to one square from its true
    place. In return the cost follows the size of the picture and not that of the pattern.
    """
    width, height = box.width >> zoom, box.height >> zoom
    level = min(max(zoom - SIDE_BITS, 0), tree.depth)
    x, y = (box.x - tree.x) >> zoom << zoom, (box.y - tree.y) >> zoom << zoom
    aligned = box._replace(x=tree.x + x, y=tree.y + y)
    columns, rows, nodes, left, top = tree.blocks(aligned, level)
    if zoom >= SIDE_BITS:
        shares = (
            tree.populations[level][nodes] / (1 << 2 * zoom if zoom > 30 else 4.0**zoom)
        ).astype(np.float32)
        squares = np.maximum(shares, np.finfo(np.float32).tiny).reshape(-1, 1, 1)
    else:
        size, each_way = 1 << zoom, SIDE >> zoom
        words = leaf.occupied(tree.leaves[nodes]).reshape(-1, each_way, size, 1)
        masks = np.uint32((1 << size) - 1) << np.arange(0, SIDE, size, dtype=np.uint32)
        counts = np.zeros((len(nodes), each_way, each_way), np.uint16)
        for row in range(size):  # numpy sums a short middle axis far more slowly
            counts += np.bitwise_count(words[:, :, row] & masks)
        squares = counts.astype(np.float32) / size**2
    window = Box((aligned.x - left) >> zoom, (aligned.y - top) >> zoom, width, height)
    return _mosaic(squares, columns, rows, window)
