"""One region: a rectangle of packed tiles, inside a ring of copies of its neighbours' tiles.

It runs as if nothing lay beyond the ring. The error that this makes moves inward at the rule's
range each generation, so the region itself stays right until the ring is next replaced.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cgp.compile.hash_table import Array
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.core.soup import Soup
from cgp.core.topology import Box, Point
from cgp.engines.packed.rounds import ENDLESS, Axis
from cgp.engines.packed.tiled_world import Grain, Squares, TileBatch, Tiled, axes_for
from cgp.engines.regions.treemap import Rectangle, Sample

_SAMPLE_SIZE = 1000


class Plan(NamedTuple):
    """What all the regions of a world share. `ring` is in tiles."""

    blank: Pattern
    grain: Grain
    origin: Point
    ring: int

    @property
    def axes(self) -> list[Axis]:
        """How the world is tiled."""
        return axes_for(self.blank, self.grain)

    @property
    def whole(self) -> Rectangle:
        """Every tile."""
        across, down = (
            (0, axis.tiles) if axis.finite else (-ENDLESS, ENDLESS) for axis in self.axes
        )
        return across, down

    def cells_of(self, rectangle: Rectangle) -> Box:
        """The cells of some tiles."""
        (left, right), (top, bottom) = (
            [corner + edge * axis.span // axis.tiles for edge in span]
            for span, axis, corner in zip(rectangle, self.axes, self.origin, strict=True)
        )
        return Box(left, top, right - left, bottom - top)

    def ringed(self, rectangle: Rectangle) -> Rectangle:
        """A rectangle with its ring. On a torus it may pass the edges."""
        across, down = ((low - self.ring, high + self.ring) for low, high in rectangle)
        return across, down

    def holds(self, rectangle: Rectangle, places: Array) -> Array:
        """Which of these tiles are in a rectangle."""
        inside = np.ones(len(places), bool)
        for line, (low, high), axis in zip(places.T, rectangle, self.axes, strict=True):
            inside &= (
                (line - low) % axis.tiles < high - low
                if axis.joined
                else (line >= low) & (line < high)
            )
        return inside

    def overlap(self, first: Rectangle, second: Rectangle) -> bool:
        """Whether two rectangles share a tile."""
        return all(
            (low - other_low) % axis.tiles < other_high - other_low
            or (other_low - low) % axis.tiles < high - low
            if axis.joined
            else low < other_high and other_low < high
            for (low, high), (other_low, other_high), axis in zip(
                first, second, self.axes, strict=True
            )
        )


class Report(NamedTuple):
    """All that the client hears of a region between steps."""

    tiles: int
    awake: int
    visits: int
    work: Sample


class Region:
    """`outbox` holds its tiles for the ring of each region that needs some."""

    def __init__(
        self, plan: Plan, own: Rectangle, tree: Quadtree | None = None, room: int = 0
    ) -> None:
        self.plan, self.own = plan, own
        self.outbox: dict[Rectangle, TileBatch] = {}
        self.report = Report(0, 0, 0, Sample(np.zeros((0, 2), np.int64), np.zeros(0)))
        start = plan.blank.with_tree(tree or Quadtree.empty())
        self.tiled = Tiled(
            start, plan.grain, plan.origin, plan.ringed(own), plan.cells_of(own), room
        )

    def own_tiles(self) -> Array:
        """Its tiles that are not in the ring."""
        return np.flatnonzero(self.plan.holds(self.own, self.tiled.places)) + 1

    def parcel_for(self, other: Rectangle) -> TileBatch:
        """Its own tiles that another region, with its ring, would hold."""
        places = self.tiled.places
        tiles = np.flatnonzero(self.plan.holds(self.plan.ringed(other), places))
        return self.tiled.parcel(tiles[self.plan.holds(self.own, places[tiles])] + 1)

    def take_ring(self, parcels: tuple[TileBatch, ...]) -> None:
        """Replace the ring with what the neighbours have sent."""
        ring = np.flatnonzero(~self.plan.holds(self.own, self.tiled.places)) + 1
        self.tiled.replace(ring, parcels)

    def __reduce__(self) -> tuple[Callable[..., "Region"], tuple[Any, ...]]:
        parcel = self.tiled.parcel(self.own_tiles())
        return _restored, (self.plan, self.own, parcel, self.outbox, self.report)

    def __sizeof__(self) -> int:
        """Dask weighs this in choosing to move the halos rather than the region."""
        return self.tiled.tiles * self.plan.grain.side**2 // 8


def _restored(
    plan: Plan,
    own: Rectangle,
    parcel: TileBatch,
    outbox: dict[Rectangle, TileBatch],
    report: Report,
) -> Region:
    region = assemble(plan, own, [], parcel)
    region.outbox, region.report = outbox, report
    return region


# The tasks. Each runs where its region is.


def create(
    plan: Plan, own: Rectangle, neighbours: list[Rectangle], source: Quadtree | Soup
) -> Region:
    """A region with the cells of a tree, or of a soup that is made here."""
    tree = source.tree(plan.cells_of(own)) if isinstance(source, Soup) else source
    return _posted(Region(plan, own, tree), neighbours)


def assemble(
    plan: Plan, own: Rectangle, neighbours: list[Rectangle], *parcels: TileBatch
) -> Region:
    """A region made of tiles from other regions."""
    region = Region(plan, own, room=sum(len(parcel.places) for parcel in parcels))
    region.tiled.replace(np.zeros(0, np.intp), parcels)
    return _posted(region, neighbours)


def step(region: Region, generations: int, *ring: TileBatch) -> Region:
    """Run a region, in place, for no longer than its ring lasts."""
    region.take_ring(ring)
    visits = region.tiled.visits
    region.tiled.step(generations)
    awake = region.tiled.awake_places
    awake = awake[region.plan.holds(region.own, awake)]
    some = awake[:: len(awake) // _SAMPLE_SIZE + 1]
    work = Sample(some, np.full(len(some), len(awake) / max(len(some), 1)))
    region.report = Report(region.tiled.tiles, len(awake), region.tiled.visits - visits, work)
    return _posted(region, list(region.outbox))


def _posted(region: Region, neighbours: list[Rectangle]) -> Region:
    region.outbox = {other: region.parcel_for(other) for other in neighbours}
    return region


def halo_for(region: Region, other: Rectangle) -> TileBatch:
    """What a neighbour's ring takes from this region."""
    return region.outbox[other]


def report_of(region: Region) -> Report:
    """How its last step went."""
    return region.report


def squares_of(region: Region, lag: int, box: Box | None, *ring: TileBatch) -> Squares:
    """Its cells, or those near a box, a few generations on."""
    region.take_ring(ring)
    tiles = region.own_tiles()
    return region.tiled.squares(
        np.intersect1d(tiles, region.tiled.tiles_near(box)) if box else tiles, lag
    )


def population_of(region: Region, lag: int, *ring: TileBatch) -> int:
    """How many cells it has, a few generations on."""
    region.take_ring(ring)
    return region.tiled.count(region.own_tiles(), lag)
