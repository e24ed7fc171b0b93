"""`load` and `parse`: any pattern, in any format, told from its content."""

import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from cgp.core.pattern import Pattern
from cgp.core.rules.notation import LIFE
from cgp.core.rules.rule import Rule
from cgp.core.soup import DENSITY, Soup
from cgp.formats import apgcode, life10x, macrocell, plaintext, rle
from cgp.formats.builder import PatternBuilder
from cgp.formats.builtin import BUILT_IN, built_in_name
from cgp.support.errors import CGPError, FormatError, LimitError, suggestion
from cgp.support.files import PathLike, read_text
from cgp.support.text import quoted

MAX_LINES = 1 << 24

_OPENING = 4096  # characters, within which a format's own first line is looked for
_MOST_FILES_TO_SUGGEST_FROM = 2000
_SOUP = re.compile(r"soup:(\d{1,9})(?:x(\d{1,9}))?", re.IGNORECASE | re.ASCII)
_LINE_OF_CELLS = re.compile(r"^[^\S\n]*([^\s#!].*)", re.MULTILINE)
_RLE_SYMBOL = re.compile(r"[$!\dbA]")


def parse(text: str, rule: Rule | str | None = None) -> Pattern:
    """Read a pattern from text in RLE, plaintext, Life 1.05, Life 1.06 or macrocell, or an apgcode.

    The format is told from the text itself.

    Args:
        rule: Takes the place of the text's own rule, and of its grid too if it names one.

    Raises:
        FormatError: The text is in none of these formats, or is malformed or cut short.
        RuleError: The rule or the grid is unknown or impossible.
        LimitError: The pattern is past one of its format's limits.
        CGPError: It has a cell outside the grid, or in a state that the rule does not have.
    """
    if not isinstance(text, str):
        raise CGPError(f"`parse` takes text, not {type(text).__name__}.")
    text = text.removeprefix("\ufeff").replace("\xa0", " ")  # as web pages give spaces
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise LimitError(f"It has more than {MAX_LINES:,} lines, which is the limit.")
    text = rle.without_forum_marks(text)
    builder = PatternBuilder(override=rule)
    _reader_for(text)(text, builder)
    return builder.finish()


def _reader_for(text: str) -> Callable[[str, PatternBuilder], None]:
    """Tell the format. The surest signs are tried first, so the order of these tests matters."""
    opening = text[:_OPENING].lstrip().lower()
    if not text.strip():
        raise FormatError("There is no pattern in it: it is empty.")
    if "\0" in opening.rstrip("\0"):
        raise FormatError(
            "It is not a pattern in UTF-8 or ASCII text. If it is UTF-16, save it as UTF-8."
        )
    if opening.startswith("[m2]"):
        return macrocell.read
    if opening.startswith(("#mcell", "@rule")):
        raise FormatError("MCell and rule-table files are not supported. Golly can save it as RLE.")
    if re.match(r"x[spq]\d+_", opening):
        return apgcode.read
    # The other formats may have no mark of their own, so see what comes after the comments.
    found = _LINE_OF_CELLS.search(text)
    first = found[1] if found else ""
    if rle.HEADER_START.match(first):
        return rle.read
    if re.match(r"#\s*life\s*1\.06", opening) or life10x.PAIR.fullmatch(first):
        return life10x.read_106
    if rle.HEADER_START.search(text):  # after some chat
        return rle.read
    if opening.startswith("!"):
        return plaintext.read
    if found and text[found.start() :].strip() == "x":  # in a picture, it would be a live cell
        raise FormatError("It seems to be cut short: it ends in the 'x' of an RLE header.")
    # What is left is RLE with no header, or a picture. Only RLE has counts, "$" and "b".
    if any(_RLE_SYMBOL.search(line[1]) for line in _LINE_OF_CELLS.finditer(text)):
        drawn = re.match(r"[.*]+\s*$", first) and re.match(r"#\s*life", opening)
        return life10x.read_105 if drawn else rle.read
    if re.search(r"^[^\S\n]*#(P\b|\s*life\s*1)", text, re.IGNORECASE | re.MULTILINE):
        return life10x.read_105
    if not found:
        raise FormatError("There is no pattern in it: it has only comments.")
    return plaintext.read


