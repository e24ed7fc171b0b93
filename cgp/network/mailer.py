"""How a message is delivered: the sending task writes it into the listener's mailbox.

No message passes through the server, and there is no queue. A message overwrites the slot for its
port and is never a difference, so sending it again is harmless. That is what lets a restarted task
simply start its order again.

`deliver` is the whole story. `send_change` and `send_news` loop over a node's listeners; while
nobody is watching, they make its last two assignments themselves, which halves their cost.
"""

from collections.abc import Callable

from cgp.network.chaos import Chaos
from cgp.network.directory import Directory
from cgp.network.monitor import Event, Monitor
from cgp.network.node import Node
from cgp.network.procedure import Word
from cgp.network.values import immutable
from cgp.support.errors import CGPError
from cgp.support.interrupts import interruptible

LOST = object()
"""What an `intercept` function returns for a message that should never arrive."""

Interceptor = Callable[[Event], Word]


class Mailer:
    """Delivers the messages of one network. The tasks call it themselves.

    Attributes:
        recipients: The listener of each message since the last commit. From this the server
            counts the messages, and learns who has had mail.
    """

    def __init__(
        self, directory: Directory, monitor: Monitor, intercept: Interceptor | None, chaos: Chaos
    ) -> None:
        self.recipients: list[Node] = []
        self._directory = directory
        self._monitor = monitor
        self._intercept = intercept
        self._chaos = chaos
        self._has_faults = bool(intercept or chaos.rate)

    def deliver(self, sender: Node, listener: Node, port: int, word: Word) -> None:
        """Deliver one message, past chaos, the interceptor and the trace, if there are any."""
        monitor = self._monitor
        if self._has_faults or monitor.followers:
            self._chaos.pass_a_point(sender)
            message = Event(
                "message", monitor.generation, sender.address, listener.address, port, word
            )
            if self._intercept:
                word = _intercepted(self._intercept, message)
                if word is LOST:
                    return
            monitor.announce(message._replace(word=word))
        listener.mailbox[port] = word
        self.recipients.append(listener)

    def send_change(self, node: Node) -> None:
        """Send the node's decision, which differs from its state, to those for whom it is news."""
        if node.procedure.output or self._has_faults or self._monitor.followers:
            self.send_news(node)
            return
        # The word is the state itself, so a change is news to every listener.
        word, recipients = node.decision, self.recipients
        for listener, port in node.links or self._directory.connect(node):
            listener.mailbox[port] = word
            recipients.append(listener)

    def send_news(self, node: Node) -> None:
        """Send the word for the node's decision to each listener whose mailbox holds another."""
        state, procedure, recipients = node.decision, node.procedure, self.recipients
        links = node.links or self._directory.connect(node)
        is_watched = self._has_faults or self._monitor.followers
        output, words = procedure.output, procedure.outputs and procedure.outputs(state)
        for listener, port in links:
            word = words[port] if words else output(state, port) if output else state
            if listener.mailbox[port] != word:
                if is_watched:
                    self.deliver(node, listener, port, word)
                else:
                    listener.mailbox[port] = word
                    recipients.append(listener)


@interruptible
def _intercepted(intercept: Interceptor, message: Event) -> Word:
    word = intercept(message)
    if word is None and message.word is not None:
        raise CGPError(
            "`intercept` returned None. It returns the word to deliver: event.word to change"
            " nothing, or cgp.LOST. To only look at messages, use `trace`."
        )
    return immutable(word, "The word from `intercept`")
