"""A rule as a circuit of bitwise gates, which steps a whole word of cells at once.

The circuit is derived from the rule, once, as a plain list of gates. Small emitters turn the
list into code for whichever kind of word an engine has: Python integers, or machine vectors.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import permutations
from operator import and_, invert, or_, xor
from random import Random
from typing import Any, Literal, NamedTuple

from attrs import frozen

from cgp.core.leaves import planes_for
from cgp.core.rules.rule import Rule

Signal = int  # the index of the gate that makes it
ZERO, ONE = 0, 1

_LEAVES: dict[str, Callable[[Any], Any]] = {
    "zero": lambda word: word ^ word,
    "one": lambda word: ~(word ^ word),
    "plane": lambda word: word,
}
_OPERATORS: dict[str, Callable[..., Any]] = {"not": invert, "and": and_, "or": or_, "xor": xor}


class Gate(NamedTuple):
    """One operation on earlier signals `a` and `b`.

    "plane" is bit plane `a` of the states. "shift" is `a` as it is at (x + dx, y + dy).
    """

    operation: Literal["zero", "one", "plane", "not", "and", "or", "xor", "shift"]
    a: int = 0
    b: int = 0
    dx: int = 0
    dy: int = 0

    @property
    def inputs(self) -> tuple[Signal, ...]:
        """The signals that it reads."""
        if self.operation in _LEAVES:
            return ()
        return (self.a,) if self.operation in ("not", "shift") else (self.a, self.b)


@frozen
class Circuit:
    """The gates that are needed, by their signals and in order; and the next states' planes."""

    gates: dict[Signal, Gate]
    outputs: tuple[Signal, ...]

    def evaluate(self, planes: Sequence[Any], shift: Callable[[Any, int, int], Any]) -> list[Any]:
        """Run the gates on words of any type that has the bitwise operators."""
        value: dict[Signal, Any] = {}
        for signal, gate in self.gates.items():
            if gate.operation == "shift":
                value[signal] = shift(value[gate.a], gate.dx, gate.dy)
            elif gate.operation in _LEAVES:
                value[signal] = _LEAVES[gate.operation](planes[gate.a])
            else:
                value[signal] = _OPERATORS[gate.operation](*(value[each] for each in gate.inputs))
        return [value[signal] for signal in self.outputs]

    def at(self, cells: Sequence[tuple[int, int]], read: Callable[[int, int], Any]) -> list[Any]:
        """A two-state rule's result at each (y, x), where a word holds one cell: `read(x, y)`.

        Cells share the gates that they have in common.
        """

        @cache
        def value(signal: Signal, x: int, y: int) -> Any:
            gate = self.gates[signal]
            if gate.operation == "shift":
                return value(gate.a, x + gate.dx, y + gate.dy)
            if gate.operation in _LEAVES:
                return _LEAVES[gate.operation](read(x, y))
            return _OPERATORS[gate.operation](*(value(each, x, y) for each in gate.inputs))

        return [value(self.outputs[0], x, y) for y, x in cells]


