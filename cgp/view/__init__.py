"""Pictures of worlds: rich renderables, the interactive app, and image files.

For a script, `picture` draws a pattern, and a `Watcher` draws a running world with its tasks.
"""

from cgp.view.camera import Camera
from cgp.view.drawing.frames import Watcher, picture

__all__ = ["Camera", "Watcher", "picture"]
