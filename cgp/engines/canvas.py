"""The world as one array of states, for the engines that step all of it at once."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import chain, product
from typing import Any

import numpy as np

from cgp.core import raster
from cgp.core.leaves import Integers, States
from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Point, Topology
from cgp.engines.base import Engine
from cgp.support.errors import LimitError

MAX_AREA = 1 << 29


def area_of(pattern: Pattern) -> int:
    """How many cells a canvas for the pattern would have."""
    _, _, width, height = _frame(pattern)
    return width * height


def _frame(pattern: Pattern) -> Box:
    """The grid along a finite side, and the bounding box along an infinite one."""
    grid, cells = pattern.topology.box, pattern.bbox or Box(0, 0, 1, 1)
    across, down = grid if grid.width else cells, grid if grid.height else cells
    return Box(across.x, down.y, across.width, down.height)


@lru_cache(maxsize=8)
def ghosts(grid: Topology, margin: int) -> Integers:
    """For each place within `margin` of a finite grid that shows one of its cells: the place's x
    and y, then the cell's. All count from the corner of the margin."""
    left, top, width, height = grid.box
    xs, ys = range(left - margin, left + width + margin), range(top - margin, top + height + margin)
    ring = chain(
        product(xs, [*ys[:margin], *ys[-margin:]]),
        product([*xs[:margin], *xs[-margin:]], ys[margin:-margin]),
    )
    pairs = [(*place, *cell) for place in ring if (cell := grid.wrap(place))]
    found: Integers = np.array(pairs, np.int64).reshape(-1, 4) - [xs[0], ys[0]] * 2
    return found


class Canvas(Engine):
    """Holds `states`, whose first cell is at (x, y). It grows and shrinks along infinite sides."""

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        self.x, self.y, width, height = frame = _frame(pattern)
        _check_area(width * height)
        self.states = pattern.to_array(frame)

    def surrounded(self, margin: int, spread: int) -> States:
        """The states inside a margin of what lies beyond them; along an infinite side, with
        room to spread as well."""
        grid = self.start.topology
        height, width = self.states.shape
        left, top = margin + spread * (not grid.width), margin + spread * (not grid.height)
        _check_area((width + 2 * left) * (height + 2 * top))
        whole = np.zeros((height + 2 * top, width + 2 * left), np.uint8)
        whole[top : top + height, left : left + width] = self.states
        if not grid.rectangular:
            to_x, to_y, from_x, from_y = ghosts(grid, margin).T
            whole[to_y, to_x] = whole[from_y, from_x]
        elif grid.kind == "torus":
            for lines, size in ((whole, grid.height), (whole.T, grid.width)):
                if size:
                    beyond = np.r_[-margin:0, size : size + margin]
                    lines[beyond + margin] = lines[beyond % size + margin]
        return whole

    def keep(self, inside: States, spread: int) -> None:
        """Take the next states: those of `surrounded`, without its margin."""
        grid = self.start.topology
        if not grid.width:
            first, last = _extent(inside.any(axis=0))
            inside, self.x = inside[:, first:last], self.x - spread + first
        if not grid.height:
            first, last = _extent(inside.any(axis=1))
            inside, self.y = inside[first:last], self.y - spread + first
        self.states = inside

    @property
    def is_over(self) -> bool:
        """Whether it is empty for good."""
        return not (self.states.any() or self.start.rule.fills_empty_space)

    def edit(self, states: Mapping[Point, int]) -> bool:
        height, width = self.states.shape
        if not all(0 <= x - self.x < width and 0 <= y - self.y < height for x, y in states):
            return False
        for (x, y), state in states.items():
            self.states[y - self.y, x - self.x] = state
        return True

    def population(self) -> int:
        return int(np.count_nonzero(self.states))

    def snapshot(self) -> Pattern:
        return self.start.with_tree(raster.from_array(self.states, self.x, self.y))


def _extent(filled: Any) -> tuple[int, int]:
    return (
        (int(filled.argmax()), len(filled) - int(filled[::-1].argmax())) if filled.any() else (0, 1)
    )


def _check_area(cells: int) -> None:
    if cells > MAX_AREA:
        raise LimitError(
            f"This engine holds the world in one array of at most {MAX_AREA:,} cells, and it needs"
            f" {cells:,}. The 'cells' and 'set' engines hold only what is alive."
        )
