"""What a `World` asks of a runner."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cgp.dna.lattice import CellTable, Position
from cgp.dna.transition import Tables

Census = NDArray[np.int64]
"""By kind: how many cells there are. The entry for space is the runner's own affair."""


class Runner(Protocol):
    """Holds the cells, and the pending changes that the rules call for.

    Attributes:
        default_max_cells: The most cells that a world may have, unless its maker says otherwise.
    """

    default_max_cells: int
    census: Census

    def load(self, cells: CellTable, tables: Tables) -> None:
        """Start again from these cells, and work out their changes."""

    def advance(
        self, steps: int, declared: CellTable, tables: Tables, max_cells: int
    ) -> tuple[int, int]:
        """Step for a short while, and return the number of steps done and of changes made.

        It stops before a step that would pass `max_cells`, and so may do none. The caller holds
        Ctrl-C back. A runner may allow it, if it then stays as it was before the call.

        Args:
            declared: Changes for the first step, which override the pending ones.
        """

    def cells(self) -> CellTable:
        """Return every cell, in no order."""

    def pending(self) -> CellTable:
        """Return the changes that the rules call for, in no order."""

    def kind_at(self, position: Position) -> int:
        """Return the kind of what is at a valid position."""

    def close(self) -> None:
        """End any tasks. The cells can still be read, and a later step starts new tasks."""
