"""The root of a network's tree of tasks: the server's own, which holds the nursery of the rest."""

import trio
from trio.lowlevel import enable_ki_protection


class RootTask:
    """A task named "server", in the caller's nursery. Neither method can be cancelled.

    The tasks beneath it end only when they are told to. It shields them, so that cancelling the
    caller does not have to visit each of a million.
    """

    def __init__(self, nursery: trio.Nursery) -> None:
        self.is_running = False
        self._parent = nursery
        self._told_to_stop = self._stopped = trio.Event()

    async def start(self) -> trio.Nursery:
        """Start the task, and return its nursery."""
        self._told_to_stop, self._stopped = trio.Event(), trio.Event()
        with trio.CancelScope(shield=True):
            nursery = await self._parent.start(self._hold_open, name="server")
        assert isinstance(nursery, trio.Nursery)
        self.is_running = True
        return nursery

    @enable_ki_protection
    async def _hold_open(self, task_status: trio.TaskStatus[trio.Nursery]) -> None:
        with trio.CancelScope(shield=True):
            async with trio.open_nursery() as nursery:
                task_status.started(nursery)
                await self._told_to_stop.wait()
        self._stopped.set()

    async def stop(self) -> None:
        """Wait until the tasks in the nursery have ended, and then end this one."""
        if self.is_running:
            self._told_to_stop.set()
            with trio.CancelScope(shield=True):
                await self._stopped.wait()
            self.is_running = False
