"""The shell, which runs any `Scene` in the terminal. Start with `running.py`, then `viewer.py`."""

from typing import TYPE_CHECKING

from cgp.view.app.running import show

if TYPE_CHECKING:
    from cgp.view.app.viewer import Viewer

__all__ = ["Viewer", "show"]


def __getattr__(name: str) -> object:
    """Load Textual only for the viewer itself: it takes longer than printing a few frames does."""
    if name != "Viewer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from cgp.view.app.viewer import Viewer

    return Viewer
