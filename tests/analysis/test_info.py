"""`info` and `census`."""

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp


@pytest.mark.parametrize(
    ("name", "kind", "period", "velocity", "apgcode"),
    [
        ("block", "still life", 1, None, "xs4_33"),
        ("beehive", "still life", 1, None, "xs6_696"),
        ("blinker", "oscillator", 2, None, "xp2_7"),
        ("pentadecathlon", "oscillator", 15, None, "xp15_4r4z4r4"),
        ("glider", "spaceship", 4, "c/4 diagonal", "xq4_153"),
        ("lwss", "spaceship", 4, "c/2 orthogonal", "xq4_6frc"),
    ],
)
def test_periodic_objects_in_any_phase_and_orientation(name, kind, period, velocity, apgcode):
    for turns in range(4):
        found = cgp.info(cgp.run(cgp.load(name).rotate(turns), turns))
        assert (found.kind, found.period, found.velocity, found.apgcode) == (
            kind,
            period,
            velocity,
            apgcode,
        )


def test_fates():
    assert str(cgp.info("diehard")) == "dies out at generation 130"
    assert cgp.info("diehard", 130).kind == "dies out"
    assert cgp.info(cgp.Pattern()).kind == "empty"
    assert str(cgp.info("pi-heptomino")) == "settles at generation 173 into 55 cells (period 2)"
    assert cgp.info(evolve(cgp.parse("4o!"), generation=10)).settles_at == 12
    assert cgp.info("acorn").settles_at == 5206
    assert 4096 < cgp.info("gosper-gun").examined_to < 10_000
    gun = cgp.info("gosper-gun", 1000)
    assert (gun.kind, gun.examined_to, gun.growth) == ("undecided", 1000, (5, 30))


def test_bounded_grids_and_other_rules():
    assert str(cgp.info(cgp.load("glider", "B3/S23:T8,6"))) == "oscillator of period 96"
    assert str(cgp.info(cgp.Pattern.from_cells([], "B0/S:T4,4"))) == "oscillator of period 2"
    assert cgp.info(cgp.parse("2A$2B!", "/2/3")).velocity == "c orthogonal"
    assert cgp.census(cgp.load("glider", "B3/S23:P20,20")).counts == {"block": 1}
    across_the_edge = cgp.parse("x = 9, y = 9, rule = B3/S23:T9,9\no7bo8$o7bo!")
    assert cgp.census(across_the_edge).counts == {"block": 1}
    ring = cgp.parse("x = 6, y = 1, rule = B3/S23:T6,9\n6o!")
    assert {each.kind for each in cgp.census(ring.with_rule("B/S2")).objects} == {"unidentified"}


def test_the_r_pentomino():
    found = cgp.census("r-pentomino")
    assert (found.settles_at, found.population) == (1103, 116)
    assert found.counts == {
        "block": 8,
        "glider": 6,
        "beehive": 4,
        "blinker": 4,
        "boat": 1,
        "loaf": 1,
        "ship": 1,
    }


def test_a_glider_that_is_still_on_its_way_is_waited_for():
    start = cgp.load("glider") | cgp.load("eater").shift(304, 304)
    found = cgp.info(start)
    assert found.settles_at > 1190
    assert cgp.run(start, found.settles_at - 1) != cgp.run(start, found.settles_at + 1)


def test_objects_are_counted_apart_only_if_they_are_independent():
    assert cgp.census(cgp.parse("2ob2o$2ob2o!")).counts == {"block": 2}
    assert cgp.census(cgp.parse("3o$bo!")).counts == {"blinker": 4}
    assert cgp.census(cgp.parse("o2bo$4o2$4o$o2bo!")).counts == {"table on table": 1}
    for name in ("pulsar", "beacon", "queen-bee-shuttle", "hwss"):
        assert list(cgp.census(name).counts.values()) == [1]


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(["Life", "B3/S23:T24,20"]))
def test_a_soups_census_accounts_for_all_that_follows(seed, rule):
    soup = cgp.Pattern.soup(12, 12, seed=seed, rule=rule)
    found = cgp.census(soup)
    assert cgp.census(cgp.run(soup, found.settles_at + 77)).counts == found.counts
    steady = all(
        each.kind == "still life" or each.name in ("blinker", "glider") for each in found.objects
    )
    assert not steady or found.population == sum(
        each.count * each.population for each in found.objects
    )


def test_what_never_settles_has_no_census():
    with pytest.raises(cgp.LimitError, match="keeps growing"):
        cgp.census("gosper-gun", 1000)


def test_an_oscillator_whose_period_is_a_multiple_of_its_populations():
    """It comes back turned by a quarter every 40 generations, while a ship flies away."""
    soup = cgp.load("soup:16x16", "B3/S2-i34q", density=0.5, seed=11)
    found = cgp.census(soup, 5000)
    assert {(each.kind, each.period, each.count) for each in found.objects} == {
        ("oscillator", 160, 1),
        ("spaceship", 5, 1),
    }
    assert cgp.info(soup, 5000).settles_at == found.settles_at < 2000
