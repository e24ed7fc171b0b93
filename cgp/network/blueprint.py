"""A user's description of a network, checked and made ready for a server.

The server relies on one thing: *an address with no task says only what its listeners already
assume*. A mailbox starts out holding its owner's blanks. So an address may go without a task only
if it is quiescent, and if what it says at rest is the blank of each of its listeners. With one
procedure throughout, the second follows from the first. With several it need not: a constant 5
may be wired to a node whose blank is 0. Such a speaker is *restless*, and is given a task from
the start, with which it introduces itself.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from inspect import signature

from attrs import evolve

from cgp.network.procedure import CGP, Address, Context, State, Word
from cgp.network.values import immutable
from cgp.network.wiring import Wiring, WiringError
from cgp.support.errors import CGPError, check_type
from cgp.support.interrupts import interruptible

Procedures = CGP | Mapping[Address, CGP] | Callable[[Address], CGP]

_REMEMBERED = 4096  # an infinite wiring has no end of addresses, and may have as many procedures


class Blueprint:
    """Which procedure runs at each address, and which addresses always need a task."""

    def __init__(self, procedures: Procedures, wiring: Wiring) -> None:
        if callable(procedures):
            try:
                signature(procedures).bind("an address")
            except TypeError:
                raise CGPError(
                    "Make a procedure of a transition with cgp.CGP(transition)."
                ) from None
        self.wiring = wiring
        self._procedures = procedures
        self._restless: set[Address] = set()
        self._is_listed = False
        self._guarded = lru_cache(_REMEMBERED)(_guarded)
        self._can_rest = lru_cache(_REMEMBERED)(self._can_rest_at)

    def first_states(self, given: Mapping[Address, State]) -> dict[Address, State]:
        """The given states, and the initial state of each other address that needs a task."""
        listed = list(self.wiring.addresses())
        if not listed and isinstance(self._procedures, Mapping):
            listed = list(self._procedures)
        self._is_listed = bool(listed)
        states = {at: self._given_at(at).initial for at in listed if not self._can_rest(at)}
        self._restless.update(states)
        return states | self.admit(given, tick=0)

    def admit(self, states: Mapping[Address, State], tick: int) -> dict[Address, State]:
        """Check states that a user sets, and return all that the server has to assign.

        A wiring that does not list its addresses cannot tell us which are restless. So there,
        the user names them by giving them states, before the first tick.
        """
        check_type(states, Mapping, "The states are a mapping from addresses")
        for address, state in states.items():
            try:
                immutable(state, "A state")
            except CGPError as error:
                raise CGPError(f"At {address!r}: {error}") from None
        if self._is_listed or tick:
            return dict(states)
        self._restless.update(at for at in states if not self._can_rest(at))
        # Those that speak to an odd procedure are restless because of it, and need not be named.
        neighbours = {
            near: self._given_at(near).initial
            for at in states
            for near in self._vicinity(at)
            if near not in self._restless
            and self._given_at(near).quiescent
            and not self._can_rest(near)
        }
        self._restless.update(neighbours)
        return neighbours | dict(states)

    def procedure_at(self, address: Address) -> CGP:
        """What the server is to run at an address.

        Raises:
            WiringError: An address has needed a task from the start, and nobody had named it.
        """
        if not self._is_listed:
            for near in self._vicinity(address):
                if not (near in self._restless or self._can_rest(near)):
                    raise WiringError(_unlisted(near, self._given_at(near)))
        return self._guarded(self._given_at(address), address in self._restless)

    def without_resting(self, states: dict[Address, State]) -> dict[Address, State]:
        """Leave out the quiescent states, whether or not their addresses have tasks."""
        if isinstance(self._procedures, CGP):
            return states
        return {at: state for at, state in states.items() if not self._given_at(at).rests_in(state)}

    def _given_at(self, address: Address) -> CGP:
        procedures = self._procedures
        if isinstance(procedures, CGP):
            return procedures
        found = procedures(address) if callable(procedures) else procedures.get(address)
        if not isinstance(found, CGP):
            raise WiringError(f"The procedure at {address!r} is a CGP, not {found!r}.")
        return found

    def _can_rest_at(self, address: Address) -> bool:
        own = self._given_at(address)
        if isinstance(self._procedures, CGP) or not own.quiescent:
            return own.quiescent
        return all(
            own.blank(port) == self._given_at(listener).blank(port)
            for listener, port in self.wiring.listeners(address)
        )

    def _vicinity(self, address: Address) -> Iterator[Address]:
        """An address and, among mixed procedures, its listeners: on a grid, it hears those too."""
        yield address
        if not isinstance(self._procedures, CGP):
            yield from (listener for listener, _ in self.wiring.listeners(address))


def _unlisted(address: Address, procedure: CGP) -> str:
    why = "does not say its listeners' blank at rest" if procedure.quiescent else "is not quiescent"
    return (
        f"The procedure at {address!r} {why}, so it needs a task from the first tick; but the"
        " wiring does not list its addresses. Give that address a first state, or use a finite"
        " wiring. On an infinite one, all the others need quiescent=True and the same blank."
    )


def _guarded(procedure: CGP, restless: bool) -> CGP:
    """The same procedure, with a check on each state and each word that it makes."""
    own_transition, own_output, own_outputs = (
        procedure.transition,
        procedure.output,
        procedure.outputs,
    )

    def transition(state: State, inputs: tuple[Word, ...], context: Context) -> State:
        return immutable(own_transition(state, inputs, context), "A state")

    @interruptible
    def output(state: State, port: int) -> Word:
        return immutable(procedure.word(state, port), "A word")

    @interruptible
    def outputs(state: State) -> tuple[Word, ...]:
        assert own_outputs
        return immutable(tuple(own_outputs(state)), "A word")

    @interruptible
    def wake(state: State, inputs: Sequence[Word]) -> bool:
        assert procedure.wake
        due = procedure.wake(state, tuple(inputs))  # a copy, since `inputs` is the mailbox itself
        if due is None:
            raise CGPError("`wake` returned None. It returns True or False.")
        return due

    return evolve(
        procedure,
        transition=transition,
        output=output if own_output or own_outputs else None,
        outputs=outputs if own_outputs else None,
        wake=wake if procedure.wake else None,
        quiescent=procedure.quiescent and not restless,
    )
