"""`run`: so many generations of a pattern, in one blocking call."""

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from cgp.core.pattern import Pattern
from cgp.engines.registry import Choice, EngineName, choose
from cgp.formats.reading import as_pattern
from cgp.support.errors import EngineError, whole_number

if TYPE_CHECKING:
    from cgp.network.monitor import Event, Statistics

Progress = Callable[[int], object]

_OPTIONS_OF_TASKS = {"protocol", "linger", "chaos", "order", "intercept", "max_tasks", "trace"}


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
        options: As for `open_world`; and `progress`, which is called between slices with the
            number of generations done.
    """
    return run_reporting(pattern, generations, engine, **options).pattern


def run_reporting(
    pattern: Pattern | str,
    generations: int,
    engine: EngineName | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Outcome:
    """As `run`, and say how it was done."""
    start = as_pattern(pattern)
    generations = whole_number(generations, "The number of generations", 0)
    engine = engine or default_engine(options)
    trace = options.pop("trace", None)
    choice = choose(engine, **options)
    if choice.has_tasks:
        return _run_tasks(start, generations, choice, progress, trace)
    if trace:
        raise EngineError(
            f"The '{choice.name}' engine has no tasks to trace; 'cells' and 'tiles' do."
        )
    choice.check(start)
    done = 0
    with closing(choice.kind(start, **choice.options)) as running:
        while done < generations:
            done += running.advance(generations - done)
            if progress:
                progress(done)
        end = evolve(running.snapshot(), generation=start.generation + generations)
        return Outcome(end, running.describe(choice.name))


def default_engine(options: dict[str, Any], otherwise: str = "auto") -> str:
    """The engine that these options call for."""
    given = {name for name, value in options.items() if value is not None}
    if "level" in given:
        return "tiles"
    return "cells" if given & _OPTIONS_OF_TASKS else otherwise


def _run_tasks(
    start: Pattern,
    generations: int,
    choice: Choice,
    progress: Progress | None,
    trace: "Callable[[Event], object] | None",
) -> Outcome:
    from cgp.engines.world import World
    from cgp.support.bridge import run_blocking

    async def main() -> Outcome:
        async with World(start, choice).running(trace) as world:
            done = 0
            while done < generations:
                done += await world.advance(generations - done)
                if progress:
                    progress(done)
            return Outcome(await world.snapshot(), world.engine, world.statistics())

    return run_blocking(main)
