"""What the schedule asks of a processor or a GPU."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.tiling import Tiling


class Device(Protocol):
    """Holds a board of codes, and anneals `lanes` tiles or copies of tiles in each round.

    Attributes:
        word_bits: The lanes in a word.
        least_words: How many words it takes to keep the device busy.
        middle_sides: The least side of a tile's middle, and about the longest.
        rounds_between_errors: How often it is worth fetching the board to work out its error.
    """

    word_bits: int
    least_words: int
    middle_sides: tuple[int, int]
    rounds_between_errors: int

    def __init__(
        self, design: Design, board: NDArray[np.uint8], tiling: Tiling, lanes: int, workers: int
    ) -> None: ...

    def round(self, seed: int, moves: int, temperature: float) -> None:
        """Cut the board afresh, try so many moves in each lane, and put it together again."""

    def board(self) -> NDArray[np.uint8]:
        """Return the board as the last round left it. The next round may write over it."""

    def close(self) -> None:
        """Let go of any threads."""
