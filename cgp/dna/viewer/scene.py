"""A DNA world in the viewer."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path
from typing import TypeVar

from rich.color import Color
from rich.console import RenderableType
from rich.style import Style
from rich.text import Text

from cgp.core.topology import Box
from cgp.core.topology import Point as Pixel
from cgp.dna.export import export
from cgp.dna.lattice import Position
from cgp.dna.pictures.spheres import ruleset_colour
from cgp.dna.rulebook import Cell
from cgp.dna.rules import SPACE
from cgp.dna.scripting.interpreter import SCRIPTS, Interpreter
from cgp.dna.scripting.saving import save
from cgp.dna.viewer.camera import Lens
from cgp.dna.viewer.editor import Editor
from cgp.dna.world import World
from cgp.support.errors import CGPError
from cgp.support.outputs import DNA_WORLD, MODEL_3D, PICTURE
from cgp.support.text import printable
from cgp.view.app.controls import ask_for_new_file
from cgp.view.drawing import palette as inks
from cgp.view.drawing.frames import shows_colour
from cgp.view.scene import Action, Scene
from cgp.view.screen import Screen

T = TypeVar("T")

_TRANSCRIPT_LINES = 8


class DnaScene(Scene):
    """Shows an interpreter's world. Going back reruns from the last edit."""

    mouse = "Click to place or erase; right-drag to pan; wheel to zoom"

    def __init__(self, interpreter: Interpreter, title: str = "") -> None:
        super().__init__()
        self.interpreter, self.world, self.title = interpreter, interpreter.world, title
        self.camera = self._lens = Lens(self.world)
        self.transcript = ["This is Tcl. 'help' lists the commands, and Escape stops a script."]
        self._scripting = False
        self._start: World | None = None  # the world before the first step since the last edit
        self._pen: Cell | None = None
        self._erasing = False
        self._screen = Screen(0, 0)
        self._phrases: list[str] = []
        self._sections: list[tuple[str, RenderableType]] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self.interpreter.stop()

    # Time.

    @property
    def generation(self) -> int:
        return self.world.generation

    async def advance(self, generations: int) -> int:
        self.rate = self.world.view.rate or 1
        if self._start is None:
            self._start = await self._on_a_thread(self.world.copy)
        if self.interpreter.commands.tags.get("step"):
            await self._script(partial(self.interpreter.evaluate, "step"))
            return 1
        return await self._on_a_thread(partial(self.world.advance, generations))

    async def rewind(self, generation: int) -> None:
        earliest = (self._start or self.world).generation
        if not self._start or generation < earliest:
            raise CGPError(f"The earliest generation that is kept is {earliest:,}.")
        self._start.view = self.world.view
        await self._on_a_thread(partial(self.world.restore, self._start))

    def _edited(self, unsaved: bool = True) -> None:
        self._start, self.unsaved = None, unsaved
        self.shell.redraw()

    # Commands.

    def actions(self) -> list[Action]:
        return [
            *self._lens.actions(),
            Action("enter", "Place a cell at the cursor, or erase it", self._press_cursor),
            Action("p", "Pick the type and the ruleset to place", self._pick),
            Action(":", "The console", self._console, "console"),
            Action("escape", "Stop a script", self.interpreter.stop),
            Action("R", "Edit the rulesets and the types", self._edit_rules, "rules"),
            Action("o", "Load a script", self._load, "load"),
            Action("c", "Reset: no cells, or no types and rules either", self._reset),
            Action("S ctrl+s", "Save", self._save),
            Action("E", "Export as PNG, GIF or a 3D model", self._export),
        ]

    async def press(self, cell: Pixel, continuing: bool) -> None:
        seen, on_layer = self._lens.under(cell)
        if not continuing:
            self._erasing = seen is not None
        if self._erasing and seen and not (continuing and seen[2] != self.world.view.layer):
            await self._place(seen, Cell(SPACE))
        elif not self._erasing and on_layer:
            await self._place(on_layer, self._pen_in_use())
        elif not self._erasing:
            raise CGPError("The layer is edge on. Turn the view, or use the cursor's keys.")

    async def _press_cursor(self) -> None:
        place = self._lens.place
        filled = await self._on_a_thread(partial(self.world.cell, place))
        await self._place(place, Cell(SPACE) if filled else self._pen_in_use())

    async def _place(self, place: Position, cell: Cell) -> None:
        self._lens.hold()
        self._lens.place, self.world.view.layer = place, place[2]
        await self._on_a_thread(partial(self.world.put, [place], *cell))
        self._edited()

    def _pens(self) -> list[Cell]:
        book = self.world.book
        pens = [Cell(type, name) for name in book.rulesets for type in book.types if type != SPACE]
        if not pens:
            raise CGPError("A cell needs a type and a ruleset. Press R to make them, or o to load.")
        return pens

    def _pen_in_use(self) -> Cell:
        pens = self._pens()
        return self._pen if self._pen and self._pen in pens else pens[0]

    async def _pick(self) -> None:
        pens = self._pens()
        chosen = await self.shell.choose("Place which cells?", [" of ".join(pen) for pen in pens])
        self._pen = self._pen if chosen is None else pens[chosen]

    async def _edit_rules(self) -> None:
        await Editor(self.world.book, self.shell, self._edited).run()

    async def _console(self) -> None:
        commands = self.interpreter.commands
        while line := await self.shell.ask("%", above="\n".join(self.transcript)):
            self._note(f"% {line}")
            try:
                self._note(await self._script(partial(self.interpreter.evaluate, line)))
            except CGPError as error:
                self._note(str(error))
            if self.interpreter.has_quit or commands.running:
                break
        self._obey()

    async def _script(self, job: Callable[[], T]) -> T:
        """What it prints goes to the console."""
        edits, rate = self.world.edits, self.world.view.rate
        self.interpreter.output = printed = StringIO()
        self._scripting = True
        self.shell.redraw()
        try:
            with redirect_stderr(printed):
                return await self._on_a_thread(job)
        finally:
            self._scripting = False
            self._note(printed.getvalue())
            if self.world.edits != edits:
                self._edited()
            if rate and not self.world.view.rate:
                self.shell.pause()
            self.shell.redraw()

    def _obey(self) -> None:
        """`simulate` and `quit` are for the shell to carry out."""
        commands = self.interpreter.commands
        if self.interpreter.has_quit:
            self.shell.leave()
        elif commands.running and self.world.view.rate:
            self.shell.play()
        commands.running = False

    def _note(self, text: str) -> None:
        lines = [line[:300] + "..." * (len(line) > 300) for line in text.splitlines()[-100:]]
        self.transcript = [*self.transcript, *lines][-_TRANSCRIPT_LINES:]

    async def _load(self) -> None:
        choices = [*SCRIPTS, *sorted(path.name for path in Path().glob("*.tcl"))[:40]]
        name = await self.shell.ask("Load a script", choices=choices)
        if name and await self.may_discard():
            before = await self._on_a_thread(self.world.copy)
            commands = self.interpreter.commands
            tags, commands.tags = commands.tags, {}
            self.world.restore(World())
            try:
                await self._script(partial(self.interpreter.source, name))
            except CGPError:
                self.world.restore(before)
                commands.tags = tags
                raise
            self.title = Path(name).stem
            self._lens.release()
            self._edited(unsaved=False)
            self.shell.pause()
            self._obey()

    async def _reset(self) -> None:
        options = ["Remove the cells", "Remove the cells, the types and the rulesets"]
        chosen = await self.shell.choose("Reset", options)
        if chosen is not None and await self.may_discard():
            await self._on_a_thread(partial(self.world.clear, rules_too=bool(chosen)))
            self.shell.pause()
            self._edited(unsaved=self.unsaved and not chosen)

    async def _save(self) -> None:
        if path := await ask_for_new_file(self.shell, "Save as", "world.tcl", DNA_WORLD):
            await self._on_a_thread(partial(save, self.world, path))
            self.unsaved = False
            self.shell.say(f"Saved {path}")

    async def _export(self) -> None:
        if path := await ask_for_new_file(
            self.shell, "Export as .png, .gif or .glb", "world.png", PICTURE, MODEL_3D, DNA_WORLD
        ):
            await self._on_a_thread(partial(export, self.world, path))
            self.shell.say(f"Exported {path}")

    # What is shown. While a script has the world, it is the last frame.

    async def first_view(self) -> None:
        self._obey()

    async def extent(self) -> None:
        return None

    async def draw(self, columns: int, rows: int) -> Screen:
        if not self._scripting:
            await self._on_a_thread(partial(self._draw, columns, rows))
        return self._screen

    def _draw(self, columns: int, rows: int) -> None:
        screen = Screen.of_pixels(self._lens.take(columns, rows).bytes(), shows_colour())
        self.cursor, seen = self._lens.pixel_of_cursor(), self.camera.box(columns, rows)
        column, row, _, _ = self.camera.characters_of(Box(*self.cursor, 1, 1), seen)
        screen.write(column, row, "+", inks.TEXT)
        self._screen = screen
        self._describe()

    def _describe(self) -> None:
        world, place = self.world, self._lens.place
        self._phrases = [f"{world.population:,} cells", *["settled"] * world.settled]
        self._phrases += [f"cut at z = {place[2]}"] * world.view.cut + ["edited"] * self.unsaved
        scores = [
            (name, n, ruleset_colour(i)) for i, (name, n) in enumerate(world.scores().items())
        ]
        counts = [(name, n, world.book.types[name]) for name, n in world.types().items()]
        here = " of ".join(world.cell(place) or [SPACE])
        self._sections = [
            ("scores", _table(sorted(scores, key=lambda each: -each[1]))),
            ("types", _table(counts)),
            ("cursor", Text(printable("{{{} {} {}}} ".format(*place) + here))),
        ]
        if scores and counts:
            self._sections.append(("placing", Text(" of ".join(self._pen_in_use()))))

    async def status(self) -> list[str]:
        return ["running a script; Escape stops it"] if self._scripting else self._phrases

    async def panel(self) -> list[tuple[str, RenderableType]]:
        return self._sections


def _table(rows: list[tuple[str, int, tuple[float, ...]]]) -> Text:
    return Text("\n").join(
        Text.assemble(
            ("● ", Style(color=Color.from_rgb(*(255 * part for part in colour[:3])))),
            f"{name[:17]:17} {count:>9,}",
        )
        for name, count, colour in rows[:12]
    )
