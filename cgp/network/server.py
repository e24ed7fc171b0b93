"""The server: it runs the ticks, and spawns and reaps tasks as the activity moves.

`Server._tick` is one whole tick. The server never computes a state and never carries a message:
it wakes the tasks, waits for their reports, and commits what they decided.
"""

from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import trio
from trio.lowlevel import checkpoint_if_cancelled, enable_ki_protection

from cgp.network.chaos import Chaos
from cgp.network.directory import Directory
from cgp.network.mailer import Mailer
from cgp.network.monitor import Monitor
from cgp.network.node import Node, Order
from cgp.network.procedure import CGP, Address, Clock, State
from cgp.network.protocols.base import Phase, Protocol, WakeError
from cgp.network.settings import Settings
from cgp.network.supervisor import Supervisor
from cgp.network.wiring import Wiring
from cgp.support.errors import LimitError
from cgp.support.hashing import fingerprint
from cgp.support.pacing import collector_paused, within_slice


class Plan(NamedTuple):
    """What a server is to run.

    Attributes:
        procedure_at: Gives the CGP for an address.
        first_tick: What the clock shows at the start.
        shared: What transitions see as `context.shared`.
        noun: What a task is called in errors, such as "cell".
        advice: What to tell a user whose network needs too many tasks.
    """

    procedure_at: Callable[[Address], CGP]
    wiring: Wiring
    settings: Settings
    first_tick: int = 0
    shared: object = None
    noun: str = "node"
    advice: str = "Raise max_tasks if there is memory for it."


