"""How one axis of the grid is divided among tiles. Positions count from the corner of tile 0."""

from typing import NamedTuple

from cgp.compile.jit import also_compiled, helper

ENDLESS = 1 << 56
"""More cells or tiles than any axis has in use, and yet far from overflowing 64 bits."""


class Axis(NamedTuple):
    """So many `tiles` share `span` cells, as evenly as they can.

    A finite axis is seldom a whole number of full tiles. Sharing it evenly leaves no sliver at the
    end that would be too narrow to fill its neighbour's halo. On an infinite axis, `span` is the
    core of one tile, and that repeats for ever.

    Attributes:
        wraps: Whether the last tile is next to the first, as on a torus.
        first_held, count_held: Which of the tiles are held here. Only a region holds less than all.
    """

    span: int
    tiles: int
    is_finite: bool
    wraps: bool
    first_held: int = -2 * ENDLESS
    count_held: int = 4 * ENDLESS

    @property
    def narrowest(self) -> int:
        """The length of the shortest tile."""
        return self.span // self.tiles

    def held_indices(self) -> list[int]:
        """Return the index of each tile that is held, on a finite axis."""
        first, end = self.first_held, self.first_held + self.count_held
        if not self.wraps:
            return list(range(max(first, 0), min(end, self.tiles)))
        if self.count_held >= self.tiles:
            return list(range(self.tiles))
        return [index % self.tiles for index in range(first, end)]


def start_of(axis: Axis, index: int) -> int:
    """Return the position of the first cell of a tile."""
    return index * axis.span // axis.tiles


also_compiled(start_of)


@helper
def index_at(axis: Axis, position: int) -> int:
    """Return the tile that holds a position: the last one that starts at it or before it."""
    return ((position + 1) * axis.tiles - 1) // axis.span


@helper
def is_held(axis: Axis, index: int) -> bool:
    """Return whether a tile is on the grid, and is one of those that are held here."""
    if axis.is_finite and not 0 <= index < axis.tiles:
        return False
    offset = (index - axis.first_held) % axis.tiles if axis.wraps else index - axis.first_held
    return 0 <= offset < axis.count_held


@helper
def beside(axis: Axis, index: int, step: int) -> tuple[int, bool]:
    """Return the tile that is a step of -1, 0 or 1 from another, and whether it is held."""
    index = (index + step) % axis.tiles if axis.wraps else index + step
    return index, is_held(axis, index)
