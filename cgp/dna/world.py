"""A DNA world: cells, the changes that are pending, and the rules."""

from array import array
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from cgp.dna.lattice import CellTable, Position, checked, latest, rows_of
from cgp.dna.rulebook import Cell, Rulebook
from cgp.dna.rules import SPACE
from cgp.dna.transition import EMPTY, Tables
from cgp.dna.viewpoint import Viewpoint
from cgp.network.settings import Settings
from cgp.support import ctrl_c, stepping
from cgp.support.errors import LimitError, one_of, whole_number
from cgp.support.options import check_options, options_of

RUNNERS = ("events", "tasks")

_NO_ROWS = np.empty((0, 4), np.int64)
_MOST_STEPS_AT_ONCE = 1 << 62


class Runner(Protocol):
    """Holds the cells, and the changes that the rules call for."""

    default_limit: int
    census: NDArray[np.int64]  # how many cells there are of each kind but space

    def load(self, cells: CellTable, tables: Tables) -> None:
        """Start again from these cells, and work out their changes."""

    def advance(
        self, steps: int, declared: CellTable, tables: Tables, most: int
    ) -> tuple[int, int]:
        """Step for a short while, with `declared` overriding the first changes, but never to
        more than `most` cells. Return the steps done and the changes made."""

    def cells(self) -> CellTable: ...
    def pending(self) -> CellTable: ...
    def kind_at(self, position: Position) -> int: ...
    def close(self) -> None: ...


def _runner_named(name: str, settings: dict[str, Any]) -> Runner:
    one_of(name, RUNNERS, "runner")
    check_options(settings, options_of(Settings) if name == "tasks" else [], f"The {name} runner")
    if name == "tasks":
        from cgp.dna.runners.tasks import TaskRunner

        return TaskRunner(**settings)
    from cgp.dna.runners.events import EventRunner

    return EventRunner()


