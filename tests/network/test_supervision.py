"""The tree of supervisors: who is restarted with whom, and that no kill changes a result."""

from collections import Counter
from random import Random

import pytest
import trio

import cgp
from cgp import CGP, SERVER, composite
from tests.network.test_agreement import WAYS
from tests.network.test_composites import HEARS, PARTS, bits_of


def tree_of(task):
    return Counter(
        (child.name, *sorted(tree_of(child).items()))
        for nursery in task.child_nurseries
        for child in nursery.child_tasks
    )


def test_the_tree_is_one_of_nurseries():
    async def main():
        block = cgp.Pattern.from_cells([(1, 1), (1, 2), (2, 1), (2, 2)])
        async with cgp.open_world(block, "tiles", level=2, nested=True) as world:
            me, quarter = trio.lowlevel.current_task(), ("part", (("part",), 4))
            assert tree_of(me) == {("server", (("tile", (quarter, 4)), 1)): 1}
            assert world.statistics().tasks == len(await world.tasks(parts=True)) == 21
            assert (await world.inspect(world.path_to((2, 1)))).state == 1
            await world.close_composite(world.path_to((0, 0), level=1))
            assert world.statistics().tasks == 17 and not await world.inspect(world.path_to((0, 0)))
            await world.close_composite((0, 0))
            assert tree_of(me) == {("server", (("tile",), 1)): 1}
            assert world.statistics().restarts == 0
        assert not tree_of(me)

    trio.run(main)


def kill_at_random(opened, step, victims, kills, seed):
    """Kill tasks at random moments of running steps, and return what `step` does each time."""
    chance, results, points = Random(seed), [], Counter()

    async def killer(host):
        for _ in range(chance.randrange(12)):
            await trio.lowlevel.checkpoint()
        try:
            await host.kill(chance.choice([SERVER, *victims(await host.tasks(parts=True))]))
        except cgp.CGPError as error:
            assert "no task" in str(error)  # it was reaped, or its group was being restarted

    async def main():
        async with opened(lambda e: e.kind == "crash" and points.update([e.point])) as host:
            while points.total() < kills:
                async with trio.open_nursery() as nursery:
                    for _ in range(3):
                        nursery.start_soon(killer, host)
                    results.append(await step(host))

    trio.run(main)
    return results, points


def supervisors(tasks):
    return [task.address for task in tasks if task.is_open]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kills", [120, pytest.param(3400, marks=pytest.mark.slow)])
def test_killing_supervisors_and_the_server_changes_nothing(way, kills):
    start = cgp.load("glider", "B3/S23:T7,6")

    async def step(world):
        await world.step(2)
        return await world.snapshot()

    def opened(trace):
        return cgp.open_world(start, "tiles", level=2, nested=True, trace=trace, **WAYS[way])

    results, points = kill_at_random(opened, step, supervisors, kills, seed=kills)
    for result in results:
        start = cgp.run(start, 2, "set")
        assert (result, result.generation) == (start, start.generation)
    assert points["while waiting"] and points["at work"]


@pytest.mark.parametrize("way", WAYS)
def test_kills_during_edits_and_pauses(way):
    chance = Random(1)

    async def step(network):
        a, b = chance.randrange(16), chance.randrange(16)
        await network.edit(bits_of(a, b))
        await network.rewire({"total": HEARS["total"]})
        for _ in range(0 if way == "lead" else chance.randrange(6)):
            await network.step_phase()
        await network.settle()
        assert (await network.snapshot())["total"] == a + b

    def opened(trace):
        return cgp.open_network(PARTS, HEARS, nested=True, trace=trace, **WAYS[way])

    kill_at_random(opened, step, lambda tasks: supervisors(tasks)[:2], 40, seed=2)


def failing(times):
    """A network with a leaf, two levels down, that fails so many times in its second tick."""
    faults = [OSError("flaky")] * times

    def transition(state, inputs, context):
        if state == 1 and faults:
            raise faults.pop()
        return state + 1

    counter = CGP(lambda state, *_: state + 1, initial=0)
    inner = composite({"leaf": CGP(transition, initial=0), "sibling": counter}, {})
    return {"top": composite({"inner": inner}, {}), "other": counter}, {"top": [], "other": []}


@pytest.mark.parametrize("way", WAYS)
def test_a_part_that_keeps_failing_is_passed_up(way):
    leaf, inner = ("top", "inner", "leaf"), ("top", "inner")

    async def main(times):
        events = []
        opened = cgp.open_network(*failing(times), nested=True, trace=events.append, **WAYS[way])
        async with opened as network:
            await network.step(3)
            assert set((await network.snapshot(flat=True)).values()) == {3}
        return [event.address for event in events if event.kind == "restart"]

    assert trio.run(main, 3) == [leaf] * 3
    assert trio.run(main, 9) == [leaf] * 3 + [inner] * 3 + ["top"] * 3
    with pytest.raises(
        cgp.TaskError, match=r"'leaf'\) failed 10 times .* OSError: flaky"
    ) as caught:
        trio.run(main, 10)
    assert caught.value.address == leaf and isinstance(caught.value.__cause__, OSError)


def test_a_closed_composite_names_the_part_that_failed():
    async def main():
        async with cgp.open_network(*failing(4)) as network:
            await network.step(3)

    with pytest.raises(cgp.TaskError, match=r"flaky, in its part 'inner', in its part 'leaf'$"):
        trio.run(main)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("mend", ["edit", "rewire", "remove"])
def test_a_stopped_network_goes_on_after_a_change(way, mend):
    divider = CGP(lambda state, inputs, _: 12 // inputs[0], initial=0)
    parts = {
        "n": CGP(lambda state, *_: state - 1, initial=2),
        "d": divider,
        "k": CGP(lambda *_: 4, initial=4),
    }

    async def main():
        async with cgp.open_network(parts, {"n": [], "d": ["n"], "k": []}, **WAYS[way]) as network:
            for _ in range(2):
                with pytest.raises(cgp.TaskError, match="ZeroDivisionError"):
                    await network.step(5)
            assert await network.snapshot() == {"n": 0, "d": 12, "k": 4}
            argument = {"edit": {"n": 3}, "rewire": {"d": ["k"]}, "remove": "d"}[mend]
            await getattr(network, mend)(argument)
            await network.step()
            assert network.tick == 3 and network.statistics().tasks == 2 + (mend != "remove")
            return (await network.snapshot()).get("d")

    assert trio.run(main) == {"edit": 4, "rewire": 3, "remove": None}[mend]


def test_ctrl_c_in_a_transition_comes_out_once_and_an_edit_goes_on():
    def transition(state, *_):
        if state == 1:
            raise KeyboardInterrupt
        return state + 1

    async def main():
        async with cgp.open_network(CGP(transition, initial=0), {"a": []}) as network:
            with pytest.raises(KeyboardInterrupt):
                await network.step(5)
            with pytest.raises(cgp.CGPError, match="Ctrl-C"):
                await network.step()
            await network.edit({"a": 10})
            await network.step()
            assert await network.snapshot() == {"a": 11}

    trio.run(main)
