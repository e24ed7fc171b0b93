"""Sleeping and waking, at the least cost that trio allows. A run spends half its time here.

`wait_task_rescheduled` builds a request for trio's scheduler, and `reschedule` an answer, each
time. Ours are always the same, so both are made once. The request is taken from trio itself, and
nothing here depends on what is in it.
"""

from collections.abc import Generator
from types import coroutine
from typing import Any

import outcome
from trio.lowlevel import Abort, wait_task_rescheduled

AWAKE = outcome.Value(None)
KILLED = outcome.Value(None)


def _request() -> object:
    # Refuse cancellation: tasks end when the server dismisses them, and a tick always ends whole.
    waiting = wait_task_rescheduled(lambda _: Abort.FAILED)
    try:
        return waiting.send(None)
    finally:
        waiting.close()


_REQUEST = _request()


@coroutine
def asleep() -> Generator[object, Any, object]:
    """Sleep until `reschedule(task, answer)`, and return the answer: AWAKE or KILLED."""
    return (yield _REQUEST)
