"""What is written reads back the same, or is refused."""

import os

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import cgp
from cgp.formats import runs
from cgp.testing import patterns


def test_a_torus_saved_mid_run_goes_on_as_the_original():
    middle = cgp.run(cgp.load("soup:100x100", "B3/S23:T100,100"), 300)
    assert cgp.run(cgp.parse(cgp.to_text(middle)), 50) == cgp.run(middle, 50)


any_grid = pytest.mark.filterwarnings("ignore:Golly will refuse")


texts = st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=12)


@any_grid
@given(
    patterns(),
    st.sampled_from(["rle", "macrocell"]),
    st.integers(0, 10**30),
    texts,
    st.lists(texts),
)
def test_rle_and_macrocell_hold_everything(pattern, format, generation, name, comments):
    pattern = evolve(
        pattern, generation=generation, name=name, author=name, comments=tuple(comments)
    )
    text = cgp.to_text(pattern, format)
    back = cgp.parse(text)
    for field in ("rulestring", "generation", "name", "author", "comments"):
        assert getattr(back, field) == getattr(pattern, field)
    assert back == pattern


@given(patterns(), st.sampled_from(["plaintext", "life105", "life106"]))
def test_the_simpler_formats_keep_behaviour_or_refuse(pattern, format):
    pattern = evolve(pattern, name="a name", comments=("one", "Name: two"))
    try:
        back = cgp.parse(cgp.to_text(pattern, format))
    except cgp.FormatError as error:
        assert not pattern.is_life and "(.rle)" in str(error)
        return
    assert (back.rule, back.topology, str(back)) == (pattern.rule, pattern.topology, str(pattern))
    assert format == "plaintext" or back == pattern
    assert format == "life106" or (back.name, back.comments) == (pattern.name, pattern.comments)


@pytest.mark.parametrize("rule", ["Life", "345/2/200"])
def test_rle_in_many_pieces(rule, monkeypatch):
    monkeypatch.setattr(runs, "_PIECE", 64)
    soup = cgp.run(cgp.Pattern.soup(150, 40, rule=rule), 40, "board") | cgp.parse(
        "500o1000$99999bo!"
    )
    text = cgp.to_text(soup)
    assert cgp.parse(text) == soup
    assert max(len(line) for line in text.splitlines()) <= 70


def test_names_and_comments_stay_text():
    hostile = "\x1b[31m[bold]\nx = 1, y = 1, rule = B2/S\r3o!"
    pattern = evolve(cgp.load("glider"), name=hostile, comments=(hostile,))
    for format in ("rle", "plaintext", "life105", "macrocell"):
        text = cgp.to_text(pattern, format)
        assert "\x1b" not in text and cgp.parse(text) == pattern and cgp.parse(text).is_life
    assert cgp.parse("#N \x1b[2Jhi\no!").name.isprintable()


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "kept.rle"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(cgp.CGPError, match="No space left"):
        cgp.save(cgp.load("glider"), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_saving_keeps_a_link_and_its_permissions(tmp_path):
    real, link = tmp_path / "real.rle", tmp_path / "link.rle"
    real.touch(mode=0o600)
    link.symlink_to(real)
    cgp.save(cgp.load("glider"), link)
    assert (
        link.is_symlink()
        and real.stat().st_mode & 0o777 == 0o600
        and cgp.load(real).population == 5
    )
