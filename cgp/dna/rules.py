"""One rule: conditions on the twelve neighbours, and the type that they lead to."""

import operator
import re
from collections.abc import Container, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from cgp.dna.lattice import PORTS, neighbours
from cgp.dna.transition import PORT_COUNT
from cgp.support.errors import CGPError
from cgp.support.text import quoted

SPACE = "space"
OTHER = "@other"  # stands for any cell of another ruleset

_OPERATORS = {"=": operator.eq, "~": operator.ne, "<": operator.lt, ">": operator.gt}


class Condition(NamedTuple):
    """A comparison of the number of neighbours that have a type, such as `X > 1`.

    The operator is "=", "~" (not equal), "<" or ">".
    """

    type: str
    operator: str
    number: int


class Rule(NamedTuple):
    """Where all the conditions hold, the place becomes a cell of the type `result`."""

    result: str
    conditions: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        tests = ", ".join(" ".join(map(str, each)) for each in self.conditions)
        return f"{tests} => {self.result}".lstrip()


def conditions_in(words: Iterable[str], types: Container[str] = ()) -> tuple[Condition, ...]:
    """Read conditions, with or without commas and spaces. The names in `types` are never split.

    Raises:
        CGPError: The words are not triples of a type, an operator and a number.
    """
    words = list(words)
    tokens = [
        token
        for word in words
        for token in ([word] if word in types else re.findall(r"[=~<>!]+|[^=~<>!,\s]+", word))
    ]
    if len(tokens) % 3:
        raise CGPError(
            f"{quoted(' '.join(words))} is not a list of conditions. Each is a type, an operator"
            " and a number, as in 'X > 1 X < 4'."
        )
    conditions = []
    for name, sign, number in zip(tokens[::3], tokens[1::3], tokens[2::3], strict=True):
        if sign not in _OPERATORS:
            raise CGPError(
                f"{quoted(sign)} is not an operator. They are =, ~ (not equal), < and >."
            )
        if not re.fullmatch(r"-?[0-9]{1,9}", number):
            raise CGPError(f"{quoted(number)} is not a number of neighbours, such as 0 or 12.")
        conditions.append(Condition(name, sign, int(number)))
    return tuple(conditions)


def parse_rule(text: str, types: Container[str] = ()) -> Rule:
    """Read a rule as it is printed: "X > 1, X < 4 => Y".

    Raises:
        CGPError: The text is not of that form.
    """
    conditions, arrow, result = str(text).rpartition("=>")
    if not (arrow and result.strip()):
        raise CGPError(f"{quoted(str(text))} is not a rule, such as 'X > 1, X < 4 => Y'.")
    return Rule(result.strip(), conditions_in(conditions.split(), types))


@lru_cache(maxsize=4096)
def verdicts_of(comparisons: tuple[tuple[str, int], ...]) -> bytes:
    """Return a byte for each port set: whether these comparisons hold, if those ports have a type.

    Two or more "=" give the sizes of that type's clusters. All the others bear on its count.
    """
    sizes = sorted(number for sign, number in comparisons if sign == "=")
    clustered = len(sizes) > 1
    holds = np.array([each == sizes for each in _cluster_sizes()] if clustered else True)
    for sign, number in comparisons:
        if sign != "=" or not clustered:
            holds = holds & _OPERATORS[sign](PORT_COUNT, number)
    return holds.tobytes()


@cache
def _cluster_sizes() -> Sequence[list[int]]:
    """Return, for each port set, the sorted sizes of its groups of neighbours that touch."""
    around = neighbours((0, 0, 0))
    # By port: the port set of the neighbours that touch that one.
    touching = [sum(1 << around.index(n) for n in neighbours(at) if n in around) for at in around]
    clusters: list[list[int]] = [[]]
    for port in range(PORTS):  # the sets with this as their highest port, from those without it
        for earlier in clusters[:]:
            joined = sum(each for each in earlier if each & touching[port]) | 1 << port
            clusters.append([joined, *(each for each in earlier if not each & joined)])
    return [sorted(each.bit_count() for each in groups) for groups in clusters]
