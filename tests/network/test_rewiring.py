"""Nodes that join and leave."""

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp import CGP
from tests.network.test_agreement import SEED, STATES, WAYS, evaluate, procedures
from tests.network.test_composites import BIT, HALF

LARGEST = CGP(lambda state, inputs, _: max([state, *inputs]), initial=0, timeless=True)


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=120)
@given(data=st.data())
def test_any_changes_agree_with_the_evaluator(way, data):
    kinds = st.sampled_from(data.draw(st.lists(procedures(), min_size=1, max_size=3)))
    default = data.draw(kinds)
    options = {
        "chaos": data.draw(st.sampled_from([0, 0.5])),
        "linger": data.draw(st.integers(0, 2)),
    }

    async def main():
        parts, hears, states = {}, {}, {}
        async with cgp.open_network(default, {}, seed=SEED, **options, **WAYS[way]) as network:
            for _ in range(6):
                changed = data.draw(st.lists(st.integers(0, 5), max_size=3, unique=True))
                known = st.sampled_from(sorted({*hears, *changed}))
                wiring = {at: data.draw(st.lists(known, max_size=3)) for at in changed}
                joining = [at for at in changed if at not in hears]
                own = {at: data.draw(kinds) for at in joining if data.draw(st.booleans())}
                edits = {at: data.draw(st.sampled_from(STATES)) for at in changed[:1]}
                await network.rewire(wiring, own, edits)
                parts |= {at: own.get(at, default) for at in joining}
                states |= {at: parts[at].initial for at in joining} | edits
                hears |= wiring
                unheard = [a for a in hears if all(a not in hears[b] for b in hears if b != a)]
                if unheard and data.draw(st.booleans()):
                    await network.remove(leaver := data.draw(st.sampled_from(unheard)))
                    del parts[leaver], hears[leaver], states[leaver]
                for _ in range(data.draw(st.integers(0, 3))):
                    states = evaluate(parts, hears, states, network.tick)
                    await network.step()
                assert await network.snapshot() == {
                    at: state for at, state in states.items() if not parts[at].rests_in(state)
                }
                assert network.statistics().tasks == len(await network.tasks()) <= len(hears)

    trio.run(main)


@pytest.mark.parametrize("way", WAYS)
def test_a_change_touches_only_what_it_names(way):
    """Even beside a hub that all hear, and among nodes that are all due."""
    calls = []

    def output(state, port):
        calls.append(port)
        return state

    def wake(state, inputs):
        calls.append(state)
        return True

    counter = CGP(lambda state, *_: state + 1, output, initial=0, wake=wake)

    async def main():
        hears = {n: ["hub"] for n in range(500)} | {"hub": []}
        async with cgp.open_network(counter, hears, **WAYS[way]) as network:
            await network.step()
            calls.clear()
            await network.rewire({"new": ["hub"], 7: [8]})
            await network.remove(9)
            assert len(calls) < 25 and network.statistics().spawned == 502

    trio.run(main)


def test_a_composite_joins_and_is_heard_by_its_outputs():
    async def main():
        async with cgp.open_network(LARGEST, {"a": [], "lamp": []}, {"a": 1}) as network:
            await network.rewire({"half": ["a", "a"], "lamp": ["half.carry"]}, {"half": HALF})
            await network.settle()
            assert await network.snapshot() == {"a": 1, "half": (0, 1), "lamp": 1}

    trio.run(main)


def test_a_refused_change_changes_nothing():
    async def main():
        hears = {"a": [], "b": ["a"]}
        async with cgp.open_network(dict.fromkeys("abc", LARGEST), hears, {"a": 3}) as network:
            for attempt, message in [
                (lambda: network.remove("a"), "'a' cannot be removed while 'b' hears it"),
                (lambda: network.remove("b", "z"), "'z' is not in the graph"),
                (lambda: network.remove(["b"]), "its own argument"),
                (lambda: network.rewire({"b": [], "c": ["z"]}), "'c' listens to 'z'"),
                (lambda: network.rewire({"b": [], "d": []}), "procedure at 'd'"),
                (lambda: network.rewire({"b": [], "d": ["a"]}, BIT), "'d' takes 0 inputs"),
                (lambda: network.rewire({"b": []}, BIT), "'b' is not joining"),
                (lambda: network.rewire({"b": []}, states={"b": []}), "changed in place"),
            ]:
                with pytest.raises(cgp.CGPError, match=message):
                    await attempt()
            await network.step()
            assert await network.snapshot() == {"a": 3, "b": 3}
            await network.remove("a", "b")
            assert await network.snapshot() == {} and hears == {"a": [], "b": ["a"]}
        async with cgp.open_network(cgp.cell_procedure("Life"), cgp.Wiring.plane()) as network:
            with pytest.raises(cgp.CGPError, match="Only a graph"):
                await network.rewire({(0, 0): []})

    trio.run(main)


def test_a_wiring_that_is_rewired_can_still_serve_another_network():
    ring = cgp.Wiring.graph({"a": ["b"], "b": ["a"]})

    async def main(change):
        async with cgp.open_network(LARGEST, ring, {"a": 1}) as network:
            await network.rewire(change)
            await network.step()
            return (await network.snapshot())["b"]

    assert [trio.run(main, change) for change in ({"b": []}, {})] == [0, 1]


def test_networkx_graphs():
    networkx = pytest.importorskip("networkx")

    async def main(graph):
        async with cgp.open_network(LARGEST, graph, {0: 9}) as network:
            return await network.settle(), await network.snapshot()

    club = networkx.karate_club_graph()
    assert trio.run(main, club) == (networkx.eccentricity(club, 0), dict.fromkeys(club, 9))
    assert trio.run(main, networkx.DiGraph([(0, 1), (2, 0)])) == (1, {0: 9, 1: 9, 2: 0})
