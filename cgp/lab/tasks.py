"""The task runner: a task a cell on the network runtime. Cells see each other only by messages."""

import traceback
from pathlib import Path
from typing import Any, NamedTuple

from cgp.core.topology import Cell as Offset
from cgp.lab.model import Lab, ModelError, Rows, draw
from cgp.lab.partners import NO_ONE, proposer
from cgp.lab.schema import Phase, Schema
from cgp.network.network import open_network
from cgp.network.procedure import CGP, Context
from cgp.network.wiring import Wiring
from cgp.support.bridge import HeldOpen
from cgp.support.errors import LimitError, TaskError
from cgp.support.hashing import mix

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

    name = "tasks"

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

    def _acceptable(self, own: Any, heard: Any, which: int, lab: Lab) -> bool:
        other, cell_of = heard[which].row, self._schema.cell_of
        return bool(cell_of(own).accepts(other, lab) and cell_of(other).accepts(own, lab))

    def _transition(self, state: _State, heard: tuple[_State, ...], context: Context) -> _State:
        (tick, values), index = context.shared, context.address
        if tick == "pick":
            ranks = [each.rank for each in heard if each.proposed_to == index]
            return _State(state.row, NO_ONE, max([state.rank, *ranks]))
        cell, lab = self._schema.cell_of(state.row), Lab(values, index)
        if tick == "propose":
            which, rank = (
                self._propose(state.row, heard, len(heard), lab) if cell.seeks(lab) else (NO_ONE, 0)
            )
            return (
                state
                if which == NO_ONE
                else _State(state.row, self._beside(index, *self._offsets[which]), rank)
            )
        if tick == "observe":
            cell.observe([each.row for each in heard], lab)
        elif tick == "update":
            cell.update(lab)
        elif partner := state.rank and next(
            (each for each in heard if each.rank == state.rank), None
        ):
            cell.interact(partner.row, Lab(values | {"key_": mix(values["key_"], 1)}, index))
        return _State(self._schema.row_of(cell))

    def run_phase(self, phase: Phase, cells: Rows, values: dict[str, Any]) -> None:
        """Take the cells through a phase, in place. If it fails, they are as they were."""
        rows = enumerate(map(self._schema.row._make, cells.ravel().tolist()))
        edits = {
            index: _State(row) for index, row in rows if self._states.get(index) != (row, NO_ONE, 0)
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
