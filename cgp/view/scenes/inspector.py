"""The panel's section for the task under the cursor: its state, and what it has heard and said."""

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
from cgp.view.drawing.image import ALIVE, FIRST_DYING_STATE
from cgp.world.world import World

_COMPASS = ("NW", "N", "NE", "W", "E", "SW", "S", "SE")  # the order of a tile's ports
_LARGEST_DRAWN = 8  # the side of a tile that fits in the panel


def condition_of(task: TaskInfo) -> str:
    """Say in a word whether a task is awake, lingering or asleep."""
    if task.due:
        return "awake"
    return "lingering" if task.idle else "asleep"


def _state_name(state: int) -> str:
    if state >= FIRST_DYING_STATE:
        return f"dying ({state})"
    return "alive" if state == ALIVE else "dead"


def _dots(cells: Sequence[int]) -> str:
    return "".join("●" if cell == ALIVE else "◌" if cell else "·" for cell in cells)


def _compass(words: dict[Point, int]) -> Text:
    """Three rows of dots, with each word on the side of its neighbour."""
    rows = (
        " ".join(_dots([words[dx, dy]]) if (dx, dy) in words else " " for dx in (-1, 0, 1))
        for dy in (-1, 0, 1)
    )
    return Text("\n".join(rows))


def inspect_cell(task: TaskInfo, offsets: Sequence[Point]) -> RenderableType:
    """Describe a cell's state, and the last word from and to each neighbour at these offsets."""
    change = f" → {_state_name(task.decision)}" if task.decision != task.state else ""
    head = Text(f"{_state_name(task.state)}{change}, {condition_of(task)}")
    count = Text(f"{sum(task.heard)} of {len(task.heard)} neighbours alive")
    if len(offsets) > len(MOORE):
        return Group(head, count)
    heard = dict(zip(offsets, task.heard, strict=True))
    said = {}
    for _, port, word in task.said:
        dx, dy = offsets[port]  # from the listener to this cell
        said[-dx, -dy] = word
    table = Table.grid(padding=(0, 1))
    table.add_row("heard", _compass(heard), "  said", _compass(said) if said else "nothing\nyet")
    return Group(head, count, table)


async def inspect_tile(task: TaskInfo, world: World, cursor: Point, depth: int) -> RenderableType:
    """Describe a tile's eight inputs and four parts.

    With a `depth`, describe instead the part under the cursor, so many levels in. A depth beyond
    a single cell starts again from the whole tile.
    """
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
        # A part has no task and so no mailbox. Its inputs are the cells round it.
        ends = {-1: slice(0, 1), 0: slice(1, -1), 1: slice(-1, None)}
        strips = [(around[ends[dy], ends[dx]] == ALIVE).ravel().tolist() for dx, dy in MOORE]
    cells = around[1:-1, 1:-1].astype(np.uint8)
    body = _draw_parts(cells, strips) if side <= _LARGEST_DRAWN else _count_parts(cells, strips)
    return Group(
        Text(head),
        body,
        Text("i opens the part at the cursor" if level else "i goes back to the tile", "dim"),
    )


def _draw_parts(cells: States, strips: list[list[int]]) -> Text:
    """The cells in four boxes, with the input strips round them."""
    side = len(cells)
    nw, north, ne, west, east, sw, south, se = (
        _dots(strip).ljust(len(strip) if dx and dy else side)  # a corner is one cell
        for (dx, dy), strip in zip(MOORE, strips, strict=True)
    )
    half = max(side // 2, 1)

    def parted(dots: str, divider: str) -> str:
        return divider.join(" ".join(dots[start : start + half]) for start in range(0, side, half))

    def border(joints: str) -> str:
        left, middle, right = list(joints)
        return f" {left}{middle.join(['─' * (2 * half - 1)] * (side // half))}{right}"

    lines = [f"{nw} {parted(north, ' ')} {ne}", border("┌┬┐")]
    for y, row in enumerate(cells.tolist()):
        if y == half:
            lines.append(border("├┼┤"))
        lines.append(f"{west[y]}│{parted(_dots(row), '│')}│{east[y]}")
    return Text("\n".join([*lines, border("└┴┘"), f"{sw} {parted(south, ' ')} {se}"]))


def _count_parts(cells: States, strips: list[list[int]]) -> Text:
    """For a composite too large to draw, how many cells are alive in each part and input."""
    half = len(cells) // 2
    nw, ne, sw, se = np.count_nonzero(cells.reshape(2, half, 2, half), axis=(1, 3)).ravel().tolist()
    inputs = "  ".join(f"{way} {sum(strip)}" for way, strip in zip(_COMPASS, strips, strict=True))
    return Text(
        f"live in its parts:\n{nw:7} │{ne:7}\n{sw:7} │{se:7}\nlive in its inputs:\n{inputs}"
    )
