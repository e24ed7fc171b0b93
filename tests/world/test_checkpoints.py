"""What a checkpoint accepts, whom it keeps out, and what it never replaces."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import cgp
from cgp.core import algebra
from cgp.core.digest import digest_of
from cgp.testing import patterns

STORED = Path(__file__).parents[1] / "stored"


class Stop(Exception):
    pass


def stop(_):
    raise Stop


def begin(pattern, generations, file):
    """Leave a job's checkpoint part of the way through."""
    with pytest.raises(Stop):
        cgp.run(pattern, generations, "set", checkpoint=file, checkpoint_seconds=0, progress=stop)
    assert cgp.load(file).generation < generations


@pytest.mark.parametrize(
    ("name", "job", "population"),
    [
        ("soup.rle", "soup:48x48 --seed 5 -g 6000", 266),
        ("soup.mc", "soup:48x48 --seed 5 -g 6000", 266),
        ("acorn.rle", "acorn -g 5206", 633),
    ],
)
def test_stored_files_of_format_1_resume(name, job, population, command, tmp_path):
    shutil.copy(STORED / name, tmp_path)
    assert 0 < cgp.load(name).generation < 5000
    for _ in range(2):  # the second time, from the file of format 2 that has replaced it
        assert f'"population": {population},' in command(f"run {job} --checkpoint {name} --json")
        assert cgp.load(name).comments[0].startswith("cgp checkpoint 2 ")


@pytest.mark.parametrize("name", ["soup.rle", "soup.mc", "acorn.rle"])
def test_no_cut_of_a_stored_file_opens(name):
    text = (STORED / name).read_text().rstrip()
    for length in range(text.index("generation") + 20, len(text)):
        try:
            cut = cgp.parse(text[:length])
        except cgp.CGPError:
            continue
        pytest.fail(f"{cut} from {length} characters")


def test_format_1_resumes_under_a_rule_that_is_now_spelt_otherwise(tmp_path):
    (tmp_path / "a.rle").write_text(OLD_SPELLING)
    end = cgp.run(cgp.load("glider", "R2,C2,S2-9,B3-4,11"), 2, checkpoint=tmp_path / "a.rle")
    assert end == cgp.parse(OLD_SPELLING)


OLD_SPELLING = """\
#CXRLE Pos=-3,-2 Gen=2
#N glider
#C cgp checkpoint 1 of job 74c7461a3cb075cfa709, which ends at generation 2
#C The smallest spaceship: one cell diagonally in 4 generations.
x = 9, y = 9, rule = R2,C0,M0,S2..9,B3..4,11..11,NM
4bo$2b2ob3o$3o3bobo$ob2o2bobo$obo5bo$6bobo$bobo$2bo4bo$3b3o!
"""


def test_starts_with_the_same_polynomial_checksum_are_different_jobs(tmp_path):
    cgp.run(cgp.parse("$o7$15b2o$15b2o!"), 5, checkpoint=tmp_path / "a.rle")
    with pytest.raises(cgp.CGPError, match="not a checkpoint of this"):
        cgp.run(cgp.parse("o3b6o8$15b2o$15b2o!"), 5, checkpoint=tmp_path / "a.rle")


@given(patterns(), st.integers(-70, 70), st.integers(-70, 70), st.integers(0, 3))
def test_a_digest_follows_the_cells_and_not_how_the_tree_is_cut(pattern, dx, dy, extra):
    pattern = evolve(pattern, topology=cgp.Topology())
    tree, digest = pattern.tree, digest_of(pattern.tree)
    recut = algebra.reframed(tree, tree.x - 99 + dx, tree.y - 99 + dy, tree.depth + 3 + extra)
    assert digest_of(tree.from_nodes(recut.leaves, recut.levels, 1, recut.x, recut.y)) == digest
    toggled = pattern.with_states({(dx, dy): int((dx, dy) not in pattern)})
    for other in (toggled, pattern.shift(dx, dy), pattern.flip(), pattern.shift(2**40, 0)):
        assert (digest_of(other.tree) == digest) == (other == pattern)


def test_a_file_of_format_2_resumes(tmp_path):
    """If the digests changed, every stored checkpoint would be refused."""
    shutil.copy(STORED / "acorn-format-2.mc", tmp_path / "a.mc")
    assert cgp.run("acorn", 5206, checkpoint=tmp_path / "a.mc").population == 633


