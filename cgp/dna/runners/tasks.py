"""The task runner: a task for each cell and each place beside one, on the network runtime."""

from typing import Any, NamedTuple

import numpy as np

from cgp.dna.lattice import (
    COLUMNS,
    KIND,
    OFFSETS,
    PORTS,
    CellTable,
    Position,
    neighbours,
)
from cgp.dna.transition import EMPTY, Tables, next_kind
from cgp.network.network import Network, open_network
from cgp.network.procedure import CGP
from cgp.network.wiring import Wiring
from cgp.support import ctrl_c
from cgp.support.held_open import HeldOpen

# By layer, then by port: the port on which that neighbour hears this place.
_HEARD_ON = [
    [OFFSETS[(layer + z) % 2].index((-x, -y, -z)) for x, y, z in OFFSETS[layer]] for layer in (0, 1)
]
_WIRING = Wiring(lambda at: zip(neighbours(at), _HEARD_ON[at[2] % 2], strict=True), lambda _: PORTS)


class Place(NamedTuple):
    """A task's state: its kind, and the kind that the next step will give it.

    It tells its neighbours the second, so that they can work out their own next change in the same
    tick as that step.
    """

    kind: int = EMPTY
    pending: int = EMPTY


def _procedure_of(tables: Tables) -> CGP:
    """Return the CGP of a place. A tick is a step: it makes its change, and works out the next."""
    types, *columns = tables
    # In Python, a memoryview is several times as quick to index as an array.
    plain = Tables._make([types, *(np.asarray(column).data for column in columns)])

    def transition(place: Place, heard: tuple[int, ...], _: object) -> Place:
        return Place(place.pending, next_kind(place.pending, heard, plain))

    return CGP(
        transition, lambda place, _: place.pending, initial=Place(), quiescent=True, timeless=True
    )


class TaskRunner:
    """The `Runner` that has a task for each place. The settings are those of `open_network`.

    It keeps a copy of every state from the last whole step. So the network can be closed at any
    time, even in the middle of a tick, and be made again when it is needed.
    """

    default_max_cells = 100_000

    def __init__(self, **settings: Any) -> None:
        self._settings = settings
        self._network: HeldOpen[Network] | None = None

    def load(self, cells: CellTable, tables: Tables) -> None:
        """Start again from these cells: they are the changes of a step from empty space."""
        with ctrl_c.held():
            self.close()
            self._places: dict[Position, Place] = {}
            self.advance(1, cells, tables, len(cells))

    def advance(
        self, steps: int, declared: CellTable, tables: Tables, max_cells: int
    ) -> tuple[int, int]:
        """Take one step, if there is room. Return the number of steps done and of changes made."""
        edits = {
            (x, y, z): Place(self.kind_at((x, y, z)), kind) for x, y, z, kind in declared.tolist()
        }
        places = self._places | edits
        if sum(place.pending != EMPTY for place in places.values()) > max_cells:
            return 0, 0
        made = sum(place.kind != place.pending or at in edits for at, place in places.items())

        async def tick(network: Network) -> dict[Position, Place]:
            await network.edit(edits)
            await network.step()
            return await network.snapshot()

        try:
            with ctrl_c.allowed():
                self._network = self._network or HeldOpen(
                    open_network(_procedure_of(tables), _WIRING, self._places, **self._settings)
                )
                places = self._network.call(tick)
        except BaseException:
            self.close()  # the next step starts a new network from the last whole one
            raise
        self._places = places
        self.census = np.bincount(self.cells()[:, KIND], minlength=len(tables.type_of))
        return 1, made

    def cells(self) -> CellTable:
        """Return every cell, in no order."""
        rows = [(*at, kind) for at, (kind, _) in self._places.items() if kind != EMPTY]
        return np.array(rows, np.int64).reshape(-1, COLUMNS)

    def pending(self) -> CellTable:
        """Return the changes that the rules call for, in no order."""
        rows = [(*at, pending) for at, (kind, pending) in self._places.items() if kind != pending]
        return np.array(rows, np.int64).reshape(-1, COLUMNS)

    def kind_at(self, position: Position) -> int:
        """Return the kind of what is at a valid position."""
        return self._places.get(position, Place()).kind

    def close(self) -> None:
        """End the tasks. A later step starts new ones."""
        network, self._network = self._network, None
        if network:
            network.close()
