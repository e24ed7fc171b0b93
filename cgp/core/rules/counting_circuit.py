"""Derives the circuit of a counting rule. `counting.py` explains the terms.

The circuit has four stages:

1. From the bit planes of the states, find the cells that are alive.
2. Summarise each cell's neighbours: shift and add for a count, or only shift for a mask.
3. Look the summary up in a truth table, which says whether the cell is born or survives.
4. With more than two states, add one to the state of each cell that ages.

The size of the third stage depends on the order in which the table asks about its inputs, and the
best order cannot be foreseen. So a few are tried, and the smallest circuit is kept.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import permutations
from random import Random

from cgp.core.leaves import planes_for
from cgp.core.rules.circuit import ONE, ZERO, Circuit, Gate, Signal
from cgp.core.rules.circuit_builder import CircuitBuilder
from cgp.core.rules.neighbourhood import Neighbourhood

_MOST_INPUTS_FOR_EVERY_ORDER = 4
_RANDOM_ORDERS = 14


def derive_circuit(
    neighbourhood: Neighbourhood,
    totalistic: bool,
    birth: frozenset[int],
    survival: frozenset[int],
    states: int,
) -> Circuit:
    """Return the circuit of the `CountingRule` with these fields. It is the same every time."""
    builder = CircuitBuilder()
    planes = [builder.add(Gate("plane", plane)) for plane in range(planes_for(states - 1))]
    is_ageing = reduce(builder.or_, planes[1:], ZERO)  # its state is 2 or more
    is_alive = builder.and_(planes[0], builder.not_(is_ageing))

    # The table has two rows for each summary: that of a dead cell, and that of a live one.
    table: list[int | None] = []
    if totalistic:
        summary = _count(builder, neighbourhood, is_alive)
        size = neighbourhood.size
        for count in range(1 << len(summary)):  # a live cell has counted itself
            table.append(count in birth if count <= size else None)
            table.append(count - 1 in survival if 1 <= count <= size + 1 else None)
    else:
        summary = _mask(builder, neighbourhood, is_alive)
        for mask in range(1 << len(summary)):
            table += [mask in birth, mask in survival]

    inputs = [is_alive, *summary]
    circuits = []
    for order in _orders(len(inputs)):
        lives = builder.function(table, inputs, order)
        circuits.append(builder.circuit(_next_planes(builder, states, planes, is_ageing, lives)))
    return min(circuits, key=lambda circuit: len(circuit.gates))


def _count(builder: CircuitBuilder, neighbourhood: Neighbourhood, is_alive: Signal) -> list[Signal]:
    """The number of live cells in the neighbourhood, with the cell itself.

    Counting the cell makes its row like the others. Rows of equal width then share one sum, which
    is only shifted up or down.
    """
    row_sums = []
    for dy, (first, last) in neighbourhood.rows.items():
        # From the middle outwards, so that a wide row begins with the gates of a narrow one.
        cells = [[builder.shift(is_alive, dx, 0)] for dx in sorted(range(first, last + 1), key=abs)]
        row_sums.append([builder.shift(bit, 0, dy) for bit in builder.total(cells, len(cells))])
    return builder.total(row_sums, neighbourhood.size + 1)


def _mask(builder: CircuitBuilder, neighbourhood: Neighbourhood, is_alive: Signal) -> list[Signal]:
    """Whether each neighbour is alive. It takes two shifts, so that a column shares the first."""
    return [
        builder.shift(builder.shift(is_alive, dx, 0), 0, dy) for dx, dy in neighbourhood.offsets
    ]


def _orders(inputs: int) -> list[Sequence[int]]:
    """The orders to try. Input 0 is the cell itself, and the last is the summary's highest bit."""
    if inputs <= _MOST_INPUTS_FOR_EVERY_ORDER:
        return list(permutations(range(inputs)))
    downward = list(reversed(range(inputs)))
    cell_first = [0, *downward[:-1]]
    chance = Random(0)
    return [downward, cell_first, *(chance.sample(downward, inputs) for _ in range(_RANDOM_ORDERS))]


def _next_planes(
    builder: CircuitBuilder, states: int, planes: list[Signal], is_ageing: Signal, lives: Signal
) -> list[Signal]:
    """The next states, given where the table says that a cell is born or survives."""
    if states == 2:
        return [lives]
    lives = builder.and_(lives, builder.not_(is_ageing))  # the table took those for dead
    # No lower state has all the bits of the last one, so its clear bits need no test.
    last = states - 1
    is_last = reduce(builder.and_, (plane for i, plane in enumerate(planes) if last >> i & 1))
    is_not_dead = builder.or_(planes[0], is_ageing)
    moves_on = builder.and_(is_not_dead, builder.not_(builder.or_(lives, is_last)))
    older = [builder.and_(bit, moves_on) for bit in builder.total([planes, [ONE]], last)]
    return [builder.or_(older[0], lives), *older[1:]]
