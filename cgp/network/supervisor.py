"""The supervisor: starts, wakes, restarts and ends the tasks.

A task that is killed, or that raises, reports its own death to `task_died`, which starts a new
task on the same node. Nothing has to be repaired first. The node still holds the committed state,
the frozen inputs and the unfinished order, so the new task works out the same decision and sends
the same messages. Those that were sent already only overwrite themselves.

Nothing here can be cancelled, so a tick that has begun ends whole, unless the network fails.
"""

from collections import Counter
from collections.abc import Iterable

import trio
from trio.lowlevel import Task, cancel_shielded_checkpoint, current_task, reschedule

from cgp.network.monitor import Monitor
from cgp.network.node import Node, Order
from cgp.network.sleep import AWAKE, KILLED, asleep
from cgp.network.task import Killed, leave, live, wake
from cgp.network.wiring import WiringError
from cgp.support.errors import CGPError, LimitError, TaskError

BATCH = 1000
"""After so many tasks have been started or woken, whatever else is in the loop gets a turn."""

ATTEMPTS = 4
"""A task that fails so many times in one tick stops the network."""


class Supervisor:
    """Looks after all the tasks of one network.

    Args:
        noun: What a task is called in errors and by trio, such as "cell".
        one_at_a_time: Let each task run before the next is woken, so that their order is fixed.

    Attributes:
        failure: What has stopped the network, if anything has. Every later command raises it.
    """

    def __init__(
        self, nursery: trio.Nursery, monitor: Monitor, noun: str, one_at_a_time: bool
    ) -> None:
        self.failure: BaseException | None = None
        self.noun = noun
        self._nursery = nursery
        self._monitor = monitor
        self._woken_together = 1 if one_at_a_time else BATCH
        self._running_tasks = 0
        self._awaited_reports = 0
        self._waiting_server: Task | None = None
        self._faults_this_tick: Counter[Node] = Counter()

    # What the server asks for.

    async def spawn(self, nodes: list[Node]) -> None:
        """Give each node a task."""
        for count, node in enumerate(nodes, 1):
            self._start_task(node)
            node.has_task = True
            self._monitor.spawned += 1
            if self._monitor.followers:
                self._monitor.record("spawn", node.address)
            if count % BATCH == 0:
                await self.checkpoint()

    async def give_order(self, nodes: list[Node], order: Order) -> None:
        """Give the nodes' tasks an order, and wake them. Use `wait_for_reports` afterwards."""
        self._awaited_reports += len(nodes)
        for start in range(0, len(nodes), self._woken_together):
            if start:
                await self.checkpoint()
            for node in nodes[start : start + self._woken_together]:
                node.order = order
                wake(node)

    async def wait_for_reports(self) -> None:
        """Return once every order has been carried out, or raise the network's failure."""
        if self._awaited_reports and not self.failure:
            self._waiting_server = current_task()
            await asleep()
        self._faults_this_tick.clear()
        self.raise_any_failure()

    async def reap(self, nodes: list[Node]) -> None:
        """Tell the nodes' tasks to leave. They will have by the next `wait_for_reports`."""
        for node in nodes:
            node.has_task = False
            if self._monitor.followers:
                self._monitor.record("reap", node.address)
        self._monitor.reaped += len(nodes)
        await self.give_order(nodes, leave)

    async def kill(self, node: Node) -> None:
        """Kill the node's task, and wait until its replacement has run and gone to sleep."""
        while not node.sleeper:
            await self.checkpoint()
        victim, node.sleeper = node.sleeper, None
        reschedule(victim, KILLED)
        while not node.sleeper:
            await self.checkpoint()

    async def end_all(self, nodes: Iterable[Node]) -> None:
        """End every task, whatever it was doing, and even if the network has failed."""
        for count, node in enumerate(nodes, 1):
            self._monitor.reaped += node.has_task
            node.order, node.links, node.has_task = leave, None, False
            wake(node)
            if count % BATCH == 0:
                await cancel_shielded_checkpoint()
        while self._running_tasks:
            await cancel_shielded_checkpoint()

    async def checkpoint(self) -> None:
        """Let the tasks, and whatever else is in the loop, run; then raise any failure."""
        await cancel_shielded_checkpoint()
        self.raise_any_failure()

    # What the tasks tell it.

    def task_reported(self) -> None:
        """Count an order as done. The last report wakes the server."""
        self._awaited_reports -= 1
        if not self._awaited_reports:
            self._wake_server()

    def task_left(self) -> None:
        """Count a task as gone. Leaving is its report on the order to leave."""
        self._running_tasks -= 1
        self.task_reported()

    def task_died(self, node: Node, error: BaseException) -> None:
        """Restart a task that has died, unless that could not help or its fault keeps returning."""
        self._running_tasks -= 1
        is_fatal = isinstance(error, LimitError | WiringError | MemoryError)
        if is_fatal or not isinstance(error, Exception):  # the latter is such as Ctrl-C
            self.fail(error)
            return
        self._faults_this_tick[node] += not isinstance(error, Killed)
        if self._faults_this_tick[node] == ATTEMPTS:
            self.blame(node, error, f"failed {ATTEMPTS} times")
            return
        self._monitor.restarts += 1
        self._start_task(node)
        try:
            self._monitor.record("restart", node.address, cause=_describe(error))
        except Exception as error_in_trace:
            self.fail(error_in_trace)

    def _start_task(self, node: Node) -> None:
        self._nursery.start_soon(live, node, self, name=self.noun)
        self._running_tasks += 1

    def _wake_server(self) -> None:
        if server := self._waiting_server:
            self._waiting_server = None
            reschedule(server, AWAKE)

    # Giving up.

    def blame(self, node: Node, error: Exception, what: str) -> None:
        """Stop the network with a `TaskError` that names the task, the generation and the cause."""
        failure = TaskError(
            f"The task of {self.noun} {node.address!r} {what} on the way to generation"
            f" {node.context.tick + 1}: {_describe(error)}"
        )
        failure.__cause__, failure.address = error, node.address
        self.fail(failure)

    def fail(self, error: BaseException) -> None:
        """Stop the network at its last commit. Of several causes, the first is kept."""
        self.failure = self.failure or error
        self._wake_server()

    def raise_any_failure(self) -> None:
        """Raise whatever has stopped the network, if anything has."""
        if failure := self.failure:
            if isinstance(failure, KeyboardInterrupt):  # one Ctrl-C is raised only once
                self.failure = interrupted()
            raise failure


def interrupted() -> CGPError:
    """What a network that Ctrl-C has stopped in the middle of a tick says to later commands."""
    return CGPError(
        "Ctrl-C stopped the tasks in the middle of a generation. The last whole one can still be"
        " read, and a new world or network can go on from it."
    )


def _describe(error: BaseException) -> str:
    if isinstance(error, Killed | CGPError):
        return str(error)
    return f"{type(error).__name__}: {error}"
