"""What all the formats share: a pattern as it is being read, and its comment lines."""

import re
from collections.abc import Iterator

from attrs import Factory, define

from cgp.core import leaves
from cgp.core.pattern import Pattern
from cgp.core.quadtree import Quadtree
from cgp.core.rules.names import rule_named
from cgp.core.rules.notation import LIFE, parse_rulestring
from cgp.core.rules.rule import Rule
from cgp.core.topology import Topology
from cgp.support.errors import FormatError, RuleError
from cgp.support.text import printable, quoted

_HISTORY = re.compile(r"\s*life\s*history\s*(?=:|$)", re.IGNORECASE)
_LABEL = re.compile(r"(name|author)\s*:\s*(.*)", re.IGNORECASE)
_RULE_IN_A_COMMENT = re.compile(r"\S*[/\d]\S*$|B\d\S*/S\S*", re.IGNORECASE)
_LONGEST_COMMENT = 4000  # Golly would read the rest of a very long line as cells


@define
class PatternBuilder:
    """All that a file has said so far."""

    tree: Quadtree = Factory(Quadtree.empty)
    override: Rule | str | None = None  # the caller's rule, in place of the file's
    rulestring: str = ""
    rule_line: int = 0
    generation: int = 0
    name: str = ""
    author: str = ""
    comments: list[str] = Factory(list)
    placed: bool = False  # whether the file gives a position
    size: tuple[int, int] | None = None  # the box that the file declares

    def note(self, line: str) -> None:
        """Take in a "#N", "#O" or comment line of RLE or macrocell."""
        letter = line[1:3].rstrip().upper()
        marked = letter in ("N", "O") or line[1:2] in ("C", "c", "D", "d")
        text = line[1 + marked :].removeprefix(" ")
        if letter == "N" and not self.name:
            self.name = text.strip()
        elif letter == "O" and not self.author:
            self.author = text.strip()
        else:
            self.comments.append(text)

    def note_labelled(self, text: str) -> None:
        """Take in a comment of a format that has only "Name: ..." to mark the name."""
        match = _LABEL.match(text)
        if match and not getattr(self, match[1].lower()):
            setattr(self, match[1].lower(), match[2])
        else:
            self.comments.append(text.removeprefix(" "))

    def take_rule(self, text: str, line: int) -> bool:
        """Take the rule from the text of a comment, if it is one and not prose; say whether it was.

        That is a rule's name, one word with a digit or "/", or "B36/S23" with any remark after it.
        """
        spelling = _RULE_IN_A_COMMENT.match(text)
        if spelling or rule_named(text):
            self.rulestring, self.rule_line = spelling[0].rstrip(",;") if spelling else text, line
            return True
        return False

    def set_generation(self, digits: str, line: int) -> None:
        """Take in the generation."""
        self.generation = number_at(line, digits)
        if self.generation < 0:
            raise error_at(line, "a generation cannot be negative.")

    @property
    def is_history(self) -> bool:
        """Whether the cells are marked up in LifeHistory's seven states."""
        return bool(_HISTORY.match(self.rulestring))

    def rule_and_grid(self) -> tuple[Rule, Topology]:
        """The caller's rule, or else the file's; likewise the grid."""
        own_rule, _, own_grid = _HISTORY.sub("Life", self.rulestring).partition(":")
        rule, grid = (
            (self.override, None)
            if not isinstance(self.override, str)
            else parse_rulestring(self.override)
        )
        try:
            rule = rule or (parse_rulestring(own_rule)[0] if own_rule.strip() else LIFE)
            return rule, grid or (Topology.parse(own_grid) if own_grid.strip() else Topology())
        except RuleError as error:
            raise RuleError(
                f"line {self.rule_line}: {error} --rule reads it under another."
            ) from None

    def finish(self) -> Pattern:
        """The pattern, in its place on its grid."""
        rule, grid = self.rule_and_grid()
        tree = _without_history(self.tree) if self.is_history else self.tree
        pattern = Pattern(
            tree,
            rule,
            generation=self.generation,
            name=printable(self.name),
            author=printable(self.author),
            comments=tuple(printable(line).rstrip() for line in self.comments),
            floating=None if self.placed else self._box(tree, grid),
        )
        return pattern.with_topology(grid)

    def _box(self, tree: Quadtree, grid: Topology) -> tuple[int, int]:
        """The box to centre: the declared one, as in Golly, unless that would lose cells."""
        x, y, width, height = tree.bbox or (0, 0, 0, 0)
        if self.size == (0, 0) and ":" in self.rulestring:
            return grid.width, grid.height

        def side(declared: int, needed: int, available: int) -> int:
            fits = declared <= available and needed - declared // 2 <= available - available // 2
            return (
                declared
                if declared and (fits or (not available and needed <= declared))
                else needed
            )

        across, down = self.size or (0, 0)
        return side(across, x + width, grid.width), side(down, y + height, grid.height)


def _without_history(tree: Quadtree) -> Quadtree:
    """Odd states are alive, and even ones only marks; but state 6 kills what touches it."""
    states = leaves.unpack(tree.leaves)
    if states.max() >= 6:
        raise FormatError(
            f"This LifeHistory pattern uses state {states.max()}, so it does not behave as Life."
            " Only states 0 to 5 are supported."
        )
    return Quadtree.from_nodes(tree.leaves[:, :1], tree.levels, tree.root, tree.x, tree.y)


def error_at(line: int, problem: str) -> FormatError:
    """An error that names its line."""
    return FormatError(f"line {line}: {problem}")


def character(stray: str) -> str:
    """A character as the subject of a message: by its number, if it would not show."""
    return quoted(stray) if stray.isprintable() else f"The character U+{ord(stray[0]):04X}"


def number_at(line: int, digits: str) -> int:
    """Read a whole number, which Golly may have written with commas."""
    try:
        return int(digits.replace(",", ""))
    except ValueError:
        raise error_at(line, f"{quoted(digits)} is not a whole number, or is too long.") from None


def numbered_lines(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each line that is not blank, lazily and without its indent, after its number."""
    number, counted = 1, 0
    for match in re.finditer(r"\S[^\n]*", text):
        number += text.count("\n", counted, match.start())
        counted = match.end()
        yield number, match


def comment_lines(pattern: Pattern, name: str, author: str, comment: str) -> str:
    """The pattern's name, author and comments, each line after its prefix."""
    labelled = [(name, pattern.name), (author, pattern.author)]
    lines = [(prefix, " ".join(text.split())) for prefix, text in labelled if text.strip()]
    lines += [(comment, line) for text in pattern.comments for line in text.splitlines() or [""]]
    return "".join(
        f"{prefix}{printable(text[start : start + _LONGEST_COMMENT])}".rstrip() + "\n"
        for prefix, text in lines
        for start in range(0, len(text) or 1, _LONGEST_COMMENT)
    )


def require(pattern: Pattern, can_hold: bool, format_name: str) -> None:
    """Refuse to write a file that would behave otherwise than the pattern."""
    if not can_hold:
        raise FormatError(
            f"{format_name} cannot hold the rule {pattern.rulestring}, so the pattern would behave"
            " differently when it is read. RLE (.rle) and macrocell (.mc) can."
        )
