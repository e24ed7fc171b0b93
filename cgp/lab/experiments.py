"""Headless runs: a table of measures, sweeps over parameters, CSV and charts."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import product
from typing import Any

from cgp.engines.regions.crews import Cluster, Threads
from cgp.lab.grid import Grid
from cgp.lab.model import Model
from cgp.lab.models import model_named
from cgp.lab.parameters import changed, plain
from cgp.support.errors import CGPError, whole_number
from cgp.support.extras import require
from cgp.support.files import PathLike, atomic_write, write_text

Table = list[dict[str, Any]]
Progress = Callable[[int], object] | None


def record(grid: Grid, steps: int, progress: Progress = None, every_step: bool = True) -> Table:
    """Step a grid, and return a row of its measures for the start and after each step; or, far
    faster, only for the start and the end."""
    rows, first = [{"step": grid.time, **grid.measures()}], grid.time
    end = first + whole_number(steps, "The number of steps", 0)
    while grid.time < end:
        if grid.advance(1 if every_step else end - grid.time) and (every_step or grid.time == end):
            rows.append({"step": grid.time, **grid.measures()})
        if progress:
            progress(grid.time - first)
    return rows


def _last_row(
    model: Model | str, changes: dict[str, Any], seed: int, steps: int, runner: str
) -> dict[str, Any]:
    chosen = changed(model_named(model)() if isinstance(model, str) else model, changes)
    with Grid(chosen, seed, runner) as grid:
        grid.step(steps)
        varied = {name: value for name, value in plain(chosen).items() if name in changes}
        return {**varied, "seed": seed, "step": grid.time, **grid.measures()}


def sweep(
    model: Model | str,
    steps: int,
    vary: Mapping[str, Sequence[Any]],
    seeds: Iterable[int] = (0,),
    *,
    runner: str = "auto",
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress = None,
) -> Table:
    """Run every combination of some parameters' values with each seed, and return a row of the
    last measures for each. The runs share all the cores, or a Dask `cluster`.

    `model` may be a name or "file.py:Class", which each worker of a cluster then loads.
    """
    choices = [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]
    for choice in choices:  # refuse a bad value before anything has run
        changed(model_named(model)() if isinstance(model, str) else model, choice)
    rows: Table = []
    with closing(Cluster(cluster, workers) if cluster else Threads(workers)) as crew:
        jobs = enumerate(product(choices, seeds))
        for handle in [
            crew.submit(home, _last_row, model, choice, seed, steps, runner)
            for home, (choice, seed) in jobs
        ]:
            rows += crew.gather([handle])
            if progress:
                progress(len(rows))
    return rows


def csv_of(rows: Table) -> str:
    """The table as CSV, with no text that a spreadsheet would take for a formula."""

    def as_text(value: Any) -> Any:
        return (
            f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value
        )

    names, text = list(dict.fromkeys(name for row in rows for name in row)), io.StringIO()
    lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows([map(as_text, line) for line in lines])
    return text.getvalue()


def write_csv(rows: Table, path: PathLike) -> None:
    """Save a table."""
    write_text(path, csv_of(rows))


def figure_class() -> Any:
    """matplotlib's `Figure`, or an error that says how to get it."""
    require("matplotlib", "plot", "A chart")
    from matplotlib.figure import Figure

    return Figure


def chart(rows: Table, path: PathLike, against: str = "step") -> None:
    """Save a PNG with a panel for each measure: a line against the step, or else a dot a run."""
    names = list(rows[0])
    measures = names[names.index("step") + 1 :]
    if not measures:
        raise CGPError("The model has no measures to chart: give it a `measure` method.")
    figure = figure_class()(figsize=(8, 0.6 + 2 * len(measures)), layout="constrained")
    xs = [
        row[against] if isinstance(row[against], int | float) else str(row[against]) for row in rows
    ]
    for axes, name in zip(
        figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0], measures, strict=True
    ):
        axes.plot(xs, [row[name] for row in rows], "-" if against == "step" else "o")
        axes.set_ylabel(name, parse_math=False)
    axes.set_xlabel(against, parse_math=False)
    with atomic_write(path) as file:
        figure.savefig(file, format="png")
