"""Runs a pattern until it is known what becomes of it.

Two things are watched for. The whole pattern may come back, perhaps elsewhere: each generation
is compared with one earlier generation, which is renewed at doubling intervals (Brent's method).
Or its population may turn periodic, and it may then prove to be ash, with ships flying off.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise
from math import inf, lcm
from time import perf_counter

from attrs import frozen

from cgp.analysis.ash import Ash
from cgp.core import algebra
from cgp.core.pattern import Pattern
from cgp.core.topology import Point
from cgp.engines.registry import EngineSpec
from cgp.support.errors import number_within, whole_number
from cgp.support.stepping import Progress
from cgp.world.running import start_engine

GENERATIONS = 60_000
SECONDS = 20.0

_MISSES = 24
_LONGEST_HIDDEN_PERIOD = 4096
_MOST_WORK_ON_A_GUESS = 200_000  # cells times generations, for one object: a few seconds


@frozen
class Fate:
    """What becomes of a pattern.

    Attributes:
        end: The first generation that is settled; or, if none was found, the last one looked at.
        period: After how many generations the whole of `end` comes back, if it does,
        displacement: and how far it has moved by then.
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
    """Follow a pattern for at most `limit` generations and about so many seconds.

    With no limit it is GENERATIONS; or less, for a pattern that has long been growing steadily.
    """
    long_enough = inf if limit is not None else 4096 + 16 * max((start.bbox or (0, 0, 0, 0))[2:])
    limit = GENERATIONS if limit is None else whole_number(limit, "The limit", 1)
    past = _Past(start, spec)
    deadline = perf_counter() + number_within(seconds, "The time limit", 0)
    reference, since, next_look, misses = start, 0, 32, 0
    with start_engine(spec, start) as engine:
        for age in range(1, limit + 1):
            if not past.populations[-1] and not start.rule.fills_empty_space:
                return Fate(past.keep(engine.snapshot(), age - 1), True, 1, (0, 0))
            engine.step(1)
            past.populations.append(engine.population())
            if past.populations[-1] == past.populations[since]:
                displacement = _displacement(reference, engine.snapshot())
                if displacement is not None:
                    return past.cycling(since, age - since, displacement)
                misses += 1
                # The population keeps coming back but the cells do not, as when ships are leaving.
                if misses == _MISSES and (
                    fate := past.look_for_ash(engine.snapshot(), 4 * _MISSES)
                ):
                    return fate
            if age > 2 * since:
                reference, since = past.keep(engine.snapshot(), age), age
            last = age == limit or perf_counter() > deadline
            if age == next_look or last:
                next_look, misses = next_look + next_look // 4, 0
                if fate := past.look_for_ash(engine.snapshot()):
                    return fate
                last = last or (age > long_enough and past.population_trend()[1] > 0)
            if last:
                break
            if progress:
                progress(age)
    end = past.at(len(past.populations) - 1)
    period, gain = past.population_trend()
    return Fate(
        end,
        not end.population and not start.rule.fills_empty_space,
        growth=(gain, period) if gain > 0 else None,
    )


def _displacement(earlier: Pattern, later: Pattern) -> Point | None:
    """How far the pattern has moved, if it is otherwise the same. Along a finite side it must
    be back in its place."""
    if not (earlier.bbox and later.bbox):
        return (0, 0)
    grid = earlier.topology
    dx, dy = later.bbox.x - earlier.bbox.x, later.bbox.y - earlier.bbox.y
    if earlier.bbox[2:] != later.bbox[2:] or (dx and grid.width) or (dy and grid.height):
        return None
    return (dx, dy) if algebra.equal(earlier.shift(dx, dy).tree, later.tree) else None


class _Past:
    """Every population so far, and a few whole generations from which the rest can be rerun.
    An age counts generations from the start."""

    def __init__(self, start: Pattern, spec: EngineSpec) -> None:
        self.populations = [start.population]
        self._kept = {0: start}
        self._start = start
        self._spec = spec

    def keep(self, cells: Pattern, age: int) -> Pattern:
        self._kept[age] = self._start.with_tree(cells.tree, age)
        return self._kept[age]

    def at(self, age: int) -> Pattern:
        before = max(kept for kept in self._kept if kept <= age)
        if before == age:
            return self._kept[age]
        with start_engine(self._spec, self._kept[before]) as engine:
            engine.step(age - before)
            return self.keep(engine.snapshot(), age)

    def population_trend(self, span: int = 0) -> tuple[int, int]:
        """The period of the latest changes in population, or 0; and the gain in each period."""
        recent = self.populations[-(span or min(max(24, len(self.populations) // 4), 100_000)) :]
        letters: dict[int, str] = {}  # as text, so that a search finds where they last occurred
        changes = "".join(letters.setdefault(b - a, chr(len(letters))) for a, b in pairwise(recent))
        start = len(changes) // 3
        found = changes.rfind(changes[start:], 0, -1)
        if found < 0:
            return 0, 0
        period = start - found
        return period, recent[-1] - recent[-1 - period]

    def cycling(self, age: int, period: int, displacement: Point) -> Fate:
        def repeats(age: int) -> bool:
            return _displacement(self.at(age), self.at(age + period)) == displacement

        return Fate(self._first(repeats, age, period), True, period, displacement)

    def look_for_ash(self, cells: Pattern, span: int = 0) -> Fate | None:
        age = len(self.populations) - 1
        now, (period, gain) = self.keep(cells, age), self.population_trend(span)
        if now.topology.bounded or gain or not period or not now.population:
            return None
        # An object's own period may not show in the population, so allow for longer ones.
        likely = max(lcm(period, 4), min(age // 256, 64))
        ash = Ash.of(now, likely, self._spec)
        # It may be any multiple: an oscillator that comes back turned by a quarter has four times
        # its population's period. The longer nothing else happens, the further it pays to look.
        possible = min((age - self._periodic_from(age, period)) // 4, _LONGEST_HIDDEN_PERIOD)
        if ash is None and not span and possible >= 2 * period and possible > likely:
            ash = Ash.of(now, possible, self._spec, _MOST_WORK_ON_A_GUESS)
        if ash is None:
            return None
        first = self._first(
            lambda age: self.at(age) == ash.at(self._start.generation + age), age, period
        )
        whole_period, displacement = ash.motion() or (None, None)
        return Fate(first, True, whole_period, displacement, ash)

    def _periodic_from(self, age: int, period: int) -> int:
        """The age at which the population began to repeat with the period that it has at `age`."""
        populations = self.populations
        age = min(age, len(populations) - period)
        while age and populations[age - 1] == populations[age - 1 + period]:
            age -= 1
        return age

    def _first(self, is_settled: Callable[[int], bool], settled: int, period: int) -> Pattern:
        """The first generation that is settled, given one that is."""
        low = self._periodic_from(settled, period)
        # It is seldom long after the population turned periodic, so search from there.
        step = 1
        while low + step <= settled and not is_settled(low + step - 1):
            low, step = low + step, step * 2
        high = min(low + step - 1, settled)
        return self.at(low + bisect_left(range(low, high), True, key=is_settled))
