"""`cgp lab`."""

from math import prod
from typing import Annotated

from cyclopts import Parameter

from cgp.cli import options
from cgp.lab import MODELS, Grid, charts, experiments, model_named, tables
from cgp.lab.parameters import changed, pairs_in
from cgp.support.errors import CGPError
from cgp.support.outputs import LAB_GRID, PICTURE, TABLE, Output, check_outputs
from cgp.support.progress import progress_bar


def lab(
    model: Annotated[str, options.one_of(*MODELS)],
    /,
    *,
    steps: options.Steps = None,
    seed: int | None = None,
    settings: Annotated[list[str] | None, Parameter(name="--set")] = None,
    runner: Annotated[str, options.one_of("auto", "compiled", "tasks")] = "auto",
    csv: options.MaybeFile = None,
    chart: options.MaybeFile = None,
    save: Annotated[options.MaybeFile, Parameter(alias="-o")] = None,
    resume: options.MaybeFile = None,
    sweep: list[str] | None = None,
    seeds: int = 1,
    workers: int | None = None,
    cluster: str | None = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> int:
    """Run an agent model: in the viewer, or with --steps, headless.

    Args:
        model: axelrod, conway, dilemma, epstein, forest, schelling, or file.py:Class.
        steps: How many more cycles to run, without the viewer.
        seed: For the first cells, and for all that is random after (0).
        settings: A parameter, as name=value. Repeat it for more.
        runner: auto, compiled or tasks.
        csv: Write the measures here: a row a step, or a row for each run of a sweep.
        chart: Draw the measures in this PNG, SVG or PDF file.
        save: Save the last grid here, as JSON.
        resume: Start from a saved grid, with its parameters and seed.
        sweep: Run once for each value, as name=a,b,c. Repeat it for all combinations.
        seeds: Sweep over so many seeds too, from --seed on.
        workers: How many runs of a sweep go side by side. By default, one a core.
        cluster: Run a sweep on Dask: a scheduler's address, or local.
    """
    kind, changes = model_named(model), pairs_in(settings or [])
    sweeping = bool(sweep or seeds != 1 or cluster)
    if steps is None and (csv or chart or save or as_json or sweeping):
        raise CGPError("Say how long to run, with --steps.")
    if not sweeping:
        options.refuse_unused("is for a sweep: add --sweep or --seeds", workers=workers)
    if sweeping and (save or resume or seeds < 1):
        raise CGPError(
            "A sweep takes one seed or more, and makes many grids, so none is saved or resumed."
        )
    if resume and seed is not None:
        raise CGPError("A saved grid goes on with its own seed. Leave out --seed.")
    seed = seed or 0
    if chart:
        charts.check_chart(chart)
    check_outputs(Output(csv, TABLE), Output(chart, PICTURE), Output(save, LAB_GRID), force=force)
    if sweeping and steps is not None:
        varied = {name: values.split(",") for name, values in pairs_in(sweep or []).items()}
        if both := [name for name in changes if name in varied]:
            raise CGPError(f"{both[0]} is in both --set and --sweep. Leave out one of them.")
        runs = seeds * prod(map(len, varied.values()))
        with progress_bar("run", runs) as progress:
            rows = experiments.sweep(
                model,
                steps,
                varied | {name: [value] for name, value in changes.items()},
                range(seed, seed + seeds),
                runner=runner,
                workers=workers,
                cluster=cluster,
                progress=progress,
            )
        if as_json:
            options.print_fields({"runs": rows}, as_json)
        elif not csv:
            print(tables.csv_of(rows), end="")
    else:
        with (
            Grid.load(resume, kind, runner)
            if resume
            else Grid(changed(kind(), changes), seed, runner) as grid
        ):
            if resume and changes:
                grid.set(**changes)
            if steps is None:
                from cgp.cli.watch import present
                from cgp.lab.scene import LabScene

                return present(LabScene(grid), playing=False, frames=2)
            with progress_bar("step", steps) as progress:
                rows = experiments.record(grid, steps, progress, every_step=bool(csv or chart))
            options.print_fields({"runner": grid.runner, "seed": grid.seed} | rows[-1], as_json)
            if save:
                grid.save(save)
    if csv:
        tables.write_csv(rows, csv)
    if chart:
        charts.chart(rows, chart)
    return 0
