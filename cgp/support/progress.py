"""The one way to show progress: a bar on standard error, once a job has taken a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live
    from rich.progress import Progress

Picture = Callable[[], "RenderableType"]

_QUIET_SECONDS = 0.7
_SECONDS_BETWEEN_LINES = 10


def short(number: int) -> str:
    """Return a number of any size in few characters: with commas, or else as 1.234e56."""
    if abs(number) < 10**15:
        return f"{number:,}"
    from decimal import Decimal

    return f"{Decimal(number):.3e}".replace("+", "")


class Reporter(Protocol):
    """What `progress_bar` gives. Call it with how much is done, as often as you like.

    It may also be given other `text` for the bar, and a function that makes a rich `picture` to
    show above it.
    """

    def __call__(self, done: int, text: str = "", picture: Picture | None = None) -> None: ...


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Reporter]:
    """Show a job's progress on standard error, for the length of a `with` block.

    A quick job shows nothing. Off a terminal, a line is printed now and then in place of the bar.
    """
    on_terminal = sys.stderr.isatty()
    due = perf_counter() + (_QUIET_SECONDS if on_terminal else _SECONDS_BETWEEN_LINES)
    display: tuple[Live, Progress] | None = None  # made when first needed, since rich loads slowly

    def report(done: int, text: str = "", picture: Picture | None = None) -> None:
        nonlocal due, display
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

        if display is None:
            live = Live(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
            )
            stack.enter_context(live)
            bar = Progress()
            bar.add_task(text, total=1)
            display, now = (live, bar), perf_counter()
        live, bar = display
        bar.update(bar.task_ids[0], description=text, completed=done / max(total, 1))
        live.update(Group(picture(), bar) if picture else bar, refresh=True)
        due = now + max(0.1, 20 * (perf_counter() - now))  # drawing takes a twentieth at most

    with ExitStack() as stack:
        yield report
