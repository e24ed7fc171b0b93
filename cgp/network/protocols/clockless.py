"""Running with no global clock: each task goes on as soon as it has heard from its neighbours.

Every address has a task, and every task speaks at every tick, so the wiring must be finite. Each
node has a clock of its own. A neighbour may be ahead or behind, so words are filed by the tick
that they belong to.

The server no longer starts the ticks. It commits each one when the last task has been through it,
and holds back any task that would get more than `Settings.lead` ticks beyond that. A node's
`state` is therefore how far its own task has got, and the committed states are kept apart.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import islice

import trio
from attrs import define, evolve

from cgp.network.chaos import Chaos
from cgp.network.monitor import Monitor
from cgp.network.node import Node
from cgp.network.procedure import Address, Clock, State, Word
from cgp.network.protocols.base import Phase, Protocol, Review
from cgp.network.server import Plan, Server
from cgp.network.task import decide, wake
from cgp.support.errors import CGPError
from cgp.support.pacing import SLICE_SECONDS


@define
class _Mail:
    """The words for one node in one tick, and a bit for each port that has yet to speak."""

    words: list[Word]
    awaited_ports: int


class Clockless(Protocol):
    """Each task has one standing order: to go through as many ticks as it can.

    Attributes:
        limit: No task goes beyond this tick.
        committed: Each node's state at the last tick that all have been through.
        tick_completed: Set when the last task has been through a tick.
        is_delayed: Whether a node's task must wait before it starts on its next tick.
    """

    def _define_orders(self, chaos: Chaos) -> None:
        self._exposed_send = chaos.exposed(self._send_to_all, ends_in_a_report=False)
        self._exposed_decide = chaos.exposed(decide)
        self.whole_tick = self._run_ahead
        self.limit = 0
        self.committed: dict[Node, State] = {}
        self.tick_completed = trio.Event()
        self.is_delayed: Callable[[Node], bool] = lambda _: False
        self._wired_ports: dict[Node, int] = defaultdict(int)  # a bit for each
        self._mail: dict[tuple[Node, int], _Mail] = {}  # by listener and tick
        self._has_sent: set[Node] = set()  # in the tick that each is at
        self._held: dict[Node, None] = {}  # those at the limit; a set that keeps its order
        self._results: dict[int, dict[Node, State]] = defaultdict(dict)  # by uncommitted tick
        self._last_whole_tick = 0

    # The tasks' side.

    def _run_ahead(self, node: Node) -> bool:
        while node.context.tick < self.limit:
            if node not in self._has_sent:
                if self.is_delayed(node):
                    return False
                self._exposed_send(node)
            if node.awaited_ports:
                return False
            self._exposed_decide(node)
            self._go_to_next_tick(node)
        self._held[node] = None
        return False

    def _send_to_all(self, node: Node) -> bool:
        tick = node.context.tick
        self._monitor.generation = tick + 1
        for listener, port in node.links or ():
            if listener.context.tick > tick:  # it has used the word of this task's predecessor
                continue
            mail = self._mail_for(listener, tick)
            if mail.awaited_ports >> port & 1:
                self._mailer.deliver(node, listener, port, node.procedure.word(node.state, port))
                mail.words[port] = listener.mailbox[port]
                mail.awaited_ports ^= 1 << port
                if not mail.awaited_ports and listener.context.tick == tick:
                    self._open_mail(listener)
                    wake(listener)
        self._has_sent.add(node)
        return True

    def _go_to_next_tick(self, node: Node) -> None:
        clock = node.context.clock
        del self._mail[node, clock.tick]
        self._has_sent.remove(node)
        clock.tick += 1
        node.state = self._results[clock.tick][node] = node.decision
        self._monitor.wakeups += 1
        if self.have_all_reached(clock.tick):
            self.tick_completed.set()
        self._open_mail(node)

    def _mail_for(self, node: Node, tick: int) -> _Mail:
        if (node, tick) not in self._mail:
            self._mail[node, tick] = _Mail(node.blanks.copy(), self._wired_ports[node])
        return self._mail[node, tick]

    def _open_mail(self, node: Node) -> None:
        """Make the words for the node's own tick its inputs, once they have all come."""
        mail = self._mail_for(node, node.context.tick)
        node.awaited_ports = mail.awaited_ports
        if not mail.awaited_ports:
            node.inputs = tuple(mail.words)

    # The server's side.

    def wire(self, nodes: list[Node]) -> None:
        """Take on all the nodes of the network."""
        self.committed = {node: node.state for node in nodes}
        for node in nodes:
            for listener, port in self._directory.connect(node):
                self._wired_ports[listener] |= 1 << port

    def rewind(self, clock: Clock) -> None:
        """Put every node back to the last whole tick, which the server's clock shows."""
        self.limit = self._last_whole_tick = clock.tick
        for unfinished in (self._mail, self._results, self._has_sent):
            unfinished.clear()
        for node, state in self.committed.items():
            node.state, node.context.clock = state, clock
        self._held = dict.fromkeys(self.committed)

    def have_all_reached(self, tick: int) -> bool:
        """Return whether every task has worked out its state at a tick that is not committed."""
        return len(self._results[tick]) == len(self.committed)

    def due(self) -> list[Node]:
        return [node for node in self.committed if node.context.tick < self.limit]

    def begin_tick(self) -> list[Node]:
        """Return the held nodes that the limit now lets go on."""
        if not self._mail:  # they have been rewound, and all share the server's clock
            for node in self.committed:
                node.context.clock = evolve(node.context.clock)
                self._open_mail(node)
        released = [node for node in self._held if node.context.tick < self.limit]
        for node in released:
            del self._held[node]
        return released

    def commit(self, reported: list[Node]) -> None:
        self._last_whole_tick += 1
        self.committed = self._results.pop(self._last_whole_tick)

    def review(self) -> Review:
        return Review([], [], [])

    def is_idle(self, node: Node) -> bool:
        return False  # its neighbours are waiting to hear from it


