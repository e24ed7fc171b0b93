"""The `hashlife` engine itself: turns a number of generations into strides of the recursion.

A stride replaces the root by its result, which is only its middle. So before each stride the root
is wrapped in empty space, until the pattern cannot grow out of that middle in the time.
"""

from collections.abc import Mapping
from time import perf_counter

from cgp.compile.kernels import leaf_kernel
from cgp.core.leaves import SIDE, planes_for
from cgp.core.pattern import Pattern
from cgp.core.quadtree import MAX_DEPTH
from cgp.core.topology import Point
from cgp.engines.base import Engine
from cgp.engines.hashlife.node_pool import NodePool
from cgp.engines.hashlife.recursion import full_speed_power, work
from cgp.engines.hashlife.unique_squares import DEPTH, EMPTY, LAST_RESULT, NE, NW, QUARTERS, SE, SW
from cgp.support.errors import LimitError
from cgp.support.units import bytes_of

MEMORY = "2G"

_FIRST_STRIDE = 256
_TURNS_BETWEEN_CLOCKS = 2000

# An edit rebuilds a path from the root for each cell. Beyond these, a new engine is quicker.
_MOST_EDITS = 1000
_FURTHEST_EDIT = (1 << 64) - 1

_OPPOSITE = {NW: SE, NE: SW, SW: NE, SE: NW}


class Hashlife(Engine):
    """Runs a rule of range 1 on the infinite plane, in strides that are powers of two.

    After the first few, each stride is at most as long as all before it together. So a long run
    shows its progress, and what is cancelled is at most half of the work. Until a stride is
    complete, the cells stay as they were before it.

    Args:
        memory: The limit on its tables, such as "500M", or a number of megabytes.

    Attributes:
        stride: How many generations the unfinished stride has, or 0 if there is none.

    Raises:
        CGPError: `memory` is not a size.
        LimitError: The pattern does not fit in the memory, or is too wide. `advance` and `edit`
            raise it too.
    """

    def __init__(self, pattern: Pattern, *, memory: int | str = MEMORY) -> None:
        super().__init__(pattern)
        self.stride = 0
        self.pool = NodePool(planes_for(pattern.rule.states - 1), bytes_of(memory))
        self._kernel = leaf_kernel(pattern.rule)
        self._height = self.pool.load(pattern.tree)  # of the root
        self._x, self._y = pattern.tree.x, pattern.tree.y  # the root's corner
        self._generations_so_far = 0
        self._snapshot: Pattern | None = pattern  # kept until the cells change

    def advance(self, generations: int) -> int:
        deadline, pool, done = perf_counter() + self.slice_seconds, self.pool, 0
        while done < generations:
            if pool.root == EMPTY:
                return generations
            if not 0 < self.stride <= generations - done:
                longest = max(self._generations_so_far, _FIRST_STRIDE)
                self._begin_stride(_power_within(min(generations - done, longest)))
            pool.reserve()
            power = _power_within(self.stride)
            if work(pool.arrays, self._kernel.address, pool.root, power, _TURNS_BETWEEN_CLOCKS):
                self._take_root(int(pool.arrays.counters[LAST_RESULT]), self._height - 1)
                done += self.stride
                self._generations_so_far += self.stride
                self.stride, self._snapshot = 0, None
            if perf_counter() > deadline:
                break
        return done

    def _begin_stride(self, power: int) -> None:
        """Widen the root until nothing can leave its middle in 2^power generations."""
        self._abandon_stride()
        while (
            self._height < 2 or full_speed_power(self._height) < power or self._has_cells_in_rim()
        ):
            self._widen()
        # The cells are in the middle half, and cannot spread beyond this root in the time. So once
        # more makes this root the middle, which is all that the result will have.
        self._widen()
        self.stride = 1 << power

    def _abandon_stride(self) -> None:
        """The results that it has found so far are still remembered."""
        self.stride = self.pool.arrays.counters[DEPTH] = 0

    def _has_cells_in_rim(self) -> bool:
        """Return whether any of the root's sixteen pieces has cells, but the four in the middle."""
        return any(
            piece != EMPTY and position != _OPPOSITE[corner]
            for corner, quarter in enumerate(self.pool.quarters(self.pool.root))
            for position, piece in enumerate(self.pool.quarters(quarter))
        )

    def _widen(self) -> None:
        """Put the root in the middle of an empty square of twice its side."""
        if self._height == MAX_DEPTH:
            raise LimitError(f"The 'hashlife' engine reaches 2^{MAX_DEPTH} cells, and no further.")
        self.pool.reserve(nodes=QUARTERS + 1)
        nw, ne, sw, se = self.pool.quarters(self.pool.root)
        pieces = [
            [EMPTY, EMPTY, EMPTY, nw],
            [EMPTY, EMPTY, ne, EMPTY],
            [EMPTY, sw, EMPTY, EMPTY],
            [se, EMPTY, EMPTY, EMPTY],
        ]
        quarters = self.pool.join(pieces, self._height)
        [root] = self.pool.join([quarters.tolist()], self._height + 1).tolist()
        self._take_root(root, self._height + 1)

    def _take_root(self, root: int, height: int) -> None:
        """Replace the root by a larger or a smaller one that has the same centre."""
        inward = ((SIDE << self._height) - (SIDE << height)) // 2
        self.pool.root, self._height = root, height
        self._x, self._y = self._x + inward, self._y + inward

    def edit(self, states: Mapping[Point, int]) -> bool:
        """Set a few cells in place, since a new engine would have forgotten every result."""
        is_far = (abs(position) > _FURTHEST_EDIT for cell in states for position in cell)
        if len(states) > _MOST_EDITS or any(is_far):
            return False
        self._abandon_stride()
        self._snapshot = None
        for (x, y), state in states.items():
            while not self._root_holds(x, y):
                self._widen()
            self.pool.set_cell(self._height, x - self._x, y - self._y, state)
        return True

    def _root_holds(self, x: int, y: int) -> bool:
        side = SIDE << self._height
        return 0 <= x - self._x < side and 0 <= y - self._y < side

    def snapshot(self) -> Pattern:
        if self._snapshot is None:
            self._snapshot = self.start.with_tree(self.pool.tree(self._height, self._x, self._y))
        return self._snapshot


def _power_within(generations: int) -> int:
    """Return the exponent of the greatest power of two that is no more than this."""
    return generations.bit_length() - 1
