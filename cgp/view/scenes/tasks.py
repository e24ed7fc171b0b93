"""What every scene with tasks has: the network view, slow motion, and killing."""

import asyncio
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from cgp.network.host import Host, TaskInfo
from cgp.network.monitor import Event
from cgp.network.procedure import Address
from cgp.network.protocols.base import Phase
from cgp.support.errors import CGPError
from cgp.view.camera import CLOSEST
from cgp.view.drawing import panels
from cgp.view.drawing.image import TaskMarks
from cgp.view.drawing.painting import ALIVE_ARROWS, DEAD_ARROWS
from cgp.view.scene import Action, Scene

_PHASES: dict[Phase, str] = {
    "decide": "The woken tasks have worked out their next states.",
    "send": "The tasks have sent their messages.",
    "report": "The server has committed the new states together.",
    "spawn and reap": "The server has started and ended tasks.",
}
_SLOW_SECONDS = 0.9
_MOST_MESSAGES_SHOWN = 20_000


class TaskScene(Scene):
    """A scene whose `host` may have tasks."""

    host: Host
    marks: TaskMarks
    message_key = f"{ALIVE_ARROWS[3]} alive   {DEAD_ARROWS[3]} dead"

    def __init__(self) -> None:
        super().__init__()
        self.network = True
        self.phase: Phase | None = None
        self.messages: Sequence[Event] = ()
        self.trends = panels.Trends()
        self.steady = asyncio.Lock()  # held to keep the engine from changing
        self._scale_before_slow = 0

    @property
    def has_tasks(self) -> bool:
        """Whether there is a network to show just now."""
        return True

    def interrupt(self) -> None:
        self.host.interrupt()

    def place_at_cursor(self) -> Address:
        """What to name to the host for the task under the cursor."""
        return self.cursor

    def actions(self) -> list[Action]:
        return [
            Action("v", "Show or hide the tasks", self._toggle_network, "tasks"),
            Action(
                "z",
                "Slow mode: pause the server between phases, and show messages",
                self._toggle_slow,
                "slow",
            ),
            Action("K", "Kill the task under the cursor", self._kill, "kill"),
        ]

    async def advance_a_phase(self) -> int:
        """What `advance` does in slow mode."""
        before = self.generation
        with self.host.trace(_MOST_MESSAGES_SHOWN) as trace:
            self.phase = await self.host.step_phase()
        self.messages = [event for event in trace if event.kind == "message"]
        return self.generation - before

    def leave_slow_mode(self) -> None:
        """Go back to whole generations, if it was on."""
        if self.slowest_pace:
            self.slowest_pace, self.phase, self.messages = 0, None, ()
            self.camera.scale = self._scale_before_slow

    def _require_tasks(self) -> None:
        if not self.has_tasks:
            raise CGPError("This engine has no tasks. Press e, and choose cells or tiles.")

    async def _toggle_network(self) -> None:
        self._require_tasks()
        self.network = not self.network

    async def _toggle_slow(self) -> None:
        self._require_tasks()
        if self.slowest_pace:
            self.leave_slow_mode()
            return
        self.slowest_pace, self.network = _SLOW_SECONDS, True
        self._scale_before_slow = self.camera.scale
        self.come_close()

    def come_close(self) -> None:
        """Zoom in until there is room to draw messages."""
        self.camera.scale, (self.camera.x, self.camera.y) = CLOSEST, self.cursor

    async def _kill(self) -> None:
        self._require_tasks()
        task = await self.host.inspect(self.place_at_cursor())
        if task is None:
            raise CGPError(
                "There is no task under the cursor. Move it with w, a, s, d or the mouse."
            )
        await self.host.kill(self.place_at_cursor())
        self.network = True
        self.marks.restarted.add(task.address)
        self.shell.say(
            f"Killed the task at {task.address}. A new one has its state and its mailbox."
        )

    async def inspector(self, task: TaskInfo) -> RenderableType:
        """The panel for one task."""
        raise NotImplementedError

    async def panel(self) -> list[tuple[str, RenderableType]]:
        async with self.steady:
            return await self._sections()

    async def _sections(self) -> list[tuple[str, RenderableType]]:
        if not self.has_tasks:
            return [(self.title, self.trends)]
        sections: list[tuple[str, RenderableType]] = [
            (self.title, Group(self.trends, panels.totals(self.host.statistics())))
        ]
        if self.slowest_pace:
            key = f"\n{self.message_key}" * bool(self.messages)
            story = _PHASES[self.phase] + key if self.phase else "Press n for a phase, or g."
            sections = [(f"phase: {self.phase or 'none yet'}", Text(story))]
        if self.network:
            task = await self.host.inspect(self.place_at_cursor())
            sections.append(("legend", panels.legend()))
            body = (
                await self.inspector(task)
                if task
                else Text("None here. Move the cursor with w, a, s, d or the mouse.", "dim")
            )
            sections.append((f"task {task.address}" if task else "task", body))
        return sections


def condition_of(task: TaskInfo) -> str:
    """Whether a task is awake, in a word."""
    return "awake" if task.due else "lingering" if task.idle else "asleep"
