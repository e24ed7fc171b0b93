"""Starts, wakes, restarts and dismisses the tasks."""

from collections import Counter
from collections.abc import Iterable

import trio
from trio.lowlevel import (
    Task,
    cancel_shielded_checkpoint,
    current_task,
    reschedule,
)

from cgp.network.chaos import Chaos, Killed
from cgp.network.mailer import Post
from cgp.network.monitor import Monitor
from cgp.network.node import Node
from cgp.network.settings import Settings
from cgp.network.sleep import AWAKE, KILLED, asleep
from cgp.network.task import LEAVE, live, rouse
from cgp.network.wiring import WiringError
from cgp.support.errors import CGPError, LimitError, TaskError

# Whatever else runs in the loop gets a turn after this many tasks.
BATCH = 1000
ATTEMPTS = 4


class Supervisor:
    """Nothing here can be cancelled, so a tick that has begun always ends whole."""

    def __init__(
        self,
        nursery: trio.Nursery,
        post: Post,
        monitor: Monitor,
        chaos: Chaos | None,
        settings: Settings,
        noun: str,
    ) -> None:
        self.post = post
        self.chaos = chaos
        self.failure: BaseException | None = None
        self.batch = BATCH if settings.order is None else 1
        self.delay = settings.delay
        self._dawdling: dict[Node, trio.CancelScope] = {}
        self._nursery = nursery
        self._monitor = monitor
        self.noun = noun
        self._running = 0
        self._unreported = 0
        self._waiter: Task | None = None
        self._faults: Counter[Node] = Counter()

    async def spawn(self, nodes: list[Node]) -> None:
        """Give each node a task."""
        for count, node in enumerate(nodes, 1):
            self._start(node)
            node.staffed = True
            self._monitor.spawned += 1
            if self._monitor.followers:
                self._monitor.record("spawn", node.address)
            if count % BATCH == 0:
                await self.breathe()

    def _start(self, node: Node) -> None:
        self._nursery.start_soon(live, node, self, name=self.noun)
        self._running += 1

    async def reap(self, nodes: list[Node]) -> None:
        """Tell each node's task to leave. They will have by the end of the next `wait`."""
        for node in nodes:
            node.staffed = False
            if self._monitor.followers:
                self._monitor.record("reap", node.address)
        self._monitor.reaped += len(nodes)
        await self.command(nodes, LEAVE)

    async def command(self, nodes: list[Node], order: int) -> None:
        """Give the tasks an order, and wake them."""
        self._unreported += len(nodes)
        for start in range(0, len(nodes), self.batch):
            if start:
                await self.breathe()
            for node in nodes[start : start + self.batch]:
                node.order = order
                rouse(node)

    async def wait(self) -> None:
        """Return once every order has been carried out."""
        if self._unreported and not self.failure:
            self._waiter = current_task()
            await asleep()
        self._faults.clear()
        self.check()

    async def breathe(self) -> None:
        """Let the tasks, and whatever else is in the loop, run."""
        await cancel_shielded_checkpoint()
        self.check()

    def check(self) -> None:
        """Raise whatever has stopped the network."""
        if failure := self.failure:
            if isinstance(failure, KeyboardInterrupt):  # one Ctrl-C is raised only once
                self.failure = interrupted()
            raise failure

    def reported(self) -> None:
        """A task has carried out its order."""
        self._unreported -= 1
        if not self._unreported:
            self._release_waiter()

    def _release_waiter(self) -> None:
        if waiter := self._waiter:
            self._waiter = None
            reschedule(waiter, AWAKE)

    def ended(self, node: Node, error: BaseException | None) -> None:
        """Restart a task that has died, unless its fault keeps coming back."""
        self._running -= 1
        if error is None:
            node.order = 0
            self.reported()
            return
        if isinstance(error, LimitError | WiringError | MemoryError) or not isinstance(
            error, Exception
        ):
            self.fail(error)
            return
        self._faults[node] += not isinstance(error, Killed)
        if self._faults[node] == ATTEMPTS:
            self.blame(node, error, f"failed {ATTEMPTS} times")
            return
        self._monitor.restarts += 1
        self._start(node)
        try:
            self._monitor.record("restart", node.address, cause=_describe(error))
        except Exception as follower_error:
            self.fail(follower_error)

    def blame(self, node: Node, error: Exception, what: str) -> None:
        """Stop the network with an error that names the task, the generation and the cause."""
        failure = TaskError(
            f"The task of {self.noun} {node.address!r} {what} on the way to generation"
            f" {node.context.tick + 1}: {_describe(error)}"
        )
        failure.__cause__, failure.address = error, node.address
        self.fail(failure)

    def fail(self, error: BaseException) -> None:
        """Stop the network. The first cause is the one that is kept."""
        self.failure = self.failure or error
        self._release_waiter()

    async def kill(self, node: Node) -> None:
        """Kill the node's task, and wait until its replacement runs."""
        while not node.parked:
            self.interrupt_dawdling()
            await self.breathe()
        task, node.parked = node.parked, None
        reschedule(task, KILLED)
        while not node.parked:
            self.interrupt_dawdling()
            await self.breathe()

    async def dawdle(self, node: Node) -> None:
        """Called by a task, to sleep for as long as `delay` says."""
        if seconds := self.delay and self.delay(node.address, node.context.tick):
            with trio.CancelScope(shield=True) as self._dawdling[node]:
                await trio.sleep(seconds)
            del self._dawdling[node]

    def interrupt_dawdling(self) -> None:
        """Cut every delay short."""
        for scope in self._dawdling.values():
            scope.cancel()

    async def dismiss(self, nodes: Iterable[Node]) -> None:
        """End every task, whatever it was doing."""
        for count, node in enumerate(nodes, 1):
            self._monitor.reaped += node.staffed
            node.order, node.links, node.staffed = LEAVE, None, False
            rouse(node)
            if count % BATCH == 0:
                await cancel_shielded_checkpoint()
        while self._running:
            self.interrupt_dawdling()
            await cancel_shielded_checkpoint()


def interrupted() -> CGPError:
    """What a network that Ctrl-C has stopped in the middle of a tick says to later commands."""
    return CGPError(
        "Ctrl-C stopped the tasks in the middle of a generation. The last whole one can still be"
        " read, and a new world or network can go on from it."
    )


def _describe(error: BaseException) -> str:
    return (
        str(error) if isinstance(error, Killed | CGPError) else f"{type(error).__name__}: {error}"
    )
