"""The life of one task: the same loop for every procedure and for every protocol."""

from typing import Protocol

from trio.lowlevel import (
    current_task,
    enable_ki_protection,
    reschedule,
)

from cgp.network.chaos import Chaos, Killed
from cgp.network.mailer import Post
from cgp.network.node import Node
from cgp.network.sleep import AWAKE, KILLED, asleep
from cgp.support.interrupts import interruptible

# An order is a sum of these, carried out from top to bottom.
DAWDLE = 1  # take your time; only to show what a slow task does to the others
GREET = 2  # say your state to all that you are wired to
DECIDE = 4  # once you have heard from all that you wait for, work out your next state
TELL = 8  # if that is a change, say so to your listeners
ASK = 16  # ask for your neighbours or to be removed; or with no clock, for the next generation
REPORT = 32
LEAVE = 64
INTRODUCE = 128  # with TELL: even if that is no change, tell any listener that assumes otherwise


class Overseer(Protocol):
    """What a task sees of its supervisor."""

    post: Post
    chaos: Chaos | None
    failure: BaseException | None

    async def dawdle(self, node: Node) -> None:
        """Sleep for as long as the settings say."""

    def reported(self) -> None:
        """A task has carried out its order."""

    def ended(self, node: Node, error: BaseException | None) -> None:
        """A task has left, or has died of `error`."""


@enable_ki_protection
async def live(node: Node, overseer: Overseer) -> None:
    """Carry out the node's orders, and sleep in between.

    An order stays in the node until it is reported done, so a replacement simply does it again.
    """
    task, post, chaos = current_task(), overseer.post, overseer.chaos
    try:
        while (order := node.order) != LEAVE:
            if overseer.failure:  # the next transition might never return either
                order = 0
            if order & GREET:
                if order & DAWDLE:
                    node.order -= DAWDLE
                    await overseer.dawdle(node)
                    continue
                _greet(node, overseer)
                node.order -= GREET
            if order and not (node.awaited and order & DECIDE):
                if chaos:
                    chaos.begin(node)
                if order & DECIDE:
                    _decide(node)
                if order & TELL and node.decision != node.state:
                    post.tell(node)
                elif order & INTRODUCE:
                    post.tell_news(node)
                if chaos:
                    chaos.end(node)
                if order & ASK and post.ask(node):
                    continue
                node.order = 0
                overseer.reported()
            node.parked = task
            if await asleep() is KILLED:
                raise Killed("killed on request")
    except BaseException as error:
        overseer.ended(node, error)
    else:
        overseer.ended(node, None)


@interruptible
def _decide(node: Node) -> None:
    node.decision = node.procedure.transition(node.state, node.inputs, node.context)


def _greet(node: Node, overseer: Overseer) -> None:
    heard_all: list[Node] = []
    try:
        if overseer.chaos:
            overseer.chaos.begin(node)
        overseer.post.greet(node, heard_all)
    finally:  # even a sender that dies must wake those whose last word it has sent
        for listener in heard_all:
            if listener.order & DECIDE:
                rouse(listener)


def rouse(node: Node) -> None:
    """Wake the node's task. One that is not asleep will see its order before it sleeps."""
    if task := node.parked:
        node.parked = None
        reschedule(task, AWAKE)
