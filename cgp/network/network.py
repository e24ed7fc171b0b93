"""`open_network`: your own procedure on your own graph."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

from cgp.network.blueprint import Blueprint, Procedures
from cgp.network.host import Host, command
from cgp.network.monitor import Event
from cgp.network.procedure import CGP, Address, State
from cgp.network.protocols.choosing import make_server
from cgp.network.server import Plan, Server
from cgp.network.settings import Settings
from cgp.network.wiring import Wiring
from cgp.support.errors import check_type
from cgp.support.options import check_options, options_of
from cgp.support.pacing import collector_paused
from cgp.support.stepping import checked


class Network(Host):
    """A running network of your own procedures. Get one from `open_network`.

    Its commands take effect in the order in which they are given. Once the `async with` block has
    been left, every command raises `ClosedError`.
    """

    unit = "ticks"

    def __init__(
        self,
        procedure: Procedures,
        wiring: Wiring,
        states: Mapping[Address, State],
        shared: Any,
        settings: Settings,
    ) -> None:
        super().__init__()
        self._blueprint = Blueprint(procedure, wiring)
        self._states, self._shared, self._settings = states, shared, settings

    @property
    def server(self) -> Server:
        return self._server

    async def _start(self) -> None:
        blueprint = self._blueprint
        plan = Plan(blueprint.procedure_at, blueprint.wiring, self._settings, shared=self._shared)
        self._server = make_server(self.bridge.nursery, self.monitor, plan)
        await self._server.assign(self._blueprint.first_states(self._states))

    @property
    def tick(self) -> int:
        """How many ticks have been completed."""
        return self._server.clock.tick

    @command
    async def step(self, ticks: int = 1) -> None:
        """Run so many ticks.

        Other commands get their turn between its slices. If it is cancelled, it first finishes the
        tick that it is in, so the network is at a whole one and can go on.

        Raises:
            CGPError: `ticks` is not a whole number from 0 up.
            TaskError: A task failed four times in one tick. That stops the network, but its last
                whole tick can still be read.
            LimitError: It needs more than `max_tasks` tasks. That stops it too.
        """
        with collector_paused():
            await self._step(ticks)

    @command
    @checked
    async def advance(self, ticks: int) -> int:
        """Run one slice of a step, and return how many of the ticks were completed.

        A slice takes a few hundredths of a second, or one tick. It raises what `step` does.
        """
        async with self._turn():
            return await self._server.advance(ticks)

    @command
    async def snapshot(self) -> dict[Address, State]:
        """Return the states at the last whole tick, leaving out those that are quiescent."""
        return self._blueprint.without_resting(self._server.states())

    @command
    async def edit(self, states: Mapping[Address, State]) -> None:
        """Set the states of some addresses, between two ticks.

        Raises:
            CGPError: An address is not in the network, or a state can be changed in place. No state
                is changed.
        """
        async with self._turn():
            await self._server.assign(self._blueprint.admit(states, self.tick))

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

    It works under trio or asyncio. However the block is left, no task stays behind.

    Args:
        procedure: One CGP for all, or a mapping or function from an address to its CGP.
        wiring: A `Wiring`, or a mapping from each address to those that it listens to.
        states: The first states. Other addresses start in their procedure's `initial` state.
        shared: What transitions see as `context.shared`.
        trace: Called with every event, from the first spawn on.
        settings: The fields of `Settings`, such as `protocol` and `chaos`.

    Raises:
        CGPError: An argument is of the wrong kind; a setting is unknown; the wiring names an
            address that it lacks; a state can be changed in place; or the wiring is infinite,
            and its procedures would need a task everywhere.
        LimitError: It needs more than `max_tasks` tasks.
    """
    check_options(settings, options_of(Settings), "A network")
    check_type(procedure, CGP | Mapping | Callable, "The procedure is a CGP")
    check_type(wiring, Wiring | Mapping, "The wiring is a Wiring, or says what each address hears")
    check_type(states, Mapping | None, "The states are a mapping from addresses")
    wired = wiring if isinstance(wiring, Wiring) else Wiring.graph(wiring)
    return Network(procedure, wired, states or {}, shared, Settings(**settings)).running(trace)
