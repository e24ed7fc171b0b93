"""What is remembered of a run, so that it can be looked back over.

Keeping every generation would take too much memory. So a `Past` keeps every population, which is
one number each, and only a few whole generations. Any other can be had by running on from the last
one kept before it.

An *age* counts generations from the start, whatever that one's own `generation` is.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from cgp.core.pattern import Pattern
from cgp.engines.registry import EngineSpec
from cgp.world.running import start_engine

_SHORTEST_SPAN, _LONGEST_SPAN = 24, 100_000  # generations in which a trend is looked for


class Trend(NamedTuple):
    """The population has lately changed in the same way every `period`, by `gain` in all."""

    period: int
    gain: int


class Past:
    """Every population of a run so far, and the means to get any of its generations again.

    Attributes:
        populations: By age. Whoever does the run appends to this.
    """

    def __init__(self, start: Pattern, spec: EngineSpec) -> None:
        self.start, self.spec = start, spec
        self.populations = [start.population]
        self._kept = {0: start}

    @property
    def age(self) -> int:
        """How far the run has got."""
        return len(self.populations) - 1

    def keep(self, cells: Pattern, age: int) -> Pattern:
        """Remember the cells at an age, and return them with their right `generation`."""
        self._kept[age] = self.start.with_tree(cells.tree, generations_later=age)
        return self._kept[age]

    def at(self, age: int) -> Pattern:
        """Return the pattern at an age, running it again from an earlier one if need be."""
        before = max(kept for kept in self._kept if kept <= age)
        if before == age:
            return self._kept[age]
        with start_engine(self.spec, self._kept[before]) as engine:
            engine.step(age - before)
            return self.keep(engine.snapshot(), age)

    def trend(self, span: int | None = None) -> Trend | None:
        """Return how the population has been repeating itself, or None if it has not.

        It must have gone through at least three periods in the last `span` generations. By default
        that is the last quarter of the run.
        """
        if span is None:
            span = min(max(_SHORTEST_SPAN, len(self.populations) // 4), _LONGEST_SPAN)
        recent = self.populations[-span:]
        # Spell the changes as text, with a letter for each amount. One search of that, which runs
        # in C, finds where the last two thirds of them occurred before. The distance is the period.
        letters: dict[int, str] = {}
        changes = "".join(
            letters.setdefault(after - before, chr(len(letters)))
            for before, after in pairwise(recent)
        )
        latest = len(changes) // 3
        earlier = changes.rfind(changes[latest:], 0, -1)
        if earlier < 0:
            return None
        period = latest - earlier
        return Trend(period, recent[-1] - recent[-1 - period])

    def periodic_from(self, age: int, period: int) -> int:
        """Return the age from which the population has repeated with the period it has at `age`."""
        populations = self.populations
        age = min(age, len(populations) - period)
        while age and populations[age - 1] == populations[age - 1 + period]:
            age -= 1
        return age

    def first_settled(self, is_settled: Callable[[int], bool], known: int, period: int) -> Pattern:
        """Return the first generation that is settled.

        Args:
            is_settled: Tests an age. Once that is true, it is true of every later one.
            known: An age that is known to be settled.
            period: That of the population, once it has settled.
        """
        # It cannot be before the population turned periodic, and is seldom long after. Each test
        # costs a run, so go forward from there in doubling steps, and then bisect the last step.
        low, step = self.periodic_from(known, period), 1
        while low + step <= known and not is_settled(low + step - 1):
            low, step = low + step, step * 2
        high = min(low + step - 1, known)
        return self.at(low + bisect_left(range(low, high), True, key=is_settled))
