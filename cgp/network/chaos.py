"""Chaos: kills tasks at random, to show that the result does not depend on their survival."""

from collections.abc import Hashable
from functools import lru_cache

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
        self._under_way: set[Address] = set()  # those whose present attempt has its fate

    def exposed(self, order: Order) -> Order:
        """Return the same order, but such that its task may be killed while it carries it out."""
        if not self.rate:
            return order

        def exposed_order(node: Node) -> bool:
            address = node.address
            # How often a task has to wait depends on the order of tasks, so its fate is chosen only
            # when it starts on the order, and not each time that it is woken.
            if address not in self._under_way:
                self._choose_fate(node)
                self.pass_a_point(node, "on waking")
            if not order(node):
                return False
            self._under_way.discard(address)
            if self._fuses.pop(address, None) is not None:  # this is its last chance to die
                raise Killed("killed by chaos", "before reporting")
            self._attempts.pop(address, None)
            return True

        return exposed_order

    def pass_a_point(self, node: Node, point: str) -> None:
        """Raise `Killed` if this is the point at which the node's task is to die."""
        fuse = self._fuses.pop(node.address, None) if self._fuses else None
        if fuse == 0:
            self._under_way.discard(node.address)
            raise Killed("killed by chaos", point)
        if fuse:
            self._fuses[node.address] = fuse - 1

    def _choose_fate(self, node: Node) -> None:
        address = node.address
        self._under_way.add(address)
        attempt = self._attempts[address] = self._attempts.get(address, 0) + 1
        # A replacement can be killed too, but ever less often, so that even a rate of 1 ends.
        if chance(node, "doom", attempt) < self.rate / attempt:
            points = len(node.mailbox) + 2  # it has about as many listeners as ports
            self._fuses[address] = int(chance(node, "fuse", attempt) * points)


def chance(node: Node, *draw: str | int) -> float:
    """Return a number in [0, 1) for a fault at a node in its present tick, fixed by the seed."""
    return node.context.chance(hash_of(node.address), hash_of(draw))


@lru_cache(maxsize=1 << 16)
def hash_of(value: Hashable) -> int:
    """Return the fingerprint of an address or a draw. The same ones come at every tick."""
    # No result depends on the faults, so any address will do, even one with no lasting hash.
    return fingerprint(value, strict=False)
