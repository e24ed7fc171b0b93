"""The inside of a cell's or a tile's task."""

from collections.abc import Sequence

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from cgp.core.leaves import States
from cgp.core.topology import Box, Point
from cgp.engines.tasks.tiles import TileLayout
from cgp.network.host import TaskInfo
from cgp.network.wiring import MOORE
from cgp.view.scenes.tasks import condition_of
from cgp.world.world import World

_COMPASS = ("NW", "N", "NE", "W", "E", "SW", "S", "SE")
_LARGEST_DRAWN = 8


def _state_name(state: int) -> str:
    return ("dead", "alive")[state] if state < 2 else f"dying ({state})"


def _dots(cells: Sequence[int]) -> str:
    return "".join("●" if cell == 1 else "◌" if cell else "·" for cell in cells)


def _compass(words: dict[Point, int]) -> Text:
    rows = (
        " ".join(_dots([words[dx, dy]]) if (dx, dy) in words else " " for dx in (-1, 0, 1))
        for dy in (-1, 0, 1)
    )
    return Text("\n".join(rows))


def inspect_cell(task: TaskInfo, offsets: Sequence[Point]) -> RenderableType:
    """Its state, and the last word from and to each neighbour."""
    change = f" → {_state_name(task.decision)}" if task.decision != task.state else ""
    head = Text(f"{_state_name(task.state)}{change}, {condition_of(task)}")
    count = Text(f"{sum(task.heard)} of {len(task.heard)} neighbours alive")
    if len(offsets) > len(MOORE):
        return Group(head, count)
    heard = dict(zip(offsets, task.heard, strict=True))
    said = {(-offsets[port][0], -offsets[port][1]): word for _, port, word in task.said}
    table = Table.grid(padding=(0, 1))
    table.add_row("heard", _compass(heard), "  said", _compass(said) if said else "nothing\nyet")
    return Group(head, count, table)


async def inspect_tile(task: TaskInfo, world: World, cursor: Point, depth: int) -> RenderableType:
    """Its eight inputs and four parts; or those of the part under the cursor, `depth` levels in."""
    layout = world.layout
    assert isinstance(layout, TileLayout)
    level = layout.level - depth % (layout.level + 1)
    side = 1 << level
    x, y = (
        corner + (place - corner) // side * side
        for corner, place in zip(task.address, cursor, strict=True)
    )
    around = await world.window(Box(x - 1, y - 1, side + 2, side + 2))
    if level == layout.level:
        head = f"level {level} tile, {condition_of(task)}"
        strips = [layout.strip(task.address, port, word) for port, word in enumerate(task.heard)]
    else:
        head = f"its level {level} part at ({x}, {y})"
        ends = {-1: slice(0, 1), 0: slice(1, -1), 1: slice(-1, None)}
        strips = [(around[ends[dy], ends[dx]] == 1).ravel().tolist() for dx, dy in MOORE]
    body = (
        _opened(around[1:-1, 1:-1], strips)
        if side <= _LARGEST_DRAWN
        else _counted(around[1:-1, 1:-1], strips)
    )
    return Group(
        Text(head),
        body,
        Text("i opens the part at the cursor" if level else "i goes back to the tile", "dim"),
    )


def _opened(cells: States, strips: list[list[int]]) -> Text:
    """The cells in four boxes, with the input strips round them."""
    side = len(cells)
    nw, north, ne, west, east, sw, south, se = (
        _dots(strip).ljust(len(strip) if i in (0, 2, 5, 7) else side)
        for i, strip in enumerate(strips)
    )
    half = max(side // 2, 1)

    def parted(dots: str, divider: str) -> str:
        return divider.join(" ".join(dots[start : start + half]) for start in range(0, side, half))

    def rule(ends: str) -> str:
        return f" {ends[0]}{ends[1].join(['─' * (2 * half - 1)] * (side // half))}{ends[2]}"

    lines = [f"{nw} {parted(north, ' ')} {ne}", rule("┌┬┐")]
    for y, row in enumerate(cells.tolist()):
        lines += [rule("├┼┤")] * (y == half) + [f"{west[y]}│{parted(_dots(row), '│')}│{east[y]}"]
    return Text("\n".join([*lines, rule("└┴┘"), f"{sw} {parted(south, ' ')} {se}"]))


def _counted(cells: States, strips: list[list[int]]) -> Text:
    """For a composite too large to draw, how many cells are alive in each part and input."""
    half = len(cells) // 2
    nw, ne, sw, se = np.count_nonzero(cells.reshape(2, half, 2, half), axis=(1, 3)).ravel().tolist()
    inputs = "  ".join(f"{way} {sum(strip)}" for way, strip in zip(_COMPASS, strips, strict=True))
    return Text(
        f"live in its parts:\n{nw:7} │{ne:7}\n{sw:7} │{se:7}\nlive in its inputs:\n{inputs}"
    )
