"""The two protocols. They differ in the orders that tasks get, and in who is woken."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal, NamedTuple

from cgp.network.mailer import Post
from cgp.network.node import Directory, Node
from cgp.network.task import ASK, DECIDE, GREET, INTRODUCE, REPORT, TELL

Phase = Literal["send", "decide", "report", "spawn and reap"]


class Review(NamedTuple):
    """What a commit means for the tasks."""

    wanted: list[Node]  # these need a task and have none
    idle: list[Node]  # these have a task and need none
    leaving: list[Node]  # these have asked to go


class WakeError(Exception):
    """The wake condition of the node in `args[0]` raised `__cause__`."""


class Protocol(ABC):
    """The server's side of a protocol."""

    phases: dict[Phase, int]  # the order for each phase in which the tasks act
    adoption: int  # the order for a task whose state a client has set

    def __init__(self, directory: Directory, post: Post) -> None:
        self._directory = directory
        self._post = post

    @abstractmethod
    def begin(self) -> list[Node]:
        """Make ready for a tick, and say whose tasks take part."""

    @abstractmethod
    def commit(self, reported: list[Node]) -> None:
        """Make these nodes' decisions their states, all together."""

    @abstractmethod
    def review(self) -> Review:
        """Look over the nodes that the last commit bears on."""

    @abstractmethod
    def is_idle(self, node: Node) -> bool:
        """Whether the node could do without a task."""

    @abstractmethod
    def due(self) -> list[Node]:
        """The nodes whose tasks take part in the next tick."""


class OnChange(Protocol):
    """A task speaks when it changes, and is woken when its wake condition holds."""

    adoption = TELL | INTRODUCE | REPORT

    def __init__(self, directory: Directory, post: Post) -> None:
        super().__init__(directory, post)
        self.phases = {"decide": DECIDE | REPORT, "send": TELL | REPORT}
        self._due: list[Node] = []
        self._stirred: set[Node] = set()

    def begin(self) -> list[Node]:
        due, self._due = self._due, []
        for node in due:
            node.inputs = tuple(node.slots)
        return due

    def commit(self, reported: list[Node]) -> None:
        stirred = self._stirred = {*self._post.recipients, *self._due}
        for node in reported:
            # A timeless task that has just decided on no change would only do so again.
            if node.decision != node.state or not (node.inputs and node.procedure.timeless):
                node.state = node.decision
                stirred.add(node)

    def review(self) -> Review:
        due: list[Node] = []
        wanted: list[Node] = []
        idle: list[Node] = []
        try:
            for node in self._stirred:
                if node.slots == node.blanks and node.at_rest:
                    idle.append(node)
                    continue
                if not node.staffed:
                    wanted.append(node)
                wake = node.procedure.wake
                if wake is None or wake(node.state, node.slots):
                    due.append(node)
        except Exception as error:
            raise WakeError(node) from error
        self._due = due
        return Review(wanted, idle, [])

    def is_idle(self, node: Node) -> bool:
        return node.slots == node.blanks and node.at_rest

    def due(self) -> list[Node]:
        return self._due


class Article(Protocol):
    """Every task speaks every tick, and decides once it has heard from all that it is wired to.
    Two nodes that are both at rest are not wired."""

    adoption = REPORT

    def __init__(self, directory: Directory, post: Post) -> None:
        super().__init__(directory, post)
        self.phases = {"send": GREET | REPORT, "decide": DECIDE | ASK | REPORT}
        self._stirred: set[Node] = set()

    def begin(self) -> list[Node]:
        staffed = self.due()
        active = {node for node in staffed if not node.at_rest}
        wires = self._post.wires = {}
        for node in staffed:
            node.slots = node.blanks.copy()
            node.inputs = tuple(node.slots)
            links = self._directory.connect(node)
            wires[node] = links if node in active else [link for link in links if link[0] in active]
            for listener, port in wires[node]:
                listener.awaited |= 1 << port
        return staffed

    def commit(self, reported: list[Node]) -> None:
        self._stirred = set()
        for node in reported:
            # A procedure that is never at rest feeds its listeners from its first commit on.
            fed = not node.at_rest and (node.procedure.quiescent or node.links is not None)
            node.state = node.decision
            if change := (not node.at_rest) - fed:
                self._stirred.add(node)
                for listener, _ in self._directory.connect(node):
                    listener.feeders += change
                    self._stirred.add(listener)

    def review(self) -> Review:
        wanted = [node for node in self._stirred if not (node.staffed or self.is_idle(node))]
        asked, self._post.leaving = self._post.leaving, []
        return Review(wanted, self._idle_among(self._stirred), self._idle_among(asked))

    def _idle_among(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if self.is_idle(node)]

    def is_idle(self, node: Node) -> bool:
        return not node.feeders and node.at_rest

    def due(self) -> list[Node]:
        return [node for node in self._directory.nodes.values() if node.staffed]


PROTOCOLS: dict[str, type[Protocol]] = {"change": OnChange, "article": Article}
