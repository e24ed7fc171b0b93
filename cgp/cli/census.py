"""`cgp census`."""

from cgp.analysis.census import census as census_of
from cgp.cli import options


def census(
    pattern: options.Source,
    /,
    *,
    as_json: options.Json = False,
    patience: options.Patience = options.DEFAULT_PATIENCE,
    start: options.Start = options.DEFAULT_START,
) -> None:
    """Run a pattern until it settles, and count its objects, escaping gliders included."""
    found = patience.analyse(census_of, start.load(pattern))
    if as_json:
        options.print_fields(found.as_dict(), as_json)
        return
    total = sum(each.count for each in found.objects)
    print(
        f"Settles at generation {found.settles_at:,} into {found.population:,} cells,"
        f" in {total:,} object{'' if total == 1 else 's'}."
    )
    width = max((len(each.name or "") for each in found.objects), default=0)
    for each in found.objects:
        kind = f"{each.kind} p{each.period}" if (each.period or 1) > 1 else each.kind
        print(f"{each.count:8,}  {each.name or '':{width}}  {kind:15}  {each.apgcode or each.rle}")
