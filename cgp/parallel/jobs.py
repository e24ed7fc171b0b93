"""Passes Ctrl-C on to work on other threads. Python itself gives it only to the main thread."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from cgp.support.interrupts import raise_in

T = TypeVar("T")

# A callback from C can swallow an interruption, but another too soon would break into the clean-up.
_SECONDS_BETWEEN_TRIES = 2


class Interrupted(KeyboardInterrupt):
    """Raised in a job that has been told to stop."""


class Jobs:
    """Blocking jobs, on any threads, that can be stopped together, even in an endless loop."""

    def __init__(self) -> None:
        self._threads: set[int] = set()
        self._stopped = False
        self._changed = threading.Condition()

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        """Call a job on this thread. Raises `Interrupted` once `stop` has been called."""
        thread = threading.get_ident()
        try:
            with self._changed:
                if self._stopped:
                    raise Interrupted
                self._threads.add(thread)
            return job(*arguments)
        finally:
            try:
                self._leave(thread)
            except Interrupted:  # it came just as the job ended
                self._leave(thread)

    def _leave(self, thread: int) -> None:
        with self._changed:
            self._threads.discard(thread)
            self._changed.notify_all()

    def stop(self) -> None:
        """Interrupt the jobs that are running, wait until they have ended, and start no more."""
        with self._changed:
            self._stopped = True
            while self._threads:
                for thread in self._threads:
                    raise_in(thread, Interrupted)
                self._changed.wait_for(lambda: not self._threads, _SECONDS_BETWEEN_TRIES)
