"""A bounded memory of a world's past, for stepping back and for undo."""

from collections import deque
from time import perf_counter

from cgp.core.pattern import Pattern

_MOST_KEPT = 100
_MOST_BYTES = 1 << 26
_SECONDS_BETWEEN = 0.4


def _trim(kept: "deque[Pattern] | deque[tuple[Pattern, ...]]") -> None:
    def size(entry: Pattern | tuple[Pattern, ...]) -> int:
        tree = (entry[0] if isinstance(entry, tuple) else entry).tree
        return tree.leaves.nbytes + sum(nodes.nbytes for nodes in tree.levels)

    while len(kept) > _MOST_KEPT or (len(kept) > 1 and sum(map(size, kept)) > _MOST_BYTES):
        kept.popleft()


class Timeline:
    """Any earlier generation can be rerun from the last *start* before it: the first pattern, or
    the result of an edit. Recent snapshots only make that quicker."""

    def __init__(self, first: Pattern) -> None:
        self._starts = deque([first])
        self._recent: deque[Pattern] = deque()
        self._undo: deque[tuple[Pattern, ...]] = deque()  # a pattern, then the starts behind it
        self._next_snapshot = 0.0

    @property
    def wants_snapshot(self) -> bool:
        """Whether it has been a while."""
        return perf_counter() > self._next_snapshot

    def passed(self, pattern: Pattern, seconds_to_get: float) -> None:
        """Keep a generation that the world has run through."""
        self._recent.append(pattern)
        _trim(self._recent)
        self._next_snapshot = perf_counter() + max(_SECONDS_BETWEEN, 20 * seconds_to_get)

    def changed(self, before: Pattern | None, after: Pattern) -> None:
        """Keep an edit. Without `before`, it is undone together with the last one."""
        if before is not None:
            self._undo.append((before, *self._starts))
            _trim(self._undo)
        self._cut(after.generation - 1)
        self._starts.append(after)
        _trim(self._starts)

    def restarted(self, before: Pattern, after: Pattern) -> None:
        """Keep a change to a pattern that has no past here."""
        self.changed(before, after)
        self._starts, self._recent = deque([after]), deque()

    def undo(self) -> Pattern | None:
        """The world as it was before the last change, if one is left."""
        if not self._undo:
            return None
        before, *starts = self._undo.pop()
        self._starts, self._recent = deque(starts), deque()
        return before

    @property
    def earliest(self) -> int:
        """The first generation that can be gone back to."""
        return self._starts[0].generation

    def rewind(self, now: Pattern, generation: int) -> Pattern:
        """The last kept pattern at or before a generation. Edits since then go to the undo list."""
        if self._starts[-1].generation > generation:
            self._undo.append((now, *self._starts))
            _trim(self._undo)
        self._cut(generation)
        return max([self._starts[-1], *self._recent], key=lambda pattern: pattern.generation)

    def _cut(self, last: int) -> None:
        for kept in (self._starts, self._recent):
            while kept and kept[-1].generation > last:
                kept.pop()
