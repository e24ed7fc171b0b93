"""The event-driven runner: compiled, and with a cost that follows the changes alone.

**The problem.** A world may have millions of settled cells, and a few hundred that are changing.
A step should cost nothing for the settled ones.

**The idea.** What a place becomes depends only on itself and its twelve neighbours. If none of
those has just changed, the rules say what they said last time, which was to stay as it is. So a
step writes the pending changes, and then *rechecks* only the changed places and their neighbours.
Those that should now be something else are the next step's changes. Nothing is written while
rechecking, so the order does not matter.

**Each place once.** A place beside several changes must be rechecked by only one of them, or it
would be listed twice. A set of the places to recheck would cost more than the rules do. So each
change is marked in the bricks, and every change applies the same test to each of its neighbours:

    if the neighbour changed too, it rechecks itself;
    or else, of the changes that touch it, the one at its lowest port does.

That picks exactly one. All that the test and the rules need lies within two steps of the change,
and those 57 places (see `surroundings.py`) lie in 2x2x2 bricks. So a change takes eight look-ups in
the hash table, and the test is one AND with a mask.

Helpers cannot allocate. So a loop that fills an array is a helper that stops when the array is
full, and its caller makes room and calls it again.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import also_compiled, compiled, helper
from cgp.dna.lattice import COLUMNS, KIND, PORTS, CellTable, Position, X, Y, Z, box_index, latest
from cgp.dna.runners import bricks as storage
from cgp.dna.runners.base import Census
from cgp.dna.runners.bricks import (
    CHANGED,
    KIND_SHIFT,
    SIDE_BITS,
    SPOT_BITS,
    SPOTS,
    Bricks,
    brick_start,
    place_of,
    population_of,
    spot_of,
    written,
    zero,
)
from cgp.dna.runners.surroundings import (
    CHANGE,
    FIRST_NEIGHBOUR,
    LOCATIONS,
    NEARBY_BRICKS,
    NEIGHBOURS,
    OFFSETS_FROM_CHANGE,
    PRIOR_CLAIMS,
    REACH,
    SURROUNDINGS,
)
from cgp.dna.transition import (
    EMPTY,
    LOWEST_PORT,
    Integers,
    Tables,
    first_result,
    next_kind,
    ports_with,
)
from cgp.support import ctrl_c

_CHANGES_A_SLICE = 200_000  # a few hundredths of a second
_SPARE_ROWS = 64  # so that even a step of one change has room for what follows from it

also_compiled(next_kind, first_result, ports_with)


class _Scratch(NamedTuple):
    """Room to look at one change."""

    brick_starts: NDArray[np.uint64]  # of the nearby bricks; unsigned spares a test for negatives
    kinds: NDArray[np.uint32]  # of the surroundings, by number
    kinds_by_port: NDArray[np.uint32]  # round the place that is being rechecked


@helper
def _read_surroundings(bricks: Bricks, x: int, y: int, z: int, scratch: _Scratch) -> int:
    """Fill in the kinds round a change. Return which of those places changed, a bit each."""
    i, j, k = box_index(x, y, z)
    a, b, c = (i - REACH) >> SIDE_BITS, (j - REACH) >> SIDE_BITS, (k - REACH) >> SIDE_BITS
    for n in range(NEARBY_BRICKS):
        scratch.brick_starts[n] = brick_start(bricks, a + (n & 1), b + (n >> 1 & 1), c + (n >> 2))
    spot, changed = spot_of(i, j, k), 0
    for number in range(SURROUNDINGS):
        location = LOCATIONS[spot, number]
        start = scratch.brick_starts[location >> SPOT_BITS]
        content = bricks.places[start + np.uint64(location & (SPOTS - 1))]
        scratch.kinds[number] = content >> KIND_SHIFT
        changed |= (content & CHANGED) << number
    return changed


@helper
def _recheck_until_full(
    bricks: Bricks,
    tables: Tables,
    changes: CellTable,
    first: int,
    following: CellTable,
    count: int,
    scratch: _Scratch,
) -> tuple[int, int]:
    """Recheck round each change from `first` on, and add to the `count` rows of `following`.

    Return how many of the changes are now done, and the new count.
    """
    kinds, kinds_by_port = scratch.kinds, scratch.kinds_by_port
    for n in range(first, len(changes)):
        if count + PORTS >= len(following):
            return n, count
        changed = _read_surroundings(bricks, changes[n, X], changes[n, Y], changes[n, Z], scratch)
        layer = changes[n, Z] & 1

        # Branches on these tests would be hard to predict. So the ports are gathered as bits, and
        # below a row is always written, but counted only if it is a change.
        ports_to_recheck = 0
        for port in range(PORTS):
            ports_to_recheck |= (changed & PRIOR_CLAIMS[layer, port] == 0) << port

        number = CHANGE
        while True:
            for port in range(PORTS):
                kinds_by_port[port] = kinds[NEIGHBOURS[layer, number, port]]
            kind = next_kind(kinds[number], kinds_by_port, tables)
            for axis in range(KIND):
                following[count, axis] = changes[n, axis] + OFFSETS_FROM_CHANGE[layer, number, axis]
            following[count, KIND] = kind
            count += kind != kinds[number]
            if not ports_to_recheck:
                break
            number = FIRST_NEIGHBOUR + LOWEST_PORT[ports_to_recheck]
            ports_to_recheck &= ports_to_recheck - 1  # clears the lowest bit
    return len(changes), count


@compiled
def _step(
    bricks: Bricks, tables: Tables, changes: CellTable, census: Census
) -> tuple[Bricks, CellTable]:
    """Make the changes. Return the bricks, which may have moved, and the changes that follow."""
    bricks = written(bricks, changes, census)
    scratch = _Scratch(
        np.empty(NEARBY_BRICKS, np.uint64),
        np.empty(SURROUNDINGS, np.uint32),
        np.empty(PORTS, np.uint32),
    )
    following = np.empty((2 * len(changes) + _SPARE_ROWS, COLUMNS), np.int64)
    done = count = zero()
    while True:
        done, count = _recheck_until_full(bricks, tables, changes, done, following, count, scratch)
        if done == len(changes):
            break
        following = np.concatenate((following, following))
    for n in range(len(changes)):
        bricks.places[place_of(bricks, changes[n, X], changes[n, Y], changes[n, Z])] -= CHANGED
    return bricks, following[:count]


@helper
def _growth(bricks: Bricks, changes: CellTable) -> int:
    """Return the births less the deaths among some changes."""
    growth = 0
    for n in range(len(changes)):
        before = bricks.places[place_of(bricks, changes[n, X], changes[n, Y], changes[n, Z])]
        growth += int(changes[n, KIND] != EMPTY) - int(before != EMPTY)
    return growth


@compiled
def _advance(
    brick_fields: tuple[NDArray[np.integer], ...],
    table_fields: tuple[int | Integers, ...],
    changes: CellTable,
    census: Census,
    steps: int,
    max_cells: int,
) -> tuple[Bricks | None, CellTable, int, int]:
    """Step for a slice. Return any new bricks, the pending changes, and the steps and changes made.

    Passing a NamedTuple between Python and compiled code takes longer than a small step does. So
    the first two arguments are plain tuples, and the bricks come back only if they have moved.
    """
    bricks = original = Bricks(*brick_fields)  # type: ignore[arg-type]
    tables = Tables(*table_fields)  # type: ignore[arg-type]
    done = made = 0
    while done < steps and len(changes) and made < _CHANGES_A_SLICE:
        room = max_cells - population_of(census)
        # Counting the growth takes a pass, which is needed only if the changes might not fit.
        if len(changes) > room and _growth(bricks, changes) > room:
            break
        done, made = done + 1, made + len(changes)
        bricks, changes = _step(bricks, tables, changes, census)
    return None if bricks.used is original.used else bricks, changes, done, made


class EventRunner:
    """The `Runner` that keeps cells in bricks, and rechecks only what is beside a change."""

    default_max_cells = 5_000_000

    def load(self, cells: CellTable, tables: Tables) -> None:
        """Start again from these cells: they are the changes of a step from empty space."""
        census = np.zeros(len(tables.type_of), np.int64)

        def first_step() -> tuple[Bricks, CellTable]:
            # Room for a brick a cell, so that scattered cells are never copied from table to table.
            bricks = storage.bricks_for(len(cells), kinds=len(census))
            moved, pending, _, _ = _advance(
                tuple(bricks), tuple(tables), cells, census, 1, len(cells)
            )
            return moved or bricks, pending

        self._bricks, self._pending = ctrl_c.calculate(first_step, len(cells))
        self.census = census

    def advance(
        self, steps: int, declared: CellTable, tables: Tables, max_cells: int
    ) -> tuple[int, int]:
        """Step for a short while, and return the number of steps done and of changes made."""
        changes = latest(self._pending, declared) if len(declared) else self._pending
        bricks, census, is_large = self._bricks, self.census, ctrl_c.is_large(len(changes))
        if is_large:  # Ctrl-C may abandon the step, so it works on copies
            bricks, census = storage.copy_of(bricks), census.copy()
        job = partial(_advance, tuple(bricks), tuple(tables), changes, census, steps, max_cells)
        moved, pending, done, made = ctrl_c.calculate(job, len(changes)) if is_large else job()
        self._bricks = moved or bricks
        if done:  # or else `pending` holds the declared changes too
            self._pending, self.census = pending, census
        return done, made

    def cells(self) -> CellTable:
        """Return every cell, in no order."""
        with ctrl_c.held():
            return storage.cells_in(self._bricks, population_of(self.census))

    def pending(self) -> CellTable:
        """Return the changes that the rules call for, in no order."""
        return self._pending

    def kind_at(self, position: Position) -> int:
        """Return the kind of what is at a valid position."""
        return int(storage.kind_at(self._bricks, *position))

    def close(self) -> None:
        """Do nothing: this runner has no tasks."""
