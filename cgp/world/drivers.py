"""Drivers: the two kinds of engine behind the one interface that `World` uses.

Reads (`snapshot` and `window`) may come at any time; other calls come one at a time.
"""

from collections.abc import Callable, Mapping
from functools import partial
from threading import get_ident
from typing import Any, TypeVar, cast

import trio
from attrs import evolve
from numpy.typing import NDArray

from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Point
from cgp.engines.base import Engine, snapshot_at
from cgp.engines.registry import EngineSpec
from cgp.engines.tasks.cells import CellLayout
from cgp.network.monitor import Monitor
from cgp.network.protocols.choosing import make_server
from cgp.network.server import Plan
from cgp.network.settings import Settings
from cgp.support.errors import LimitError
from cgp.support.interrupts import interrupt_if_stuck, interruptible
from cgp.support.options import options_of

T = TypeVar("T")

# A task's memory grows with its ports, so wide neighbourhoods get fewer tasks.
_PORTS_A_TASK = 24
_MOST_PORTS = 7000


class NetworkDriver:
    """Runs a layout of tasks on a server."""

    def __init__(
        self, spec: EngineSpec, pattern: Pattern, nursery: trio.Nursery, monitor: Monitor
    ) -> None:
        options = dict(spec.options)
        settings = Settings(
            **{key: options.pop(key) for key in options_of(Settings) if key in options}
        )
        self.name = spec.name
        self.start = pattern
        self.layout = cast(type[CellLayout], spec.implementation)(pattern, **options)
        if self.layout.ports > _PORTS_A_TASK:
            if self.layout.ports > _MOST_PORTS:
                raise LimitError(
                    f"A task has at most {_MOST_PORTS:,} inputs, and this needs"
                    f" {self.layout.ports:,}. {self.layout.advice}"
                )
            fewer = settings.max_tasks * _PORTS_A_TASK // self.layout.ports
            settings = evolve(settings, max_tasks=max(fewer, 1))
        plan = Plan(
            self.layout.procedure_at,
            self.layout.wiring,
            settings,
            first_tick=pattern.generation,
            noun=self.layout.noun,
            advice=self.layout.advice,
        )
        self.server = make_server(nursery, monitor, plan)
        self.server.check_room(self.layout.fewest_tasks(settings.max_tasks))

    async def populate(self) -> None:
        """Spawn the first tasks."""
        layout = self.layout
        states = layout.states_of(self.start)
        if self.start.rule.fills_empty_space:
            for address in layout.wiring.addresses():
                states.setdefault(address, layout.procedure_at(address).initial)
        await self.server.assign(states)

    @property
    def generation(self) -> int:
        return self.server.clock.tick

    async def advance(self, generations: int) -> int:
        return await self.server.advance(generations)

    async def finish_generation(self) -> None:
        await self.server.finish_tick()

    async def edit(self, states: Mapping[Point, int]) -> None:
        layout = self.layout
        addresses = {layout.address_of(cell) for cell in states}
        edited = layout.states_of(self._part(addresses).with_states(states))
        await self.server.assign(
            {each: edited.get(each, layout.procedure_at(each).initial) for each in addresses}
        )

    def _part(self, addresses: set[Point]) -> Pattern:
        nodes = self.server.directory.nodes
        return self.layout.pattern_of(
            {each: self.server.state_of(nodes[each]) for each in addresses & nodes.keys()}
        )

    async def snapshot(self) -> Pattern:
        return evolve(self.layout.pattern_of(self.server.states()), generation=self.generation)

    async def population(self) -> int:
        states = self.server.states()
        return (
            self.layout.pattern_of(states).population
            if self.layout.level
            else sum(map(bool, states.values()))
        )

    async def window(self, box: Box, zoom: int) -> NDArray[Any]:
        side = 1 << self.layout.level
        left, top = self.layout.address_of((box.x, box.y))
        if (box.width // side + 2) * (box.height // side + 2) > len(self.server.directory.nodes):
            return (await self.snapshot()).window(box, zoom)
        xs, ys = range(left, box.x + box.width, side), range(top, box.y + box.height, side)
        return self._part({(x, y) for x in xs for y in ys}).window(box, zoom)

    async def close(self) -> None:
        await self.server.close()


class ThreadDriver:
    """Runs a blocking engine on a worker thread, one call at a time."""

    def __init__(self, spec: EngineSpec, pattern: Pattern, monitor: Monitor) -> None:
        self.start = pattern
        self.generation = pattern.generation
        self.engine: Engine | None = None
        self._name = spec.name
        self._make = spec.make_engine
        self._monitor = monitor
        self._lock = trio.StrictFIFOLock()
        self._thread = 0  # the one that last ran `advance`

    async def populate(self) -> None:
        """Make the engine, which may have to compile."""
        self.engine = await trio.to_thread.run_sync(self._make, self.start)
        self._monitor.publish(self.generation)

    @property
    def name(self) -> str:
        return self.engine.describe(self._name) if self.engine else self._name

    async def outlines(self) -> list[Box]:
        return await self._call(lambda engine: engine.outlines())

    async def finish_generation(self) -> None:
        """A blocking engine is never paused inside one."""

    async def _call(self, function: Callable[[Engine], T]) -> T:
        async with self._lock:
            assert self.engine
            return await trio.to_thread.run_sync(function, self.engine)

    async def advance(self, generations: int) -> int:
        return await self._call(partial(self._advance, generations))

    @interruptible
    def _advance(self, generations: int, engine: Engine) -> int:
        self._thread = get_ident()
        done = engine.advance(generations)
        self.generation += done
        self._monitor.publish(self.generation)
        return done

    def interrupt(self) -> None:
        """Break into an `advance` that does not return. The engine is of no use afterwards."""
        if self._lock.locked():
            interrupt_if_stuck(self._thread)

    async def edit(self, states: Mapping[Point, int]) -> None:
        def edit(engine: Engine) -> None:
            if not engine.edit(states):
                self.engine = self._make(self._snapshot(engine).with_states(states))
                engine.close()

        await self._call(edit)

    def _snapshot(self, engine: Engine) -> Pattern:
        return snapshot_at(engine, self.generation)

    async def snapshot(self) -> Pattern:
        return await self._call(self._snapshot)

    async def population(self) -> int:
        return await self._call(lambda engine: engine.population())

    async def window(self, box: Box, zoom: int) -> NDArray[Any]:
        return await self._call(lambda engine: engine.window(box, zoom))

    async def close(self) -> None:
        if self.engine:
            with trio.CancelScope(shield=True):
                await self._call(lambda engine: engine.close())
