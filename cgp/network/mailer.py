"""The way of a message that is traced, or that something may happen to.

A message is delivered by one assignment, `listener.mailbox[port] = word`, which the sending
task makes itself. None passes through the server, and there is no queue. In an ordinary run,
that line is in `OnChange._decide_and_send_fast`, in `protocols/change.py`, and this file is not
used at all.

Otherwise the task calls `Mailer.send`. That takes the message past chaos, the interceptor and a
link that may lose, delay or duplicate it, tells the trace, and then has the protocol's
`_receive` make the same assignment.

A message overwrites the slot for its port and is never a difference, so sending it again is
harmless. That is what lets a restarted task simply start its order again.
"""

from collections.abc import Callable
from functools import partial
from math import ceil

from attrs import define

from cgp.network.chaos import Chaos, chance, hash_of
from cgp.network.courier import Courier
from cgp.network.monitor import Event, Kind, Monitor
from cgp.network.node import Node
from cgp.network.procedure import Word
from cgp.network.settings import LOST, Interceptor, Settings
from cgp.network.values import immutable
from cgp.support.errors import CGPError
from cgp.support.interrupts import interruptible

LONGEST_LATENESS = 8
"""The most rounds by which a message can be late."""

Receiver = Callable[[Node, int, Word], None]
"""A protocol's way of putting a word in a mailbox: (listener, port, word)."""


@define(eq=False)
class Message:
    """One word for one port, however often it has to be sent.

    Attributes:
        generation: The one that it helps to work out.
        attempts: How often it has been sent.
        got_through: Whether any attempt has escaped being lost. It may still be on its way.
        has_arrived: Whether it is in the mailbox. Any later copy is a duplicate, and is dropped.
    """

    sender: Node
    listener: Node
    port: int
    word: Word
    generation: int
    attempts: int = 0
    got_through: bool = False
    has_arrived: bool = False


class Mailer:
    """Sends the messages of one network. The tasks call it themselves.

    Attributes:
        has_faults: Whether anything can happen to a message or to its sender on the way.
        most_attempts: How often a task that waits for acknowledgements sends a message before it
            gives up. That is once, unless the links are known to be lossy.
    """

    def __init__(
        self, settings: Settings, monitor: Monitor, chaos: Chaos, courier: Courier
    ) -> None:
        self.courier = courier
        self._settings = settings
        self._monitor = monitor
        self._chaos = chaos
        self._has_bad_links = bool(settings.loss or settings.lateness or settings.duplication)
        self.has_faults = bool(self._has_bad_links or settings.intercept or chaos.rate)
        # So many that the chance of losing them all is e^-50, unless every one is lost.
        loss = settings.loss
        self.most_attempts = 1 if not loss else 8 if loss == 1 else ceil(50 / (1 - loss))

    def send(self, message: Message, receive: Receiver) -> None:
        """Send a message, or send it again. `receive` is called once, when it first arrives."""
        self._chaos.pass_a_point(message.sender, "before a message")
        message.attempts += 1
        if message.attempts > 1:
            self._monitor.resent += 1
            self._record("resend", message, message.word)
        word = message.word
        if self._settings.intercept:
            word = _intercepted(self._settings.intercept, self._event("message", message, word))
        if word is LOST or self._happens(message, "loss", self._settings.loss):
            self._monitor.lost += 1
            self._record("lost", message, message.word)
            return
        message.got_through = True
        if self._happens(message, "lateness", self._settings.lateness):
            self._record("delayed", message, word)
            self._arrive_later(message, word, receive, "original")
        else:
            self._arrive(message, word, receive)
        if self._happens(message, "duplication", self._settings.duplication):
            self._arrive_later(message, word, receive, "copy")

    def _arrive(self, message: Message, word: Word, receive: Receiver) -> None:
        if message.has_arrived:
            self._record("duplicate", message, word)
            return
        self._record("message", message, word)
        message.has_arrived = True
        self._monitor.messages += 1
        receive(message.listener, message.port, word)

    def _arrive_later(self, message: Message, word: Word, receive: Receiver, which: str) -> None:
        rounds = 1 + int(_chance(message, which) * LONGEST_LATENESS)
        self.courier.later(rounds, partial(self._arrive, message, word, receive))

    def _happens(self, message: Message, fault: str, rate: float) -> bool:
        return bool(rate) and _chance(message, fault) < rate

    def _record(self, kind: Kind, message: Message, word: Word) -> None:
        if self._monitor.followers:
            self._monitor.announce(self._event(kind, message, word))

    def _event(self, kind: Kind, message: Message, word: Word) -> Event:
        sender, to, port = message.sender.address, message.listener.address, int(message.port)
        return self._monitor.event(kind, sender, message.generation, to=to, port=port, word=word)


def _chance(message: Message, draw: str) -> float:
    listener = hash_of(message.listener.address)
    return chance(
        message.sender, draw, listener, message.port, message.generation, message.attempts
    )


@interruptible
def _intercepted(intercept: Interceptor, message: Event) -> Word:
    word = intercept(message)
    if word is None and message.word is not None:
        raise CGPError(
            "`intercept` returned None. It returns the word to deliver: event.word to change"
            " nothing, or cgp.LOST. To only look at messages, use `trace`."
        )
    return immutable(word, "The word from `intercept`")
