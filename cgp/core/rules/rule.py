"""A rule as data: which neighbours count, how they are summed up, and what the sum leads to."""

from functools import cached_property
from math import isqrt
from typing import Any, Literal

from attrs import field, frozen

from cgp.core.topology import Point

Shape = Literal["square", "diamond", "circle", "hexagon"]


@frozen
class Neighbourhood:
    """The cells round a cell that bear on it, the cell itself left out."""

    shape: Shape = "square"
    range: int = 1

    def row(self, dy: int) -> tuple[int, int]:
        """The first and last dx of the row at `dy`."""
        reach = self.range
        if self.shape == "hexagon":  # a square grid shows a hexagonal one without NE and SW
            return max(-reach, dy - reach), min(reach, dy + reach)
        if self.shape == "diamond":
            reach -= abs(dy)
        if self.shape == "circle":
            reach = isqrt(reach * reach + reach - dy * dy)
        return -reach, reach

    @cached_property
    def rows(self) -> dict[int, tuple[int, int]]:
        """Every row, by its dy."""
        return {dy: self.row(dy) for dy in range(-self.range, self.range + 1)}

    @cached_property
    def size(self) -> int:
        """How many neighbours a cell has."""
        return sum(last - first + 1 for first, last in self.rows.values()) - 1

    @cached_property
    def offsets(self) -> tuple[Point, ...]:
        """The neighbours in reading order."""
        return tuple(
            (dx, dy)
            for dy, (first, last) in self.rows.items()
            for dx in range(first, last + 1)
            if dx or dy
        )


@frozen(repr=False)
class Rule:
    """How a cell's next state follows from its state and its live neighbours.

    State 0 is dead and state 1 is alive. With more than two `states`, a cell that does not
    survive ages through the others, and counts as no one's neighbour, before it is dead.

    The live neighbours are summed up in one number, the *summary*. In a `totalistic` rule it is
    their count. Otherwise it is a mask, with bit i for the neighbour at `offsets[i]`. `birth`
    and `survival` hold summaries. Rules that behave alike are equal, however they were spelt.
    """

    neighbourhood: Neighbourhood
    totalistic: bool
    birth: frozenset[int]
    survival: frozenset[int]
    states: int
    notation: str = field(eq=False)

    def __str__(self) -> str:
        """The canonical spelling, which Golly reads."""
        return self.notation

    def __repr__(self) -> str:
        return f"<Rule {self.notation}>"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(f"parse_rule({self.notation!r})")

    @property
    def offsets(self) -> tuple[Point, ...]:
        """Where the neighbours are."""
        return self.neighbourhood.offsets

    @property
    def range(self) -> int:
        """How far away a neighbour can be."""
        return self.neighbourhood.range

    @property
    def births_from_nothing(self) -> bool:
        """Whether a dead cell with no live neighbour is born."""
        return 0 in self.birth

    @cached_property
    def weights(self) -> tuple[int, ...]:
        """What each neighbour adds to the summary when it is alive."""
        return tuple(1 if self.totalistic else 1 << i for i in range(self.neighbourhood.size))

    @property
    def summaries(self) -> int:
        """How many different summaries there are."""
        size = self.neighbourhood.size
        return size + 1 if self.totalistic else 1 << size

    def next_state(self, state: int, summary: int) -> int:
        """The rule itself."""
        if state == 0:
            return int(summary in self.birth)
        if state == 1 and summary in self.survival:
            return 1
        return (state + 1) % self.states

    @cached_property
    def table(self) -> tuple[bytes, ...]:
        """`next_state`, worked out in advance: table[state][summary]."""
        summaries = range(self.summaries)
        counting = [bytes(self.next_state(state, n) for n in summaries) for state in (0, 1)]
        ageing = [
            bytes([self.next_state(state, 0)]) * len(summaries) for state in range(2, self.states)
        ]
        return (*counting, *ageing)