class Builder:
    """Makes gates, but never the same one twice, and none whose result is plain to see."""

    def __init__(self) -> None:
        self.gates = [Gate("zero"), Gate("one")]
        self._signals: dict[Gate, Signal] = {}

    def add(self, gate: Gate) -> Signal:
        if gate not in self._signals:
            self._signals[gate] = len(self.gates)
            self.gates.append(gate)
        return self._signals[gate]

    def shift(self, a: Signal, dx: int, dy: int) -> Signal:
        return self.add(Gate("shift", a, 0, dx, dy)) if (dx or dy) and a > ONE else a

    def not_(self, a: Signal) -> Signal:
        if a <= ONE:
            return ONE - a
        return self.gates[a].a if self.gates[a].operation == "not" else self.add(Gate("not", a))

    def and_(self, a: Signal, b: Signal) -> Signal:
        a, b = sorted((a, b))
        return ZERO if a == ZERO else b if a in (ONE, b) else self.add(Gate("and", a, b))

    def or_(self, a: Signal, b: Signal) -> Signal:
        a, b = sorted((a, b))
        return ONE if ONE in (a, b) else b if a in (ZERO, b) else self.add(Gate("or", a, b))

    def xor(self, a: Signal, b: Signal) -> Signal:
        a, b = sorted((a, b))
        if a <= ONE:
            return self.not_(b) if a else b
        return ZERO if a == b else self.add(Gate("xor", a, b))

    def choose(self, which: Signal, if_clear: Signal, if_set: Signal) -> Signal:
        if if_clear == ZERO or if_set == ONE:
            return self.or_(self.and_(which, if_set), if_clear)
        if if_set == ZERO or if_clear == ONE:
            return self.or_(self.and_(self.not_(which), if_clear), if_set)
        if Gate("not", min(if_clear, if_set)) == self.gates[max(if_clear, if_set)]:
            return self.xor(which, if_clear)
        return self.xor(if_clear, self.and_(which, self.xor(if_clear, if_set)))

    def total(self, numbers: Sequence[Sequence[Signal]], most: int) -> list[Signal]:
        """Add numbers, whose sum is at most `most`, with full adders. Low bits come first."""
        bits: list[Signal] = []
        carries: list[Signal] = []
        for place in range(most.bit_length()):
            column = [number[place] for number in numbers if place < len(number)] + carries
            carries = []
            while len(column) > 1:
                a, b, c = (*column[:3], ZERO)[:3]
                odd = self.xor(a, b)
                column = [*column[3:], self.xor(odd, c)]
                carries.append(self.or_(self.and_(a, b), self.and_(odd, c)))
            bits.append(column[0] if column else ZERO)
        return bits

    def function(
        self, table: Sequence[int | None], inputs: list[Signal], order: Sequence[int]
    ) -> Signal:
        """Gates for a truth table, in which None means "cannot happen": a decision diagram
        that asks about the inputs in the given order."""
        size = len(table)
        made: list[tuple[int, Signal]] = [(0, ZERO)]  # the rows in which each signal is set
        rows_with = [
            sum(1 << row for row in range(size) if row >> i & 1) for i in range(len(inputs))
        ]
        made += zip(rows_with, inputs, strict=True)

        def build(ones: int, known: int, depth: int) -> tuple[int, Signal]:
            for rows, signal in made:
                if rows & known == ones:
                    return rows, signal
                if ~rows & known == ones:
                    return ~rows, self.not_(signal)
            asked = order[depth]
            high, step = rows_with[asked], 1 << asked

            def spread(rows: int) -> tuple[int, int]:
                """The rows with the input clear and set, each copied to the other's places."""
                return (rows & ~high) * (1 + (1 << step)), (rows & high) | (rows & high) >> step

            (ones0, ones1), (known0, known1) = spread(ones), spread(known)
            if not (ones0 ^ ones1) & known0 & known1:
                return build(ones0 | ones1, known0 | known1, depth + 1)
            rows0, signal0 = build(ones0, known0, depth + 1)
            rows1, signal1 = build(ones1, known1, depth + 1)
            made.append(
                (rows0 & ~high | rows1 & high, self.choose(inputs[asked], signal0, signal1))
            )
            return made[-1]

        ones = sum(1 << row for row, value in enumerate(table) if value)
        known = sum(1 << row for row, value in enumerate(table) if value is not None)
        return build(ones, known, 0)[1]

    def circuit(self, outputs: Sequence[Signal]) -> Circuit:
        needed = set(outputs)
        for signal in reversed(range(len(self.gates))):
            if signal in needed:
                needed.update(self.gates[signal].inputs)
        return Circuit({signal: self.gates[signal] for signal in sorted(needed)}, tuple(outputs))


@cache
def circuit_of(rule: Rule) -> Circuit:
    """The smallest of the circuits that a few orders of asking give."""
    build = Builder()
    planes = [build.add(Gate("plane", p)) for p in range(planes_for(rule.states - 1))]
    aged = reduce(build.or_, planes[1:], ZERO)
    alive = build.and_(planes[0], build.not_(aged))
    summary, table = (_count if rule.totalistic else _mask)(build, rule, alive)
    inputs = [alive, *summary]
    circuits = []
    for order in _orders(len(inputs)):
        lives = build.function(table, inputs, order)
        circuits.append(build.circuit(_next_planes(build, rule.states, planes, aged, lives)))
    return min(circuits, key=lambda circuit: len(circuit.gates))


def _orders(inputs: int) -> list[Sequence[int]]:
    if inputs <= 4:
        return list(permutations(range(inputs)))
    shuffler = Random(0)
    downward = list(reversed(range(inputs)))
    return [downward, [0, *downward[:-1]], *(shuffler.sample(downward, inputs) for _ in range(14))]


def _count(build: Builder, rule: Rule, alive: Signal) -> tuple[list[Signal], list[int | None]]:
    """The count of live cells with the cell itself included, so that rows can share their sums;
    and whether the cell lives, by 2 * count + alive."""
    size = rule.neighbourhood.size
    rows = []
    for dy, (first, last) in rule.neighbourhood.rows.items():
        cells = [[build.shift(alive, dx, 0)] for dx in sorted(range(first, last + 1), key=abs)]
        rows.append([build.shift(bit, 0, dy) for bit in build.total(cells, len(cells))])
    count = build.total(rows, size + 1)
    return count, [
        rule.next_state(state, total - state) == 1 if 0 <= total - state <= size else None
        for total in range(1 << len(count))
        for state in (0, 1)
    ]


def _mask(build: Builder, rule: Rule, alive: Signal) -> tuple[list[Signal], list[int | None]]:
    """The neighbours themselves; and whether the cell lives, by 2 * mask + alive."""
    neighbours = [build.shift(build.shift(alive, dx, 0), 0, dy) for dx, dy in rule.offsets]
    masks = range(rule.summaries)
    return neighbours, [rule.next_state(state, mask) == 1 for mask in masks for state in (0, 1)]


def _next_planes(
    build: Builder, states: int, planes: list[Signal], aged: Signal, lives: Signal
) -> list[Signal]:
    """A cell that is not dead, and does not live on, goes to the next state, or from the last
    one to 0."""
    if states == 2:
        return [lives]
    lives = build.and_(lives, build.not_(aged))
    is_last = reduce(build.and_, (plane for p, plane in enumerate(planes) if states - 1 >> p & 1))
    ages = build.and_(build.or_(planes[0], aged), build.not_(build.or_(lives, is_last)))
    older = [build.and_(bit, ages) for bit in build.total([planes, [ONE]], states - 1)]
    return [build.or_(older[0], lives), *older[1:]]
