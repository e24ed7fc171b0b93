"""The default protocol: a task speaks only when it changes, and sleeps until that could happen.

A mailbox keeps each neighbour's last word, so silence means "as before". A node can therefore
change only if it has had mail, has just changed, or depends on the clock. Only those are looked
at, and a still life costs nothing.
"""

from cgp.network.chaos import Chaos
from cgp.network.node import Node
from cgp.network.protocols.base import Protocol, Review, WakeError
from cgp.network.task import decide


class OnChange(Protocol):
    """A task decides on inputs that were frozen before the tick, and then sends any change."""

    def _define_orders(self, chaos: Chaos) -> None:
        self.whole_tick = chaos.exposed(self._decide_and_send)
        self.phases = {"decide": chaos.exposed(decide), "send": chaos.exposed(self._send)}
        self.adopt = chaos.exposed(self._introduce)
        self._due: list[Node] = []
        self._might_change: set[Node] = set()

    # The tasks' side.

    def _decide_and_send(self, node: Node) -> bool:
        decide(node)
        if node.decision != node.state:
            self._mailer.send_change(node)
        return True

    def _send(self, node: Node) -> bool:
        if node.decision != node.state:
            self._mailer.send_change(node)
        return True

    def _introduce(self, node: Node) -> bool:
        # Even an unchanged state can be news: a listener starts out assuming its own blank.
        self._mailer.send_news(node)
        return True

    # The server's side.

    def due(self) -> list[Node]:
        return self._due

    def begin_tick(self) -> list[Node]:
        due, self._due = self._due, []
        for node in due:
            node.inputs = tuple(node.mailbox)
        return due

    def commit(self, reported: list[Node]) -> None:
        # After an edit, the nodes that were due still are.
        might_change = self._might_change = {*self._mailer.recipients, *self._due}
        for node in reported:
            # A timeless task that has just decided on no change would only do so again. An edit
            # leaves no inputs, since it is not the task's own decision.
            if node.decision != node.state or not (node.inputs and node.procedure.timeless):
                node.state = node.decision
                might_change.add(node)

    def review(self) -> Review:
        due: list[Node] = []
        to_spawn: list[Node] = []
        idle: list[Node] = []
        try:
            for node in self._might_change:
                if node.mailbox == node.blanks and node.at_rest:  # `is_idle`, without the call
                    idle.append(node)
                    continue
                if not node.has_task:
                    to_spawn.append(node)
                wake = node.procedure.wake
                if wake is None or wake(node.state, node.mailbox):
                    due.append(node)
        except Exception as error:
            raise WakeError(node) from error
        self._due = due
        return Review(to_spawn, idle, [])

    def is_idle(self, node: Node) -> bool:
        return node.mailbox == node.blanks and node.at_rest
