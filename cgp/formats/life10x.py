"""Life 1.05 (blocks of pictures) and Life 1.06 (a list of coordinates)."""

import re
from collections import defaultdict

import numpy as np

from cgp.core import leaves, raster
from cgp.core.pattern import Pattern
from cgp.formats import pictures
from cgp.formats.builder import (
    PatternBuilder,
    comment_lines,
    error_at,
    number_at,
    numbered_lines,
    require,
)
from cgp.support.errors import LimitError
from cgp.support.text import quoted

MAX_CELLS = 1 << 23

PAIR = re.compile(r"([-+]?\d+)[\s,;]+([-+]?\d+)\s*", re.ASCII)


def _read_hash_line(line: str, number: int, draft: PatternBuilder) -> None:
    letter, rest = line[1:2].upper(), line[2:].rstrip()
    if letter == "R":
        draft.rulestring, draft.rule_line = rest.strip(), number
    elif letter in ("D", "C"):
        draft.note_labelled(rest.removeprefix(" "))
    elif not re.match(r"#\s*life\s*1\.0|#N\s*$", line, re.IGNORECASE):
        draft.note(line.rstrip())


def _pair(text: str, number: int) -> tuple[int, int]:
    match = PAIR.fullmatch(text)
    if not match:
        raise error_at(number, f"{quoted(text)} should be two whole numbers, such as '-3 4'.")
    return number_at(number, match[1]), number_at(number, match[2])


def read_105(text: str, draft: PatternBuilder) -> None:
    """Fill in the draft from the text of a Life 1.05 file."""
    rows, lefts, ys = [], [], []
    x = y = 0
    for number, match in numbered_lines(text.rstrip().rstrip("\x1a")):
        line = match[0]
        if line[:2].upper() == "#P":
            x, y = _pair(line[2:].strip() or "0 0", number)
        elif line.startswith("#"):
            _read_hash_line(line, number, draft)
        else:
            rows.append(pictures.check_row(line, number))
            lefts.append(x)
            ys.append(y)
            y += 1
    draft.tree = pictures.tree_of(rows, raster.integers(lefts), raster.integers(ys))
    draft.placed = True


def read_106(text: str, draft: PatternBuilder) -> None:
    """Fill in the draft from the text of a Life 1.06 file."""
    if text.count("\n") > MAX_CELLS + 1000:
        raise LimitError(f"Life 1.06 files are read up to {MAX_CELLS:,} cells.")
    numbers: list[int] = []
    for number, match in numbered_lines(text.rstrip().rstrip("\x1a")):
        if match[0].startswith("#"):
            _read_hash_line(match[0], number, draft)
        else:
            numbers += _pair(match[0], number)
    coordinates = raster.integers(numbers)
    alive = np.ones(len(numbers) // 2, np.uint8)
    draft.tree = raster.from_points(raster.Points(coordinates[::2], coordinates[1::2], alive))
    draft.placed = True


def _check_size(pattern: Pattern) -> None:
    if pattern.population > MAX_CELLS:
        raise LimitError("The pattern is too large for Life 1.05 or 1.06. Save it as .rle or .mc.")


def write_105(pattern: Pattern) -> str:
    """The text of a file with the cells in place, the comments, and a plain B/S rule."""
    plain = re.fullmatch(r"B(\d*)/S(\d*)", pattern.rulestring)
    require(pattern, bool(plain) or pattern.is_life, "Life 1.05")
    _check_size(pattern)
    lines = [plain.expand(r"#R \2/\1") if plain and not pattern.is_life else "#N"]
    columns, rows, nodes, x, y = pattern.tree.blocks()
    for column, row, node in zip(columns.tolist(), rows.tolist(), nodes.tolist(), strict=True):
        states = leaves.unpack(pattern.tree.leaves[node : node + 1])[0]
        down, across = np.nonzero(states)
        top, left = int(down.min()), int(across.min())
        lines.append(f"#P {x + column * leaves.SIDE + left} {y + row * leaves.SIDE + top}")
        picture = pictures.draw(states[top : down.max() + 1, left:], "*")
        lines += [line.rstrip(".") or "." for line in picture]
    comments = comment_lines(pattern, "#D Name: ", "#D Author: ", "#D ")
    return f"#Life 1.05\n{comments}" + "\n".join(lines) + "\n"


def write_106(pattern: Pattern) -> str:
    """The text of a file with the cells in place, and nothing else."""
    require(pattern, pattern.is_life, "Life 1.06")
    _check_size(pattern)
    rows = defaultdict(list)  # sorted one by one, since Ctrl-C must wait for each sort
    for x, y in pattern.cells():
        rows[y].append(x)
    return "#Life 1.06\n" + "".join(f"{x} {y}\n" for y in sorted(rows) for x in sorted(rows[y]))