def load(
    source: PathLike, rule: Rule | str | None = None, *, density: float = DENSITY, seed: int = 0
) -> Pattern:
    """Get a pattern from a file or by name. A file comes before a name that is the same.

    Args:
        source: A path, to a file that may be gzipped; "-" for standard input; a name in
            `BUILT_IN`; an apgcode; or "soup:WxH" for random cells.
        rule: Takes the place of the pattern's own rule, and of its grid too if it names one.
        density: For a soup, the chance that each cell is alive.
        seed: For a soup, which one to make.

    Raises:
        FormatError: The file is in no known format, or is malformed or cut short.
        RuleError: The rule or the grid is unknown or impossible.
        LimitError: The file or the pattern is too large.
        CGPError: There is no such pattern; it cannot be read; it does not fit the rule or the grid;
            or it is not a soup, and is given a density or a seed.
    """
    name = str(source)
    is_name = isinstance(source, str) and name != "-" and not _is_file(name)
    if is_name and (soup := soup_named(name, density, seed)):
        return Pattern.soup(soup.width, soup.height, density, seed, LIFE if rule is None else rule)
    if density != DENSITY or seed != 0:
        option = "density" if density != DENSITY else "seed"
        raise CGPError(f"A {option} is for a soup, such as 'soup:64x48', not {quoted(name, 200)}.")
    if is_name:
        if known := built_in_name(name):
            description, text = BUILT_IN[known]
            return parse(f"#N {known}\n#C {description}\n{text}", rule)
        if apgcode.APGCODE.fullmatch(name):
            return parse(name, rule)
        if name.lower().startswith("soup"):
            raise CGPError(f"There is no file {quoted(name)}. A soup is written 'soup:64x48'.")
    if name != "-" and not _exists(name):
        raise CGPError(f"There is no file or built-in pattern {quoted(name, 200)}.{_hint(name)}")
    text = read_text(source)
    try:
        return parse(text, rule)
    except CGPError as error:
        where = "Standard input" if name == "-" else quoted(name, 200)
        separator = "," if str(error).startswith("line ") else ":"
        raise type(error)(f"{where}{separator} {error}") from None


def soup_named(name: str, density: float, seed: int) -> Soup | None:
    """Return the recipe for a name such as "soup:64x48", or None for any other name.

    Raises:
        CGPError: A side is 0, or the density or the seed is out of range.
    """
    match = _SOUP.fullmatch(name)
    return Soup(int(match[1]), int(match[2] or match[1]), density, seed) if match else None


def _is_file(name: str) -> bool:
    return _exists(name) and not os.path.isdir(os.path.expanduser(name))  # noqa: PTH111, PTH112


def _exists(name: str) -> bool:
    return os.path.exists(os.path.expanduser(name))  # noqa: PTH110, PTH111 (these never raise)


def _hint(name: str) -> str:
    if "$" in name or "\n" in name:
        return " To read RLE text, use `cgp.parse`, or '-' and standard input."
    folder = Path(name).parent
    beside = (
        [str(path) for path in islice(folder.glob("*"), _MOST_FILES_TO_SUGGEST_FROM)]
        if _exists(str(folder))
        else []
    )
    return suggestion(name, [*BUILT_IN, *beside]) or " `cgp patterns` lists the built-in ones."


def as_pattern(pattern: Pattern | PathLike) -> Pattern:
    """Return a pattern as it is, or `load` one from a name or a path.

    Raises:
        CGPError: It is none of those, or cannot be loaded.
    """
    if isinstance(pattern, Pattern):
        return pattern
    if not isinstance(pattern, str | os.PathLike):
        raise CGPError(
            f"Expected a Pattern, a name or a path, not {type(pattern).__name__}."
            " `Pattern.from_cells` and `Pattern.from_array` make patterns."
        )
    return load(pattern)
