"""The interactive viewer. `show` runs any `Scene` in it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cgp.view.app.viewer import Viewer, show

__all__ = ["Viewer", "show"]


def __getattr__(name: str) -> object:
    """Load Textual only for the viewer itself: it takes longer than printing a few frames does."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from cgp.view.app import viewer

    return getattr(viewer, name)
