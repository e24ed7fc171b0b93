"""The task runner: a task for each cell and each place beside one, on the network runtime."""

from typing import Any, NamedTuple

import numpy as np

from cgp.dna.lattice import OFFSETS, PORTS, CellTable, Position, neighbours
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
WIRING = Wiring(lambda at: zip(neighbours(at), _HEARD_ON[at[2] % 2], strict=True), lambda _: PORTS)


class Place(NamedTuple):
    """A task's state. It tells its neighbours what it is about to be."""

    kind: int = EMPTY
    planned: int = EMPTY


def procedure_of(tables: Tables) -> CGP:
    """A tick is a step: each place makes its pending change, and works out the next."""
    plain = Tables._make([tables.types, *(column.data for column in tables[1:])])

    def transition(place: Place, heard: tuple[int, ...], _: object) -> Place:
        return Place(place.planned, next_kind(place.planned, heard, plain))

    return CGP(
        transition, lambda place, _: place.planned, initial=Place(), quiescent=True, timeless=True
    )


class TaskRunner:
    """See `Runner`. The settings are those of `open_network`."""

    default_limit = 100_000

    def __init__(self, **settings: Any) -> None:
        self._settings = settings
        self.held: HeldOpen[Network] | None = None

    def load(self, cells: CellTable, tables: Tables) -> None:
        with ctrl_c.held():
            self.close()
            self._places: dict[Position, Place] = {}
            self.advance(1, cells, tables, len(cells))

    def advance(
        self, steps: int, declared: CellTable, tables: Tables, most: int
    ) -> tuple[int, int]:
        edits = {(x, y, z): Place(self.kind_at((x, y, z)), k) for x, y, z, k in declared.tolist()}
        places = self._places | edits
        if sum(place.planned != EMPTY for place in places.values()) > most:
            return 0, 0
        made = sum(place.kind != place.planned or at in edits for at, place in places.items())

        async def tick(network: Network) -> dict[Position, Place]:
            await network.edit(edits)
            await network.step()
            return await network.snapshot()

        try:
            with ctrl_c.allowed():
                self.held = self.held or HeldOpen(
                    open_network(procedure_of(tables), WIRING, self._places, **self._settings)
                )
                places = self.held.call(tick)
        except BaseException:
            self.close()  # the next step starts a new network from the last whole one
            raise
        self._places = places
        self.census = np.bincount(self.cells()[:, 3], minlength=len(tables.type_of))
        return 1, made

    def cells(self) -> CellTable:
        rows = [(*at, kind) for at, (kind, _) in self._places.items() if kind != EMPTY]
        return np.array(rows, np.int64).reshape(-1, 4)

    def pending(self) -> CellTable:
        rows = [(*at, planned) for at, (kind, planned) in self._places.items() if kind != planned]
        return np.array(rows, np.int64).reshape(-1, 4)

    def kind_at(self, position: Position) -> int:
        return self._places.get(position, Place()).kind

    def close(self) -> None:
        held, self.held = self.held, None
        if held:
            held.close()
