"""Which sizes of tile suit a rule and a grid.

A visit spoils the rim of a tile's square by the rule's range in each generation, so the halo must
be that deep, and only the rest is the tile's own core. A small square follows sparse activity
closely. A large one loses less of itself to the halo, and so can afford longer visits.
"""

from abc import abstractmethod
from typing import NamedTuple

from cgp.core.pattern import Pattern
from cgp.core.topology import Point
from cgp.engines.base import Engine
from cgp.engines.packed.axis import ENDLESS, Axis
from cgp.support.errors import LimitError


class Grain(NamedTuple):
    """The side of a tile with its halo, and how many generations a visit takes it through."""

    side: int
    generations: int

    def halo(self, reach: int) -> int:
        """Return how deep the halo is, for a rule of this range."""
        return self.generations * reach

    def core(self, reach: int) -> int:
        """Return the side of a full tile's own cells, for a rule of this range."""
        return self.side - 2 * self.halo(reach)


SPARSE = Grain(side=32, generations=2)
DENSE = Grain(side=64, generations=4)
WIDE = Grain(side=64, generations=2)


class GrainedEngine(Engine):
    """A world in tiles of one `grain`, which can tell `Packed` how busy it is."""

    grain: Grain

    @property
    @abstractmethod
    def tile_count(self) -> int:
        """How many tiles there are."""

    @property
    @abstractmethod
    def awake_count(self) -> int:
        """How many tiles are to be visited next."""


def grains_for(pattern: Pattern) -> list[Grain]:
    """Return the grains in which the pattern's rule and grid can be tiled, the finest first."""
    if not pattern.topology.rectangular:
        return []
    suitable = {1: [SPARSE, DENSE], 2: [SPARSE]}.get(pattern.rule.range, [WIDE])
    return [grain for grain in suitable if _fits(pattern, grain)]


def _fits(pattern: Pattern, grain: Grain) -> bool:
    """A halo is filled only from the tiles next door, so none may be narrower than it."""
    halo, core = grain.halo(pattern.rule.range), grain.core(pattern.rule.range)
    return core >= halo and all(axis.narrowest >= halo for axis in axes_for(pattern, grain))


def axes_for(pattern: Pattern, grain: Grain) -> list[Axis]:
    """Return how the pattern's grid is divided among tiles: across, and then down."""
    grid, core = pattern.topology, grain.core(pattern.rule.range)
    return [
        Axis(size, (size + core - 1) // core, is_finite=True, wraps=grid.kind == "torus")
        if size
        else Axis(core, 1, is_finite=False, wraps=False)
        for size in (grid.width, grid.height)
    ]


def origin_for(pattern: Pattern) -> Point:
    """Return the cell at the corner of the tile at (0, 0).

    On an infinite axis it is near the pattern, so that positions fit in 64 bits wherever that is.

    Raises:
        LimitError: The pattern is too wide for that.
    """
    grid, tree = pattern.topology, pattern.tree
    if tree.side > ENDLESS:
        raise LimitError("The pattern is too wide for packed tiles. Use the 'hashlife' engine.")
    return grid.box.x if grid.width else tree.x, grid.box.y if grid.height else tree.y
