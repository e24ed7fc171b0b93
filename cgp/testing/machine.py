"""A state machine that mixes steps, edits, rule changes, kills and cancellations."""

from typing import Any

import hypothesis
import trio
from hypothesis import stateful
from hypothesis import strategies as st

from cgp.core.pattern import Pattern
from cgp.core.rules.rule import Rule
from cgp.core.topology import Point
from cgp.engines.registry import EngineName, EngineSpec, engine_spec
from cgp.formats import rle
from cgp.support.errors import CGPError
from cgp.testing.agreement import difference_of, quiet_settings
from cgp.testing.strategies import patterns, rules
from cgp.world.blocking import BlockingWorld
from cgp.world.running import run
from cgp.world.world import World

_MOST_CELLS = 300  # beyond this the model is too slow to be worth another step


class WorldMachine(stateful.RuleBasedStateMachine):
    """After every command, the world must equal a model that `set` has stepped."""

    running: BlockingWorld | None = None
    model: Pattern
    spec: EngineSpec

    @property
    def driver(self) -> BlockingWorld:
        assert self.running
        return self.running

    @stateful.initialize(data=st.data())
    def open_world(self, data: st.DataObject) -> None:
        self.model = data.draw(patterns().filter(lambda each: not self.spec.objection(each)))
        hypothesis.note(f"# The start:\n{rle.write(self.model)}")
        self.running = BlockingWorld(self.model, self.spec)

    def teardown(self) -> None:
        if self.running:
            self.running.close()
            assert self.running.statistics().tasks == 0

    def _is_small(self) -> bool:
        return self.model.population < _MOST_CELLS

    def _has_tasks(self) -> bool:
        return self.spec.has_tasks and self._is_small()

    def _catch_up(self, at_most: int) -> None:
        done = self.driver.world.generation - self.model.generation
        assert 0 <= done <= at_most
        self.model = run(self.model, done, "set")

    @stateful.precondition(_is_small)
    @stateful.rule(generations=st.integers(0, 5))
    def step(self, generations: int) -> None:
        self.driver.call(lambda world: world.step(generations))
        self.model = run(self.model, generations, "set")

    @stateful.precondition(_has_tasks)
    @stateful.rule(phases=st.integers(1, 5))
    def step_phases(self, phases: int) -> None:
        for _ in range(phases):
            self.driver.call(World.step_phase)
        self._catch_up(2)

    @stateful.precondition(_has_tasks)
    @stateful.rule(events=st.integers(1, 200))
    def cancel_a_step(self, events: int) -> None:
        async def step_until_cancelled(world: World) -> None:
            countdown = iter(range(events))
            with trio.CancelScope() as scope:
                world.monitor.followers.append(
                    lambda _: next(countdown, None) is None and scope.cancel()
                )
                await world.step(5)
            world.monitor.followers.pop()

        self.driver.call(step_until_cancelled)
        self._catch_up(5)

    @stateful.precondition(_has_tasks)
    @stateful.rule(index=st.integers(0, 999))
    def kill(self, index: int) -> None:
        if addresses := sorted(task.address for task in self.driver.call(World.tasks)):
            restarts = self.driver.statistics().restarts
            self.driver.call(lambda world: world.kill(addresses[index % len(addresses)]))
            assert self.driver.statistics().restarts > restarts

    @stateful.rule(offset=st.tuples(st.integers(-2, 6), st.integers(-2, 6)))
    def toggle(self, offset: Point) -> None:
        x, y = self.model.bbox[:2] if self.model.bbox else (0, 0)
        if cell := self.model.topology.wrap((x + offset[0], y + offset[1])):
            self.driver.call(lambda world: world.toggle(cell))
            self._catch_up(1)
            self.model = self.model.with_states({cell: int(cell not in self.model)})

    @stateful.rule(rule=rules())
    def set_rule(self, rule: Rule) -> None:
        try:
            self.driver.call(lambda world: world.set_rule(rule))
        except CGPError:
            self._catch_up(1)  # refused, so the rule must be as it was
        else:
            self._catch_up(1)
            self.model = self.model.with_rule(rule)

    @stateful.precondition(lambda machine: not machine._is_small())
    @stateful.rule()
    def clear(self) -> None:
        self.driver.call(World.clear)
        self._catch_up(1)
        self.model -= self.model

    @stateful.invariant()
    def matches_the_model(self) -> None:
        now = self.driver.snapshot()
        assert now == self.model, difference_of(self.model, now)
        assert (now.generation, now.rule) == (self.model.generation, self.model.rule)


def assert_survives_commands(
    engine: EngineName, *, examples: int = 30, seed: int = 0, **options: Any
) -> None:
    """Run `WorldMachine` on an engine. A failure comes with the shortest commands that cause it."""
    spec = engine_spec(engine, **options)
    machine = type("WorldMachine", (WorldMachine,), {"spec": spec})
    settings = quiet_settings(examples, stateful_step_count=12)
    try:
        stateful.run_state_machine_as_test(hypothesis.seed(seed)(machine), settings=settings)
    except hypothesis.errors.Unsatisfiable:
        raise CGPError(f"'{spec.name}' accepted none of the patterns drawn.") from None
