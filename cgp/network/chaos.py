"""Deliberate faults: killed tasks, and corrupted or lost messages."""

from collections.abc import Callable

from cgp.network.monitor import Event
from cgp.network.node import Node
from cgp.network.procedure import Word
from cgp.support.hashing import fingerprint

LOST = object()
"""What an interceptor returns for a message that should never arrive."""

Interceptor = Callable[[Event], Word]


class Killed(Exception):
    """Ends a task on purpose. Unlike a fault of its own, this never counts against it."""


class Chaos:
    """Kills a share of the tasks that are woken, each at a random point of its work."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._fuses: dict[Node, int] = {}
        self._lives: dict[Node, int] = {}

    def begin(self, node: Node) -> None:
        """A task starts on an order: choose whether it dies, and after how many messages."""
        life = self._lives[node] = self._lives.get(node, 0) + 1
        # A replacement can be killed too, but ever less often, so that even a rate of 1 ends.
        if _chance(node, "doom", life) < self._rate / life:
            points = len(node.slots) + 2
            self._fuses[node] = int(_chance(node, "fuse", life) * points)
        self.tick(node)

    def tick(self, node: Node) -> None:
        """The task passes a point at which it could die."""
        fuse = self._fuses.pop(node, None)
        if fuse == 0:
            raise Killed("killed by chaos")
        if fuse:
            self._fuses[node] = fuse - 1

    def end(self, node: Node) -> None:
        """The task is about to report, which is its last chance to die."""
        if self._fuses.pop(node, None) is not None:
            raise Killed("killed by chaos")
        del self._lives[node]


def _chance(node: Node, *draw: str | int) -> float:
    # No result depends on who is killed, so any address will do, even one with no lasting hash.
    return node.context.chance(fingerprint(node.address, strict=False), fingerprint(draw))
