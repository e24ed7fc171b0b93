"""`render`: a pattern or a run as PNG, animated GIF or SVG."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from cgp.core.pattern import Pattern, box_of
from cgp.core.topology import Box
from cgp.engines.registry import EngineName, EngineSpec, engine_spec
from cgp.formats.reading import as_pattern
from cgp.support.errors import CGPError, whole_number
from cgp.support.files import PathLike, check_writable, write_text
from cgp.support.images import check_size, save_images, stops_of
from cgp.support.stepping import Progress
from cgp.support.text import printable, quoted
from cgp.view.drawing import palette as inks
from cgp.view.drawing.image import Observer, Sight
from cgp.view.drawing.palette import INKS, IS_FILLED
from cgp.world.blocking import BlockingWorld
from cgp.world.running import default_engine, start_engine

_COLOURS = [ink.colour for ink in INKS]
_COLOURS[inks.EMPTY], _COLOURS[inks.OUTSIDE], _COLOURS[inks.TEXT] = "#14171f", "#2a2e39", "#e6e6e6"
_PALETTE = bytes.fromhex("".join(colour[1:] for colour in _COLOURS))


def render(
    pattern: Pattern | str,
    path: PathLike,
    generations: int = 0,
    *,
    frames: int | None = None,
    fps: float | None = None,
    size: int = 640,
    box: tuple[int, int, int, int] | None = None,
    network: bool = False,
    engine: EngineName | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """Draw a pattern in a file. A ".gif" shows the run; a ".png" or ".svg" shows its end.

    Args:
        generations: How far to run it.
        frames: The most frames of a GIF (100). They are spread evenly over the run.
        fps: A GIF's frames a second (12).
        size: The most pixels along the longer side. Larger patterns are shaded by density.
        box: Show only this (x, y, width, height). By default, all that the run touches.
        network: Show the tasks too; the default engine is then "cells".
        options: The engine's, as for `open_world`.
    """
    start, kind = as_pattern(pattern), kind_of(path)
    generations = whole_number(generations, "The number of generations", 0)
    spec = engine_spec(engine or default_engine(options, "cells" if network else "auto"), **options)
    if network and not spec.has_tasks:
        raise CGPError(f"The '{spec.name}' engine has no tasks to show; 'cells' and 'tiles' do.")
    if kind != "gif" and (frames, fps) != (None, None):
        raise CGPError(f"The frames and the fps are for a .gif. A .{kind} is one picture.")
    stops, fps = (
        stops_of(generations, 100 if frames is None else frames),
        12 if fps is None else fps,
    )
    if kind != "gif":  # a still picture needs the generation before it too, to show what is new
        stops = [generations - 1] * (generations > 0) + [generations]
    check_size(size, len(stops), fps)
    sights = _sights(
        start, stops, spec, network, size, progress, box and box_of(box), kind != "gif"
    )
    save_sights(sights if kind == "gif" else sights[-1:], path, size, start.name, fps)


def kind_of(path: PathLike) -> str:
    """Return "png", "gif" or "svg"; or raise a `CGPError` if no picture can be saved there."""
    kind = Path(path).suffix.lower()[1:]
    if kind not in ("png", "gif", "svg"):
        raise CGPError(f"A picture's name ends in .png, .gif or .svg, unlike {quoted(str(path))}.")
    check_writable(path)
    return kind


def _sights(
    start: Pattern,
    stops: list[int],
    spec: EngineSpec,
    network: bool,
    size: int,
    progress: Progress | None,
    given: Box | None,
    still: bool,
) -> list[Sight]:
    """Run once to find a frame that holds all of the run, and again to look through it."""

    def visit(running: Any, look: Callable[[], Any]) -> list[Any]:
        seen, done = [], 0
        with running:
            for stop in stops:
                running.step(stop - done, progress and (lambda more: progress(done + more)))  # noqa: B023
                done = stop
                seen.append(look())
        return seen

    first = start_engine(engine_spec("auto"), start) if network else start_engine(spec, start)
    patterns: list[Pattern] = visit(first, first.snapshot)
    if not still and len(patterns) > 2 and patterns[-1] == patterns[0]:  # so that it loops evenly
        del patterns[-1], stops[-1]
    box, zoom = _shrunk(
        given or _frame_round(patterns[-1:] if still else patterns, 3 if network else 1), size
    )
    if not network:
        observer = Observer()
        return [
            observer.see(each.window(box, zoom), box, zoom, each, stop)
            for stop, each in enumerate(patterns)
        ]
    second, observer = BlockingWorld(start, spec), Observer()
    return visit(second, lambda: second.call(lambda world: observer.look(world, box, zoom, True)))


def _frame_round(patterns: list[Pattern], margin: int) -> Box:
    grid = patterns[0].topology
    boxes = (
        [grid.box]
        if grid.finite
        else [each.bbox for each in patterns if each.bbox] or [Box(0, 0, 1, 1)]
    )
    margin *= not grid.finite
    x, y = min(box.x for box in boxes) - margin, min(box.y for box in boxes) - margin
    width = max(box.x + box.width for box in boxes) + margin - x
    height = max(box.y + box.height for box in boxes) + margin - y
    return Box(x, y, width, height)


def _shrunk(box: Box, size: int) -> tuple[Box, int]:
    x, y, width, height = box
    if not (width and height):
        raise CGPError("The box to show has no cells in it.")
    if max(width, height) <= size:
        return Box(x, y, width, height), 0
    zoom = ((max(width, height) - 1) // (size - 2)).bit_length()
    across, down = (-(-side >> zoom) + 1 << zoom for side in (width, height))
    return Box(x, y, across, down), zoom


def save_sights(
    sights: list[Sight], path: PathLike, size: int, title: str = "", fps: float = 12
) -> None:
    """Write sights of one box as a picture, of the kind that the path's extension names."""
    scale = max(1, min(size // max(sights[0].inks.shape), 24))
    if kind_of(path) == "svg":
        write_text(path, _svg(sights[-1], scale, title))
    else:
        save_images((_image(sight, scale) for sight in sights), path, fps)


def _extent(ink: int, scale: int) -> tuple[int, int]:
    """Where a cell's square starts, and its side. A dead cell's task is a smaller square."""
    if ink == inks.OUTSIDE or (IS_FILLED[ink] and scale < 5):
        return 0, scale
    side = (
        scale - 1
        if IS_FILLED[ink]
        else max(scale // (4 if ink in (inks.LINGERING, inks.BORDER_ASLEEP) else 2), 1)
    )
    return (scale - side) // 2, side


def _outlines(sight: Sight, scale: int) -> list[tuple[int, int, int, int, int]]:
    """The left, top, right and bottom pixel of each tile, and its ink."""

    def pixel(cells: int) -> int:
        return cells * scale >> sight.zoom

    x, y = sight.box[:2]
    return [
        (
            pixel(tile.x - x),
            pixel(tile.y - y),
            pixel(tile.x + tile.width - x) - 1,
            pixel(tile.y + tile.height - y) - 1,
            ink,
        )
        for tile, ink in sight.tiles
        if pixel(min(tile.width, tile.height)) > 2
    ]


@cache
def _squares(scale: int) -> NDArray[np.uint8]:
    squares = np.zeros((len(INKS), scale, scale), np.uint8)
    for ink, square in enumerate(squares):
        start, side = _extent(ink, scale)
        square[start : start + side, start : start + side] = ink
    return squares


def _image(sight: Sight, scale: int) -> Image.Image:
    down, across = sight.inks.shape
    image = Image.fromarray(
        _squares(scale)[sight.inks].transpose(0, 2, 1, 3).reshape(down * scale, across * scale)
    )
    image.putpalette(_PALETTE)
    pen = ImageDraw.Draw(image)
    for left, top, right, bottom, ink in _outlines(sight, scale):
        pen.rectangle((left, top, right, bottom), outline=ink)
    return image


def _svg(sight: Sight, scale: int, title: str) -> str:
    down, across = sight.inks.shape
    width, height = across * scale, down * scale
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" shape-rendering="crispEdges">',
        f"<title>{escape(printable(title))}</title>",
        f'<rect width="{width}" height="{height}" fill="{_COLOURS[inks.EMPTY]}"/>',
    ]
    for ink in np.unique(sight.inks[sight.inks > 0]).tolist():
        start, side = _extent(ink, scale)
        corners = (np.argwhere(sight.inks == ink) * scale + start).tolist()
        squares = "".join(f"M{x} {y}h{side}v{side}h-{side}z" for y, x in corners)
        parts.append(f'<path fill="{_COLOURS[ink]}" d="{squares}"/>')
    for left, top, right, bottom, ink in _outlines(sight, scale):
        outline = f"M{left + 0.5} {top + 0.5}H{right + 0.5}V{bottom + 0.5}H{left + 0.5}z"
        parts.append(f'<path fill="none" stroke="{_COLOURS[ink]}" d="{outline}"/>')
    return "\n".join([*parts, "</svg>\n"])
