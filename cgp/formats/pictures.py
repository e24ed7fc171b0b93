"""Rows of dots and marks, as in plaintext and Life 1.05."""

import re
from itertools import pairwise

import numpy as np

from cgp.core import raster
from cgp.core.leaves import Integers, States
from cgp.core.quadtree import Quadtree
from cgp.core.raster import Words
from cgp.formats.lines import (
    error_at,
    named_character,
)

_STRAY = re.compile(r"[^.Oo*Xx]")
_PIECE = 1 << 21  # characters that are turned into cells at a time
_LONGEST_ROW = 1 << 22


def check_row(row: str, line: int) -> str:
    """Return a row of cells without its spaces.

    Raises:
        FormatError: It is too long, or has a character that is no cell. This names the `line`.
    """
    row = "".join(row.split())
    if len(row) > _LONGEST_ROW:
        raise error_at(line, f"a row has at most {_LONGEST_ROW:,} cells.")
    if stray := _STRAY.search(row):
        raise error_at(
            line,
            f"{named_character(stray[0])} cannot be in a row of cells:"
            " '.' is dead, 'O' or '*' alive.",
        )
    return row


def tree_of(rows: list[str], lefts: Integers, ys: Integers) -> Quadtree:
    """Return the cells of some checked rows, where row i starts at (lefts[i], ys[i])."""
    lengths = np.array([len(row) for row in rows], np.int64)
    edges = np.searchsorted(np.cumsum(lengths), np.arange(_PIECE, lengths.sum(), _PIECE)).tolist()

    def words(first: int, end: int) -> Words:
        """The cells of these rows, found in one pass over all their text joined together."""
        ends = np.cumsum(lengths[first:end])
        starts = ends - lengths[first:end]
        live = np.flatnonzero(
            np.frombuffer("".join(rows[first:end]).encode(), np.uint8) != ord(".")
        )
        which = np.searchsorted(ends, live, side="right")
        xs = lefts[first:end][which] + (live - starts[which])
        return raster.words_of(raster.Points(xs, ys[first:end][which], np.ones(len(xs), np.uint8)))

    return raster.from_words(words(*piece) for piece in pairwise([0, *edges, len(rows)]))


def draw(states: States, mark: str) -> list[str]:
    """Return the rows of an array of 0 and 1 as text, with "." for 0 and `mark` for 1."""
    codes = np.frombuffer(f".{mark}".encode(), np.uint8)[states]
    return [row.tobytes().decode() for row in codes]
