"""The search for starts."""

import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cgp
from cgp import reverse
from tests.cli.test_cli import CGP

RAMP = Image.linear_gradient("L").resize((40, 48))


def test_a_seed_and_an_amount_of_work_fix_the_result():
    results = [
        reverse.find_start(RAMP, 2, iterations=3000, seed=seed, workers=workers)
        for seed, workers in [(0, 1), (0, 3), (1, 1)]
    ]
    assert results[0].start == results[1].start != results[2].start
    assert results[0].cost == "blur" and results[0].error < results[0].empty_error / 2
    bands = results[0].end.to_array().reshape(4, -1).mean(axis=1)
    assert (np.diff(bands) > 0.05).all()  # the mid-tones survive


def test_it_finds_a_true_parent_and_stops():
    goal = cgp.run(cgp.Pattern.soup(25, 25, 0.3, rule="B3/S23:T25,25"), 8)
    result = reverse.find_start(goal, 1, iterations=10**7)
    assert result.error == 0 and cgp.run(result.start, 1) == goal and result.candidates < 10**9


def test_the_hill_climb_improves_and_annealing_beats_it():
    options = {"picture": RAMP, "generations": 2, "cost": "cells"}
    short, long = (reverse.find_start(**options, method="climb", iterations=n) for n in (1, 30))
    assert short.error > long.error > reverse.find_start(**options, iterations=30).error
    assert long.candidates == 3000


def test_text_shows_only_at_the_end_if_it_is_hidden():
    target = reverse.text_target("HI")
    result = reverse.find_start(target, 4, iterations=100_000, hide=True)
    start, end, letters = result.start.to_array(), result.end.to_array(), target.cells
    assert abs(start[letters].mean() - start[~letters].mean()) < 0.04
    assert end[letters].mean() > 0.5 and end[~letters].mean() < 0.03


def test_an_interrupted_search_keeps_its_best_and_resumes():
    def interrupt(report):
        if report.done < 0.9 and not errors:
            errors.append(report.error)
            raise KeyboardInterrupt

    errors, options = [], {"picture": RAMP, "generations": 2, "cost": "cells"}
    first = reverse.find_start(**options, iterations=100_000, watch=interrupt)
    assert first.interrupted and first.error <= errors[0] < first.empty_error
    assert reverse.find_start(**options, iterations=1, resume=first.start).error <= first.error
    assert reverse.find_start(**options, iterations=300_000, resume=first.start).error < first.error
    with pytest.raises(cgp.CGPError, match="same picture"):
        reverse.find_start(RAMP.resize((9, 9)), 2, resume=first.start)


def test_the_articles_picture(test_data):
    result = reverse.find_start(test_data / "mona-lisa.jpg", 6, cost="cells", iterations=300_000)
    dithered = np.asarray(Image.open(test_data / "mona-lisa.jpg").convert("1").convert("L")) > 0
    assert result.error == pytest.approx(np.sqrt(np.mean(result.end.to_array() != dithered)))
    assert result.empty_error == pytest.approx(0.537, abs=0.001) and result.error < 0.47


def test_the_command(command):
    RAMP.save("ramp.png")
    found = json.loads(
        command("reverse ramp.png -g 2 --cost cells --iterations 1e3 -o s.rle --gif s.gif --json")
    )
    wrong = cgp.run("s.rle", 2).to_array() != reverse.target_of(RAMP).cells
    assert found["error"] == pytest.approx(np.sqrt(wrong.mean()), abs=1e-6)
    assert found["error"] < found["empty_error"] and found["rule"] == "B3/S23:P40,48"
    with Image.open("s.gif") as film:
        assert film.n_frames == 3
    assert "rule = B3/S23:T20,24" in command(
        "reverse ramp.png -g 1 --width 20 --torus --iterations 9 -o -"
    )
    assert "checked by running" in command("reverse --text HI -g 1 --exact -o hi.rle")
    assert np.array_equal(
        cgp.run("hi.rle", 1).to_array(), reverse.text_target("HI", small=True).cells
    )
    Path("cut.png").write_bytes(Path("ramp.png").read_bytes()[:60])
    for line, cause in [
        ("cut.png -g 1", "damaged"),
        ("none.jpg -g 1", "No such file"),
        ("ramp.png -g 0", "1 or more"),
        ("ramp.png -g 99", "at most 32"),
        ("ramp.png -g 1 --width 5000", "limit"),
        ("ramp.png -g 1 --rule /2/3", "two states"),
        ("ramp.png -g 1 --cost blurr", "Did you mean 'blur'"),
        ("ramp.png -g 5 --width 8 --torus", "a torus needs"),
        ("--text 漢 -g 1", "--font"),
        ("-g 1", "either"),
        ("ramp.png -g 1 --rule R9,C0,M1,S4..8,B4..6,NM", "range of at most 5"),
        ("s.gif -g 1 --gif s.gif", "written over"),
        ("ramp.png -g 1 --rule B3/S23:T9,9", "picture's size"),
        ("ramp.png -g 2 --resume s.rle --hide", "was not hidden"),
    ]:
        assert cause in command(f"reverse {line} -o s.rle", 1), line
    assert cgp.load("s.rle").population == found["population"]


@pytest.mark.slow
def test_ctrl_c_saves_the_best_so_far(tmp_path):
    reverse.find_start(
        RAMP, 2, cost="cells", iterations=1
    )  # so that the next process need not compile
    line = [*CGP, "reverse", "--text", "HI", "-g", "2", "--seconds", "500", "-o", "s.rle", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=tmp_path, **pipes) as process:
        first = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate()[0])
    assert "s left" in first and process.returncode == 130 and found["error"] < found["empty_error"]
    assert cgp.load(tmp_path / "s.rle").population == found["population"]
