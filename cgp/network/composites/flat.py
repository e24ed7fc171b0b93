"""`flatten`: a network of composites, as the network of their innermost parts."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from cgp.network.composites.assembly import Assembly, check_ports, resolve
from cgp.network.composites.paths import PartPath
from cgp.network.composites.structure import FromOutside
from cgp.network.graph import Source, sources_in
from cgp.network.procedure import CGP, Address
from cgp.support.errors import check_type


class FlatNetwork(NamedTuple):
    """The first two arguments of `open_network`: `open_network(*flatten(...))` runs it."""

    procedures: dict[Address, CGP]
    wiring: dict[Address, list[Address]]


def flatten(
    procedure: CGP | Mapping[Address, CGP] | Callable[[Address], CGP],
    wiring: Mapping[Address, Sequence[Address]],
) -> FlatNetwork:
    """Replace each CGP that `composite` made by its parts, whose addresses are their paths.

    The arguments are as for `open_network`. The flat network gives the same states at every tick.
    A square from `compose` stays whole, since its neighbours speak to it in strips.

    Raises:
        CGPError: An address has no CGP, a wire leads nowhere, or a number of inputs is wrong.
    """
    check_type(wiring, Mapping, "The wiring says what each address hears")
    procedures: dict[Address, CGP] = {}
    for address in wiring:
        if isinstance(procedure, CGP):
            procedures[address] = procedure
        else:
            found = procedure(address) if callable(procedure) else procedure.get(address)
            check_type(found, CGP, f"The procedure at {address!r} is a CGP")
            assert found
            procedures[address] = found
    flat = FlatNetwork({}, {})
    for address, its_procedure in procedures.items():
        heard = sources_in(wiring[address], f"What {address!r} hears is a list of addresses")
        check_ports(its_procedure, len(heard), repr(address))
        sources = [resolve(each, procedures.get, repr(address)) for each in heard]
        speakers = [_innermost(at, procedures[at], output) for at, output in sources]
        _add(flat, address, its_procedure, speakers)
    return flat


def _innermost(address: Address, procedure: CGP, output: Hashable) -> Address:
    """The path of the part that an output leads back to."""
    while isinstance(procedure, Assembly):
        source: Source = procedure.output_sources[output]
        part = procedure.parts[source.speaker]
        address, procedure, output = (
            PartPath.within(address, part.name),
            part.procedure,
            source.output,
        )
    return address


def _add(flat: FlatNetwork, address: Address, procedure: CGP, speakers: list[Address]) -> None:
    if not isinstance(procedure, Assembly):
        flat.procedures[address], flat.wiring[address] = procedure, speakers
        return
    parts = procedure.parts
    paths = [PartPath.within(address, part.name) for part in parts]
    for path, part in zip(paths, parts, strict=True):
        heard = [
            speakers[source.port]
            if isinstance(source, FromOutside)
            else _innermost(paths[source.speaker], parts[source.speaker].procedure, source.output)
            for source in part.sources
        ]
        _add(flat, path, part.procedure, heard)
