"""Runs scripts against a world, and keeps them within their folders."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TextIO

from cgp.dna.commands import NAMES, Commands, UsageError, as_command
from cgp.dna.saving import FORMAT, HEADER, is_saved_world, save
from cgp.dna.tcl import Sandbox, Stopped
from cgp.dna.world import World
from cgp.support.errors import CGPError, FormatError, LimitError, one_of, suggestion
from cgp.support.files import MAX_FILE_BYTES, PathLike
from cgp.support.text import printable, quoted

SCRIPTS = {path.stem: path for path in sorted(Path(__file__).with_name("scripts").glob("*.tcl"))}

_WITHHELD = ("exec", "open", "socket", "cd", "pwd", "glob", "load", "interp", "fconfigure")


def load(script: PathLike, runner: str = "events", max_cells: int | None = None) -> World:
    """The world that a script, a saved world or a built-in name leaves behind."""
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
        has_quit: Whether a script has said `quit`.
    """

    def __init__(self, world: World, output: TextIO | None = None, watched: bool = False) -> None:
        self.world, self.output = world, output
        self.has_quit = self.has_printed = False
        table: dict[str, Callable[..., Any]] = {}
        self._tcl = Sandbox(table)
        self.commands = Commands(world, self._tcl, watched)
        self._folders = [Path.cwd().resolve()]
        self._usages: dict[str, str] = {}
        for name in (*NAMES, "puts", "flush", "exit", "help", "unknown"):
            method = getattr(self.commands, name, None) or getattr(self, f"_{name}")
            table[name] = as_command(name, method, self.commands)
            self._usages[name] = " | ".join(map(str.strip, str(method.__doc__).splitlines()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End Tcl. The world stays as it is."""
        self._tcl.close()

    def stop(self) -> None:
        """From another thread: make the running script end with an error."""
        self._tcl.stop()

    def evaluate(self, script: str) -> str:
        """Run some commands, and return the value of the last."""
        return self._run(lambda: self._tcl.evaluate(script))

    def source(self, script: PathLike) -> None:
        """Run a file, or a built-in script by its name. It may source the files beside it."""
        path = Path(script).expanduser()
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            if str(script) not in SCRIPTS:
                raise CGPError(
                    f"There is no script {quoted(str(script), 200)}."
                    f"{suggestion(str(script), SCRIPTS)} The built-in ones: {', '.join(SCRIPTS)}."
                )
            path = SCRIPTS[str(script)]
        path = path.resolve()
        self._folders.append(path.parent)
        self._run(lambda: self._tcl.source(_readable(path)))

    def _run(self, job: Callable[[], str]) -> str:
        self.has_quit = False
        try:
            return self._tcl.run(job)
        except Stopped:
            if not self.has_quit:
                raise
            return ""

    def _within_reach(self, name: str, folder: Path) -> Path:
        with suppress(OSError, ValueError, RuntimeError):
            path = (folder / name).resolve()
            if any(path.is_relative_to(each) for each in self._folders):
                return path
        raise CGPError(f"{quoted(name, 200)} is outside the script's folder and the working one.")

    # The commands that reach beyond the world.

    def _source(self, name: str) -> str:
        """source file"""
        beside = [path.parent for path in self._tcl.files[-1:]]
        for folder in (*beside, self._folders[0]):
            if os.path.isfile(folder / name):  # noqa: PTH113 (never raises)
                break
        else:
            if name in SCRIPTS:
                return self._tcl.source(SCRIPTS[name])
        return self._tcl.source(_readable(self._within_reach(name, folder)))

    def _save(self, name: str) -> None:
        """save file"""
        path = self._within_reach(name, self._folders[0])
        inside = [path.relative_to(each) for each in self._folders if path.is_relative_to(each)]
        if all(any(part.startswith(".") for part in each.parts) for each in inside):
            raise CGPError(f"A script cannot save to a hidden file, such as {quoted(name)}.")
        if path.suffix.lower() in (".png", ".gif", ".glb"):
            raise CGPError(
                "'save' writes a script. For a picture or a model, use -o, or E in the viewer."
            )
        if path.exists() and not is_saved_world(path):
            raise CGPError(f"{quoted(name)} is not a saved world, so it is kept.")
        save(self.world, path)

    def _quit(self) -> None:
        """quit"""
        self.has_quit = True
        self._tcl.stop()
        self._tcl.check()

    def _exit(self, status: str = "0") -> None:
        """exit ?status?"""
        if status != "0":
            raise CGPError(f"The script ended with the status {quoted(status)}.")
        self._quit()

    def _puts(self, *words: str) -> None:
        """puts ?-nonewline? ?stdout|stderr? text"""
        end = "" if len(words) > 1 and words[0] == "-nonewline" else "\n"
        match words[not end :]:
            case [text] | ["stdout", text]:
                file, self.has_printed = self.output or sys.stdout, True
            case ["stderr", text]:
                file = sys.stderr
            case _:
                raise UsageError
        file.write(re.sub(r"[^\t\n]+", lambda run: printable(run[0]), text) + end)

    def _flush(self, channel: str) -> None:
        """flush stdout|stderr"""
        (sys.stderr if channel == "stderr" else self.output or sys.stdout).flush()

    def _help(self, name: str | None = None) -> str:
        """help ?command?"""
        return (
            " ".join(NAMES) if name is None else self._usages[one_of(name, self._usages, "command")]
        )

    def _unknown(self, *words: str) -> None:
        """unknown command"""
        name = "".join(words[:1])
        if name in _WITHHELD:
            raise CGPError(
                f"A script has no '{name}': it cannot run programs or open sockets, and touches"
                " files only through 'source' and 'save'."
            )
        known = self._tcl.split(self._tcl.evaluate("info commands"))
        raise CGPError(f"There is no command {quoted(name)}.{suggestion(name, known)}")


def _head(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(200)
    except OSError as error:
        raise CGPError(f"Cannot read {quoted(path.name)}: {error.strerror}.") from None


def _readable(path: Path) -> Path:
    head = _head(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LimitError(f"{quoted(path.name)} is past the limit of {MAX_FILE_BYTES >> 20} MB.")
    if "\0" in head:
        raise FormatError(f"{quoted(path.name)} is not UTF-8 text. Save it as UTF-8.")
    if (saved := re.match(rf"{HEADER} (\d+)", head)) and int(saved[1]) > FORMAT:
        raise FormatError(f"{quoted(path.name)} was saved by a newer cgp, in format {saved[1]}.")
    return path
