"""`Grid`: a model's cells, and its clock."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from random import Random
from time import perf_counter
from typing import Any, Self

import attrs
import numpy as np

from cgp.lab import storage
from cgp.lab.model import Cell, Model, NotCompilable, Rows
from cgp.lab.parameters import changed
from cgp.lab.schema import Phase, offsets_of, schema_of
from cgp.lab.tasks import TaskRunner, blame
from cgp.support.errors import CGPError, check_type, one_of, whole_number
from cgp.support.files import PathLike
from cgp.support.hashing import fingerprint, mix
from cgp.support.pacing import SLICE_SECONDS

RUNNERS = ("auto", "compiled", "tasks")


@contextmanager
def _users_code(where: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise blame(error, where) from None


class Grid:
    """A populated model. Use it in a `with` block, or `close` it, to end any tasks.

    Args:
        runner: "tasks"; "compiled"; or "auto", which is compiled unless the model cannot be, and
            then says why on standard error and in `why_not_compiled`.
        settings: For the task runner's network, such as `chaos` or `order`.
    """

    def __init__(
        self,
        model: Model,
        seed: int = 0,
        runner: str = "auto",
        *,
        cells: Rows = None,
        **settings: Any,
    ) -> None:
        one_of(runner, RUNNERS, "runner")
        self.model, self.seed, self.time = changed(model, {}), whole_number(seed, "The seed", 0), 0
        self.why_not_compiled: str | None = None
        self._schema = schema_of(model.cell_classes)
        self._wanted, self._settings = runner, settings
        self._runner: Any = None
        self._subscribers: list[Callable[[Phase], object]] = []
        self._cycles_a_slice = 1
        self._backup = np.zeros((0, 0), np.uint8)
        offsets_of(model)
        if cells is None:
            self.populate(seed)
        else:
            self._cells = cells

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the runner's tasks. A later step starts new ones."""
        if self._runner:
            self._runner.close()
            self._runner = None

    @property
    def runner(self) -> str:
        """ "compiled" or "tasks"."""
        return "tasks" if self._wanted == "tasks" or self.why_not_compiled else "compiled"

    @property
    def cells(self) -> Rows:
        """A copy of the cells: `grid.cells.alive[y, x]`."""
        return self._copy().view(np.recarray)

    @property
    def view(self) -> Rows:
        """The same without copying. It is read-only, and stepping changes it."""
        view = self._cells.view(np.recarray)
        view.flags.writeable = False
        return view

    def cell(self, x: int, y: int) -> Cell:
        """A copy of one cell, as an instance of its class."""
        row = self._cells[y % self.model.height, x % self.model.width].item()
        return self._schema.cell_of(self._schema.row._make(row))

    def measures(self) -> dict[str, float]:
        """The model's measures now."""
        with _users_code("in `measure`"):
            return {
                name: np.asarray(value).item()
                for name, value in self.model.measure(self.view).items()
            }

    def subscribe(
        self, listener: Callable[..., object], place: tuple[int, int] | None = None
    ) -> Callable[[], None]:
        """After each phase, call `listener(phase, grid)`; or with a place, `listener(phase, cell)`.
        Returns a function that unsubscribes."""
        check_type(listener, Callable, "A listener is a function")

        def notify(phase: Phase) -> None:
            listener(phase, self.cell(*place) if place else self)

        self._subscribers.append(notify)
        return lambda: self._subscribers.remove(notify)

    # Edits. Each ends by observing, so that what is shown is current.

    def populate(self, seed: int | None = None) -> None:
        """Start again with new cells from the factory: by default, with the next seed."""
        seed = self.seed + 1 if seed is None else seed
        with _users_code("in making its cells"):
            cells = self._table(self.model.make_cells(Random(seed)))
        self._cells, self.seed, self.time = cells, seed, 0
        self._look()

    def clear(self) -> None:
        """Put every cell in its class's default state, and the clock back to 0."""
        with _users_code("in making a cell with no arguments"):
            defaults = np.array(
                [self._schema.values_of(each()) for each in self._schema.classes],
                self._schema.dtype,
            )
        self._cells, self.time = defaults[self._cells["kind"]], 0
        self._look()

    def put(self, x: int, y: int, cell: Cell) -> None:
        """Replace one cell."""
        with _users_code(f"in setting the cell ({x}, {y})"):
            self._cells[y % self.model.height, x % self.model.width] = self._schema.values_of(cell)
        self._look()

    def click(self, x: int, y: int) -> None:
        """Advance one cell to its next state."""
        cell = self.cell(x, y)
        with _users_code(f"in `click` of the cell ({x}, {y})"):
            cell.click()
        self.put(x, y, cell)

    def set(self, **parameters: Any) -> None:
        """Change parameters, given as values or as text. A new size populates the grid anew."""
        model = changed(self.model, parameters)
        offsets_of(model)
        self.close()
        self.model = model
        if self._cells.shape != (model.height, model.width):
            self.populate(self.seed)
        else:
            self._look()

    def restore(self, time: int, cells: Rows) -> None:
        """Go back to a time, given `cells` as they were then."""
        self._cells, self.time = np.array(cells, self._schema.dtype), time

    def _table(self, cells: Iterable[Cell]) -> Rows:
        table = np.fromiter(map(self._schema.values_of, cells), self._schema.dtype)
        if len(table) != self.model.width * self.model.height:
            raise ValueError(
                f"it made {len(table)} cells, for a grid of {self.model.width}x{self.model.height}"
            )
        return table.reshape(self.model.height, self.model.width)

    def save(self, path: PathLike) -> None:
        """Save everything as JSON, gzipped if the name ends in ".gz"."""
        storage.save(path, self.model, self.seed, self.time, self._cells)

    @classmethod
    def load(cls, path: PathLike, model: type[Model], runner: str = "auto") -> Self:
        """Go on from a saved grid. The file only names its model, so no code in it is run."""
        check_type(model, type, "`Grid.load` takes a path and then the model's class")
        saved, seed, time, cells = storage.load(path, model)
        grid = cls(saved, seed, runner, cells=cells)
        grid.time = time
        return grid

    # Time.

    def step(self, cycles: int = 1) -> None:
        """Run so many cycles: interact, update, observe."""
        left = whole_number(cycles, "The number of cycles", 0)
        while left:
            left -= self.advance(left)

    def advance(self, cycles: int) -> int:
        """Run for a short slice of time, and return how many of the cycles were completed."""
        phases, values = self._schema.phases(self.model), self._values()
        shares = type(self.model).share is not Model.share
        if self.runner == "compiled" and not (self._subscribers or shares):
            cycles = min(cycles, self._cycles_a_slice)
            if self._run_at_once(phases, cycles, values):
                return cycles
            if cycles > 1:  # close in on the cycle that fails; then the slow way says where
                self._cycles_a_slice = 1
                return 0
        self._run(phases, 0, values)
        self.time += 1
        return 1

    def _run_at_once(self, phases: list[Phase], cycles: int, values: dict[str, Any]) -> bool:
        """Whole cycles in compiled code. If that fails, the cells are as they were."""
        began, octets = perf_counter(), self._cells.view(np.uint8)
        if self._backup.shape != octets.shape:
            self._backup = np.empty_like(octets)
        self._backup[:] = octets
        try:
            self._started().run(phases, 0, cycles, self._cells, values)
        except BaseException as error:
            octets[:] = self._backup
            if not isinstance(error, Exception):
                raise
            return False
        self.time += cycles
        self._cycles_a_slice = int(min(SLICE_SECONDS / (perf_counter() - began), 8) * cycles) + 1
        return True

    def _copy(self) -> Rows:
        return self._cells.view(np.uint8).copy().view(self._schema.dtype)  # far faster as bytes

    def _look(self) -> None:
        self._run(
            ["observe"] * self.model.looks, len(self._schema.phases(self.model)), self._values()
        )

    def _values(self) -> dict[str, Any]:
        with _users_code("in `share`"):
            shared = {
                name: np.asarray(value).item()
                for name, value in self.model.share(self.view).items()
            }
        parameters = attrs.asdict(self.model, recurse=False)
        # Always the same names, since another set of them would be compiled for anew.
        own = {"time": self.time, "seed_": fingerprint(self.seed), "key_": 0, "position_": 0}
        return parameters | shared | own

    def _run(self, phases: list[Phase], first: int, values: dict[str, Any]) -> None:
        """Phase by phase. If one fails, the cells are as they were before them all."""
        before = self._cells
        try:
            for position, phase in enumerate(phases, first):
                key = mix(mix(values["seed_"], self.time), position)
                self._cells = self._run_phase(phase, values | {"key_": key, "position_": position})
                for notify in list(self._subscribers):
                    notify(phase)
        except BaseException:
            self._cells = before
            self.close()
            raise

    def _run_phase(self, phase: Phase, values: dict[str, Any]) -> Rows:
        cells = self._copy()
        try:
            self._started().run_phase(phase, cells, values)
        except Exception as error:
            if self.runner == "tasks":
                raise
            self.close()
            not_compilable = isinstance(error, NotCompilable)
            self.why_not_compiled = (
                str(error)
                if not_compilable
                else f"at time {self.time}, the compiled code raised {error!r}"
            )
            cells = self._run_phase(
                phase, values
            )  # which raises the model's own error, if it has one
            if self._wanted == "compiled":
                reason, self.why_not_compiled = self.why_not_compiled, None
                raise CGPError(f"The model cannot run compiled: {reason}.") from None
            print(
                f"cgp: The model runs as tasks, not compiled: {self.why_not_compiled}.",
                file=sys.stderr,
            )
        return cells

    def _started(self) -> Any:
        if self._runner is None:
            arguments = self._schema, offsets_of(self.model), self._cells.shape
            if self.runner == "tasks":
                self._runner = TaskRunner(*arguments, **self._settings)
            else:
                from cgp.lab.compiled import CompiledRunner

                self._runner = CompiledRunner(*arguments)
        return self._runner
