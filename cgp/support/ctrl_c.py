"""Holds Ctrl-C back during work that must not be left half done.

Python raises KeyboardInterrupt between any two instructions. Between a step's changes to the cells
and its count of generations, that would leave a world that never was. So such work is put in a
`held` block, and the long waits within it in `allowed` blocks. They nest in any order. Only the
main thread hears signals, so on other threads they do nothing.

Compiled code is such work too: numba does not expect an exception while it hands back arrays.
"""

import _signal as signal  # type: ignore[import-not-found]
import threading
from _thread import interrupt_main
from collections.abc import Callable
from concurrent.futures import Future
from types import FrameType
from typing import Any, TypeVar

from cgp.support.interrupts import result_of

T = TypeVar("T")

_LARGE = 500_000  # cells or places; a pass over so many takes up to a fifth of a second
_SECONDS_TO_RETRY = 0.05


class _State(threading.local):
    holding = False
    before_compiling: tuple[bool, ...] = ()  # `holding`, as each nested compilation found it
    heard = False  # whether a Ctrl-C is waiting
    usual: Callable[[int, FrameType | None], Any] | None = None  # the handler that ours replaces


_state = _State()


class _Block:
    """Sets whether Ctrl-C is held. It is a class, as a script enters one for every command."""

    def __init__(self, holding: bool) -> None:
        self._holding, self._installed = holding, False

    def __enter__(self) -> None:
        self._before = _state.holding
        if _state.heard and not self._holding:
            _deliver()
        _state.holding = self._holding
        if self._holding and not _state.usual:
            self._installed = _install()

    def __exit__(self, *_: object) -> None:
        try:
            if self._installed:
                signal.signal(signal.SIGINT, _state.usual)
            _state.holding = self._before
            if _state.heard and not self._before:
                _deliver()
        finally:
            if self._installed:
                _state.usual, _state.holding = None, False


def held() -> _Block:
    """A `with` block in which Ctrl-C waits, until the block ends or an `allowed` one begins."""
    return _Block(holding=True)


def allowed() -> _Block:
    """A `with` block, within a `held` one, in which Ctrl-C takes effect at once."""
    return _Block(holding=False)


def is_waiting() -> bool:
    """Whether a Ctrl-C is being held back."""
    return _state.heard


def is_large(size: int) -> bool:
    """Whether work on so many cells takes too long for Ctrl-C to wait."""
    return size > _LARGE


def calculate(job: Callable[[], T], size: int) -> T:
    """Do a job in native code, which cannot hear Ctrl-C, on so many cells or places.

    Ctrl-C waits for a small job. A large one runs on a thread, and Ctrl-C leaves it to finish
    unheeded. So a large job must change nothing that its caller keeps.
    """
    if not is_large(size):
        with held():
            return job()
    future: Future[T] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, name="cgp-dna", daemon=True).start()
    with allowed():
        return result_of(future)


def begin_compiling() -> None:
    """Allow Ctrl-C while numba compiles: that takes seconds, and comes before the work starts."""
    _state.before_compiling = (*_state.before_compiling, _state.holding)
    _state.holding = False


def end_compiling() -> None:
    """Hold Ctrl-C again, if it was held at the matching `begin_compiling`."""
    if _state.before_compiling:
        _state.holding = _state.before_compiling[-1]
        _state.before_compiling = _state.before_compiling[:-1]


def _install() -> bool:
    """`signal` wraps `_signal` to give enums, which takes longer than a small world's step."""
    if threading.current_thread() is not threading.main_thread():
        return False
    usual = signal.getsignal(signal.SIGINT)
    if not callable(usual):  # Ctrl-C is ignored, or ends the process outright
        return False
    _state.usual = usual
    signal.signal(signal.SIGINT, _hear)
    return True


def _hear(_number: int, frame: FrameType | None) -> None:
    if not _state.holding and frame and frame.f_code.co_name == "__del__":
        # Python would drop the exception there. This is not rare: a signal that comes while a large
        # network is being freed is handled in the first finaliser. So it is sent again.
        threading.Timer(_SECONDS_TO_RETRY, interrupt_main).start()
        return
    _state.heard = True
    if not _state.holding:
        _deliver(frame)


def _deliver(frame: FrameType | None = None) -> None:
    _state.heard = False
    if _state.usual:
        _state.usual(signal.SIGINT, frame)
