"""Draws a sight in characters, at any scale."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cgp.core.leaves import States
from cgp.core.topology import Box
from cgp.network.monitor import Event
from cgp.network.wiring import MOORE
from cgp.view.camera import BRAILLE, CLOSEST, HALF_BLOCKS, Camera
from cgp.view.drawing import palette as inks
from cgp.view.drawing.image import Sight
from cgp.view.drawing.palette import INKS, IS_FILLED
from cgp.view.screen import Screen

_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
_MARKS = np.array([ord(ink.mark) for ink in INKS], np.uint32)
_HALVES = np.array(list(map(ord, " ▀▄█")), np.uint32)
# By the port that a message arrives on, which is the way that it came from.
ALIVE_ARROWS, DEAD_ARROWS = "↘↓↙→←↗↑↖", "⇘⇓⇙⇒⇐⇗⇑⇖"


def paint(sight: Sight, camera: Camera, columns: int, rows: int, colour: bool = True) -> Screen:
    """The screen for a sight of `camera.box(columns, rows)`."""
    screen = Screen(columns, rows)
    if camera.scale < HALF_BLOCKS:
        _large_cells(screen, sight.inks, -camera.scale)
    elif camera.scale == BRAILLE:
        _braille(screen, sight.inks)
    else:
        _half_blocks(screen, sight.inks, colour, shaded=camera.scale > BRAILLE)
    for tile, ink in sight.tiles:
        box = camera.characters_of(tile, sight.box)
        if box.height > 1:
            if ink in (inks.SPAWNED, inks.REAPED, inks.RESTARTED):
                screen.write(box.x, box.y, INKS[ink].mark, ink, behind=ink != inks.RESTARTED)
            screen.outline(
                box,
                ink,
                "┌┐└┘─│" if ink in (inks.LIVE, inks.BORDER) else "╭╮╰╯┄┆",
                behind=not sight.zoom,
            )
    return screen


@cache
def _glyphs(height: int) -> NDArray[np.uint32]:
    """For each ink, its picture in so many rows: a square with a gap round it, or a mark."""
    glyphs = np.full((len(INKS), height, 2 * height), ord(" "), np.uint32)
    glyphs[:, (height - 1) // 2, height - 1] = _MARKS
    solid = glyphs if height == 1 else glyphs[:, :-1, :-1]
    solid[IS_FILLED] = _MARKS[IS_FILLED, None, None]
    if height > 1:
        glyphs[IS_FILLED, -1, :-1] = ord("▀")
    return glyphs


def _large_cells(screen: Screen, cells: States, height: int) -> None:
    down, across = cells.shape
    whole = _glyphs(height)[cells].transpose(0, 2, 1, 3).reshape(down * height, across * 2 * height)
    screen.characters[:] = whole[: screen.rows, : screen.columns]
    screen.ink[:] = cells.repeat(height, 0).repeat(2 * height, 1)[: screen.rows, : screen.columns]


def _half_blocks(screen: Screen, cells: States, colour: bool, shaded: bool) -> None:
    filled = np.where(IS_FILLED[cells], cells, np.uint8(inks.EMPTY))
    upper, lower = filled[::2], filled[1::2]
    halves = (upper > 0) + 2 * (lower > 0)
    # Where neither cell is filled, there is room for the mark of a task.
    mark = np.maximum(cells[::2], cells[1::2])
    screen.characters[:] = np.where(halves, _HALVES[halves], _MARKS[mark])
    screen.ink[:] = np.where(upper, upper, np.where(lower, lower, mark))
    if colour:
        two_colours = (halves == 3) & (upper != lower)
        screen.characters[two_colours] = ord("▀")
        screen.paper[two_colours] = lower[two_colours]
    elif shaded:
        screen.characters[halves > 0] = _MARKS[np.maximum(upper, lower)[halves > 0]]


def _braille(screen: Screen, cells: States) -> None:
    by_character = cells.reshape(screen.rows, 4, screen.columns, 2).transpose(0, 2, 1, 3)
    filled = IS_FILLED[by_character]
    dots = (filled * _DOTS).sum(axis=(2, 3))
    outside = (by_character == inks.OUTSIDE).all(axis=(2, 3))
    screen.characters[:] = np.where(
        dots, 0x2800 + dots, np.where(outside, _MARKS[inks.OUTSIDE], ord(" "))
    )
    youngest = np.where(filled, by_character, 255).min(axis=(2, 3))
    # Two tones for age, changing and settled: every change of colour slows the frame down.
    youngest[(youngest > inks.AGES) & (youngest < inks.DYING - 1)] = inks.AGES
    screen.ink[:] = np.where(dots, youngest, inks.OUTSIDE)


def paint_messages(
    screen: Screen,
    camera: Camera,
    seen: Box,
    messages: Iterable[Event],
    side: int,
    ports: Iterable[tuple[int, int]] = MOORE,
) -> None:
    """An arrow into each recipient from the side of its sender: → for alive, ⇒ for dead."""
    offsets = list(ports)
    for message in messages:
        box = camera.characters_of(Box(message.to[0], message.to[1], side, side), seen)
        if box.height < -CLOSEST or message.port is None:
            return
        dx, dy = (max(-1, min(1, part)) for part in offsets[message.port])
        alive = any(message.word) if isinstance(message.word, tuple) else bool(message.word)
        arrow = (ALIVE_ARROWS if alive else DEAD_ARROWS)[MOORE.index((dx, dy))]
        column, row = (
            box.x + (dx + 1) * (box.width - 2) // 2,
            box.y + (dy + 1) * (box.height - 1) // 2,
        )
        screen.write_over(column, row, arrow, inks.LIVE if alive else inks.REAPED)
