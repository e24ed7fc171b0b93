"""How values show themselves in a notebook, in IPython, and in Hypothesis's reports."""

from io import BytesIO
from typing import Protocol

import numpy as np

from cgp.core import raster
from cgp.core.quadtree import Quadtree
from cgp.core.topology import Box

_SIDE_BITS = 9  # a pattern is zoomed out until it is under 2^9 squares across
_MOST_PIXELS, _MOST_PIXELS_A_SQUARE = 520, 12
_WHITE, _DARKEST = 255, 20
_FAINTEST = 0.3  # of the way from white to darkest, so that any cell at all can be seen


class PrettyPrinter(Protocol):
    """The part of a pretty printer that `_repr_pretty_` methods use."""

    def text(self, text: str, /) -> None:
        """Add to the text that is shown."""


def thumbnail(tree: Quadtree) -> bytes:
    """Return a small grey PNG of all the cells, with a blank square's margin round them."""
    from PIL import Image

    x, y, width, height = tree.bbox or (0, 0, 1, 1)
    zoom = (max(width, height) >> _SIDE_BITS).bit_length()
    across, down = (width >> zoom) + 3, (height >> zoom) + 3  # two margins, and one to round up
    box = Box(x - (1 << zoom), y - (1 << zoom), across << zoom, down << zoom)
    if zoom:
        densities = raster.densities(tree, box, zoom)
        is_filled, strength = densities > 0, densities / (densities.max() or 1)
    else:
        states = raster.to_array(tree, box)
        is_filled, strength = states > 0, np.where(states == 1, 1.0, 0.0)
    darkness = np.where(is_filled, _FAINTEST + (1 - _FAINTEST) * strength, 0)
    image = Image.fromarray((_WHITE - (_WHITE - _DARKEST) * darkness).astype(np.uint8))
    scale = min(_MOST_PIXELS_A_SQUARE, max(1, _MOST_PIXELS // max(across, down)))
    file = BytesIO()
    image.resize((across * scale, down * scale), Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()
