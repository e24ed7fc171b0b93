"""What a protocol supplies: the orders for the tasks, and the server's side of each tick."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from cgp.network.chaos import Chaos
from cgp.network.directory import Directory
from cgp.network.mailer import Mailer
from cgp.network.monitor import Monitor
from cgp.network.node import Node, Order

Phase = Literal["send", "decide", "report", "spawn and reap"]
"""A part of a tick at whose end the server can pause."""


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
    """Who is woken in a tick, what they then do, and who needs a task afterwards.

    Attributes:
        whole_tick: The order to decide and to send, for when the server does not pause.
        phases: The same work as two orders, in their sequence, for when it does.
        adopt: The order for a task whose `decision` has been set from outside, by an edit.
    """

    whole_tick: Order
    phases: dict[Phase, Order]
    adopt: Order

    def __init__(
        self, directory: Directory, mailer: Mailer, monitor: Monitor, chaos: Chaos
    ) -> None:
        self._directory = directory
        self._mailer = mailer
        self._monitor = monitor
        self._define_orders(chaos)

    @abstractmethod
    def _define_orders(self, chaos: Chaos) -> None:
        """Set `whole_tick`, `phases` and `adopt`, and whatever else the protocol keeps."""

    @abstractmethod
    def due(self) -> list[Node]:
        """Return the nodes whose tasks will take part in the next tick."""

    @abstractmethod
    def begin_tick(self) -> list[Node]:
        """Make the nodes that are due ready for a tick, and return them."""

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
