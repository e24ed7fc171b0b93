"""Wraps a user's procedure in checks. The engines' own procedures need none, and pay for none."""

from collections.abc import Sequence

from attrs import evolve

from cgp.network.composites.structure import Composite
from cgp.network.procedure import CGP, Context, State, Word
from cgp.network.values import immutable
from cgp.support.errors import CGPError
from cgp.support.interrupts import interruptible


def guarded(procedure: CGP, restless: bool = False) -> CGP:
    """Return the same procedure, with a check on each state and each word that it makes.

    Args:
        restless: Drop its claim to be quiescent, so that it always has a task.
    """
    own_transition, own_outputs = procedure.transition, procedure.outputs

    def transition(state: State, inputs: tuple[Word, ...], context: Context) -> State:
        decision = own_transition(state, inputs, context)
        return decision if decision is state else immutable(decision, "A state")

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

    checked = evolve(
        procedure,
        transition=transition,
        output=output if procedure.output or own_outputs else None,
        outputs=outputs if own_outputs else None,
        wake=wake if procedure.wake else None,
        quiescent=procedure.quiescent and not restless,
    )
    if isinstance(checked, Composite):  # if it is opened, its parts' tasks join their own states
        own_join = checked.join
        return evolve(checked, join=lambda states: immutable(own_join(states), "A state"))
    return checked
