"""What small drawn patterns do not reach in `hashlife`: long strides, growth, collection."""

import os
import subprocess
import sys

import pytest

import cgp
from cgp.engines.hashlife.engine import Hashlife
from tests.helpers.golly import PATTERNS, needs_golly

RULES = ["Life", "B2-a/S12", "B2/S34H", "Star Wars", "3458/37/30"]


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
    assert (engine.pool.collections > 10) == collects
    arrays = engine.pool.arrays
    limited = arrays.nodes, arrays.node_table, arrays.leaves, arrays.leaf_table
    assert sum(array.nbytes for array in limited) <= (300 << 10 if collects else 1 << 30)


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
