"""The `cells` engine really is tasks and messages."""

from collections import Counter

import pytest
import trio
from attrs import evolve

import cgp
from cgp.core.topology import square
from cgp.engines.tasks.cells import CellLayout

PROTOCOLS = ["change", "article"]


def real_tasks(name="cell"):
    """What trio itself has running under that name."""
    found, pending = [], [trio.lowlevel.current_root_task()]
    while pending:
        task = pending.pop()
        found += [task] * (task.name == name)
        pending += [child for nursery in task.child_nurseries for child in nursery.child_tasks]
    return found


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_without_lingering_the_tasks_are_the_live_cells_and_their_border(protocol):
    async def main():
        async with cgp.open_world("diehard", linger=0, protocol=protocol) as world:
            for _ in range(132):
                live = set((await world.snapshot()).cells())
                bordered = {(x + dx, y + dy) for x, y in live for dx, dy in square(1)}
                assert {task.address for task in await world.tasks()} == bordered
                assert len(real_tasks()) == world.statistics().tasks == len(bordered)
                await world.step()
            assert not live and not world.server.directory.nodes

    trio.run(main)


def test_lingering_tasks_go_in_the_end_and_save_spawns():
    async def main():
        async with cgp.open_world("blinker") as world:
            await world.step(50)
            assert (world.statistics().spawned, world.statistics().reaped) == (21, 0)
            await world.toggle((1, 0))
            await world.step(20)
            assert not real_tasks() and not world.server.directory.nodes

    trio.run(main)


def test_each_cell_decides_and_speaks_in_its_own_task():
    deciders, speakers = {}, {}

    class Watched(CellLayout):
        def procedure_at(self, address):
            plain = super().procedure_at(address)

            def transition(*arguments):
                deciders.setdefault(trio.lowlevel.current_task(), set()).add(address)
                return plain.transition(*arguments)

            return evolve(plain, transition=transition)

    def intercept(message):
        speakers.setdefault(trio.lowlevel.current_task(), set()).add(message.address)
        return message.word

    cgp.run("r-pentomino", 20, Watched, intercept=intercept)
    assert len(deciders) > 30 and all(len(cells) == 1 for cells in deciders.values())
    assert all(speakers[task] == cells for task, cells in deciders.items())


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_corrupt_message_changes_only_its_recipient(protocol):
    def lie(message):
        return 0 if (message.address, message.to) == ((0, 0), (1, 1)) else message.word

    honest = cgp.run("blinker", 1, "cells", protocol=protocol)
    misled = cgp.run("blinker", 1, "cells", protocol=protocol, intercept=lie)
    assert set(honest.cells()) ^ set(misled.cells()) == {(1, 1)}


def events_of_one_generation(pattern, **options):
    async def main():
        async with cgp.open_world(pattern, **options) as world:
            await world.step(2)
            before = world.statistics()
            with world.trace() as trace:
                await world.step()
            after = world.statistics()
            await world.step()
            assert {event.generation for event in trace} <= {3}
            kinds = ("message", "spawn", "reap", "restart", "ask-neighbours", "ask-removal")
            counts = Counter((event.kind, event.word) for event in trace if event.kind in kinds)
            assert after.messages - before.messages == counts["message", 0] + counts["message", 1]
            return counts, after.wakeups - before.wakeups

    return trio.run(main)


def test_a_blinkers_messages():
    # Two cells die and two are born, and each tells its eight neighbours.
    assert events_of_one_generation("blinker") == ({("message", 1): 16, ("message", 0): 16}, 4)
    # Three live cells tell eight each; 20 of those links lead to dead cells, which answer.
    counts, wakeups = events_of_one_generation("blinker", protocol="article", linger=0)
    assert wakeups == 15
    assert counts == {
        ("message", 1): 24,
        ("message", 0): 20,
        ("ask-neighbours", None): 2,
        ("spawn", None): 6,
        ("reap", None): 6,
    }


