"""Random cells as a recipe, so that each part of a vast soup can be made where it is needed."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from cgp.core import raster
from cgp.core.leaves import SIDE, States
from cgp.core.quadtree import MAX_BLOCKS, Quadtree
from cgp.core.topology import Box
from cgp.support.errors import LimitError, number_within, whole_number

DENSITY = 0.375

_WIDEST = 1 << 22


@frozen
class Soup:
    """Cells that are each alive with the chance `density`, in a box from (x, y)."""

    width: int
    height: int
    density: float = DENSITY
    seed: int = 0
    x: int = 0
    y: int = 0

    def __attrs_post_init__(self) -> None:
        for name, least in (("width", 1), ("height", 1), ("seed", 0)):
            object.__setattr__(self, name, whole_number(getattr(self, name), f"The {name}", least))
        number_within(self.density, "The density", 0, 1)

    @property
    def box(self) -> Box:
        """Where it is."""
        return Box(self.x, self.y, self.width, self.height)

    def tree(self, box: Box | None = None) -> Quadtree:
        """The cells, or those of them in a box."""
        part = self.box.within(box or self.box)
        if part is None:
            return Quadtree.empty()
        left, top = part.x - self.x, part.y - self.y
        right, bottom = left + part.width, top + part.height
        if (
            -((left - right) // SIDE) * -((top - bottom) // SIDE) > MAX_BLOCKS
            or right - left > _WIDEST
        ):
            raise LimitError(
                f"A soup of {right - left:,} by {bottom - top:,} is too large: the limits are 2^31"
                f" cells, and a width of {_WIDEST:,}."
            )
        tree = raster.from_bands(self._bands(left, right, top, bottom))
        return evolve(tree, x=tree.x + self.x + left, y=tree.y + self.y + top)

    def _bands(self, left: int, right: int, top: int, bottom: int) -> Iterator[States]:
        # Each number of the stream decides four cells, and each row starts on a new one. numpy
        # promises that this raw stream never changes, so a seed names the same soup for good.
        stream, per_row = np.random.PCG64(self.seed), -(-self.width // 4)
        first, wanted = left // 4, -(-right // 4) - left // 4
        stream.advance(top * per_row + first)
        for start in range(top, bottom, SIDE):
            numbers = np.empty((min(SIDE, bottom - start), wanted), "<u8")
            for row in numbers:
                row[:] = stream.random_raw(wanted)
                stream.advance(per_row - wanted)
            draws = numbers.view("<u2")[:, left % 4 : left % 4 + right - left]
            yield (draws < round(self.density * 65536)).view(np.uint8)
