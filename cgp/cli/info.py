"""`cgp info`."""

from cgp.analysis import fate
from cgp.analysis.info import info as info_of
from cgp.cli import options
from cgp.support.progress import progress_bar


def info(
    pattern: options.Source,
    /,
    *,
    limit: options.Limit = None,
    seconds: options.Seconds = fate.SECONDS,
    engine: str = "auto",
    as_json: options.Json = False,
    start: options.Start = options.DEFAULT_START,
) -> None:
    """Say what a pattern is: a still life, oscillator or spaceship, or when it settles or dies.

    Args:
        engine: The engine that runs it.
    """
    first = start.load(pattern)
    with progress_bar("generation", limit or fate.GENERATIONS) as progress:
        found = info_of(first, limit, seconds=seconds, engine=engine, progress=progress)
    summary = {
        "name": first.name,
        "author": first.author,
        "rule": found.rule,
        "generation": found.generation or None,
        "population": found.population,
        "size": options.describe_box(first),
        "behaviour": found,
        "apgcode": found.apgcode,
        "known as": found.known_as if found.known_as != first.name else None,
    }
    options.print_fields(found.as_dict() if as_json else summary, as_json)
