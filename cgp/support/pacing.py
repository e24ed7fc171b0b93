"""Long jobs run in short slices, so that commands, progress and Ctrl-C get their turn."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

SLICE_SECONDS = 0.04
_FIRST_COLLECTION_SECONDS = 30


def within_slice(most: int, seconds: float = SLICE_SECONDS) -> Iterator[int]:
    """Count from 1 up to `most`, but stop early, after at least one, once a slice has passed."""
    deadline = perf_counter() + seconds
    for count in range(1, most + 1):
        yield count
        if perf_counter() > deadline:
            return


class _Collector:
    """What the overlapping blocks of `collector_paused` share."""

    lock = threading.Lock()
    pauses = 0
    was_enabled = False
    next_run = 0.0


@contextmanager
def collector_paused() -> Iterator[None]:
    """Hold off Python's cycle collector, and leave it as it was found.

    It would spend most of a large network's time looking through tasks that are all in use.
    Pauses may overlap, from several tasks or threads. So that a long one lets no garbage pile
    up, the collector runs when an inner pause ends, for up to a fiftieth of the time.
    """
    with _Collector.lock:
        if not _Collector.pauses:
            _Collector.was_enabled = gc.isenabled()
            _Collector.next_run = perf_counter() + _FIRST_COLLECTION_SECONDS
            gc.disable()
        _Collector.pauses += 1
    try:
        yield
    finally:
        with _Collector.lock:
            _Collector.pauses -= 1
            if not _Collector.pauses and _Collector.was_enabled:
                gc.enable()
        if _Collector.pauses and _Collector.was_enabled and perf_counter() > _Collector.next_run:
            started = perf_counter()
            gc.collect()
            _Collector.next_run = started + 50 * (perf_counter() - started)
