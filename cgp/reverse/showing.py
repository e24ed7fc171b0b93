"""The picture as it forms in the terminal, and a film of the start turning into it."""

from pathlib import Path
from shutil import get_terminal_size

import numpy as np
from PIL import Image, ImageOps

from cgp.core.pattern import Pattern
from cgp.core.topology import Box
from cgp.reverse.problem import Bitmap
from cgp.support.errors import CGPError, whole_number
from cgp.support.files import PathLike, check_writable
from cgp.support.images import save_images
from cgp.support.text import quoted
from cgp.view.drawing.frames import wants_colour
from cgp.view.screen import Screen
from cgp.world.running import run

_USUAL_SIDE = 640  # in pixels; a small board is magnified to about this
_MOST_PIXELS_A_CELL = 16
_LONGEST_SIDE = 2048  # a larger board is shrunk
_FPS_OF_START, _FPS_BETWEEN, _FPS_OF_END = 1, 2.5, 0.4
_ROWS_FOR_TEXT = 3  # of the terminal, under a preview


def preview(cells: Bitmap) -> Screen:
    """Return the cells as a picture that fits the terminal, with two pixels to a character."""
    columns, rows = get_terminal_size()
    image = Image.fromarray(cells).convert("L")
    image.thumbnail(
        (max(columns, 1), 2 * max(rows - _ROWS_FOR_TEXT, 1)), Image.Resampling.BOX, None
    )
    pixels = np.asarray(ImageOps.autocontrast(image, cutoff=(0, 1)).convert("RGB"))
    return Screen.of_pixels(np.pad(pixels, [(0, len(pixels) % 2), (0, 0), (0, 0)]), wants_colour())


def check_film(path: PathLike) -> None:
    """Refuse now a film's path that would fail only after a long search.

    Raises:
        CGPError: The name does not end in .gif, or the file cannot be written.
    """
    if Path(path).suffix.lower() != ".gif":
        raise CGPError(f"A film's name ends in .gif, unlike {quoted(str(path))}.")
    check_writable(path)


def film(start: Pattern, generations: int, path: PathLike) -> None:
    """Write a GIF of each generation, white on black, which lingers on the first and the last.

    Ctrl-C leaves the path as it was.

    Raises:
        CGPError: `generations` is not 1 or more, the name does not end in .gif, or the file cannot
            be written.
    """
    check_film(path)
    patterns, generations = [start], whole_number(generations, "The number of generations", 1)
    for _ in range(generations):
        patterns.append(run(patterns[-1], 1))
    grid = start.topology
    box = grid.box if grid.finite else (start.bbox or Box(0, 0, 1, 1)).widened(generations + 1)
    scale = min(max(_USUAL_SIDE // max(box.width, box.height), 1), _MOST_PIXELS_A_CELL)
    frames = [Image.fromarray(each.to_array(box) > 0).convert("L") for each in patterns]
    frames = [ImageOps.scale(frame, scale, Image.Resampling.NEAREST) for frame in frames]
    for frame in frames:
        frame.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.BOX)
    save_images(frames, path, [_FPS_OF_START, *[_FPS_BETWEEN] * (generations - 1), _FPS_OF_END])
