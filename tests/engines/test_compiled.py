"""What small drawn patterns do not reach in the compiled engines: growth, freeing, collection."""

import os
import subprocess
import sys
from random import Random

import pytest

import cgp
from cgp.engines.auto import Auto
from cgp.engines.hashlife.engine import Hashlife
from cgp.engines.packed.engine import Packed
from cgp.engines.packed.tiled_world import DENSE, SPARSE, Tiled
from cgp.engines.registry import engine_spec
from cgp.world.running import start_engine
from tests.helpers.golly import PATTERNS, needs_golly

RULES = ["Life", "B2-a/S12", "B2/S34H", "Star Wars", "3458/37/30"]
WIDE_RULES = [
    "R2,C0,M1,S6..11,B6..9,NC",
    "Bosco",
    "R10,C3,M1,S123..212,B123..170,NM",
    "R12,C0,M0,S90..200,B100..140,NN",
    "R12,C3,M0,S190..400,B200..280,NM",
]


@pytest.mark.parametrize("grid", ["P0,0", "T131,97", "P97,131", "T0,101", "P101,0"])
@pytest.mark.parametrize("rule", RULES + WIDE_RULES)
def test_packed_across_many_tiles(rule, grid):
    expected = cgp.Pattern.soup(97, 97, rule=f"{rule}:{grid}")
    engine = Packed(expected)
    for generations in (1, 2, 7, 23):
        engine.step(generations)
        expected = cgp.run(expected, generations, "board")
        assert (engine.snapshot(), engine.population()) == (expected, expected.population)
        assert (
            engine.window(cgp.Box(-9, 20, 70, 33), 0) == expected.to_array((-9, 20, 70, 33))
        ).all()


@pytest.mark.parametrize(
    "rule", ["Life", "Star Wars", "Life:T113,57", "Life:P60,170", "B012/S3:P150,99"]
)
@pytest.mark.parametrize("grain", [SPARSE, DENSE])
def test_each_grain(rule, grain):
    start = cgp.Pattern.soup(57, 57, rule=rule)
    engine = Tiled(start, grain)
    for total in range(41, 250, 41):
        engine.step(41)
        assert engine.snapshot() == cgp.run(start, total, "board")


def test_tiles_are_added_freed_and_put_to_sleep():
    growing = cgp.parse("2o$obo!", "Seeds")
    assert cgp.run(growing, 500, "packed") == cgp.run(growing, 500, "board")
    engine = Tiled(cgp.load("glider") | cgp.load("blinker").shift(-90, 0), SPARSE)
    engine.step(200_001)
    assert engine.snapshot() == cgp.run(engine.start, 200_001, "hashlife")
    assert engine.tiles < 600 and engine.awake <= 9
    assert cgp.run("blinker", 10**40 + 1, "packed") == cgp.run("blinker", 1, "set")


def test_packed_leaves_the_dense_path_when_a_soup_calms_down():
    engine, grains = Packed(cgp.Pattern.soup(400, 400, rule="Life:T400,400")), []
    for _ in range(30):
        grains.append(engine.inner.grain)
        engine.step(301)
    assert (grains[0], grains[-1]) == (DENSE, SPARSE)
    assert engine.snapshot() == cgp.run(engine.start, 30 * 301, "board")


def test_a_vast_torus_costs_only_its_cells():
    start = cgp.load("glider", "Life:T2000000000,2000000000").shift(10**9 - 9, 10**9 - 9)
    assert cgp.run(start, 100, "packed") == cgp.run(start, 100, "set")


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("generations", [1, 16, 37, 300])
def test_hashlife_takes_any_step(rule, generations):
    start = cgp.Pattern.soup(70, 50, rule=rule).shift(-(10**25), 3)
    assert cgp.run(start, generations, "hashlife") == cgp.run(start, generations, "packed")


