"""The cases on which a user's network or CGP is checked: how they are made, drawn and shrunk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from random import Random
from typing import Any

from attrs import evolve, field, frozen

from cgp.network.blueprint import Blueprint
from cgp.network.composites.assembly import Assembly
from cgp.network.composites.flat import FlatNetwork, flatten
from cgp.network.composites.paths import PartPath, states_by_path, with_part_in_state
from cgp.network.network import NetworkBlock
from cgp.network.procedure import CGP, Address, State
from cgp.network.wiring import Wiring
from cgp.support.errors import CGPError, LimitError

MAX_NODES = 20_000

_MARGIN = 3  # how many wires deep a piece of an infinite network goes, round its first states
_MOST_STAND_INS = 3
_USUAL_PORTS = (1, 2, 2, 3, 4, 8, 8)


@frozen
class Case:
    """A finite network, its first states, and one way to run it.

    Attributes:
        states: By address or path. The others start in their initial states.
        settings: For `open_network`.
        kills: Whether the server and the supervisors are killed between ticks.
    """

    procedures: Mapping[Address, CGP]
    wiring: Mapping[Address, list[Address]]
    states: Mapping[Address, State]
    ticks: int
    shared: object = None
    settings: Mapping[str, Any] = field(factory=dict)
    kills: bool = False

    @property
    def flat(self) -> FlatNetwork:
        """The same network, of its innermost parts."""
        return flatten(self.procedures, self.wiring)

    def whole_states(self) -> dict[Address, State]:
        """Return the first state of every address, with those that are given by path folded in."""
        whole = {at: self.states.get(at, each.initial) for at, each in self.procedures.items()}
        for path, state in self.states.items():
            if path not in whole:
                top, *names = path
                whole[top] = with_part_in_state(self.procedures[top], whole[top], top, names, state)
        return whole


def innermost_states(
    procedures: Mapping[Address, CGP], states: Mapping[Address, State]
) -> dict[Address, State]:
    """Return every innermost part's state by its path, for states by address."""
    return {
        path: state
        for at, procedure in procedures.items()
        for path, state in states_by_path(procedure, states.get(at, procedure.initial), at)
    }


def flat_states(
    procedures: Mapping[Address, CGP], states: Mapping[Address, State]
) -> dict[Address, State]:
    """Return the states at the addresses that `flatten` gives, which leaves squares whole."""
    flat: dict[Address, State] = {}
    for at, procedure in procedures.items():
        if isinstance(procedure, Assembly):
            parts = {PartPath.within(at, part.name): part.procedure for part in procedure.parts}
            flat |= flat_states(parts, dict(zip(parts, states[at], strict=True)))
        else:
            flat[at] = states[at]
    return flat


def case_of(block: NetworkBlock, ticks: int) -> Case:
    """Return a user's own network as a case; of an infinite one, the piece round its first states.

    Raises:
        LimitError: It has more than `MAX_NODES` addresses.
    """
    given_at = Blueprint(block.procedure, block.wiring).given_at
    if isinstance(block.wiring, Wiring):
        tops = [at[0] if isinstance(at, PartPath) else at for at in block.states]
        wiring, blanks = _as_graph(block.wiring, tops)
    else:
        wiring, blanks = {at: list(heard) for at, heard in block.wiring.items()}, []
    if len(wiring) > MAX_NODES:
        raise LimitError(f"A network to verify has at most {MAX_NODES:,} nodes. Try a smaller one.")
    procedures = {at: given_at(at) for at in wiring}
    for at, port in blanks:  # a port that nothing is wired to hears a constant
        constant = CGP(lambda state, *_: state, initial=procedures[at].blank(port), timeless=True)
        name = f"blank {port} of {at}"
        procedures[name], wiring[name], wiring[at][port] = constant, [], name
    settings = {"seed": block.settings.get("seed", 0)}
    return Case(procedures, wiring, block.states, ticks, block.shared, settings)


