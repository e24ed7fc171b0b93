"""Runs a pattern until it is known what becomes of it.

A pattern has *settled* once its whole future is known. No method can always tell, so the run has
limits. Within them it watches for two things, and claims neither without proof.

**The whole pattern comes back**, perhaps elsewhere. Each generation is compared with just one
earlier one, the *reference*, which is renewed whenever the age has doubled (Brent's method). Sooner
or later the reference is in the cycle and is kept for longer than the period, and then it is met
again. The cells are compared only when the populations are equal, so most generations cost a count.

**It becomes ash**: periodic objects that will never meet. Most soups end so, and never come back
whole, because gliders are flying away. The sign is a population that has turned periodic. That is
only a hint, and `ash.py` proves it or not by taking the pattern apart. This is costly, so it is
tried at ages that grow by a quarter each time; and also when the population keeps returning to the
reference's while the cells do not, which is called a *near miss*.

Either is noticed some time after it came true. So the last step is a search back, through the
`Past`, for the first generation of which it holds.
"""

from math import inf, lcm
from time import perf_counter

from attrs import frozen

from cgp.analysis.ash import Ash
from cgp.analysis.past import Past
from cgp.core import algebra
from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Point
from cgp.engines.registry import EngineSpec
from cgp.support.errors import number_within, whole_number
from cgp.support.stepping import Progress
from cgp.world.running import start_engine

GENERATIONS = 60_000
SECONDS = 20.0

_FIRST_LOOK = 32  # the age at which ash is first looked for
_NEAR_MISSES = 24  # so many bring a look forward
_SPAN_AFTER_NEAR_MISSES = 4 * _NEAR_MISSES  # generations: ships have a period of 4, as a rule
# Steady growth is given up on after so many generations, and so many more for each cell across.
_PATIENCE, _PATIENCE_A_CELL = 4096, 16
_LONGEST_HIDDEN_PERIOD = 4096
_MOST_WORK_ON_A_GUESS = 200_000  # cells times generations, for one object: a few seconds


@frozen
class Fate:
    """What becomes of a pattern.

    Attributes:
        end: The first generation that is settled; or, if none was found, the last one looked at.
        period: After how many generations the whole of `end` comes back, if it does.
        displacement: How far it has moved by then.
        ash: Its objects, at some later generation, if they were worked out on the way.
        growth: If unsettled, (cells, generations) by which it has lately grown without fail.
    """

    end: Pattern
    settled: bool
    period: int | None = None
    displacement: Point | None = None
    ash: Ash | None = None
    growth: tuple[int, int] | None = None


def fate_of(
    start: Pattern,
    limit: int | None,
    seconds: float,
    spec: EngineSpec,
    progress: Progress | None = None,
) -> Fate:
    """Follow a pattern until it has settled, or for `limit` generations or about so many seconds.

    Args:
        limit: None is `GENERATIONS`; or fewer, for a pattern that has long been growing steadily.
        progress: Called after each generation with the number done.

    Raises:
        CGPError: The limit or the seconds are out of range.
        EngineError: The engine cannot run the pattern.
    """
    _, _, width, height = start.bbox or Box(0, 0, 0, 0)
    patience = _PATIENCE + _PATIENCE_A_CELL * max(width, height) if limit is None else inf
    limit = GENERATIONS if limit is None else whole_number(limit, "The limit", 1)
    deadline = perf_counter() + number_within(seconds, "The time limit", 0)
    past = Past(start, spec)
    reference, reference_age = start, 0
    next_look, near_misses = _FIRST_LOOK, 0
    with start_engine(spec, start) as engine:
        for age in range(1, limit + 1):
            if _has_died_out(past):
                return Fate(past.keep(engine.snapshot(), past.age), True, 1, (0, 0))
            engine.step(1)
            past.populations.append(engine.population())

            if past.populations[age] == past.populations[reference_age]:
                displacement = _displacement(reference, engine.snapshot())
                if displacement is not None:
                    return _as_a_cycle(past, reference_age, age - reference_age, displacement)
                near_misses += 1
                if near_misses == _NEAR_MISSES and (
                    fate := _as_ash(past, engine.snapshot(), _SPAN_AFTER_NEAR_MISSES)
                ):
                    return fate
            if age > 2 * reference_age:
                reference, reference_age = past.keep(engine.snapshot(), age), age

            is_last = age == limit or perf_counter() > deadline
            if age == next_look or is_last:
                next_look, near_misses = next_look + next_look // 4, 0
                if fate := _as_ash(past, engine.snapshot()):
                    return fate
                if is_last or (age > patience and _growth(past)):
                    break
            if progress:
                progress(age)
    return Fate(past.at(past.age), settled=_has_died_out(past), growth=_growth(past))


def _has_died_out(past: Past) -> bool:
    return not past.populations[-1] and not past.start.rule.fills_empty_space


def _growth(past: Past) -> tuple[int, int] | None:
    trend = past.trend()
    return (trend.gain, trend.period) if trend and trend.gain > 0 else None


def _displacement(earlier: Pattern, later: Pattern) -> Point | None:
    """How far the pattern has moved, if it is otherwise the same. Along a finite side it must
    be back in its place."""
    if not (earlier.bbox and later.bbox):
        return (0, 0)
    grid = earlier.topology
    dx, dy = later.bbox.x - earlier.bbox.x, later.bbox.y - earlier.bbox.y
    if earlier.bbox._replace(x=later.bbox.x, y=later.bbox.y) != later.bbox:
        return None
    if (dx and grid.width) or (dy and grid.height):
        return None
    return (dx, dy) if algebra.equal(earlier.shift(dx, dy).tree, later.tree) else None


def _as_a_cycle(past: Past, age: int, period: int, displacement: Point) -> Fate:
    """The fate of a pattern that is known to come back whole from this age on."""

    def comes_back(age: int) -> bool:
        return _displacement(past.at(age), past.at(age + period)) == displacement

    return Fate(past.first_settled(comes_back, age, period), True, period, displacement)


def _as_ash(past: Past, latest: Pattern, span: int | None = None) -> Fate | None:
    """The fate of a pattern whose latest generation proves to be ash; or None.

    With a `span`, this is a quick look at only so many of the last populations.
    """
    now, trend = past.keep(latest, past.age), past.trend(span)
    # On a bounded grid no ship escapes, so whatever settles comes back whole.
    if now.topology.bounded or not now.population or trend is None or trend.gain:
        return None
    # An object's own period may not show in the population: a glider's is 4, and it always has
    # five cells. So allow for that, and for more as the run gets long enough to afford it.
    likely = max(lcm(trend.period, 4), min(past.age // 256, 64))
    ash = Ash.of(now, likely, past.spec)
    if ash is None and span is None:
        # It may be any multiple: an oscillator that comes back turned by a quarter has four times
        # its population's period. The longer nothing else happens, the further it pays to look.
        quiet_for = past.age - past.periodic_from(past.age, trend.period)
        possible = min(quiet_for // 4, _LONGEST_HIDDEN_PERIOD)
        if possible >= 2 * trend.period and possible > likely:
            ash = Ash.of(now, possible, past.spec, _MOST_WORK_ON_A_GUESS)
    if ash is None:
        return None

    def is_that_ash(age: int) -> bool:
        return past.at(age) == ash.at(past.start.generation + age)

    period, displacement = ash.motion() or (None, None)
    first = past.first_settled(is_that_ash, past.age, trend.period)
    return Fate(first, True, period, displacement, ash)
