"""The `hashlife` engine: composites of every level, memoised over space and time."""

from collections.abc import Mapping
from time import perf_counter

from cgp.compile.kernels import leaf_kernel
from cgp.core.leaves import SIDE, planes_for
from cgp.core.pattern import Pattern
from cgp.core.quadtree import MAX_DEPTH
from cgp.core.topology import Point
from cgp.engines.base import Engine
from cgp.engines.hashlife import recursion as loops
from cgp.engines.hashlife.node_pool import NodePool
from cgp.engines.hashlife.recursion import ANSWER, DEPTH
from cgp.support.errors import LimitError
from cgp.support.units import bytes_of

MEMORY = "2G"

_FIRST_STRIDE = 256
_MOST_EDITS = 1000
_TURNS_BETWEEN_CLOCKS = 2000


class Hashlife(Engine):
    """Takes strides that are powers of two. Each is at most as long as all before it together, so
    that a long run shows its progress, and what is cancelled is at most half of the work."""

    def __init__(self, pattern: Pattern, *, memory: int | str = MEMORY) -> None:
        super().__init__(pattern)
        self.stride = 0  # the one in hand, if any
        self.store = NodePool(planes_for(pattern.rule.states - 1), bytes_of(memory))
        self._kernel = leaf_kernel(pattern.rule)
        self._height = self.store.load(pattern.tree)
        self._x, self._y = pattern.tree.x, pattern.tree.y
        self._age = 0
        self._snapshot: Pattern | None = pattern

    def advance(self, generations: int) -> int:
        deadline, store, done = perf_counter() + self.slice_seconds, self.store, 0
        while done < generations:
            if not store.root:
                return generations
            if not 0 < self.stride <= generations - done:
                self._begin(min(generations - done, max(self._age, _FIRST_STRIDE)).bit_length() - 1)
            store.reserve()
            power = self.stride.bit_length() - 1
            if loops.work(
                store.memo, self._kernel.address, store.root, power, _TURNS_BETWEEN_CLOCKS
            ):
                self._become(int(store.memo.counters[ANSWER]), self._height - 1)
                done, self._age = done + self.stride, self._age + self.stride
                self.stride, self._snapshot = 0, None
            if perf_counter() > deadline:
                break
        return done

    def _begin(self, power: int) -> None:
        """Widen the root until nothing can leave its middle, the result, within the stride."""
        self.store.memo.counters[DEPTH] = 0
        while self._height < max(power - 3, 2) or not self._has_empty_rim():
            self._widen()
        self._widen()
        self.stride = 1 << power

    def _has_empty_rim(self) -> bool:
        quarters = map(self.store.quarters, self.store.quarters(self.store.root))
        return all(sum(parts) == parts[3 - corner] for corner, parts in enumerate(quarters))

    def _widen(self) -> None:
        if self._height == MAX_DEPTH:
            raise LimitError(f"The 'hashlife' engine reaches 2^{MAX_DEPTH} cells, and no further.")
        self.store.reserve(5)
        nw, ne, sw, se = self.store.quarters(self.store.root)
        inner = [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]]
        quarters = self.store.join(inner, self._height)
        self._become(int(self.store.join(quarters[None], self._height + 1)[0]), self._height + 1)

    def _become(self, root: int, height: int) -> None:
        """Take a root with the same centre."""
        inward = ((SIDE << self._height) - (SIDE << height)) // 2
        self.store.root, self._height = root, height
        self._x, self._y = self._x + inward, self._y + inward

    def edit(self, states: Mapping[Point, int]) -> bool:
        """In place, since a new engine would have forgotten every result."""
        if len(states) > _MOST_EDITS or any(abs(n) >> 64 for cell in states for n in cell):
            return False
        self.stride, self._snapshot = 0, None
        self.store.memo.counters[DEPTH] = 0
        for (x, y), state in states.items():
            while not all(0 <= n < SIDE << self._height for n in (x - self._x, y - self._y)):
                self._widen()
            self.store.set_cell(self._height, x - self._x, y - self._y, state)
        return True

    def snapshot(self) -> Pattern:
        if self._snapshot is None:
            self._snapshot = self.start.with_tree(self.store.tree(self._height, self._x, self._y))
        return self._snapshot
