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
    """How a tile's cells lie in an integer: row after row, with a margin of one all round for
    the neighbours' cells, and one such square after another for each bit of the states."""

    def __init__(self, rule: Rule, side: int) -> None:
        self.stride = side + 2
        self.plane_bits = self.stride**2
        self.planes = planes_for(rule.states - 1)

    def bit(self, x: int, y: int) -> int:
        """Where the cell (x, y) of the tile is. Both may be -1."""
        return (y + 1) * self.stride + x + 1

    def mask(self, width: int, height: int) -> int:
        """A rectangle whose corner is bit 0."""
        return sum(((1 << width) - 1) << y * self.stride for y in range(height))


@lru_cache(maxsize=64)
def bit_tile(rule: Rule, side: int, width: int, height: int) -> CGP:
    """A tile of a range-1 rule, `side` cells square but clipped to `width` and `height`.

    It behaves as the composite of its cells does. But large composites seldom meet the same
    inputs twice, so this evaluates the rule's circuit on all the cells at once instead.
    """
    layout = BitLayout(rule, side)
    inside = layout.mask(width, height) << layout.bit(0, 0)
    step = integer_step(rule, layout.stride)
    starts = range(0, layout.planes * layout.plane_bits, layout.plane_bits)
    # A listener that hears this tile from the west is sent its eastmost column, and so on.
    strips = [
        (
            layout.bit(width - 1 if dx < 0 else 0, height - 1 if dy < 0 else 0),
            layout.mask(1 if dx else width, 1 if dy else height),
        )
        for dx, dy in MOORE
    ]
    margins = [layout.bit((-1, 0, width)[dx + 1], (-1, 0, height)[dy + 1]) for dx, dy in MOORE]

    def transition(state: int, inputs: tuple[int, ...], _: object) -> int:
        surrounded = state | sum(map(lshift, inputs, margins))
        if len(starts) == 1:
            return step(surrounded)[0] & inside
        planes = step(*(surrounded >> start & (1 << starts.step) - 1 for start in starts))
        return sum((plane & inside) << start for plane, start in zip(planes, starts, strict=True))

    def output(state: int, port: int) -> int:
        start, strip = strips[port]
        return state >> start & strip

    def output_of_many_states(state: int, port: int) -> int:
        alive = state
        for start in starts[1:]:
            alive &= ~(state >> start)
        return output(alive, port)

    return CGP(
        transition,
        output if len(starts) == 1 else output_of_many_states,
        initial=0,
        quiescent=not rule.fills_empty_space,
        timeless=True,
    )
