"""The keys that every scene has."""

from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path

from cgp.core.topology import Point
from cgp.support.errors import CGPError
from cgp.support.outputs import PICTURE, Kind, Output, check_outputs, objection_to_replacing
from cgp.support.units import parse_count
from cgp.view.app.pacer import Pacer
from cgp.view.scene import Action, Scene, Shell

_WAYS = ((-1, 0), (0, 1), (0, -1), (1, 0))


async def ask_for_new_file(shell: Shell, question: str, default: str, *kinds: Kind) -> Path | None:
    """Ask for a path to write one of these kinds of content to; the extension chooses which.

    If a file is there, the user is told whether it holds something else, and must agree to
    replace it. Returns None if they do not.

    Raises:
        CGPError: The path cannot be written, or its extension promises something else.
    """
    answer = await shell.ask(question, default)
    if not answer:
        return None
    path = Path(answer).expanduser()
    kind = next((each for each in kinds if path.suffix.lower() in each.extensions), kinds[0])
    check_outputs(Output(path, kind), force=True)
    warning = objection_to_replacing(path, kind)
    if not path.exists() or await shell.confirm(f"{warning or ''} Replace {path}?".lstrip()):
        return path
    return None


class Controls:
    """Time, the camera and the cursor."""

    def __init__(self, scene: Scene, pacer: Pacer, press: Callable[[Point, bool], None]) -> None:
        self.pen_down = False
        self._scene, self._pacer, self._press = scene, pacer, press

    def actions(self) -> list[Action]:
        """In the order of the help page."""
        scene, pacer = self._scene, self._pacer
        pans = zip(("left j", "down k", "up l", "right ;"), _WAYS, strict=True)
        moves = zip("aswd", _WAYS, strict=True)
        return [
            Action("g space", "Go, or pause", pacer.toggle, "go"),
            Action("n", "Next generation", pacer.one_more, "next"),
            Action("b", "Back a generation", self._back, "back"),
            Action("t", "Go to a generation", self._go_to),
            Action("]", "Faster, slower", partial(pacer.faster, 1), "faster"),
            Action("[", "Faster, slower", partial(pacer.faster, -1)),
            Action("}", "Double the step at every frame", pacer.double),
            Action("+ =", "Zoom in, out", partial(scene.camera.zoom_by, 1), "zoom"),
            Action("- _", "Zoom in, out", partial(scene.camera.zoom_by, -1)),
            *(Action(keys, "Move the view", partial(self._pan, *way)) for keys, way in pans),
            Action("f", "Fit everything in", self._fit, "fit"),
            Action("F", "Follow it as it moves", self._follow),
            *(Action(keys, "Move the cursor", partial(self._move, *way)) for keys, way in moves),
            Action(
                "enter",
                "Toggle the cell, or place the stamp",
                lambda: self._press(scene.cursor, False),
            ),
            Action("p", "Put the pen down, or lift it: the cursor draws", self._pen),
            Action("E", "Export the picture as PNG, GIF or SVG", self._export),
        ]

    async def _back(self) -> None:
        heading = None if self._pacer.playing else self._pacer.target
        await self._head_for((self._scene.generation if heading is None else heading) - 1)

    async def _go_to(self) -> None:
        if answer := await self._scene.shell.ask("Go to generation (such as 1103, 1e6 or 2^40)"):
            await self._head_for(parse_count(answer))

    async def _head_for(self, generation: int) -> None:
        self._pacer.pause()
        if generation < self._scene.generation:
            await self._scene.rewind(generation)
        self._pacer.go_to(generation)

    def _pan(self, dx: int, dy: int) -> None:
        camera, (columns, rows) = self._scene.camera, self._scene.shell.board_size
        (x, y), (left, top) = self._scene.cursor, (camera.x, camera.y)
        camera.pan(dx * max(columns // 10, 1), dy * max(rows // 10, 1))
        self._scene.cursor = x + camera.x - left, y + camera.y - top
        self._scene.following = False

    def _move(self, dx: int, dy: int) -> None:
        scene = self._scene
        stride = ceil(scene.camera.per_character[0])
        x, y = scene.cursor = scene.cursor[0] + dx * stride, scene.cursor[1] + dy * stride
        seen = scene.camera.box(*scene.shell.board_size)
        if not (0 <= x - seen.x < seen.width and 0 <= y - seen.y < seen.height):
            scene.camera.x, scene.camera.y = x, y
        if self.pen_down:
            self._press(scene.cursor, True)

    def _pen(self) -> None:
        self.pen_down = not self.pen_down
        if self.pen_down:
            self._press(self._scene.cursor, False)

    async def _fit(self) -> None:
        scene = self._scene
        scene.camera.fit(await scene.extent(), *scene.shell.board_size)
        scene.cursor = scene.camera.x, scene.camera.y

    def _follow(self) -> None:
        self._scene.following = not self._scene.following

    async def _export(self) -> None:
        from cgp.view.drawing.export import save_sights

        scene, sight = self._scene, self._scene.sight
        if sight is None:
            raise CGPError("This view has no cells to export.")
        if path := await ask_for_new_file(
            scene.shell, "Export the picture as", "picture.png", PICTURE
        ):
            save_sights([sight], path, 1200, scene.title)
            scene.shell.say(f"Exported {path}")
