"""Who listens to whom."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Self

from attrs import frozen

from cgp.network.procedure import Address
from cgp.support.errors import CGPError, check_type, whole_number

# Port i of a grid CGP hears the neighbour at MOORE[i]. y grows downward.
MOORE = (
    (-1, -1), (0, -1), (1, -1),
    (-1,  0),          (1,  0),
    (-1,  1), (0,  1), (1,  1),
)  # fmt: skip


class WiringError(CGPError):
    """The procedures do not fit the wiring. Restarting a task would not help."""


@frozen
class Wiring:
    """Who listens to whom. It may be infinite, and may have duplicates and self-links.

    Attributes:
        listeners: address -> the (listener, port) pairs that hear it.
        ports: address -> how many inputs it has.
        addresses: () -> every address, or none if they cannot be listed. Procedures that are not
            quiescent need this, since they have a task everywhere.
    """

    listeners: Callable[[Address], Iterable[tuple[Address, int]]]
    ports: Callable[[Address], int]
    addresses: Callable[[], Iterable[Address]] = tuple

    @classmethod
    def graph(cls, sources: Mapping[Address, Sequence[Address]]) -> Self:
        """Return a fixed graph: `sources[address][port]` is the address that it hears on that port.

        Raises:
            CGPError: An address listens to one that is not a key of `sources`.
        """
        heard_by: dict[Address, list[tuple[Address, int]]] = {address: [] for address in sources}
        for address, its_sources in sources.items():
            check_type(its_sources, Collection, f"What {address!r} hears is a list of addresses")
        ports = {address: len(its_sources) for address, its_sources in sources.items()}
        for address, its_sources in sources.items():
            # A set's own order differs from one process to the next, and the ports must not.
            in_order = (
                sorted(its_sources, key=repr)
                if isinstance(its_sources, set | frozenset)
                else its_sources
            )
            for port, source in enumerate(in_order):
                if source not in heard_by:
                    raise CGPError(f"{address!r} listens to {source!r}, which is not in the graph.")
                heard_by[source].append((address, port))

        def ports_of(address: Address) -> int:
            if address not in ports:
                raise CGPError(f"{address!r} is not in the graph.")
            return ports[address]

        return cls(heard_by.__getitem__, ports_of, ports.keys)

    @classmethod
    def plane(cls) -> Self:
        """Return the infinite grid of (x, y) addresses. Each has eight ports, as in `MOORE`."""
        return cls(
            lambda cell: [((cell[0] - x, cell[1] - y), port) for port, (x, y) in enumerate(MOORE)],
            lambda _: len(MOORE),
        )

    @classmethod
    def torus(cls, width: int, height: int) -> Self:
        """Return a grid of (x, y) addresses from (0, 0), with opposite edges joined.

        Each address has eight ports, in the order of `MOORE`.

        Raises:
            CGPError: A side is not a whole number from 1 up.
        """
        width, height = whole_number(width, "A width", 1), whole_number(height, "A height", 1)
        return cls.graph(
            {
                (x, y): [((x + dx) % width, (y + dy) % height) for dx, dy in MOORE]
                for y in range(height)
                for x in range(width)
            }
        )
