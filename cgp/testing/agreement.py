"""Checks an engine against `set`, by position and at every generation."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

import hypothesis
import numpy as np
from attrs import evolve, frozen
from hypothesis import strategies as st

from cgp.core.pattern import Pattern
from cgp.core.topology import Box
from cgp.engines.base import Engine
from cgp.engines.reference.sets import SetEngine
from cgp.engines.registry import EngineName, EngineSpec, engine_spec
from cgp.formats import rle
from cgp.formats.reading import as_pattern
from cgp.support.errors import CGPError, EngineError, LimitError, whole_number
from cgp.testing.strategies import patterns
from cgp.world.running import start_engine

GENERATIONS = 12
_SHRINK_ATTEMPTS = 400
_MOST_IDLE_SLICES = 2000


@frozen
class _Case:
    pattern: Pattern
    generations: int
    spec: EngineSpec


class Disagreement(AssertionError):
    """An engine gave other cells than `set`, or failed.

    Attributes:
        pattern: The smallest start found that shows it.
        generation: The first generation that is wrong.
        command: A shell command that replays it.
    """

    def __init__(self, case: _Case, difference: str) -> None:
        self.pattern = case.pattern
        self.generation = case.pattern.generation + case.generations
        text = rle.write(evolve(case.pattern, name="", author="", comments=()))
        words = ["cgp", "verify", "-", "-g", str(case.generations), "--engine"]
        words.append(_reference_to(case.spec))
        hooks = [name for name, value in case.spec.options.items() if callable(value)]
        for name, value in case.spec.options.items():
            if name not in hooks:
                words += [f"--{name.replace('_', '-')}", str(value)]
        self.command = f"printf '%s\\n' {shlex.join(text.splitlines())} | {shlex.join(words)}"
        but = f" (but for your {', '.join(hooks)})" if hooks else ""
        super().__init__(
            f"'{case.spec.name}' disagrees with 'set' at generation {self.generation}:"
            f" {difference}\n\n{text}\nReplay it{but} with:\n  {self.command}"
        )


def assert_agrees(
    engine: EngineName,
    pattern: Pattern | str | st.SearchStrategy[Pattern] | None = None,
    generations: int = GENERATIONS,
    *,
    examples: int = 100,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
    **options: Any,
) -> None:
    """Raise a shrunk `Disagreement` unless the engine gives the same cells as `set`.

    Each start is run a generation at a time, and again in one step. An engine with tasks gets
    a drawn `order` for them, unless one is given, so that a failure can be replayed exactly.

    Args:
        engine: A name, "file.py:Class", or an `Engine` class.
        pattern: One start, or a strategy. By default, `patterns()` that the engine accepts.
        generations: How far to follow each start.
        examples: How many starts to draw.
        seed: The same seed draws the same starts.
        progress: Called with the number of starts tried.
        options: The engine's, as for `open_world`.
    """
    spec = engine_spec(engine, **options, **{"seed": seed} if options.get("chaos") else {})
    generations = whole_number(generations, "The number of generations", 0)
    failures: list[tuple[_Case, str]] = []
    tried = 0

    def fails(case: _Case) -> bool:
        nonlocal tried
        tried += 1
        if progress and not failures:
            progress(tried)
        if failure := _check(case):
            failures.append(failure)
        return bool(failure)

    if pattern is None or isinstance(pattern, st.SearchStrategy):
        cases = _cases(patterns() if pattern is None else pattern, generations, spec)
        with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
            try:
                hypothesis.find(
                    cases, fails, settings=quiet_settings(examples), random=Random(seed)
                )
            except hypothesis.errors.Unsatisfiable:
                raise CGPError(f"'{spec.name}' accepted none of the patterns drawn.") from None
    else:
        start = as_pattern(pattern)
        spec.check(start)
        if spec.has_tasks:
            spec = spec.with_options(order=seed)
        fails(_Case(start, generations, spec))
    if failures:
        smallest = min(
            reversed(failures),
            key=lambda each: (not each[0].pattern.is_life, each[0].pattern.population),
        )
        raise Disagreement(*_with_fewest_cells(*smallest))


def quiet_settings(examples: int, **others: Any) -> hypothesis.settings:
    """Hypothesis's settings for a run that prints nothing, stores nothing and follows its seed."""
    return hypothesis.settings(
        max_examples=whole_number(examples, "The number of examples", 1),
        deadline=None,
        database=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        **others,
    )


