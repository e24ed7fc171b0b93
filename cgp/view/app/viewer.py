"""The interactive shell: Textual hosts a scene's frames, and brings it the keys and the mouse.

Three tasks run side by side, so that none waits for a long step: the pacer steps, the painter
draws, and the clerk carries out the actions that have to reach the server, in the order given.
"""

import asyncio
import gc
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from inspect import iscoroutinefunction
from time import perf_counter
from typing import Any, ClassVar

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import Static

from cgp.core.topology import Box, Point
from cgp.support.errors import CGPError
from cgp.support.progress import short
from cgp.support.text import printable
from cgp.view.app import dialogs
from cgp.view.app.board import Board
from cgp.view.app.controls import Controls
from cgp.view.app.pacer import Pacer
from cgp.view.drawing import palette as inks
from cgp.view.drawing import panels
from cgp.view.scene import Action, Scene

_FRAME_SECONDS = 1 / 60
_PANEL_SECONDS = 0.15
_MESSAGE_SECONDS = 6
_NARROWEST_WITH_PANEL = 70
_ACCENT = inks.INKS[inks.SPAWNED].colour


class Viewer(App[int]):
    """Shows a scene that is already running. Its result is the exit status."""

    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "interrupt", priority=True)]
    CSS = f"""
    Screen {{ overflow: hidden; }}
    Horizontal, Board {{ width: 1fr; height: 1fr; }}
    #panel {{ width: {panels.WIDTH}; height: 1fr; padding-left: 1; border-left: solid #6b6f78; }}
    #status, #keys {{ height: 1; }}
    {dialogs.STYLE}
    """

    def __init__(self, scene: Scene, playing: bool = True) -> None:
        super().__init__(ansi_color=True)
        self.scene, scene.shell = scene, self
        self.pacer = Pacer(scene)
        self.pacer.playing = playing
        self.failure: Exception | None = None
        self.frames = 0
        self.board = Board(scene, self._press, self.redraw)
        self._controls = Controls(scene, self.pacer, self._press)
        own = scene.actions()
        taken = {key for action in own for key in action.keys.split()}
        self._actions = [
            *(each for each in self._controls.actions() if taken.isdisjoint(each.keys.split())),
            *own,
            Action("I", "Show or hide the side panel", self._toggle_panel),
            Action("?", "This page", self._help, "help"),
            Action("q", "Quit", self.leave, "quit"),
        ]
        self._by_key = {key: action for action in self._actions for key in action.keys.split()}
        self._errands: asyncio.Queue[Callable[[], Any]] = asyncio.Queue()
        self._stale = asyncio.Event()
        self._turn, self._drawing = asyncio.Lock(), asyncio.Lock()
        self._phrases: list[str] = []
        self._panel, self._status, self._keys = (
            Static(id=name) for name in ("panel", "status", "keys")
        )
        self._panel_wanted = True
        self._panel_due = self._message_until = 0.0
        self._message = self.status_line = ""

    def compose(self) -> ComposeResult:
        yield Horizontal(self.board, self._panel)
        yield self._status
        yield self._keys

    def on_mount(self) -> None:
        self._arrange(self.size.width)
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        self._errands.put_nowait(self.scene.first_view)
        for job in (
            self._serve,
            self._paint,
            partial(self.pacer.run, self._turn, self._drawing, self._stale.set),
        ):
            self.run_worker(self._keep_going(job))

    async def _keep_going(self, job: Callable[[], Awaitable[None]]) -> None:
        """A user's error is shown, and loses nothing. Any other ends the app, to be raised again
        once the terminal is restored."""
        while True:
            try:
                await job()
            except CGPError as error:
                self.pacer.pause()
                self.say(str(error), seconds=60)
                await asyncio.sleep(_FRAME_SECONDS)
            except Exception as error:
                self.failure = error
                self.exit(1)
                return

    # The Shell protocol.

    @property
    def board_size(self) -> tuple[int, int]:
        return max(self.board.size.width, 1), max(self.board.size.height, 1)

    def say(self, message: str, seconds: float = _MESSAGE_SECONDS) -> None:
        self._message, self._message_until = printable(message), perf_counter() + seconds
        self.set_timer(seconds + 0.1, self.redraw)
        self.redraw()

    def play(self) -> None:
        self.pacer.play()

    def pause(self) -> None:
        self.pacer.pause()

    def go_to(self, generation: int) -> None:
        self.pacer.go_to(generation)

    async def ask(
        self, question: str, default: str = "", choices: Sequence[str] = (), above: str = ""
    ) -> str | None:
        return await self.push_screen_wait(dialogs.Question(question, default, choices, above))

    async def choose(self, title: str, options: Sequence[str], first: int = 0) -> int | None:
        return await self.push_screen_wait(dialogs.Menu(title, options, first))

    async def confirm(self, question: str) -> bool:
        return await self.push_screen_wait(dialogs.Confirmation(question))

    # Input.

    def on_key(self, event: events.Key) -> None:
        action = self._by_key.get(event.key) or self._by_key.get(event.character or "")
        if action and not isinstance(self.screen, ModalScreen):
            self._message_until = 0
            if iscoroutinefunction(action.run):
                self._errands.put_nowait(action.run)
            else:
                action.run()
            self._show_status()  # at once, since the picture may have to wait for the engine
            self.redraw()

    def on_paste(self, event: events.Paste) -> None:
        self._errands.put_nowait(partial(self.scene.paste, event.text))

    def _press(self, cell: Point, continuing: bool) -> None:
        self.scene.cursor = cell
        self._errands.put_nowait(partial(self.scene.press, cell, continuing))

    async def _serve(self) -> None:
        while True:
            errand = await self._errands.get()
            try:
                async with self._turn:
                    await errand()
            finally:
                self._errands.task_done()
                self.redraw()

    def _help(self) -> None:
        self.push_screen(dialogs.Help(self._actions, self.scene.mouse))

    def leave(self) -> None:
        if self.scene.unsaved:
            question = dialogs.Confirmation("Quit, and lose the edits that are not saved?")
            self.push_screen(question, lambda yes: self.exit(0) if yes else None)
        else:
            self.exit(0)

    def action_interrupt(self) -> None:
        """Ctrl-C asks about unsaved edits too, but a second one answers."""
        if isinstance(self.screen, dialogs.Confirmation):
            self.exit(0)
        else:
            self.leave()

    # Output.

    def on_resize(self, event: events.Resize) -> None:
        self._arrange(event.size.width)

    def _toggle_panel(self) -> None:
        self._panel_wanted = not self._panel_wanted
        self._arrange(self.size.width)

    def _arrange(self, columns: int) -> None:
        self._panel.display = self._panel_wanted and columns >= _NARROWEST_WITH_PANEL
        entries = [
            (action.keys.split()[0], action.label) for action in self._actions if action.label
        ]
        while len(entries) > 2 and sum(len(key + label) + 3 for key, label in entries) > columns:
            del entries[-3]  # help and quit always stay
        hints = (Text.assemble((key, f"bold {_ACCENT}"), f" {label}") for key, label in entries)
        self._keys.update(Text("  ").join(hints))

    def redraw(self) -> None:
        """Ask for a new frame, with a new panel."""
        self._panel_due = 0
        self._stale.set()

    async def settle(self) -> None:
        """Wait until every action so far has been carried out, and drawn."""
        await self._errands.join()
        while self.pacer.target is not None and not self.pacer.playing:
            await asyncio.sleep(_FRAME_SECONDS)
        wanted = self.frames + 2
        while self.frames < wanted:
            self.redraw()
            await asyncio.sleep(_FRAME_SECONDS)

    async def _paint(self) -> None:
        while True:
            await self._stale.wait()
            self._stale.clear()
            began = perf_counter()
            async with self._drawing:
                await self._draw_frame()
            self.frames += 1
            await asyncio.sleep(max(began + _FRAME_SECONDS - perf_counter(), 0.001))

    async def _draw_frame(self) -> None:
        scene = self.scene
        if scene.following and (extent := await scene.extent()):
            scene.camera.centre_on(extent)
        screen = await scene.draw(*self.board_size)
        seen = scene.camera.box(screen.columns, screen.rows)
        screen.highlight(scene.camera.characters_of(Box(*scene.cursor, 1, 1), seen), inks.TEXT)
        self._phrases = await scene.status()
        self.board.show(screen)
        self._show_status()
        if self._panel.display and (perf_counter() > self._panel_due or not self.pacer.playing):
            self._panel_due = perf_counter() + _PANEL_SECONDS
            self._panel.update(_stack(await scene.panel()), layout=False)

    def _show_status(self) -> None:
        scene = self.scene
        head = f" generation {short(scene.generation)} "
        phrases = [str(self.pacer), *self._phrases, str(scene.camera)]
        phrases += ["following"] * scene.following + ["pen down"] * self._controls.pen_down
        body = self._message if perf_counter() < self._message_until else " · ".join(phrases)
        self.status_line = f"{head} {printable(body)}"
        line = Text(self.status_line)
        line.stylize("bold reverse", 0, len(head))
        # A message may take more lines; the usual phrases are cut short.
        lines = min(-(-len(line) // max(self.size.width - 8, 1)), 4) if body == self._message else 1
        if self._status.size.height != lines:
            self._status.styles.height = lines
        line.truncate(max(self.size.width, 1) * lines, overflow="ellipsis")
        self._status.update(line, layout=False)


def _stack(sections: list[tuple[str, RenderableType]]) -> Group:
    rules = [
        Rule(Text(printable(title), f"bold {_ACCENT}"), align="left", style="#6b6f78")
        for title, _ in sections
    ]
    return Group(
        *(part for rule, (_, body) in zip(rules, sections, strict=True) for part in (rule, body))
    )


@contextmanager
def _responsive() -> Iterator[None]:
    """Tune the interpreter for quick answers to keys."""
    interval = sys.getswitchinterval()
    # A key passes through three threads, and each would wait 5 ms for a busy one.
    sys.setswitchinterval(0.0005)
    # A full collection would go through all that has been imported, for several frames.
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)


async def show(scene: Scene, playing: bool = True) -> int:
    """Run the scene and the shell until the user quits; return the exit status."""
    async with scene.running():
        viewer = Viewer(scene, playing)
        with suppress(NotImplementedError):  # on Windows
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, viewer.exit, 128 + number)
        with _responsive():
            status = await viewer.run_async()
        scene.interrupt()
    if viewer.failure:
        raise viewer.failure
    return viewer.return_code or status or 0