def test_a_checkpoint_of_more_cells_than_memory_could_hold(tmp_path):
    nodes = "".join(f"{level} {f'{level - 3} ' * 4}\n" for level in range(4, 41))
    blocks = cgp.parse(f"[M2]\n**$**$\n{nodes}")
    for _ in range(2):
        assert cgp.run(blocks, 8, "hashlife", checkpoint=tmp_path / "a.mc").population == 4**38


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.mc.gz"])
def test_a_checkpoint_that_is_cut_short_is_refused_and_kept(name, tmp_path):
    file = tmp_path / name
    begin("glider", 10**9, file)
    whole = file.read_bytes()
    for length in range(len(whole) - 1):
        file.write_bytes(whole[:length])
        with pytest.raises(cgp.CGPError, match="left as it is"):
            cgp.run("glider", 10**9, "set", checkpoint=file, progress=stop)
        assert file.read_bytes() == whole[:length]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("!", "$o!", "was changed"),
        ("Gen=", "Gen=1", "was changed"),
        ("B3/S23", "B36/S23", "was changed"),
        ("checkpoint 2", "checkpoint 3", "later version"),
    ],
)
def test_a_checkpoint_that_was_changed_is_refused(old, new, message, tmp_path):
    begin("glider", 10**9, file := tmp_path / "a.rle")
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(cgp.CGPError, match=message):
        cgp.run("glider", 10**9, checkpoint=file)


def test_a_job_that_starts_from_anothers_checkpoint(tmp_path):
    first, second = tmp_path / "a.rle", tmp_path / "b.rle"
    cgp.run("glider", 4, checkpoint=first)
    for _ in range(2):
        assert cgp.run(cgp.load(first), 4, checkpoint=second) == cgp.load("glider").shift(2, 2)
    with pytest.raises(cgp.CGPError, match="not a checkpoint of this"):
        cgp.run("glider", 4, checkpoint=second)


def test_a_pattern_that_died_resumes_as_empty(tmp_path):
    for _ in range(2):
        steps = []
        end = cgp.run("diehard", 200, checkpoint=tmp_path / "a.mc", progress=steps.append)
    assert (end.population, end.generation, steps) == (0, 200, [])


def test_a_file_that_takes_the_checkpoints_place_during_the_run_is_kept(tmp_path):
    file = tmp_path / "a.rle"
    with pytest.raises(cgp.CGPError, match="left as it is"):
        cgp.run("glider", 4, checkpoint=file, progress=lambda _: cgp.save("acorn", file))
    assert cgp.load(file) == cgp.load("acorn")


def test_a_second_job_is_refused_even_before_the_first_has_saved(tmp_path):
    file, link, refused = tmp_path / "a.rle", tmp_path / "link.rle", []
    link.symlink_to(file)

    def start_others(_):
        for pattern, path in [("glider", file), ("acorn", file), ("glider", link)]:
            with pytest.raises(cgp.CGPError, match="another job is running"):
                cgp.run(pattern, 4, checkpoint=path)
            refused.append(path)

    assert cgp.run("glider", 4, checkpoint=file, progress=start_others) == cgp.load(file)
    assert refused and sorted(tmp_path.iterdir()) == [file, link]


def test_a_killed_job_does_not_keep_the_next_one_out(tmp_path):
    file = tmp_path / "a.rle"
    line = f"run glider -g {10**9} --engine set --checkpoint a.rle --checkpoint-seconds 0"
    with subprocess.Popen([sys.executable, "-m", "cgp", *line.split()], cwd=tmp_path) as first:
        try:
            while not file.exists() and first.poll() is None:
                time.sleep(0.01)
            with pytest.raises(cgp.CGPError, match="another job is running"):
                cgp.run("glider", 10**9, checkpoint=file)
        finally:
            first.kill()
    end = cgp.run("glider", 10**9, "hashlife", checkpoint=file)
    assert end == cgp.load("glider").shift(10**9 // 4, 10**9 // 4)
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    "options", [{"checkpoint_seconds": 5}, {"checkpoint": ""}, {"rule": ""}], ids=str
)
def test_an_option_that_would_do_nothing_is_refused(options):
    with pytest.raises(cgp.CGPError):
        cgp.run("glider", 1, **options)
