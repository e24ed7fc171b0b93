"""The front of a server: takes commands from any number of clients, under trio or asyncio.

A command first crosses to the loop that has the tasks (`command`). If it changes anything, it
then waits for its turn (`Host._turn`). A step takes a new turn for each slice, so that a long
one lets the others in.
"""

from abc import abstractmethod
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
        address: Where it is: on a grid, its cell, or its tile's top left cell.
        state: Its state.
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
    """What a `Network` and a `World` have in common: their lifetime, and the tools for tasks.

    Attributes:
        closed: Whether the `async with` block has been left. Commands then raise `ClosedError`.
    """

    bridge: Bridge

    def __init__(self) -> None:
        self.closed = False
        self.monitor = Monitor()
        self._lock = trio.StrictFIFOLock()

    @property
    @abstractmethod
    def server(self) -> Server:
        """The server whose tasks these are."""

    def _address_of(self, place: Address) -> Address:
        """The address of the task that a caller means by a place."""
        return place

    @abstractmethod
    async def _start(self) -> None:
        """Make the server or the engine. This runs in the trio loop."""

    def _servers(self) -> list[Server]:
        """Every server that has tasks just now."""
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
                self.bridge.on_ctrl_c = self.interrupt
                yield self
            finally:
                self.closed = True
                await self.bridge.call(close)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Wait until the commands that came earlier are done, and keep later ones waiting."""
        async with self._lock:
            if self.closed:
                raise ClosedError(_CLOSED)
            yield

    def statistics(self) -> Statistics:
        """Return the network's totals. They are updated after each slice, and never block."""
        return self.monitor.published

    def trace(self, length: int = TRACE_LENGTH) -> Trace:
        """Start recording spawns, reaps, restarts and messages, and keep the latest `length`.

        Use the `Trace` in a `with` block, or call its `stop`: recording slows every message.

        Raises:
            EngineError: The world's engine has no tasks.
        """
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

        Raises:
            CGPError: There is a `lead`, so the tasks have no phases in common.
            TaskError: A task kept failing.
        """
        async with self._turn():
            return await self.server.next_phase()

    @command
    async def kill(self, place: Address) -> None:
        """Kill the task at a place, and return once its replacement is running.

        The replacement has the same state and mailbox, so no result changes.

        Raises:
            CGPError: There is no task there.
        """
        async with self._turn():
            node = self._node_at(place)
            if node is None:
                raise CGPError(f"There is no task at {place!r} to kill.")
            await self.server.kill(node)

    @command
    async def inspect(self, place: Address) -> TaskInfo | None:
        """Return a description of the task at a place, or None if there is no task there."""
        node = self._node_at(place)
        return self._describe([node], said=True)[0] if node else None

    @command
    async def tasks(self, said: bool = False) -> list[TaskInfo]:
        """Return a description of every task. Their `said` is empty unless it is asked for."""
        return self._describe(
            [node for node in self.server.directory.nodes.values() if node.has_task], said
        )

    def _node_at(self, place: Address) -> Node | None:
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