def _cases(
    starts: st.SearchStrategy[Pattern], generations: int, spec: EngineSpec
) -> st.SearchStrategy[_Case]:
    def case(pattern: Pattern, order: int) -> _Case:
        ordered = spec.with_options(order=order)
        # A wide neighbourhood spreads, and so costs, as much in fewer generations.
        return _Case(
            pattern, -(-generations // pattern.rule.range), ordered if spec.has_tasks else spec
        )

    accepted = starts.filter(lambda pattern: not spec.objection(pattern))
    return st.builds(case, accepted, st.integers(0, 999))


def _check(case: _Case) -> tuple[_Case, str] | None:
    """The case cut short at its first wrong generation, and what is wrong there."""
    reference = SetEngine(case.pattern)
    age, expected = 0, case.pattern
    try:
        with start_engine(case.spec, case.pattern) as engine:
            while (got := engine.snapshot()) == expected and age < case.generations:
                age += 1
                reference.step(1)
                expected = reference.snapshot()
                _step(engine, 1)
            if got == expected and (wrong := _misread(engine, expected)):
                return case, wrong
        how = ""
        if got == expected:
            how = f" (only when the {age} are taken in one step)"
            with start_engine(case.spec, case.pattern) as engine:
                _step(engine, age)
                got = engine.snapshot()
    except Exception as error:
        if type(error) in (CGPError, LimitError):  # a bad option, or too large a job
            raise
        return evolve(case, generations=age), f"it raised {type(error).__name__}: {error}"
    return (
        None
        if got == expected
        else (evolve(case, generations=age), difference_of(expected, got) + how)
    )


def _step(engine: Engine, generations: int) -> None:
    for _ in range(generations + _MOST_IDLE_SLICES):
        if not generations:
            return
        generations -= engine.advance(generations)
    raise EngineError("`advance` keeps returning 0")


def _misread(engine: Engine, expected: Pattern) -> str | None:
    """An engine may have quicker ways to be read than a snapshot."""
    if (population := engine.population()) != expected.population:
        return f"its population is {population}, not {expected.population}"
    x, y = next(expected.cells(), (0, 0))
    box = Box(x - 5, y - 3, 20, 12)
    if not np.array_equal(engine.window(box, 0), expected.to_array(box)):
        return f"its window of {tuple(box)} differs from its snapshot"
    return None


def _reference_to(spec: EngineSpec) -> str:
    """How the command line would name an engine."""
    file = getattr(sys.modules.get(spec.implementation.__module__), "__file__", None)
    by_class = spec.name == spec.implementation.__name__
    return f"{file or 'FILE.py'}:{spec.name}" if by_class else spec.name


def difference_of(expected: Pattern, got: Pattern) -> str:
    """The first cell that is wrong, in words."""
    if not isinstance(got, Pattern):
        return f"its snapshot is a {type(got).__name__}, not a Pattern"
    wanted, seen = dict(expected.items()), dict(got.items())
    wrong = sorted({cell for cell, _ in wanted.items() ^ seen.items()})
    first, more = wrong[0], f", and {len(wrong) - 1} more cells differ" * (len(wrong) > 1)
    return f"cell {first} is in state {seen.get(first, 0)}, not {wanted.get(first, 0)}{more}"


def _with_fewest_cells(case: _Case, difference: str) -> tuple[_Case, str]:
    """Drop ever smaller shares of the cells, for as long as the case still fails."""
    cells = sorted(case.pattern.items())
    share, start = max(len(cells) // 2, 1), 0
    for _ in range(_SHRINK_ATTEMPTS):
        if start >= len(cells):
            share, start = share // 2, 0
        if not (share and cells):
            break
        fewer = cells[:start] + cells[start + share :]
        if failure := _check(evolve(case, pattern=case.pattern.with_cells(dict(fewer)))):
            cells, (case, difference) = fewer, failure
        else:
            start += share
    return case, difference
