"""The costs as circuits. A cost is a sum of small penalties, one for each patch of the board.

Annealing holds a different tile in each bit of a word, so it cannot use the processor's own
arithmetic. A number is a list of signals here, lowest bit first, and adding is done with gates.
"""

from functools import cache
from typing import NamedTuple

from cgp.core.rules.circuit import ONE, Circuit, Gate, Signal
from cgp.core.rules.circuit_builder import CircuitBuilder

WANTED_BITS = 6  # of what a patch should become: a bit for each cell, or a number of live cells
PENALTY_BITS = 5  # of a blurred patch's penalty
SUM_BITS = 12  # of the change that one move makes, with its sign


class Penalty(NamedTuple):
    """How a patch is scored. Patches start at every second cell each way, so they may overlap.

    Attributes:
        side: A patch's side.
        blurred: Whether only the number of its live cells matters, rather than each cell.
        fixed_count: That number, if it is the same everywhere.
    """

    side: int
    blurred: bool
    fixed_count: int | None = None

    @property
    def coupling(self) -> int:
        """How far apart two cells can be, and still matter to each other."""
        return self.side - 1 if self.blurred else 0

    @property
    def bits(self) -> int:
        """How many bits a penalty has."""
        return PENALTY_BITS if self.blurred else (self.side**2).bit_length()


def _inputs(build: CircuitBuilder, *sizes: int) -> list[list[Signal]]:
    """Return a circuit's inputs, as numbers of so many bits each."""
    planes = iter(range(sum(sizes)))
    return [[build.add(Gate("plane", next(planes))) for _ in range(size)] for size in sizes]


def _minus(build: CircuitBuilder, a: list[Signal], b: list[Signal], bits: int) -> list[Signal]:
    """Return a - b, in two's complement."""
    padded = [*b, *[0] * (bits - len(b))]
    return build.total([a, [*map(build.not_, padded)], [ONE]], (1 << bits) - 1)


@cache
def penalty_circuit(penalty: Penalty) -> Circuit:
    """Return the circuit from a patch's cells, and then what is wanted there, to its penalty."""
    build, area = CircuitBuilder(), penalty.side**2
    cells, wanted = _inputs(build, area, WANTED_BITS)
    if not penalty.blurred:
        wrong = [[build.xor(*pair)] for pair in zip(cells, wanted, strict=False)]
        return build.circuit(build.total(wrong, area))
    bits = area.bit_length()
    if penalty.fixed_count is not None:
        wanted = [penalty.fixed_count >> bit & 1 for bit in range(bits)]
    count = build.total([[cell] for cell in cells], area)
    *difference, negative = _minus(build, count, wanted[:bits], bits + 1)
    # Inverting a negative difference gives one less than its size, and needs no adder. The result
    # is the distance from half a cell less than is wanted, rounded down.
    distance = [build.xor(bit, negative) for bit in difference]
    table = [_penalty_at(n) for n in range(1 << bits)]
    order = range(bits - 1, -1, -1)
    return build.circuit(
        [
            build.function([n >> bit & 1 for n in table], distance, order)
            for bit in range(PENALTY_BITS)
        ]
    )


def _penalty_at(distance: int) -> int:
    """Return 0, 1, 3, 6, 9, 12...: Huber's loss, as far as a penalty's bits go.

    Near the goal it is a triangle number, which is (distance + 1/2) squared but for a constant and
    a factor. Further off it grows by 3 a cell.
    """
    triangle = distance * (distance + 1) // 2
    return min(triangle if distance <= 3 else 3 * (distance - 1), (1 << PENALTY_BITS) - 1)


@cache
def tally_circuit(bits: int) -> Circuit:
    """Return the circuit for sum + new - old, where the two penalties have so many bits."""
    build = CircuitBuilder()
    total, new, old = _inputs(build, SUM_BITS, bits, bits)
    change = _minus(build, new, old, bits + 1)
    change += change[-1:] * (SUM_BITS - len(change))
    return build.circuit(build.total([total, change], (1 << SUM_BITS) - 1))


@cache
def adding_circuit(bits: int) -> Circuit:
    """Return the circuit that adds two numbers of so many bits, and drops the last carry."""
    build = CircuitBuilder()
    return build.circuit(build.total(_inputs(build, bits, bits), (1 << bits) - 1))
