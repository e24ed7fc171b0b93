"""Reads a saved world. It looks like a script, but it is data: Tcl never sees it.

Only the commands that `save` writes are known, with plain values. A person may add, change or
reorder those by hand. Anything else is refused, with the way to make the file a script.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from cgp.dna.scripting.commands import Commands
from cgp.dna.scripting.saving import FORMAT, HEADER
from cgp.dna.scripting.tcl import Sandbox
from cgp.dna.scripting.usage import as_command
from cgp.dna.scripting.words import CommandReader, SubstitutionError
from cgp.dna.world import World
from cgp.support.errors import CGPError, FormatError, LimitError
from cgp.support.text import quoted

_KNOWN = "init type rule fill cell generation view zoom zplane colourby rate".split()  # noqa: SIM905
_LAST = "rate"  # `save` writes this last, so a file without it was cut short
_ADVICE = (
    "A saved world is data, and nothing in it is run. If you wrote this and want it run as a"
    " script, delete the file's header line."
)


def open_saved_world(world: World, path: Path, check: Callable[[], None]) -> None:
    """Make `world` what a saved world describes. After any exception it is as it was.

    Args:
        check: Called between commands. It may raise, to stop the reading.

    Raises:
        FormatError: The file is cut short, is of a newer format, or holds more than data.
        LimitError: It has more cells than the world may hold.
    """
    # A byte that is not UTF-8 stays unprintable, so a name with one is refused and not misread.
    text = path.read_text("utf-8-sig", errors="surrogateescape")
    _check_format(text, path)
    with world.copy() as draft:
        # These commands never call Tcl, and a new `Commands` has no tags.
        commands = Commands(draft, Sandbox({}), watched=False)
        methods = commands.by_name()
        known = {name: as_command(name, methods[name], commands.run_tag) for name in _KNOWN}
        reader, is_whole = CommandReader(text), False
        for name, *words in _located(reader, path):
            check()
            if name not in known:
                raise FormatError(
                    f"{path.name}, line {reader.line}: {quoted(name)} is not data. {_ADVICE}"
                )
            try:
                if known[name](*words) is not None:
                    raise FormatError(f"'{name}' needs a value to set. Is the file cut short?")
            except CGPError as error:
                kind = LimitError if isinstance(error, LimitError) else FormatError
                raise kind(f"{path.name}, line {reader.line}: {error}") from None
            is_whole |= name == _LAST
        if not is_whole:
            raise FormatError(
                f"{path.name} is cut short: a saved world ends with a line such as '{_LAST} 1'."
            )
        world.restore(draft)


def _check_format(text: str, path: Path) -> None:
    header = re.match(rf"(?:\s*+#.*+)*?\s*+{HEADER} +(\d{{1,9}})\s", text)
    if not header:
        raise FormatError(f"{path.name} is damaged: it should begin '{HEADER} {FORMAT}'.")
    if int(header[1]) > FORMAT:
        raise FormatError(f"{quoted(path.name)} was saved by a newer cgp, in format {header[1]}.")


def _located(reader: CommandReader, path: Path) -> Iterator[list[str]]:
    """The reader's commands, with the file and the line in its errors."""
    try:
        yield from reader
    except FormatError as error:
        advice = _ADVICE if isinstance(error, SubstitutionError) else "Is the file cut short?"
        raise FormatError(f"{path.name}, line {reader.line}: {error} {advice}") from None
