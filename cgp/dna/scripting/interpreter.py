"""Runs scripts against a world, and keeps them within their folders."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Self, TextIO

from cgp.dna.scripting.commands import Commands
from cgp.dna.scripting.opening import open_saved_world
from cgp.dna.scripting.saving import HEADER, is_saved_world, save
from cgp.dna.scripting.tcl import Command, Sandbox, Stopped
from cgp.dna.scripting.usage import DNA_COMMANDS, FORMS, UsageError, as_command
from cgp.dna.scripting.words import split_list
from cgp.dna.world import World
from cgp.support.errors import CGPError, FormatError, LimitError, one_of, suggestion
from cgp.support.files import MAX_FILE_BYTES, PathLike, path_of
from cgp.support.outputs import DNA_WORLD, objection_to_replacing
from cgp.support.text import printable, quoted

_BUILT_IN = Path(__file__).parents[1] / "scripts"
SCRIPTS = {path.stem: path for path in sorted(_BUILT_IN.glob("*.tcl"))}

_WITHHELD = ("exec", "open", "socket", "cd", "pwd", "glob", "load", "interp", "fconfigure")
_MOST_KEPT_OUTPUT = 1 << 24  # characters, where they are gathered in memory
_CHARACTERS_A_WRITE = 1 << 16  # between two checks for Ctrl-C


def load(script: PathLike, runner: str = "events", max_cells: int | None = None) -> World:
    """Return the world that a script leaves behind, or that a saved world holds.

    Args:
        script: A path, or the name of one of the built-in `SCRIPTS`.
        runner, max_cells: Those of the new `World`.

    Raises:
        ScriptError: Tcl found an error.
        LimitError: A limit on cells, memory or size was met.
        FormatError: A file is empty, is not UTF-8, or is a damaged saved world.
        CGPError: There is no such script, a command was refused, or Python has no Tcl.
    """
    world = World(runner, max_cells)
    try:
        with Interpreter(world) as interpreter:
            interpreter.source(script)
    except BaseException:
        world.close()
        raise
    return world


class Interpreter:
    """Tcl, with the article's commands acting on a world. Use it in a `with` block.

    Args:
        output: Where `puts` writes. By default, standard output.
        watched: `simulate` returns at once, and leaves the running to a viewer.

    Attributes:
        commands: The commands that act on the world, with their tags.
        has_quit: Whether the latest script said `quit`.
        has_printed: Whether any script has written to `output`.
    """

    def __init__(self, world: World, output: TextIO | None = None, watched: bool = False) -> None:
        self.world, self.output = world, output
        self.has_quit = self.has_printed = False
        self._folders = [Path.cwd().resolve()]  # that scripts may reach; the working one is first
        table: dict[str, Command] = {}  # filled in below, since the commands need the sandbox
        self._tcl = Sandbox(table, self._room_after)
        self.commands = Commands(world, self._tcl, watched)
        beyond_the_world: dict[str, Command] = {
            "save": self._save,
            "source": self._source,
            "quit": self._quit,
            "puts": self._puts,
            "flush": self._flush,
            "exit": self._exit,
            "help": self._help,
            "unknown": self._unknown,
        }
        for name, method in (self.commands.by_name() | beyond_the_world).items():
            table[name] = as_command(name, method, self.commands.run_tag)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Discard Tcl's procs and variables, and stop any script. The world stays as it is."""
        self._tcl.close()

    def stop(self) -> None:
        """From another thread: make the running script end with an error."""
        self._tcl.stop()

    def evaluate(self, script: str) -> str:
        """Run some commands, and return the value of the last.

        After an error or Ctrl-C, the world is as far as the commands got.

        Raises:
            ScriptError: Tcl found an error.
            LimitError: A limit on cells, memory or size was met.
            FormatError: A file is empty, is not UTF-8, or is a damaged saved world.
            CGPError: A command was refused, `stop` was called, or Python has no Tcl.
        """
        return self._run(lambda: self._tcl.evaluate(script))

    def source(self, script: PathLike) -> None:
        """Run a file or a built-in script, or open a saved world, which runs nothing.

        A script may source the files beside it. After an error or Ctrl-C, the world is as far as
        the script got; a saved world is opened whole or not at all.

        Raises:
            ScriptError: Tcl found an error.
            LimitError: A limit on cells, memory or size was met.
            FormatError: A file is empty, is not UTF-8, or is a damaged saved world.
            CGPError: There is no such script, a command was refused, `stop` was called, or
                Python has no Tcl.
        """
        path = path_of(script)
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            if str(script) not in SCRIPTS:
                raise CGPError(
                    f"There is no script {quoted(str(script), 200)}."
                    f"{suggestion(str(script), SCRIPTS)} The built-in ones: {', '.join(SCRIPTS)}."
                )
            path = SCRIPTS[str(script)]
        elif not is_saved_world(path):
            self._folders.append(path.resolve().parent)
        self._run(lambda: self._read(path.resolve()))

    def _read(self, path: Path) -> str:
        """Every file comes through here, so that a saved world never reaches Tcl."""
        _check_readable(path)
        if not is_saved_world(path):
            return self._tcl.source(path)
        open_saved_world(self.world, path, self._tcl.check)
        return ""

    def _run(self, job: Callable[[], str]) -> str:
        self.has_quit = False
        try:
            return self._tcl.run(job)
        except Stopped:
            if not self.has_quit:
                raise
            return ""

    def _room_after(self, words: Sequence[str]) -> int:
        """Return how many more declarations like this command are sure to succeed."""
        is_declaration = words[0] == "cell" and len(words) > 2
        if is_declaration and not self.commands.tags.get("cell"):  # a tag could do anything
            return self.world.room_to_declare
        return 0

    def _within_reach(self, name: str, folder: Path) -> Path:
        """Return the real path of a file, if scripts may reach it. Links are followed first."""
        with suppress(OSError, ValueError, RuntimeError):
            path = (folder / name).resolve()
            if any(path.is_relative_to(each) for each in self._folders):
                return path
        raise CGPError(f"{quoted(name, 200)} is outside the script's folder and the working one.")

    # The commands that reach beyond the world.

    def _source(self, name: str) -> str:
        """Run a file beside the running script, or in the working folder; or a built-in script."""
        beside = [path.parent for path in self._tcl.files[-1:]]
        for folder in (*beside, self._folders[0]):
            if os.path.isfile(folder / name):  # noqa: PTH113 (never raises)
                break
        else:
            if name in SCRIPTS:
                return self._read(SCRIPTS[name])
        return self._read(self._within_reach(name, folder))

    def _save(self, name: str) -> None:
        """Save the world in the working folder, but never over anything but a saved world."""
        path = self._within_reach(name, self._folders[0])
        inside = [path.relative_to(each) for each in self._folders if path.is_relative_to(each)]
        if all(any(part.startswith(".") for part in each.parts) for each in inside):
            raise CGPError(f"A script cannot save to a hidden file, such as {quoted(name)}.")
        if {Path(name).suffix.lower(), path.suffix.lower()} != {".tcl"}:  # a link's target too
            raise CGPError(
                f"'save' writes only .tcl files, unlike {quoted(name)}. For a picture or a model,"
                " use -o, or E in the viewer."
            )
        existed = path.exists()
        if existed and not path.is_file():  # writing to a pipe could wait for ever
            raise CGPError(f"Cannot write {quoted(name, 200)}: it is not a plain file.")
        if objection_to_replacing(path, DNA_WORLD):
            raise CGPError(f"{quoted(name)} is not a saved world, so it is kept.")
        save(self.world, path)
        done = "Replaced the saved world" if existed else "Saved the world as"
        print(f"cgp: {done} {quoted(name, 200)}.", file=sys.stderr)

    def _quit(self) -> None:
        """End the script, in a way that it cannot catch."""
        self.has_quit = True
        self._tcl.stop()
        self._tcl.check()

    def _exit(self, status: str = "0") -> None:
        """End the script, with an error unless the status is 0."""
        if status != "0":
            raise CGPError(f"The script ended with the status {quoted(status)}.")
        self._quit()

    def _puts(self, *words: str) -> None:
        """Print some text, without the control characters that a terminal would act on."""
        end = "\n"
        if len(words) > 1 and words[0] == "-nonewline":
            words, end = words[1:], ""
        match words:
            case [text] | ["stdout", text]:
                file, self.has_printed = self.output or sys.stdout, True
            case ["stderr", text]:
                file = sys.stderr
            case _:
                raise UsageError
        if isinstance(file, StringIO) and file.tell() + len(text) > _MOST_KEPT_OUTPUT:
            raise LimitError(
                f"The script printed more than {_MOST_KEPT_OUTPUT:,} characters, which is the limit"
                " for --json and the viewer."
            )
        for start in range(0, len(text), _CHARACTERS_A_WRITE):
            self._tcl.check()
            piece = text[start : start + _CHARACTERS_A_WRITE]
            file.write(re.sub(r"[^\t\n]+", lambda run: printable(run[0]), piece))
        file.write(end)

    def _flush(self, channel: str) -> None:
        """Flush a channel."""
        if channel not in ("stdout", "stderr"):
            raise UsageError
        (sys.stderr if channel == "stderr" else self.output or sys.stdout).flush()

    def _help(self, name: str | None = None) -> str:
        """Return the names of the commands, or the forms of one."""
        if name is None:
            return " ".join(DNA_COMMANDS)
        return " | ".join(FORMS[one_of(name, FORMS, "command")])

    def _unknown(self, *words: str) -> None:
        """Raise the error for a command that does not exist. Tcl calls this by itself."""
        name = "".join(words[:1])
        if name in _WITHHELD:
            raise CGPError(
                f"A script has no '{name}': it cannot run programs or open sockets, and touches"
                " files only through 'source' and 'save'."
            )
        known = split_list(self._tcl.evaluate("info commands"))
        raise CGPError(f"There is no command {quoted(name)}.{suggestion(name[:100], known)}")


def _check_readable(path: Path) -> None:
    name = quoted(path.name)
    if path.exists() and not path.is_file():  # opening a pipe could wait for ever
        raise CGPError(f"Cannot read {name}: it is not a plain file.")
    try:
        with path.open("rb") as file:
            head = file.read(200)
    except OSError as error:
        raise CGPError(f"Cannot read {name}: {error.strerror}.") from None
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LimitError(f"{name} is past the limit of {MAX_FILE_BYTES >> 20} MB.")
    if HEADER.encode().startswith(head):  # as a failed copy leaves a saved world
        raise FormatError(f"{name} is {'cut short' if head else 'empty'}.")
    if b"\0" in head:
        raise FormatError(f"{name} is not UTF-8 text. Save it as UTF-8.")
