"""Chaos: kills tasks at random, to show that the result does not depend on their survival."""

from cgp.network.node import Node, Order
from cgp.network.procedure import Address
from cgp.network.task import Killed
from cgp.support.hashing import fingerprint


class Chaos:
    """Kills a share of the tasks that are woken, each at a random point of its work.

    The points are before it starts, before each message, and before it reports. A doomed task is
    given a *fuse*: the number of points that it will still get past.
    """

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self._fuses: dict[Address, int] = {}
        self._attempts: dict[Address, int] = {}  # at the order that a task is now carrying out

    def exposed(self, order: Order) -> Order:
        """Return the same order, but such that its task may be killed while it carries it out."""
        if not self.rate:
            return order

        def exposed_order(node: Node) -> bool:
            self._choose_fate(node)
            self.pass_a_point(node, "on waking")
            done = order(node)
            if self._fuses.pop(node.address, None) is not None:  # its last chance to die
                raise Killed("killed by chaos", "before reporting" if done else "before waiting")
            if done:
                del self._attempts[node.address]
            return done

        return exposed_order

    def pass_a_point(self, node: Node, point: str) -> None:
        """Raise `Killed` if this is the point at which the node's task is to die."""
        fuse = self._fuses.pop(node.address, None)
        if fuse == 0:
            raise Killed("killed by chaos", point)
        if fuse:
            self._fuses[node.address] = fuse - 1

    def _choose_fate(self, node: Node) -> None:
        address = node.address
        attempt = self._attempts[address] = self._attempts.get(address, 0) + 1
        # A replacement can be killed too, but ever less often, so that even a rate of 1 ends.
        if chance(node, "doom", attempt) < self.rate / attempt:
            points = len(node.mailbox) + 2  # it has about as many listeners as ports
            self._fuses[address] = int(chance(node, "fuse", attempt) * points)


def chance(node: Node, *draw: str | int) -> float:
    """Return a number in [0, 1) for a fault at a node in its present tick, fixed by the seed."""
    # No result depends on the faults, so any address will do, even one with no lasting hash.
    return node.context.chance(fingerprint(node.address, strict=False), fingerprint(draw))
