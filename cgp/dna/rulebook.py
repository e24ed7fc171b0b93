"""The types and the rulesets of a world."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from types import MappingProxyType
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cgp.dna.rules import OTHER, SPACE, Rule, conditions_in, parse_rule, verdicts_of
from cgp.dna.transition import EMPTY, PORT_SETS, Tables
from cgp.support.errors import CGPError, LimitError, number_within, suggestion, whole_number
from cgp.support.text import quoted

Colour = tuple[float, ...]  # red, green, blue and opacity, from 0 to 1
Rules = str | Rule | Iterable[str | Rule]

MAX_NAMES = 1000
MAX_KINDS = 30_000
MAX_RULES = 100_000
LONGEST_NAME = 10_000

_CLEAR = (0.0, 0.0, 0.0, 0.0)


class Cell(NamedTuple):
    """What is at a place: a type, and the ruleset that owns it. Space has no ruleset."""

    type: str
    ruleset: str = ""


class _ReadOnlyRules(list[Rule]):
    """A copy of some rules. An edit to it would never reach the world, so it is refused."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("Change rules with the book's add, insert and replace.")

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse


class Rulebook:
    """A world's types and rulesets. Its mappings are read-only: change them through the methods.

    A *subject* is the type that a rule is for. It may also be "space", or "@other" for any cell of
    another ruleset.

    Attributes:
        edits: A count that grows at each change.
    """

    def __init__(self) -> None:
        self._types: dict[str, Colour] = {}
        self._rulesets: dict[str, dict[str, tuple[Rule, ...]]] = {}
        self._kinds: tuple[Cell, ...] = (Cell(SPACE),)
        self._kind_of = {Cell(SPACE): EMPTY}
        self.edits = 0
        self._rule_count = 0
        self._tables: Tables | None = None  # made when they are next needed

    @property
    def types(self) -> Mapping[str, Colour]:
        """The colour of each type."""
        return MappingProxyType(self._types)

    @property
    def rulesets(self) -> Mapping[str, Mapping[str, Sequence[Rule]]]:
        """For each ruleset, its rules for each type, in order of priority."""
        return MappingProxyType({name: self.ruleset(name) for name in self._rulesets})

    @property
    def kinds(self) -> tuple[Cell, ...]:
        """Each pair of a type and a ruleset that can occur. A *kind* is an index into this."""
        return self._kinds

    def add_type(self, name: str, colour: str | Sequence[float]) -> None:
        """Make or recolour a type. A colour is a CSS name, or (r, g, b, a) from 0 to 1.

        Raises:
            LimitError: There would be too many types, or the name is too long.
            CGPError: The name is not printable text or is "@other", or that is not a colour.
        """
        if name == OTHER:
            self._check_type(name)  # for its error
        _check_new(name, self.types, "type")
        parts = _colour_of(colour)
        self._types.setdefault(SPACE, _CLEAR)
        self._types[name] = parts
        self.edits += 1

    def colour(self, type: str) -> Colour:
        """Return a type's red, green, blue and opacity.

        Raises:
            CGPError: There is no such type.
        """
        self._check_type(type)
        return self.types.get(type, _CLEAR)

    def add_ruleset(self, name: str) -> None:
        """Make an empty ruleset, unless there is one of that name.

        Raises:
            LimitError: There would be too many rulesets, or the name is too long.
            CGPError: The name is not printable text.
        """
        _check_new(name, self._rulesets, "ruleset")
        self._rulesets.setdefault(name, {})
        self.edits += 1

    def rules(self, ruleset: str, subject: str) -> list[Rule]:
        """Return a copy of a ruleset's rules for a type, in order of priority.

        Raises:
            CGPError: There is no such ruleset or type.
        """
        self._check_type(subject, or_other=True)
        return list(self.ruleset(ruleset).get(subject, ()))

    def ruleset(self, name: str) -> Mapping[str, Sequence[Rule]]:
        """Return a ruleset's rules, by the type that they are for.

        Raises:
            CGPError: There is no such ruleset.
        """
        if name not in self._rulesets:
            hint = suggestion(str(name), self.rulesets) or " Make it with 'rule add' first."
            raise CGPError(f"There is no ruleset {quoted(str(name))}.{hint}")
        by_subject = self._rulesets[name].items()
        return MappingProxyType({subject: _ReadOnlyRules(rules) for subject, rules in by_subject})

    def add(self, ruleset: str, subject: str, rules: Rules, after: int | None = None) -> None:
        """Add rules such as "X > 1, X < 4 => Y" for a type. The ruleset is made if need be.

        Args:
            after: The number of the rule to put them after, from 0. By default they go last.

        Raises:
            LimitError: The world would have too many rules, rulesets or kinds.
            CGPError: A rule cannot be read, a type is unknown, or there is no rule `after`.
        """
        count = len(self._rulesets.get(ruleset, {}).get(subject, ()))
        at = count if after is None else self._index(ruleset, subject, after, max(count, 1)) + 1
        self._splice(ruleset, subject, slice(at, at), rules)

    def insert(self, ruleset: str, subject: str, index: int, rules: Rules) -> None:
        """Put rules before the one with that number, which counts from 0.

        Raises:
            LimitError: The world would have too many rules, rulesets or kinds.
            CGPError: A rule cannot be read, or there is no such ruleset, type or number.
        """
        at = self._index(ruleset, subject, index, len(self.rules(ruleset, subject)) + 1)
        self._splice(ruleset, subject, slice(at, at), rules)

    def replace(self, ruleset: str, subject: str, index: int, rules: Rules) -> None:
        """Put any number of rules in the place of the one with that number. With none, delete it.

        Raises:
            LimitError: The world would have too many rules, rulesets or kinds.
            CGPError: A rule cannot be read, or there is no such ruleset, type or number.
        """
        at = self._index(ruleset, subject, index, len(self.rules(ruleset, subject)))
        self._splice(ruleset, subject, slice(at, at + 1), rules)

    def _index(self, ruleset: str, subject: str, index: int, end: int) -> int:
        if not 0 <= whole_number(index, "A rule's number") < end:
            raise CGPError(
                f"There is no rule {index}: {quoted(ruleset)} has"
                f" {len(self.rules(ruleset, subject))} for {quoted(subject)}, numbered from 0."
            )
        return int(index)

    def _splice(self, ruleset: str, subject: str, span: slice, rules: Rules) -> None:
        """Put rules in the place of a span of a subject's list. Every edit to rules comes here."""
        self._check_type(subject, or_other=True)
        new = [
            self._checked(each) for each in ([rules] if isinstance(rules, str | Rule) else rules)
        ]
        if self._rule_count + len(new) > MAX_RULES:
            raise LimitError(f"A world has at most {MAX_RULES:,} rules.")
        self.add_ruleset(ruleset)
        for rule in new:
            self.kind(rule.result, ruleset)
        by_subject = self._rulesets[ruleset]
        before = by_subject.get(subject, ())
        by_subject[subject] = after = before[: span.start] + tuple(new) + before[span.stop :]
        self._rule_count += len(after) - len(before)
        if not after:
            del by_subject[subject]
        self._tables = None

    def _checked(self, given: str | Rule) -> Rule:
        rule = given if isinstance(given, Rule) else parse_rule(given, self.types)
        words = (str(part) for condition in rule.conditions for part in condition)
        conditions = conditions_in(words, self.types)
        self._check_type(rule.result)
        for condition in conditions:
            self._check_type(condition.type, or_other=True)
        return Rule(rule.result, conditions)

    def _check_type(self, name: str, or_other: bool = False) -> None:
        if name == OTHER and not or_other:
            raise CGPError(f"'{OTHER}' stands for the cells of other rulesets, so it is no type.")
        if not (name == SPACE or name in self.types or (or_other and name == OTHER)):
            hint = suggestion(str(name), self.types) or " Make it with 'type' first."
            raise CGPError(f"There is no type {quoted(str(name))}.{hint}")

    def kind(self, type: str, ruleset: str = "") -> int:
        """Return the number that runners know a cell by, giving it one if it has none.

        Raises:
            LimitError: There would be too many kinds.
            CGPError: There is no such type or ruleset.
        """
        cell = Cell(type, ruleset if type != SPACE else "")
        if cell not in self._kind_of:
            self._check_type(type)
            self.ruleset(ruleset)
            if len(self.kinds) > MAX_KINDS:
                raise LimitError(f"A world has at most {MAX_KINDS:,} pairs of type and ruleset.")
            self._kind_of[cell], self._tables = len(self.kinds), None
            self._kinds += (cell,)
        return self._kind_of[cell]

    @property
    def tables(self) -> Tables:
        """The rules as the transition reads them. It is the same object until they change."""
        self._tables = self._tables or self._tabulate()
        return self._tables

    def _tabulate(self) -> Tables:
        # Space comes first and OTHER second, which makes them EMPTY and FOREIGN.
        types = {name: n for n, name in enumerate(dict.fromkeys([SPACE, OTHER, *self.types]))}
        rulesets = {name: n for n, name in enumerate(["", *self.rulesets])}
        sizes = np.zeros(len(rulesets) * len(types) + 1, np.int64)
        results, first_test, tested, verdicts_at = [], [0], [], []
        verdicts: dict[bytes, int] = {}
        for name, by_subject in self.rulesets.items():
            for subject in sorted(by_subject, key=types.__getitem__):
                sizes[rulesets[name] * len(types) + types[subject] + 1] = len(by_subject[subject])
                for result, conditions in by_subject[subject]:
                    for each in dict.fromkeys(condition.type for condition in conditions):
                        test = tuple((c.operator, c.number) for c in conditions if c.type == each)
                        table = verdicts_of(test)
                        tested.append(types[each])
                        verdicts_at.append(verdicts.setdefault(table, len(verdicts) * PORT_SETS))
                    results.append(self.kind(result, name))
                    first_test.append(len(tested))
        return Tables(
            types=len(types),
            type_of=_column([types[cell.type] for cell in self.kinds]),
            ruleset_of=_column([rulesets[cell.ruleset] for cell in self.kinds]),
            first_rule=_column(sizes.cumsum()),
            result=_column(results),
            first_test=_column(first_test),
            tested_type=_column(tested),
            verdicts_at=_column(verdicts_at),
            verdicts=np.frombuffer(b"".join(verdicts), np.uint8).copy(),
        )


