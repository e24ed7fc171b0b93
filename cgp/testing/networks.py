"""Checks a user's network or CGP against the plain evaluator, however it is run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from random import Random
from typing import NamedTuple

from attrs import evolve

from cgp.network.composites.paths import PartPath
from cgp.network.composites.structure import Composite
from cgp.network.loading import network_from
from cgp.network.monitor import SERVER
from cgp.network.network import Network, NetworkBlock, open_network
from cgp.network.procedure import CGP, Address, Clock, State
from cgp.support.errors import CGPError, TaskError, check_callable, whole_number
from cgp.support.held_open import HeldOpen
from cgp.support.stepping import Progress
from cgp.testing.evaluator import BrokenPromise, next_states
from cgp.testing.network_cases import (
    Case,
    StatePool,
    case_of,
    drawn_graph,
    flat_states,
    innermost_states,
    simpler,
)

TICKS = 12
EXAMPLES = 30

_PROTOCOLS: list[dict[str, object]] = [{}, {"protocol": "article"}, {"lead": 2}]
_SHRINK_ATTEMPTS = 300


class _Failure(NamedTuple):
    case: Case  # cut short at the tick that shows it
    kind: str
    explanation: str


class _CannotEvaluate(Exception):
    """The user's own code has raised this error's `__cause__`, with no tasks involved."""


class NetworkDisagreement(AssertionError):
    """A CGP has broken a promise, or its tasks gave other states than the plain evaluator.

    Attributes:
        kind: "impure", "timeless", "quiescent", "wake" or "outputs" for a broken promise; or
            "result" if only the states show that something is wrong.
        wiring: The smallest network found that shows it.
        states: Its first states.
        ticks: How many ticks it takes to show.
        settings: For a wrong result, those of `open_network` under which it came.
    """

    def __init__(self, failure: _Failure) -> None:
        case, self.kind, explanation = failure
        self.wiring, self.states = dict(case.wiring), dict(case.states)
        self.ticks, self.settings = case.ticks, dict(case.settings)
        lines = [
            f"wiring    {self.wiring!r}",
            f"states    {self.states!r}",
            f"ticks     {self.ticks}",
        ]
        if self.kind == "result":
            lines.append(f"settings  {self.settings!r}{', with kills' if case.kills else ''}")
        super().__init__("\n  ".join([f"{explanation}\n\nThe smallest case found:", *lines]))


def assert_network_agrees(
    subject: CGP | NetworkBlock | Callable[[], NetworkBlock],
    ticks: int = TICKS,
    *,
    states: Iterable[State] | None = None,
    examples: int = EXAMPLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> None:
    """Raise a shrunk `NetworkDisagreement` unless tasks give what the plain evaluator gives.

    Each start is run under all three protocols, in drawn orders, with kills and with faulty links,
    and with its composites closed and open. Every call of a transition is also checked for purity,
    and against the flags `timeless`, `quiescent` and `wake`.

    Args:
        subject: A CGP, which is put on drawn graphs. Or `open_network(...)`, or a function that
            returns that, which is run from its own first states and then from drawn ones.
        ticks: How far to follow each start.
        states: States to draw from, for the innermost parts, besides those that they are seen to
            reach. By default, 0 and 1 for a part whose initial state is a number.
        examples: How many starts to try. One on which the CGP itself raises is passed over.
        seed: The same seed draws the same starts.
        progress: Called with the number of starts tried.

    Raises:
        CGPError: The network raises an exception from its own first states; or no drawn start
            could be run; or nothing ever changed, so that nothing was checked.
    """
    ticks, examples = (
        whole_number(ticks, "The number of ticks", 1),
        whole_number(examples, "The number of examples", 1),
    )
    check_callable(progress, "progress")
    chance, pool = Random(whole_number(seed, "The seed")), StatePool(states)
    own = None if isinstance(subject, CGP) else case_of(network_from(subject, "The subject"), ticks)
    passed_over = []
    for number in range(examples):
        is_own_start = own is not None and number == 0
        case = own or drawn_graph(subject, ticks, chance)  # type: ignore[arg-type]
        if not is_own_start:
            case = _with_drawn_states(case, pool, chance)
        try:
            expected = _evaluated(case, pool)
        except _CannotEvaluate as error:
            passed_over.append(error.__cause__)
            if is_own_start:
                raise CGPError(f"The network fails by itself: {error}") from error.__cause__
            continue
        failure = expected if isinstance(expected, _Failure) else None
        for way in _ways_to_run(case, chance, all_of_them=is_own_start):
            if not isinstance(expected, _Failure):
                failure = failure or _compared(way, expected)
        if failure:
            raise NetworkDisagreement(_shrunk(failure))
        if progress:
            progress(number + 1)
    if len(passed_over) == examples:
        raise CGPError(
            f"The CGP raised an exception on every drawn start, such as {passed_over[0]!r}. Give it"
            " `ports`, say which states to start from, or verify a network of it."
        )
    if not pool.has_variety:
        raise CGPError("No state but the initial one was met. Say which states to start from.")


def _innermost(address: Address, procedure: CGP) -> Iterator[tuple[Address, CGP]]:
    if not isinstance(procedure, Composite):
        yield address, procedure
        return
    for part in procedure.parts:
        yield from _innermost(PartPath.within(address, part.name), part.procedure)


def _leaves_of(case: Case) -> dict[Address, CGP]:
    return {
        path: leaf for at, each in case.procedures.items() for path, leaf in _innermost(at, each)
    }


def _with_drawn_states(case: Case, pool: StatePool, chance: Random) -> Case:
    share = chance.choice([0.2, 0.5, 1])
    leaves = _leaves_of(case).items()
    drawn = {path: pool.draw(leaf, chance) for path, leaf in leaves if chance.random() < share}
    return evolve(case, states={**case.states, **drawn})


def _ways_to_run(case: Case, chance: Random, all_of_them: bool) -> Iterator[Case]:
    """Each protocol, with or without faults, and closed or open: all of those, or a drawn third."""
    has_composites = any(isinstance(each, Composite) for each in case.procedures.values())
    variants = list(product([False, True], [False, True] if has_composites else [False]))
    for protocol in _PROTOCOLS:
        for has_faults, nested in variants if all_of_them else [chance.choice(variants)]:
            settings = {**case.settings, **protocol, **({"nested": True} if nested else {})}
            if has_faults:
                settings |= {"order": chance.randrange(1000), "chaos": 0.2}
                settings |= {"lateness": 0.1, "duplication": 0.1}
                settings |= {"loss": 0.1} if protocol else {}  # the default cannot survive it
            yield evolve(case, settings=settings, kills=has_faults)


def _evaluated(case: Case, pool: StatePool | None) -> list[dict[Address, State]] | _Failure:
    """The innermost states after each tick, by the plain evaluator; or a broken promise."""
    history, leaves = [], _leaves_of(case)
    try:
        flat, states = case.flat, flat_states(case.procedures, case.whole_states())
        first = innermost_states(flat.procedures, states)
        for tick in range(case.ticks):
            states = next_states(
                flat, states, Clock(tick, case.settings.get("seed", 0), case.shared)
            )
            history.append(innermost_states(flat.procedures, states))
    except BrokenPromise as broken:
        return _Failure(evolve(case, ticks=len(history) + 1), broken.kind, str(broken))
    except Exception as error:
        raise _CannotEvaluate(f"{type(error).__name__}: {error}") from error
    for reached in [first, *history] if pool else []:
        for path, state in reached.items():
            pool.note(leaves[path], state)  # type: ignore[union-attr]
    return history


def _compared(case: Case, expected: list[dict[Address, State]]) -> _Failure | None:
    """Run the case as tasks, and return the first tick at which it differs, if it does."""

    async def follow(network: Network) -> _Failure | None:
        chance = Random(case.settings.get("order"))
        for tick, wanted in enumerate(expected, 1):
            try:
                if case.kills and chance.random() < 0.3:
                    supervisors = [
                        each.address for each in await network.tasks(parts=True) if each.is_open
                    ]
                    await network.kill(chance.choice([SERVER, *supervisors]))
                await network.step()
                difference = _difference(
                    wanted, innermost_states(case.procedures, await network.snapshot())
                )
            except TaskError as error:
                difference = str(error)
            if difference:
                said = f"The tasks disagree with the plain evaluator at tick {tick}: {difference}"
                return _Failure(evolve(case, ticks=tick), "result", said)
        return None

    block = open_network(
        case.procedures, case.wiring, case.whole_states(), shared=case.shared, **case.settings
    )
    held = HeldOpen(block)
    try:
        return held.call(follow)
    finally:
        held.close()


def _difference(wanted: Mapping[Address, State], got: Mapping[Address, State]) -> str | None:
    for path, state in wanted.items():
        if got[path] != state:
            return (
                f"{path!r} is in the state {got[path]!r}, not {state!r}. A transition may be"
                " reading or changing something outside its arguments."
            )
    return None


def _simpler_or_later(case: Case) -> Iterator[Case]:
    """The case begun just before the tick that fails, and then the simpler ones."""
    if case.ticks > 1:
        with suppress(_CannotEvaluate):
            history = _evaluated(evolve(case, ticks=case.ticks - 1), None)
            if not isinstance(history, _Failure):
                yield evolve(case, states=history[-1], ticks=1)
    yield from simpler(case)


def _shrunk(failure: _Failure) -> _Failure:
    """Take any simpler case that fails in the same way, until there is none."""
    candidates = _simpler_or_later(failure.case)
    for _ in range(_SHRINK_ATTEMPTS):
        if (case := next(candidates, None)) is None:
            break
        try:
            found = _evaluated(case, None)
        except _CannotEvaluate:
            continue
        if not isinstance(found, _Failure):
            if failure.kind != "result" or not (wrong := _compared(case, found)):
                continue
            found = wrong
        if found.kind == failure.kind:
            failure, candidates = found, _simpler_or_later(found.case)
    return failure
