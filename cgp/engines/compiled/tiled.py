"""The world as many small compiled tiles, which sleep when they can.

A visit takes a tile, with a halo from its neighbours, through an even number of generations.
A tile that comes out as it went in is still or of period 2, and is not visited again until a
neighbour's edge changes. The tiles therefore always hold a multiple of that many generations;
a generation in between is worked out only when someone looks at it.
"""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.core import leaves
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.core.topology import Box
from cgp.engines.base import Engine
from cgp.engines.compiled import tiling as loops
from cgp.engines.compiled.kernels import tile_kernel
from cgp.engines.compiled.places import Array, table_for
from cgp.engines.compiled.tiling import QUEUED, TILES, Axis, Tiling
from cgp.support.errors import LimitError

MAX_TILE_BYTES = 1 << 32

_FARTHEST = 1 << 60
_CELLS_BETWEEN_CLOCKS = 1 << 25


class Grain(NamedTuple):
    """The side of a tile with its halo, and how many generations a visit takes it through."""

    side: int
    generations: int


SPARSE, DENSE, WIDE = Grain(32, 2), Grain(64, 4), Grain(64, 2)


def grains_for(pattern: Pattern) -> list[Grain]:
    """The grains in which the pattern's rule and grid can be tiled, the finest first."""
    reach, grid = pattern.rule.range, pattern.topology

    def fits(grain: Grain) -> bool:
        halo = grain.generations * reach
        core = grain.side - 2 * halo
        axes = (_axis(size, core, False) for size in (grid.width, grid.height))
        return core >= halo and all(axis.span // axis.tiles >= halo for axis in axes)

    wanted = [SPARSE, DENSE] if reach == 1 else [SPARSE] if reach == 2 else [WIDE]
    return list(filter(fits, wanted)) if grid.rectangular else []


def _axis(size: int, core: int, joined: bool) -> Axis:
    return Axis(size, -(-size // core), True, joined) if size else Axis(core, 1, False, False)


def _aligned(count: int, words: int, side: int) -> Array:
    """Zeroed squares that start on cache lines, with slack at both ends for the kernel's reads."""
    kind = np.dtype(f"u{side // 8}")
    memory = np.zeros((count + 3) * words, kind)
    start = words + -memory.ctypes.data % 64 // kind.itemsize
    return memory[start : start + count * words].reshape(count, words)


class Tiled(Engine):
    """The world in tiles of one grain."""

    def __init__(self, pattern: Pattern, grain: Grain) -> None:
        super().__init__(pattern)
        rule, grid = pattern.rule, pattern.topology
        self.grain = grain
        self.lag = 0  # how far the tiles are behind
        self._halo = grain.generations * rule.range
        self._planes = leaves.planes_for(rule.states - 1)
        self._words = self._planes * grain.side
        self._kernel = tile_kernel(rule, grain.side, self._halo, grid.bounded)
        core = grain.side - 2 * self._halo
        self._axes = [_axis(size, core, grid.kind == "torus") for size in (grid.width, grid.height)]

        columns, rows, nodes, x, y = pattern.tree.blocks()
        if pattern.tree.side > _FARTHEST:
            raise LimitError("The pattern is too wide for the 'packed' engine. Use 'hashlife'.")
        self._x, self._y = grid.box.x if grid.width else x, grid.box.y if grid.height else y
        everywhere = self._axes[0].tiles * self._axes[1].tiles * rule.births_from_nothing
        self._tiling = self._empty(int(len(nodes) * 1.1 * (32 / core) ** 2) + everywhere + 512)
        if everywhere:
            places = np.indices([axis.tiles for axis in self._axes]).reshape(2, -1).T
            loops.add_tiles(self._tiling, np.ascontiguousarray(places))
        order = np.lexsort((columns, rows))
        xs, ys = columns[order] * 32 + (x - self._x), rows[order] * 32 + (y - self._y)
        nodes, squares = nodes[order], np.ascontiguousarray(pattern.tree.leaves)
        done = 0
        while (done := loops.add_leaves(self._tiling, xs, ys, nodes, squares, done)) < len(nodes):
            self._rebuild(np.arange(1, self.tiles + 1), 2 * self.tiles + 512)
        self._queue(np.arange(1, self.tiles + 1))
        self._results = _aligned(0, self._words, grain.side)
        self._woken = np.empty((0, 3), np.uint32)

    @property
    def tiles(self) -> int:
        """How many tiles there are."""
        return int(self._tiling.counters[TILES]) - 1

    @property
    def awake(self) -> int:
        """How many of them are to be visited next."""
        return int(self._tiling.counters[QUEUED])

    def _empty(self, capacity: int) -> Tiling:
        if capacity * self._words * self.grain.side // 8 > MAX_TILE_BYTES:
            raise LimitError(
                f"The pattern needs more than {MAX_TILE_BYTES >> 30} GB of tiles, which is the"
                " limit of the 'packed' engine. If it is regular, 'hashlife' can run it."
            )
        across, down = self._axes
        return Tiling(
            cells=_aligned(capacity, self._words, self.grain.side),
            links=np.zeros((capacity, 9), np.uint32),
            places=np.zeros((capacity, 2), np.int64),
            shapes=np.zeros((capacity, 8), np.uint8),
            queued_in=np.zeros(capacity, np.int64),
            queue=np.zeros(capacity + 1, np.uint32),
            table=table_for(capacity),
            counters=np.array([1, 0, 0]),
            across=across,
            down=down,
            side=self.grain.side,
            halo=self._halo,
        )

    def _queue(self, tiles: Array) -> None:
        self._tiling.queue[: len(tiles)] = tiles
        self._tiling.counters[QUEUED] = len(tiles)

    def _rebuild(self, kept: Array, capacity: int) -> None:
        old, self._tiling = self._tiling, self._empty(capacity)
        loops.add_tiles(self._tiling, old.places[kept])
        np.take(old.cells, kept, axis=0, out=self._tiling.cells[1 : len(kept) + 1], mode="clip")
        self._queue(np.searchsorted(kept, old.queue[: old.counters[QUEUED]]) + 1)

    def _make_room(self) -> None:
        """Free the empty tiles that are neither awake nor beside a cell."""
        tiling, end = self._tiling, self.tiles + 1
        needed = np.full(end, self.start.rule.births_from_nothing)
        needed[tiling.links[:end][tiling.cells[:end].any(axis=1)]] = True
        needed[tiling.queue[: self.awake]] = True
        kept = np.flatnonzero(needed[1:]) + 1
        crowded = len(kept) > 0.7 * len(tiling.links) or end < 0.7 * len(tiling.links)
        self._rebuild(kept, len(tiling.links) * 3 // 2 if crowded else len(tiling.links))

    def advance(self, generations: int) -> int:
        deadline = perf_counter() + self.slice_seconds
        stride, visits = (
            self.grain.generations,
            _CELLS_BETWEEN_CLOCKS // self._words // self.grain.side,
        )
        rounds = left = (self.lag + generations) // stride
        while left and self.awake:
            if self.awake > len(self._results):
                room = min(2 * self.awake, len(self._tiling.links))
                self._results = _aligned(room, self._words, self.grain.side)
                self._woken = np.empty((room, 3), np.uint32)
            most = min(left, 1 << 62)
            done = loops.run_rounds(
                self._tiling, self._kernel.address, stride, most, visits, self._results, self._woken
            )
            left -= done
            if not done:
                self._make_room()
            elif left and perf_counter() > deadline:
                done, self.lag = (rounds - left) * stride - self.lag, 0
                return done
        self.lag = (self.lag + generations) % stride
        return generations

    def _cells_of(self, tiles: Array) -> Array:
        results = _aligned(len(tiles), self._words, self.grain.side)
        loops.look_ahead(self._tiling, self._kernel.address, self.lag, tiles, results)
        return results

    def population(self) -> int:
        cells = (
            self._cells_of(np.arange(1, self.tiles + 1))
            if self.lag
            else self._tiling.cells[1 : self.tiles + 1]
        )
        words = leaves.occupied(cells.reshape(-1, self._planes, self.grain.side))
        return int(np.bitwise_count(words.view(np.uint64)).sum(dtype=np.int64))

    def _pattern_of(self, tiles: Array, cells: Array) -> Pattern:
        room = len(tiles) * (self.grain.side // 32) ** 2 + 16
        while True:
            places, squares = np.zeros((room, 2), np.int64), leaves.blank(room, self._planes)
            if count := loops.to_leaves(
                self._tiling, tiles, cells, table_for(room), places, squares
            ):
                break
            room *= 2
        columns, rows = places[1:count].T
        return self.start.with_tree(
            Quadtree.from_leaves(columns, rows, squares[1:count], self._x, self._y)
        )

    def snapshot(self) -> Pattern:
        tiles = np.arange(1, self.tiles + 1)
        return self._pattern_of(
            tiles, self._cells_of(tiles) if self.lag else self._tiling.cells[1:]
        )

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        seen = np.ones(self.tiles, bool)
        spans = (box.x - self._x, box.width), (box.y - self._y, box.height)
        for places, axis, (first, length) in zip(
            self._tiling.places[1 : self.tiles + 1].T, self._axes, spans, strict=True
        ):
            low, high = (
                edge * axis.tiles // axis.span for edge in (first - (1 << zoom), first + length)
            )
            seen &= (places >= low - 1) & (places <= high + 1)
        tiles = np.flatnonzero(seen) + 1
        return self._pattern_of(tiles, self._cells_of(tiles)).window(box, zoom)
