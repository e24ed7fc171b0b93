"""A rectangle of coloured characters, as arrays; and a rich renderable."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.segment import Segment
from rich.style import Style

from cgp.core.topology import Box
from cgp.view.drawing.palette import EMPTY, INKS

_BLANK = ord(" ")


_TRUE_COLOUR = 1 << 24  # plus red, green and blue, in the place of an index of INKS
_SHADES = np.array([ord(each) for each in " .:-=+*#%@"])


@lru_cache(maxsize=1 << 16)
def _style(key: int) -> Style:
    rest, ink = divmod(key, 1 << 25)
    reverse, paper = divmod(rest, 1 << 25)
    return Style(color=_colour(ink), bgcolor=_colour(paper), reverse=bool(reverse) or None)


@lru_cache(maxsize=1 << 16)
def _colour(ink: int) -> Color | None:
    if ink >= _TRUE_COLOUR:
        return Color.from_rgb(ink >> 16 & 255, ink >> 8 & 255, ink & 255)
    return Color.parse(INKS[ink].colour) if ink else None


class Screen:
    """`characters` holds code points, and `ink` and `paper` hold indices of INKS."""

    def __init__(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        self.characters = np.full((rows, columns), _BLANK, np.uint32)
        self.ink = np.zeros((rows, columns), np.int64)
        self.paper = np.zeros((rows, columns), np.int64)
        self.reverse = np.zeros((rows, columns), bool)

    @classmethod
    def of_pixels(cls, pixels: NDArray[np.uint8], colour: bool) -> "Screen":
        """Red, green and blue, two pixels to a character. With no colour, characters shade it."""
        screen = cls(pixels.shape[1], len(pixels) // 2)
        if colour:  # with five bits a part, most styles are found in the cache
            packed = (pixels & 0xF8) @ np.array([1 << 16, 1 << 8, 1]) + _TRUE_COLOUR
            screen.ink[:], screen.paper[:] = packed[::2], packed[1::2]
            screen.characters[screen.ink != screen.paper] = ord("▀")
        else:
            light = pixels.max(axis=2) / 512
            screen.characters[:] = _SHADES[((light[::2] + light[1::2]) ** 1.2 * 10).astype(int)]
        return screen

    def write(self, column: int, row: int, text: str, ink: int, *, behind: bool = False) -> None:
        """Put text of narrow characters there; with `behind`, only where the screen is blank."""
        if 0 <= row < self.rows:
            for place in range(max(column, 0), min(column + len(text), self.columns)):
                if not behind or self.characters[row, place] == _BLANK:
                    self.characters[row, place], self.ink[row, place] = (
                        ord(text[place - column]),
                        ink,
                    )

    def outline(self, box: Box, ink: int, lines: str, behind: bool) -> None:
        """Draw round the inside of a box. `lines` is as "┌┐└┘─│"."""
        left, top, right, bottom = box.x, box.y, box.x + box.width - 1, box.y + box.height - 1
        for row, first, last in ((top, lines[0], lines[1]), (bottom, lines[2], lines[3])):
            self.write(left, row, first, ink, behind=behind)
            self.write(right, row, last, ink, behind=behind)
            start = max(left + 1, 0)
            self.write(
                start, row, lines[4] * (min(right, self.columns) - start), ink, behind=behind
            )
        for row in range(max(top + 1, 0), min(bottom, self.rows)):
            self.write(left, row, lines[5], ink, behind=behind)
            self.write(right, row, lines[5], ink, behind=behind)

    def highlight(self, box: Box, ink: int) -> None:
        """Show a cursor: brackets round a box, or reverse video if it is one character."""
        if box.width > 1:
            for row in range(box.y, box.y + max(box.height - 1, 1)):
                for column, bracket in ((box.x, "["), (box.x + max(box.width - 2, 1), "]")):
                    if not self._holds_arrow(column, row):
                        self.write_over(column, row, bracket, ink)
        elif 0 <= box.x < self.columns and 0 <= box.y < self.rows:
            self.reverse[box.y, box.x] = True

    def _holds_arrow(self, column: int, row: int) -> bool:
        on_screen = 0 <= row < self.rows and 0 <= column < self.columns
        return on_screen and "←" <= chr(self.characters[row, column]) <= "⇿"

    def write_over(self, column: int, row: int, character: str, ink: int) -> None:
        """Put a character there, cut out of the cell if that is filled."""
        if 0 <= row < self.rows and 0 <= column < self.columns:
            filled = chr(self.characters[row, column]) in "█▓▒▀"
            self.reverse[row, column] = filled
            self.write(column, row, character, int(self.ink[row, column]) if filled else ink)

    def lines(self) -> list[list[Segment]]:
        """The rows, each in as few segments as its colours allow. Rich's cost is by the segment."""
        keys = self.ink | self.paper << 25 | self.reverse.astype(np.int64) << 50
        # A blank can take any ink, so give it that of the last character that is not.
        plain_blank = (self.characters == _BLANK) & (keys < 1 << 25)
        source = np.maximum.accumulate(np.where(plain_blank, 0, np.arange(self.columns)), axis=1)
        keys = np.where(plain_blank, np.take_along_axis(self.ink, source, axis=1), keys)
        starts = np.ones(keys.shape, bool)
        starts[:, 1:] = keys[:, 1:] != keys[:, :-1]
        text = self.characters.astype("<u4").tobytes().decode("utf-32-le")
        edges = [*np.flatnonzero(starts).tolist(), len(text)]
        pieces = zip(edges, edges[1:], keys[starts].tolist(), strict=False)
        segments = [
            Segment(text[start:end], _style(key) if key != EMPTY else None)
            for start, end, key in pieces
        ]
        ends = np.cumsum(starts.sum(axis=1)).tolist()
        return [segments[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def __str__(self) -> str:
        return "\n".join("".join(map(chr, row)) for row in self.characters.tolist())

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(self.columns, self.columns)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self.lines():
            yield from line
            yield Segment.line()
