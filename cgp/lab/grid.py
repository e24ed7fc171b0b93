"""`Grid`: a model's cells, and its clock."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from random import Random
from time import perf_counter
from typing import Any, Self

import attrs
import numpy as np

from cgp.lab import storage
from cgp.lab.model import Cell, Inexact, Model, NotCompilable, Rows
from cgp.lab.parameters import RESERVED, changed
from cgp.lab.schema import Phase, check_no_result, offsets_of, schema_of
from cgp.lab.tasks import TaskRunner, blame
from cgp.network.settings import Settings
from cgp.support.errors import CGPError, LimitError, check_type, one_of, whole_number
from cgp.support.files import PathLike
from cgp.support.hashing import fingerprint, mix
from cgp.support.options import check_options, options_of
from cgp.support.pacing import SLICE_SECONDS
from cgp.support.stepping import Stepper, checked
from cgp.support.text import printable

RUNNERS = ("auto", "compiled", "tasks")


@contextmanager
def _users_code(where: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise blame(error, where) from None


def _read_only(cells: Rows) -> Rows:
    view = cells.view(np.recarray)
    view.flags.writeable = False
    return view


def _numbers_in(named: object, method: str) -> dict[str, Any]:
    """What `measure` or `share` has returned, with numpy's numbers made Python's."""
    if not (isinstance(named, Mapping) and all(isinstance(name, str) for name in named)):
        raise TypeError(
            f"`{method}` returns a dict of names and numbers, not {type(named).__name__}"
        )
    return {name: np.asarray(value).item() for name, value in named.items()}


class Grid(Stepper):
    """A populated model. Use it in a `with` block, or `close` it, to end any tasks.

    An error or Ctrl-C leaves the grid at a whole cycle, or as it was before an edit. A copy or a
    pickle goes on as the grid would, but has no subscribers.

    Args:
        runner: "tasks"; "compiled"; or "auto", which is compiled unless the model cannot be, and
            then says why on standard error and in `why_not_compiled`.
        cells: Cells to start from, such as another grid's, in place of the factory's.
        settings: For the task runner's network, such as `chaos` or `order`. With any, "auto" means
            tasks.

    Raises:
        ModelError: The model's own code has failed.
        CGPError: An argument is wrong, or the runner is "compiled" and the model cannot be.
    """

    unit = "cycles"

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
        check_options(settings, options_of(Settings), "A grid")
        Settings(**settings)
        if settings and runner == "compiled":
            raise CGPError(
                f"The compiled runner has no network, so it cannot honour {', '.join(settings)}."
                " Use runner='tasks'."
            )
        self._model, self.seed, self.time = changed(model, {}), whole_number(seed, "The seed", 0), 0
        self.why_not_compiled: str | None = None
        self._wanted, self._settings = "tasks" if settings else runner, settings
        self._cells: Rows = None
        self._start_afresh()
        offsets_of(self.model)
        if cells is None:
            self.populate(self.seed)
        else:
            self.restore(0, cells)

    def _start_afresh(self) -> None:
        """Set up all that a copy or a pickle leaves behind."""
        self._schema = schema_of(tuple(self.model.cell_classes))
        self._runner: Any = None
        self._subscribers: list[Callable[[Phase], object]] = []
        self._cycles_a_slice = 1
        self._backup = np.zeros((0, 0), np.uint8)

    def __getstate__(self) -> dict[str, Any]:
        kept = ("_model", "seed", "time", "why_not_compiled", "_wanted", "_settings", "_cells")
        return {name: vars(self)[name] for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_afresh()
        self.restore(self.time, self._cells)

    def close(self) -> None:
        """End the runner's tasks. A later step starts new ones."""
        runner, self._runner = self._runner, None
        if runner:
            runner.close()

    @property
    def model(self) -> Model:
        """The model, with its parameters. `set` changes them."""
        return self._model

    @property
    def runner(self) -> str:
        """Which runner the next step will use: "compiled" or "tasks"."""
        return "tasks" if self._wanted == "tasks" or self.why_not_compiled else "compiled"

    @property
    def cells(self) -> Rows:
        """A read-only copy of the cells: `grid.cells.alive[y, x]`. `put` changes a cell."""
        return _read_only(self._copy())

    @property
    def view(self) -> Rows:
        """The cells, read-only and not copied, so good only until the next step or edit."""
        return _read_only(self._cells)

    def cell(self, x: int, y: int) -> Cell:
        """A copy of one cell, as an instance of its class."""
        row = self._cells[y % self.model.height, x % self.model.width].item()
        return self._schema.cell_of(self._schema.row._make(row))

    def measures(self) -> dict[str, float]:
        """The model's measures now. One that it gives as None is left out, as not taken."""
        with _users_code("in `measure`"):
            measures = _numbers_in(self.model.measure(self.view), "measure")
        return {name: value for name, value in measures.items() if value is not None}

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

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo the block if it fails or is interrupted. It must not write into the old table."""
        before = self._model, self.seed, self.time, self._cells
        try:
            yield
        except BaseException:
            self._model, self.seed, self.time, self._cells = before
            self.close()
            raise

    def populate(self, seed: int | None = None) -> None:
        """Start again with new cells from the factory: by default, with the next seed."""
        seed = whole_number(self.seed + 1 if seed is None else seed, "The seed", 0)
        with _users_code("in making its cells"):
            cells = self._table(self.model.make_cells(Random(seed)))
        with self._all_or_nothing():
            self._cells, self.seed, self.time = cells, seed, 0
            self._look()

    def clear(self) -> None:
        """Put every cell in its class's default state, and the clock back to 0."""
        with _users_code("in making a cell with no arguments"):
            defaults = np.array(
                [self._schema.values_of(each()) for each in self._schema.classes],
                self._schema.dtype,
            )
        with self._all_or_nothing():
            self._cells, self.time = defaults[self._cells["kind"]], 0
            self._look()

    def put(self, x: int, y: int, cell: Cell) -> None:
        """Replace one cell."""
        with self._all_or_nothing():
            self._cells = self._copy()
            with _users_code(f"in setting the cell ({x}, {y})"):
                self._cells[y % self.model.height, x % self.model.width] = self._schema.row_of(cell)
            self._look()

    def click(self, x: int, y: int) -> None:
        """Advance one cell to its next state."""
        cell = self.cell(x, y)
        with _users_code(f"in `click` of the cell ({x}, {y})"):
            check_no_result(cell.click(), "click")  # type: ignore[func-returns-value]
        self.put(x, y, cell)

    def set(self, **parameters: Any) -> None:
        """Change parameters, given as values or as text. A new size populates the grid anew."""
        model = changed(self.model, parameters)
        offsets_of(model)
        self.close()
        with self._all_or_nothing():
            self._model = model
            if self._cells.shape != (model.height, model.width):
                self.populate(self.seed)
            else:
                self._look()

    def restore(self, time: int, cells: Rows) -> None:
        """Go back to a time, given `cells` as they were then. Raises `CGPError` if they are not
        cells of this model, in this size."""
        try:
            table = self._schema.table_of(cells, self.model)
        except (ValueError, TypeError, LookupError) as error:
            raise CGPError(f"Those are not the cells of this grid: {error}.") from None
        self._cells, self.time = table, whole_number(time, "The time", 0)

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
        self._step(cycles)

    @checked
    def advance(self, cycles: int) -> int:
        """Run for a short slice of time, and return how many of the cycles were completed."""
        phases, values = self._schema.phases(self.model), self._values()
        shares = type(self.model).share is not Model.share
        if self.runner == "compiled" and not self._subscribers:
            most = 1 if shares else min(cycles, self._cycles_a_slice)
            # After a failure, one cycle at a time closes in on it. Then the slow way says where.
            for count in dict.fromkeys([most, 1]):
                if self._run_at_once(phases, count, values):
                    return count
        with self._all_or_nothing():
            self._run(phases, 0, values)
            self.time += 1
        return 1

    def _run_at_once(self, phases: list[Phase], cycles: int, values: dict[str, Any]) -> bool:
        """Whole cycles in compiled code. If that fails, the cells are as they were."""
        began, time, octets = perf_counter(), self.time, self._cells.view(np.uint8)
        if self._backup.shape != octets.shape:
            self._backup = np.empty_like(octets)
        self._backup[:] = octets
        try:
            self._started().run(phases, 0, cycles, self._cells, values)
            self.time += cycles
        except BaseException as error:
            octets[:], self.time = self._backup, time
            if isinstance(error, NotCompilable | Inexact):
                return False
            raise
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
            shared = _numbers_in(self.model.share(self.view), "share")
            for name in shared.keys() & {*RESERVED, *attrs.fields_dict(Model)}:
                raise ValueError(
                    f"a shared value cannot be called '{name}', as lab.{name} is taken"
                )
        parameters = attrs.asdict(self.model, recurse=False)
        # Always the same names, since another set of them would be compiled for anew.
        own = {"time": self.time, "seed_": fingerprint(self.seed), "key_": 0, "position_": 0}
        return parameters | shared | own

    def _run(self, phases: list[Phase], first: int, values: dict[str, Any]) -> None:
        """Phase by phase, each into a new table."""
        for position, phase in enumerate(phases, first):
            key = mix(mix(values["seed_"], self.time), position)
            self._cells = self._run_phase(phase, values | {"key_": key, "position_": position})
            for notify in list(self._subscribers):
                notify(phase)

    def _run_phase(self, phase: Phase, values: dict[str, Any]) -> Rows:
        cells = self._copy()
        try:
            self._started().run_phase(phase, cells, values)
            return cells
        except NotCompilable as error:
            reason = str(error)
            self._check_tasks_will_do(reason)
        except Inexact as error:
            reason = f"at time {self.time}, {error}"
        return self._hand_to_tasks(phase, values, reason)

    def _check_tasks_will_do(self, reason: str) -> None:
        if self._wanted == "compiled":
            raise CGPError(f"The model cannot run compiled: {reason}.") from None

    def _hand_to_tasks(self, phase: Phase, values: dict[str, Any], reason: str) -> Rows:
        """Go on as tasks. If the model has a mistake, they raise it with Python's own traceback."""
        self.close()
        try:
            self.why_not_compiled = reason
            cells = self._run_phase(phase, values)
            self._check_tasks_will_do(reason)
        except BaseException as error:
            self.why_not_compiled = None
            if isinstance(error, LimitError):
                raise LimitError(f"The model cannot run compiled: {reason}. {error}") from None
            raise
        print(printable(f"cgp: The model runs as tasks, not compiled: {reason}."), file=sys.stderr)
        return cells

    def _started(self) -> Any:
        if self._runner is None:
            arguments = self._schema, offsets_of(self.model), self._cells.shape
            if self.runner == "tasks":
                self._runner = TaskRunner(*arguments, **self._settings)
            else:
                from cgp.lab.compiler.runner import CompiledRunner

                self._runner = CompiledRunner(*arguments)
        return self._runner
