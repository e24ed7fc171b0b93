"""A rule as grid CGPs: one cell, and a tile of many cells in a Python integer."""

from collections.abc import Sequence
from functools import lru_cache
from operator import lshift

from cgp.compile.integers import integer_step
from cgp.core.leaves import planes_for
from cgp.core.rules.notation import parse_rule
from cgp.core.rules.rule import Rule
from cgp.core.topology import Point
from cgp.network.procedure import CGP
from cgp.network.wiring import MOORE


def cell_procedure(rule: Rule | str, ports: Sequence[Point] | None = None) -> CGP:
    """Return the CGP of one cell under a rule.

    Its state is the cell's state. It tells every neighbour the rule's `word` for that state: under
    a rule such as Life, 1 if it is alive and 0 if it is not.

    Args:
        ports: Port i hears the neighbour at the offset `ports[i]`. By default those are the eight
            of `MOORE`, which makes a grid CGP for `compose`; or the rule's own offsets, if they
            reach further.

    Raises:
        RuleError: `rule` is text that names no rule.
    """
    rule = parse_rule(rule) if isinstance(rule, str) else rule
    functions = rule.cell_functions(ports or (MOORE if rule.range == 1 else rule.offsets))
    words = [rule.word(state) for state in range(rule.states)]
    says_its_state = words == list(range(rule.states))  # a CGP's default, which saves a call
    return CGP(
        functions.transition,
        None if says_its_state else lambda state, _port: words[state],
        initial=0,
        quiescent=not rule.fills_empty_space,
        timeless=True,
        wake=functions.would_change,
    )


class BitLayout:
    """How a tile's cells lie in an integer.

    They go row after row from the lowest bit, with a margin of one cell all round, where the
    neighbours' cells are put during a transition. Each bit plane of the states is one such square,
    and they follow one another.

    Attributes:
        stride: How many bits a row takes, with its margins.
        plane_bits: How many bits a plane takes.
        planes: How many planes there are.
    """

    def __init__(self, rule: Rule, side: int) -> None:
        self.stride = side + 2
        self.plane_bits = self.stride**2
        self.planes = planes_for(rule.states - 1)

    def bit(self, x: int, y: int) -> int:
        """Return where the tile's cell (x, y) is in the first plane. -1 is in the margin."""
        return (y + 1) * self.stride + x + 1

    def mask(self, width: int, height: int) -> int:
        """Return an integer with a rectangle of cells set, whose corner is bit 0."""
        return sum(((1 << width) - 1) << y * self.stride for y in range(height))


@lru_cache(maxsize=64)
def bit_tile(rule: Rule, side: int, width: int, height: int) -> CGP:
    """Return the CGP of a tile that is `side` cells square, but clipped to `width` and `height`.

    It behaves as the composite of its cells does. But large composites seldom meet the same
    inputs twice, so this evaluates the rule's circuit on all the cells at once instead.

    Its state is an integer, as `BitLayout` describes. Its word to a neighbour is the row, column or
    corner that touches that neighbour, with a bit set for each cell in state 1. So the rule must
    have a circuit and a range of 1, and a cell's word must tell only whether it is in state 1.
    """
    layout = BitLayout(rule, side)
    inside = layout.mask(width, height) << layout.bit(0, 0)
    step = integer_step(rule, layout.stride)
    plane_starts = range(0, layout.planes * layout.plane_bits, layout.plane_bits)
    whole_plane, has_one_plane = (1 << layout.plane_bits) - 1, layout.planes == 1
    # For each port, where the cells that it is sent start, and their shape. A listener that hears
    # this tile from the west is sent its eastmost column, and so on.
    strips = [
        (
            layout.bit(width - 1 if dx < 0 else 0, height - 1 if dy < 0 else 0),
            layout.mask(1 if dx else width, 1 if dy else height),
        )
        for dx, dy in MOORE
    ]
    # For each port, where in the margin the word that it hears belongs.
    column_at, row_at = {-1: -1, 0: 0, 1: width}, {-1: -1, 0: 0, 1: height}
    margins = [layout.bit(column_at[dx], row_at[dy]) for dx, dy in MOORE]

    def transition(state: int, inputs: tuple[int, ...], _context: object) -> int:
        surrounded = state | sum(map(lshift, inputs, margins))
        if has_one_plane:
            return step(surrounded)[0] & inside
        planes = step(*(surrounded >> start & whole_plane for start in plane_starts))
        return sum(
            (plane & inside) << start for plane, start in zip(planes, plane_starts, strict=True)
        )

    def output(state: int, port: int) -> int:
        start, strip = strips[port]
        return state >> start & strip

    def output_of_many_states(state: int, port: int) -> int:
        alive = state  # in the first plane, less any cell that is in another
        for start in plane_starts[1:]:
            alive &= ~(state >> start)
        return output(alive, port)

    return CGP(
        transition,
        output if has_one_plane else output_of_many_states,
        initial=0,
        quiescent=not rule.fills_empty_space,
        timeless=True,
    )
