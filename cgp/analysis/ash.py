"""Ash: periodic objects that will never meet. Ships may be flying away from the rest."""

from collections.abc import Iterator
from math import inf, lcm

import numpy as np
from attrs import frozen

from cgp.analysis.cycles import Cycle, CycleFinder, StateMap, clusters, moved
from cgp.core import algebra
from cgp.core.pattern import Pattern
from cgp.core.topology import Point
from cgp.engines.registry import EngineSpec
from cgp.world.running import start_engine

MAX_CELLS = 3_000_000


def history(pattern: Pattern, generations: int, spec: EngineSpec) -> Iterator[Pattern]:
    """The pattern and those that follow it, so many in all."""
    yield pattern
    with start_engine(spec, pattern) as engine:
        for _ in range(generations - 1):
            engine.step(1)
            yield engine.snapshot()


def groups_of(pattern: Pattern, generations: int, spec: EngineSpec) -> Iterator[StateMap]:
    """The cells, in groups that do not come within reach of each other for so long."""
    envelope = pattern.tree
    for later in history(pattern, generations + 1, spec):
        envelope = algebra.merged(envelope, later.tree, algebra.overlay)
    places = set(pattern.with_tree(envelope).cells())
    return clusters(dict(pattern.items()), places, 2 * pattern.rule.range, pattern.topology)


@frozen
class Ash:
    """Cycles, each with the place of its (0, 0), as they are at the generation of `pattern`."""

    pattern: Pattern
    objects: list[tuple[Cycle, Point]]

    @classmethod
    def of(
        cls, pattern: Pattern, longest: int, spec: EngineSpec, most_work: float = inf
    ) -> "Ash | None":
        """The ash that a pattern on the plane is, with periods up to `longest`; or None.

        No object is followed for more than `most_work` cells times generations.
        """
        if pattern.population > MAX_CELLS:
            return None
        finder = CycleFinder(pattern.rule, longest, most_work)
        objects = []
        for group in groups_of(pattern, longest, spec):
            cycle, place = finder.find(group)
            if cycle is None:
                return None
            objects.append((cycle, place))
        ash = cls(pattern, objects)
        return None if ash._may_collide() else ash

    def at(self, generation: int) -> Pattern:
        """What the objects make at any generation, had they always been there."""
        since = generation - self.pattern.generation
        phases = {cycle: cycle.at(since) for cycle in {cycle for cycle, _ in self.objects}}
        cells: StateMap = {}
        for cycle, place in self.objects:
            cells |= moved(phases[cycle], *place)
        return self.pattern.with_cells(cells)

    def motion(self) -> tuple[int, Point] | None:
        """The period and displacement of the whole, if all of it keeps together."""
        cycles = {cycle for cycle, _ in self.objects}
        velocities = {cycle.velocity for cycle in cycles}
        if len(velocities) > 1:
            return None
        period, (across, down) = lcm(*(cycle.period for cycle in cycles)), velocities.pop()
        return period, (int(across * period), int(down * period))

    def _may_collide(self) -> bool:
        """Whether the boxes round two objects of different velocities ever overlap."""
        reach = self.pattern.rule.range
        x, y = self.objects[0][1]
        measures = {}
        for cycle in {cycle for cycle, _ in self.objects}:
            velocity = np.array(cycle.velocity, float)
            drifting = np.vstack(
                [np.array(list(phase)) - velocity * t for t, phase in enumerate(cycle.phases)]
            )
            measures[cycle] = [drifting.min(axis=0) - reach, drifting.max(axis=0) + reach, velocity]
        lows, highs, velocities = np.array([measures[cycle] for cycle, _ in self.objects]).swapaxes(
            0, 1
        )
        places = np.array([(px - x, py - y) for _, (px, py) in self.objects], float)
        lows, highs = lows + places, highs + places
        for ship in np.flatnonzero(velocities.any(axis=1)):
            closing_speed = velocities[ship] - velocities
            # On an axis where the two keep their distance, they overlap always or never.
            speed = np.where(closing_speed, closing_speed, 1e-30)
            times = (lows - highs[ship] - 0.01) / speed, (highs - lows[ship] + 0.01) / speed
            enters, leaves = np.minimum(*times).max(axis=1), np.maximum(*times).min(axis=1)
            if (closing_speed.any(axis=1) & (enters <= leaves) & (leaves >= 0)).any():
                return True
        return False
