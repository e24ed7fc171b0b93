"""The options of a network, whatever its procedure."""

from collections.abc import Callable

from attrs import frozen

from cgp.network.mailer import Interceptor
from cgp.network.procedure import Address
from cgp.support.errors import (
    CGPError,
    check_callable,
    number_within,
    one_of,
    whole_number,
)

MAX_TASKS = 2_000_000
PROTOCOLS = ("change", "article")


@frozen(kw_only=True)
class Settings:
    """The options of a network. None changes the result, except `seed` and `intercept`.

    Attributes:
        protocol: "change" (a task speaks when it changes) or "article" (all speak every tick).
        linger: How many ticks an idle task is kept, in case it is needed again.
        chaos: The share of woken tasks to kill, from 0 to 1.
        seed: For `context.random` and for chaos.
        order: If given, tasks are woken one at a time, in an order shuffled by this seed.
        intercept: Sees each message's `Event`, and returns the word to deliver, or `LOST`.
        max_tasks: The most tasks that there may be at once.
        lead: Run with no global clock, each task at most so many ticks ahead of the slowest.
            Every task then speaks at every tick, so none is ever idle.
        delay: With a lead: (address, tick) -> how many seconds that task waits before it starts.

    Raises:
        CGPError: A value is out of range, or there is a delay with no lead.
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

    def __attrs_post_init__(self) -> None:
        one_of(self.protocol, PROTOCOLS, "protocol")
        number_within(self.chaos, "The chaos rate", 0, 1)
        check_callable(self.intercept, "intercept")
        check_callable(self.delay, "delay")
        whole_number(self.seed, "The seed")
        if self.order is not None:
            whole_number(self.order, "The seed of the order")
        whole_number(self.linger, "linger", 0)
        whole_number(self.max_tasks, "max_tasks", 1)
        if self.lead is not None:
            whole_number(self.lead, "The lead", 1)
        elif self.delay:
            raise CGPError("A delay needs a lead: with a global clock it would only slow them all.")
