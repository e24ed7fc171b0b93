"""Sleeping and waking, at the least cost that trio allows. A run spends half its time here.

trio's `wait_task_rescheduled` builds a request for its scheduler each time that a task sleeps,
and `reschedule` builds an answer each time that one is woken. Ours are always the same, so both
are made once. The request is taken from trio itself, and nothing here depends on what is in it.
tests/network/test_sleep.py fails if a version of trio stops allowing this.
"""

from collections.abc import Generator
from types import coroutine
from typing import Any

import outcome
from trio.lowlevel import Abort, wait_task_rescheduled

AWAKE = outcome.Value(None)
KILLED = outcome.Value(None)
REPLACED = outcome.Value(None)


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
    """Sleep until `reschedule(task, answer)`, and return the answer: one of the three above."""
    return (yield _REQUEST)
