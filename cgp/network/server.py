"""The server: it runs the ticks, and spawns and reaps tasks as the activity moves.

A tick has four phases. The tasks *decide* and *send*; the server commits what they *report*,
all together; then it *spawns and reaps*. It never computes a state, and never carries a message.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from operator import or_
from typing import Any

import trio
from trio.lowlevel import checkpoint_if_cancelled, enable_ki_protection

from cgp.network.chaos import Chaos
from cgp.network.mailer import Post
from cgp.network.monitor import Monitor
from cgp.network.node import Directory, Node
from cgp.network.procedure import CGP, Address, Clock, State
from cgp.network.protocols.change import PROTOCOLS, Phase, WakeError
from cgp.network.settings import Settings
from cgp.network.supervisor import Supervisor
from cgp.network.wiring import Wiring
from cgp.support.errors import LimitError
from cgp.support.hashing import fingerprint
from cgp.support.pacing import collector_paused, within_slice


class Server:
    """Takes one command at a time; a `Host` makes its clients queue."""

    post_kind: type[Post] = Post

    def __init__(
        self,
        nursery: trio.Nursery,
        monitor: Monitor,
        procedure_at: Callable[[Address], CGP],
        wiring: Wiring,
        settings: Settings,
        *,
        tick: int = 0,
        shared: Any = None,
        noun: str = "node",
        advice: str = "Raise max_tasks if there is memory for it.",
    ) -> None:
        self.clock = Clock(tick, settings.seed, shared)
        self.directory = Directory(procedure_at, wiring, self.clock, self.check_room)
        chaos = Chaos(settings.chaos) if settings.chaos else None
        self._post = self.post_kind(self.directory, monitor, settings.intercept, chaos)
        self.protocol = PROTOCOLS[settings.protocol](self.directory, self._post)
        self.supervisor = Supervisor(nursery, self._post, monitor, chaos, settings, noun)
        self._monitor = monitor
        self._settings = settings
        self._advice = advice
        self._tasks = 0
        self._lingering: deque[tuple[int, list[Node]]] = deque()
        self._woken: list[Node] = []
        self._phases_left: deque[Phase] = deque()

    def states(self) -> dict[Address, State]:
        """The committed state of each address that is not at rest."""
        nodes = self.directory.nodes.items()
        return {address: node.state for address, node in nodes if not node.at_rest}

    def state_of(self, node: Node) -> State:
        """The committed state of one node."""
        return node.state

    def due(self) -> set[Node]:
        """The nodes whose tasks take part in the paused tick, or else in the next one."""
        return set(self._woken if self._phases_left else self.protocol.due())

    def check_room(self, tasks: int) -> None:
        """Refuse a number of tasks that is past the limit."""
        if tasks > self._settings.max_tasks:
            raise LimitError(
                f"This needs {tasks:,} tasks or more, and the limit is"
                f" {self._settings.max_tasks:,}. {self._advice}"
            )

    @enable_ki_protection
    async def advance(self, ticks: int) -> int:
        """Run for a slice of time, and return how many of the ticks were completed.

        If cancelled, it finishes the tick that it is in.
        """
        if self._phases_left:
            await self.finish_tick()
            return 1
        whole_order = reduce(or_, self.protocol.phases.values())
        done = 0
        with self._working():
            for done in within_slice(ticks):
                if not (self._lingering or self.protocol.due()):
                    self.clock.tick += ticks - done + 1  # nothing will ever happen again
                    done = ticks
                    break
                await checkpoint_if_cancelled()
                self._begin()
                await self._run(self._woken, whole_order)
                self._commit(self._woken, ticks=1)
                await self._spawn_and_reap()
            await self.supervisor.wait()
        return done

    @enable_ki_protection
    async def next_phase(self) -> Phase:
        """Run one phase of a tick, and say which. The tasks stay as they are until the next."""
        with self._working():
            if not self._phases_left:
                self._phases_left.extend([*self.protocol.phases, "report", "spawn and reap"])
                self._begin()
            phase = self._phases_left.popleft()
            if phase == "report":
                self._commit(self._woken, ticks=1)
            elif phase == "spawn and reap":
                await self._spawn_and_reap()
                await self.supervisor.wait()
            else:
                await self._run(self._woken, self.protocol.phases[phase])
        return phase

    async def finish_tick(self) -> None:
        """Run whatever phases are left of a tick that `next_phase` began."""
        while self._phases_left:
            await self.next_phase()

    @enable_ki_protection
    async def assign(self, states: Mapping[Address, State]) -> None:
        """Set some states between ticks. Their own tasks tell the neighbours."""
        await self.finish_tick()
        self.supervisor.check()
        with collector_paused():
            nodes = [self.directory.at(address) for address in states]
        with self._working():
            await self._spawn([node for node in nodes if not node.staffed])
            for node, state in zip(nodes, states.values(), strict=True):
                node.decision, node.inputs = state, ()
            await self._run(nodes, self.protocol.adoption)
            self._commit(nodes, ticks=0)
            await self._spawn_and_reap()
            await self.supervisor.wait()

    @enable_ki_protection
    async def kill(self, node: Node) -> None:
        """Kill a node's task, and wait for its replacement."""
        with self._working():
            await self.supervisor.kill(node)

    async def close(self) -> None:
        """End every task. The committed states stay readable."""
        with collector_paused():
            await self.supervisor.dismiss(list(self.directory.nodes.values()))
        self._monitor.publish(self.clock.tick)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Round each command: an error halfway stops the network, at its last commit."""
        self.supervisor.check()
        try:
            with collector_paused():
                yield
        except WakeError as error:
            assert isinstance(error.__cause__, Exception)
            self.supervisor.blame(
                error.args[0], error.__cause__, "has a wake condition that failed"
            )
        except (Exception, KeyboardInterrupt) as error:
            self.supervisor.fail(error)
        finally:
            self._monitor.publish(self.clock.tick)
        self.supervisor.check()

    def _begin(self) -> None:
        self._woken = self.protocol.begin()
        self._monitor.wakeups += len(self._woken)

    async def _run(self, nodes: list[Node], order: int) -> None:
        self._monitor.generation = self.clock.tick + (nodes is self._woken)
        if self._settings.order is not None:
            nodes = self._shuffled(nodes)
            await trio.lowlevel.cancel_shielded_checkpoint()  # so that new tasks are asleep too
        await self.supervisor.command(nodes, order)
        await self.supervisor.wait()

    def _shuffled(self, nodes: list[Node]) -> list[Node]:
        """The nodes in the order that the settings ask for, if they ask for one."""
        if self._settings.order is None:
            return nodes
        salt = self._settings.order, self.clock.tick
        return sorted(nodes, key=lambda node: fingerprint((node.address, salt), strict=False))

    def _commit(self, reported: list[Node], ticks: int) -> None:
        self.protocol.commit(reported)
        self.clock.tick += ticks
        self._count_messages()

    def _count_messages(self) -> None:
        self._monitor.messages += len(self._post.recipients)
        self._post.recipients.clear()

    async def _spawn_and_reap(self) -> None:
        wanted, idle, leaving = self.protocol.review()
        await self._spawn(wanted)
        now = self.clock.tick
        for node in idle:
            node.idle_since = now
        if idle:
            self._lingering.append((now, idle))
        while self._lingering and self._lingering[0][0] <= now - self._settings.linger:
            since, nodes = self._lingering.popleft()
            leaving += [n for n in nodes if n.idle_since == since and self.protocol.is_idle(n)]
        if leaving := [node for node in dict.fromkeys(leaving) if node.staffed]:
            self._tasks -= len(leaving)
            await self.supervisor.reap(leaving)
            for node in leaving:
                self.directory.release(node)

    async def _spawn(self, nodes: list[Node]) -> None:
        self.check_room(self._tasks + len(nodes))
        self._tasks += len(nodes)
        await self.supervisor.spawn(nodes)
