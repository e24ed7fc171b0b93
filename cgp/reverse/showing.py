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
from cgp.view.drawing.frames import has_colour
from cgp.view.screen import Screen
from cgp.world.running import run

_FILM_SIDES = (640, 2048)  # small boards are magnified to about the first; large ones are shrunk


def preview(cells: Bitmap) -> Screen:
    """The cells, shrunk to fit the terminal."""
    columns, rows = get_terminal_size()
    image = Image.fromarray(cells).convert("L")
    image.thumbnail((max(columns, 1), 2 * max(rows - 3, 1)), Image.Resampling.BOX, None)
    pixels = np.asarray(ImageOps.autocontrast(image, cutoff=(0, 1)).convert("RGB"))
    return Screen.of_pixels(np.pad(pixels, [(0, len(pixels) % 2), (0, 0), (0, 0)]), has_colour())


def check_film(path: PathLike) -> None:
    """Refuse now what could not be saved after a long search."""
    if Path(path).suffix.lower() != ".gif":
        raise CGPError(f"A film's name ends in .gif, unlike {quoted(str(path))}.")
    check_writable(path)


def film(start: Pattern, generations: int, path: PathLike) -> None:
    """A GIF of each generation, white on black, which lingers on the first and the last."""
    check_film(path)
    patterns = [start]
    for _ in range(whole_number(generations, "The number of generations", 1)):
        patterns.append(run(patterns[-1], 1))
    grid = start.topology
    box = grid.box if grid.finite else (start.bbox or Box(0, 0, 1, 1)).widened(generations + 1)
    scale = min(max(_FILM_SIDES[0] // max(box.width, box.height), 1), 16)
    frames = [Image.fromarray(each.to_array(box) > 0).convert("L") for each in patterns]
    frames = [ImageOps.scale(frame, scale, Image.Resampling.NEAREST) for frame in frames]
    for frame in frames:
        frame.thumbnail((_FILM_SIDES[1],) * 2, Image.Resampling.BOX)
    save_images(frames, path, [1, *[2.5] * (generations - 1), 0.4])
