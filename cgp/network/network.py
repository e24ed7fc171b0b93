"""`open_network`: your own procedure on your own graph."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from inspect import signature
from typing import Any

from cgp.network.clockless import server_kind
from cgp.network.host import Host, command
from cgp.network.monitor import Event
from cgp.network.procedure import CGP, Address, State
from cgp.network.server import Server
from cgp.network.settings import Settings
from cgp.network.wiring import Wiring
from cgp.support.errors import CGPError, check_type, whole_number
from cgp.support.options import check_options, options_of
from cgp.support.pacing import collector_paused

Procedures = CGP | Mapping[Address, CGP] | Callable[[Address], CGP]


def _by_address(procedure: Procedures) -> Callable[[Address], CGP]:
    if isinstance(procedure, CGP):
        return lambda _: procedure
    if callable(procedure):
        try:
            signature(procedure).bind("an address")
        except TypeError:
            raise CGPError("Make a procedure of a transition with cgp.CGP(transition).") from None

    def procedure_at(address: Address) -> Any:
        found = procedure(address) if callable(procedure) else procedure.get(address)
        check_type(found, CGP, f"The procedure at {address!r} is a CGP")
        return found

    return procedure_at


class Network(Host):
    """A running network. Get one from `open_network`."""

    def __init__(
        self,
        procedure: Procedures,
        wiring: Wiring,
        states: Mapping[Address, State],
        shared: Any,
        settings: Settings,
    ) -> None:
        super().__init__()
        self._procedure_at = _by_address(procedure)
        self._wiring, self._states, self._shared, self._settings = wiring, states, shared, settings

    @property
    def server(self) -> Server:
        return self._server

    async def _start(self) -> None:
        procedure_at = self._procedure_at
        self._server = server_kind(self._settings.lead)(
            self.bridge.nursery,
            self.monitor,
            procedure_at,
            self._wiring,
            self._settings,
            shared=self._shared,
        )
        everywhere = ((address, procedure_at(address)) for address in self._wiring.addresses())
        restless = {address: each.initial for address, each in everywhere if not each.quiescent}
        await self._server.assign(restless | dict(self._states))

    @property
    def tick(self) -> int:
        """How many ticks have been completed."""
        return self._server.clock.tick

    @command
    async def step(self, ticks: int = 1) -> None:
        """Run so many ticks. If cancelled, the network stops at a whole one."""
        left = whole_number(ticks, "The number of ticks", 0)
        with collector_paused():
            while left:
                left -= await self.advance(left)

    @command
    async def advance(self, ticks: int) -> int:
        """One slice of a step, a few hundredths of a second; returns the ticks completed."""
        async with self._turn():
            return await self._server.advance(ticks)

    @command
    async def snapshot(self) -> dict[Address, State]:
        """The state of each address that is not quiescent, at the last whole tick."""
        return self._server.states()

    @command
    async def edit(self, states: Mapping[Address, State]) -> None:
        """Set some states, between two ticks."""
        async with self._turn():
            await self._server.assign(states)

    @command
    async def share(self, shared: Any) -> None:
        """Replace what transitions see as `context.shared`, from the next tick on."""
        async with self._turn():
            await self._server.finish_tick()
            self._server.clock.shared = shared


def open_network(
    procedure: Procedures,
    wiring: Wiring | Mapping[Address, Sequence[Address]],
    states: Mapping[Address, State] | None = None,
    *,
    shared: Any = None,
    trace: Callable[[Event], object] | None = None,
    **settings: Any,
) -> AbstractAsyncContextManager[Network]:
    """Run a procedure as a task at each address, for the length of an `async with` block.

    Args:
        procedure: One CGP for all, or a mapping or function from an address to its CGP.
        wiring: A `Wiring`, or a mapping from each address to those that it listens to.
        states: The first states. Other addresses start in their procedure's `initial` state.
        shared: What transitions see as `context.shared`.
        trace: Called with every event, from the first spawn on.
        settings: See `Settings`.
    """
    check_options(settings, options_of(Settings), "A network")
    check_type(procedure, CGP | Mapping | Callable, "The procedure is a CGP")
    check_type(wiring, Wiring | Mapping, "The wiring is a Wiring, or says what each address hears")
    check_type(states, Mapping | None, "The states are a mapping from addresses")
    wired = wiring if isinstance(wiring, Wiring) else Wiring.graph(wiring)
    return Network(procedure, wired, states or {}, shared, Settings(**settings)).running(trace)
