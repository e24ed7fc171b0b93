"""Cuts the board into tiles that can be annealed apart.

The board is always a torus: a dead border is a strip of it where nothing may live. Only the
*middle* of each tile is changed, and the middles are so far apart that no penalty depends on two
of them. So the changes that the tiles make to the cost simply add up. Along one row:

    board      - - M M M M - - M M M M - - M M M M      M is a middle, and - a gap
    windows    |_____________|
                           |_____________|              a middle, and the gap on each side

Each round moves the cuts, so that every cell is sometimes in a middle. If there are more lanes
than tiles, the spare lanes hold copies of tiles, and the best copy wins the round.
"""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ASPECTS = range(15, 28)  # rows of tiles to try, in twentieths of those that would give squares


class Tiling(NamedTuple):
    """How a board is cut. Kernels take it, and compiled code can read fields but no properties.

    Attributes:
        height, width: The board's size.
        tiles_down, tiles_across, tiles: How many tiles there are each way, and in all.
        rows, columns: The size of a tile's window, which is its middle with a margin all round.
        middle_rows, middle_columns: The size of its middle.
        margin: The gap between middles. It holds all that a middle's penalties depend on.
        generations: How many lie between the start and the end.
    """

    height: int
    width: int
    tiles_down: int
    tiles_across: int
    tiles: int
    rows: int
    columns: int
    middle_rows: int
    middle_columns: int
    margin: int
    generations: int

    @property
    def middle_area(self) -> int:
        """How many cells of a tile may change."""
        return self.middle_rows * self.middle_columns

    def corners(self, lanes: int) -> NDArray[np.int32]:
        """Return the y and x of each lane's window, before a round's shift.

        They are even, since patches begin at even cells.
        """
        row, column = np.divmod(np.arange(lanes) % self.tiles, self.tiles_across)
        y, x = row * self.height // self.tiles_down, column * self.width // self.tiles_across
        return np.column_stack([y & ~1, x & ~1]).astype(np.int32)


def tiling_of(
    shape: tuple[int, ...], generations: int, gap: int, lanes: int, narrowest: int, widest: int
) -> Tiling:
    """Cut a board into as many tiles as nearly fill some multiple of `lanes`.

    Args:
        gap: The least distance between two middles.
        narrowest: The least side of a middle, unless the board is too small for it.
        widest: About the longest side of a middle.
    """
    (height, width), margin = shape, gap + gap % 2
    wanted = lanes * ceil(height * width / (margin + widest) ** 2 / lanes)
    most_down, most_across = (max(side // (margin + narrowest), 1) for side in shape)
    down_if_square = sqrt(wanted * height / width)
    downs = {min(max(round(down_if_square * n / 20), 1), most_down, wanted) for n in _ASPECTS}
    down = max(sorted(downs), key=lambda down: down * min(wanted // down, most_across))
    across = min(wanted // down, most_across)
    middle_rows, middle_columns = (
        (side & ~1) - margin for side in (height // down, width // across)
    )
    return Tiling(
        height=height,
        width=width,
        tiles_down=down,
        tiles_across=across,
        tiles=down * across,
        rows=middle_rows + 2 * margin,
        columns=middle_columns + 2 * margin,
        middle_rows=middle_rows,
        middle_columns=middle_columns,
        margin=margin,
        generations=generations,
    )
