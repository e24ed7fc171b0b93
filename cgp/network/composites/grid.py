"""Four grid CGPs in a square are again a grid CGP.

A grid CGP has eight ports, in the order of MOORE. Put four in a square, and each part hears three
of its neighbours inside the square and five outside it:

    . . . .      The composite's own eight ports carry what comes from outside. All the words that
    . a b .      cross one edge or corner travel together, as a tuple: its west port carries what
    . c d .      the two parts to its west say to a and to c. So a port carries only the strip
    . . . .      that faces it, and the composite is a grid CGP like any other.

Its transition hands each part the eight words that the part would have heard by itself, and so
gives exactly the result of the flat grid. Every composite of one shape is wired alike, so the
wiring is worked out once, by `_routes`.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from operator import itemgetter
from typing import NamedTuple

from cgp.network.procedure import CGP, Clock, Context, State, Word
from cgp.network.wiring import MOORE
from cgp.support.errors import CGPError, check_type, whole_number

MEMO_SIZE = 1 << 16

_INSIDE = len(MOORE)  # the words that stay inside are treated as a ninth port, wired to itself
_NOWHERE = Context((0, 0), Clock())  # for timeless parts, which have promised not to look


class _Routes(NamedTuple):
    """How the words of a composite of some shape are made up, and taken apart again.

    Attributes:
        carried: For each port, and last for the inside: what each of its words is, as (the part
            that says it, the port of the part that hears it).
        pickers: For each part: picks its eight inputs from all those words laid end to end.
    """

    carried: list[list[tuple[int, int]]]
    pickers: list[Callable[[tuple[Word, ...]], tuple[Word, ...]]]


def _routes(columns: int, rows: int) -> _Routes:
    carried: list[list[tuple[int, int]]] = [[] for _ in range(_INSIDE + 1)]
    heard_by_each: list[list[tuple[int, int]]] = []  # (a port of the composite, a place in it)
    for y in range(rows):
        for x in range(columns):
            heard = []
            for inner_port, (dx, dy) in enumerate(MOORE):
                # Which composite is that neighbour in, and which part of it is it?
                (east, its_x), (south, its_y) = divmod(x + dx, columns), divmod(y + dy, rows)
                port = MOORE.index((east, south)) if east or south else _INSIDE
                heard.append((port, len(carried[port])))
                carried[port].append((its_y * columns + its_x, inner_port))
            heard_by_each.append(heard)
    starts = [0, *accumulate(map(len, carried))]
    return _Routes(
        carried,
        [itemgetter(*(starts[port] + place for port, place in heard)) for heard in heard_by_each],
    )


def compose(part: CGP, columns: int = 2, rows: int = 2, *, memo: int = MEMO_SIZE) -> CGP:
    """Make one grid CGP from a 2x2 of `part`, which may itself be a composite.

    Its state is the tuple of the parts' states in reading order: (NW, NE, SW, SE). The composite
    at (x, y) behaves exactly as the parts at (2x, 2y) to (2x + 1, 2y + 1) would.

    Args:
        part: A CGP with eight ports, in the order of `MOORE`.
        columns: With one column or one row, the result is a 2x2 that a grid's edge has clipped.
            With more than two of either, its first part is at (columns * x, rows * y).
        rows: How many parts there are from top to bottom.
        memo: If `part` is timeless, how many of the latest results to remember.

    Raises:
        CGPError: `part` is not a CGP or has no `initial` state, or a number is out of range.
    """
    check_type(part, CGP, "`compose` takes a CGP, such as cell_procedure(rule)")
    if part.initial is None:
        raise CGPError("Give a CGP an `initial` state to compose it: missing parts are in it.")
    columns, rows = whole_number(columns, "columns", 1), whole_number(rows, "rows", 1)
    memo = whole_number(memo, "The size of the memo", 0)
    # A clipped 2x2 keeps its place among whole ones. Any larger shape tiles the grid by itself.
    across, down = (2, 2) if max(columns, rows) <= 2 else (columns, rows)
    places = [(x, y) for y in range(rows) for x in range(columns)]
    carried, pickers = _routes(columns, rows)

    def output(state: State, port: int) -> Word:
        return tuple([part.word(state[speaker], inner) for speaker, inner in carried[port]])

    def inputs_of_parts(state: State, inputs: Sequence[Word]) -> list[tuple[Word, ...]]:
        words = sum(inputs, ()) + output(state, _INSIDE)
        return [pick(words) for pick in pickers]

    def transition(state: State, inputs: tuple[Word, ...], context: Context) -> State:
        left, top = context.address[0] * across, context.address[1] * down
        return tuple(
            [
                part.transition(own, heard, Context((left + x, top + y), context.clock))
                for own, heard, (x, y) in zip(
                    state, inputs_of_parts(state, inputs), places, strict=True
                )
            ]
        )

    def wake(state: State, inputs: Sequence[Word]) -> bool:
        assert part.wake
        return any(map(part.wake, state, inputs_of_parts(state, inputs)))

    initial = (part.initial,) * len(places)
    if not part.timeless:
        return CGP(
            transition, output, initial=initial, quiescent=part.quiescent, wake=part.wake and wake
        )

    # A timeless composite gives the same answer wherever and whenever it is asked, so every
    # answer can be remembered. A 2x2 of Life's cells has few enough to end up as a table.
    def timeless_transition(state: State, inputs: tuple[Word, ...]) -> State:
        return tuple(map(part.transition, state, inputs_of_parts(state, inputs), repeat(_NOWHERE)))

    remember: Callable[[Callable[..., State]], Callable[..., State]] = lru_cache(memo)
    output = remember(output)  # which `inputs_of_parts` now uses too
    remembered_transition, remembered_wake = remember(timeless_transition), remember(wake)
    return CGP(
        lambda state, inputs, _: remembered_transition(state, inputs),
        output,
        initial=initial,
        quiescent=part.quiescent,
        timeless=True,
        outputs=remember(lambda state: [output(state, port) for port in range(len(MOORE))]),
        wake=part.wake and (lambda state, inputs: remembered_wake(state, tuple(inputs))),
    )
