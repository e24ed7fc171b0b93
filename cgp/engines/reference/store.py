"""The `store` engine: a generation is `extend` of the rule over a Store."""

from collections.abc import Iterable, Iterator
from itertools import compress

from cgp.core.pattern import Pattern
from cgp.core.store import Store, evolutions
from cgp.core.topology import Point, square
from cgp.engines.base import Engine, check_runnable
from cgp.engines.reference.sets import check_size
from cgp.support.pacing import within_slice

Place = Point | None  # None is beyond a dead border


def stores_of(pattern: Pattern) -> Iterator[tuple[Store[Place, int], dict[Place, int]]]:
    """The pattern's generations for ever, each as a store over the plane and as its live cells."""
    check_runnable(pattern)
    check_size(pattern)
    rule, grid = pattern.rule, pattern.topology

    def next_state(plane: Store[Place, int]) -> int:
        neighbours = plane.experiment(lambda cell: grid.around(cell, rule.offsets) if cell else [])
        summary = sum(compress(rule.weights, [state == 1 for state in neighbours]))
        return rule.next_state(plane.extract(), summary)

    def affected(live: dict[Place, int]) -> Iterable[Place]:
        if rule.births_from_nothing:
            return grid.cells()
        reach = square(rule.range)
        return {near for cell in filter(None, live) for near in grid.around(cell, reach) if near}

    first: dict[Place, int] = dict(pattern.items())
    return evolutions(first, 0, (0, 0), next_state, affected)


class StoreEngine(Engine):
    """Takes from that stream."""

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        self._stream = stores_of(pattern)
        _, self._live = next(self._stream)

    def advance(self, generations: int) -> int:
        done = 0
        for done in within_slice(generations):  # noqa: B007
            _, self._live = next(self._stream)
        return done

    def snapshot(self) -> Pattern:
        return self.start.with_cells({cell: state for cell, state in self._live.items() if cell})
