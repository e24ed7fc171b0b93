"""`verify` and `run` for a user's own network or CGP."""

import json
from itertools import count
from pathlib import Path

import pytest

import cgp
from cgp import CGP, composite
from cgp.testing import NetworkDisagreement, assert_network_agrees
from tests.network.test_composites import FULL

EXAMPLES = Path(__file__).parents[2] / "examples"
RING = {n: [(n - 1) % 12, (n + 1) % 12] for n in range(12)}


def largest(state, inputs, _):
    return max([state, *inputs])


CALLS = count()
LIARS = {
    "timeless": CGP(lambda s, i, c: int(c.tick == 4 and any(i)) or s, initial=0, timeless=True),
    "quiescent": CGP(
        lambda s, i, c: max(i, default=0) or int(c.tick == 2), initial=0, quiescent=True
    ),
    "wake": CGP(lambda s, i, c: int(sum(i) == 1), initial=0, wake=lambda s, i: any(i)),
    "impure": CGP(lambda s, i, c: s + next(CALLS) % 2, initial=0),
    "outputs": CGP(largest, lambda s, _: s, initial=0, outputs=lambda s: [0] * 8),
}


@pytest.mark.parametrize("kind", LIARS)
@pytest.mark.parametrize("form", ["alone", "on a ring", "in a composite", "in a square"])
def test_a_broken_promise_is_found_and_shrunk(kind, form):
    liar = LIARS[kind]
    subject = {
        "alone": liar,
        "on a ring": lambda: cgp.open_network(liar, RING, {3: 1}),
        "in a composite": composite({"p": liar}, {"p": ["a", "a"]}, inputs=["a"], outputs=["p"]),
        "in a square": cgp.open_network(cgp.compose(liar), cgp.Wiring.torus(2, 2)),
    }[form]
    if (kind, form) == ("outputs", "in a square"):
        assert_network_agrees(subject, 2, examples=3)  # a square never calls `outputs`
        return
    with pytest.raises(NetworkDisagreement, match="The smallest case") as caught:
        assert_network_agrees(subject)
    assert caught.value.kind == kind
    assert len(caught.value.wiring) <= 2 and len(caught.value.states) <= 2


def test_a_transition_that_reads_what_another_wrote_is_found_by_its_result():
    seen = {}

    def gossip(state, inputs, context):  # the same twice running, but not in another order
        seen[context.address] = context.tick
        return sum(tick == context.tick for tick in seen.values())

    with pytest.raises(NetworkDisagreement, match="outside its arguments") as caught:
        assert_network_agrees(cgp.open_network(CGP(gossip, initial=0), RING))
    assert caught.value.kind == "result"


def test_sound_networks_pass():
    assert_network_agrees(FULL, 4, examples=3)
    assert_network_agrees(cgp.cell_procedure("Life"), 4, examples=5)
    blinker = dict.fromkeys([(0, 0), (1, 0), (2, 0)], 1)
    on_the_plane = cgp.open_network(cgp.cell_procedure("Life"), cgp.Wiring.plane(), blinker)
    assert_network_agrees(on_the_plane, 2, examples=1)


def test_a_check_that_could_check_nothing_is_refused():
    words = CGP(largest, initial="", timeless=True)
    with pytest.raises(cgp.CGPError, match="Say which states"):
        assert_network_agrees(words, examples=3)
    assert_network_agrees(words, 3, states=["a", "b"], examples=3)
    with pytest.raises(cgp.CGPError, match="every drawn start"):
        assert_network_agrees(CGP(lambda s, i, c: i[9], initial=0), examples=3)
    with pytest.raises(cgp.CGPError, match="fails by itself: ZeroDivisionError"):
        assert_network_agrees(cgp.open_network(CGP(lambda *_: 1 // 0), RING))


def test_the_commands(command):
    adder = f"{EXAMPLES}/adder.py:nine_plus_five"
    line = f"run {adder} -g 12 --json --trace t.jsonl --nested --protocol article --loss 0.2"
    result = json.loads(command(line))
    assert result["states"]["total"] == 14 and result["states"]["adder/bit0/first/carry"] == 1
    events = [json.loads(each) for each in Path("t.jsonl").read_text().splitlines()]
    assert sum(event["kind"] == "lost" for event in events) == result["network"]["lost"] > 0
    assert {"server", "total"} < {str(event["address"]) for event in events}
    assert "total" in command(f"run {adder} -g 12")
    assert "keeps its promises" in command(f"verify {adder} --examples 2 -g 3")
    for line in ("run {} -g 1 -o a.rle", "run {} -g 1 --level 2", "verify {} --chaos 0.5"):
        assert "--" in command(line.format(adder), 1)
    Path("liar.py").write_text("import cgp\nx = cgp.CGP(lambda s, i, c: c.tick, timeless=True)")
    command("verify liar.py:x", 1)
