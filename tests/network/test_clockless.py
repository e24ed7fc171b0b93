"""With no global clock, any schedule gives the same cells, and tasks keep within the lead."""

from random import Random

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp.testing import assert_agrees, patterns, topologies

small_grids = patterns(
    topology=topologies(finite=True).filter(lambda grid: grid.width * grid.height < 200)
)


@pytest.mark.parametrize(
    "options", [{"lead": 1}, {"lead": 5, "chaos": 0.2}, {"lead": 3, "level": 1}], ids=str
)
def test_no_clock_agrees_with_set(options):
    assert_agrees(
        "tiles" if "level" in options else "cells", small_grids, 6, examples=25, **options
    )


@settings(max_examples=25)
@given(small_grids, st.integers(1, 6), st.integers(0, 99))
def test_any_schedule_with_edits_kills_and_cancellations(start, lead, seed):
    chance, corner = Random(seed), start.topology.box[:2]

    async def main():
        expected = start
        delay = lambda *_: chance.choice([0, 0, 0, 0.03 * chance.random()])  # noqa: E731
        async with cgp.open_world(start, lead=lead, delay=delay) as world:
            for command in (world.kill, world.toggle, world.kill):
                with trio.move_on_after(0.1):
                    await world.step(6)
                await trio.sleep(0.01)
                expected = cgp.run(expected, world.generation - expected.generation, "set")
                assert await world.snapshot() == expected
                assert all(
                    0 <= task.generation - world.generation <= lead for task in await world.tasks()
                )
                await command(corner)
                if command == world.toggle:
                    expected = expected.with_states({corner: int(corner not in expected)})
            await world.step(2)
            assert await world.snapshot() == cgp.run(expected, 2, "set")

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))


def test_tasks_run_ahead_of_a_slow_one_as_far_as_messages_and_the_lead_allow():
    chain = {n: [n - 1] if n else [] for n in range(8)} | {"apart": []}
    counting = cgp.CGP(lambda state, inputs, context: state + 1, initial=0)

    async def main():
        async with cgp.open_network(
            counting, chain, lead=5, delay=lambda address, _: 100 * (address == 0)
        ) as network:
            with trio.move_on_after(50):
                await network.step(99)
            assert [
                task.generation
                for task in sorted(await network.tasks(), key=lambda task: str(task.address))
            ] == [0, 0, 1, 2, 3, 4, 5, 5, 5]
            assert set((await network.snapshot()).values()) == {0}

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
    with pytest.raises(cgp.CGPError, match="fixed wiring"):
        cgp.run("glider", 1, lead=2)
