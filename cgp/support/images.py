"""The one way to save a picture or a film."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from math import floor
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from PIL import GifImagePlugin, Image, ImageChops

from cgp.support.errors import CGPError, LimitError, number_within, whole_number
from cgp.support.files import PathLike, atomic_write

Colour = tuple[int, int, int]

MAX_SIZE = 8192
MAX_PIXELS = 1 << 29  # over all frames

_LONGEST_DELAY = 0xFFFF  # a GIF counts hundredths of a second, in 16 bits
_END_OF_GIF = b";"
_PALETTE_SAMPLE = 256  # the side of the sample from which a frame's colours are chosen


def check_size(size: int, frames: int = 1, fps: float = 1, largest: int = MAX_SIZE) -> None:
    """Refuse, before the work, a picture or a film that is too large."""
    if not 16 <= whole_number(size, "The size") <= largest:
        raise CGPError(f"The size must be from 16 to {largest:,} pixels, not {size:,}.")
    _checked_rate(fps)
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
    """Write a ".gif" of all the images, at one rate or a rate for each; or else a PNG of the first.

    A film is written as its images come, so only two are held at a time. If they end in an
    exception, such as Ctrl-C, the path is left as it was.

    Raises:
        CGPError: The file cannot be written, or a rate is one that a GIF cannot play at.
    """
    with atomic_write(path) as file:
        if Path(path).suffix.lower() == ".gif":
            _write_gif(
                _frames(images, _delays(fps if isinstance(fps, list) else repeat(fps))), file
            )
        else:
            next(iter(images)).save(file, "PNG")


class _Frame(NamedTuple):
    """The part of a picture that has changed, its top left, and its hundredths of a second."""

    patch: Image.Image
    corner: tuple[int, int]
    delay: int


def _checked_rate(fps: float) -> float:
    # Players show a frame with a delay under two hundredths for a whole tenth of a second.
    return number_within(fps, "The fps of a GIF", 0.1, 50)


def _delays(rates: Iterable[float]) -> Iterator[int]:
    """Each frame's time in whole hundredths. What rounding leaves is carried to the next."""
    remainder = 0.5
    for rate in rates:
        due = remainder + 100 / _checked_rate(rate)
        remainder = due % 1
        yield floor(due)


def _frames(images: Iterable[Image.Image], delays: Iterator[int]) -> Iterator[_Frame]:
    """A frame is held back until the picture changes, so that repeats only lengthen it."""
    rest = iter(images)
    shown = next(rest)
    frame = _Frame(shown, (0, 0), next(delays))
    for image in rest:
        changed, delay = _changed_box(shown, image), next(delays)
        if changed is None and frame.delay + delay <= _LONGEST_DELAY:
            frame = frame._replace(delay=frame.delay + delay)
            continue
        yield frame
        box = changed or (0, 0, 1, 1)
        frame, shown = _Frame(image.crop(box), box[:2], delay), image
    yield frame


def _changed_box(before: Image.Image, after: Image.Image) -> tuple[int, int, int, int] | None:
    if (before.mode, before.getpalette()) != (after.mode, after.getpalette()):
        return 0, 0, *after.size
    return ImageChops.difference(before, after).getbbox()


def _write_gif(frames: Iterable[_Frame], file: BinaryIO) -> None:
    """Pillow's own `save` would gather every frame in memory first."""
    for number, (patch, corner, delay) in enumerate(frames):
        indexed = _with_palette(patch)
        if number == 0:
            file.writelines(GifImagePlugin.getheader(indexed.copy(), info={"loop": 0})[0])
        pieces = GifImagePlugin.getdata(
            indexed, corner, duration=10 * delay, include_color_table=True
        )
        file.writelines(pieces)
        pieces.clear()  # Pillow keeps this list alive until the next garbage collection
    file.write(_END_OF_GIF)


def _with_palette(image: Image.Image) -> Image.Image:
    """The image in at most 256 colours. Choosing them is slow, so a large image lends a sample."""
    if image.mode in ("P", "L"):
        return image.convert("P")
    image = image.convert("RGB")
    sample = image.copy()
    sample.thumbnail((_PALETTE_SAMPLE, _PALETTE_SAMPLE), Image.Resampling.NEAREST, None)
    chosen = sample.quantize()
    indexed = image.quantize(palette=chosen, dither=Image.Dither.NONE)
    # Pillow matches colours only roughly, and a patch's edge would show on a plain background.
    # So the entry that the commonest colour was given is made exactly that colour.
    _, commonest = max(cast(list[tuple[int, Colour]], sample.getcolors(_PALETTE_SAMPLE**2)))
    swatch = Image.new("RGB", (1, 1), commonest)
    (entry,) = swatch.quantize(palette=chosen, dither=Image.Dither.NONE).tobytes()
    palette = bytearray(indexed.getpalette() or ())
    palette[3 * entry : 3 * entry + 3] = swatch.tobytes()
    indexed.putpalette(bytes(palette))
    return indexed
