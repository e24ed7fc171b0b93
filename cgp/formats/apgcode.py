"""Apgcodes, the names that Catagolue gives to objects: "xq4_153" is the glider."""

import re
from string import ascii_lowercase, digits

import numpy as np

from cgp.core import raster
from cgp.core.leaves import States
from cgp.formats.builder import PatternBuilder
from cgp.support.errors import FormatError
from cgp.support.text import quoted

APGCODE = re.compile(r"\s*x([spq])(\d{1,9})_(\w*)\s*", re.IGNORECASE | re.ASCII)

_DIGITS = digits + ascii_lowercase
_STRIP = 5  # rows; each character is one column of a strip


def read(text: str, draft: PatternBuilder) -> None:
    """Fill in the draft from a code."""
    match = APGCODE.fullmatch(text.lower())
    tokens = re.findall(r"y[0-9a-z]|[0-9a-xz]", match[3]) if match else []
    if not match or not tokens or "".join(tokens) != match[3]:
        raise FormatError(f"{quoted(text.strip())} is not a two-state apgcode, such as 'xq4_153'.")
    xs, ys = [], []
    x = top = 0
    for token in tokens:
        if token == "z":
            x, top = 0, top + _STRIP
        elif token[0] in "wxy":
            x += "wxy".index(token[0]) + 2 + int(token[1:] or "0", 36)
        else:
            column = [top + dy for dy in range(_STRIP) if int(token, 32) >> dy & 1]
            xs += [x] * len(column)
            ys += column
            x += 1
    if match[1] == "s" and int(match[2]) != len(xs):
        raise FormatError(f"{quoted(match[0])} should have {match[2]} cells, but has {len(xs)}.")
    points = raster.Points(raster.integers(xs), raster.integers(ys), np.ones(len(xs), np.uint8))
    draft.tree, draft.name = raster.from_points(points), match[0].strip()


def spell(cells: States) -> str:
    """The part of a code after the "_", for an array of 0 and 1 as it stands."""
    padded = np.pad(cells, ((0, -len(cells) % _STRIP), (0, 0)))
    columns = (1 << np.arange(_STRIP)) @ padded.reshape(-1, _STRIP, cells.shape[1])
    strips = np.frombuffer(_DIGITS.encode(), np.uint8)[columns]
    code = "z".join(strip.tobytes().decode().rstrip("0") for strip in strips)
    return re.sub("0{2,39}", lambda gap: _gap(len(gap[0])), code)


def _gap(columns: int) -> str:
    return "wx"[columns - 2] if columns < 4 else f"y{_DIGITS[columns - 4]}"
