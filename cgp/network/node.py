"""Nodes: the mailbox and the committed state of each address, which outlive its tasks."""

from collections.abc import Callable

from trio.lowlevel import Task

from cgp.network.procedure import CGP, Address, Clock, Context, Word
from cgp.network.wiring import Wiring

Link = tuple["Node", int]

_MOST_NODES_A_TASK = 9


class Node:
    """All that a task needs, kept outside it so that a new task can take its place."""

    __slots__ = (
        "awaited", "blanks", "context", "decision", "feeders", "holders", "idle_since", "inputs",
        "links", "order", "parked", "procedure", "slots", "staffed", "state",
    )  # fmt: skip

    def __init__(self, procedure: CGP, context: Context, blanks: list[Word]) -> None:
        self.procedure = procedure
        self.context = context
        self.state = procedure.initial  # as last committed
        self.decision = procedure.initial  # the next state, until it is committed

        self.blanks = blanks
        self.slots = blanks.copy()  # the mailbox: the last word heard on each port
        self.inputs: tuple[Word, ...] = ()  # the slots, frozen for a tick
        self.links: list[Link] | None = None  # its listeners' mailboxes, once it has spoken
        self.holders = 0  # how many links lead here

        self.staffed = False  # whether it has a task
        self.parked: Task | None = None  # that task, while it sleeps
        self.order = 0  # what that task has yet to do
        self.idle_since = 0

        # The article's protocol only.
        self.awaited = 0  # a bit for each port that it has yet to hear from
        self.feeders = 0  # how many links lead here from nodes that are not at rest

    @property
    def address(self) -> Address:
        """Where it is."""
        return self.context.address

    @property
    def at_rest(self) -> bool:
        """Whether it is in a quiescent state."""
        return self.procedure.quiescent and bool(self.state == self.procedure.initial)


class Directory:
    """The nodes by address. A node exists while it has a task or a link leads to it."""

    def __init__(
        self,
        procedure_at: Callable[[Address], CGP],
        wiring: Wiring,
        clock: Clock,
        check_room: Callable[[int], None],
    ) -> None:
        self._check_room = check_room
        self.nodes: dict[Address, Node] = {}
        self._procedure_at = procedure_at
        self.wiring = wiring
        self._clock = clock
        self._blanks: dict[tuple[CGP, int], list[Word]] = {}

    def at(self, address: Address) -> Node:
        """The node at an address, made if need be."""
        return self.nodes.get(address) or self._create(address)

    def _create(self, address: Address) -> Node:
        kind = procedure, ports = self._procedure_at(address), self.wiring.ports(address)
        blanks = self._blanks.get(kind) or self._blanks.setdefault(kind, procedure.blanks(ports))
        node = self.nodes[address] = Node(procedure, Context(address, self._clock), blanks)
        return node

    def connect(self, node: Node) -> list[Link]:
        """Hand a node its listeners' mailboxes, so that its messages need no look-up."""
        if node.links is None:
            # Mailboxes come before their tasks, and could fill the memory first.
            self._check_room(len(self.nodes) // _MOST_NODES_A_TASK)
            find, create = self.nodes.get, self._create
            node.links = [
                (find(address) or create(address), port)
                for address, port in self.wiring.listeners(node.context.address)
            ]
            for listener, _ in node.links:
                listener.holders += 1
        return node.links

    def release(self, node: Node) -> None:
        """Take back the links of a node that has no task, and forget what nothing now needs."""
        links, node.links = node.links, None
        for listener, _ in links or ():
            listener.holders -= 1
            if not (listener.holders or listener.staffed):
                del self.nodes[listener.context.address]
        if not node.holders:
            self.nodes.pop(node.context.address, None)
