"""Apgcodes, the names that Catagolue gives to objects: "xq4_153" is the glider.

A code starts "xs" and the population for a still life, or "xp" or "xq" and the period for an
oscillator or a spaceship. After the "_" come the cells, in *strips* five rows high with a "z"
between them. Each column of a strip is one digit in base 32, with its top cell as the lowest bit.
Empty columns are shortened: "w" is two, "x" is three, and "y0" to "yz" are 4 to 39.
"""

import re
from string import ascii_lowercase, digits

import numpy as np

from cgp.core import raster
from cgp.core.leaves import States
from cgp.formats.builder import PatternBuilder
from cgp.support.errors import FormatError
from cgp.support.text import quoted

APGCODE = re.compile(
    r"\s*x(?P<kind>[spq])(?P<number>\d{1,9})_(?P<cells>\w*)\s*", re.IGNORECASE | re.ASCII
)

_DIGITS = digits + ascii_lowercase
_STRIP = 5  # rows
_GAPS = {"w": 2, "x": 3} | {f"y{digit}": 4 + value for value, digit in enumerate(_DIGITS)}
_GAP_OF_WIDTH = {columns: token for token, columns in _GAPS.items()}


def read(text: str, builder: PatternBuilder) -> None:
    """Fill in the builder from an apgcode.

    Raises:
        FormatError: It is malformed, or is a still life with another population than it states.
    """
    match = APGCODE.fullmatch(text.lower())
    tokens = re.findall(r"y[0-9a-z]|[0-9a-xz]", match["cells"]) if match else []
    if not match or not tokens or "".join(tokens) != match["cells"]:
        raise FormatError(f"{quoted(text.strip())} is not a two-state apgcode, such as 'xq4_153'.")
    xs, ys = [], []
    x = top = 0
    for token in tokens:
        if token == "z":
            x, top = 0, top + _STRIP
        elif token in _GAPS:
            x += _GAPS[token]
        else:
            column = [top + dy for dy in range(_STRIP) if int(token, 32) >> dy & 1]
            xs += [x] * len(column)
            ys += column
            x += 1
    stated = match["number"]
    if match["kind"] == "s" and int(stated) != len(xs):
        raise FormatError(f"{quoted(match[0])} should have {stated} cells, but has {len(xs)}.")
    points = raster.Points(raster.integers(xs), raster.integers(ys), np.ones(len(xs), np.uint8))
    builder.tree, builder.name = raster.from_points(points), match[0].strip()


def spell(cells: States) -> str:
    """Return the part of a code after the "_", for an array of 0 and 1 as it stands."""
    padded = np.pad(cells, ((0, -len(cells) % _STRIP), (0, 0)))
    columns = (1 << np.arange(_STRIP)) @ padded.reshape(-1, _STRIP, cells.shape[1])
    strips = np.frombuffer(_DIGITS.encode(), np.uint8)[columns]
    code = "z".join(strip.tobytes().decode().rstrip("0") for strip in strips)
    return re.sub("0{2,39}", lambda gap: _GAP_OF_WIDTH[len(gap[0])], code)
