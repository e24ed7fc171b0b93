"""Random rulebooks and cells, and the worlds that they make."""

from itertools import chain

from hypothesis import strategies as st

from cgp import dna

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
