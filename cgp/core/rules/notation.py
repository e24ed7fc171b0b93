"""Rule strings, as people write them and as Golly wants them."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from functools import lru_cache

from cgp.core.rules import isotropic
from cgp.core.rules.counting import CountingRule, runs_of
from cgp.core.rules.names import RULE_NAMES, rule_named
from cgp.core.rules.neighbourhood import Neighbourhood, Shape
from cgp.core.rules.rule import Rule
from cgp.core.topology import Topology
from cgp.support.errors import RuleError, check_type, suggestion
from cgp.support.text import quoted

MAX_STATES = 256
MAX_RANGE = 500

_SUFFIXES: dict[str, Shape] = {"": "square", "V": "diamond", "H": "hexagon"}
_WIDE_SHAPES: dict[str, Shape] = {"M": "square", "N": "diamond", "C": "circle"}
_MAP_SHAPES: dict[int, Shape] = {86: "square", 22: "hexagon", 6: "diamond"}

_TERMS = r"(?:\d-?[aceijknqrtwyz]*)*"
_STATES = r"(?P<early>[vh])?(?:[/_][cg]?(?P<states>\d{1,9})|g(?P<ages>\d{1,9}))?(?P<late>[vh])?"
_LIFE_LIKE = [
    re.compile(form + _STATES, re.ASCII)
    for form in (
        rf"b(?P<birth>{_TERMS})(?:[/_,]?s(?P<survival>{_TERMS})|/(?P<bare>{_TERMS}))?",
        rf"s(?P<survival>{_TERMS})(?:[/_,]?b(?P<birth>{_TERMS})|/(?P<bare>{_TERMS}))?",
        rf"(?P<survival>{_TERMS})[/_]b?(?P<birth>{_TERMS})",
    )
]
_MAP = re.compile(r"(?i:map)([\w+/]{86}|[\w+/]{22}|[\w+/]{6})=*(?:/(\d{1,9}))?", re.ASCII)
_SPAN = r"\d{1,9}(?:(?:\.\.|-)\d{1,9})?"
_SPANS = rf"((?:{_SPAN}(?:,{_SPAN})*)?)"
_WIDE = re.compile(
    rf"R(\d{{1,9}}),C(\d{{1,9}}),(?:M([01]),)?S{_SPANS},B{_SPANS}(?:,N([MNC]))?", re.ASCII
)
_EVANS = re.compile(r"(\d+),(\d+),(\d+),(\d+),(\d+)", re.ASCII)


class _ImpossibleError(Exception):
    """The spelling is understood, but describes no rule."""


def parse_rulestring(text: str) -> tuple[Rule, Topology | None]:
    """Read a rule, and the grid after its colon if it has one: "B3/S23:T64,64"."""
    rule, _, grid = text.partition(":")
    return parse_rule(rule), Topology.parse(grid) if grid.strip() else None


@lru_cache(maxsize=256)
def parse_rule(text: str) -> Rule:
    """Read a rule in any common spelling, or by its name."""
    check_type(text, str, "A rule is text, such as 'B3/S23'")
    spelling = rule_named(text) or "".join(text.split())
    try:
        rule = _life_like(spelling) or _map(spelling) or _larger_than_life(spelling)
    except _ImpossibleError as problem:
        raise RuleError(f"The rule {quoted(text)} is impossible: {problem}.") from None
    if rule is None:
        raise RuleError(
            f"The rule {quoted(text)} is unknown or unsupported.{suggestion(text, RULE_NAMES)}"
            " Rules look like 'B3/S23', 'B2-a/S12', 'B2/S/C3', 'MAP...' or"
            " 'R5,C0,M1,S34..58,B34..45,NM'; rule tables are not supported."
        )
    return rule


def _life_like(text: str) -> Rule | None:
    match = next(filter(None, (form.fullmatch(text.lower()) for form in _LIFE_LIKE)), None)
    if not match:
        return None
    part = match.groupdict()
    near = Neighbourhood(_SUFFIXES[(part["early"] or part["late"] or "").upper()])
    # The half that has no letter of its own is whichever one is missing.
    birth, survival = (
        (part.get("bare") or "") if part[half] is None else part[half]
        for half in ("birth", "survival")
    )
    states = int(part["states"] or part["ages"] or 2)
    return rule_of_masks(near, _masks(birth, near), _masks(survival, near), states)


def _masks(terms: str, near: Neighbourhood) -> frozenset[int]:
    masks: set[int] = set()
    for digit, minus, letters in re.findall(r"(\d)(-?)([a-z]*)", terms):
        count = int(digit)
        if count > near.size:
            raise _ImpossibleError(f"a cell has {near.size} neighbours, so never {count} alive")
        if minus and not letters:
            raise _ImpossibleError(f"letters must follow '{digit}-'")
        if letters and near.shape != "square":
            raise _ImpossibleError("letters are only supported with all eight neighbours")
        shapes = isotropic.shapes(count)
        if unknown := set(letters) - set(shapes):
            raise _ImpossibleError(f"there is no shape '{digit}{min(unknown)}'")
        named = {mask for letter in letters for mask in shapes[letter]}
        masks |= named if letters and not minus else isotropic.masks_with(count, near.size) - named
    return frozenset(masks)


def _map(text: str) -> Rule | None:
    match = _MAP.fullmatch(text)
    if not match or "_" in text:
        return None
    near = Neighbourhood(_MAP_SHAPES[len(match[1])])
    table = "".join(f"{byte:08b}" for byte in b64decode(match[1] + "=="))
    birth, survival = (
        frozenset(m for m in range(1 << near.size) if table[_map_index(m, state, near)] == "1")
        for state in (0, 1)
    )
    return rule_of_masks(near, birth, survival, int(match[2] or 2))


def _map_index(mask: int, state: int, near: Neighbourhood) -> int:
    """MAP numbers a neighbourhood by its cells in reading order, the first as the highest bit."""
    cells = f"{mask:0{near.size}b}"[::-1]
    return int(f"{cells[: near.size // 2]}{state}{cells[near.size // 2 :]}", 2)


def _map_notation(near: Neighbourhood, birth: frozenset[int], survival: frozenset[int]) -> str:
    size = 2 << near.size
    indices = [_map_index(m, 0, near) for m in birth] + [_map_index(m, 1, near) for m in survival]
    table = sum(1 << (size - 1 - index) for index in indices)
    return "MAP" + b64encode(table.to_bytes(size // 8)).decode().rstrip("=")


def rule_of_masks(
    near: Neighbourhood, birth: frozenset[int], survival: frozenset[int], states: int = 2
) -> Rule:
    """The range-1 rule with these masks of live neighbours, in its simplest form."""
    _check_states(states)
    counts = [frozenset(mask.bit_count() for mask in masks) for masks in (birth, survival)]
    totalistic = all(
        isotropic.masks_with(count, near.size) <= masks
        for masks, its_counts in zip((birth, survival), counts, strict=True)
        for count in its_counts
    )
    born: str | None = None
    survives: str | None = None
    if totalistic:
        birth, survival = counts
        born, survives = ("".join(map(str, sorted(digits))) for digits in counts)
    elif near.shape == "square":
        born, survives = isotropic.spell(birth), isotropic.spell(survival)
    ages = f"/{states}" if states > 2 else ""
    if born is None or survives is None:
        notation = _map_notation(near, birth, survival) + ages
    else:
        notation = f"{survives}/{born}{ages}" if ages else f"B{born}/S{survives}"
        notation += _key_of(near.shape, _SUFFIXES)
    return CountingRule(near, totalistic, birth, survival, states, notation)


def _larger_than_life(text: str) -> Rule | None:
    if evans := _EVANS.fullmatch(text):
        text = evans.expand(r"R\1,C0,M1,S\4..\5,B\2..\3,NM")
    part = _WIDE.fullmatch(text.upper())
    if not part:
        return None
    reach, states, middle = int(part[1]), max(int(part[2]), 2), int(part[3] or 0)
    if not 1 <= reach <= MAX_RANGE:
        raise _ImpossibleError(f"the range is from 1 to {MAX_RANGE}")
    _check_states(states)
    letter = part[6] or "M"
    near = Neighbourhood(_WIDE_SHAPES[letter], reach)
    survives, born = (_counts(spans, near.size + 1) for spans in (part[4], part[5]))
    # Summaries leave the cell itself out, so one that counts itself needs one neighbour fewer.
    survival = frozenset(n - middle for n in survives if 0 <= n - middle <= near.size)
    birth = frozenset(n for n in born if n <= near.size)
    # Golly refuses a count that is out of reach, such as 0 for a live cell that counts itself.
    survives = {n + middle for n in survival}
    born = {n for n in born if n <= near.size + middle}
    match runs_of(survives), runs_of(born):
        case [(least_s, most_s)], [(least_b, most_b)]:
            notation = (
                f"R{reach},C{states if states > 2 else 0},M{middle},"
                f"S{least_s}..{most_s},B{least_b}..{most_b},N{letter}"
            )
        case _:  # only the dashed form, HROT, can have no span or several; it has no M
            notation = f"R{reach},C{states},S{_dashed(survival)},B{_dashed(birth)}"
            notation += "" if letter == "M" else f",N{letter}"
    if reach == 1 and letter == "C":
        near = Neighbourhood()
    return CountingRule(near, True, birth, survival, states, notation)


def _counts(spans: str, most: int) -> set[int]:
    counts: set[int] = set()
    covered = 0  # the counts below this have been seen to, so overlapping spans cost nothing
    pairs = re.findall(r"(\d+)[.-]*(\d*)", spans)
    for low, high in sorted((int(first), int(last or first)) for first, last in pairs):
        if high > most:
            raise _ImpossibleError(f"its neighbourhood holds {most} cells, so never {high} alive")
        if low > high:
            raise _ImpossibleError(f"the counts {low}..{high} run backwards")
        counts.update(range(max(low, covered), high + 1))
        covered = max(covered, high + 1)
    return counts


def _dashed(counts: Iterable[int]) -> str:
    return ",".join(f"{low}-{high}" if high > low else str(low) for low, high in runs_of(counts))


def _check_states(states: int) -> None:
    if not 2 <= states <= MAX_STATES:
        raise _ImpossibleError(f"a rule has from 2 to {MAX_STATES} states")


def _key_of(shape: Shape, table: dict[str, Shape]) -> str:
    return next(key for key, value in table.items() if value == shape)


LIFE = CountingRule(Neighbourhood(), True, frozenset({3}), frozenset({2, 3}), 2, "B3/S23")
