"""The task runner: a task a cell on the network runtime. Cells see each other only by messages."""

import traceback
from math import copysign
from pathlib import Path
from typing import Any, NamedTuple

from cgp.core.topology import Point as Offset
from cgp.lab.model import Lab, ModelError, Rows, draw
from cgp.lab.partners import NO_ONE, proposer
from cgp.lab.schema import Phase, Schema, check_no_result
from cgp.network.network import open_network
from cgp.network.procedure import CGP, Context
from cgp.network.wiring import Wiring
from cgp.support.errors import LimitError, TaskError
from cgp.support.hashing import mix
from cgp.support.held_open import HeldOpen

MAX_LINKS = 20_000_000

_TICKS: dict[Phase, list[str]] = {
    "interact": ["propose", "pick", "interact"],
    "update": ["update"],
    "observe": ["observe"],
}


class _State(NamedTuple):
    """A task's state, which is also what it tells its neighbours."""

    row: Any
    proposed_to: int = NO_ONE  # a cell's index
    rank: int = 0  # of its own proposal; then of the one that it has picked
    signs: tuple[float, ...] = ()  # of its floats, or a change from 0.0 to -0.0 would pass for none


def blame(error: BaseException, where: str) -> ModelError:
    """The error with the user's own frames, and none of ours or of the libraries'."""
    ours = (
        str(Path(__file__).parent / name)
        for name in ("tasks", "grid", "schema", "partners", "model.py")
    )
    hidden = (*ours, str(Path(__file__).parent.parent / "network"))
    frames = [
        each
        for each in traceback.extract_tb(error.__traceback__)
        if not each.filename.startswith(hidden)
    ]
    lines = traceback.format_list(frames) + traceback.format_exception_only(error)
    return ModelError(f"The model failed {where}:\n{''.join(lines).rstrip()}")


class TaskRunner:
    """A phase is one tick, but for interaction, which is three."""

    def __init__(
        self, schema: Schema, offsets: list[Offset], shape: tuple[int, int], **settings: Any
    ) -> None:
        height, width = shape
        if width * height * len(offsets) > MAX_LINKS:
            raise LimitError(
                f"As tasks, cells times neighbours can be at most {MAX_LINKS:,}. Use a smaller"
                " grid."
            )
        self._schema, self._offsets, self._shape = schema, offsets, shape
        self._propose = proposer(self._acceptable, draw)
        self._floats = [name for name, kind in schema.types.items() if kind is float]
        self._states: dict[int, _State] = {}
        wiring = Wiring(
            lambda index: [
                (self._beside(index, -dx, -dy), port) for port, (dx, dy) in enumerate(offsets)
            ],
            lambda _: len(offsets),
        )
        self.held = HeldOpen(open_network(CGP(self._transition), wiring, **settings))

    def _beside(self, index: int, dx: int, dy: int) -> int:
        height, width = self._shape
        return (index // width + dy) % height * width + (index + dx) % width

    def _state_of(self, row: Any) -> _State:
        return _State(row, signs=tuple([copysign(1, getattr(row, name)) for name in self._floats]))

    def _ask(self, row: Any, question: str, *arguments: object) -> bool:
        """A cell's answer to `seeks` or `accepts`."""
        cell = self._schema.cell_of(row)
        answer = bool(getattr(cell, question)(*arguments))
        if self._schema.row_of(cell) != row:
            raise TypeError(
                f"`{question}` changed the cell, and that would be lost. It only answers; make the"
                " change in `interact` or `update`."
            )
        return answer

    def _acceptable(self, own: Any, heard: Any, which: int, lab: Lab) -> bool:
        other = heard[which].row
        return self._ask(own, "accepts", other, lab) and self._ask(other, "accepts", own, lab)

    def _transition(self, state: _State, heard: tuple[_State, ...], context: Context) -> _State:
        (tick, values), index = context.shared, context.address
        if tick == "pick":
            ranks = [each.rank for each in heard if each.proposed_to == index]
            return _State(state.row, NO_ONE, max([state.rank, *ranks]), state.signs)
        lab = Lab(values, index)
        if tick == "propose":
            if self._ask(state.row, "seeks", lab):
                which, rank = self._propose(state.row, heard, len(heard), lab)
                if which != NO_ONE:
                    target = self._beside(index, *self._offsets[which])
                    return _State(state.row, target, rank, state.signs)
            return state
        cell = self._schema.cell_of(state.row)
        if tick == "observe":
            arguments: tuple[object, ...] = [each.row for each in heard], lab
        elif tick == "update":
            arguments = (lab,)
        elif partner := state.rank and next(
            (each for each in heard if each.rank == state.rank), None
        ):
            arguments = partner.row, Lab(values | {"key_": mix(values["key_"], 1)}, index)
        else:
            return _State(state.row, signs=state.signs)
        check_no_result(getattr(cell, tick)(*arguments), tick)
        return self._state_of(self._schema.row_of(cell))

    def run_phase(self, phase: Phase, cells: Rows, values: dict[str, Any]) -> None:
        """Take the cells through a phase, in place. If it fails, they are as they were."""
        states = map(self._state_of, map(self._schema.row._make, cells.ravel().tolist()))
        edits = {
            index: state for index, state in enumerate(states) if self._states.get(index) != state
        }

        async def run(network: Any) -> dict[int, _State]:
            await network.edit(edits)
            for tick in _TICKS[phase]:
                await network.share((tick, values))
                await network.step()
            return dict(await network.snapshot())

        self._states = {}
        try:
            self._states = self.held.call(run)
        except TaskError as error:
            y, x = divmod(error.address, self._shape[1])
            where = f"in the {phase} phase of the cell ({x}, {y}), at time {values['time']}"
            raise blame(error.__cause__ or error, where) from None
        cells.ravel()[:] = [tuple(self._states[index].row) for index in range(cells.size)]

    def close(self) -> None:
        """End the tasks."""
        self.held.close()
