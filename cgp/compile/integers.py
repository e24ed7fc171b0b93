"""The rule's circuit on Python integers, each of which holds a whole rectangle of cells."""

from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import Any

from cgp.core.leaves import planes_for
from cgp.core.rules.rule import Rule


@lru_cache(maxsize=256)
def integer_step(rule: Rule, stride: int) -> Callable[..., list[int]]:
    """The rule's circuit as a function from planes to planes, on integers with rows of `stride`
    bits. It is written out as straight-line Python, since a loop over the gates would cost
    more than the gates themselves."""
    lines: list[str] = []
    names = (f"w{number}" for number in count())

    class Word:
        def __init__(self, expression: str) -> None:
            self.name = next(names)
            lines.append(f"{self.name} = {expression}")

        def __and__(self, other: "Word") -> "Word":
            return Word(f"{self.name} & {other.name}")

        def __or__(self, other: "Word") -> "Word":
            return Word(f"{self.name} | {other.name}")

        def __xor__(self, other: "Word") -> "Word":
            return Word(f"{self.name} ^ {other.name}")

        def __invert__(self) -> "Word":
            return Word(f"~{self.name}")

    def shift(word: Word, dx: int, dy: int) -> Word:
        bits = dy * stride + dx
        return Word(f"{word.name} >> {bits}" if bits > 0 else f"{word.name} << {-bits}")

    planes = [f"p{plane}" for plane in range(planes_for(rule.states - 1))]
    results = rule.circuit().evaluate([Word(plane) for plane in planes], shift)
    lines.append(f"return [{', '.join(word.name for word in results)}]")
    namespace: dict[str, Any] = {}
    exec("\n    ".join([f"def step({', '.join(planes)}):", *lines]), namespace)
    step: Callable[..., list[int]] = namespace["step"]
    return step
