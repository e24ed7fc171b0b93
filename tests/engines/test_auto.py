"""Which engines `auto` chooses, and that the cells survive each change."""

import cgp
from cgp.engines.auto import Auto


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


def test_auto_shows_its_pattern_before_it_has_chosen_an_engine():
    glider = cgp.load("glider")
    with Auto(glider) as engine:
        assert (engine.snapshot(), engine.population(), engine.outlines()) == (glider, 5, [])
        assert (engine.window(glider.bbox, 0) == glider.to_array()).all()
