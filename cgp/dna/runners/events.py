"""The event-driven runner, whose cost follows the changes alone.

A change can matter only to its own place and the twelve round it, and what those become depends
on the 57 places within two steps. These always lie in a block of 2x2x2 bricks, so a change takes
eight look-ups. A place beside several changes is rechecked by only one of them: by itself if it
changed, or else by the one at its lowest port. So no set of places to check is ever kept.
"""

from itertools import chain, product
from typing import Any

import numpy as np

from cgp.compile.jit import also_compiled, compiled, helper
from cgp.dna.lattice import (
    OFFSETS,
    PORTS,
    CellTable,
    Position,
    box_index,
    latest,
    neighbours,
    position_at,
)
from cgp.dna.runners import bricks as storage
from cgp.dna.runners.bricks import CHANGED, Bricks, brick_start, place_of, spot_of, written
from cgp.dna.transition import EMPTY, LOWEST, Tables, first_result, next_kind, ports_with
from cgp.support import ctrl_c

_CHANGES_A_SLICE = 200_000
_SEEN = 57

also_compiled(next_kind, first_result, ports_with)


def _within_two_steps(centre: Position) -> list[Position]:
    """The centre, its neighbours by port, and then theirs."""
    near = neighbours(centre)
    return list(dict.fromkeys(chain([centre], near, *map(neighbours, near))))


def _whereabouts() -> Any:
    """By a change's spot: for each place that it sees, 64 * its brick of the eight + its spot."""
    centres = (position_at(i, j, k) for k, j, i in product(range(4), repeat=3))
    seen = np.array([_within_two_steps(centre) for centre in centres])
    axes = np.array(box_index(*seen.transpose(2, 0, 1)))
    brick = (axes >> 2) - (axes[:, :, :1] - 2 >> 2)
    return (np.tensordot([64, 128, 256], brick, 1) + np.tensordot([1, 4, 16], axes & 3, 1)).astype(
        np.uint16
    )


def _surroundings(layer: int) -> list[list[int]]:
    """For a change and each of its neighbours: which of the places seen is at each port."""
    seen = _within_two_steps(position_at(0, 0, layer))
    return [[seen.index(each) for each in neighbours(place)] for place in seen[: PORTS + 1]]


def _deferrals(layer: int) -> list[int]:
    """For each neighbour: the places seen, a bit each, whose change would recheck it instead."""
    rest = enumerate(_surroundings(layer)[1:], 1)
    return [sum(1 << n for n in (own, *around[: around.index(0)])) for own, around in rest]


_WHERE = _whereabouts()
_AROUND = np.array([_surroundings(0), _surroundings(1)], np.uint8)
_DEFERS_TO = np.array([_deferrals(0), _deferrals(1)])
_STEPS = np.array([[(0, 0, 0), *offsets] for offsets in OFFSETS])


@helper
def _look_round(bricks: Bricks, x: int, y: int, z: int, starts: Any, seen: Any) -> int:
    """Fill in the kinds within two steps; return which of them changed, a bit each."""
    i, j, k = box_index(x, y, z)
    a, b, c = i - 2 >> 2, j - 2 >> 2, k - 2 >> 2
    for n in range(8):
        starts[n] = brick_start(bricks, a + (n & 1), b + (n >> 1 & 1), c + (n >> 2))
    spot, changed = spot_of(i, j, k), 0
    for n in range(_SEEN):
        held = bricks.places[starts[_WHERE[spot, n] >> 6] + np.uint64(_WHERE[spot, n] & 63)]
        seen[n] = held >> 1
        changed |= (held & CHANGED) << n
    return changed


