"""The DNA lattice, both runners, the built-in scripts and battles."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp import dna
from tests.dna import reference
from tests.dna.worlds import RULESETS, books, rules, starts, world_of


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
