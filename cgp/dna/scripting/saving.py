"""Writes a saved world: a header, and then the commands that rebuild it. `opening` reads one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from cgp.dna.lattice import KIND, XYZ, latest
from cgp.dna.scripting.words import as_list, as_word
from cgp.dna.world import World
from cgp.support.files import PathLike, atomic_write, path_of
from cgp.support.text import printable

HEADER = "# cgp dna world, format"
FORMAT = 1

_CELLS_A_COMMAND = 20_000


def save(world: World, path: PathLike, comment: str = "") -> None:
    """Write a saved world, from which `load` resumes exactly.

    After an error or Ctrl-C, the path is as it was.

    Args:
        comment: Some text for the top of the file.

    Raises:
        CGPError: The file cannot be written.
    """
    with atomic_write(path) as file:
        for line in _lines(world, comment):
            file.write(f"{line}\n".encode())


def is_saved_world(path: PathLike) -> bool:
    """Return whether a saved world's header is among a file's first comments. It is never run."""
    with (
        suppress(OSError),
        path_of(path).open(encoding="utf-8-sig", errors="replace") as file,
    ):
        comments = takewhile(lambda line: line[:1] in ("", "#"), map(str.strip, file))
        return any(line.startswith(HEADER) for line in comments)
    return False


def _lines(world: World, comment: str) -> Iterator[str]:
    book, view = world.book, world.view
    yield f"{HEADER} {FORMAT}"
    for line in comment.splitlines():  # a last backslash would comment out the next line
        yield f"# {printable(line)}".rstrip("\\ ")
    yield "init"
    for name, colour in book.types.items():
        yield f"type {as_word(name)} {as_list(colour)}"
    for name, by_subject in book.rulesets.items():
        yield f"rule add {as_word(name)}"
        for subject, rules in by_subject.items():
            for result, conditions in rules:
                tests = as_list(part for condition in conditions for part in condition)
                yield f"rule add {as_word(name)} {as_word(subject)} {{{as_word(result)} {tests}}}"
    rows = latest(world.rows())
    # By name, since the numbers of kinds depend on the order in which the world was built.
    for cell, kind in sorted((cell, kind) for kind, cell in enumerate(book.kinds)):
        places = rows[rows[:, KIND] == kind, XYZ]
        for start in range(0, len(places), _CELLS_A_COMMAND):
            batch = places[start : start + _CELLS_A_COMMAND]
            listed = "  %d %d %d\n" * len(batch) % tuple(batch.ravel().tolist())
            yield f"fill {as_word(cell.type)} {as_word(cell.ruleset)} {{\n{listed}}}"
    for x, y, z, kind in world.declared().tolist():
        yield f"cell {{{x} {y} {z}}} {' '.join(map(as_word, book.kinds[kind]))}"
    yield f"generation {world.generation}"
    yield "view {} {}".format(*view.angles)
    yield f"zoom {view.zoom or 'fit'}"
    yield f"zplane {view.layer}"
    yield f"zplane {'on' if view.cut else 'off'}"
    yield f"colourby {'ruleset' if view.by_ruleset else 'type'}"
    yield f"rate {view.rate}"
