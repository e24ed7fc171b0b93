"""The detector of membranes, and the search for them."""

from itertools import chain

import pytest

from cgp import dna
from tests.dna.worlds import world_of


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
