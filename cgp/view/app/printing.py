"""A scene without a terminal: a few frames, one after another."""

import asyncio
import sys
from shutil import get_terminal_size

from rich.console import Console
from rich.text import Text

from cgp.support.progress import short
from cgp.support.text import printable
from cgp.view.scene import Scene


class _Unattended:
    """A shell with no one at it."""

    board_size = (get_terminal_size().columns, 18)

    def say(self, message: str) -> None:
        print(printable(message), file=sys.stderr)

    def play(self) -> None:
        pass

    def pause(self) -> None:
        pass

    def go_to(self, generation: int) -> None:
        pass

    def leave(self) -> None:
        pass

    def redraw(self) -> None:
        pass

    async def ask(self, *_: object, **__: object) -> None:
        return None

    async def choose(self, *_: object, **__: object) -> None:
        return None

    async def confirm(self, question: str) -> bool:
        return False


async def print_frames(scene: Scene, frames: int) -> None:
    """Print so many generations, each with its status line, and then the last one's panel."""
    console, scene.shell = Console(), _Unattended()
    async with scene.running():
        await scene.first_view()
        for frame in range(frames):
            while frame and not await _advance(scene):
                pass
            console.print(await scene.draw(*scene.shell.board_size))
            console.print(
                Text(" · ".join([f"generation {short(scene.generation)}", *await scene.status()]))
            )
        for _, section in (await scene.panel())[:2]:
            console.print(section)


async def _advance(scene: Scene) -> int:
    """One generation. Ctrl-C cancels this, and should not have to wait for that to end."""
    step = asyncio.ensure_future(scene.advance(1))
    try:
        return await asyncio.shield(step)
    except asyncio.CancelledError:
        step.cancel()
        scene.interrupt()
        raise
