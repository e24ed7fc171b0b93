"""A hash table that numbers the squares of an unbounded grid, for compiled code.

The table holds only numbers, with 0 for a free slot. The keys are in the caller's array of places,
whose row n is the column and row of square n. A key whose slot is taken goes in the next free one
(linear probing), and nothing is ever removed.
"""

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import helper

Table = NDArray[np.int32]
Places = NDArray[np.int64]
"""A row for each square, which holds its COLUMN and ROW in the grid."""

COLUMN, ROW = range(2)

# Large odd numbers with no pattern in their bits. Multiplying by one stirs the low bits of a
# number into the high bits of the product, so it is the high bits that make a hash.
MIXER, OTHER_MIXER = 0x2545F4914F6CDD1D, 0x1E3779B97F4A7C15


def table_for(capacity: int) -> Table:
    """Return an empty table that so many squares would leave at least half empty."""
    return np.zeros(2 << capacity.bit_length(), np.int32)


@helper
def slot_of(table: Table, places: Places, column: int, row: int) -> int:
    """Return the slot that has the number of the square at this place, or else a free one."""
    mask = len(table) - 1  # its length is a power of two
    slot = ((column * MIXER + row * OTHER_MIXER) >> 32) & mask
    while table[slot] and (
        places[table[slot], COLUMN] != column or places[table[slot], ROW] != row
    ):
        slot = (slot + 1) & mask
    return slot
