"""The front of a server: commands from any number of clients, under trio or asyncio."""

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import trio
from attrs import frozen

from cgp.network.monitor import TRACE_LENGTH, Event, Monitor, Statistics, Trace
from cgp.network.node import Node
from cgp.network.procedure import Address, State, Word
from cgp.network.protocols.base import Phase
from cgp.network.server import Server
from cgp.network.supervisor import interrupted
from cgp.support.bridge import Bridge, open_bridge
from cgp.support.errors import CGPError, ClosedError, check_callable, whole_number
from cgp.support.stepping import AsyncStepper

T = TypeVar("T")
P = ParamSpec("P")
H = TypeVar("H", bound="Host")

_CLOSED = "This world or network is closed: its 'async with' block has been left."


def command(
    method: Callable[Concatenate[H, P], Awaitable[T]],
) -> Callable[Concatenate[H, P], Coroutine[Any, Any, T]]:
    """Make a host's method run in the loop that has the tasks, whichever loop calls it."""

    @wraps(method)
    async def bridged(host: H, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if host.closed:
            raise ClosedError(_CLOSED)
        return await host.bridge.call(partial(method, host, *args, **kwargs))

    return bridged


@frozen
class TaskInfo:
    """One task, as it is now.

    Attributes:
        generation: The one that `state` is of. With a lead, it differs from task to task.
        decision: The state that it has decided on, which differs from `state` only mid-tick.
        heard: The last word on each of its ports.
        said: What its listeners last heard from it, as (listener, port, word).
        idle: Whether it is lingering, and will be reaped unless it is needed again.
        due: Whether it will be woken for the next tick.
    """

    address: Address
    state: State
    generation: int
    decision: State
    heard: tuple[Word, ...]
    said: tuple[tuple[Address, int, Word], ...]
    idle: bool
    due: bool


class Host(AsyncStepper):
    """What `Network` and `World` have in common. Commands take effect in the order given, and
    a long step lets others in between its slices."""

    bridge: Bridge

    def __init__(self) -> None:
        self.closed = False
        self.monitor = Monitor()
        self._lock = trio.StrictFIFOLock()

    @property
    def server(self) -> Server:
        """The server whose tasks these are."""
        raise NotImplementedError

    def _address_of(self, place: Any) -> Address:
        return place

    async def _start(self) -> None:
        raise NotImplementedError

    def _servers(self) -> list[Server]:
        return [self.server]

    async def _stop(self) -> None:
        await self.server.close()

    @asynccontextmanager
    async def running(self, trace: Callable[[Event], object] | None = None) -> AsyncIterator[Self]:
        """The lifetime of the tasks. However the block is left, none stays behind."""

        async def close() -> None:
            for server in self._servers():  # so that a command in progress gives up soon
                server.supervisor.fail(ClosedError(_CLOSED))
            with trio.CancelScope(shield=True):
                async with self._lock:
                    await self._stop()

        check_callable(trace, "trace")
        if trace:
            self.monitor.followers.append(trace)
        async with open_bridge() as self.bridge:
            try:
                await self.bridge.call(self._start)
                yield self
            finally:
                self.closed = True
                await self.bridge.call(close)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._lock:
            if self.closed:
                raise ClosedError(_CLOSED)
            yield

    def statistics(self) -> Statistics:
        """The totals as of the last commit that a command has returned from."""
        return self.monitor.published

    def trace(self, length: int = TRACE_LENGTH) -> Trace:
        """Start recording spawns, reaps, restarts and messages, keeping the latest `length`."""
        self.server  # noqa: B018 (an engine with no tasks refuses here)
        return Trace(self.monitor, whole_number(length, "The length of a trace", 1))

    def interrupt(self) -> None:
        """Stop the tasks at once, as for Ctrl-C, rather than at the end of a generation.

        Another thread than the tasks' own calls this. The last whole generation stays readable.
        """

        def stop() -> None:
            for server in self._servers():
                server.supervisor.fail(interrupted())

        self.bridge.break_in(stop)

    @command
    async def step_phase(self) -> Phase:
        """Run the next phase of a generation, return its name, and pause the server there.

        The phases are "decide" and "send" (in the article's protocol, the other way round), then
        "report", then "spawn and reap". A step or an edit first completes a paused generation.
        """
        async with self._turn():
            return await self.server.next_phase()

    @command
    async def kill(self, place: Any) -> None:
        """Kill the task at this place, and return once its replacement is running."""
        async with self._turn():
            node = self._node_at(place)
            if node is None:
                raise CGPError(f"There is no task at {place!r} to kill.")
            await self.server.kill(node)

    @command
    async def inspect(self, place: Any) -> TaskInfo | None:
        """Describe the task at this place, if there is one."""
        node = self._node_at(place)
        return self._describe([node], said=True)[0] if node else None

    @command
    async def tasks(self, said: bool = False) -> list[TaskInfo]:
        """Describe every task. What each has `said` is left out unless it is asked for."""
        return self._describe(
            [node for node in self.server.directory.nodes.values() if node.has_task], said
        )

    def _node_at(self, place: Any) -> Node | None:
        node = self.server.directory.nodes.get(self._address_of(place))
        return node if node and node.has_task else None

    def _describe(self, nodes: list[Node], said: bool) -> list[TaskInfo]:
        protocol, due = self.server.protocol, self.server.due()
        return [
            TaskInfo(
                node.address,
                node.state,
                node.context.tick,
                node.decision,
                tuple(node.mailbox),
                tuple((other.address, port, other.mailbox[port]) for other, port in node.links)
                if said and node.links
                else (),
                protocol.is_idle(node),
                node in due,
            )
            for node in nodes
        ]
