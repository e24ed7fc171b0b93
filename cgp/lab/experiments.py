"""Headless runs: a table of measures, sweeps over parameters, CSV and charts."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cgp.engines.regions.crews import Cluster, Threads
from cgp.lab.grid import Grid
from cgp.lab.model import Model
from cgp.lab.models import model_named
from cgp.lab.parameters import changed, plain
from cgp.support.errors import CGPError, check_type, one_of, whole_number
from cgp.support.extras import require
from cgp.support.files import PathLike, atomic_write, check_writable, write_text
from cgp.support.text import quoted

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
    is the seeds, or how many of them.
    """
    steps = whole_number(steps, "The number of steps", 0)
    seeds = seeds if isinstance(seeds, Iterable) else range(whole_number(seeds, "The seeds", 1))
    check_type(vary, Mapping, "What to vary is a mapping, such as {'growth': [0.1, 0.2]}")
    for name, values in vary.items():
        check_type(values, Iterable, f"The values of {name} are a list")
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

    _check_table(rows)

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


def chart(rows: Table, path: PathLike | None = None, against: str | None = None) -> "Image":
    """A panel for each measure, as a picture that a notebook shows; saved too, if there is a path.

    A run is a line against the step. A sweep is a dot a run, by default against the first
    parameter, in a colour for each setting of the others.
    """
    _check_table(rows)
    check_chart(path)
    from matplotlib.figure import Figure
    from PIL import Image

    names = list(rows[0])
    settings, measures = names[: names.index("step")], names[names.index("step") + 1 :]
    if not measures:
        raise CGPError("The model has no measures to chart: give it a `measure` method.")
    against = one_of(against or names[0], names, "column")
    series = defaultdict(list)
    for row in rows:
        others = (f"{name} = {row[name]}" for name in settings if name not in (against, "seed"))
        series[", ".join(others).replace("$", r"\$")].append(row)
    figure = Figure(figsize=(8, 0.6 + 2 * len(measures)), layout="constrained")
    panels = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
    for axes, name in zip(panels, measures, strict=True):
        for label, its_rows in series.items():
            xs = [row[against] for row in its_rows]
            xs = [x if isinstance(x, int | float) else str(x).replace("$", r"\$") for x in xs]
            axes.plot(xs, [row[name] for row in its_rows], "o" if settings else "-", label=label)
        axes.set_ylabel(name, parse_math=False)
    panels[-1].set_xlabel(against, parse_math=False)
    if len(series) > 1:
        panels[0].legend()
    if path is not None:
        with atomic_write(path) as file:
            figure.savefig(file, format=Path(path).suffix.lower()[1:])
    figure.savefig(picture := io.BytesIO(), format="png")
    return Image.open(picture)
