"""The task runner: each cell is a task of a network, and sees the others only by their messages.

This runner calls the model's methods as plain Python, so it defines what a model means. The
compiled runner must agree with it.

A task's address is its cell's index in reading order, and port n hears the nth neighbour. Its state
holds the cell as a tuple, since a state must be immutable. To call a method, it makes an instance
of the user's class from the tuple, and afterwards makes a tuple from the instance.

The phases "update" and "observe" are one tick of the network each. "interact" is three, one for
each step in `partners`.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cgp.core.topology import Point as Offset
from cgp.lab.arrays import CellArray
from cgp.lab.errors import blame, unused_result
from cgp.lab.model import Cell, Lab, Seen, lab_at
from cgp.lab.partners import NO_ONE, NO_RANK, proposer
from cgp.lab.randomness import partnership_key, phase_key
from cgp.lab.runner import Conditions, Phase
from cgp.lab.schema import Schema
from cgp.network.network import Network, open_network
from cgp.network.procedure import CGP, Context
from cgp.network.wiring import Wiring
from cgp.support.errors import LimitError, TaskError
from cgp.support.held_open import HeldOpen

MAX_LINKS = 20_000_000


class _State(NamedTuple):
    """A task's state, which is also what it tells its neighbours.

    Attributes:
        seen: The cell.
        packed: The same as it lies in the grid's array. These bytes tell -0.0 from 0.0, which `==`
            does not: without them, such a change would pass for none, and not be sent.
        proposed_to: After the first tick of "interact": the index of the cell that it proposes to.
        rank: After that tick, the rank of its proposal; after the next, of the one it has picked.
    """

    seen: Seen
    packed: bytes
    proposed_to: int = NO_ONE
    rank: int = NO_RANK


_seen_in = attrgetter("seen")
_Heard = tuple[_State, ...]
_Work = Callable[[_State, _Heard, int, Lab], _State]
"""What a task does in one tick: (its state, its neighbours', its index, the lab) -> its next."""


class _Tick(NamedTuple):
    """What all the tasks share during one tick."""

    work: _Work
    lab: Lab


def _transition(state: _State, heard: _Heard, context: Context) -> _State:
    work, lab = context.shared
    next_state: _State = work(state, heard, context.address, lab)
    return next_state


class TaskRunner:
    """The `Runner` that has a task for each cell. `settings` are those of its network.

    Raises:
        LimitError: The cells times their neighbours are more than `MAX_LINKS`.
    """

    def __init__(
        self, schema: Schema, offsets: list[Offset], shape: tuple[int, int], **settings: Any
    ) -> None:
        self._height, self._width = shape
        if self._width * self._height * len(offsets) > MAX_LINKS:
            raise LimitError(
                f"As tasks, cells times neighbours can be at most {MAX_LINKS:,}. Use a smaller"
                " grid."
            )
        self._schema, self._offsets = schema, offsets
        self._choose_neighbour = proposer(self._is_mutual, Lab.random)
        self._cells_of_tasks = b""  # what the tasks hold, packed; empty if that is not known
        wiring = Wiring(self._listeners_of, lambda _: len(offsets))
        self._network = HeldOpen(open_network(CGP(_transition), wiring, **settings))

    def _listeners_of(self, index: int) -> list[tuple[int, int]]:
        """Return the cells of which this one is a neighbour, each with the port that hears it."""
        return [
            (self._beside(index, -dx, -dy), port) for port, (dx, dy) in enumerate(self._offsets)
        ]

    def _beside(self, index: int, dx: int, dy: int) -> int:
        width = self._width
        return (index // width + dy) % self._height * width + (index + dx) % width

    # What the grid calls.

    def run_phase(
        self, phase: Phase, position: int, cells: CellArray, conditions: Conditions
    ) -> None:
        """Take the cells through one phase, in place. If it fails, they are as they were.

        Raises:
            ModelError: One of the cells' methods has failed.
        """
        edits, ticks = self._edits_for(cells), self._ticks_of(phase, position, conditions)

        async def run(network: Network) -> dict[int, _State]:
            await network.edit(edits)
            for tick in ticks:
                await network.share(tick)
                await network.step()
            return await network.snapshot()

        self._cells_of_tasks = b""
        try:
            states = self._network.call(run)
        except TaskError as error:
            y, x = divmod(error.address, self._width)
            where = f"in the {phase} phase of the cell ({x}, {y}), at time {conditions.time}"
            raise blame(error.__cause__ or error, where) from None
        self._cells_of_tasks = b"".join([states[index].packed for index in range(cells.size)])
        cells.view(np.uint8).ravel()[:] = np.frombuffer(self._cells_of_tasks, np.uint8)

    def _ticks_of(self, phase: Phase, position: int, conditions: Conditions) -> list[_Tick]:
        key = phase_key(conditions.seed_hash, conditions.time, position)
        lab = Lab(conditions.values, key)
        match phase:
            case "interact":
                return [
                    _Tick(self._propose, lab),
                    _Tick(self._pick, lab),
                    _Tick(self._interact, Lab(conditions.values, partnership_key(key))),
                ]
            case "update":
                return [_Tick(self._update, lab)]
            case "observe":
                return [_Tick(self._observe, lab)]

    def _edits_for(self, cells: CellArray) -> dict[int, _State]:
        """Return a new state for each task whose cell has been changed since the last phase."""
        held, size = self._cells_of_tasks, cells.itemsize
        if cells.tobytes() == held:
            return {}
        states = map(self._state_of, map(self._schema.make_seen, cells.ravel().tolist()))
        return {
            index: state
            for index, state in enumerate(states)
            if state.packed != held[index * size : (index + 1) * size]
        }

    def _state_of(self, seen: Seen) -> _State:
        return _State(seen, self._schema.pack(*seen))

    def close(self) -> None:
        """End the tasks."""
        self._network.close()

    # What a task does in each tick.

    def _propose(self, state: _State, heard: _Heard, index: int, lab: Lab) -> _State:
        if self._ask(state.seen, "seeks", lab_at(lab, index)):
            which, rank = self._choose_neighbour(state.seen, index, heard, len(heard), lab)
            if which != NO_ONE:
                target = self._beside(index, *self._offsets[which])
                return _State(state.seen, state.packed, target, rank)
        return state

    def _pick(self, state: _State, heard: _Heard, index: int, lab: Lab) -> _State:
        ranks = [other.rank for other in heard if other.proposed_to == index]
        if not ranks and state.rank == NO_RANK:
            return state
        return _State(state.seen, state.packed, NO_ONE, max([state.rank, *ranks]))

    def _interact(self, state: _State, heard: _Heard, index: int, lab: Lab) -> _State:
        if state.rank == NO_RANK:
            return state
        unpaired = _State(state.seen, state.packed)
        for other in heard:
            if other.rank == state.rank:
                return self._change(unpaired, "interact", other.seen, lab_at(lab, index))
        return unpaired

    def _update(self, state: _State, heard: _Heard, index: int, lab: Lab) -> _State:
        if self._schema.classes[state.seen.kind].update is Cell.update:  # which does nothing
            return state
        return self._change(state, "update", lab_at(lab, index))

    def _observe(self, state: _State, heard: _Heard, index: int, lab: Lab) -> _State:
        return self._change(state, "observe", list(map(_seen_in, heard)), lab_at(lab, index))

    # Calling the user's methods.

    def _change(self, state: _State, method: str, *arguments: object) -> _State:
        """Call `interact`, `update` or `observe`, and return the state of the cell afterwards."""
        cell = self._schema.cell_of(state.seen)
        if (result := getattr(cell, method)(*arguments)) is not None:
            raise unused_result(result, method)
        seen = self._schema.seen_after(cell, state.seen)
        return state if seen is state.seen else self._state_of(seen)

    def _ask(self, seen: Seen, method: str, *arguments: object) -> bool:
        """Call `seeks` or `accepts`, and return the answer."""
        cell = self._schema.cell_of(seen)
        answer = bool(getattr(cell, method)(*arguments))
        after = self._schema.seen_after(cell, seen)
        if after is not seen and after != seen:
            raise TypeError(
                f"`{method}` changed the cell, and that would be lost. It only answers; make the"
                " change in `interact` or `update`."
            )
        return answer

    def _is_mutual(self, own: Seen, heard: _Heard, which: int, lab: Lab) -> bool:
        other = heard[which].seen
        return self._ask(own, "accepts", other, lab) and self._ask(other, "accepts", own, lab)
