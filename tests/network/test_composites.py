"""Composites on any graph: closed, open and flat all give what the plain evaluator gives."""

from functools import reduce
from itertools import product
from operator import and_, or_, xor

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp import CGP, composite
from tests.network.test_agreement import SEED, STATES, WAYS, evaluate, procedures


def gate(operation):
    return CGP(lambda _, bits, __: reduce(operation, bits), initial=0, timeless=True, ports=2)


BIT = CGP(lambda state, *_: state, initial=0, timeless=True, ports=0)
HALF = composite(
    {"sum": gate(xor), "carry": gate(and_)},
    {"sum": ["a", "b"], "carry": ["a", "b"]},
    inputs=["a", "b"],
    outputs=["sum", "carry"],
)
FULL = composite(
    {"first": HALF, "second": HALF, "either": gate(or_)},
    {"first": ["a", "b"], "second": ["first.sum", "c"], "either": ["first.carry", "second.carry"]},
    inputs=["a", "b", "c"],
    outputs={"sum": ("second", "sum"), "carry": "either"},
)
BITS = [f"{name}{n}" for name in "ab" for n in range(4)]
ADDER = composite(
    {0: HALF, 1: FULL, 2: FULL, 3: FULL},
    {0: ["a0", "b0"]} | {n: [f"a{n}", f"b{n}", (n - 1, "carry")] for n in (1, 2, 3)},
    inputs=BITS,
    outputs={f"s{n}": (n, "sum") for n in range(4)} | {"s4": (3, "carry")},
)
READER = CGP(
    lambda _, bits, __: sum(bit << n for n, bit in enumerate(bits)), initial=0, timeless=True
)
PARTS = dict.fromkeys(BITS, BIT) | {"adder": ADDER, "total": READER}
HEARS = dict.fromkeys(BITS, ()) | {"adder": BITS, "total": [f"adder.s{n}" for n in range(5)]}


def bits_of(a, b):
    return {f"{name}{n}": value >> n & 1 for name, value in (("a", a), ("b", b)) for n in range(4)}


def check_sums(form, pairs, **options):
    async def main():
        parts, hears = cgp.flatten(PARTS, HEARS) if form == "flat" else (PARTS, HEARS)
        async with cgp.open_network(parts, hears, nested=form == "open", **options) as network:
            for a, b in pairs:
                await network.edit(bits_of(a, b))
                await network.settle(20)
                assert (await network.snapshot())["total"] == a + b
            return network.statistics()

    return trio.run(main)


FAULTS = {"protocol": "article", "chaos": 0.05, "loss": 0.1}


@pytest.mark.parametrize(
    ("form", "tasks"), [("closed", 10), ("open", 10 + 4 + 2 + 21), ("flat", 26)]
)
def test_the_adder(form, tasks):
    assert check_sums(form, product(range(16), repeat=2)).tasks == tasks
    totals = check_sums(form, [(15, 1), (6, 7), (0, 0)], **FAULTS)
    assert totals.restarts and totals.lost and totals.tasks == tasks


@pytest.mark.slow
@pytest.mark.parametrize("form", ["closed", "open", "flat"])
def test_all_the_sums_under_chaos_and_loss(form):
    check_sums(form, product(range(16), repeat=2), **FAULTS)


@st.composite
def wired(draw, depth, inputs):
    """Some parts, some of which are composites, and what each hears."""
    parts = {}
    for name in "pqr"[: draw(st.integers(1, 3))]:
        if depth and draw(st.booleans()):
            its_inputs = ["i", "j"][: draw(st.integers(0, 2))]
            inner, hears, speakers = draw(wired(depth - 1, its_inputs))
            outputs = {n: draw(st.sampled_from(speakers)) for n in "xy"[: draw(st.integers(1, 2))]}
            parts[name] = composite(inner, hears, inputs=its_inputs, outputs=outputs)
        else:
            parts[name] = draw(procedures())
    speakers = [
        (name, output) if output else name
        for name, part in parts.items()
        for output in getattr(part, "output_sources", [None])
    ]
    hears = {}
    for name, part in parts.items():
        ports = draw(st.integers(0, 3)) if part.ports is None else part.ports
        hears[name] = [draw(st.sampled_from(speakers + inputs)) for _ in range(ports)]
    return parts, hears, speakers


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=80)
@given(data=st.data())
def test_any_hierarchy_is_its_flat_network_however_it_is_opened(way, data):
    parts, hears, _ = data.draw(wired(2, []))
    flat = cgp.flatten(parts, hears)
    leaves = st.sampled_from(list(flat.procedures))
    composites = sorted({path[:n] for path in flat.procedures for n in range(1, len(path))})
    states = {path: procedure.initial for path, procedure in flat.procedures.items()}
    options = WAYS[way] | {"nested": data.draw(st.booleans()), "linger": 0}
    if data.draw(st.booleans()):
        options |= {"chaos": data.draw(st.sampled_from([0, 0.3, 1])), "lateness": 0.3}
        options |= {"duplication": 0.3, "loss": 0 if way == "change" else 0.3}

    async def main():
        nonlocal states
        async with cgp.open_network(parts, hears, seed=SEED, **options) as network:
            for tick in range(5):
                edits = data.draw(st.dictionaries(leaves, st.sampled_from(STATES), max_size=2))
                await network.edit(edits)
                if composites:
                    path = data.draw(st.sampled_from(composites))
                    change = data.draw(st.sampled_from(["open_composite", "close_composite"]))
                    await getattr(network, change)(path if len(path) > 1 else path[0])
                await network.step()
                states = evaluate(*flat, states | edits, tick)
                at_rest = {path: each.initial for path, each in flat.procedures.items()}
                assert at_rest | await network.snapshot(flat=True) == states

    trio.run(main)


