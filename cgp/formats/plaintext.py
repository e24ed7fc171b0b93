"""Plaintext (.cells): a picture of a Life pattern, after comments that start with "!"."""

import re
from textwrap import dedent

import numpy as np

from cgp.core.pattern import Pattern
from cgp.formats import pictures
from cgp.formats.builder import PatternBuilder, comment_lines, require
from cgp.support.errors import LimitError

MAX_AREA = 1 << 27

_DRAWN_IN_HASHES = re.compile(r"#+\.[#.]*")  # refused as a row, not lost as a comment
_RULE = re.compile(r"[!#]\s*rule\s*[:=]\s*(.*)", re.IGNORECASE)


def read(text: str, draft: PatternBuilder) -> None:
    """Fill in the draft from the text of a file."""
    lines: dict[int, str] = {}
    started = False
    for number, line in enumerate(text.rstrip().rstrip("\x1a").split("\n"), 1):
        stripped = line.strip()
        if stripped.startswith(("!", "#")) and not _DRAWN_IN_HASHES.fullmatch(stripped):
            if rule := _RULE.fullmatch(stripped):
                draft.take_rule(rule[1], number)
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
    draft.tree = pictures.tree_of(rows, np.zeros(len(rows), np.int64), np.arange(len(rows)))
    draft.size = max(map(len, rows), default=0), len(rows)


def write(pattern: Pattern) -> str:
    """The text of a file with the cells and comments, but no position or generation."""
    require(pattern, pattern.is_life, "Plaintext")
    box = pattern.bbox or (0, 0, 1, 1)
    if box[2] * box[3] > MAX_AREA:
        raise LimitError("The pattern is too large for plaintext. Save it as .rle or .mc.")
    rows = pictures.draw(pattern.to_array(box), "O")
    return comment_lines(pattern, "!Name: ", "!Author: ", "! ") + "\n".join(rows) + "\n"
