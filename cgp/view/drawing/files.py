"""Writes images as PNG, animated GIF or SVG."""

from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image, ImageDraw

from cgp.support.errors import CGPError
from cgp.support.files import PathLike, check_writable, write_text
from cgp.support.images import save_images
from cgp.support.text import printable, quoted
from cgp.view.drawing import palette
from cgp.view.drawing.image import CellImage, Inks
from cgp.view.drawing.palette import INKS, IS_FILLED

DEFAULT_FPS = 12

# In pixels.
_LARGEST_CELL = 24
_SMALLEST_CELL_WITH_GAP = 5
_SMALLEST_OUTLINE = 3

# A file has no terminal to take its background from, so it gets a dark one.
_OWN_COLOURS = {palette.EMPTY: "#14171f", palette.OUTSIDE: "#2a2e39", palette.TEXT: "#e6e6e6"}
_COLOURS = [_OWN_COLOURS.get(ink, look.colour) for ink, look in enumerate(INKS)]
_PILLOW_PALETTE = bytes.fromhex("".join(colour.removeprefix("#") for colour in _COLOURS))


class _Outline(NamedTuple):
    """The outermost pixels of a tile."""

    left: int
    top: int
    right: int
    bottom: int
    ink: int


def kind_of(path: PathLike) -> str:
    """Return "png", "gif" or "svg", by the extension of a path.

    Raises:
        CGPError: It has another extension, or cannot be written.
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "gif", "svg"):
        raise CGPError(f"A picture's name ends in .png, .gif or .svg, unlike {quoted(str(path))}.")
    check_writable(path)
    return kind


def save_pictures(
    images: list[CellImage], path: PathLike, size: int, title: str = "", fps: float = DEFAULT_FPS
) -> None:
    """Write images of one box to a file, of the kind that the path's extension names.

    Args:
        images: The frames of a GIF, or one image for a PNG or an SVG.
        size: The pixels to aim for along the longer side. Each ink gets a whole number of them.
        title: The title of an SVG.

    Raises:
        CGPError: The extension is none of those, or the file cannot be written.
    """
    scale = max(1, min(size // max(images[0].inks.shape), _LARGEST_CELL))
    if kind_of(path) == "svg":
        write_text(path, _as_svg(images[-1], scale, title))
    else:
        save_images((_as_bitmap(image, scale) for image in images), path, fps)


def _square_of(ink: int, scale: int) -> tuple[int, int]:
    """Where an ink's square starts in a cell of `scale` pixels, and its side.

    A dead cell's task is a smaller square, and smaller still if it is asleep.
    """
    if ink == palette.OUTSIDE:
        side = scale
    elif IS_FILLED[ink]:
        side = scale if scale < _SMALLEST_CELL_WITH_GAP else scale - 1
    elif ink in (palette.LINGERING, palette.BORDER_ASLEEP):
        side = max(scale // 4, 1)
    else:
        side = max(scale // 2, 1)
    return (scale - side) // 2, side


def _outlines(image: CellImage, scale: int) -> list[_Outline]:
    def pixels(cells: int) -> int:
        return cells * scale >> image.zoom

    # Sorted, since tasks are listed in any order, and one run should always give one file.
    return sorted(
        _Outline(
            left=pixels(tile.x - image.box.x),
            top=pixels(tile.y - image.box.y),
            right=pixels(tile.x + tile.width - image.box.x) - 1,
            bottom=pixels(tile.y + tile.height - image.box.y) - 1,
            ink=ink,
        )
        for tile, ink in image.tiles
        if pixels(min(tile.width, tile.height)) >= _SMALLEST_OUTLINE
    )


@cache
def _sprites(scale: int) -> Inks:
    """For each ink, the pixels of a cell."""
    sprites = np.zeros((len(INKS), scale, scale), np.uint8)
    for ink, sprite in enumerate(sprites):
        start, side = _square_of(ink, scale)
        sprite[start : start + side, start : start + side] = ink
    return sprites


def _as_bitmap(image: CellImage, scale: int) -> Image.Image:
    down, across = image.inks.shape
    # From a sprite for each cell to one array, with the rows of the sprites side by side.
    pixels = _sprites(scale)[image.inks].transpose(0, 2, 1, 3).reshape(down * scale, across * scale)
    bitmap = Image.fromarray(pixels)
    bitmap.putpalette(_PILLOW_PALETTE)
    pen = ImageDraw.Draw(bitmap)
    for left, top, right, bottom, ink in _outlines(image, scale):
        pen.rectangle((left, top, right, bottom), outline=ink)
    return bitmap


def _as_svg(image: CellImage, scale: int, title: str) -> str:
    down, across = image.inks.shape
    width, height = across * scale, down * scale
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" shape-rendering="crispEdges">',
        f"<title>{escape(printable(title))}</title>",
        f'<rect width="{width}" height="{height}" fill="{_COLOURS[palette.EMPTY]}"/>',
    ]
    for ink in np.unique(image.inks[image.inks != palette.EMPTY]).tolist():
        start, side = _square_of(ink, scale)
        corners = (np.argwhere(image.inks == ink) * scale + start).tolist()
        squares = "".join(f"M{x} {y}h{side}v{side}h-{side}z" for y, x in corners)
        parts.append(f'<path fill="{_COLOURS[ink]}" d="{squares}"/>')
    for left, top, right, bottom, ink in _outlines(image, scale):
        # A stroke is centred on its path, so the path goes through the middles of the pixels.
        outline = f"M{left + 0.5} {top + 0.5}H{right + 0.5}V{bottom + 0.5}H{left + 0.5}z"
        parts.append(f'<path fill="none" stroke="{_COLOURS[ink]}" d="{outline}"/>')
    return "\n".join([*parts, "</svg>\n"])
