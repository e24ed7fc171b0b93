"""A `World` for blocking code, which makes an engine with tasks look like any other."""

from collections.abc import Callable

from cgp.core.pattern import Pattern
from cgp.engines.base import Engine
from cgp.engines.registry import EngineSpec
from cgp.network.monitor import Event, Statistics
from cgp.support.held_open import HeldOpen
from cgp.world.world import World


class BlockingWorld(Engine):
    """An `Engine` whose work is done by a `World`, in a trio loop on another thread.

    Attributes:
        world: That world. Only its plain attributes can be read from this thread.
        call: Runs an async function of that world, and returns its result.
    """

    def __init__(
        self, pattern: Pattern, spec: EngineSpec, trace: Callable[[Event], object] | None = None
    ) -> None:
        super().__init__(pattern)
        self._held = HeldOpen(World(pattern, spec).running(trace))
        self.world, self.call = self._held.value, self._held.call

    def advance(self, generations: int) -> int:
        return self.call(lambda world: world.advance(generations))

    def snapshot(self) -> Pattern:
        return self.call(World.snapshot)

    def statistics(self) -> Statistics:
        return self.world.statistics()

    def close(self) -> None:
        self._held.close()
