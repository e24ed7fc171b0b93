"""`Pattern` against plain dictionaries of cells."""

import io
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import cgp
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.support.errors import CGPError, LimitError

RULE = "/2/7"
near = st.integers(-70, 70)
anywhere = near | st.integers(-(2**40), 2**40) | st.integers(-(2**70), 2**70)
cell_maps = st.dictionaries(
    st.tuples(near, near), st.integers(1, 6), max_size=40
) | st.dictionaries(st.tuples(anywhere, anywhere), st.integers(1, 6), max_size=6)


def moved(cells, dx, dy):
    return {(x + dx, y + dy): state for (x, y), state in cells.items()}


def off_grid(cells, dx, dy):
    """The pattern of these cells, with its leaves out of line with the coordinates."""
    return Pattern.from_cells(moved(cells, -dx, -dy), RULE).shift(dx, dy)


def solid(depth):
    leaves = np.array([[[0] * 32], [[2**32 - 1] * 32]], np.uint32)
    return Pattern(Quadtree.from_nodes(leaves, [np.array([[0] * 4, [1] * 4], np.int32)] * depth, 1))


@given(cell_maps, anywhere, anywhere)
def test_cells_population_and_box(cells, dx, dy):
    pattern = off_grid(cells, dx, dy)
    assert dict(pattern.items()) == cells
    assert pattern.population == len(cells)
    assert all(pattern[cell] == state for cell, state in cells.items())
    if cells:
        xs, ys = zip(*cells, strict=True)
        assert pattern.bbox == (min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)
    else:
        assert pattern.bbox is None


@given(cell_maps, cell_maps, near, near)
def test_set_operations_and_equality(first, second, dx, dy):
    second |= dict(islice(first.items(), 3))
    p, q = off_grid(first, dy, dx), off_grid(second, dx, dy)
    assert dict((p | q).items()) == first | second
    assert dict((q - p).items()) == {c: s for c, s in second.items() if c not in first}
    assert dict((p & q).items()) == {c: s for c, s in first.items() if c in second}
    assert (p == q) == (first == second)
    assert p == off_grid(first, dx, dy)
    assert hash(p) == hash(off_grid(first, dx, dy))


def test_equality_is_by_position_and_state():
    corners = {(0, 0): 1, (40, 40): 1}
    pattern = Pattern.from_cells(corners | {(5, 5): 1}, RULE)
    assert pattern != pattern.shift(1, 0)
    assert pattern != Pattern.from_cells(corners | {(5, 6): 1}, RULE)
    assert pattern != Pattern.from_cells(corners | {(5, 5): 2}, RULE)


@given(cell_maps, near, near, st.integers(0, 100), st.integers(0, 100), near)
def test_crop_and_array(cells, x, y, width, height, offset):
    pattern, box = off_grid(cells, offset, -offset), (x, y, width, height)
    inside = {c: s for c, s in cells.items() if 0 <= c[0] - x < width and 0 <= c[1] - y < height}
    assert dict(pattern.crop(box).items()) == inside
    array = pattern.to_array(box)
    assert array.shape == (height, width)
    assert dict(Pattern.from_array(array, RULE).shift(x, y).items()) == inside


