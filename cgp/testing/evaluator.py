"""The plain synchronous evaluator of a network, which also checks what each CGP promises.

It has no tasks, no messages and no sleeping: in each tick, every transition is called on its
speakers' present words. So it gives the right result even for a CGP whose flags are false, and it
can test those flags at every call.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cgp.network.composites.flat import FlatNetwork
from cgp.network.composites.paths import PartPath
from cgp.network.composites.structure import Composite, FromOutside
from cgp.network.procedure import CGP, Address, Clock, Context, State, Word
from cgp.network.values import immutable


class BrokenPromise(Exception):
    """A CGP is not as it says. `kind` is "impure", "timeless", "quiescent", "wake" or "outputs"."""

    def __init__(self, kind: str, explanation: str) -> None:
        super().__init__(explanation)
        self.kind = kind


class _Call(NamedTuple):
    """One transition. `path` names the part, whose context may have a grid's address instead."""

    path: Address
    procedure: CGP
    state: State
    inputs: tuple[Word, ...]
    context: Context


def next_states(
    network: FlatNetwork, states: Mapping[Address, State], clock: Clock
) -> dict[Address, State]:
    """Return the state of every address after one more tick.

    Raises:
        BrokenPromise: A CGP's transition is impure, or one of its flags is false.
    """
    procedures, after = network.procedures, {}
    for address, speakers in network.wiring.items():
        inputs = tuple(
            _word(each, procedures[each], states[each], port) for port, each in enumerate(speakers)
        )
        context = Context(address, clock)
        after[address] = _result(
            _Call(address, procedures[address], states[address], inputs, context)
        )
    return after


def _word(address: Address, procedure: CGP, state: State, port: int) -> Word:
    word = procedure.word(state, port)
    if procedure.word(state, port) != word:
        raise BrokenPromise(
            "impure",
            f"The output of {address!r} is impure: in the state {state!r}, two calls gave"
            " different words.",
        )
    if procedure.outputs and (other := procedure.outputs(state)[port]) != word:
        raise BrokenPromise(
            "outputs",
            f"In the state {state!r}, {address!r} says {word!r} to port {port} by its `output`,"
            f" but {other!r} by its `outputs`.",
        )
    return word


def _result(call: _Call) -> State:
    path, procedure, state, inputs, context = call
    if isinstance(procedure, Composite):  # not through its transition, which may remember
        return procedure.join([_result(each) for each in _calls_of_parts(call, procedure)])
    result = immutable(procedure.transition(state, inputs, context), "A state")
    what = f"from the state {state!r} and the inputs {inputs!r}"
    if (again := procedure.transition(state, inputs, context)) != result:
        raise BrokenPromise(
            "impure",
            f"The transition of {path!r} is impure: {what} it gave {result!r}, and then {again!r}.",
        )
    if procedure.timeless:
        for other in _other_contexts(context):
            if (elsewhere := _attempt(procedure, state, inputs, other)) != result:
                raise BrokenPromise(
                    "timeless",
                    f"{path!r} is not timeless: {what} it gave {result!r} at tick {context.tick},"
                    f" but {elsewhere!r} in another context.",
                )
    if procedure.wake and result != state and not procedure.wake(state, inputs):
        raise BrokenPromise(
            "wake", f"The `wake` of {path!r} is false {what}, but its transition gives {result!r}."
        )
    if procedure.quiescent:
        blanks = tuple(procedure.blanks(len(inputs)))
        if (
            from_rest := procedure.transition(procedure.initial, blanks, context)
        ) != procedure.initial:
            raise BrokenPromise(
                "quiescent",
                f"{path!r} is not quiescent: from its initial state {procedure.initial!r} and the"
                f" blank inputs {blanks!r}, it gave {from_rest!r} at tick {context.tick}.",
            )
    return result


def _other_contexts(context: Context) -> Sequence[Context]:
    """The next tick, with other random numbers; and the context of a composite that remembers."""
    later = Clock(context.tick + 1, context.clock.seed + 1, context.shared)
    return Context(context.address, later), Context((0, 0), Clock())


def _attempt(procedure: CGP, state: State, inputs: tuple[Word, ...], context: Context) -> object:
    try:
        return procedure.transition(state, inputs, context)
    except Exception as error:  # as when it reads `shared`, which that context lacks
        return error


def _calls_of_parts(call: _Call, composite: Composite) -> list[_Call]:
    states, calls = composite.split(call.state), []
    for place, part in enumerate(composite.parts):
        inputs = tuple(
            source.pick(call.inputs[source.port])
            if isinstance(source, FromOutside)
            else source.voice(states[source.speaker])
            for source in part.sources
        )
        context = Context(composite.part_address(call.context.address, place), call.context.clock)
        path = PartPath.within(call.path, part.name)
        calls.append(_Call(path, part.procedure, states[place], inputs, context))
    return calls