def _column(numbers: ArrayLike) -> NDArray[np.uint32]:
    return np.array(numbers, np.uint32)


def _check_new(name: str, known: Collection[str], what: str) -> None:
    if not (isinstance(name, str) and name and name.isprintable()):
        raise CGPError(f"A {what}'s name is some printable text, not {name!r}.")
    if len(name) > LONGEST_NAME:
        raise LimitError(f"A {what}'s name has at most {LONGEST_NAME:,} characters.")
    if name not in known and len(known) >= MAX_NAMES:
        raise LimitError(f"A world has at most {MAX_NAMES:,} {what}s.")


def _colour_of(colour: str | Sequence[float]) -> Colour:
    if isinstance(colour, str):
        from PIL import ImageColor

        try:
            colour = [round(part / 255, 4) for part in ImageColor.getrgb(colour)]
        except ValueError:
            raise CGPError(
                f"{quoted(str(colour))} is not a colour, such as red or #ff8000."
            ) from None
    if not (isinstance(colour, Sized) and 3 <= len(colour) <= 4):
        raise CGPError(f"A colour is red, green, blue and opacity, from 0 to 1, not {colour!r}.")
    parts = tuple(number_within(part, "A part of a colour", 0, 1) for part in colour)
    return parts if len(parts) == 4 else (*parts, 1.0)
