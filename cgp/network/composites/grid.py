"""`compose`: four grid CGPs in a square are again a grid CGP.

A grid CGP has eight ports, in the order of MOORE. Put four in a square, and each part hears three
of its neighbours inside the square and five outside it:

    . . . .      The composite's own eight ports carry what comes from outside. All the words that
    . a b .      cross one edge or corner travel together, as a tuple: its west port carries what
    . c d .      the two parts to its west say to a and to c. So a port carries only the strip
    . . . .      that faces it, and the composite is a grid CGP like any other.

This file only works out that wiring. The rest is as for any composite, in `structure.py`.
"""

from collections.abc import Hashable
from functools import lru_cache
from numbers import Integral
from operator import itemgetter

from cgp.network.composites.assembly import check_ports, voice_of
from cgp.network.composites.paths import PartPath
from cgp.network.composites.structure import (
    MEMO_SIZE,
    Composite,
    FromOutside,
    FromPart,
    Part,
    closed_behaviour,
)
from cgp.network.procedure import CGP, Address, State, Word
from cgp.network.wiring import MOORE
from cgp.support.errors import CGPError, check_type, whole_number

QUADRANTS = {(0, 0): "NW", (1, 0): "NE", (0, 1): "SW", (1, 1): "SE"}
"""The names of the parts of a 2x2, by their (x, y) in it."""


def compose(part: CGP, columns: int = 2, rows: int = 2, *, memo: int = MEMO_SIZE) -> Composite:
    """Make one grid CGP from a 2x2 of `part`, which may itself be a composite.

    Its state is the tuple of the parts' states in reading order, and the parts are named "NW",
    "NE", "SW" and "SE". The composite at (x, y) behaves exactly as the parts at (2x, 2y) to
    (2x + 1, 2y + 1) would.

    Args:
        part: A CGP with eight ports, in the order of `MOORE`.
        columns: With one column or one row, the result is a 2x2 that a grid's edge has clipped.
            With more than two of either, its first part is at (columns * x, rows * y), and each
            part is named by its (x, y) within the composite.
        rows: How many parts there are from top to bottom.
        memo: If `part` is timeless, how many of the latest results to remember.

    Raises:
        CGPError: `part` is not a grid CGP or has no `initial` state, or a number is out of range.
    """
    check_type(part, CGP, "`compose` takes a CGP, such as cell_procedure(rule)")
    check_ports(part, len(MOORE), "The part to compose")
    if part.initial is None:
        raise CGPError("Give a CGP an `initial` state to compose it: missing parts are in it.")
    columns, rows = whole_number(columns, "columns", 1), whole_number(rows, "rows", 1)
    memo = whole_number(memo, "The size of the memo", 0)
    # A clipped 2x2 keeps its place among whole ones. Any larger shape tiles the grid by itself.
    is_2x2 = max(columns, rows) <= 2
    across, down = (2, 2) if is_2x2 else (columns, rows)
    places = [(x, y) for y in range(rows) for x in range(columns)]
    voices = [voice_of(part, None, part, port) for port in range(len(MOORE))]

    # What each of its ports carries: words that the parts of a neighbouring composite say.
    carried: list[list[FromPart]] = [[] for _ in MOORE]
    parts = []
    for x, y in places:
        sources: list[FromPart | FromOutside] = []
        for (dx, dy), voice in zip(MOORE, voices, strict=True):
            # Which composite is that neighbour in, and which part of it is it?
            (east, its_x), (south, its_y) = divmod(x + dx, columns), divmod(y + dy, rows)
            neighbour = FromPart(its_y * columns + its_x, voice)
            if east or south:
                port = MOORE.index((east, south))
                place = len(carried[port])
                sources.append(FromOutside(port, itemgetter(place), place))
                carried[port].append(neighbour)
            else:
                sources.append(neighbour)
        name: Hashable = QUADRANTS[x, y] if is_2x2 else (x, y)
        parts.append(Part(name, part, tuple(sources)))

    def part_address(address: Address, place: int) -> Address:
        match address:
            case (int() | Integral() as left, int() | Integral() as top) if not isinstance(
                address, PartPath
            ):
                x, y = places[place]
                return int(left) * across + x, int(top) * down + y
        return PartPath.within(address, parts[place].name)  # it is not on a grid

    def output(state: State, port: int) -> Word:
        return tuple([voice(state[speaker]) for speaker, voice, _ in carried[port]])

    def outputs(state: State) -> list[Word]:
        return [output(state, port) for port in range(len(MOORE))]

    return Composite(
        output=lru_cache(memo)(output) if part.timeless else output,
        outputs=lru_cache(memo)(outputs) if part.timeless else None,
        quiescent=part.quiescent,
        ports=len(MOORE),
        **closed_behaviour(parts, part_address, memo),
    )
