"""Starts Tcl's process, and keeps one that is no longer needed for the next script.

Starting a process takes ten times as long as a short script does. A kept process deletes its safe
interpreter and makes a new one, so nothing of one script is left for the next.
"""

import atexit
from contextlib import suppress
from pathlib import Path
from time import monotonic

from cgp.support.channel import HEARTBEAT
from cgp.support.errors import CGPError
from cgp.support.processes import HelperProcess

_PROGRAM = Path(__file__).with_name("tcl_process.py")
_SECONDS_TO_START_AFRESH = 0.3

_spares: list[HelperProcess] = []  # seldom more than one; threads share it through pop and append


def process_for(arguments: tuple[str, ...]) -> HelperProcess:
    """Return a process of `tcl_process.py` with these arguments, and a new interpreter in it.

    Raises:
        CGPError: This Python has no Tcl.
    """
    try:
        import _tkinter  # noqa: F401
    except ImportError:
        raise CGPError(
            "Scripts need Tcl, which this Python lacks. Install it with 'apt install"
            " python3-tk', 'dnf install python3-tkinter' or 'brew install python-tk'. Python"
            " from python.org, conda or uv has it. The Python API and saved worlds work"
            " without it."
        ) from None
    if spare := _take():
        if spare.arguments == arguments and _has_started_afresh(spare):
            return spare
        spare.close()
    return HelperProcess(_PROGRAM, *arguments)


def keep(process: HelperProcess) -> None:
    """Take over an idle process. It is handed out again, or is ended when the program ends."""
    _close_spares()
    _spares.append(process)
    with suppress(OSError):  # it has died, which the next script will find out
        process.send("attempt", "start_afresh")  # the answer is read when the process is wanted


def _take() -> HelperProcess | None:
    with suppress(IndexError):
        return _spares.pop()
    return None


def _has_started_afresh(process: HelperProcess) -> bool:
    give_up_at = monotonic() + _SECONDS_TO_START_AFRESH
    with suppress(EOFError, OSError):
        # After a fork the process is another's, and so it does not count as running.
        while process.is_running() and monotonic() < give_up_at:
            if (message := process.receive()) != HEARTBEAT:
                return message == ("done", "0", "", "")
    return False


@atexit.register
def _close_spares() -> None:
    while spare := _take():
        spare.close()
