"""Keeps Ctrl-C from being lost while numba compiles.

LLVM calls back into Python after each long stretch of its own work, so that is where an
interruption is most often raised. An exception cannot pass through C, so Python would print it and
go on. Here it is held, and raised again at numba's next step.
"""

import sys
import threading
from typing import Any

from numba.core import event

from cgp.support import ctrl_c


class _Keeper(event.Listener):  # type: ignore[misc]
    """numba compiles on one thread at a time, and its events nest."""

    def __init__(self) -> None:
        self._outermost: object = None
        self._usual_hook = sys.unraisablehook
        self._held: dict[int, BaseException] = {}  # by thread

    def _hold(self, lost: Any) -> None:
        if isinstance(lost.exc_value, KeyboardInterrupt):
            self._held[threading.get_ident()] = lost.exc_value
        else:
            self._usual_hook(lost)

    def on_start(self, started: Any) -> None:
        if self._outermost is None:
            self._usual_hook, self._outermost = sys.unraisablehook, started.data
            sys.unraisablehook = self._hold

    def on_end(self, ended: Any) -> None:
        if ended.data is self._outermost:
            sys.unraisablehook, self._outermost = self._usual_hook, None
        if interruption := self._held.pop(threading.get_ident(), None):
            raise interruption from None


class _Allower(event.Listener):  # type: ignore[misc]
    """Work that holds Ctrl-C back may have to be compiled first. That need not be waited for."""

    def on_start(self, _: object) -> None:
        ctrl_c.begin_compiling()

    def on_end(self, _: object) -> None:
        ctrl_c.end_compiling()


def keep_interrupts() -> None:
    """From now on, lose no KeyboardInterrupt while numba compiles."""
    event.register("numba:compile", _Allower())
    keeper = _Keeper()
    for kind in ("numba:compile", "numba:run_pass"):
        event.register(kind, keeper)
