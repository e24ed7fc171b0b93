"""The one way to show progress: a bar on standard error, once a job has taken a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any, Protocol

_QUIET_SECONDS = 0.7
_SECONDS_BETWEEN_LINES = 10


def short(number: int) -> str:
    """A number of any size, in few characters."""
    if abs(number) < 10**15:
        return f"{number:,}"
    from decimal import Decimal

    return f"{Decimal(number):.3e}".replace("+", "")


class Reporter(Protocol):
    """Takes how much is done; and perhaps other words for it, and a picture to show above it."""

    def __call__(
        self, done: int, text: str = "", picture: Callable[[], Any] | None = None
    ) -> None: ...


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Reporter]:
    """Off a terminal, it prints a line now and then instead."""
    on_terminal = sys.stderr.isatty()
    due = perf_counter() + (_QUIET_SECONDS if on_terminal else _SECONDS_BETWEEN_LINES)
    live: Any = None
    bar: Any = None

    def report(done: int, text: str = "", picture: Callable[[], Any] | None = None) -> None:
        nonlocal due, live, bar
        if (now := perf_counter()) < due:
            return
        text = text or f"{label} {short(done)} of {short(total)}"
        if not on_terminal:
            due = now + _SECONDS_BETWEEN_LINES
            print(text, file=sys.stderr)
            return
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress import Progress

        if live is None:
            live = Live(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
            )
            stack.enter_context(live)
            bar = Progress()
            bar.add_task(text, total=1)
            now = perf_counter()
        bar.update(bar.task_ids[0], description=text, completed=done / max(total, 1))
        live.update(Group(picture(), bar) if picture else bar, refresh=True)
        due = now + max(0.1, 20 * (perf_counter() - now))  # drawing takes a twentieth at most

    with ExitStack() as stack:
        yield report
