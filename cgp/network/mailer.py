"""How a task's words reach its listeners' mailboxes.

A message overwrites a slot and is never a difference, so sending it again is harmless.
"""

from cgp.network.chaos import LOST, Chaos, Interceptor
from cgp.network.monitor import Event, Monitor
from cgp.network.node import Directory, Link, Node
from cgp.network.procedure import Word
from cgp.network.values import immutable
from cgp.support.errors import CGPError
from cgp.support.interrupts import interruptible


class Post:
    """Tasks call this themselves: no message passes through the server."""

    def __init__(
        self,
        directory: Directory,
        monitor: Monitor,
        intercept: Interceptor | None,
        chaos: Chaos | None,
    ) -> None:
        self.recipients: list[Node] = []  # one entry for each message since the last commit
        self.wires: dict[Node, list[Link]] = {}  # whom each greets, in the article's protocol
        self.leaving: list[Node] = []
        self._directory = directory
        self._monitor = monitor
        self._intercept = intercept
        self._chaos = chaos
        self._tampered = bool(intercept or chaos)

    def tell(self, node: Node) -> None:
        """Send the node's decision, which is a change, to each listener for which it is news."""
        if node.procedure.output or self._tampered or self._monitor.followers:
            self.tell_news(node)
            return
        # The word is the state, so a change is news to every listener.
        state, recipients = node.decision, self.recipients
        for listener, port in node.links or self._directory.connect(node):
            listener.slots[port] = state
            recipients.append(listener)

    def tell_news(self, node: Node) -> None:
        """Send the node's decision to each listener whose mailbox holds another word."""
        state, procedure, recipients = node.decision, node.procedure, self.recipients
        links = node.links or self._directory.connect(node)
        watched = self._tampered or self._monitor.followers
        output, words = procedure.output, procedure.outputs and procedure.outputs(state)
        for listener, port in links:
            word = words[port] if words else output(state, port) if output else state
            if listener.slots[port] != word:
                if watched:
                    self._deliver(node, listener, port, word)
                else:
                    listener.slots[port] = word
                    recipients.append(listener)

    def greet(self, node: Node, heard_all: list[Node]) -> None:
        """Send the node's state down each of its wires, news or not, and add to `heard_all`
        each listener that was waiting for no one else."""
        for listener, port in self.wires[node]:
            if listener.awaited >> port & 1:
                self._deliver(node, listener, port, node.procedure.word(node.state, port))
                listener.awaited ^= 1 << port
                if not listener.awaited:
                    listener.inputs = tuple(listener.slots)
                    heard_all.append(listener)

    def ask(self, node: Node) -> bool:
        """A newborn asks the server for its neighbours, and an isolated node to be removed.

        Returns whether the node has been given a new order, and so has nothing to report.
        """
        procedure = node.procedure
        if procedure.quiescent and node.decision == procedure.initial:
            if not node.feeders:
                self._monitor.record("ask-removal", node.address)
                self.leaving.append(node)
        elif node.at_rest:
            self._monitor.record("ask-neighbours", node.address)
            self._directory.connect(node)
        return False

    def _deliver(self, sender: Node, listener: Node, port: int, word: Word) -> None:
        monitor = self._monitor
        if self._tampered or monitor.followers:
            if self._chaos:
                self._chaos.tick(sender)
            message = Event(
                "message", monitor.generation, sender.address, listener.address, port, word
            )
            if self._intercept:
                word = _intercepted(self._intercept, message)
                if word is LOST:
                    return
            monitor.pass_on(message._replace(word=word))
        listener.slots[port] = word
        self.recipients.append(listener)


@interruptible
def _intercepted(intercept: Interceptor, message: Event) -> Word:
    word = intercept(message)
    if word is None and message.word is not None:
        raise CGPError(
            "`intercept` returned None. It returns the word to deliver: event.word to change"
            " nothing, or cgp.LOST. To only look at messages, use `trace`."
        )
    return immutable(word, "The word from `intercept`")
