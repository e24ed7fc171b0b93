"""A run that is interrupted or killed goes on from its checkpoint to the right result."""

import json
import signal
import time
from random import Random

import pytest

import cgp
from tests.helpers.commands import cgp_command

JOB = "run soup:40x40 --rule B34/S34:T200,200 -g 200000 --engine board -o out.rle --json"


def started(line, folder):
    """A run that has saved its checkpoint at least once."""
    file = folder / "saved.rle"
    before = file.stat().st_ino if file.exists() else None
    process = cgp_command(f"{line} --checkpoint saved.rle --checkpoint-seconds 0", folder)
    while process.poll() is None and (file.stat().st_ino if file.exists() else None) == before:
        time.sleep(0.002)
    return process


@pytest.mark.slow
def test_twenty_kills_and_both_signals_and_then_the_right_result(tmp_path):
    chance, reached = Random(0), [0]
    start = cgp.load("soup:40x40", "B34/S34:T200,200")
    for number in [signal.SIGINT, signal.SIGTERM] + [signal.SIGKILL] * 20:
        process = started(JOB, tmp_path)
        time.sleep(chance.random() / 20)
        process.send_signal(number)
        assert process.communicate()[0] == "" and not (tmp_path / "out.rle").exists()
        assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
        saved = cgp.load(tmp_path / "saved.rle")
        assert saved.generation > reached[-1] and saved == cgp.run(
            start, saved.generation, "packed"
        )
        reached.append(saved.generation)
    output, _ = started(JOB.replace("board", "packed"), tmp_path).communicate()
    end = cgp.load(tmp_path / "out.rle")
    assert (end, end.generation, end.comments) == (cgp.run(start, 200_000, "packed"), 200_000, ())
    assert json.loads(output)["generation"] == 200_000
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.rle", "saved.rle"]


def test_ctrl_c_saves_at_once(tmp_path):
    def interrupt(done):
        seen.append(done)
        signal.raise_signal(signal.SIGINT)

    seen = []
    with pytest.raises(KeyboardInterrupt):
        cgp.run("acorn", 10**9, "cells", checkpoint=tmp_path / "a.mc.gz", progress=interrupt)
    saved = cgp.load(tmp_path / "a.mc.gz")
    assert saved.generation > seen[0] and saved == cgp.run("acorn", saved.generation)


def test_another_jobs_checkpoint_is_refused_and_kept(tmp_path):
    file, acorn = tmp_path / "a.rle", cgp.load("acorn")
    end = cgp.run(acorn, 50, checkpoint=file)
    before = file.read_bytes()
    for pattern, generations in [
        (acorn, 51),
        (acorn.shift(1, 0), 50),
        (acorn.flip(), 50),
        (acorn.with_rule("HighLife"), 50),
    ]:
        with pytest.raises(cgp.CGPError, match="not a checkpoint of this"):
            cgp.run(pattern, generations, checkpoint=file)
    assert file.read_bytes() == before
    same_cells = cgp.Pattern.from_cells(acorn.shift(-50, 7).cells()).shift(50, -7)
    assert cgp.run(same_cells, 50, checkpoint=file) == end
    file.write_text("my notes")
    with pytest.raises(cgp.CGPError, match="not a checkpoint"):
        cgp.run(acorn, 50, checkpoint=file)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    """Its cells are not the glider's, which shows that the run went on from the file."""
    (tmp_path / "a.rle").write_text(
        "#CXRLE Pos=7,7 Gen=9\n#C cgp checkpoint 1 of job 9069d03d4623ea6f262b, which ends at"
        " generation 10\nx = 3, y = 1, rule = B3/S23\n3o!\n"
    )
    end = cgp.run("glider", 10, checkpoint=tmp_path / "a.rle")
    assert set(end.cells()) == {(8, 6), (8, 7), (8, 8)}
