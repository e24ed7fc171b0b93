"""A `World` for blocking code, which makes an engine with tasks look like any other."""

from cgp.core.pattern import Pattern
from cgp.engines.base import Engine
from cgp.engines.registry import Choice
from cgp.engines.world import World
from cgp.network.monitor import Statistics
from cgp.support.bridge import HeldOpen


class BlockingWorld(Engine):
    """The tasks run in a trio loop on another thread, until `close`."""

    def __init__(self, pattern: Pattern, choice: Choice) -> None:
        super().__init__(pattern)
        held = HeldOpen(World(pattern, choice).running(choice.trace))
        self.world, self.call, self._leave = held.value, held.call, held.close

    def advance(self, generations: int) -> int:
        return self.call(lambda world: world.advance(generations))

    def snapshot(self) -> Pattern:
        return self.call(World.snapshot)

    def statistics(self) -> Statistics:
        return self.world.statistics()

    def close(self) -> None:
        self._leave()
