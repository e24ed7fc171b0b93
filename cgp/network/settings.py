"""The options of a network, whatever its procedure."""

from collections.abc import Callable

from attrs import frozen

from cgp.network.monitor import Event
from cgp.network.procedure import Address, Word
from cgp.support.errors import (
    check_callable,
    check_type,
    number_within,
    one_of,
    whole_number,
)

MAX_TASKS = 2_000_000
PROTOCOLS = ("change", "article")

LOST = object()
"""What an `intercept` function returns for a message that should never arrive."""

Interceptor = Callable[[Event], Word]


@frozen(kw_only=True)
class Settings:
    """The options of a network. Only `seed`, `intercept` and `loss` can change the result.

    Attributes:
        protocol: "change" (a task speaks when it changes) or "article" (all speak every tick).
        linger: How many ticks an idle task is kept, in case it is needed again.
        chaos: The share of woken tasks to kill, from 0 to 1.
        seed: For `context.random`, for chaos, and for what happens to each message.
        order: If given, tasks are woken one at a time, in an order shuffled by this seed.
        intercept: Sees each message's `Event`, and returns the word to deliver, or `LOST`.
        max_tasks: The most tasks that there may be at once.
        lead: Run with no global clock, each task at most so many ticks ahead of the slowest.
            Every task then speaks at every tick, so none is ever idle.
        delay: (address, tick) -> how many seconds that task waits before it starts its work.
        loss: The share of messages that the links drop. Under the article's protocol, or with a
            lead, tasks send those again. Under "change" they cannot, and the result is wrong.
        lateness: The share of messages that arrive late, so that later ones overtake them.
        duplication: The share of messages that arrive twice.
        nested: Run every composite open: as a supervisor, with a task for each of its parts.

    Raises:
        CGPError: A value is out of range.
    """

    protocol: str = "change"
    linger: int = 12
    chaos: float = 0.0
    seed: int = 0
    order: int | None = None
    intercept: Interceptor | None = None
    max_tasks: int = MAX_TASKS
    lead: int | None = None
    delay: Callable[[Address, int], float] | None = None
    loss: float = 0.0
    lateness: float = 0.0
    duplication: float = 0.0
    nested: bool = False

    def __attrs_post_init__(self) -> None:
        one_of(self.protocol, PROTOCOLS, "protocol")
        number_within(self.chaos, "The chaos rate", 0, 1)
        number_within(self.loss, "The loss", 0, 1)
        number_within(self.lateness, "The lateness", 0, 1)
        number_within(self.duplication, "The duplication", 0, 1)
        check_type(self.nested, bool, "`nested` is True or False")
        check_callable(self.intercept, "intercept")
        check_callable(self.delay, "delay")
        whole_number(self.seed, "The seed")
        if self.order is not None:
            whole_number(self.order, "The seed of the order")
        whole_number(self.linger, "linger", 0)
        whole_number(self.max_tasks, "max_tasks", 1)
        if self.lead is not None:
            whole_number(self.lead, "The lead", 1)
