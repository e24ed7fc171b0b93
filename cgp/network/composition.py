"""Four grid CGPs in a square are again a grid CGP.

A grid CGP has eight inputs, in the order of MOORE. Inside a composite, most inputs of a part
come straight from another part. The rest cross the composite's edge, and the words that cross
one edge or corner travel together, as one word: a port carries only the strip that faces it.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from operator import itemgetter

from cgp.network.procedure import CGP, Clock, Context, State, Word
from cgp.network.wiring import MOORE
from cgp.support.errors import CGPError, check_type, whole_number

MEMO_SIZE = 1 << 16


def compose(part: CGP, columns: int = 2, rows: int = 2, *, memo: int = MEMO_SIZE) -> CGP:
    """Make one grid CGP from a 2x2 of `part`, which may itself be a composite.

    Its state is the tuple of the parts' states in reading order: (NW, NE, SW, SE). The composite
    at (x, y) behaves exactly as the parts at (2x, 2y) to (2x + 1, 2y + 1) would. One column
    or one row makes such a composite that is clipped by the edge of a grid. With more than two of
    either, its first part is at (columns * x, rows * y).

    If `part` is timeless, the last `memo` results are remembered.
    """
    check_type(part, CGP, "`compose` takes a CGP, such as cell_procedure(rule)")
    if part.initial is None:
        raise CGPError("Give a CGP an `initial` state to compose it: missing parts are in it.")
    columns, rows = whole_number(columns, "columns", 1), whole_number(rows, "rows", 1)
    memo = whole_number(memo, "The size of the memo", 0)
    # A clipped 2x2 keeps its place among whole ones. Any larger shape tiles the grid by itself.
    across, down = (2, 2) if max(columns, rows) <= 2 else (columns, rows)
    places = [(x, y) for y in range(rows) for x in range(columns)]

    # For each port of the composite, and then for its inside: which part says each word that
    # it carries, and to which port of the part that listens.
    crossing: list[list[tuple[int, int]]] = [[] for _ in range(len(MOORE) + 1)]
    routes: list[list[tuple[int, int]]] = [[] for _ in places]
    for (x, y), route in zip(places, routes, strict=True):
        for port, (dx, dy) in enumerate(MOORE):
            (east, source_x), (south, source_y) = divmod(x + dx, columns), divmod(y + dy, rows)
            bundle = MOORE.index((east, south)) if east or south else len(MOORE)
            route.append((bundle, len(crossing[bundle])))
            crossing[bundle].append((source_y * columns + source_x, port))

    def output(state: State, port: int) -> Word:
        return tuple([part.word(state[speaker], inner) for speaker, inner in crossing[port]])

    # With all the words laid end to end, each part's eight inputs are picked out in one call.
    starts = [0, *accumulate(map(len, crossing))]
    pickers = [itemgetter(*(starts[bundle] + index for bundle, index in route)) for route in routes]

    def inputs_of_parts(state: State, inputs: Sequence[Word]) -> list[tuple[Word, ...]]:
        words = sum(inputs, ()) + output(state, len(MOORE))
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

    remember: Callable[[Callable[..., State]], Callable[..., State]] = lru_cache(memo)
    output = remember(output)
    remembered = remember(
        lambda state, inputs: tuple(
            map(part.transition, state, inputs_of_parts(state, inputs), repeat(_NOWHERE))
        )
    )
    remembered_wake = remember(wake)
    return CGP(
        lambda state, inputs, _: remembered(state, inputs),
        output,
        initial=initial,
        quiescent=part.quiescent,
        timeless=True,
        outputs=remember(lambda state: [output(state, port) for port in range(len(MOORE))]),
        wake=part.wake and (lambda state, inputs: remembered_wake(state, tuple(inputs))),
    )


_NOWHERE = Context((0, 0), Clock())  # for parts that have promised not to look
