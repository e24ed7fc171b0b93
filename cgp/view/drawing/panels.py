"""The small rich renderables that go beside a picture."""

from collections import deque
from collections.abc import Sequence
from math import inf

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from cgp.network.monitor import Statistics
from cgp.support.progress import short
from cgp.view.drawing.palette import INKS, TASK_INKS

WIDTH = 32

_BARS = "▁▂▃▄▅▆▇█"


def sparkline(values: Sequence[float], width: int) -> str:
    """The latest values as bars, from the least of them to the most."""
    latest = [value for value in values if abs(value) < inf][-width:]
    low, high = min(latest, default=0), max(latest, default=0)
    return "".join(
        _BARS[int((value - low) * (len(_BARS) - 1) // (high - low or 1))] for value in latest
    )


class Trends:
    """The recent population, tasks, and messages a generation."""

    def __init__(self) -> None:
        self._series: dict[str, deque[int]] = {}
        self._last = Statistics()

    def record(self, population: int | None, statistics: Statistics) -> None:
        """Add a point; or for the same generation again, replace it."""
        passed = statistics.generation - self._last.generation
        values = {"population": population, "tasks": statistics.tasks or None}
        if statistics.tasks and (passed or "messages" not in self._series):
            values["messages"] = (
                (statistics.messages - self._last.messages) // passed if passed > 0 else 0
            )
        elif not statistics.tasks:
            values["messages"] = None
        for name, value in values.items():
            if value is None:
                self._series.pop(name, None)
                continue
            series = self._series.setdefault(name, deque(maxlen=WIDTH))
            if series and not passed:
                series.pop()
            series.append(value)
        self._last = statistics

    def __rich__(self) -> RenderableType:
        lines = []
        for (name, series), ink in zip(
            self._series.items(), (TASK_INKS[0], TASK_INKS[5], TASK_INKS[2]), strict=False
        ):
            figure = f"{name} {short(series[-1])}".ljust(17) + " "
            lines.append(
                Text.assemble(
                    figure, (sparkline(series, max(WIDTH - 2 - len(figure), 1)), INKS[ink].colour)
                )
            )
        return Group(*lines)


def totals(statistics: Statistics) -> Text:
    """What the server has done so far."""
    return Text(
        f"so far:\nspawned {short(statistics.spawned)}  reaped {short(statistics.reaped)}\n"
        f"wake-ups {short(statistics.wakeups)}  restarts {short(statistics.restarts)}"
    )


def legend(columns: int = 2) -> Table:
    """What the marks of the network view mean."""
    entries = [
        Text.assemble((INKS[ink].mark, INKS[ink].colour), " ", INKS[ink].meaning)
        for ink in TASK_INKS
    ]
    table = Table.grid(padding=(0, 1))
    for start in range(0, len(entries), columns):
        table.add_row(*entries[start : start + columns])
    return table
