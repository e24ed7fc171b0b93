"""The Store comonad: a value at every index, and one index in focus."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from attrs import frozen

S = TypeVar("S", bound=Hashable)
A = TypeVar("A")
B = TypeVar("B")

_DEEPEST = 40


class _TooDeep(BaseException):
    """Unwinds the stack, so that `args[0]` at `args[1]` can be worked out first."""


class _Nesting(threading.local):
    depth = 0


_nesting = _Nesting()


class _Memo:
    """A pure function that remembers its values. However long a chain of these, the stack stays
    short: a call that is too deep is made from the top, and then the interrupted ones again."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self._values: dict[Any, Any] = {}

    def __call__(self, index: Any) -> Any:
        if index in self._values:
            return self._values[index]
        if _nesting.depth >= _DEEPEST:
            raise _TooDeep(self, index)
        if _nesting.depth:
            return self._work_out(index)
        pending = [(self, index)]
        while pending:
            try:
                pending[-1][0]._work_out(pending[-1][1])
                pending.pop()
            except _TooDeep as deeper:
                pending.append((deeper.args[0], deeper.args[1]))
        return self._values[index]

    def _work_out(self, index: Any) -> Any:
        _nesting.depth += 1
        try:
            return self._values.setdefault(index, self._function(index))
        finally:
            _nesting.depth -= 1


@frozen(eq=False)
class Store(Generic[S, A]):
    """`peek(i)` is the value at any hashable index. The functions that it is given must be pure."""

    peek: Callable[[S], A]
    index: S

    def extract(self) -> A:
        """The value in focus."""
        return self.peek(self.index)

    def seek(self, index: S) -> "Store[S, A]":
        """The same values, with another in focus."""
        return Store(self.peek, index)

    def extend(self, rule: "Callable[[Store[S, A]], B]") -> "Store[S, B]":
        """At each index, what the rule makes of the store that is focused there. Each value is
        worked out when it is first asked for, and only once."""
        return Store(_Memo(lambda index: rule(self.seek(index))), self.index)

    def duplicate(self) -> "Store[S, Store[S, A]]":
        """At each index, the store that is focused there."""
        return Store(self.seek, self.index)

    def map(self, function: Callable[[A], B]) -> "Store[S, B]":
        """The function of each value."""
        return self.extend(lambda store: function(store.extract()))

    def experiment(self, near: Callable[[S], Iterable[S]]) -> list[A]:
        """The values at the indices that `near` gives for the one in focus."""
        return [self.peek(index) for index in near(self.index)]


def evolutions(
    values: dict[S, A],
    blank: A,
    focus: S,
    rule: Callable[[Store[S, A]], A],
    affected: Callable[[dict[S, A]], Iterable[S]],
) -> Iterator[tuple[Store[S, A], dict[S, A]]]:
    """A lazy stream of generations, each as a store and as its values that are not blank.

    `affected` names every index that might not be blank in the generation after some values. A
    generation is tabulated there, so that it holds no reference to the one before.
    """

    def store_of(table: dict[S, A]) -> Store[S, A]:
        return Store(lambda index: table.get(index, blank), focus)

    while True:
        yield store_of(values), values
        later = store_of(values).extend(rule)
        values = {
            index: value for index in affected(values) if (value := later.peek(index)) != blank
        }
