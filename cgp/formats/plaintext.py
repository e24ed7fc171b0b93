"""Plaintext (.cells): a picture of a Life pattern, after comments that start with "!"."""

from textwrap import dedent

import numpy as np

from cgp.core import raster
from cgp.core.pattern import Pattern
from cgp.formats import pictures
from cgp.formats.draft import Draft, comment_lines, require
from cgp.support.errors import LimitError

MAX_AREA = 1 << 27


def read(text: str, draft: Draft) -> None:
    """Fill in the draft from the text of a file."""
    lines: dict[int, str] = {}
    started = False
    for number, line in enumerate(text.rstrip().rstrip("\x1a").split("\n"), 1):
        stripped = line.strip()
        if stripped.startswith(("!", "#")):
            draft.note_labelled(stripped[1:])
            if not started:
                lines.clear()  # a blank line among the first comments is no row
        else:
            lines[number] = line.rstrip()
            started = started or bool(stripped)
    picture = "\n".join(lines.values())
    if "." not in picture:  # then spaces stand for dead cells
        picture = dedent(picture.expandtabs()).replace(" ", ".")
    rows = list(map(pictures.check_row, picture.split("\n"), lines))
    xs, ys = pictures.live_cells(rows)
    draft.tree = raster.from_points(raster.Points(xs, ys, np.ones(len(xs), np.uint8)))
    draft.size = max(map(len, rows), default=0), len(rows)


def write(pattern: Pattern) -> str:
    """The text of a file with the cells and comments, but no position or generation."""
    require(pattern, pattern.is_life, "Plaintext")
    box = pattern.bbox or (0, 0, 1, 1)
    if box[2] * box[3] > MAX_AREA:
        raise LimitError("The pattern is too large for plaintext. Save it as .rle or .mc.")
    rows = pictures.draw(pattern.to_array(box), "O")
    return comment_lines(pattern, "!Name: ", "!Author: ", "! ") + "\n".join(rows) + "\n"
