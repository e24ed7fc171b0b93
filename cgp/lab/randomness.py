"""The random numbers of a model. Both runners use these very functions.

Cells run in no fixed order, so they cannot share one generator. Instead, a number is a hash of
where it is drawn: the seed, the time, the phase, the cell, and how many numbers the cell has drawn
in that phase. The hash is built up in that order, and each partial hash is called a *key*.
"""

from cgp.support.hashing import mix

RESOLUTION = 1 << 32
"""How many different random numbers there are."""


def phase_key(seed_hash: int, time: int, position: int) -> int:
    """Return the key of one phase. `position` is how many phases of its cycle come before it."""
    return mix(mix(seed_hash, time), position)


def partnership_key(key_of_phase: int) -> int:
    """Return the key for `interact`, which must not repeat the numbers that found the partner."""
    return mix(key_of_phase, 1)


def cell_key(key_of_phase: int, index: int) -> int:
    """Return the key of one cell in a phase. `index` is its place in reading order."""
    return mix(key_of_phase, index)


def random_number(key_of_cell: int, draw: int) -> float:
    """Return a cell's random number in [0, 1). Its first in a phase is for a `draw` of 1."""
    return mix(key_of_cell, draw) / RESOLUTION
