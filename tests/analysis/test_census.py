"""`census`: the objects that a pattern settles into."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp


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
