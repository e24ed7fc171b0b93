"""The circuits that are built from truth tables, and derived from rules."""

from hypothesis import given
from hypothesis import strategies as st

import cgp
from cgp.core.rules.circuit import Gate
from cgp.core.rules.circuit_builder import CircuitBuilder


def test_life_like_rules_get_small_circuits():
    for name in ("Life", "HighLife", "Day & Night"):
        gates = cgp.parse_rule(name).circuit().gates.values()
        assert sum(gate.operation in ("and", "or", "xor") for gate in gates) < 36


@given(st.lists(st.sampled_from([0, 1, None]), min_size=16, max_size=16), st.permutations(range(4)))
def test_a_truth_table_is_computed_in_any_order(table, order):
    builder = CircuitBuilder()
    inputs = [builder.add(Gate("plane", i)) for i in range(4)]
    circuit = builder.circuit([builder.function(table, inputs, order)])
    planes = [sum(1 << row for row in range(16) if row >> i & 1) for i in range(4)]
    [result] = circuit.evaluate(planes, shift=None)
    assert all(wanted in (None, result >> row & 1) for row, wanted in enumerate(table))
