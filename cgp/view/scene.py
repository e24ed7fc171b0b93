"""What the interactive shell needs of the thing that it shows: frames, and some actions."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, NamedTuple, Protocol, TypeVar

from rich.console import RenderableType

from cgp.core.topology import Box, Point
from cgp.view.camera import Camera
from cgp.view.drawing.image import Sight
from cgp.view.screen import Screen

T = TypeVar("T")


class Action(NamedTuple):
    """Something that a key does. `keys` are characters, or Textual's names, with spaces between.

    An action that is a coroutine takes its turn after those before it; a plain one acts at once.
    One with a `label` is in the footer.
    """

    keys: str
    help: str
    run: Callable[[], Awaitable[object] | None]
    label: str = ""


class Shell(Protocol):
    """What a scene can ask of the shell."""

    @property
    def board_size(self) -> tuple[int, int]:
        """The columns and rows of the picture."""

    def say(self, message: str) -> None:
        """Put a message in the status line."""

    def play(self) -> None:
        """Start playing."""

    def pause(self) -> None:
        """Stop playing."""

    def go_to(self, generation: int) -> None:
        """Run on to a generation, and stop there."""

    def leave(self) -> None:
        """Quit, after asking about unsaved edits."""

    def redraw(self) -> None:
        """Ask for a new frame."""

    async def ask(
        self, question: str, default: str = "", choices: Sequence[str] = (), above: str = ""
    ) -> str | None:
        """A line of text; None if the user gives none. `choices` are listed and completed, and
        `above` is a transcript."""

    async def choose(self, title: str, options: Sequence[str], first: int = 0) -> int | None:
        """The number of one option; None if the user picks none."""

    async def confirm(self, question: str) -> bool:
        """Yes or no."""


class Scene(ABC):
    """The shell supplies pacing, panning, zooming, the cursor, help, export and quitting."""

    shell: Shell
    title = ""
    unsaved = False
    following = False
    mouse = "Click or drag to draw; right-drag to pan; wheel to zoom"
    sight: Sight | None = None  # what was last drawn, for export
    stride = 1  # the generations in a frame, while it plays
    rate = 1  # multiplies the step, while it plays
    slowest_pace = 0.0  # the least seconds between two calls of `advance`

    def __init__(self) -> None:
        self.camera = Camera()
        self.cursor: Point = (0, 0)
        self._busy = asyncio.Lock()

    async def _on_a_thread(self, job: Callable[[], T]) -> T:
        """For blocking work, one job at a time, so that keys are still answered."""
        async with self._busy:
            return await asyncio.to_thread(job)

    @abstractmethod
    def running(self) -> AbstractAsyncContextManager[Any]:
        """The lifetime of whatever is behind the scene."""

    @property
    @abstractmethod
    def generation(self) -> int:
        """How far it has run."""

    @abstractmethod
    async def advance(self, generations: int) -> int:
        """Run for a short slice of time, and return how many generations were completed."""

    @abstractmethod
    async def rewind(self, generation: int) -> None:
        """Go back to this generation or an earlier one. The shell runs forward from there."""

    @abstractmethod
    async def extent(self) -> Box | None:
        """The box round all that there is to see."""

    @abstractmethod
    async def draw(self, columns: int, rows: int) -> Screen:
        """The picture."""

    @abstractmethod
    async def status(self) -> list[str]:
        """Short phrases for the status line, the most important first."""

    async def panel(self) -> list[tuple[str, RenderableType]]:
        """The sections of the side panel, each after its title."""
        return []

    def actions(self) -> list[Action]:
        """The scene's own keys. They take the place of common ones."""
        return []

    def interrupt(self) -> None:  # noqa: B027 (optional)
        """Break off a step at once, because the user is leaving."""

    async def may_discard(self) -> bool:
        """Ask before dropping unsaved edits."""
        return not self.unsaved or await self.shell.confirm("Drop the edits that are not saved?")

    async def first_view(self) -> None:
        """Point the camera, once the size of the picture is known."""
        self.camera.fit(await self.extent(), *self.shell.board_size, closest=-1)
        self.cursor = self.camera.x, self.camera.y

    async def press(self, cell: Point, continuing: bool) -> None:  # noqa: B027 (optional)
        """A click or Enter on a cell; or the next cell of a stroke."""

    async def paste(self, text: str) -> None:  # noqa: B027 (optional)
        """Text from the clipboard."""
