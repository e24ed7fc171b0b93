"""The runtime against a plain synchronous evaluator, on drawn graphs of drawn procedures."""

from random import Random

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp import CGP, MOORE, Wiring
from cgp.network.procedure import Clock

SEED = 3
WAYS = {
    "change": {},
    "article": {"protocol": "article"},
    "lead": {"lead": 2},
}


def evaluate(procedures, hears, states, tick):
    """One tick, with no tasks and no messages."""

    def word(speaker, port):
        procedure, state = procedures[speaker], states[speaker]
        if procedure.output:
            return procedure.output(state, port)
        return procedure.outputs(state)[port] if procedure.outputs else state

    return {
        address: procedures[address].transition(
            states[address],
            tuple(word(speaker, port) for port, speaker in enumerate(speakers)),
            cgp.Context(address, Clock(tick, SEED)),
        )
        for address, speakers in hears.items()
    }


STATES = [0, 1, 2, 5, "on", (1, 2), None]
OUTPUTS = [
    None,
    lambda state, port: STATES.index(state),
    lambda state, port: STATES[(STATES.index(state) + port) % 4],
    lambda state, port: state == 1,
]


@st.composite
def procedures(draw):
    """A random table, bent so that whatever its flags promise is true."""
    table, initial = draw(st.integers(0, 999)), draw(st.sampled_from(STATES))
    output = draw(st.sampled_from(OUTPUTS))
    quiescent, timeless, wakes = (draw(st.booleans()) for _ in range(3))
    inertia = draw(st.sampled_from([0, 0.5, 1]))

    def word(state, port):
        return output(state, port) if output else state

    def moves(state, inputs):
        blank = all(each == word(initial, port) for port, each in enumerate(inputs))
        if quiescent and state == initial and blank:
            return False
        return Random(text(state, inputs)).random() >= inertia

    def text(state, inputs):  # True and 1 are equal, and so are one word
        return repr((table, state, [+each if isinstance(each, bool) else each for each in inputs]))

    def transition(state, inputs, context):
        if not moves(state, inputs):
            return state
        when = "" if timeless else (context.tick, context.random())
        return Random(f"{text(state, inputs)} {when}").choice([*STATES, initial])

    voice = draw(st.sampled_from([["output"], ["outputs"], ["output", "outputs"]]))
    voices = {"output": output, "outputs": lambda state: [word(state, port) for port in range(8)]}
    return CGP(
        transition,
        initial=initial,
        quiescent=quiescent,
        timeless=timeless,
        wake=moves if wakes else None,
        **{name: voices[name] for name in voice},
    )


def assert_agrees(procedure_at, hears, wiring, first, commands, **options):
    """Give the network and the evaluator the same commands, and compare after each."""

    async def main():
        states = {address: first.get(address, procedure_at[address].initial) for address in hears}
        given_as = procedure_at if wiring is hears else lambda at: procedure_at.get(at, BLANK)
        async with cgp.open_network(given_as, wiring, first, seed=SEED, **options) as network:
            for command in commands:
                if isinstance(command, dict):
                    await network.edit(command)
                    states |= command
                else:
                    for tick in range(network.tick, network.tick + command):
                        states = evaluate(procedure_at, hears, states, tick)
                    await network.step(command)
                assert await network.snapshot() == {
                    address: state
                    for address, state in states.items()
                    if not (
                        procedure_at[address].quiescent and state == procedure_at[address].initial
                    )
                }

    trio.run(main)


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=200)
@given(data=st.data())
def test_mixed_procedures_on_any_graph(way, data):
    addresses = st.integers(0, (count := data.draw(st.integers(1, 7))) - 1)
    hears = {address: data.draw(st.lists(addresses, max_size=4)) for address in range(count)}
    kinds = data.draw(st.lists(procedures(), min_size=1, max_size=4))
    edits = st.dictionaries(addresses, st.sampled_from(STATES), max_size=3)
    assert_agrees(
        {address: data.draw(st.sampled_from(kinds)) for address in hears},
        hears,
        hears,
        data.draw(edits),
        [1, *data.draw(st.lists(st.integers(1, 4) | edits, max_size=6)), 2],
        chaos=data.draw(st.sampled_from([0, 0.5, 1])),
        linger=data.draw(st.sampled_from([0, 1, 12])),
        order=data.draw(st.sampled_from([None, 1])),
        **WAYS[way],
    )


BLANK = CGP(lambda state, inputs, _: int(inputs.count(0) == 7), initial=0, quiescent=True)


@pytest.mark.parametrize("way", ["change", "article"])
@settings(max_examples=25)
@given(st.lists(procedures(), min_size=1, max_size=3), st.sampled_from([0, 1]))
def test_odd_procedures_on_the_infinite_plane(way, odd, chaos):
    """Nothing reaches the edge of the evaluator's torus in three ticks."""
    cells = [(x, y) for x in range(-6, 7) for y in range(-6, 7)]
    hears = {
        (x, y): [((x + dx + 6) % 13 - 6, (y + dy + 6) % 13 - 6) for dx, dy in MOORE]
        for x, y in cells
    }
    placed = dict(zip([(0, 0), (1, 0), (-1, 1)], odd, strict=False))
    first = {cell: procedure.initial for cell, procedure in placed.items()}
    procedure_at = dict.fromkeys(cells, BLANK) | placed
    assert_agrees(
        procedure_at, hears, Wiring.plane(), first, [1, 2], chaos=chaos, linger=0, **WAYS[way]
    )


@pytest.mark.parametrize("way", WAYS)
def test_a_speaker_that_never_changes_is_heard(way):
    parts = {
        "a": CGP(lambda state, inputs, _: state, initial=5),
        "b": CGP(lambda state, inputs, _: inputs[0], initial=0),
    }
    hears = {"a": [], "b": ["a"]}
    assert_agrees(parts, hears, hears, {}, [1], **WAYS[way])


@pytest.mark.parametrize("way", WAYS)
def test_an_output_need_only_know_the_ports_of_its_listeners(way):
    parts = dict.fromkeys("abc", CGP(lambda *_: 1, initial=0)) | {
        "adder": CGP(
            lambda _, bits, __: divmod(sum(bits), 2), lambda pair, port: pair[port], initial=(0, 0)
        ),
        "reader": CGP(lambda _, inputs, __: inputs),
    }
    hears = {"a": [], "b": [], "c": [], "adder": ["a", "b", "c"], "reader": ["adder", "adder"]}
    assert_agrees(parts, hears, hears, {}, [1, 1, 1], **WAYS[way])
