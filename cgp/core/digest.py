"""A SHA-256 digest of cells, in time that follows the size of their tree, not their number.

The same cells can be cut into squares in many ways, and the squares numbered in any order. So
the tree is first put in a standard form: cut along the lines of a macrocell file, with the least
root that holds every cell, and with the nodes of each level numbered as they are first met.
Checkpoints store these digests, so notes/scaling.md states the form, and it must not change.
"""

from hashlib import sha256

import numpy as np

from cgp.core import algebra
from cgp.core.leaves import SIDE_BITS
from cgp.core.quadtree import Quadtree


def digest_of(tree: Quadtree) -> str:
    """Return 64 hexadecimal digits, equal for any trees with the same states in the same places."""
    tree = _in_standard_squares(tree)
    digest = sha256(f"{tree.x:x} {tree.y:x} {tree.depth:x} {tree.planes:x}\n".encode())
    met = np.array([tree.root])  # a level's nodes, in the order in which they were first met
    for nodes in reversed(tree.levels):
        quarters = nodes[met].ravel()
        distinct, first_places = np.unique(quarters[quarters != 0], return_index=True)
        met = distinct[np.argsort(first_places)]
        numbers = np.zeros(met.max() + 1, "<u4")
        numbers[met] = np.arange(1, len(met) + 1)
        digest.update(numbers[quarters].tobytes())
    digest.update(tree.leaves[met].astype("<u4").tobytes())
    return digest.hexdigest()


def _in_standard_squares(tree: Quadtree) -> Quadtree:
    if tree.bbox is None:
        return Quadtree.empty()
    x, y, width, height = tree.bbox
    # Macrocell's lines pass through (0, 1). Cells across them would lie in no one square, however
    # large, so the root may start at any line whose spacing is at least the size of the pattern.
    bits = max((max(width, height) - 1).bit_length(), SIDE_BITS)
    left, top = x >> bits << bits, (y - 1 >> bits << bits) + 1
    framed = algebra.reframed(tree, left, top, max(bits + 1 - SIDE_BITS, tree.depth))
    return Quadtree.from_nodes(framed.leaves, framed.levels, 1, left, top)
