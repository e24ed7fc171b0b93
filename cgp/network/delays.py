"""Makes tasks slow on purpose, as `Settings.delay` says, to show what that does to the others."""

from collections.abc import Callable

import trio

from cgp.network.node import Node
from cgp.network.procedure import Address
from cgp.network.supervisor import Supervisor
from cgp.network.task import wake
from cgp.support.errors import number_within


class Delays:
    """A delayed task sleeps like any other, and an alarm wakes it. It can be killed meanwhile."""

    def __init__(
        self, supervisor: Supervisor, seconds_for: Callable[[Address, int], float]
    ) -> None:
        self._supervisor = supervisor
        self._seconds_for = seconds_for
        self._delayed_at: dict[Address, int] = {}  # the tick of each address's latest delay
        self._alarms: dict[Node, trio.CancelScope] = {}

    def is_delayed(self, node: Node) -> bool:
        """Return whether the node's task must sleep on before it starts the work of its tick."""
        address, tick = node.address, node.context.tick
        if self._delayed_at.get(address) != tick:
            if seconds := number_within(self._seconds_for(address, tick) or 0, "A delay", 0):
                self._alarms[node] = alarm = trio.CancelScope(
                    deadline=trio.current_time() + seconds
                )
                self._supervisor.nursery.start_soon(self._ring, node, alarm, name="delay")
            self._delayed_at[address] = tick
        return node in self._alarms

    async def _ring(self, node: Node, alarm: trio.CancelScope) -> None:
        with alarm:
            await trio.sleep_forever()
        if self._alarms.get(node) is alarm:
            del self._alarms[node]
            wake(node)

    def cancel(self) -> None:
        """End every delay, and forget that it was served."""
        for alarm in self._alarms.values():
            alarm.cancel()
        self._alarms.clear()
        self._delayed_at.clear()
