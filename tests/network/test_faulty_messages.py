"""Messages that are lost, late or doubled; slow tasks; and the trace that shows it all."""

from collections import Counter

import pytest
import trio
import trio.testing

import cgp
from cgp import CGP, LOST, SERVER

BLOCK = cgp.load("block", "B3/S23:T6,6")
SOUP = cgp.load("soup:8x8", "B3/S23:T9,9", seed=4)
WAITING = [{"protocol": "article"}, {"lead": 2}]


@pytest.mark.parametrize("way", WAITING, ids=str)
def test_a_block_whose_messages_are_all_lost_waits(way):
    async def main():
        async with cgp.open_world(BLOCK, intercept=lambda _: LOST, **way) as world:
            with pytest.raises(cgp.TaskError, match=r"generation 1: \(.*\) waits for \(.* more"):
                await world.step(3)
            assert world.generation == 0 and await world.snapshot() == BLOCK
            assert (await world.inspect(next(BLOCK.cells()))).waiting_for

    trio.run(main)


@pytest.mark.parametrize("way", WAITING, ids=str)
def test_one_loss_says_who_waits_for_whom(way):
    def lose(event):
        return LOST if (event.generation, event.address, event.to) == (3, "a", "c") else event.word

    async def main():
        counter, hears = (
            CGP(lambda state, *_: state + 1, initial=0),
            {"a": [], "b": [], "c": ["a", "b"]},
        )
        async with cgp.open_network(counter, hears, intercept=lose, **way) as network:
            with pytest.raises(cgp.TaskError, match=r"generation 3: 'c' waits for 'a'\. "):
                await network.step(9)
            assert await network.snapshot() == dict.fromkeys("abc", 2)

    trio.run(main)


@pytest.mark.parametrize("way", WAITING, ids=str)
def test_resending_gives_the_exact_cells_and_follows_the_seed(way):
    runs = [cgp.run_reporting(SOUP, 6, loss=0.3, seed=seed, **way) for seed in (1, 1, 2)]
    assert {run.pattern == cgp.run(SOUP, 6, "set") for run in runs} == {True}
    first, again, other = (run.network for run in runs)
    assert first == again and first.lost == first.resent != other.lost
    assert 0.25 < first.lost / (first.lost + first.messages) < 0.35
    with pytest.raises(cgp.TaskError, match="8 tries failed"):
        cgp.run(SOUP, 1, loss=1, **way)


@pytest.mark.parametrize("way", [{}, *WAITING], ids=str)
def test_late_and_doubled_messages_change_nothing(way):
    events = []
    run = cgp.run_reporting(SOUP, 6, lateness=0.5, duplication=0.5, trace=events.append, **way)
    assert run.pattern == cgp.run(SOUP, 6, "set")
    kinds = Counter(event.kind for event in events)
    assert (
        kinds["message"]
        == run.network.messages
        == cgp.run_reporting(SOUP, 6, "cells", **way).network.messages
    )
    assert kinds["delayed"] > kinds["message"] / 3 < kinds["duplicate"]
    sent, arrived = ([e[1:5] for e in events if e.kind == kind] for kind in ("delayed", "message"))
    assert [each for each in arrived if each in set(sent)] != sent  # some have overtaken others


def test_a_loss_under_the_default_protocol_gives_wrong_cells_and_shows():
    events = []
    run = cgp.run_reporting(SOUP, 6, loss=0.3, trace=events.append)
    assert run.pattern != cgp.run(SOUP, 6, "set")
    assert (
        run.network.lost == sum(event.kind == "lost" for event in events) > 0 == run.network.resent
    )


def test_a_slow_task_holds_up_all_with_the_clock_and_only_its_listeners_without():
    async def main(options):
        counter, events = CGP(lambda state, *_: state + 1, initial=0), []

        def trace(event):
            if event.kind == "decide":
                events.append((event.address, event.generation, trio.current_time()))

        def delay(address, tick):
            return 10 if address == "slow" else 0

        hears = {"slow": [], "free": []}
        async with cgp.open_network(counter, hears, delay=delay, trace=trace, **options) as network:
            await network.step(3)
            assert await network.snapshot() == {"slow": 3, "free": 3}
        return [round(time) for address, _, time in events if address == "free"]

    def times(**options):
        return trio.run(main, options, clock=trio.testing.MockClock(autojump_threshold=0))

    assert times() == times(protocol="article") == [0, 10, 20]
    assert times(lead=3) == [0, 0, 0]


def trace_of(**options):
    async def main():
        async with cgp.open_world("blinker", linger=0, **options) as world:
            with world.trace() as events:
                await world.step()
            return list(events)

    return trio.run(main)


def test_the_trace_is_the_diagram_in_the_manual():
    events = trace_of()
    of_a_cell = [event for event in events if event.address in (SERVER, (0, 0))]
    assert [(event.kind, event.phase) for event in of_a_cell] == [
        ("update", "update"),
        ("wake", "update"),
        ("decide", "decide"),
        *[("message", "send")] * 8,
        ("report", "report"),
        ("commit", "report"),
    ]
    assert {event.generation for event in events} == {1}
    assert [event.time for event in events] == sorted(event.time for event in events)


def test_each_ask_has_its_answer():
    async def main():
        async with cgp.open_world("glider", protocol="article") as world:
            with world.trace() as events:
                await world.step(8)
        return list(events)

    events = trio.run(main)

    def who(*kinds):
        return {(event.generation, event.address) for event in events if event.kind in kinds}

    assert who("ask-neighbours") == who("neighbours") != set()
    assert who("ask-removal") == who("removal-granted", "removal-refused")
    assert set() < who("removal-granted") <= who("reap") and who("removal-refused")


@pytest.mark.parametrize("protocol", ["change", "article"])
def test_a_crash_has_its_point_and_is_followed_by_a_restart_and_resends(protocol):
    events = trace_of(chaos=1, seed=2, protocol=protocol)
    kinds = Counter(event.kind for event in events)
    assert kinds["crash"] == kinds["restart"] and kinds["resend"] == kinds["duplicate"] > 0
    assert kinds["message"] == {"change": 32, "article": 44}[protocol]
    assert len({event.point for event in events if event.kind == "crash"}) > 1
