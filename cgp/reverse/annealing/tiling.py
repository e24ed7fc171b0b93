"""Cuts the board into tiles that can be annealed apart.

The board is always a torus: a dead border is a strip of it where nothing may live. Only the
middle of each tile is changed, and the middles are so far apart that no penalty depends on two.
Each round moves the cuts. Lanes that are left over hold copies of tiles, and the best copy wins.
"""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Tiling(NamedTuple):
    """A tile's window is its middle, and a margin of all that the middle's penalties depend on."""

    height: int  # of the board
    width: int
    down: int  # how many tiles
    across: int
    tiles: int
    rows: int  # of a window
    columns: int
    margin: int
    generations: int

    @property
    def middle(self) -> int:
        """How many cells of a tile may change."""
        return (self.rows - 2 * self.margin) * (self.columns - 2 * self.margin)

    def corners(self, lanes: int) -> NDArray[np.int32]:
        """Where each lane's window starts, before a round's shift. Patches start at even cells."""
        i, j = np.divmod(np.arange(lanes) % self.tiles, self.across)
        corners = [i * self.height // self.down & ~1, j * self.width // self.across & ~1]
        return np.column_stack(corners).astype(np.int32)


def tiling_of(
    shape: tuple[int, int], generations: int, gap: int, lanes: int, narrowest: int, widest: int
) -> Tiling:
    """Tiles, `gap` apart, that fill a multiple of `lanes`, with middles of about those sides."""
    (height, width), gap = shape, gap + gap % 2
    wanted = lanes * ceil(height * width / (gap + widest) ** 2 / lanes)
    most_down, most_across = (max(side // (gap + narrowest), 1) for side in shape)
    square = sqrt(wanted * height / width)
    downs = {min(max(round(square * n / 20), 1), most_down, wanted) for n in range(15, 28)}
    choices = [(down, min(wanted // down, most_across)) for down in sorted(downs)]
    down, across = max(choices, key=lambda each: each[0] * each[1])
    rows, columns = ((side & ~1) + gap for side in (height // down, width // across))
    return Tiling(height, width, down, across, down * across, rows, columns, gap, generations)
