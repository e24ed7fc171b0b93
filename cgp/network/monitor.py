"""What a network has been doing: its statistics, and its trace."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, Self

from attrs import frozen

from cgp.network.procedure import Address, Word

Kind = Literal["spawn", "reap", "restart", "message", "ask-neighbours", "ask-removal"]

TRACE_LENGTH = 1_000_000


@frozen
class Statistics:
    """What a network has done, up to its last commit.

    Attributes:
        generation: The last whole generation.
        tasks: How many tasks there are now. The other figures are running totals.
        spawned: Tasks started, not counting restarts.
        reaped: Tasks ended.
        wakeups: How often a task has been woken to decide on its next state.
        messages: Words delivered.
        restarts: Tasks that died and were replaced.
    """

    generation: int = 0
    tasks: int = 0
    spawned: int = 0
    reaped: int = 0
    wakeups: int = 0
    messages: int = 0
    restarts: int = 0


class Event(NamedTuple):
    """Something that happened to a task.

    Attributes:
        kind: "spawn", "reap", "restart" or "message"; and in the article's protocol,
            "ask-neighbours" or "ask-removal".
        generation: The one that was being worked towards.
        address: The task's. For a message, the sender's.
        to: A message's listener.
        port: The port on which that listener hears it.
        word: What the message says.
        cause: Why a restarted task had died.
    """

    kind: Kind
    generation: int
    address: Address
    to: Address = None
    port: int | None = None
    word: Word = None
    cause: str | None = None

    def as_dict(self) -> dict[str, Any]:
        """Return the fields that this kind of event has, as for a line of JSON."""
        return {name: value for name, value in self._asdict().items() if value is not None}


class Monitor:
    """The running totals, and whoever follows the events. It can serve one server after another."""

    def __init__(self) -> None:
        self.spawned = self.reaped = self.wakeups = self.messages = self.restarts = 0
        self.published = Statistics()
        self.generation = 0  # the one being worked towards
        self.followers: list[Callable[[Event], object]] = []

    def publish(self, generation: int) -> None:
        """Freeze the totals for `statistics()`, which any thread may call."""
        self.generation = generation
        self.published = Statistics(
            generation,
            self.spawned - self.reaped,
            self.spawned,
            self.reaped,
            self.wakeups,
            self.messages,
            self.restarts,
        )

    def record(self, kind: Kind, address: Address, **details: Any) -> None:
        """Make an event, and tell the followers. Hot loops first check that there are any."""
        self.announce(Event(kind, self.generation, address, **details))

    def announce(self, event: Event) -> None:
        """Tell the followers of an event."""
        for follower in self.followers:
            follower(event)


class Trace:
    """A record of a network's latest events. Iterating over it gives them, oldest first.

    It records from its creation until `stop`, or the end of its `with` block.
    """

    def __init__(self, monitor: Monitor, length: int = TRACE_LENGTH) -> None:
        self._events: deque[Event] = deque(maxlen=length)
        self._monitor = monitor
        # A new list, because another thread may be going through the old one.
        monitor.followers = [*monitor.followers, self._events.append]

    def stop(self) -> None:
        """Record no more."""
        followers = self._monitor.followers
        self._monitor.followers = [each for each in followers if each != self._events.append]

    def take(self) -> list[Event]:
        """Remove the events so far, and return them."""
        return [self._events.popleft() for _ in range(len(self._events))]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events.copy())

    def __len__(self) -> int:
        return len(self._events)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
