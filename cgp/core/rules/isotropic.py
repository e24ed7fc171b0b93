"""Hensel's letters, which name the shapes that a number of the eight neighbours can make.

An *isotropic* rule looks at the shape that the live neighbours make, but not at which way that is
turned or mirrored. In its notation, letters after a digit choose among the shapes of so many
neighbours: "2a" is two that are side by side, and "2-a" is any two but those.

A *mask* is one arrangement of live neighbours, with a bit for each in reading order. A letter
stands for all the masks of its shape, of which there are up to eight.
"""

from functools import cache

_COMPASS = ("NW", "N", "NE", "W", "E", "SW", "S", "SE")  # the order of a rule's offsets
_ALL = 0b11111111
_CLOCKWISE = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")

# One orientation of each shape. Those of five to seven are the negatives of three to one.
_SHAPES = {
    1: {"c": "NE", "e": "N"},
    2: {"a": "N NE", "c": "NE SE", "e": "N E", "i": "N S", "k": "N SE", "n": "NE SW"},
    3: {
        "a": "N NE E",
        "c": "NE SE SW",
        "e": "N E S",
        "i": "NW N NE",
        "j": "N NE W",
        "k": "N E SW",
        "n": "N NE SE",
        "q": "N NE SW",
        "r": "N NE S",
        "y": "N SE SW",
    },
    4: {
        "a": "N NE E SE",
        "c": "NE SE SW NW",
        "e": "N E S W",
        "i": "N NE SE S",
        "j": "N NE S W",
        "k": "N NE SE W",
        "n": "NW N NE SE",
        "q": "N NE E SW",
        "r": "N NE E S",
        "t": "NW N NE S",
        "w": "N NE SW W",
        "y": "N NE SE SW",
        "z": "N NE S SW",
    },
}


def _orientations(shape: str) -> frozenset[int]:
    """The masks of a shape, turned and mirrored in all eight ways."""
    # Round the ring of eight, a quarter turn is two steps, and a mirror reverses the order.
    steps = [_CLOCKWISE.index(direction) for direction in shape.split()]
    return frozenset(
        sum(1 << _COMPASS.index(_CLOCKWISE[(turn + mirror * step) % 8]) for step in steps)
        for turn in (0, 2, 4, 6)
        for mirror in (1, -1)
    )


@cache
def shapes(count: int) -> dict[str, frozenset[int]]:
    """Return the masks that each letter stands for after the digit `count`."""
    if count > 4:
        negatives = shapes(8 - count).items()
        return {letter: frozenset(_ALL - mask for mask in masks) for letter, masks in negatives}
    return {letter: _orientations(shape) for letter, shape in _SHAPES.get(count, {}).items()}


def masks_with(count: int, neighbours: int = 8) -> frozenset[int]:
    """Return every mask in which `count` of the neighbours are alive."""
    return frozenset(mask for mask in range(1 << neighbours) if mask.bit_count() == count)


def spell(masks: frozenset[int]) -> str | None:
    """Return the shortest digits and letters for some masks, or None if they are not isotropic."""
    spelling = ""
    for count in range(9):
        chosen = masks & masks_with(count)
        if chosen == masks_with(count):
            spelling += str(count)
        elif chosen:
            present = "".join(letter for letter, shape in shapes(count).items() if shape <= chosen)
            absent = "".join(
                letter for letter, shape in shapes(count).items() if not shape & chosen
            )
            if len(present + absent) < len(shapes(count)):  # a shape is only partly there
                return None
            spelling += str(count) + min(present, f"-{absent}", key=len)
    return spelling
