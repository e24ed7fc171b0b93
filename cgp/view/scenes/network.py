"""The scene for a user's own network."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from math import cos, dist, pi, sin

import numpy as np
from rich.cells import cell_len
from rich.console import RenderableType
from rich.text import Text

from cgp.core.topology import Box, Point
from cgp.network.host import TaskInfo
from cgp.network.network import Network
from cgp.network.procedure import Address, State
from cgp.support.errors import CGPError, check_callable
from cgp.support.loading import load_object
from cgp.support.progress import short
from cgp.support.text import printable
from cgp.view.drawing import palette as inks
from cgp.view.drawing.frames import has_colour
from cgp.view.drawing.image import Sight, TaskMarks
from cgp.view.drawing.painting import paint
from cgp.view.scene import Action
from cgp.view.scenes.tasks import TaskScene, condition_of
from cgp.view.screen import Screen

Opener = Callable[[], AbstractAsyncContextManager[Network]]

_STATE_INKS = [
    inks.AGES + 4,
    inks.AGES,
    inks.DYING,
    inks.AGES + 2,
    inks.DYING + 2,
    inks.AGES + 3,
    inks.DYING + 1,
]
_MOST_LABELLED = 64
_MOST_WORDS_LISTED = 8


def _brief(value: object, longest: int = 14) -> str:
    text = printable(f"{value:.4g}" if isinstance(value, float) else str(value))
    text = "".join(
        character if cell_len(character) == 1 else "?" for character in text[: longest + 1]
    )
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _is_cell(address: Address) -> bool:
    return (
        isinstance(address, tuple)
        and len(address) == 2
        and all(type(part) is int for part in address)
    )


class GraphScene(TaskScene):
    """Addresses that are (x, y) pairs are drawn as cells, coloured by state. Others are set round
    a ring with their links, or in rows if there are many."""

    message_key = "Each is drawn by its recipient."

    def __init__(self, opener: Opener, title: str = "network") -> None:
        super().__init__()
        self.title = title
        self._opener = opener
        self._stack = AsyncExitStack()
        self._places: dict[Address, Point] = {}
        self._state_inks: dict[str, int] = {}
        self._on_a_ring = False

    @classmethod
    def load(cls, reference: str) -> "GraphScene":
        """From "file.py:NAME", a function of no arguments that returns `open_network(...)`."""
        opener = load_object(reference)
        if not callable(opener) or hasattr(opener, "__aenter__"):
            raise CGPError(f"{reference} should be a function that returns cgp.open_network(...).")
        check_callable(opener, reference)
        return cls(opener, reference.rpartition(":")[2])

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._stack:
            await self._open()
            addresses = [task.address for task in await self.host.tasks()]
            if len(addresses) <= _MOST_LABELLED and not all(map(_is_cell, addresses)):
                self._on_a_ring, radius = True, max(8, len(addresses))
                for index, address in enumerate(addresses):
                    angle = 2 * pi * index / len(addresses)
                    self._places[address] = round(radius * sin(angle)), round(-radius * cos(angle))
            yield

    async def _open(self) -> None:
        should = f"{self.title} should return cgp.open_network(...)"
        try:
            opened = self._opener()
        except Exception as error:
            raise CGPError(f"{should}, but it raised {type(error).__name__}: {error}") from error
        if not hasattr(opened, "__aenter__"):
            raise CGPError(f"{should}, not {_brief(opened, 40)}.")
        network = await self._stack.enter_async_context(opened)
        if not isinstance(network, Network):
            raise CGPError(
                f"{should}, but it opens a {type(network).__name__}. To watch a pattern, save it"
                " with cgp.save, and name that file."
            )
        self._network = self.host = network
        self.marks, self.phase, self.messages = TaskMarks(), None, ()

    @property
    def generation(self) -> int:
        return self._network.tick

    async def advance(self, generations: int) -> int:
        return await (
            self.advance_a_phase() if self.slowest_pace else self._network.advance(generations)
        )

    async def rewind(self, generation: int) -> None:
        if generation < 0:
            raise CGPError("This is the first generation.")
        self.leave_slow_mode()
        async with self._stack.pop_all():  # the old network, which is shown until the new one runs
            await self._open()

    def actions(self) -> list[Action]:
        async def reset() -> None:
            self.shell.pause()
            await self.rewind(0)

        return [*super().actions(), Action("r", "Reset", reset)]

    def _place_of(self, address: Address) -> Point:
        if _is_cell(address) and not self._on_a_ring:
            return address[0], address[1]
        return self._places.setdefault(address, (len(self._places) % 64, len(self._places) // 64))

    def place_at_cursor(self) -> Address:
        if not self._places:
            return self.cursor
        return min(self._places, key=lambda address: dist(self._places[address], self.cursor))

    def come_close(self) -> None:
        if not self._on_a_ring:
            super().come_close()

    async def extent(self) -> Box | None:
        places = [self._place_of(task.address) for task in await self.host.tasks()]
        if not places:
            return None
        xs, ys = zip(*places, strict=True)
        labels = 3 * self._on_a_ring
        return Box(
            min(xs) - labels, min(ys), max(xs) - min(xs) + 1 + 2 * labels, max(ys) - min(ys) + 1
        )

    def _ink_of(self, state: State) -> int:
        if len(self._state_inks) > 10_000:
            self._state_inks.clear()
        return self._state_inks.setdefault(
            repr(state), _STATE_INKS[len(self._state_inks) % len(_STATE_INKS)]
        )

    async def draw(self, columns: int, rows: int) -> Screen:
        states, tasks = await self._network.snapshot(), await self.host.tasks(said=self._on_a_ring)
        marks = self.marks.inks_of(tasks, self.generation, lambda task: task.address in states)
        camera, box = self.camera, self.camera.box(columns, rows)

        def spot(address: Address) -> Box:
            return camera.characters_of(Box(*self._place_of(address), 1, 1), box)

        if self._on_a_ring:
            return self._draw_ring(Screen(columns, rows), tasks, marks, spot)
        cells = np.zeros((box.height >> camera.zoom, box.width >> camera.zoom), np.uint8)
        shown = (marks if self.network else {}) | {
            address: self._ink_of(state) for address, state in states.items()
        }
        for address, ink in (shown | dict.fromkeys(self.marks.restarted, inks.RESTARTED)).items():
            x, y = self._place_of(address)
            if 0 <= x - box.x < box.width and 0 <= y - box.y < box.height:
                cells[y - box.y >> camera.zoom, x - box.x >> camera.zoom] = ink
        self.sight = Sight(box, camera.zoom, cells)
        screen = paint(self.sight, camera, columns, rows, has_colour())
        for message in self.messages:
            target, (x, y), (x0, y0) = (
                spot(message.to),
                self._place_of(message.to),
                self._place_of(message.address),
            )
            dx, dy = (x0 > x) - (x0 < x), (y0 > y) - (y0 < y)
            if target.height > 2:
                screen.write_over(
                    target.x + 2 * (dx + 1),
                    target.y + dy + 1,
                    _brief(message.word)[:1] or " ",
                    inks.TEXT,
                )
        return screen

    def _draw_ring(
        self,
        screen: Screen,
        tasks: list[TaskInfo],
        marks: dict[Address, int],
        spot: Callable[[Address], Box],
    ) -> Screen:
        def along(sender: Address, listener: Address, share: float) -> tuple[int, int]:
            start, end = spot(sender), spot(listener)
            return round(start.x + (end.x - start.x) * share), round(
                start.y + (end.y - start.y) * share
            )

        for task in tasks:
            for listener, _, _ in task.said:
                for step in range(1, 40):
                    screen.write(*along(task.address, listener, step / 40), "·", inks.LINGERING)
        for message in self.messages:
            screen.write(
                *along(message.address, message.to, 0.6), f"»{_brief(message.word, 8)}", inks.BORDER
            )
        for task in tasks:
            ink, label = marks[task.address], f"{_brief(task.address, 10)}: {_brief(task.state)}"
            column, row = spot(task.address)[:2]
            screen.write(column - len(label) // 2 - 1, row, f"{inks.INKS[ink].mark} {label} ", ink)
        return screen

    async def status(self) -> list[str]:
        statistics = self.host.statistics()
        self.trends.record(None, statistics)
        return [*filter(None, [self.phase]), f"{short(statistics.tasks)} tasks"]

    async def inspector(self, task: TaskInfo) -> RenderableType:
        change = f" → {_brief(task.decision)}" if task.decision != task.state else ""
        heard = ", ".join(map(_brief, task.heard[:_MOST_WORDS_LISTED]))
        said = [
            f"  to {_brief(to, 10)}: {_brief(word)}"
            for to, _, word in task.said[:_MOST_WORDS_LISTED]
        ]
        return Text(
            "\n".join(
                [
                    f"{_brief(task.state, 28)}{change}, {condition_of(task)}",
                    f"heard {heard}",
                    "said",
                    *said,
                ]
            )
        )