class _Delays:
    """Makes tasks slow on purpose, as `Settings.delay` says, to show what that does to others."""

    def __init__(self, nursery: trio.Nursery, seconds_for: Callable[[Address, int], float]) -> None:
        self._nursery = nursery
        self._seconds_for = seconds_for
        self._delayed_at: dict[Node, int] = {}  # the tick of each node's latest delay
        self._alarms: dict[Node, trio.CancelScope] = {}

    def is_delayed(self, node: Node) -> bool:
        """Return whether the node's task must sleep on. An alarm wakes it when it need not."""
        if self._delayed_at.get(node) != node.context.tick:
            if seconds := self._seconds_for(node.address, node.context.tick):
                deadline = trio.current_time() + seconds
                self._alarms[node] = alarm = trio.CancelScope(deadline=deadline, shield=True)
                self._nursery.start_soon(self._ring, node, alarm, name="delay")
            self._delayed_at[node] = node.context.tick
        return node in self._alarms

    async def _ring(self, node: Node, alarm: trio.CancelScope) -> None:
        with alarm:
            await trio.sleep_forever()
        if self._alarms.get(node) is alarm:
            del self._alarms[node]
            wake(node)

    def cancel(self) -> None:
        """End every delay, and forget that it was served."""
        for alarm in self._alarms.values():
            alarm.cancel()
        self._alarms.clear()
        self._delayed_at.clear()


class ClocklessServer(Server):
    """Tasks that are ahead keep their lead between commands, until an edit sends them back."""

    protocol: Clockless

    def __init__(self, nursery: trio.Nursery, monitor: Monitor, plan: Plan) -> None:
        super().__init__(nursery, monitor, plan, Clockless)
        self._delays = _Delays(nursery, plan.settings.delay or (lambda address, tick: 0))
        if plan.settings.delay:
            self.protocol.is_delayed = self._delays.is_delayed

    async def advance(self, ticks: int) -> int:
        protocol, first, lead = self.protocol, self.clock.tick, self._settings.lead or 1
        with self._working(), trio.move_on_after(SLICE_SECONDS):
            while self.clock.tick < first + ticks and not self.supervisor.failure:
                protocol.limit = min(first + ticks, self.clock.tick + lead)
                await self._release(protocol.begin_tick())
                if protocol.have_all_reached(self.clock.tick + 1):
                    self._commit([])
                    self.clock.tick += 1
                    # No reports are due. This starts a new count of each task's faults.
                    await self.supervisor.wait_for_reports()
                else:
                    protocol.tick_completed = trio.Event()
                    await protocol.tick_completed.wait()
        return self.clock.tick - first

    async def _release(self, nodes: list[Node]) -> None:
        one_at_a_time = self._settings.order is not None
        for node in self._in_order(nodes) if one_at_a_time else nodes:
            node.order = self.protocol.whole_tick
            wake(node)
            if one_at_a_time:
                await self.supervisor.checkpoint()

    async def next_phase(self) -> Phase:
        raise CGPError("With a lead, the tasks are in no common phase to pause at.")

    async def finish_tick(self) -> None:
        """Bring every task back to the last whole tick."""
        self._delays.cancel()
        self.protocol.rewind(self.clock)

    async def assign(self, states: Mapping[Address, State]) -> None:
        self.supervisor.raise_any_failure()
        if not self.protocol.committed:
            await self._spawn_everywhere()
        nodes = [self.directory.at(address) for address in states]
        for node, state in zip(nodes, states.values(), strict=True):
            node.decision = self.protocol.committed[node] = state
        await self.finish_tick()

    async def _spawn_everywhere(self) -> None:
        addresses = list(islice(self.directory.wiring.addresses(), self._settings.max_tasks + 1))
        if not addresses:
            raise CGPError(
                "A lead needs fixed wiring: a graph, or a finite grid such as 'B3/S23:T64,64'."
            )
        self.check_room(len(addresses))
        with self._working():
            nodes = [self.directory.at(address) for address in addresses]
            self.protocol.wire(nodes)
            await self._spawn(nodes)

    async def close(self) -> None:
        self.protocol.limit = self.clock.tick  # so that no task starts another delay
        self._delays.cancel()
        await super().close()

    def states(self) -> dict[Address, State]:
        committed = self.protocol.committed.items()
        return {
            node.address: state for node, state in committed if not node.procedure.rests_in(state)
        }

    def state_of(self, node: Node) -> State:
        return self.protocol.committed[node]
