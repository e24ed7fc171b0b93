"""Who listens to whom."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self

from attrs import field, frozen

from cgp.network.graph import Graph, Source, as_hears, sources_in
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
        as_graph: The graph behind those functions, if it is a finite one. Only then can a network
            be rewired.
    """

    listeners: Callable[[Address], Iterable[tuple[Address, int]]]
    ports: Callable[[Address], int]
    addresses: Callable[[], Iterable[Address]] = tuple
    as_graph: Graph | None = field(default=None, repr=False)

    @classmethod
    def graph(cls, sources: Mapping[Address, Sequence[Address]]) -> Self:
        """Return a fixed graph: `sources[address][port]` is the address that it hears on that port.

        A networkx graph will do too.

        Raises:
            CGPError: An address listens to one that is not a key of `sources`.
        """
        hears = as_hears(sources)
        check_type(hears, Mapping, "A graph says what each address hears")
        assert isinstance(hears, Mapping)
        resolved = {}
        for address, heard in hears.items():
            speakers = sources_in(heard, f"What {address!r} hears is a list of addresses")
            for speaker in speakers:
                if speaker not in hears:
                    raise CGPError(
                        f"{address!r} listens to {speaker!r}, which is not in the graph."
                    )
            resolved[address] = list(map(Source, speakers))
        return cls.of_graph(Graph(resolved))

    @classmethod
    def of_graph(cls, graph: Graph) -> Self:
        """Return the wiring that follows a `Graph`, as that changes."""
        return cls(graph.listeners, graph.ports, graph.addresses, graph)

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
