"""Headless runs: a table of measures, sweeps over parameters, CSV and charts."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import product
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cgp.lab.grid import RUNNERS, Grid
from cgp.lab.model import Model
from cgp.lab.models import model_named
from cgp.lab.parameters import changed, plain
from cgp.lab.schema import offsets_of
from cgp.parallel.cluster import DaskExecutor
from cgp.parallel.threads import ThreadExecutor
from cgp.support.errors import CGPError, check_type, one_of, whole_number
from cgp.support.extras import require
from cgp.support.files import PathLike, atomic_write, check_writable, write_text
from cgp.support.text import printable, quoted

if TYPE_CHECKING:
    from PIL.Image import Image

Table = list[dict[str, Any]]
Progress = Callable[[int], object] | None


def record(grid: Grid, steps: int, progress: Progress = None, every_step: bool = True) -> Table:
    """Step a grid, and return a row of its measures for the start and after each step; or, far
    faster, only for the start and the end."""
    check_type(grid, Grid, "`record` takes a Grid, such as Grid(model)")
    rows, first = [_row(grid)], grid.time
    end = first + whole_number(steps, "The number of steps", 0)
    while grid.time < end:
        if grid.advance(1 if every_step else end - grid.time) and (every_step or grid.time == end):
            rows.append(_row(grid))
        if progress:
            progress(grid.time - first)
    return rows


def _row(grid: Grid, settings: dict[str, Any] | None = None) -> dict[str, Any]:
    row, measures = (settings or {}) | {"step": grid.time}, grid.measures()
    for name in row.keys() & measures.keys():
        raise CGPError(f"The table has a column {quoted(name)} already, so rename that measure.")
    return row | measures


def _last_row(
    model: Model | str, changes: dict[str, Any], seed: int, steps: int, runner: str
) -> dict[str, Any]:
    chosen = changed(model_named(model)() if isinstance(model, str) else model, changes)
    with Grid(chosen, seed, runner) as grid:
        grid.step(steps)
        varied = {name: value for name, value in plain(chosen).items() if name in changes}
        return _row(grid, varied | {"seed": seed})


def sweep(
    model: Model | str,
    steps: int,
    vary: Mapping[str, Sequence[Any]],
    seeds: Iterable[int] | int = 1,
    *,
    runner: str = "auto",
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress = None,
) -> Table:
    """Run every combination of some parameters' values with each seed, and return a row of the
    last measures for each. The runs share all the cores, or a Dask `cluster`.

    `model` may be a name or "file.py:Class", which each worker of a cluster then loads. `seeds`
    is the seeds, or how many of them. Raises `CGPError`, before any run, for a bad value or a list
    with none. Ctrl-C or an error in one run stops the others.
    """
    steps = whole_number(steps, "The number of steps", 0)
    one_of(runner, RUNNERS, "runner")
    workers = None if workers is None else whole_number(workers, "The number of workers", 1)
    seeds = seeds if isinstance(seeds, Iterable) else range(whole_number(seeds, "The seeds", 1))
    seeds = [whole_number(seed, "A seed", 0) for seed in _listed(seeds, "The seeds")]
    check_type(vary, Mapping, "What to vary is a mapping, such as {'growth': [0.1, 0.2]}")
    lists = [_listed(values, f"The values of {name}") for name, values in vary.items()]
    choices = [dict(zip(vary, values, strict=True)) for values in product(*lists)]
    for name in vary.keys() & {"seed", "step"}:
        raise CGPError(f"A sweep has a column '{name}' of its own, so it cannot vary that.")
    for choice in choices:  # refuse a bad value before anything has run
        offsets_of(changed(model_named(model)() if isinstance(model, str) else model, choice))
    rows: Table = []
    executor = (
        DaskExecutor(cluster, workers) if cluster else ThreadExecutor(workers, wait_for_jobs=True)
    )
    with closing(executor):
        for handle in [
            executor.submit(worker, _last_row, model, choice, seed, steps, runner)
            for worker, (choice, seed) in enumerate(product(choices, seeds))
        ]:
            rows += executor.gather([handle])
            if progress:
                progress(len(rows))
    return rows


def _listed(values: Iterable[Any], what: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise CGPError(f"{what} are a list, not {values!r}.")
    if not (listed := list(values)):
        raise CGPError(f"{what} are an empty list, so there is nothing to run.")
    return listed


def _columns(rows: Table) -> list[str]:
    """Every name in any row, since a model need not take each measure at each step."""
    return list(dict.fromkeys(name for row in rows for name in row))


def csv_of(rows: Table, for_terminal: bool = True) -> str:
    """The table as CSV, with no text that a spreadsheet would take for a formula; nor, if it is
    for a terminal, any that a terminal would obey. A measure that was not taken is left blank."""
    _check_table(rows)

    def as_text(value: Any) -> Any:
        if value is None or isinstance(value, Number):
            return value
        text = printable(str(value)) if for_terminal else str(value)
        return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text

    names, text = _columns(rows), io.StringIO()
    lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows([map(as_text, line) for line in lines])
    return text.getvalue()


def write_csv(rows: Table, path: PathLike) -> None:
    """Save a table."""
    write_text(path, csv_of(rows, for_terminal=False))


def _check_table(rows: Table) -> None:
    check_type(rows, list, "A table is the list that `record` or `sweep` returns")
    if not rows:
        raise CGPError("The table has no rows.")


def check_chart(path: PathLike | None) -> None:
    """Refuse now what could not be drawn after a long run."""
    require("matplotlib", "plot", "A chart")
    if path is not None:
        check_writable(path)
        one_of(Path(path).suffix.lower(), (".png", ".svg", ".pdf"), "extension for a chart:")


def _label(text: object) -> str:
    """Text that matplotlib will not take for a formula, and that SVG can hold."""
    return printable(str(text)).replace("$", r"\$")


def _coordinate(value: object) -> object:
    return value if isinstance(value, Number) else _label(value)


def chart(rows: Table, path: PathLike | None = None, against: str | None = None) -> "Image":
    """A panel for each measure, as a picture that a notebook shows; saved too, if there is a path.

    A run is a line against the step. A sweep is a dot a run, by default against the first
    parameter, in a colour for each setting of the others. A measure is drawn where it was taken.
    """
    _check_table(rows)
    check_chart(path)
    from matplotlib.figure import Figure
    from PIL import Image

    names = _columns(rows)
    settings, measures = names[: names.index("step")], names[names.index("step") + 1 :]
    if not measures:
        raise CGPError("The model has no measures to chart: give it a `measure` method.")
    against = one_of(against or names[0], names, "column")
    series = defaultdict(list)
    for row in rows:
        others = (f"{name} = {row.get(name)}" for name in settings if name not in (against, "seed"))
        series[_label(", ".join(others))].append(row)
    figure = Figure(figsize=(8, 0.6 + 2 * len(measures)), layout="constrained")
    panels = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
    for axes, name in zip(panels, measures, strict=True):
        for label, its_rows in series.items():
            taken = [row for row in its_rows if None not in (row.get(against), row.get(name))]
            xs, ys = ([_coordinate(row[column]) for row in taken] for column in (against, name))
            # Dots show which steps have a value, and a line through one point would show nothing.
            line = "-" if len(taken) == len(its_rows) > 1 else ".-"
            axes.plot(xs, ys, "o" if settings else line, label=label)
        axes.set_ylabel(_label(name))
    panels[-1].set_xlabel(_label(against))
    if len(series) > 1:
        panels[0].legend()
    if path is not None:
        with atomic_write(path) as file:
            figure.savefig(file, format=Path(path).suffix.lower()[1:])
    figure.savefig(picture := io.BytesIO(), format="png")
    return Image.open(picture)
