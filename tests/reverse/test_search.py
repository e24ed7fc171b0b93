"""The search for starts."""

import json
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cgp
from cgp import reverse
from cgp.reverse.annealing.cone import Design
from cgp.reverse.annealing.processor import Processor
from cgp.reverse.annealing.tiling import tiling_of
from cgp.reverse.problem import COSTS, Problem
from tests.cli.test_cli import CGP

# By Heule, Hartman, Kwekkeboom and Noels; and by Beluchenko.
ORPHANS = [
    ".O.OOO.O.. ..O.O.O..O O.OOO..OO. .O.OOOOO.O O..O..OOOO OOOO..O..O O.OOOOO.O. .OO..OOO.O"
    " O..O.O.O.. ..O.OOO.O.",
    "..O.OOO..... OO.O.OOOOO.O O.O.OO.O.O.. .OOOO.O.OOO. O.O.OO.OOO.O .OOO.OO.O.O. ..O...OOO..O"
    " .O.OO.O.O.O. OOO.OOOO.O.O OO.OOOO...O. .O.O.OO..O.. .OO.O..OO.O.",
]
RAMP = Image.linear_gradient("L").resize((40, 48))


@pytest.mark.parametrize(
    ("rule", "cost"),
    [
        ("Life", "cells"),
        ("Life", "blur"),
        ("B02-a/S12", "cells"),
        ("R2,C0,M0,S2..4,B3..3,NN", "cells"),
    ],
)
def test_the_cones_add_up_to_what_the_set_engine_finds(rule, cost):
    """The tiles' own accounts of their moves must equal the change on the whole board."""
    random, rule, penalty = np.random.default_rng(1), cgp.parse_rule(rule), COSTS[cost]
    for generations, torus, shape in [
        (1, True, (26, 40)),
        (2, False, (5, 1)),
        (3, False, (37, 51)),
        (2, True, (30, 22)),
    ]:
        goal, start = random.random((2, *shape)) < 0.3
        problem = Problem(
            rule, generations, goal * np.float32(0.6) if penalty.blurred else goal, torus, penalty
        )
        board = problem.codes(start)

        def total(start):
            grid = f"{rule}:{'PT'[torus]}{shape[1]},{shape[0]}"  # noqa: B023
            end = cgp.run(cgp.Pattern.from_array(start, grid), generations, "set").to_array()  # noqa: B023
            assert np.array_equal(end, problem.end_of(start))  # noqa: B023
            if not penalty.blurred:
                return np.count_nonzero(end != goal)  # noqa: B023
            padded = np.pad(end, [(0, a - b) for a, b in zip(board.shape, shape, strict=True)])  # noqa: B023
            counts = sum(np.roll(padded, (-y, -x), (0, 1)) for y, x in product(range(4), repeat=2))
            distances = abs(counts + 0.5 - (board & 63))[::2, ::2].astype(int)  # noqa: B023
            return np.array([0, 1, *range(3, 31, 3), *[31] * 9])[distances].sum()

        tiling = tiling_of(board.shape, generations, problem.gap, 512, 4, 40)
        device, before = Processor(Design(rule, penalty, None), board, tiling, 512, 2), total(start)
        for seed, heat in enumerate([5.0, 1.0, 0.0]):
            device.round(seed, 50, heat)
            changes = device._shared[3]
            claimed = sum(changes[tile :: tiling.tiles].min() for tile in range(tiling.tiles))
            after = total(problem.start_in(device.board()))
            assert after - before == claimed and (heat or claimed <= 0)
            before = after
        assert before < total(start) or shape == (5, 1)  # in which nothing can last
        device.close()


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


def test_pictures_as_they_are_saved(tmp_path):
    grey = np.array([[0, 255, 255], [0, 0, 128]], np.uint8)
    plain, exif = Image.fromarray(grey), Image.Exif()
    exif[0x0112] = 6
    hidden = Image.fromarray(np.dstack([np.full_like(grey, 255)] * 3 + [grey]))
    black = Image.fromarray(np.dstack([np.zeros_like(grey), grey]))
    keyed = Image.fromarray(np.where(grey, grey, 200).astype(np.uint8)).convert("P")
    for name, image, options in [
        ("turned.png", plain.rotate(90, expand=True), {"exif": exif}),
        ("turned.tif", plain.rotate(90, expand=True), {"exif": exif}),
        ("deep.png", Image.fromarray(grey.astype(np.uint16) * 257), {}),
        ("deep.pgm", Image.fromarray(grey.astype(np.uint16) * 257), {}),
        ("float.tif", Image.fromarray(grey / np.float32(255)), {}),
        ("cmyk.tif", plain.convert("CMYK"), {}),
        ("palette.gif", plain.convert("RGB").quantize(), {}),
        ("keyed.png", keyed, {"transparency": 200}),
        ("alpha.png", hidden, {}),
        ("black-on-nothing.png", black, {}),
    ]:
        image.save(tmp_path / name, **options)
        assert np.array_equal(reverse.target_of(tmp_path / name).image.convert("L"), grey), name
    assert np.array_equal(reverse.target_of(plain, invert=True).image, 255 - grey)
    assert reverse.target_of(plain, width=30).cells.shape == (20, 30)


def test_the_articles_picture(test_data):
    result = reverse.find_start(test_data / "mona-lisa.jpg", 6, cost="cells", iterations=300_000)
    dithered = np.asarray(Image.open(test_data / "mona-lisa.jpg").convert("1").convert("L")) > 0
    assert result.error == pytest.approx(np.sqrt(np.mean(result.end.to_array() != dithered)))
    assert result.empty_error == pytest.approx(0.537, abs=0.001) and result.error < 0.47


def test_exact():
    orphans = [cgp.parse(each.replace(" ", "\n")) for each in ORPHANS]
    assert [reverse.find_predecessor(each).verdict for each in orphans] == ["none", "none"]
    x, y, *_ = orphans[0].bbox
    for pattern, generations in [
        (orphans[0].with_states({(x + 5, y + 4): 1}), 1),
        (cgp.load("beehive"), 3),
    ]:
        assert cgp.run(reverse.find_predecessor(pattern, generations).start, generations) == pattern
    assert reverse.find_predecessor("pulsar", 6, seconds=0.2).verdict == "undecided"


@pytest.mark.parametrize("rule", ["B3/S23:P3,3", "B3/S23:T4,2", "B02-a/S1:K3*,3"])
def test_exact_agrees_with_trying_every_start(rule):
    shape = cgp.Pattern.from_cells([], rule).to_array().shape
    boards = [
        cgp.Pattern.from_array(np.reshape(bits, shape), rule)
        for bits in product((0, 1), repeat=np.prod(shape))
    ]
    reached = {cgp.run(each, 1, "set") for each in boards}
    for board in boards[::9]:
        assert reverse.find_predecessor(board).verdict == ("found" if board in reached else "none")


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


@pytest.mark.skipif(not find_spec("numba_cuda"), reason="the extra 'gpu' is not installed")
@pytest.mark.parametrize(("check", "simulator"), [("agree", "1"), ("compile_to_ptx", "0")])
@pytest.mark.slow
def test_cuda(check, simulator):
    line = [sys.executable, Path(__file__).with_name("on_a_gpu.py"), check]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": simulator}
    assert subprocess.check_output(line, env=environment, text=True) == "passed\n"
