"""The world as many small compiled tiles, which sleep when they can.

A visit takes a tile, with a halo from its neighbours, through an even number of generations.
A tile that comes out as it went in is still or of period 2, and is not visited again until a
neighbour's edge changes. The tiles therefore always hold a multiple of that many generations;
a generation in between is worked out only when someone looks at it.
"""

from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.compile.hash_table import Array, table_for
from cgp.compile.kernels import tile_kernel
from cgp.core import leaves
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.core.topology import Box, Point
from cgp.engines.base import Engine
from cgp.engines.packed import rounds as loops
from cgp.engines.packed.rounds import ENDLESS, QUEUED, ROUND, TILES, VISITS, Axis, Tiling
from cgp.support.errors import LimitError

MAX_TILE_BYTES = 1 << 32

_CELLS_BETWEEN_CLOCKS = 1 << 25


class Grain(NamedTuple):
    """The side of a tile with its halo, and how many generations a visit takes it through."""

    side: int
    generations: int


class TileBatch(NamedTuple):
    """Some tiles, by place."""

    places: Array
    cells: Array


Squares = tuple[Array, Array, Array]  # columns, rows and leaves

SPARSE, DENSE, WIDE = Grain(32, 2), Grain(64, 4), Grain(64, 2)


def grains_for(pattern: Pattern) -> list[Grain]:
    """The grains in which the pattern's rule and grid can be tiled, the finest first."""
    reach, grid = pattern.rule.range, pattern.topology

    def fits(grain: Grain) -> bool:
        halo = grain.generations * reach
        core = grain.side - 2 * halo
        axes = axes_for(pattern, grain) if core > 0 else []
        return core >= halo and all(axis.span // axis.tiles >= halo for axis in axes)

    wanted = [SPARSE, DENSE] if reach == 1 else [SPARSE] if reach == 2 else [WIDE]
    return list(filter(fits, wanted)) if grid.rectangular else []


def axes_for(pattern: Pattern, grain: Grain) -> list[Axis]:
    """How the pattern's grid is tiled, across and down."""
    grid, core = pattern.topology, grain.side - 2 * grain.generations * pattern.rule.range
    return [
        Axis(size, -(-size // core), True, grid.kind == "torus")
        if size
        else Axis(core, 1, False, False)
        for size in (grid.width, grid.height)
    ]


def origin_for(pattern: Pattern) -> Point:
    """The corner of the tile at (0, 0)."""
    grid, tree = pattern.topology, pattern.tree
    if tree.side > ENDLESS:
        raise LimitError("The pattern is too wide for packed tiles. Use the 'hashlife' engine.")
    return grid.box.x if grid.width else tree.x, grid.box.y if grid.height else tree.y


def _aligned(count: int, words: int, side: int) -> Array:
    """Zeroed squares that start on cache lines, with slack at both ends for the kernel's reads."""
    kind = np.dtype(f"u{side // 8}")
    memory = np.zeros((count + 3) * words, kind)
    start = words + -memory.ctypes.data % 64 // kind.itemsize
    return memory[start : start + count * words].reshape(count, words)


class Tiled(Engine):
    """The world in tiles of one grain.

    A region gives the `origin` of the tiles, the `window` of them that it has, as spans across
    and down, the `box` of the pattern's cells that it takes, and `room` for more tiles.
    """

    def __init__(
        self,
        pattern: Pattern,
        grain: Grain,
        origin: Point | None = None,
        window: Sequence[tuple[int, int]] = (),
        box: Box | None = None,
        room: int = 0,
    ) -> None:
        super().__init__(pattern)
        rule, grid = pattern.rule, pattern.topology
        self.grain = grain
        self.lag = 0  # how far the tiles are behind
        self._halo = grain.generations * rule.range
        self._planes = leaves.planes_for(rule.states - 1)
        self._words = self._planes * grain.side
        self._kernel = tile_kernel(rule, grain.side, self._halo, grid.bounded)
        core = grain.side - 2 * self._halo
        self._axes = axes_for(pattern, grain)
        for index, (low, high) in enumerate(window):
            self._axes[index] = self._axes[index]._replace(first=low, length=high - low)
        self._x, self._y = origin or origin_for(pattern)

        columns, rows, nodes, x, y = pattern.tree.blocks(box)
        lines = [self._all_along(axis) if rule.fills_empty_space else [] for axis in self._axes]
        room += int(len(nodes) * (32 / core) ** 2) + len(lines[0]) * len(lines[1])
        self._tiling = self._empty(room + room // 8 + 512)
        loops.add_tiles(
            self._tiling, np.stack(np.meshgrid(*lines), axis=2).reshape(-1, 2).astype(np.int64)
        )
        x, y = (x, y) if len(nodes) else (self._x, self._y)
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

    @property
    def visits(self) -> int:
        """How many visits there have been."""
        return int(self._tiling.counters[VISITS])

    @property
    def places(self) -> Array:
        """The column and row of each tile, from tile 1 on."""
        return self._tiling.places[1 : self.tiles + 1]

    @property
    def awake_places(self) -> Array:
        """Those of the tiles that are awake."""
        return self._tiling.places[self._tiling.queue[: self.awake]]

    @staticmethod
    def _all_along(axis: Axis) -> list[int]:
        if axis.length >= axis.tiles and axis.joined:
            return list(range(axis.tiles))
        first, end = axis.first, axis.first + axis.length
        span = range(first, end) if axis.joined else range(max(first, 0), min(end, axis.tiles))
        return [index % axis.tiles for index in span]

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
            counters=np.array([1, 0, 1, 0]),
            across=across,
            down=down,
            side=self.grain.side,
            halo=self._halo,
        )

    def _queue(self, tiles: Array) -> None:
        self._tiling.queue[: len(tiles)] = tiles
        self._tiling.queued_in[tiles] = self._tiling.counters[ROUND]
        self._tiling.counters[QUEUED] = len(tiles)

    def _rebuild(self, kept: Array, capacity: int) -> None:
        old, self._tiling = self._tiling, self._empty(capacity)
        self._tiling.counters[VISITS] = old.counters[VISITS]
        loops.add_tiles(self._tiling, old.places[kept])
        np.take(old.cells, kept, axis=0, out=self._tiling.cells[1 : len(kept) + 1], mode="clip")
        self._queue(np.searchsorted(kept, old.queue[: old.counters[QUEUED]]) + 1)

    def _make_room(self) -> None:
        """Free the empty tiles that are neither awake nor beside a cell."""
        tiling, end = self._tiling, self.tiles + 1
        needed = np.full(end, self.start.rule.fills_empty_space)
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

    def edit(self, states: Mapping[Point, int]) -> bool:
        edits = [(x - self._x, y - self._y, state) for (x, y), state in states.items()]
        if any(max(abs(x), abs(y)) > ENDLESS for x, y, _ in edits):
            return False
        if self.lag:
            everything = np.arange(1, self.tiles + 1)
            now = TileBatch(self.places.copy(), self._cells_of(everything, self.lag))
            self.replace(everything[:0], [now])
            self.lag = 0
        rows, done = np.array(edits, np.int64).reshape(-1, 3), 0
        while (done := loops.set_cells(self._tiling, rows, done)) < len(rows):
            self._make_room()
        return True

    def parcel(self, tiles: Array) -> TileBatch:
        """A copy of some tiles."""
        return TileBatch(self._tiling.places[tiles], self._tiling.cells[tiles])

    def replace(self, emptied: Array, parcels: Sequence[TileBatch]) -> None:
        """Empty some tiles, and then copy in the parcels."""
        places = self._tiling.places[emptied[self._tiling.cells[emptied].any(axis=1)]]
        if parcels and len(places):  # what comes back the same can stay asleep
            arriving = np.concatenate([parcel.places for parcel in parcels])
            places = places[~np.isin(places.view("V16"), arriving.view("V16")).ravel()]
        nothing = TileBatch(places, np.zeros((len(places), self._words), self._tiling.cells.dtype))
        for places, cells in (nothing, *parcels):
            done = 0
            while (done := loops.replace(self._tiling, places, cells, done)) < len(places):
                self._make_room()

    def _cells_of(self, tiles: Array, lag: int) -> Array:
        if not lag:
            everything = len(tiles) == self.tiles
            return (
                self._tiling.cells[1 : self.tiles + 1] if everything else self._tiling.cells[tiles]
            )
        results = _aligned(len(tiles), self._words, self.grain.side)
        loops.look_ahead(self._tiling, self._kernel.address, lag, tiles, results)
        return results

    def count(self, tiles: Array, lag: int) -> int:
        """The population of some tiles, `lag` generations on."""
        words = leaves.occupied(
            self._cells_of(tiles, lag).reshape(-1, self._planes, self.grain.side)
        )
        return int(np.bitwise_count(words.view(np.uint64)).sum(dtype=np.int64))

    def squares(self, tiles: Array, lag: int) -> Squares:
        """Their cells, as leaves whose places count from the origin."""
        cells, room = self._cells_of(tiles, lag), len(tiles) * (self.grain.side // 32) ** 2 + 16
        while True:
            places, squares = np.zeros((room, 2), np.int64), leaves.blank(room, self._planes)
            if count := loops.to_leaves(
                self._tiling, tiles, cells, table_for(room), places, squares
            ):
                return places[1:count, 0], places[1:count, 1], squares[1:count]
            room *= 2

    def tiles_near(self, box: Box) -> Array:
        """The tiles that touch a box, and perhaps the next ones."""
        near = np.ones(self.tiles, bool)
        spans = (box.x - self._x, box.width), (box.y - self._y, box.height)
        for line, axis, (first, length) in zip(self.places.T, self._axes, spans, strict=True):
            low, high = (edge * axis.tiles // axis.span for edge in (first, first + length))
            near &= (line >= low - 1) & (line <= high + 1)
        return np.flatnonzero(near) + 1

    def population(self) -> int:
        return self.count(np.arange(1, self.tiles + 1), self.lag)

    def _pattern_of(self, tiles: Array) -> Pattern:
        self._results = self._results[:0].copy()  # its memory will do for the leaves
        return self.start.with_tree(
            Quadtree.from_leaves(*self.squares(tiles, self.lag), self._x, self._y)
        )

    def snapshot(self) -> Pattern:
        return self._pattern_of(np.arange(1, self.tiles + 1))

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        return self._pattern_of(self.tiles_near(box.widened(1 << zoom))).window(box, zoom)