@pytest.mark.parametrize("nested", [False, True])
def test_a_grid_of_composites_of_assemblies(nested):
    """Each input leads to two ports, for which the speaker has different words."""
    leaf = CGP(
        lambda state, inputs, context: (state + sum(inputs) + int(context.random() * 3)) % 7,
        lambda state, port: state * (port + 1),
        initial=1,
    )
    ports = list("abcdefgh")
    cell = composite(
        {0: leaf, 1: leaf}, {0: [*ports, 1], 1: ports[::-1]}, inputs=ports, outputs=[0]
    )
    grid = cgp.Wiring.torus(4, 2).as_graph.sources
    flat = cgp.flatten(cell, {at: [each.speaker for each in heard] for at, heard in grid.items()})
    states = dict.fromkeys(flat.procedures, 1)
    for tick in range(3):
        states = evaluate(*flat, states, tick)

    async def main():
        tile = cgp.compose(cell)
        async with cgp.open_network(tile, cgp.Wiring.torus(2, 1), seed=SEED, nested=nested) as net:
            await net.step(3)
            return await net.snapshot(flat=True)

    corners = {"NW": (0, 0), "NE": (1, 0), "SW": (0, 1), "SE": (1, 1)}
    assert states == {
        ((2 * x + corners[corner][0], corners[corner][1]), part): state
        for ((x, _), corner, part), state in trio.run(main).items()
    }


def test_reading_settling_and_subscribing():
    async def main():
        async with cgp.open_network(PARTS, HEARS, bits_of(15, 1)) as network:
            frames = network.generations(every=2)
            with pytest.raises(cgp.LimitError, match="not settled within 2 ticks: 'adder'"):
                await network.settle(2)
            ticks = 3 + await network.settle()
            assert network.tick == ticks + 1 and await network.settle(0) == 0
            assert await network.read("adder") == {"s0": 0, "s1": 0, "s2": 0, "s3": 0, "s4": 1}
            await frames.aclose()
            seen = [frame async for frame in frames]
            assert [frame.tick for frame in seen] == list(range(2, network.tick + 1, 2))
            assert seen[-1].states["total"] == 16

    trio.run(main)


ITSELF = {"a": BIT}
ITSELF["me"] = ITSELF


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: composite({"g": gate(or_)}, {"g": ["a", "z"]}, inputs="a"), "'g' listens to 'z'"),
        (
            lambda: composite({"g": gate(or_)}, {"g": ["g"]}),
            "'g' takes 2 inputs, but is wired to 1",
        ),
        (lambda: composite({"h": HALF}, {}), r"'h' takes 2 inputs \(a, b\)"),
        (lambda: composite({"h": HALF}, {"h": ["h", "h"]}), "outputs are 'sum', 'carry'"),
        (lambda: composite({"h": HALF}, {"h": ["h.sum", "h.cary"]}), "no output of 'h'"),
        (lambda: composite({"a": BIT}, {"b": []}), "what 'b' hears, but that is not a part"),
        (lambda: composite({"a": BIT}, {}, inputs=["a"]), "'a' is used twice"),
        (lambda: composite({"a": BIT}, {}, outputs=["b"]), "output 'b' listens to 'b'"),
        (lambda: composite({"a": BIT}, {}, inputs=["i"], outputs=["i"]), "input 'i' itself"),
        (lambda: composite(ITSELF, {}), "'me' is the composite itself"),
        (lambda: composite({}, {}), "at least one part"),
        (lambda: composite({"a": BIT}, {}, inputs="in"), r"write \['in'\]"),
        (lambda: cgp.open_network(PARTS | {("adder", 1): BIT}, HEARS | {("adder", 1): []}), "path"),
        (lambda: cgp.open_network(PARTS | {"adder.s0": BIT}, HEARS | {"adder.s0": []}), "too"),
        (lambda: cgp.compose(HALF), "takes 2 inputs"),
        (lambda: cgp.open_network(PARTS, HEARS | {"adder": BITS[1:]}), "'adder' takes 8 inputs"),
        (lambda: cgp.open_network(PARTS, HEARS | {"total": ["adder"]}), "no output of 'adder'"),
    ],
)
def test_a_mistake_in_the_wiring_names_the_part(mistake, message):
    with pytest.raises(cgp.CGPError, match=message):
        mistake()


def test_a_refused_command_changes_nothing():
    async def main():
        async with cgp.open_network(PARTS, HEARS) as network:
            before = await network.snapshot()
            for command, argument, message in [
                (network.edit, {"a0": 1, ("adder", 1, "frist"): 1}, "Did you mean 'first'"),
                (network.edit, {"a0": 1, "adder": 5}, "its state is a tuple"),
                (network.edit, {("adder", 1): (0, 0, 0)}, "its state is a tuple"),
                (network.open_composite, "a0", "not a composite"),
                (network.open_composite, ("adder", 0, "sum"), "not a composite"),
                (network.close_composite, "nobody", "not in the graph"),
                (network.kill, ("adder", 0), "no task"),
                (network.read, "total", "no named outputs"),
            ]:
                with pytest.raises(cgp.CGPError, match=message):
                    await command(argument)
            assert await network.snapshot() == before

    trio.run(main)
