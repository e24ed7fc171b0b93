"""The protocol of Matt McDonnell's article on Life in Erlang: every task speaks every tick.

1. A task sends its state down each of its wires. Two nodes that are both at rest are not wired.
2. It decides once it has heard from all that it is wired to, and sleeps until then.
3. A newborn asks the server for its neighbours. A node at rest with no active neighbour asks to
   be removed, which is granted unless a newborn needs it.
"""

from collections.abc import Iterable

from cgp.network.chaos import Chaos
from cgp.network.node import Link, Node
from cgp.network.protocols.base import Protocol, Review
from cgp.network.task import decide, wake


class Article(Protocol):
    """A task sends its state first, and then decides on what it hears in the same tick."""

    def _define_orders(self, chaos: Chaos) -> None:
        self._exposed_send = chaos.exposed(self._send_to_all, ends_in_a_report=False)
        self._exposed_decide = chaos.exposed(decide)
        self.whole_tick = self._send_and_decide
        self.phases = {"send": chaos.exposed(self._send_to_all), "decide": self._send_and_decide}
        self.adopt = chaos.exposed(lambda _: True)  # it will speak in the next tick anyway
        self._unsent: dict[Node, list[Link]] = {}  # the wires of each task that has yet to send
        self._asked_to_go: list[Node] = []
        self._changed: set[Node] = set()  # nodes that woke or came to rest, and their listeners

    # The tasks' side.

    def _send_and_decide(self, node: Node) -> bool:
        if node in self._unsent:
            self._exposed_send(node)
        if node.awaited_ports:
            return False
        self._exposed_decide(node)
        self._ask_the_server(node)
        return True

    def _send_to_all(self, node: Node) -> bool:
        deliver, word, state = self._mailer.deliver, node.procedure.word, node.state
        for listener, port in self._unsent.get(node, ()):
            if listener.awaited_ports >> port & 1:  # unless this task's predecessor sent it
                deliver(node, listener, port, word(state, port))
                listener.awaited_ports ^= 1 << port
                if not listener.awaited_ports:
                    listener.inputs = tuple(listener.mailbox)
                    if listener.order:
                        wake(listener)
        self._unsent.pop(node, None)
        return True

    def _ask_the_server(self, node: Node) -> None:
        if node.procedure.rests_in(node.decision):
            if not node.active_speakers:
                self._monitor.record("ask-removal", node.address)
                self._asked_to_go.append(node)
        elif node.at_rest:
            self._monitor.record("ask-neighbours", node.address)
            self._directory.connect(node)

    # The server's side.

    def due(self) -> list[Node]:
        return [node for node in self._directory.nodes.values() if node.has_task]

    def begin_tick(self) -> list[Node]:
        due = self.due()
        active = {node for node in due if not node.at_rest}
        for node in due:
            node.mailbox = node.blanks.copy()  # a port that is not wired reads as blank
            node.inputs = tuple(node.mailbox)
            links = self._directory.connect(node)
            wires = links if node in active else [link for link in links if link[0] in active]
            self._unsent[node] = wires
            for listener, port in wires:
                listener.awaited_ports |= 1 << port
        return due

    def commit(self, reported: list[Node]) -> None:
        self._changed = set()
        for node in reported:
            # A procedure that never rests is counted as active from its first commit on, which is
            # when it gets its links.
            was_active = not node.at_rest and (node.procedure.quiescent or node.links is not None)
            node.state = node.decision
            if change := (not node.at_rest) - was_active:
                self._changed.add(node)
                for listener, _ in self._directory.connect(node):
                    listener.active_speakers += change
                    self._changed.add(listener)

    def review(self) -> Review:
        to_spawn = [node for node in self._changed if not (node.has_task or self.is_idle(node))]
        asked, self._asked_to_go = self._asked_to_go, []
        return Review(to_spawn, self._idle_among(self._changed), self._idle_among(asked))

    def _idle_among(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if self.is_idle(node)]

    def is_idle(self, node: Node) -> bool:
        return not node.active_speakers and node.at_rest
