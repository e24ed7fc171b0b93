"""No command writes over other work, and each replaces its own earlier result."""

import gzip
import json
import os
from pathlib import Path

import pytest

import cgp
from cgp.support import outputs

FOREST = "lab forest --set width=8 --set height=8 --runner tasks -g 1"
WRITERS = {
    "a.rle": "run glider -g 1 -o {}",
    "a.txt": "run glider -g 1 -o {}",
    "a.mc.gz": "convert glider {}",
    "a.lif": "convert glider {}",
    "a.life106": "convert glider {}",
    "a.apg": "convert glider {}",
    "a.jsonl": "run glider -g 1 --trace {}",
    "a.jsonl.gz": "run glider -g 1 --trace {}",
    "a.png": "render glider -o {}",
    "a.svg": "render glider -o {}",
    "a.json": FOREST + " -o {}",
    "a.csv": FOREST + " --csv {}",
    "sweep.csv": FOREST + " --sweep growth=0.1,0.2 --csv {}",
    "chart.svg": FOREST + " --chart {}",
    "chart.pdf": FOREST + " --chart {}",
    "a.tcl": "dna hexagon --runner tasks -o {}",
    "a.glb": "dna hexagon --runner tasks -o {}",
    "start.rle": "reverse block -g 1 --exact -o {}",
    "a.gif": "reverse block -g 1 --exact --gif {}",
}
NOTES = "Buy milk.\nBob sent this, try it:\nx = 3, y = 1\n3o!\n"


@pytest.mark.parametrize("name", WRITERS)
def test_a_command_replaces_its_own_kind_and_nothing_else(command, name):
    line, file = WRITERS[name].format(name), Path(name)
    file.write_text(NOTES)
    assert "--force" in command(line, 1)
    assert file.read_text() == NOTES
    command(f"{line} --force")
    assert file.read_bytes() != NOTES.encode()
    command(line)
    file.write_text("")
    command(line)
    assert file.stat().st_size


def test_a_resumed_grid_is_not_turned_into_a_table(command):
    command(f"{FOREST} -o grid")
    saved = Path("grid").read_text()
    line = "lab forest --runner tasks -g 1 --resume grid"
    assert "holds a saved grid" in command(f"{line} --save next --csv grid", 1)
    assert Path("grid").read_text() == saved
    assert not Path("next").exists()
    command(f"{line} --save grid")
    assert json.loads(Path("grid").read_text())["time"] == 2


@pytest.mark.parametrize("option", ["-o x.gif", "-o x.csv", "--csv x.png", "--csv x.json"])
def test_an_extension_does_not_lie(command, option):
    assert "stands for" in command(f"{FOREST} {option} --force", 1)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_two_outputs_are_never_one_file(command, link):
    Path("one").touch()
    link("one", "other")
    assert "twice" in command("run glider -g 1 -o one --trace other --force", 1)


def test_a_result_does_not_replace_a_checkpoint(command):
    for name in ("job.rle", "job.mc"):
        command(f"run acorn -g 9 --checkpoint {name}")
        assert "holds a checkpoint" in command(f"run glider -g 1 -o {name}", 1)
        for _ in range(2):  # but what is run on from a checkpoint is an ordinary pattern
            command(f"run {name} -g 1 -o later.rle")


def test_a_gzipped_trace_is_gzipped(command):
    command("run glider -g 1 --trace t.jsonl.gz")
    first = gzip.decompress(Path("t.jsonl.gz").read_bytes()).splitlines()[0]
    assert json.loads(first)["kind"] == "spawn"


@pytest.mark.parametrize("format", ["rle", "plaintext", "life105", "life106", "macrocell"])
@pytest.mark.parametrize("pattern", [cgp.Pattern(), cgp.load("gosper-gun")])
def test_a_pattern_is_known_as_windows_saves_it(tmp_path, format, pattern):
    file = tmp_path / "saved"
    file.write_text(cgp.to_text(pattern, format), "utf-8-sig", newline="\r\n")
    assert outputs.objection_to_replacing(file, outputs.PATTERN) is None


def test_a_checkpoint_is_safe_before_its_first_save(command):
    def meddle(_):
        assert "job that is running" in command("convert glider job.rle --force", 1)

    cgp.run("glider", 4, "set", checkpoint="job.rle", progress=meddle)
    for _ in range(2):
        command("convert job.rle copy.mc")


def test_resuming_keeps_the_earlier_trace(command):
    command(line := "run glider -g 4 --trace t.jsonl --checkpoint job.rle")
    earlier = Path("t.jsonl").read_text()
    assert "earlier part" in command(line, 1) and Path("t.jsonl").read_text() == earlier
