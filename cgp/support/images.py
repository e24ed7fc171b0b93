"""The one way to save a picture or a film."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from PIL import Image

from cgp.support.errors import CGPError, LimitError, number_within, whole_number
from cgp.support.files import PathLike, atomic_write

MAX_SIZE = 8192
MAX_PIXELS = 1 << 29  # over all frames


def check_size(size: int, frames: int = 1, fps: float = 1, largest: int = MAX_SIZE) -> None:
    """Refuse, before the work, a picture or a film that is too large."""
    if not 16 <= whole_number(size, "The size") <= largest:
        raise CGPError(f"The size must be from 16 to {largest:,} pixels, not {size:,}.")
    number_within(fps, "The fps", 0.1, 50)
    if frames * size * size > MAX_PIXELS:
        raise LimitError(
            f"{frames:,} frames of {size} pixels are too many. Ask for fewer, or smaller."
        )


def stops_of(generations: int, frames: int) -> list[int]:
    """At most so many generations, spread evenly from 0 to the last."""
    stride = -(-generations // (whole_number(frames, "The number of frames", 2) - 1)) or 1
    return [*range(0, generations, stride), generations]


def save_images(
    images: Iterable[Image.Image], path: PathLike, fps: float | list[float] = 12
) -> None:
    """A ".gif" of them all, at one rate or a rate for each; or else a PNG of the first."""
    rest, encoded = iter(images), BytesIO()
    if Path(path).suffix.lower() == ".gif":
        duration = [1000 / each for each in fps] if isinstance(fps, list) else 1000 / fps
        next(rest).save(
            encoded, "GIF", save_all=True, append_images=rest, duration=duration, loop=0
        )
    else:
        next(rest).save(encoded, "PNG")
    with atomic_write(path) as file:
        file.write(encoded.getvalue())
