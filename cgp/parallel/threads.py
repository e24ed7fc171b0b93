"""A pool of threads that Ctrl-C can stop.

Python raises `KeyboardInterrupt` only in the main thread, and its own pool waits for the jobs
that are running, even at exit. A job here, such as one run of a sweep, may take hours.
"""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread, get_ident
from time import perf_counter, sleep
from typing import Any, TypeVar

from cgp.support.interrupts import frames_of, raise_in

T = TypeVar("T")

_SECONDS_TO_STOP = 0.3
_SECONDS_BETWEEN_LOOKS = 0.01


class Pool:
    """Runs jobs on up to `size` threads, which start as they are needed."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._threads: list[Thread] = []
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._is_closed = False
        self._busy: set[int] = set()  # the threads that are in a job
        self._lock = Lock()  # guards the two above

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """Run a job when a thread is free."""
        future: Future[T] = Future()
        self._jobs.put((future, job))
        if len(self._threads) < self._size:
            # A daemon, so that a job that is stuck in compiled code cannot hold up the exit.
            thread = Thread(target=self._work, name="cgp-worker", daemon=True)
            self._threads.append(thread)
            thread.start()
        return future

    def _work(self) -> None:
        with suppress(KeyboardInterrupt):  # from `close`, just as a job ended
            while self._run_next():
                pass

    def _run_next(self) -> bool:
        """Wait for a job and run it; or return False, if the pool has been closed."""
        next_job = self._jobs.get()
        with self._lock:
            if next_job is None or self._is_closed:
                return False
            self._busy.add(get_ident())
        future, job = next_job
        try:
            finish = partial(future.set_result, job())
        except BaseException as error:
            finish = partial(future.set_exception, error)
        with self._lock:
            self._busy.discard(get_ident())
        finish()
        return True

    def close(self) -> None:
        """Drop the jobs that have not begun, and raise `KeyboardInterrupt` in those that have."""
        with self._lock:
            self._is_closed = True
            if self._busy:
                Thread(target=self._interrupt_jobs, name="cgp-stopper", daemon=True).start()
        for _ in self._threads:
            self._jobs.put(None)
        deadline = perf_counter() + _SECONDS_TO_STOP
        for thread in filter(Thread.is_alive, self._threads):
            thread.join(max(0, deadline - perf_counter()))

    def _interrupt_jobs(self) -> None:
        while self._busy:
            with self._lock:
                for thread in [each for each in self._busy if not _is_compiling(each)]:
                    self._busy.remove(thread)
                    raise_in(thread)
            sleep(_SECONDS_BETWEEN_LOOKS)


def _is_compiling(thread: int) -> bool:
    """LLVM calls back into Python, and an exception there would be printed and then lost."""
    frames = frames_of(thread)
    return any(frame.f_globals.get("__name__", "").startswith("llvmlite.") for frame in frames)