class Server:
    """Runs one network, whose tasks live in `nursery`. `make_server` chooses the protocol.

    It takes one command at a time; a `Host` makes its clients queue. An error halfway through a
    command stops the network at its last commit, and every later command raises it again.
    """

    def __init__(
        self, nursery: trio.Nursery, monitor: Monitor, plan: Plan, protocol: type[Protocol]
    ) -> None:
        settings, chaos = plan.settings, Chaos(plan.settings.chaos)
        self.clock = Clock(plan.first_tick, settings.seed, plan.shared)
        self.directory = Directory(plan.procedure_at, plan.wiring, self.clock, self.check_room)
        self._mailer = Mailer(self.directory, monitor, settings.intercept, chaos)
        self.protocol = protocol(self.directory, self._mailer, monitor, chaos)
        self.supervisor = Supervisor(nursery, monitor, plan.noun, settings.order is not None)
        self._monitor = monitor
        self._settings = settings
        self._advice = plan.advice
        self._task_count = 0
        self._lingering: deque[tuple[int, list[Node]]] = deque()  # idle nodes, by tick
        self._woken: list[Node] = []  # those that take part in the latest tick
        self._paused_tick: AsyncGenerator[Phase, None] | None = None

    # One tick.

    @enable_ki_protection
    async def _tick(self, orders: Mapping[Phase, Order]) -> AsyncGenerator[Phase, None]:
        """One whole tick. It yields after each phase, which is where a viewer can pause it."""
        woken = self._woken = self.protocol.begin_tick()
        self._monitor.wakeups += len(woken)

        # The tasks decide on their next states, and send their own messages.
        for phase, order in orders.items():
            self._monitor.generation = self.clock.tick + 1
            await self._carry_out(order, woken)
            yield phase

        # All have reported. Their decisions become their states together, so that no snapshot
        # ever holds parts of two ticks.
        self._commit(woken)
        self.clock.tick += 1
        yield "report"

        # Tasks follow the activity: new ones where messages have arrived, and none where all is
        # at rest.
        await self._spawn_and_reap()
        yield "spawn and reap"

    async def _carry_out(self, order: Order, nodes: list[Node]) -> None:
        if self._settings.order is not None:
            nodes = self._in_order(nodes)
            # Let new tasks fall asleep first, so that they wait their turn like the others.
            await self.supervisor.checkpoint()
        await self.supervisor.give_order(nodes, order)
        await self.supervisor.wait_for_reports()

    def _in_order(self, nodes: list[Node]) -> list[Node]:
        """Shuffle the nodes by the seed in `Settings.order`."""
        salt = self._settings.order, self.clock.tick
        return sorted(nodes, key=lambda node: fingerprint((node.address, salt), strict=False))

    def _commit(self, reported: list[Node]) -> None:
        self.protocol.commit(reported)
        self._monitor.messages += len(self._mailer.recipients)
        self._mailer.recipients.clear()

    async def _spawn_and_reap(self) -> None:
        review = self.protocol.review()
        await self._spawn(review.to_spawn)
        candidates = dict.fromkeys(review.to_reap + self._done_lingering(review.idle))
        if leaving := [node for node in candidates if node.has_task]:
            self._task_count -= len(leaving)
            await self.supervisor.reap(leaving)
            for node in leaving:
                self.directory.release(node)

    async def _spawn(self, nodes: list[Node]) -> None:
        self.check_room(self._task_count + len(nodes))
        self._task_count += len(nodes)
        await self.supervisor.spawn(nodes)

    def _done_lingering(self, newly_idle: list[Node]) -> list[Node]:
        """Start the wait of these idle nodes, and return those whose wait is over.

        A task costs far more to spawn than to keep, and an oscillator soon needs it again.
        """
        now, expired = self.clock.tick, []
        for node in newly_idle:
            node.idle_since = now
        if newly_idle:
            self._lingering.append((now, newly_idle))
        while self._lingering and self._lingering[0][0] <= now - self._settings.linger:
            since, nodes = self._lingering.popleft()
            expired += [n for n in nodes if n.idle_since == since and self.protocol.is_idle(n)]
        return expired

    # Commands.

    @enable_ki_protection
    async def advance(self, ticks: int) -> int:
        """Run for a slice of time, and return how many of the ticks were completed.

        If it is cancelled, it first finishes the tick that it is in.
        """
        if self._paused_tick:
            await self.finish_tick()
            return 1
        # With no pause between them, deciding and sending take one wake-up rather than two.
        orders: dict[Phase, Order] = {"decide": self.protocol.whole_tick}
        done = 0
        with self._working():
            for done in within_slice(ticks):
                if not (self._lingering or self.protocol.due()):  # nothing will ever happen again
                    self.clock.tick += ticks - done + 1
                    done = ticks
                    break
                await checkpoint_if_cancelled()
                async for _ in self._tick(orders):
                    pass
            await self.supervisor.wait_for_reports()  # of the tasks that were reaped last
        return done

    @enable_ki_protection
    async def next_phase(self) -> Phase:
        """Run one phase of a tick, and return its name. The tasks then wait for the next."""
        with self._working():
            self._paused_tick = self._paused_tick or self._tick(self.protocol.phases)
            phase = await anext(self._paused_tick)
            if phase == "spawn and reap":
                await self._drop_paused_tick()
                await self.supervisor.wait_for_reports()
        return phase

    async def finish_tick(self) -> None:
        """Run whatever phases are left of a tick that `next_phase` began."""
        while self._paused_tick:
            await self.next_phase()

    async def _drop_paused_tick(self) -> None:
        tick, self._paused_tick = self._paused_tick, None
        if tick:
            await tick.aclose()

    @enable_ki_protection
    async def assign(self, states: Mapping[Address, State]) -> None:
        """Set some states between two ticks. The nodes' own tasks tell their listeners."""
        await self.finish_tick()
        self.supervisor.raise_any_failure()
        with collector_paused():  # an unknown address is refused here, before anything changes
            nodes = [self.directory.at(address) for address in states]
        with self._working():
            await self._spawn([node for node in nodes if not node.has_task])
            for node, state in zip(nodes, states.values(), strict=True):
                node.decision, node.inputs = state, ()
            self._monitor.generation = self.clock.tick
            await self._carry_out(self.protocol.adopt, nodes)
            self._commit(nodes)
            await self._spawn_and_reap()
            await self.supervisor.wait_for_reports()

    @enable_ki_protection
    async def kill(self, node: Node) -> None:
        """Kill a node's task, and wait for its replacement."""
        with self._working():
            await self.supervisor.kill(node)

    async def close(self) -> None:
        """End every task. The committed states stay readable."""
        await self._drop_paused_tick()
        with collector_paused():
            await self.supervisor.end_all(list(self.directory.nodes.values()))
        self._monitor.publish(self.clock.tick)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Goes round each command, and turns any error in it into the network's failure."""
        self.supervisor.raise_any_failure()
        try:
            with collector_paused():
                yield
        except WakeError as error:
            assert isinstance(error.__cause__, Exception)
            self.supervisor.blame(error.node, error.__cause__, "has a wake condition that failed")
        except (Exception, KeyboardInterrupt) as error:
            self.supervisor.fail(error)
        finally:
            self._monitor.publish(self.clock.tick)
        self.supervisor.raise_any_failure()

    # Questions, which may be asked at any time.

    def states(self) -> dict[Address, State]:
        """Return the committed state of each address that is not at rest."""
        nodes = self.directory.nodes.items()
        return {address: node.state for address, node in nodes if not node.at_rest}

    def state_of(self, node: Node) -> State:
        """Return the committed state of one node."""
        return node.state

    def due(self) -> set[Node]:
        """Return the nodes whose tasks take part in the paused tick, or else in the next one."""
        return set(self._woken if self._paused_tick else self.protocol.due())

    def check_room(self, tasks: int) -> None:
        """Raise a `LimitError` if so many tasks would be past `Settings.max_tasks`."""
        if tasks > self._settings.max_tasks:
            raise LimitError(
                f"This needs {tasks:,} tasks or more, and the limit is"
                f" {self._settings.max_tasks:,}. {self._advice}"
            )
