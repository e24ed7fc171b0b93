"""`census`: the objects that a pattern settles into."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from attrs import asdict, evolve, frozen

from cgp.analysis.ash import MAX_CELLS, groups_of
from cgp.analysis.canonical_forms import apgcode_of, canonical, kind_of, name_of
from cgp.analysis.cycles import Cycle, CycleFinder, StateMap, independent_parts
from cgp.analysis.fate import Fate, fate_of
from cgp.core.pattern import Pattern
from cgp.core.rules.rule import Rule
from cgp.engines.registry import EngineName, EngineSpec, engine_spec
from cgp.formats import runs
from cgp.formats.reading import as_pattern
from cgp.support.errors import CGPError, LimitError
from cgp.support.stepping import Progress

SECONDS = 200.0
MAX_WORK = 3_000_000  # cells times generations, in taking one cluster apart


@frozen
class Entry:
    """One kind of object, and how many there are.

    `kind` is "still life", "oscillator" or "spaceship"; or "unidentified", for what is periodic
    only with the help of a grid's edges.
    """

    count: int
    name: str | None
    apgcode: str | None
    kind: str
    period: int | None
    population: int
    rle: str


@frozen
class Census:
    """The objects, commonest first, of the generation at which a pattern has settled."""

    rule: str
    settles_at: int
    population: int
    objects: tuple[Entry, ...]

    @property
    def counts(self) -> dict[str, int]:
        """How many of each, by name, or else by apgcode, or else by RLE."""
        return {each.name or each.apgcode or each.rle: each.count for each in self.objects}

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return asdict(self)


def census(
    pattern: Pattern | str,
    limit: int | None = None,
    *,
    seconds: float = SECONDS,
    engine: EngineName = "auto",
    progress: Progress | None = None,
) -> Census:
    """Run a pattern until it has settled, and count its objects, escaping ships included.

    Objects that would each do the same alone are counted apart, however close they are.
    """
    start, spec = as_pattern(pattern), engine_spec(engine)
    if start.rule.fills_empty_space:
        raise CGPError(f"Under {start.rule} empty space comes alive, so no object stands apart.")
    fate = fate_of(start, limit, seconds, spec, progress)
    if not fate.settled:
        growing = "It keeps growing, as a gun or a puffer does." if fate.growth else ""
        raise LimitError(
            f"The pattern has not settled by generation {fate.end.generation:,}, so there is"
            f" nothing to count yet. {growing or 'Try a higher --limit or more --seconds.'}"
        )
    if fate.end.population > MAX_CELLS:
        raise LimitError(f"A census counts up to {MAX_CELLS:,} cells, not {fate.end.population:,}.")
    found: Counter[Entry] = Counter()
    for entry, count in _entries(fate, spec):
        found[entry] += count
    entries = sorted(found, key=lambda each: (-found[each], each.name or "~", each.rle))
    counted = tuple(evolve(each, count=found[each]) for each in entries)
    return Census(start.rulestring, fate.end.generation, fate.end.population, counted)


def _entries(fate: Fate, spec: EngineSpec) -> Iterator[tuple[Entry, int]]:
    rule = fate.end.rule
    if fate.ash:
        cycles = Counter(cycle for cycle, _ in fate.ash.objects)
    else:
        cycles, strays = _clusters(fate, spec)
        for cells in strays:
            yield _entry([cells], None, rule), 1
    for cycle, count in cycles.items():
        if cycle.period * len(cycle.phases[0]) > MAX_WORK:
            raise LimitError("The pattern has an object that is too large and slow to take apart.")
        finder = CycleFinder(rule, cycle.period)
        for part in independent_parts(cycle, rule):
            own, _ = finder.find(part)
            yield _entry(list(own.phases) if own else [part], own, rule), count


def _clusters(fate: Fate, spec: EngineSpec) -> tuple[Counter[Cycle], list[StateMap]]:
    """The cycles in a pattern that comes back whole, and the groups of cells that are in none."""
    assert fate.period
    if not fate.end.topology.bounded and fate.period * fate.end.population > 100 * MAX_WORK:
        raise LimitError("The pattern is too large and slow to take apart.")
    # A ship on a torus makes the whole period long, so try short ones first.
    for longest in sorted({min(fate.period, guess) for guess in (4, 60, 4000)}):
        finder = CycleFinder(fate.end.rule, longest)
        groups = list(groups_of(fate.end, longest, spec))
        cycles = [finder.find(group)[0] for group in groups]
        strays = [group for group, cycle in zip(groups, cycles, strict=True) if not cycle]
        if not strays:
            break
    return Counter(filter(None, cycles)), strays


def _entry(phases: list[StateMap], cycle: Cycle | None, rule: Rule) -> Entry:
    spelling, cells = canonical(
        (Pattern.from_cells(each, rule).to_array() for each in phases), rule
    )
    form = Pattern.from_array(cells, rule)
    rle = "".join(runs.encode(form.tree, rule.states > 2).split())
    if cycle is None:
        return Entry(0, None, None, "unidentified", None, form.population, rle)
    motion = cycle.period, (cycle.dx, cycle.dy)
    apgcode = apgcode_of(spelling, cells, *motion, rule)
    return Entry(
        0, name_of(apgcode, rule), apgcode, kind_of(*motion), cycle.period, form.population, rle
    )
