"""The DNA lattice, both runners, battles, the detector and the search."""

import json
import struct
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import cgp
from cgp import dna
from tests.dna import reference

TYPES, RULESETS = ["X", "Y"], ["a", "b", "c"]
conditions = st.builds(
    dna.Condition,
    st.sampled_from([*TYPES, "X", "@other", "space"]),
    st.sampled_from("==~<>>"),
    st.sampled_from([0, 1, 1, 2, 2, 3, 4, 9, 11]),
)
rules = st.tuples(
    st.sampled_from(RULESETS),
    st.sampled_from([*TYPES, "space", "space", "@other"]),
    st.builds(
        dna.Rule, st.sampled_from([*TYPES, "space"]), st.lists(conditions, max_size=3).map(tuple)
    ),
)
starts = st.dictionaries(
    st.sampled_from(list(chain(*dna.shells(2)))),
    st.tuples(st.sampled_from(TYPES), st.sampled_from(RULESETS)),
    min_size=4,
    max_size=30,
)
books = st.lists(rules, min_size=4, max_size=12)


def world_of(book, cells, runner="events", renamed=str, order=list, **options):
    world = dna.World(runner, **options)
    for name in order(TYPES):
        world.book.add_type(name, "red")
    for name in order(RULESETS):
        world.book.add_ruleset(renamed(name))
    for name, subject, rule in book:
        world.book.add(renamed(name), subject, rule)
    for place, (kind, name) in order(cells.items()):
        world.declare(place, kind, renamed(name))
    return world


def test_the_lattice():
    assert [len(shell) for shell in dna.shells(3)] == [1, 12, 44, 96]
    for place in [(0, 0, 0), (1, 1, 1), (-3, -5, -7)]:
        assert sorted(dna.neighbours(place)) == sorted(reference.around(place))
    with pytest.raises(cgp.CGPError, match=r"nearest valid positions are \{0 0 0\}, \{2 0 0\}"):
        dna.World().cell((1, 0, 0))


@pytest.mark.parametrize(
    ("runner", "options", "examples"),
    [("events", {}, 60), ("tasks", {}, 12), ("tasks", {"chaos": 0.1}, 4)],
)
def test_a_runner_agrees_with_a_full_sweep(runner, options, examples):
    @settings(max_examples=examples)
    @given(books, starts, rules, starts, st.sampled_from([0, -6, 6 * 10**13]))
    def check(book, start, new_rule, edits, far):
        start, edits = (
            {tuple(n + far for n in at): c for at, c in each.items()} for each in (start, edits)
        )
        with world_of(book, start, runner, **options) as world:
            cells, changes = {}, start
            for step in range(4):
                assert world.pending() == changes
                world.step()
                reference.apply(changes, cells)
                assert world.cells() == cells and world.population == len(cells)
                if step == 1:
                    world.book.add(*new_rule)
                changes = reference.changes_near(cells, cells, world.book.rulesets)
                if step == 2:
                    changes |= edits
                    for place, cell in edits.items():
                        world.declare(place, *cell)

    check()


@given(books, starts, st.randoms(use_true_random=False))
def test_names_and_order_change_nothing(book, start, random):
    names = dict(zip(RULESETS, random.sample(["z", "A", "m m"], 3), strict=True))
    first = world_of(book, start)
    second = world_of(book, start, "events", names.get, lambda xs: random.sample(list(xs), len(xs)))
    for world in (first, second):
        world.step(5)
    assert second.cells() == {at: (kind, names[name]) for at, (kind, name) in first.cells().items()}


@pytest.mark.parametrize(
    ("rule", "born"),
    [
        ("X = 3, X = 3, Y = 6", [True, False]),
        ("X = 6, Y = 6", [True, True]),
        ("X > 1 X < 7", [True, True]),
        ("X > 1 X < 6", [False, False]),
    ],
)
def test_clusters(rule, born):
    near = dna.neighbours((0, 0, 0))
    caps, ring = [at for at in near if at[2]], [at for at in near if not at[2]]
    for (xs, ys), expected in zip([(caps, ring), (ring, caps)], born, strict=True):
        world = world_of([("a", "space", f"{rule} => Y")], {})
        world.put(xs, "X", "a")
        world.put(ys, "Y", "a")
        assert (world.pending_at((0, 0, 0)) == ("Y", "a")) == expected


@pytest.mark.parametrize(("theirs", "winner"), [(1, ("X", "a")), (2, None), (3, ("X", "b"))])
def test_the_most_neighbours_win_and_a_tie_changes_nothing(theirs, winner):
    world = world_of([(name, "space", "=> X") for name in "ab"], {})
    near = dna.neighbours((0, 0, 0))
    world.put(near[:2], "Y", "a")
    world.put(near[2 : 2 + theirs], "Y", "b")
    assert world.pending_at((0, 0, 0)) == winner


@pytest.mark.parametrize("runner", ["events", "tasks"])
def test_runaway_growth_stops_and_can_be_saved(runner, tmp_path):
    with dna.load("hexagon", runner, max_cells=500) as world:
        with pytest.raises(cgp.LimitError, match="limit of 500"):
            world.step(10**30)
        dna.save(world, tmp_path / "w.tcl")
        assert dna.load(tmp_path / "w.tcl").cells() == world.cells()
        assert 100 < world.population <= 500 < world.population + len(world.pending())