@given(cell_maps, st.integers(1, 80))
def test_a_zoomed_window_counts_every_cell_once(cells, zoom):
    size = 1 << zoom
    seen = {c: s for c, s in cells.items() if max(map(abs, c)) < 8 * size}
    window = off_grid(seen, 3, 5).window((-10 * size, -10 * size, 20 * size, 21 * size), zoom)
    assert window.shape == (21, 20)
    assert all(
        window[y // size + 9 : y // size + 12, x // size + 9 : x // size + 12].any()
        for x, y in seen
    )
    if zoom < 60:
        assert round(float(window.sum()) * size * size) == len(seen)


def test_rotate_flip_and_text():
    ell = Pattern.from_cells([(5, 7), (5, 8), (5, 9), (6, 9)])
    assert str(ell) == "O.\nO.\nOO"
    assert str(ell.rotate()) == "OOO\nO.."
    assert str(ell.flip("x")) == ".O\n.O\nOO"
    assert str(ell.flip("y")) == "OO\nO.\nO."
    assert ell.rotate().bbox == (5, 7, 3, 2)


def test_turning_a_soup_matches_numpy():
    array = np.random.default_rng(1).integers(1, 7, (70, 100))
    pattern = Pattern.from_array(array, RULE)
    assert (pattern.rotate(-1).to_array() == np.rot90(array)).all()
    assert (pattern.flip("x").to_array() == array[:, ::-1]).all()


def test_a_vast_pattern_is_cheap_until_expanded():
    vast = solid(40)
    assert vast.population == 4**45
    assert (vast - vast.shift(3, 1)).population == 4**45 - (2**45 - 3) * (2**45 - 1)
    assert vast.crop((-5, 7, 10, 2**50)).population == 5 * (2**45 - 7)
    assert len(list(islice(vast.cells(), 10))) == 10
    with pytest.raises(LimitError, match="too large"):
        vast.to_array()


def test_arrays_are_centred_on_a_bounded_grid_and_cells_are_not():
    array = np.zeros((6, 8), int)
    array[0, 0] = 1
    pattern = Pattern.from_array(array, rule="B3/S23:T8,6")
    assert set(pattern.cells()) == {(-4, -3)}
    assert (pattern.to_array() == array).all()
    assert Pattern.from_array(array).with_rule("B3/S23:T8,6") == pattern
    assert set(Pattern.from_cells([(1, 2)], "B3/S23:T8,6").cells()) == {(1, 2)}
    assert pattern.with_rule("HighLife").rulestring == "B36/S23:T8,6"


def test_a_soup_is_seeded():
    soup = Pattern.soup(100, 90, density=0.25, seed=3)
    assert soup == Pattern.soup(100, 90, density=0.25, seed=3) != Pattern.soup(100, 90, 0.25, 4)
    assert 2000 < soup.population < 2500


def test_a_notebook_gets_a_picture():
    image = Image.open(io.BytesIO(Pattern.from_cells([(0, 0), (2, 0)])._repr_png_()))
    row = [image.getpixel((x * 12 + 6, 18)) < 128 for x in range(5)]
    assert row == [False, True, False, True, False]
    assert Image.open(io.BytesIO(solid(40)._repr_png_())).width < 600


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Pattern.from_cells([(4, 0)], "B3/S23:T8,6"), "outside the grid"),
        (lambda: Pattern.from_cells({(0, 0): 2}), "state 2"),
        (lambda: Pattern.from_cells([(0.5, 0)]), "whole number"),
        (lambda: Pattern.from_cells([1, 2]), "pair"),
        (lambda: Pattern().rotate(90), "give 1, not 90"),
        (lambda: Pattern() | "block", "Expected a Pattern"),
        (lambda: Pattern.from_array([[0, 256]]), "0 to 255"),
        (lambda: Pattern.from_array([[0.5]]), "whole numbers"),
        (lambda: Pattern.from_array([1, 0]), "2 dimensions"),
        (lambda: Pattern.soup(10**6, 10**6), "too large"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(CGPError, match=message):
        make()


def test_another_pattern_does_not_keep_the_words_that_described_the_first():
    gun = cgp.parse("#N gun\n#O Gosper\n#C period 30\n#CXRLE Gen=7\n3o$o!", "HighLife")
    dot = cgp.parse("o!")
    for other in (gun | dot.shift(9, 9), gun - dot, gun & dot, gun.crop((0, 0, 2, 2))):
        assert (other.name, other.author, other.comments) == ("", "", ())
        assert (other.rule, other.generation) == (gun.rule, 7)
    for same in (gun | dot, gun.crop((0, 0, 9, 9)), gun.shift(1, 1), gun.rotate(), gun.flip()):
        assert (same.name, same.author, same.comments) == ("gun", "Gosper", ("period 30",))


def test_an_empty_pattern_can_be_turned_and_flipped():
    empty = cgp.Pattern()
    assert empty.rotate() == empty.flip("x") == empty.flip("y") == empty


def test_a_pattern_is_true_if_it_has_cells():
    glider = cgp.load("glider")
    assert glider and glider & glider
    assert not (cgp.Pattern() or glider & glider.shift(9, 9) or cgp.run("diehard", 130))
    assert cgp.run(cgp.Pattern(), 0).generation == 0 and cgp.run(cgp.Pattern(), 5).generation == 5
