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
    """A network at its last commit. All but `generation` and `tasks` are running totals."""

    generation: int = 0
    tasks: int = 0
    spawned: int = 0
    reaped: int = 0
    wakeups: int = 0
    messages: int = 0
    restarts: int = 0


class Event(NamedTuple):
    """Something that happened to the task at `address`, on the way to `generation`.

    A message also has `to`, `port` and `word`; a restart has its `cause`.
    """

    kind: Kind
    generation: int
    address: Address
    to: Address = None
    port: int | None = None
    word: Word = None
    cause: str | None = None

    def as_dict(self) -> dict[str, Any]:
        """The fields that this kind of event has."""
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
        """Tell the followers. Hot loops first check that there are any."""
        self.announce(Event(kind, self.generation, address, **details))

    def announce(self, event: Event) -> None:
        """The same, for an event that is ready made."""
        for follower in self.followers:
            follower(event)


class Trace:
    """The latest events, oldest first, from its creation until `stop` or the end of its `with`."""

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
