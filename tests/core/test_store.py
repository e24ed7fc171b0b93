"""The Store comonad. Its engine is tested with the others."""

import gc
import weakref
from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

import cgp

INDICES = range(-4, 5)
stores = st.builds(
    cgp.Store,
    st.functions(like=lambda index: 0, returns=st.integers(), pure=True),
    st.integers(-3, 3),
)
rules = st.lists(st.integers(-2, 2), min_size=1, max_size=3).map(
    lambda offsets: (
        lambda store: hash((store.index, *store.experiment(lambda i: [i + d for d in offsets])))
    )
)


def seen(store):
    return store.index, [store.peek(index) for index in INDICES]


@given(stores, rules, rules)
def test_the_comonad_laws(store, f, g):
    assert seen(store.extend(cgp.Store.extract)) == seen(store)
    assert store.extend(f).extract() == f(store)
    assert seen(store.extend(f).extend(g)) == seen(store.extend(lambda each: g(each.extend(f))))
    assert seen(store.duplicate().extract()) == seen(store)
    assert seen(store.duplicate().map(f)) == seen(store.extend(f))
    assert seen(store.map(str).map(len)) == seen(store.map(lambda value: len(str(value))))


def test_a_long_chain_is_neither_exponential_nor_too_deep():
    calls, ring = [], cgp.Store(lambda index: int(index == "a"), "a")

    def both(store):
        calls.append(store.index)
        return sum(store.experiment(lambda _: "ab"))

    for _ in range(3000):
        ring = ring.extend(both)
    assert ring.extract() == 2**2999 and len(calls) < 4 * 3000


def test_the_stream_is_lazy_and_frees_old_generations():
    stream = cgp.stores_of(cgp.load("glider"))
    first = weakref.ref(next(stream)[0])
    plane, _ = next(islice(stream, 999, None))
    gc.collect()
    assert first() is None
    assert plane.experiment(lambda _: [(x, 252) for x in range(249, 254)]) == [0, 1, 1, 1, 0]