def shape(places):
    world = world_of([], {})
    world.put(places, "X", "a")
    return [each[:3] for each in dna.membranes(world)]


@pytest.mark.parametrize("radius", [2, 3, 6])
def test_the_detector(radius):
    *inside, wall = dna.shells(radius)
    inside = list(chain(*inside))
    faces = [at for at in wall if sum(each in inside for each in dna.neighbours(at)) >= 3]
    poles = [min(faces), max(faces)]
    assert shape(inside + wall) == shape([]) == []
    assert shape(wall) == [(len(inside), 0, len(wall))]
    for pores in (1, 2):
        [(volume, found, _)] = shape([at for at in wall if at not in poles[:pores]])
        assert found == pores and len(inside) <= volume <= len(inside) + pores
    assert shape([at for at in wall if at[2] <= 0]) == []  # a bowl
    far = [(x + 10**12, y, z) for x, y, z in wall]
    assert shape(wall + far) == shape(wall) * 2


def test_the_detector_finds_a_wide_pore_and_no_wall_of_dust():
    wall = dna.shells(7)[-1]
    [(_, pores, _)] = shape([(x, y, z) for x, y, z in wall if z < 7 or 3 * x * x + y * y > 40])
    assert pores == 1
    assert shape([(x, y, z) for x, y, z in wall if z % 2 == 0 and x % 4 == 0]) == []


def test_a_cage_is_no_membrane():
    edges = [(x, y, z) for x, y, z in dna.shells(5)[-1] if z % 3 == 0 or abs(x) < 2]
    assert shape(edges) == []


def test_the_built_in_scripts():
    worlds = {name: dna.load(name) for name in dna.SCRIPTS}
    populations = {name: [] for name in worlds}
    for _ in range(50):
        for name, world in worlds.items():
            world.step(world.population < 5000)
            populations[name].append(world.population)
    assert populations["hexagon"][:3] == [3, 27, 95]
    assert populations["collision"][:12] == [8] * 10 + [4, 0]
    assert set(populations["static-shell"]) == {12}
    for name in ("static-shell", "shell", "found-closed", "found-porous"):
        assert worlds[name].settled
        assert bool(dna.membranes(worlds[name])[0].pores) == (name == "found-porous")


def test_a_battle_is_fair_and_keeps_clashing_names_apart():
    coral, mould = dna.load("coral"), dna.load("mould")
    assert list(coral.book.rulesets) == list(mould.book.rulesets)
    results = []
    for pair in [(coral, mould), (mould, coral), (coral, coral)]:
        world = dna.arena(*pair)
        world.step(15)
        results.append(dna.verdict(world))
    assert results[0].cells == results[1].cells[::-1] and min(results[0].cells) > 100
    assert [each.winner for each in results] == [1, 0, None]


def test_the_search_finds_a_closed_shell_whatever_the_workers(tmp_path):
    searches = [dna.Search(seed=0, workers=workers) for workers in (1, 3)]
    for search in searches:
        search.run(600)
    assert searches[0].closed == searches[1].closed
    (tmp_path / "closed-1.tcl").write_text("mine")
    path, find = next(iter(searches[0].save(tmp_path).items()))
    world = dna.load(path)
    assert world.population == 13 and not dna.membranes(world)
    world.step(find.settles_at)
    assert world.settled and find.membrane in dna.membranes(world) and not find.membrane.pores
    assert (tmp_path / "closed-1.tcl").read_text() == "mine"


def test_pictures_have_depth_and_a_cut():
    world = world_of([], {})
    world.book.add_type("Y", "blue")
    world.put([(0, 0, 2)], "X", "a")
    world.put([(0, 0, -2)], "Y", "a")

    def middle():
        red, _, blue = dna.image_of(world, 64).getpixel((32, 32))
        return "X" if red > blue else "Y"

    assert middle() == "X"
    world.view.cut, world.view.layer = True, -2
    assert middle() == "Y"
    world.view = dna.Viewpoint(angles=(0, 180))
    assert middle() == "Y"


def test_exports(tmp_path):
    world = dna.load("shell")
    dna.export(world, tmp_path / "run.gif", steps=6, size=64)
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == 7 and world.generation == 0
    world.step(10)
    dna.export(world, tmp_path / "w.glb")
    data = (tmp_path / "w.glb").read_bytes()
    magic, version, length, text, _ = struct.unpack_from("<4sIII4s", data)
    assert (magic, version, length) == (b"glTF", 2, len(data))
    points = json.loads(data[20 : 20 + text])["accessors"][0]
    corners = np.frombuffer(data, "<f4", 3 * points["count"], 28 + text).reshape(170, -1, 3)
    apart = np.linalg.norm(corners.mean(axis=1) - corners.mean(axis=1)[0], axis=1)
    assert np.sort(apart)[1] == pytest.approx(1, abs=1e-4)
