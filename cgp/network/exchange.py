"""One tick in which every task speaks, and waits until it has heard from all that it expects.

The article's protocol has one such exchange at a time, the clockless one has several, and an open
composite has its own for its parts. Because a listener knows whom it expects, a message that is
lost cannot give a wrong result. It can only stall the listener.

On lossy links, each message is acknowledged. A sender that misses an acknowledgement waits for a
time-out, and sends the message again. The acknowledgements themselves are never lost. If one were,
the message would only arrive twice, which `Settings.duplication` already shows to be harmless.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from functools import partial

from attrs import define

from cgp.network.mailer import LONGEST_LATENESS, Mailer, Message
from cgp.network.node import Link, Node
from cgp.network.procedure import Address, Word
from cgp.network.task import StallError, wake

_TIME_OUT_ROUNDS = LONGEST_LATENESS + 1  # so that a message that is only late is not sent again
_MOST_WAITS_NAMED = 6


class _Sending(Enum):
    NOW = auto()
    AFTER_A_TIME_OUT = auto()
    DONE = auto()


@define
class _Outbox:
    unacknowledged: list[Message]
    sending: _Sending = _Sending.NOW


@define
class _Inbox:
    words: list[Word]
    awaited: dict[int, Node]  # the speaker on each port that has yet to be heard


class Exchange:
    """The messages of one tick, among a fixed number of tasks.

    Args:
        generation: The one that is being worked out.
        tasks: How many take part.
        speakers_of: Gives a node's speakers, by port. Its other ports keep their `first_words`.
        first_words: Gives what a node's ports hold before anyone has spoken.
    """

    def __init__(
        self,
        mailer: Mailer,
        generation: int,
        tasks: int,
        speakers_of: Callable[[Node], Mapping[int, Node]],
        first_words: Callable[[Node], list[Word]] = lambda node: node.blanks,
    ) -> None:
        self.is_abandoned = False
        self._mailer = mailer
        self._generation = generation
        self._yet_to_send = tasks
        self._speakers_of = speakers_of
        self._first_words = first_words
        self._outboxes: dict[Node, _Outbox] = {}
        self._inboxes: dict[Node, _Inbox] = {}
        self._given_up: list[Message] = []

    def send(self, node: Node, wires: Iterable[Link]) -> bool:
        """Send the node's state down its wires. Return False if it must first await a time-out.

        A task that dies halfway leaves its outbox as it was, so its replacement sends all again.
        """
        outbox = self._outboxes.get(node)
        if outbox is None:
            word, state, generation = node.procedure.word, node.state, self._generation
            messages = [
                Message(node, to, port, word(state, port), generation) for to, port in wires
            ]
            outbox = self._outboxes[node] = _Outbox(messages)
        if outbox.sending is not _Sending.NOW:
            return outbox.sending is _Sending.DONE
        for message in outbox.unacknowledged:
            self._mailer.send(message, self._receive)
        lost = outbox.unacknowledged = [m for m in outbox.unacknowledged if not m.got_through]
        if any(message.attempts < self._mailer.most_attempts for message in lost):
            outbox.sending = _Sending.AFTER_A_TIME_OUT
            self._mailer.courier.later(_TIME_OUT_ROUNDS, partial(self._time_out, node))
            return False
        outbox.sending = _Sending.DONE
        self._given_up += lost
        self._yet_to_send -= 1
        return True

    def has_heard_all(self, node: Node) -> bool:
        """Return whether the node has all its words. If so, they are now its inputs.

        Raises:
            StallError: All have finished sending, and some message was lost for good.
        """
        if self._given_up and not self._yet_to_send:
            raise self._stall()
        inbox = self._inbox_of(node)
        if not inbox.awaited:
            node.inputs = tuple(inbox.words)
        return not inbox.awaited

    def awaited_by(self, node: Node) -> list[Address]:
        """Return the speakers that the node has yet to hear from, in the order of its ports."""
        return [speaker.address for _, speaker in sorted(self._inbox_of(node).awaited.items())]

    def _inbox_of(self, node: Node) -> _Inbox:
        inbox = self._inboxes.get(node)
        if inbox is None:
            words, speakers = self._first_words(node).copy(), dict(self._speakers_of(node))
            inbox = self._inboxes[node] = _Inbox(words, speakers)
        return inbox

    def _receive(self, listener: Node, port: int, word: Word) -> None:
        if self.is_abandoned:
            return
        inbox = self._inbox_of(listener)
        inbox.words[port] = listener.mailbox[port] = word
        del inbox.awaited[port]
        if not inbox.awaited and listener in self._outboxes:  # if not, it has yet to start
            wake(listener)

    def _time_out(self, node: Node) -> None:
        self._outboxes[node].sending = _Sending.NOW
        wake(node)

    def _stall(self) -> StallError:
        waits: dict[Address, list[str]] = defaultdict(list)
        for message in self._given_up:
            waits[message.listener.address].append(repr(message.sender.address))
        waiting = sorted(waits, key=repr)
        named = [f"{at!r} waits for {', '.join(sorted(set(waits[at])))}" for at in waiting]
        if len(named) > _MOST_WAITS_NAMED:
            named[_MOST_WAITS_NAMED:] = [f"and {len(named) - _MOST_WAITS_NAMED:,} more are waiting"]
        attempts = self._mailer.most_attempts
        why = "Tasks resend only with `loss`." if attempts == 1 else f"{attempts:,} tries failed."
        error = StallError(
            f"Lost messages have stalled the network on the way to generation {self._generation}:"
            f" {'; '.join(named)}. {why}"
        )
        error.address = waiting[0]
        return error
