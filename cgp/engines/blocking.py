"""A `World` for blocking code, which makes an engine with tasks look like any other."""

from collections.abc import Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

import trio

from cgp.core.pattern import Pattern
from cgp.engines.base import Engine
from cgp.engines.registry import Choice
from cgp.engines.world import World
from cgp.network.monitor import Statistics
from cgp.support.bridge import ThreadBridge

T = TypeVar("T")


class BlockingWorld(Engine):
    """The tasks run in a trio loop on another thread, until `close`."""

    def __init__(self, pattern: Pattern, choice: Choice) -> None:
        super().__init__(pattern)
        self.world = World(pattern, choice)
        self._bridge = ThreadBridge()
        opened: Future[Any] = Future()

        async def hold_open() -> None:
            async with self.world.running(choice.trace):
                opened.set_result(None)
                await trio.sleep_forever()

        self._held, self._leave = self._bridge.submit(hold_open)
        try:
            wait([opened, self._held], return_when=FIRST_COMPLETED)
            if not opened.done():
                self._held.result()
        except BaseException:
            self.close()
            raise

    def call(self, function: Callable[[World], Awaitable[T]]) -> T:
        """Run any commands on the world."""
        return self._bridge.wait_for(lambda: function(self.world))

    def advance(self, generations: int) -> int:
        return self.call(lambda world: world.advance(generations))

    def snapshot(self) -> Pattern:
        return self.call(World.snapshot)

    def statistics(self) -> Statistics:
        return self.world.statistics()

    def close(self) -> None:
        self._leave()
        self._bridge.stop().result()