@pytest.mark.parametrize(("memory", "collects"), [("300K", True), ("1G", False)])
def test_hashlife_grows_and_collects(memory, collects):
    engine = Hashlife(cgp.Pattern.soup(200, 200), memory=memory)
    engine.step(3001)
    assert engine.snapshot() == cgp.run(engine.start, 3001, "packed")
    assert (engine.store.collections > 10) == collects
    memo = engine.store.memo
    assert sum(array.nbytes for array in memo[:4]) <= (300 << 10 if collects else 1 << 30)


def test_hashlife_says_when_the_pattern_itself_is_too_large():
    with pytest.raises(cgp.LimitError, match="--memory"):
        cgp.run("soup:1000x1000", 1, "hashlife", memory="64K")


def test_beyond_64_bits():
    end = cgp.run("gosper-gun", 30 * 10**30)
    assert (end.generation, end.population) == (30 * 10**30, 36 + 5 * 10**30)
    again = cgp.run(cgp.parse(cgp.to_text(end, "macrocell")), 30)
    assert again.population == end.population + 5
    apart = cgp.load("glider") | cgp.load("blinker").shift(-(10**30), 0)
    assert cgp.run(apart, 9) == cgp.run(apart, 9, "set")


def test_a_stride_that_is_abandoned_does_no_harm():
    engine = Hashlife(cgp.Pattern.soup(900, 900))
    engine.slice_seconds = 0
    assert engine.advance(256) == 0
    engine.step(3)
    assert engine.snapshot() == cgp.run(engine.start, 3, "board")


def test_auto_changes_engine_in_mid_run():
    engine, names, left = Auto(cgp.load("gosper-gun")), [], 3 * 10**12
    for _ in range(3000):
        left -= engine.advance(1)
    while left:
        names.append(engine.describe("auto"))
        left -= engine.advance(left)
    assert names[0] in ("board", "packed") and engine.describe("auto") == "hashlife"
    assert engine.population() == 36 + 5 * 10**11


def test_auto_falls_back_to_what_no_compiled_engine_runs():
    start = cgp.Pattern.soup(300, 300, rule="tlife:K300*,300")
    outcome = cgp.run_reporting(start, 50)
    assert outcome.engine == "board" and outcome.pattern == cgp.run(
        cgp.run(start, 49, "board"), 1, "set"
    )


@needs_golly
@pytest.mark.slow
def test_metacatacryst():
    start = cgp.load(next(PATTERNS.rglob("metacatacryst.mc*")))
    assert cgp.run(start, 2**36).population == 20_887_725_428_455


@pytest.mark.slow
def test_the_first_compile_says_so_and_is_cached(tmp_path):
    def errors(cache):
        command = [sys.executable, "-m", "cgp", "run", "glider", "-g", "9", "--engine", "hashlife"]
        environment = os.environ | {"CGP_CACHE_DIR": str(cache)}
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, check=True
        ).stderr

    assert "Compiling" in errors(tmp_path) and errors(tmp_path) == ""
    (tmp_path / "file").touch()
    assert "Set CGP_CACHE_DIR" in errors(tmp_path / "file" / "cannot-be-made")


@pytest.mark.parametrize("engine", ["packed", "hashlife", "board", "auto"])
@pytest.mark.parametrize("rule", ["Life", "345/2/4", "B3/S23:T150,130"])
def test_edits_in_place_between_steps_of_any_length(engine, rule):
    model, random = cgp.Pattern.soup(120, 120, rule=rule), Random(1)
    spec = engine_spec(engine)
    if spec.objection(model):
        pytest.skip("it takes no bounded grid")
    running, in_place = start_engine(spec, model), 0
    for turn in range(40):
        steps, far = random.choice([0, 1, 1, 2, 3, 5, 40]), 300 if turn % 8 == 7 else 60
        running.step(steps)
        x, y = (random.randrange(-far, far) for _ in "xy")
        cells = (model.topology.wrap((x + i, y + j)) for i in range(4) for j in range(3))
        edits = {cell: random.randrange(model.rule.states) for cell in cells}
        model = cgp.run(model, steps, "board").with_states(edits)
        if running.edit(edits):
            in_place += 1
        else:
            running = start_engine(spec, running.snapshot().with_states(edits))
        assert running.snapshot() == model
    assert in_place >= 20
