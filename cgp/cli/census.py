"""`cgp census`."""

from cgp.analysis import fate
from cgp.analysis.census import SECONDS
from cgp.analysis.census import census as census_of
from cgp.cli import options
from cgp.support.progress import progress_bar


def census(
    pattern: options.Source,
    /,
    *,
    limit: options.Limit = None,
    seconds: options.Seconds = SECONDS,
    engine: str = "auto",
    as_json: options.Json = False,
    start: options.Start = options.DEFAULT_START,
) -> None:
    """Run a pattern until it settles, and count its objects, escaping gliders included.

    Args:
        engine: The engine that runs it.
    """
    first = start.load(pattern)
    with progress_bar("generation", limit or fate.GENERATIONS) as progress:
        found = census_of(first, limit, seconds=seconds, engine=engine, progress=progress)
    if as_json:
        options.print_fields(found.as_dict(), as_json)
        return
    total = sum(each.count for each in found.objects)
    print(
        f"Settles at generation {found.settles_at:,} into {found.population:,} cells,"
        f" in {total:,} object{'s' * (total != 1)}."
    )
    width = max((len(each.name or "") for each in found.objects), default=0)
    for each in found.objects:
        kind = f"{each.kind} p{each.period}" if (each.period or 1) > 1 else each.kind
        print(f"{each.count:8,}  {each.name or '':{width}}  {kind:15}  {each.apgcode or each.rle}")
