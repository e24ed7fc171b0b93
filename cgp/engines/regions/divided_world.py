"""A world of one grain, divided among a crew. The client holds only handles and reports."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp.core import algebra, raster
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.core.soup import Soup
from cgp.core.topology import Box
from cgp.engines.base import Engine
from cgp.engines.packed.tiled_world import Grain, axes_for, origin_for
from cgp.engines.regions import region as jobs
from cgp.engines.regions.region import Plan, Region, Report
from cgp.engines.regions.treemap import Rectangle, Sample, cut, imbalance
from cgp.parallel.executor import Executor, Handle
from cgp.support.pacing import within_slice

_TOLERATED_IMBALANCE = 1.1
_FEWEST_TILES_TO_BALANCE = 32
_SAMPLE_SIDE = 128


class Divided(Engine):
    """Neighbours exchange halos every `halo` generations, rounded up to a whole visit."""

    def __init__(
        self, pattern: Pattern, grain: Grain, crew: Executor, halo: int, soup: Soup | None
    ) -> None:
        blank = pattern.with_tree(Quadtree.empty())
        super().__init__(blank)
        self.grain = grain
        self.reports: list[Report] = []
        self.cuts = 0
        self._crew = crew
        self._lag = 0
        self._period = halo + -halo % grain.generations
        narrowest = min(axis.span // axis.tiles for axis in axes_for(pattern, grain))
        ring = -(-self._period * pattern.rule.range // narrowest)
        self.plan = plan = Plan(blank, grain, origin_for(pattern), ring)
        self._lay_out(cut(plan.whole, self._first_work(pattern, soup), crew.workers))

        def source(own: Rectangle) -> Quadtree | Soup:
            return soup or (
                algebra.cropped(pattern.tree, plan.cells_of(own))
                if crew.is_remote
                else pattern.tree
            )

        self._regions = [
            crew.submit(home, jobs.create, plan, own, self._neighbours(own), source(own))
            for home, own in enumerate(self.rectangles)
        ]
        self._wait()

    @property
    def tiles(self) -> int:
        """How many tiles there were at the last exchange."""
        return sum(report.tiles for report in self.reports)

    @property
    def awake(self) -> int:
        """How many of them were awake."""
        return sum(report.awake for report in self.reports)

    def _first_work(self, pattern: Pattern, soup: Soup | None) -> Sample:
        if soup:
            shares = (
                np.indices((_SAMPLE_SIDE, _SAMPLE_SIDE)).reshape(2, -1).T + 0.5
            ) / _SAMPLE_SIDE
            corner, cells = [soup.x, soup.y], (shares * soup.box[2:]).astype(np.int64)
        else:
            columns, rows, _, *corner = pattern.tree.blocks()
            cells = np.stack([columns, rows], axis=1) * 32 + 16
        cells += [edge - origin for edge, origin in zip(corner, self.plan.origin, strict=True)]
        places = cells / [axis.span / axis.tiles for axis in self.plan.axes]
        return Sample(np.floor(places).astype(np.int64), np.ones(len(places)))

    def _lay_out(self, rectangles: list[Rectangle]) -> None:
        self.rectangles = rectangles
        self._senders = [
            [home for home in self._homes_under(own) if rectangles[home] != own]
            for own in rectangles
        ]

    def _homes_under(self, own: Rectangle) -> list[int]:
        """The regions that a rectangle with its ring overlaps."""
        ringed = self.plan.ringed(own)
        return [
            home for home, other in enumerate(self.rectangles) if self.plan.overlap(ringed, other)
        ]

    def _neighbours(self, own: Rectangle) -> list[Rectangle]:
        return [self.rectangles[home] for home in self._senders[self.rectangles.index(own)]]

    def _each(self, job: Any, *arguments: Any) -> list[Handle[Any]]:
        """Start a job on every region, with a fresh ring."""
        crew, regions = self._crew, self._regions
        rings = [
            [crew.submit_lookup(sender, jobs.halo_for, regions[sender], own) for sender in senders]
            for own, senders in zip(self.rectangles, self._senders, strict=True)
        ]
        return [
            crew.submit_update(home, job, regions[home], *arguments, *ring)
            for home, ring in enumerate(rings)
        ]

    def _wait(self) -> None:
        crew = self._crew
        self.reports = crew.gather(
            [
                crew.submit_lookup(home, jobs.report_of, each)
                for home, each in enumerate(self._regions)
            ]
        )

    def advance(self, generations: int) -> int:
        lag, visit = self._lag, self.grain.generations
        wanted, done = lag + generations, 0
        whole = wanted - wanted % visit
        for _ in within_slice(-(-whole // self._period), self.slice_seconds):
            stride = min(self._period, whole - done)
            self._regions = self._each(jobs.step, stride)
            self._wait()
            done, self._lag = done + stride, 0
            if stride == self._period:
                self._rebalance()
            self._regions = self._crew.backed_up(self._regions)
        if done < whole:
            return done - lag
        self._lag = wanted - whole
        return generations

    def _rebalance(self) -> None:
        """Cut again, if the activity has moved and that would help."""
        most = max(report.awake for report in self.reports)
        if most > max(
            _FEWEST_TILES_TO_BALANCE, _TOLERATED_IMBALANCE * self.awake / self._crew.workers
        ):
            work = Sample(
                *map(np.concatenate, zip(*(report.work for report in self.reports), strict=True))
            )
            rectangles = cut(self.plan.whole, work, self._crew.workers)
            if imbalance(rectangles, work) * (1 + _TOLERATED_IMBALANCE) / 2 < imbalance(
                self.rectangles, work
            ):
                self.recut(rectangles)

    def recut(self, rectangles: list[Rectangle]) -> None:
        """Go on in other rectangles, which must cover the world. Tiles go from worker to worker."""
        crew = self._crew
        parcels = [
            [
                crew.submit(home, Region.parcel_for, self._regions[home], own)
                for home in self._homes_under(own)
            ]
            for own in rectangles
        ]
        self._lay_out(rectangles)
        self._regions = [
            crew.submit(home, jobs.assemble, self.plan, own, self._neighbours(own), *parcels[home])
            for home, own in enumerate(rectangles)
        ]
        self.cuts += 1

    def population(self) -> int:
        return int(sum(self._crew.gather(self._each(jobs.population_of, self._lag))))

    def _pattern_near(self, box: Box | None) -> Pattern:
        parts = self._crew.gather(self._each(jobs.squares_of, self._lag, box))
        return self.start.with_tree(raster.from_overlapping(parts, *self.plan.origin))

    def snapshot(self) -> Pattern:
        return self._pattern_near(None)

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        return self._pattern_near(box.widened(1 << zoom)).window(box, zoom)
