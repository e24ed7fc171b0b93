"""Every way in which a cell can be drawn. A picture is an array of these.

The colours are mid-tones, which show on light and dark backgrounds alike. The marks tell the
tasks apart where there is no colour.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

SOLID = "█"


class Ink(NamedTuple):
    """A colour, the character that stands for it, and what the legend calls it."""

    colour: str
    mark: str = SOLID
    meaning: str = ""


INKS = [Ink("#000000", " ")]


def _add(*inks: Ink) -> int:
    INKS.extend(inks)
    return len(INKS) - len(inks)


EMPTY = 0
AGES = _add(*map(Ink, ("#e8a317", "#7fb626", "#22ab6e", "#1b9aaa", "#3d7fd9")))
DYING = _add(
    *(Ink(colour, "▒") for colour in ("#e2582f", "#d1406b", "#a944a6", "#7a55bd", "#63659a"))
)
DENSITIES = _add(
    *map(Ink, ("#4468b0", "#2f86b8", "#1b9aaa", "#22ab6e", "#7fb626", "#e8a317"), "░░▒▒▓█")
)
LIVE = _add(Ink("#2fb344", SOLID, "live awake"))
LIVE_ASLEEP = _add(Ink("#1b8f9c", "▓", "live asleep"))
BORDER = _add(Ink("#e8a317", "o", "border awake"))
BORDER_ASLEEP = _add(Ink("#7d8aa5", "·", "border asleep"))
LINGERING = _add(Ink("#6b6f78", ".", "lingering"))
SPAWNED = _add(Ink("#3d9bf0", "+", "just spawned"))
REAPED = _add(Ink("#e5484d", "x", "just reaped"))
RESTARTED = _add(Ink("#d640d0", "!", "restarted"))
PREVIEW = _add(Ink("#d640d0", "▒"))
OUTSIDE = _add(Ink("#6b6f78", "/"))
TEXT = _add(Ink("default"))
_CUBE = _add(
    *(Ink("#{:02x}{:02x}{:02x}".format(*colour)) for colour in product(range(0, 256, 51), repeat=3))
)

TASK_INKS = range(LIVE, RESTARTED + 1)
IS_FILLED = np.array([ink.mark in "█▓▒░" for ink in INKS])


@lru_cache(maxsize=4096)
def nearest(colour: str) -> int:
    """The ink that is most like a CSS colour."""
    from PIL import ImageColor

    red, green, blue = (round(part / 51) for part in ImageColor.getrgb(colour)[:3])
    return _CUBE + 36 * red + 6 * green + blue
