"""The directory: finds the node at an address, and keeps only the nodes that are needed.

The wiring may be infinite, so nodes are made as the activity reaches them, and forgotten when it
has passed. A node exists while it has a task, or while a link leads to it.
"""

from collections.abc import Callable, Collection

from cgp.network.node import Link, Node
from cgp.network.procedure import CGP, Address, Clock, Context, Word
from cgp.network.wiring import Wiring

# On a grid, one speaker can make nodes for itself and for eight listeners before any has a task.
_MOST_NODES_A_TASK = 9


class Directory:
    """The nodes of one network.

    Args:
        procedure_at: Gives the CGP for a new node.
        check_room: Raises if so many tasks would be past the limit.
    """

    def __init__(
        self,
        procedure_at: Callable[[Address], CGP],
        wiring: Wiring,
        clock: Clock,
        check_room: Callable[[int], None],
    ) -> None:
        self.nodes: dict[Address, Node] = {}
        self.wiring = wiring
        self.procedure_at = procedure_at
        self._clock = clock
        self._check_room = check_room
        self._blanks: dict[tuple[CGP, int], list[Word]] = {}  # by procedure and number of ports

    def at(self, address: Address) -> Node:
        """Return the node at an address, making it if there is none."""
        return self.nodes.get(address) or self._create(address)

    def _create(self, address: Address) -> Node:
        kind = procedure, ports = self.procedure_at(address), self.wiring.ports(address)
        blanks = self._blanks.get(kind) or self._blanks.setdefault(kind, procedure.blanks(ports))
        node = self.nodes[address] = Node(procedure, Context(address, self._clock), blanks)
        return node

    def connect(self, node: Node) -> Collection[Link]:
        """Give a node its links, if it has none yet, and return them.

        It then holds its listeners' nodes itself, so its messages need no look-up.
        """
        if node.links is None:
            # Nodes come before their tasks, and could fill the memory before that limit is met.
            self._check_room(len(self.nodes) // _MOST_NODES_A_TASK)
            find, create = self.nodes.get, self._create
            node.links = [
                (find(address) or create(address), port)
                for address, port in self.wiring.listeners(node.context.address)
            ]
            for listener, _ in node.links:
                listener.incoming_links += 1
        return node.links

    def renew(self, address: Address) -> Node:
        """Return the node at an address whose ports have been rewired, with an empty mailbox."""
        node = self.at(address)
        node.blanks = node.procedure.blanks(self.wiring.ports(address))
        node.mailbox = node.blanks.copy()
        return node

    def link(self, speaker: Node, listener: Node, port: int) -> None:
        """Add one link to a speaker's, unless it has yet to be given any."""
        if speaker.links is not None:
            _changeable(speaker)[listener, port] = None
            listener.incoming_links += 1

    def unlink(self, speaker: Node, listener: Node, port: int) -> None:
        """Take one link from a speaker's."""
        del _changeable(speaker)[listener, port]
        listener.incoming_links -= 1

    def release(self, node: Node) -> None:
        """Take back the links of a node that has lost its task, and forget what nothing needs."""
        links, node.links = node.links, None
        for listener, _ in links or ():
            listener.incoming_links -= 1
            if not (listener.incoming_links or listener.has_task):
                del self.nodes[listener.context.address]
        if not node.incoming_links:
            self.nodes.pop(node.context.address, None)


def _changeable(speaker: Node) -> dict[Link, None]:
    """Its links as a dictionary's keys, so that even a hub can lose one at little cost."""
    if not isinstance(speaker.links, dict):
        speaker.links = dict.fromkeys(speaker.links or ())
    return speaker.links
