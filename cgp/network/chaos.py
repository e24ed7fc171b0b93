"""Chaos: kills tasks at random, to show that the result does not depend on their survival.

A protocol wraps its orders with `exposed`. With no chaos nothing is wrapped, and it costs nothing.
"""

from cgp.network.node import Node, Order
from cgp.network.task import Killed
from cgp.support.hashing import fingerprint


class Chaos:
    """Kills a share of the tasks that are woken, each at a random point of its work.

    The points are before it starts, before each message, and before it reports. A doomed task is
    given a *fuse*: the number of points that it will still get past.
    """

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self._fuses: dict[Node, int] = {}
        self._attempts: dict[Node, int] = {}  # at the order that a task is now carrying out

    def exposed(self, order: Order, *, ends_in_a_report: bool = True) -> Order:
        """Return the same order, but such that its task may be killed while it carries it out."""
        if not self.rate:
            return order

        def exposed_order(node: Node) -> bool:
            self._choose_fate(node)
            self.pass_a_point(node)
            done = order(node)
            if ends_in_a_report:
                if self._fuses.pop(node, None) is not None:  # this is its last chance to die
                    raise Killed("killed by chaos")
                del self._attempts[node]
            return done

        return exposed_order

    def pass_a_point(self, node: Node) -> None:
        """Raise `Killed` if this is the point at which the node's task is to die."""
        fuse = self._fuses.pop(node, None)
        if fuse == 0:
            raise Killed("killed by chaos")
        if fuse:
            self._fuses[node] = fuse - 1

    def _choose_fate(self, node: Node) -> None:
        attempt = self._attempts[node] = self._attempts.get(node, 0) + 1
        # A replacement can be killed too, but ever less often, so that even a rate of 1 ends.
        if _chance(node, "doom", attempt) < self.rate / attempt:
            points = len(node.mailbox) + 2  # it has about as many listeners as ports
            self._fuses[node] = int(_chance(node, "fuse", attempt) * points)


def _chance(node: Node, *draw: str | int) -> float:
    # No result depends on who is killed, so any address will do, even one with no lasting hash.
    return node.context.chance(fingerprint(node.address, strict=False), fingerprint(draw))