def test_in_the_articles_protocol_an_isolated_cell_asks_to_be_removed():
    events = []
    cgp.run(cgp.parse("o!"), 2, "cells", protocol="article", trace=events.append)
    asked = [(event.generation, event.address) for event in events if event.kind == "ask-removal"]
    reaped = [(event.generation, event.address) for event in events if event.kind == "reap"]
    assert asked[0] == (1, (0, 0)) and len(asked) == 9 and sorted(asked) == sorted(reaped)


@pytest.mark.parametrize(
    "options", [{}, {"engine": "tiles", "level": 1}, {"engine": "tiles", "level": 3}]
)
def test_a_still_life_wakes_no_task(options):
    async def main():
        async with cgp.open_world(cgp.load("beehive").shift(-1, -1), **options) as world:
            await world.step(2)
            before = world.statistics()
            await world.step(10**30)
            assert world.statistics() == evolve(before, generation=10**30 + 2)

    trio.run(main)


@pytest.mark.parametrize(
    "options",
    [{}, {"protocol": "article", "chaos": 0.2}, {"engine": "tiles", "level": 1, "chaos": 1}],
)
def test_ten_thousand_kills_and_no_wrong_cell(options):
    async def main():
        expected = cgp.load("r-pentomino")
        async with cgp.open_world(expected, **{"chaos": 0.7} | options) as world:
            while world.statistics().restarts < 10_000:
                await world.step()
                expected = cgp.run(expected, 1, "board")
                assert await world.snapshot() == expected
            assert len(real_tasks(world.server.supervisor.noun)) == world.statistics().tasks

    trio.run(main)


def test_chaos_is_seeded_and_strikes_in_mid_send():
    def deaths(seed):
        events = []
        cgp.run("r-pentomino", 30, "cells", chaos=0.3, seed=seed, trace=events.append)
        said, found = Counter(), {}
        for event in events:
            key = event.generation, event.address
            said[key] += event.kind == "message"
            if event.kind == "restart":
                found.setdefault(key, said[key])
        return found

    assert deaths(1) == deaths(1) != deaths(2)
    assert set(deaths(1).values()) == set(range(9))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_pausing_between_phases_and_killing_there(protocol):
    async def main():
        blinker = cgp.load("blinker")
        async with cgp.open_world(blinker, protocol=protocol, linger=0) as world:
            seen = []
            for _ in range(4):
                messages = world.trace()
                phase = await world.step_phase()
                before = set(real_tasks())
                await world.kill((1, 1))
                assert len(before - set(real_tasks())) == 1
                spoke = any(event.kind == "message" for event in messages)
                seen.append((phase, spoke, await world.snapshot() == blinker))
            assert await world.snapshot() == cgp.run(blinker, 1, "set")
        acting = [("decide", False, True), ("send", True, True)]
        assert seen[:2] == (acting if protocol == "change" else acting[::-1])
        assert seen[2:] == [("report", False, False), ("spawn and reap", False, False)]

    trio.run(main)


def test_a_given_order_of_tasks_is_repeatable():
    def speakers(order):
        events = []
        cgp.run("r-pentomino", 10, "cells", order=order, trace=events.append)
        return [event.address for event in events if event.kind == "message"]

    assert speakers(1) == speakers(1) != speakers(2)


def test_too_many_tasks_are_refused_with_a_way_out():
    with pytest.raises(cgp.LimitError, match=r"limit is 2,000,000.*'tiles'"):
        cgp.run("soup:2048x2048", 1, "cells")

    async def outgrow():
        async with cgp.open_world(
            cgp.parse("2o!", "Seeds") | cgp.parse("$2bo!"), max_tasks=200
        ) as world:
            with pytest.raises(cgp.LimitError, match="coarser engine"):
                await world.step(100)
            last = await world.snapshot()
            assert last == cgp.run(cgp.parse("2o$2bo!", "Seeds"), world.generation, "set")
            await world.set_engine("tiles")
            await world.step(5)
            assert await world.snapshot() == cgp.run(last, 5, "set")

    trio.run(outgrow)
