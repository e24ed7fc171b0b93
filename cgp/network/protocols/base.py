"""What a protocol supplies: the orders for the tasks, and the server's side of each tick."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from cgp.network.directory import Directory
from cgp.network.node import Link, Node, Order
from cgp.network.orders import Orders
from cgp.network.procedure import Address

Phase = Literal["send", "decide", "report", "spawn and reap"]
"""A part of a tick at whose end the server can pause."""


class Work(NamedTuple):
    """What the tasks are to do in one tick.

    Attributes:
        waves: The nodes that take part. Each list is woken a moment after the one before.
        orders: What they do, by the phase that it completes. There are two if the server is to
            pause between deciding and sending. Otherwise one, which takes one wake-up fewer.
    """

    waves: list[list[Node]]
    orders: Mapping[Phase, Order]


class Review(NamedTuple):
    """What a commit means for the tasks.

    Attributes:
        to_spawn: These need a task, and have none.
        idle: These have a task, and need none. They linger for a while before they are reaped.
        to_reap: These have asked to go at once.
    """

    to_spawn: list[Node]
    idle: list[Node]
    to_reap: list[Node]


class WakeError(Exception):
    """The `wake` function of a node's procedure raised this error's `__cause__`."""

    def __init__(self, node: Node) -> None:
        self.node = node


class Protocol(ABC):
    """Who is woken in a tick, what they then do, and who needs a task afterwards."""

    def __init__(self, directory: Directory, orders: Orders) -> None:
        self._directory = directory
        self._orders = orders
        self._monitor = orders.monitor

    @abstractmethod
    def due(self) -> Collection[Node]:
        """Return the nodes whose tasks will take part in the next tick."""

    def is_anyone_due(self) -> bool:
        """Return whether any task will take part in the next tick."""
        return bool(self.due())

    @abstractmethod
    def begin_tick(self, tick: int, pausing: bool) -> Work:
        """Make the nodes that are due ready for the tick after this one, and say what they do."""

    @abstractmethod
    def introduction(self, only: Mapping[Node, list[Link]]) -> Order:
        """Return the order for a task whose `decision` has been set from outside, by an edit.

        Args:
            only: Nodes whose states have not changed, with the links that are new to them.
        """

    @abstractmethod
    def commit(self, reported: list[Node]) -> None:
        """Make these nodes' decisions their states, all together."""

    @abstractmethod
    def review(self) -> Review:
        """Look over the nodes that the last commit bears on.

        Raises:
            WakeError: A procedure's `wake` function failed.
        """

    @abstractmethod
    def is_idle(self, node: Node) -> bool:
        """Return whether the node could do without a task."""

    def awaited_by(self, node: Node) -> list[Address]:
        """Return the speakers that the node's task is waiting to hear from."""
        return []

    def link_made(self, speaker: Node, listener: Node, port: int) -> None:  # noqa: B027 (optional)
        """Take note of a new wire."""

    def link_cut(self, speaker: Node, listener: Node, port: int) -> None:  # noqa: B027 (optional)
        """Take note that a wire is gone."""

    def forget(self, node: Node) -> None:  # noqa: B027 (optional)
        """Take note that a node has left the network."""