@helper
def _recheck_until_full(
    bricks: Bricks,
    tables: Tables,
    changes: CellTable,
    first: int,
    out: CellTable,
    count: int,
    scratch: Any,
) -> tuple[int, int]:
    starts, seen, around = scratch
    for n in range(first, len(changes)):
        if count + PORTS >= len(out):
            return n, count
        changed = _look_round(bricks, changes[n, 0], changes[n, 1], changes[n, 2], starts, seen)
        layer = changes[n, 2] & 1
        ours = 0  # gathered first, since a branch for each would be hard to predict
        for port in range(PORTS):
            ours |= (changed & _DEFERS_TO[layer, port] == 0) << port
        place = 0
        while True:
            for port in range(PORTS):
                around[port] = seen[_AROUND[layer, place, port]]
            kind = next_kind(seen[place], around, tables)
            for axis in range(3):
                out[count, axis] = changes[n, axis] + _STEPS[layer, place, axis]
            out[count, 3] = kind
            count += kind != seen[place]
            if not ours:
                break
            place, ours = LOWEST[ours] + 1, ours & ours - 1
    return len(changes), count


@compiled
def _step(
    bricks: Bricks, tables: Tables, changes: CellTable, census: Any
) -> tuple[Bricks, CellTable]:
    """Make the changes, and work out the next ones."""
    bricks = written(bricks, changes, census)
    scratch = np.empty(8, np.uint64), np.empty(_SEEN, np.uint32), np.empty(PORTS, np.uint32)
    out = np.empty((2 * len(changes) + 64, 4), np.int64)
    done: Any = np.int64(0)  # with a plain 0, numba would compile the helpers twice
    count = done
    while True:
        done, count = _recheck_until_full(bricks, tables, changes, done, out, count, scratch)
        if done == len(changes):
            break
        out = np.concatenate((out, out))
    for n in range(len(changes)):
        bricks.places[place_of(bricks, changes[n, 0], changes[n, 1], changes[n, 2])] -= CHANGED
    return bricks, out[:count]


@helper
def _growth(bricks: Bricks, changes: CellTable) -> int:
    growth = 0
    for n in range(len(changes)):
        before = bricks.places[place_of(bricks, changes[n, 0], changes[n, 1], changes[n, 2])]
        growth += int(changes[n, 3] != EMPTY) - int(before != EMPTY)
    return growth


@compiled
def _advance(
    bricks: Bricks, tables: Tables, changes: CellTable, census: Any, steps: int, most_cells: int
) -> tuple[Bricks, CellTable, int, int]:
    done = made = 0
    while done < steps and len(changes) and made < _CHANGES_A_SLICE:
        room = most_cells + census[EMPTY]  # space is counted from 0, so it is minus the population
        if len(changes) > room and _growth(bricks, changes) > room:
            break
        done, made = done + 1, made + len(changes)
        bricks, changes = _step(bricks, tables, changes, census)
    return bricks, changes, done, made


class EventRunner:
    """See `Runner`."""

    default_limit = 5_000_000

    def load(self, cells: CellTable, tables: Tables) -> None:
        census = np.zeros(len(tables.type_of), np.int64)
        narrowest = np.empty(0, np.min_scalar_type(2 * len(census)))

        def first_step() -> tuple[Bricks, CellTable, int, int]:
            # Room for a brick a cell, so that scattered cells are never copied from table to table.
            bricks = storage.new_bricks(16 << (len(cells) // 16).bit_length(), narrowest)
            return _advance(bricks, tables, cells, census, 1, len(cells))

        self._bricks, self._pending, _, _ = ctrl_c.calculate(first_step, len(cells))
        self.census = census

    def advance(
        self, steps: int, declared: CellTable, tables: Tables, most: int
    ) -> tuple[int, int]:
        changes = latest(self._pending, declared) if len(declared) else self._pending
        bricks, census = self._bricks, self.census
        if ctrl_c.is_large(len(changes)):  # Ctrl-C may abandon the step, so it gets copies
            bricks, census = storage.copy_of(bricks), census.copy()
        self._bricks, pending, done, made = ctrl_c.calculate(
            lambda: _advance(bricks, tables, changes, census, steps, most), len(changes)
        )
        if done:
            self._pending, self.census = pending, census
        return done, made

    def cells(self) -> CellTable:
        with ctrl_c.held():
            return storage.cells_in(self._bricks, -self.census[EMPTY])

    def pending(self) -> CellTable:
        return self._pending

    def kind_at(self, position: Position) -> int:
        return int(storage.kind_at(self._bricks, *position))

    def close(self) -> None:
        pass
