"""The one way to show progress: a bar on standard error, once a job has taken a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any

_QUIET_SECONDS = 0.7
_SECONDS_BETWEEN_LINES = 10


def short(number: int) -> str:
    """A number of any size, in few characters."""
    if abs(number) < 10**15:
        return f"{number:,}"
    from decimal import Decimal

    return f"{Decimal(number):.3e}".replace("+", "")


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with how much is done. Off a terminal it prints a line now and
    then instead."""
    on_terminal = sys.stderr.isatty()
    due = perf_counter() + (_QUIET_SECONDS if on_terminal else _SECONDS_BETWEEN_LINES)
    bar: Any = None

    def report(done: int) -> None:
        nonlocal due, bar
        if perf_counter() < due:
            return
        text = f"{label} {short(done)} of {short(total)}"
        due = perf_counter() + (0.1 if on_terminal else _SECONDS_BETWEEN_LINES)
        if not on_terminal:
            print(text, file=sys.stderr)
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(text, total=1)
        bar.update(bar.task_ids[0], description=text, completed=done / max(total, 1))

    with ExitStack() as stack:
        yield report
