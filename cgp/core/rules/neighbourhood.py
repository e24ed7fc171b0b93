"""Neighbourhoods: which cells round a cell bear on it. Rules and agent models both use these."""

from functools import cached_property
from math import isqrt
from typing import Literal

from attrs import frozen

from cgp.core.topology import Point

Shape = Literal["square", "diamond", "circle", "disc", "hexagon"]


@frozen
class Neighbourhood:
    """The cells round a cell that bear on it, the cell itself left out.

    Attributes:
        shape: Which offsets (dx, dy) belong, out of those within `range` both ways.
            "square" (Moore) has them all.
            "diamond" (von Neumann) has those with |dx| + |dy| <= range.
            "disc" has those at a distance of at most `range`.
            "circle", as in Golly, has those at a distance of less than `range` and a half.
            "hexagon" shows a hexagonal grid on a square one, by leaving out the NE and SW corners.
        range: How far away a neighbour can be, along either axis.
    """

    shape: Shape = "square"
    range: int = 1

    def row(self, dy: int) -> tuple[int, int]:
        """Return the first and last dx of the row at `dy`. No shape has a gap within a row."""
        reach = self.range
        if self.shape == "hexagon":
            return max(-reach, dy - reach), min(reach, dy + reach)
        if self.shape == "diamond":
            reach -= abs(dy)
        elif self.shape == "disc":
            reach = isqrt(reach * reach - dy * dy)
        elif self.shape == "circle":  # (r + 1/2)^2 is r^2 + r, and a quarter that never matters
            reach = isqrt(reach * reach + reach - dy * dy)
        return -reach, reach

    @cached_property
    def rows(self) -> dict[int, tuple[int, int]]:
        """The first and last dx of every row, by its dy, from the top."""
        return {dy: self.row(dy) for dy in range(-self.range, self.range + 1)}

    @cached_property
    def size(self) -> int:
        """How many neighbours a cell has."""
        return sum(last - first + 1 for first, last in self.rows.values()) - 1

    @cached_property
    def offsets(self) -> tuple[Point, ...]:
        """The (dx, dy) of each neighbour in reading order: row by row, each from the left."""
        return tuple(
            (dx, dy)
            for dy, (first, last) in self.rows.items()
            for dx in range(first, last + 1)
            if dx or dy
        )
