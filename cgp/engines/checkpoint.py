"""Checkpoints: an ordinary pattern file, with a comment that says which job it is part of."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from time import perf_counter

import numpy as np
from attrs import evolve

from cgp.core.leaves import SIDE
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.core.soup import Soup
from cgp.formats import macrocell, rle
from cgp.formats.reading import load
from cgp.support.errors import CGPError
from cgp.support.files import PathLike, check_writable, remove_leftovers, write_text
from cgp.support.text import quoted

_PRIMES = (2147483629, 2147483587, 2147483579)


def _checksum(tree: Quadtree, prime: int) -> int:
    """The sum of 2^x * 1009^y * 101^p over the set bits, however the tree happens to be cut."""
    planes = tree.leaves.shape[1]
    sums = np.zeros(len(tree.leaves), np.int64)
    for plane, y in np.ndindex(planes, SIDE):
        sums = (
            sums
            + tree.leaves[:, plane, y].astype(np.int64) * (pow(1009, y, prime) * 101**plane % prime)
        ) % prime
    for height, nodes in enumerate(tree.levels):
        east, south = pow(2, SIDE << height, prime), pow(1009, SIDE << height, prime)
        sums = (sums[nodes] * [1, east, south, east * south % prime] % prime).sum(axis=1) % prime
    return int(sums[tree.root]) * pow(2, tree.x, prime) * pow(1009, tree.y, prime) % prime


class Checkpoint:
    """A job is a start, with its rule and generation, and an end. The engine is no part of it."""

    def __init__(
        self, path: PathLike, start: Pattern, soup: Soup | None, end: int, seconds: float
    ) -> None:
        self._path, self._start, self._seconds = Path(path).expanduser(), start, seconds
        self._name = quoted(str(path), 200)
        kind = Path(str(path).lower().removesuffix(".gz")).suffix
        if kind not in (".rle", ".mc"):
            raise CGPError(
                f"A checkpoint's name ends in .rle or .mc, which lose nothing, unlike {self._name}."
            )
        check_writable(path)
        self._write = rle.write if kind == ".rle" else macrocell.write
        cells = (
            [*soup.box, soup.density, soup.seed]
            if soup
            else [_checksum(start.tree, prime) for prime in _PRIMES]
        )
        job = sha256(f"{cells} {start.rulestring} {start.generation}".encode()).hexdigest()[:20]
        self._label = f"cgp checkpoint 1 of job {job}, which ends at generation {end}"
        self._due = perf_counter() + seconds
        self._signal: int | None = None

    def resume(self) -> Pattern | None:
        """Where the job has got to, if it has been begun. Any other file is refused."""
        if not self._path.exists():
            return None
        advice = "It was left as it is; give another name, or delete it."
        try:
            saved = load(self._path)
        except CGPError as error:
            raise CGPError(f"{self._name} is not a checkpoint. {advice} ({error})") from None
        if self._label not in saved.comments:
            raise CGPError(
                f"{self._name} is not a checkpoint of this pattern, rule and number of"
                f" generations. {advice}"
            )
        remove_leftovers(self._path)
        return evolve(self._start, tree=saved.tree, generation=saved.generation, floating=None)

    @property
    def is_due(self) -> bool:
        """Whether it is time to save."""
        return self._signal is not None or perf_counter() >= self._due

    def save(self, pattern: Pattern) -> None:
        """Replace the file. Then, if a signal has been held back, let it act."""
        began = perf_counter()
        write_text(
            self._path, self._write(evolve(pattern, comments=(self._label, *pattern.comments)))
        )
        # However large the world, most of the time goes on running it.
        self._due = perf_counter() + max(self._seconds, 3 * (perf_counter() - began))
        number, self._signal = self._signal, None
        if number == signal.SIGINT:
            raise KeyboardInterrupt
        if number:
            raise SystemExit(128 + number)

    @contextmanager
    def signals_held(self) -> Iterator[None]:
        """Ctrl-C and SIGTERM wait for the engine to be between slices. A second Ctrl-C does not."""

        def hold(number: int, _: object) -> None:
            if self._signal == number == signal.SIGINT:
                raise KeyboardInterrupt
            self._signal = number

        in_main = threading.current_thread() is threading.main_thread()
        before = {
            number: signal.signal(number, hold)
            for number in (signal.SIGINT, signal.SIGTERM)
            if in_main
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
