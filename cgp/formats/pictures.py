"""Rows of dots and marks, as in plaintext and Life 1.05."""

import re

import numpy as np

from cgp.core.leaves import Integers, States
from cgp.formats.draft import error_at
from cgp.support.text import quoted

_STRAY = re.compile(r"[^.Oo*Xx]")


def check_row(row: str, line: int) -> str:
    """The row without its spaces."""
    row = "".join(row.split())
    if stray := _STRAY.search(row):
        raise error_at(
            line, f"{quoted(stray[0])} cannot be in a row of cells: '.' is dead, 'O' or '*' alive."
        )
    return row


def live_cells(rows: list[str]) -> tuple[Integers, Integers]:
    """The place in its row, and the row's index, of each live cell."""
    lengths = np.array([len(row) for row in rows], np.int64)
    ends = np.cumsum(lengths)
    live = np.flatnonzero(np.frombuffer("".join(rows).encode(), np.uint8) != ord("."))
    which = np.searchsorted(ends, live, side="right")
    return live - (ends - lengths)[which], which


def draw(states: States, mark: str) -> list[str]:
    """The rows of an array of 0 and 1."""
    codes = np.frombuffer(f".{mark}".encode(), np.uint8)[states]
    return [row.tobytes().decode() for row in codes]