class World(stepping.Stepper):
    """Use it in a `with` block, or close it, if its runner is "tasks".

    Args:
        runner: "events" is compiled; "tasks" is a task a cell. Their results are the same.
        max_cells: A step that would pass this is refused: 5,000,000, or 100,000 as tasks.
        settings: For tasks, those of `open_network`.

    Attributes:
        book: The types and the rulesets. An edit takes effect at once.
        view: How pictures show it.
        generation: How many steps it has taken.
        changes: How many changes those made.
    """

    unit = "steps"

    def __init__(
        self, runner: str = "events", max_cells: int | None = None, **settings: Any
    ) -> None:
        self._runner_name, self._settings = runner, settings
        self._engine = _runner_named(runner, settings)
        limit = self._engine.default_limit if max_cells is None else max_cells
        self.max_cells = min(whole_number(limit, "The most cells", 1), _MOST_STEPS_AT_ONCE)
        self.book, self.view = Rulebook(), Viewpoint()
        self._edits = 0
        self.clear()

    def __repr__(self) -> str:
        return f"<DNA world: {self.population:,} cells at generation {self.generation:,}>"

    @property
    def runner(self) -> str:
        """The runner's name. For the other, make a new world and `restore` this one into it."""
        return self._runner_name

    def close(self) -> None:
        """End its tasks, if it has any. It can still be read."""
        self._engine.close()

    def clear(self, rules_too: bool = False) -> None:
        """Remove the cells and the pending changes, and go back to generation 0."""
        self._edits += 1
        if rules_too:
            self.book = Rulebook()
        self.generation = self.changes = 0
        self._declared = array("q")
        self._unloaded = [_NO_ROWS]  # if there are any, these rows replace the runner's
        self._unloaded_rows = 0
        self._loaded_with: Tables | None = None
        self._planned: dict[Position, int] | None = None

    def copy(self) -> "World":
        """An independent world in the same state."""
        twin = World(self.runner, self.max_cells, **self._settings)
        twin.restore(self)
        return twin

    def restore(self, other: "World") -> None:
        """Take on the cells, rules, generation and view of another world."""
        book, view, rows = deepcopy(other.book), deepcopy(other.view), other._rows()
        declared, counts = other._declared[:], (other.generation, other.changes)
        with ctrl_c.held():
            self.clear()
            self.book, self.view, self._declared = book, view, declared
            self._unloaded, self._unloaded_rows = [rows], len(rows)
            self.generation, self.changes = counts

    # Edits.

    def declare(self, position: Iterable[int], type: str, ruleset: str = "") -> None:
        """At the next step the place becomes this, whatever the rules say."""
        place, kind = checked(position), self.book.kind(type, ruleset)
        self._check_room(len(self._declared) // 4 + 1)
        self._edits += 1
        self._declared.extend((*place, kind))
        if self._planned is not None:
            self._planned[place] = kind

    def declare_all(self, positions: Any, type: str, ruleset: str = "") -> None:
        """The same for many positions, which may be an array."""
        rows = rows_of(positions, self.book.kind(type, ruleset))
        self._check_room(len(self._declared) // 4 + len(rows))
        self._edits += 1
        self._declared.frombytes(rows.tobytes())
        self._planned = None

    def put(self, positions: Any, type: str, ruleset: str = "") -> None:
        """Change these places now, without a step. Every cell is then rechecked."""
        rows = rows_of(positions, self.book.kind(type, ruleset))
        if not self._unloaded:
            cells = self._engine.cells()
            self._unloaded, self._unloaded_rows = [cells], len(cells)
        self._planned, self._edits = None, self._edits + 1
        if self._unloaded_rows + len(rows) > self.max_cells:  # unless some replace others
            cells = _cells_of([*self._unloaded, rows])
            self._check_room(len(cells))
            self._unloaded, self._unloaded_rows = [cells], len(cells)
        else:
            self._unloaded_rows += len(rows)
            self._unloaded.append(rows)

    @property
    def edits(self) -> tuple[int, int]:
        """Differs after any edit to the cells or the book, but not after a step."""
        return self._edits, self.book.edits

    @property
    def room_to_declare(self) -> int:
        """How many more changes may be declared before the next step."""
        return self.max_cells - len(self._declared) // 4

    def _check_room(self, cells: int) -> None:
        if cells > self.max_cells:
            raise LimitError(f"That is more than {self.max_cells:,} cells, which is the limit.")

    @property
    def _runner(self) -> Runner:
        """The runner, once it has caught up with the edits."""
        tables = self.book.tables
        if self._unloaded or tables is not self._loaded_with:
            cells = self._rows()  # kept until the load is done, in case Ctrl-C cuts it short
            self._unloaded, self._unloaded_rows = [cells], len(cells)
            self._engine.load(cells, tables)
            self._unloaded, self._loaded_with, self._planned = [], tables, None
        return self._engine

    # Steps.

    def step(self, steps: int = 1, progress: Callable[[int], object] | None = None) -> None:
        """Apply the pending changes and work out the next ones, so many times.

        Ctrl-C leaves the world at a whole generation, from which it can go on.

        Args:
            progress: Called now and then with the number of steps done.

        Raises:
            LimitError: The next step would pass `max_cells`.
        """
        self._step(steps, progress)

    @stepping.checked
    def advance(self, steps: int) -> int:
        """Take one slice of `step`, a few hundredths of a second, and return the steps done.

        That is at least one, unless `steps` is 0. It raises what `step` does.
        """
        if self.settled:
            self.generation += steps
            return steps
        runner, declared, tables = self._runner, self._declared_rows(), self.book.tables
        with ctrl_c.held():
            done, made = runner.advance(
                min(steps, _MOST_STEPS_AT_ONCE), declared, tables, self.max_cells
            )
            if not done:
                raise LimitError(
                    f"Stopped at generation {self.generation:,} with {self.population:,} cells:"
                    f" the next step would pass the limit of {self.max_cells:,}. The world can"
                    " still be saved; --max-cells raises the limit."
                )
            self._declared, self._planned = array("q"), None
            self.generation, self.changes = self.generation + done, self.changes + made
        return done

    # Reading.

    @property
    def settled(self) -> bool:
        """Whether nothing is pending."""
        return not (self._declared or len(self._runner.pending()))

    @property
    def empty(self) -> bool:
        """Whether there is no cell, and none is declared."""
        # Counting the rows spares a world that is only to be saved from loading its runner.
        return not (self._declared or (len(self._rows()) if self._unloaded else self.population))

    @property
    def population(self) -> int:
        """How many cells there are."""
        return int(self._runner.census[1:].sum())

    def census(self) -> dict[Cell, int]:
        """How many cells there are of each type and ruleset."""
        counts = zip(self.book.kinds[1:], self._runner.census[1:].tolist(), strict=True)
        return {cell: count for cell, count in counts if count}

    def scores(self) -> dict[str, int]:
        """How many cells each ruleset has."""
        scores = dict.fromkeys(self.book.rulesets, 0)
        for cell, count in self.census().items():
            scores[cell.ruleset] += count
        return scores

    def types(self) -> dict[str, int]:
        """How many cells each type has."""
        counts = {name: 0 for name in self.book.types if name != SPACE}
        for cell, count in self.census().items():
            counts[cell.type] += count
        return counts

    def cell(self, position: Iterable[int]) -> Cell | None:
        """The cell at a position, if there is one."""
        kind = self._runner.kind_at(checked(position))
        return None if kind == EMPTY else self.book.kinds[kind]

    def cells(self) -> dict[Position, Cell]:
        """Every cell, in order of z, y and x."""
        return self._named(latest(self.rows()))

    def pending_at(self, position: Iterable[int]) -> Cell | None:
        """What the next step will put at a position, if anything."""
        runner = self._runner
        if self._planned is None:
            rows = latest(runner.pending(), self.declared()).tolist()
            self._planned = {(x, y, z): kind for x, y, z, kind in rows}
        kind = self._planned.get(checked(position))
        return None if kind is None else self.book.kinds[kind]

    def pending(self) -> dict[Position, Cell]:
        """The changes that the next step will make. A death is a change to space."""
        return self._named(self.pending_rows())

    def rows(self) -> CellTable:
        """The cells as a read-only array, in no order: x, y, z, and an index into `book.kinds`."""
        return _read_only(self._rows())

    def pending_rows(self) -> CellTable:
        """The changes that the next step will make, as a read-only array like `rows`."""
        return _read_only(latest(self._runner.pending(), self.declared()))

    def declared(self) -> CellTable:
        """The pending changes that were declared, as a read-only array like `rows`."""
        return _read_only(self._declared_rows())

    def _rows(self) -> CellTable:
        return _cells_of(self._unloaded) if self._unloaded else self._engine.cells()

    def _declared_rows(self) -> CellTable:
        return (
            latest(np.frombuffer(self._declared, np.int64).reshape(-1, 4))
            if self._declared
            else _NO_ROWS
        )

    def _named(self, rows: CellTable) -> dict[Position, Cell]:
        return {(x, y, z): self.book.kinds[kind] for x, y, z, kind in rows.tolist()}


def _read_only(rows: CellTable) -> CellTable:
    view = rows.view()
    view.flags.writeable = False
    return view


def _cells_of(batches: list[CellTable]) -> CellTable:
    """The first batch is cells already; the others are edits."""
    if len(batches) == 1:
        return batches[0]
    rows = latest(*batches)
    return rows if rows[:, 3].all() else rows[rows[:, 3] != EMPTY]
