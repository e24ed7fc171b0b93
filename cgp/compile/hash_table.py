"""A hash table that numbers the squares of an unbounded grid, for compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import helper

Array = NDArray[Any]


def table_for(capacity: int) -> Array:
    """An empty table with room to spare for so many squares."""
    return np.zeros(2 << capacity.bit_length(), np.int32)


@helper
def slot_of(table: Array, places: Array, column: int, row: int) -> int:
    """Where the table has the number of the square at this place, or else a 0 to put it in."""
    mask = len(table) - 1
    slot = (column * 0x2545F4914F6CDD1D + row * 0x1E3779B97F4A7C15) >> 32 & mask
    while table[slot] and (places[table[slot], 0] != column or places[table[slot], 1] != row):
        slot = slot + 1 & mask
    return slot
