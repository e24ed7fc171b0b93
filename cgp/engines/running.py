"""`run`: so many generations of a pattern, in one blocking call."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from cgp.core.pattern import Pattern
from cgp.core.soup import Soup
from cgp.engines.base import advanced, snapshot_at
from cgp.engines.registry import EngineName, choose
from cgp.formats.reading import as_pattern
from cgp.support.errors import EngineError, check_callable, number_within, whole_number
from cgp.support.files import PathLike, check_writable
from cgp.support.pacing import collector_paused

if TYPE_CHECKING:
    from cgp.network.monitor import Statistics

Progress = Callable[[int], object]

_OPTIONS_OF_TASKS = {
    "protocol",
    "linger",
    "chaos",
    "order",
    "intercept",
    "max_tasks",
    "trace",
    "lead",
}


@frozen
class Outcome:
    """The end of a run: the cells, the engine that computed them, and its tasks' statistics."""

    pattern: Pattern
    engine: str
    network: "Statistics | None" = None


def run(
    pattern: Pattern | str, generations: int, engine: EngineName | None = None, **options: Any
) -> Pattern:
    """Return the pattern so many generations later. It also works where a loop is running.

    Args:
        pattern: A `Pattern`, or anything that `load` takes.
        generations: How many more generations.
        engine: A name, "file.py:Class", or an `Engine` class. The default is "auto", unless an
            option belongs to one engine, as `level` does to "tiles".
        options: As for `open_world`; `rule`; `progress`, which is called between slices with the
            number of generations done; and `checkpoint`, a ".rle" or ".mc" file that is saved
            every `checkpoint_seconds`, and from which the same call resumes.
    """
    return run_reporting(pattern, generations, engine, **options).pattern


def run_reporting(
    pattern: Pattern | str,
    generations: int,
    engine: EngineName | None = None,
    *,
    progress: Progress | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = 60,
    soup: Soup | None = None,
    **options: Any,
) -> Outcome:
    """As `run`, and say how it was done.

    With a `soup`, as from `Pattern.blank_for`, its cells take the place of the pattern's. The
    `regions` engine makes them on its workers.
    """
    check_callable(progress, "progress")
    start = as_pattern(pattern)
    if rule := options.pop("rule", None):
        start = start.with_rule(rule)
    end = start.generation + whole_number(generations, "The number of generations", 0)
    engine = engine or default_engine(options)
    trace = options.pop("trace", None)
    choice = evolve(choose(engine, **options), trace=trace)
    if trace and not choice.has_tasks:
        raise EngineError(
            f"The '{choice.name}' engine has no tasks to trace; 'cells' and 'tiles' do."
        )
    saver, first = None, None
    if checkpoint:
        from cgp.engines.checkpoint import Checkpoint

        check_writable(checkpoint)
        saver = Checkpoint(
            checkpoint,
            start,
            soup,
            end,
            number_within(checkpoint_seconds, "The checkpoint's interval", 0),
        )
        first = saver.resume()
    if soup and not first:
        if "soup" in choice.option_names:
            choice = evolve(choice, options={**choice.options, "soup": soup})
        else:
            first = start.with_tree(soup.tree())
    now = (first or start).generation
    with (
        collector_paused() if choice.has_tasks else nullcontext(),
        saver.signals_held() if saver else nullcontext(),
        closing(choice.start(first or start)) as running,
    ):
        while now < end:
            now += advanced(running, end - now)
            if saver and saver.is_due and now < end:
                saver.save(snapshot_at(running, now))
            if progress:
                progress(now - start.generation)
        result = snapshot_at(running, end)
        if saver:
            saver.save(result)
        return Outcome(result, running.describe(choice.name), running.statistics())


def default_engine(options: dict[str, Any], otherwise: str = "auto") -> str:
    """The engine that these options call for."""
    given = {name for name, value in options.items() if value is not None}
    if "level" in given:
        return "tiles"
    if given & {"workers", "cluster", "halo"}:
        return "regions"
    return "cells" if given & _OPTIONS_OF_TASKS else otherwise
