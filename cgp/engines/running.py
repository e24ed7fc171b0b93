"""`run`: so many generations of a pattern, in one blocking call."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from cgp.core.pattern import Pattern
from cgp.engines.registry import EngineName, choose
from cgp.formats.reading import as_pattern
from cgp.support.errors import EngineError, whole_number
from cgp.support.pacing import collector_paused

if TYPE_CHECKING:
    from cgp.network.monitor import Statistics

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
    if trace and not choice.has_tasks:
        raise EngineError(
            f"The '{choice.name}' engine has no tasks to trace; 'cells' and 'tiles' do."
        )
    done = 0
    with (
        collector_paused() if choice.has_tasks else nullcontext(),
        closing(evolve(choice, trace=trace).start(start)) as running,
    ):
        while done < generations:
            done += running.advance(generations - done)
            if progress:
                progress(done)
        end = evolve(running.snapshot(), generation=start.generation + generations)
        return Outcome(end, running.describe(choice.name), running.statistics())


def default_engine(options: dict[str, Any], otherwise: str = "auto") -> str:
    """The engine that these options call for."""
    given = {name for name, value in options.items() if value is not None}
    if "level" in given:
        return "tiles"
    return "cells" if given & _OPTIONS_OF_TASKS else otherwise
