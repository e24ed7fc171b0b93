"""Tcl's way of writing words and lists, with nothing substituted and nothing run.

A word is bare, "quoted" or {braced}. Backslashes are undone in the first two, and braces nest.
Having this in Python lets a saved world be read without Tcl, and a list without a message to it.
"""

import re
import sys
from collections.abc import Iterable, Iterator

from cgp.support.errors import FormatError
from cgp.support.text import quoted

_SPACE = " \t\n\r\v\f"

# Lists, and what they share with commands. `++` and `*+` never go back, so no text is slow to read.
_IS_PLAIN = re.compile(r"[\w .+-]*", re.ASCII).fullmatch
_LIST_GAP = re.compile(rf"[{_SPACE}]*")
_LIST_ITEM = re.compile(rf"(?:[^{_SPACE}\\]|\\\n[ \t]*|\\.?)++", re.DOTALL)
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_BRACE_OR_ESCAPE = re.compile(r"[{}\\]")
_ESCAPE = re.compile(
    r"\\(\n[ \t]*|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|.)",
    re.DOTALL,
)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))

# Commands.
_WORD_GAP = re.compile(r"(?:[ \t\v\f\r]|\\\n)*+")
_COMMAND_GAP = re.compile(rf"(?:[{_SPACE};]|\\\n|#(?:[^\n\\]|\\.)*+)*+", re.DOTALL)
_BARE_WORD = re.compile(rf"(?:[^{_SPACE};\\]|\\[^\n])++")
_SUBSTITUTES = re.compile(r"(?:[^\\$[]|\\.)*+[$[]", re.DOTALL).match


class SubstitutionError(FormatError):
    """A word would have Tcl read a variable or run a command."""


def as_word(value: object) -> str:
    """Return printable text as one word of a command or a list, with backslashes where needed."""
    return re.sub(r'[ "#$;\[\\\]{}]', r"\\\g<0>", str(value)) or "{}"


def as_list(values: Iterable[object]) -> str:
    """Return values as one word, which is a list of them."""
    return "{" + " ".join(map(as_word, values)) + "}"


def split_list(text: str) -> list[str]:
    """Return the items of a Tcl list.

    Raises:
        FormatError: A brace or a quote is out of place.
    """
    if _IS_PLAIN(text):
        return text.split()
    items, at = [], _past(_LIST_GAP, text, 0)
    while at < len(text):
        item, end = _word_at(text, at, _LIST_ITEM)
        items.append(item if text[at] == "{" else _unescaped(item))
        at = _past(_LIST_GAP, text, end)
        if at == end < len(text):
            raise FormatError(f"A list needs a space before {quoted(text[end:], 20)}.")
    return items


class CommandReader:
    """Iterate over it for each command of a text, as a list of words. Comments are skipped.

    Iterating raises FormatError at a misplaced brace or quote, and wherever Tcl would substitute
    a variable or a command.
    """

    def __init__(self, text: str) -> None:
        self._text, self._start = text, 0

    @property
    def line(self) -> int:
        """The line on which the latest command starts."""
        return self._text.count("\n", 0, self._start) + 1

    def __iter__(self) -> Iterator[list[str]]:
        text, at = self._text, 0
        while (at := _past(_COMMAND_GAP, text, at)) < len(text):
            self._start, words = at, []
            while text[at : at + 1] not in ("", "\n", ";"):
                word, end = _word_at(text, at, _BARE_WORD)
                if text[at] == "{":
                    words.append(re.sub(r"\\\n[ \t]*", " ", word))
                elif _SUBSTITUTES(word):
                    raise SubstitutionError(
                        f"{quoted(word)} would use a variable or run a command."
                    )
                else:
                    words.append(_unescaped(word))
                at = _past(_WORD_GAP, text, end)
                if at == end and text[at : at + 1] not in ("", "\n", ";"):
                    raise FormatError(f"A space is needed before {quoted(text[end : end + 20])}.")
            yield words


def _past(gap: re.Pattern[str], text: str, at: int) -> int:
    found = gap.match(text, at)
    return found.end() if found else at


def _word_at(text: str, at: int, bare: re.Pattern[str]) -> tuple[str, int]:
    """The word that starts here, without its braces or quotes, and where it ends."""
    if text[at] == "{":
        depth, end = 1, at + 1
        while depth and (mark := _BRACE_OR_ESCAPE.search(text, end)):
            end = mark.end()
            if mark[0] == "\\":
                end += 1  # an escaped brace does not count
            else:
                depth += 1 if mark[0] == "{" else -1
        if not depth:
            return text[at + 1 : end - 1], end
    elif text[at] == '"':
        if found := _QUOTED.match(text, at):
            return found[1], found.end()
    elif found := bare.match(text, at):
        return found[0], found.end()
    raise FormatError(
        f"The text ends within {quoted(text[at : at + 21], 20)}, which is not closed."
    )


def _unescaped(word: str) -> str:
    return _ESCAPE.sub(lambda escape: _character(escape[1]), word)


def _character(escape: str) -> str:
    """What a backslash and these characters stand for."""
    if escape[0] == "\n":
        return " "
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) > 1:
        return chr(min(int(escape[1:], 16), sys.maxunicode))
    return _CONTROLS.get(escape, escape)
