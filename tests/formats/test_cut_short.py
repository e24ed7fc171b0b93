"""A file that has lost its end is refused, and never read as another pattern."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp.support import files
from cgp.testing import patterns

any_grid = pytest.mark.filterwarnings("ignore:Golly will refuse")


def test_a_paste_that_is_cut_short():
    with pytest.raises(cgp.FormatError, match="2 of its 3 rows"):
        cgp.parse("x = 3, y = 3\nbo$2bo")


def meaning(pattern):
    return pattern, pattern.rulestring, pattern.generation


def assert_no_cut_is_another_pattern(whole, read):
    expected = meaning(read(whole))
    for length in range(len(whole)):
        with suppress(cgp.CGPError):
            assert meaning(read(whole[:length])) == expected, whole[:length]


CUT_SAMPLES = {
    "empty": cgp.run(cgp.load("diehard", "B36/S23"), 1000).crop((0, 0, 0, 0)),
    "empty, with no place": cgp.parse("x = 0, y = 0, rule = B36/S23\n!"),
    "no comments": cgp.parse("bo$2bo$3o!"),
    "runs in the last row": cgp.parse("5o$obo!"),
    "long last row": cgp.parse(f"200o${'ob' * 90}!"),
    "far away": cgp.load("acorn").shift(10**6, 10**6),
    "many states": cgp.run(cgp.load("soup:9x9", "345/2/60"), 30, "set"),
    "soup": cgp.load("soup:40x40"),
}


@pytest.mark.parametrize("format", ["rle", "macrocell"])
@pytest.mark.parametrize("sample", CUT_SAMPLES)
def test_no_cut_of_what_we_write_is_another_pattern(sample, format):
    assert_no_cut_is_another_pattern(cgp.to_text(CUT_SAMPLES[sample], format), cgp.parse)


@any_grid
@settings(max_examples=15)
@given(patterns(), st.sampled_from(["rle", "macrocell"]))
def test_no_cut_of_a_drawn_pattern_is_another(pattern, format):
    assert_no_cut_is_another_pattern(cgp.to_text(pattern, format), cgp.parse)


@pytest.mark.parametrize("extension", ["rle", "mc", "cells", "lif", "life106", "apg"])
def test_no_cut_of_a_gzipped_file_is_another_pattern(extension, tmp_path):
    def read(data):
        path.write_bytes(data)
        return cgp.load(path)

    cgp.save("pulsar", path := tmp_path / f"pulsar.{extension}.gz")
    assert_no_cut_is_another_pattern(path.read_bytes(), read)


def test_the_large_public_files_open_but_not_without_their_last_line(test_data):
    paths = sorted((test_data / "large").glob("*.mc.gz"))
    assert paths
    for path in paths:
        assert cgp.load(path).population > 1000
        with pytest.raises(cgp.FormatError, match="cut short"):
            cgp.parse(files.read_text(path).rstrip().rpartition("\n")[0])
