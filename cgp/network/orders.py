"""Turns a protocol's work into the orders that tasks are given: with delays, chaos and the trace.

Most runs use none of those. So each protocol also has a *fast order*, which does the same work with
nothing round it, and which it uses in any tick for which `Orders.is_plain` holds.
"""

from collections.abc import Iterable

from cgp.network.chaos import Chaos
from cgp.network.delays import Delays
from cgp.network.exchange import Exchange
from cgp.network.mailer import Mailer
from cgp.network.monitor import Monitor
from cgp.network.node import Link, Node, Order
from cgp.network.task import decide


class Orders:
    """What the protocols, and the supervisors of open composites, make their orders from.

    Attributes:
        may_have_groups: Whether any composite may be open.
        parts_send_only_news: Whether the parts of one speak only when they have something new.
    """

    def __init__(
        self, mailer: Mailer, monitor: Monitor, chaos: Chaos, delays: Delays | None
    ) -> None:
        self.mailer = mailer
        self.monitor = monitor
        self.chaos = chaos
        self.delays = delays
        self.may_have_groups = self.parts_send_only_news = False

    @property
    def is_plain(self) -> bool:
        """Whether nothing can go wrong, nobody is watching, and every task decides by itself."""
        return not (
            self.monitor.followers or self.mailer.has_faults or self.delays or self.may_have_groups
        )

    def to_do(self, work: Order, *, ends_the_tick: bool = True) -> Order:
        """Return the order to do some work of a tick. Its task may be slow, die and be traced."""
        exposed, monitor = self.chaos.exposed(work), self.monitor

        def order(node: Node) -> bool:
            if self.delays and self.delays.is_delayed(node):
                return False
            if monitor.followers:
                monitor.record("wake", node.address, node.context.tick + 1)
            done = exposed(node)
            if done and ends_the_tick and monitor.followers:
                monitor.record("report", node.address, node.context.tick + 1, word=node.decision)
            return done

        return order

    def decide(self, node: Node) -> bool:
        """Work out the node's next state; or, if it is an open composite, have its parts do so."""
        if node.group is None:
            decide(node)
        elif not node.group.decide():
            return False
        if self.monitor.followers:
            self.monitor.record("decide", node.address, node.context.tick + 1, word=node.decision)
        return True

    def take_part(self, exchange: Exchange, node: Node, wires: Iterable[Link]) -> bool:
        """Send the node's state down its wires, wait to hear from all its speakers, and decide."""
        return exchange.send(node, wires) and exchange.has_heard_all(node) and self.decide(node)