def _as_graph(
    wiring: Wiring, first: Iterable[Address]
) -> tuple[dict[Address, list[Address]], list[tuple[Address, int]]]:
    """What each address hears, and the ports that hear nothing."""
    addresses = dict.fromkeys(wiring.addresses())
    if not addresses:
        addresses = dict.fromkeys(first)
        for _ in range(_MARGIN):
            addresses |= {to: None for at in addresses for to, _ in wiring.listeners(at)}
    speakers = {(to, port): at for at in addresses for to, port in wiring.listeners(at)}
    ports = [(at, port) for at in addresses for port in range(wiring.ports(at))]
    hears: dict[Address, list[Address]] = {at: [] for at in addresses}
    for at, port in ports:
        hears[at].append(speakers.get((at, port)))
    return hears, [each for each in ports if each not in speakers]


def drawn_graph(procedure: CGP, ticks: int, chance: Random) -> Case:
    """Return a case that has one CGP at each address of a small graph, wired at random."""
    addresses = [(n, 0) for n in range(chance.randint(1, 9))]  # a grid CGP may read its (x, y)
    outputs = list(procedure.output_sources) if isinstance(procedure, Assembly) else [None]
    speakers = [at if name is None else (at, name) for at in addresses for name in outputs]
    ports = chance.choice(_USUAL_PORTS) if procedure.ports is None else procedure.ports
    if ports and not speakers:
        raise CGPError("A composite with inputs and no outputs cannot be wired to itself.")
    wiring = {at: [chance.choice(speakers) for _ in range(ports)] for at in addresses}
    return Case(dict.fromkeys(addresses, procedure), wiring, {}, ticks)


class StatePool:
    """The states that each innermost CGP is known to have, from which new starts are drawn."""

    def __init__(self, offered: Iterable[State] | None) -> None:
        self._offered = None if offered is None else list(offered)
        self._seen: dict[CGP, dict[State, None]] = defaultdict(dict)

    @property
    def has_variety(self) -> bool:
        """Whether any CGP has been seen in more than one state."""
        return any(len(states) > 1 for states in self._seen.values())

    def note(self, procedure: CGP, state: State) -> None:
        """Take note of a state that a CGP has been in."""
        self._seen[procedure][state] = None

    def draw(self, procedure: CGP, chance: Random) -> State:
        """Return a state for a CGP. Unless some were offered, a number may also be 0 or 1."""
        others = self._offered
        if others is None:
            kind = type(procedure.initial)
            others = [kind(0), kind(1)] if kind in (bool, int, float) else []
        return chance.choice(
            list({procedure.initial: None, **self._seen[procedure], **dict.fromkeys(others)})
        )


def simpler(case: Case) -> Iterator[Case]:
    """Yield cases that are each a little simpler than this, the boldest first."""
    if case.kills:
        yield evolve(case, kills=False)
    for name in case.settings.keys() - {"seed"}:
        yield evolve(case, settings={key: v for key, v in case.settings.items() if key != name})
    addresses = list(case.wiring)
    size = len(addresses) // 2
    while size:
        for start in range(0, len(addresses), size):
            dropped = set(addresses[start : start + size])
            yield _without(case, dropped, None)
            for stand_in in [at for at in addresses if at not in dropped][:_MOST_STAND_INS]:
                yield _without(case, dropped, stand_in)
        size //= 2
    for place in case.states:
        yield evolve(case, states={at: state for at, state in case.states.items() if at != place})


def _without(case: Case, dropped: set[Address], stand_in: Address | None) -> Case:
    """The case less some addresses. What heard one of them now hears `stand_in`, or else itself."""

    def is_dropped(place: Address) -> bool:  # an address, or a path or an output within one
        if place in case.wiring:
            return place in dropped
        return (place.split(".", 1) if isinstance(place, str) else place)[0] in dropped

    wiring = {
        at: [(at if stand_in is None else stand_in) if is_dropped(each) else each for each in heard]
        for at, heard in case.wiring.items()
        if at not in dropped
    }
    states = {place: state for place, state in case.states.items() if not is_dropped(place)}
    return evolve(
        case, procedures={at: case.procedures[at] for at in wiring}, wiring=wiring, states=states
    )
