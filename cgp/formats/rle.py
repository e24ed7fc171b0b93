"""Run-length encoding, with Golly's extensions for position, generation and many states."""

import re

from cgp.core.pattern import Pattern
from cgp.formats import runs
from cgp.formats.builder import (
    PatternBuilder,
    character,
    comment_lines,
    error_at,
    number_at,
    numbered_lines,
)
from cgp.support.errors import FormatError
from cgp.support.text import quoted

HEADER_START = re.compile(r"^[^\S\n]*x[^\S\n]*=", re.IGNORECASE | re.MULTILINE)

_HEADER = re.compile(
    r"x\s*=\s*([-+]?\d+)[\s,;]*y\s*=\s*([-+]?\d+)"
    r"(?:\s*,\s*(?!rule)[a-z]+\s*=\s*-?\w+)*[\s,;]*(?:rule\s*=(.*))?",
    re.IGNORECASE | re.ASCII,
)
_INLINE_CELLS = re.compile(r"\s+([\dbo$.A-Xp-y\s]*[$!].*)")
_CELLS = re.compile(r"(?=.*(\$|\d[bo]))[\dbo$.A-Xp-z\s]+(!|$)")
_CORNER = re.compile(r"#[PR]\s+([-+]?\d+)[\s,]+([-+]?\d+)\s*", re.IGNORECASE)
_RULE = re.compile(r"#r\s+(.*)", re.IGNORECASE)
_EXTENDED = re.compile(r"\s*#CXRLE", re.IGNORECASE)
_LIVE_RUN = re.compile("[oA-X]")
_COMMENT = re.compile(r"#[^\n]*")
_UNUSUAL = re.compile(r"[p-y]\s*[A-X]|[^\dbo.$\s\x1a]|\d(?=[\s\x1a]*\Z)", re.ASCII)
_OPENING = 1 << 14
_SPACES = b" \t\n\r\v\f\x1a"
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"


def without_forum_marks(text: str) -> str:
    """Undo what a forum or an email does to RLE. Each line keeps its number."""
    if not text.isascii():
        text = re.sub("[\u200b-\u200d\u2060\xad]", "", text)  # invisible places to break a line
    if re.search(r"^[> ]*> *x *=", text[:_OPENING], re.MULTILINE):
        text = re.sub(r"(?m)^[> ]+", "", text)
    opening = re.sub(r"(?im)^ *(\[code\]|code: select all)(?= *(x *=|#))", "", text[:_OPENING])
    opening = re.sub(r"(?im)^( *x *=.*rule *=) *\n *([^\s$!]*/[^\s$!]*) *$", r"\1 \2\n", opening)
    return text if opening == text[:_OPENING] else opening + text[_OPENING:]


def read(text: str, draft: PatternBuilder) -> None:
    """Fill in the draft from the text of a file."""
    corner = [0, 0]
    start, first_line = len(text), 1
    header = HEADER_START.search(text)
    for first_line, match in numbered_lines(text):
        before_header = header and match.start() < header.start()
        if match[0].startswith("#"):
            _read_hash_line(match[0].rstrip(), first_line, draft, corner)
        elif draft.size is None and HEADER_START.match(match[0]):
            if inline := _read_header(match[0].rstrip(), first_line, draft):
                start = match.start() + inline
                break
        elif before_header and not _CELLS.match(match[0]):
            draft.comments.append(match[0])  # such as a forum's "Code: Select all"
        else:
            start = match.start()
            break
    body, is_closed = _cut_out_body(text, start, first_line, draft)
    states = 7 if draft.is_history else draft.rule_and_grid()[0].states
    if states == 2 and "O" in body and "A" not in body:
        body = body.lower()
    codes = body.encode("latin-1", "replace").translate(None, _SPACES)
    if not _is_plainly_right(codes, states):
        _find_fault(body, first_line, states, draft)
    draft.tree = runs.decode(codes, states > len(_LETTERS) + 1, *corner)
    if not is_closed and (sign := _sign_of_a_cut(text, bool(codes), draft, corner)):
        raise FormatError(
            f"It seems to be cut short: {sign}, and no final '!'. If it is whole, add the '!'."
        )


def _sign_of_a_cut(
    text: str, has_body: bool, draft: PatternBuilder, corner: list[int]
) -> str | None:
    """What shows that more than the "!" may be missing from a file that has none."""
    if not has_body:
        return "it has no cells"
    x, y, width, height = draft.tree.bbox or (*corner, 0, 0)
    columns, rows = x + width - corner[0], y + height - corner[1]
    all_columns, all_rows = draft.size or (0, 0)
    if rows < all_rows:
        return f"it has {rows:,} of its {all_rows:,} rows"
    if columns < all_columns:
        return f"it has {columns:,} of its {all_columns:,} columns"
    if _EXTENDED.match(text):  # people leave the "!" out; the programs that write this do not
        return "it has the '#CXRLE' line of a file that a program saved"
    return None


def _read_hash_line(line: str, number: int, draft: PatternBuilder, corner: list[int]) -> None:
    if line.upper().startswith("#CXRLE"):
        if position := re.search(r"pos\s*=\s*([-+]?\d+)\s*,\s*([-+]?\d+)", line, re.IGNORECASE):
            corner[:], draft.placed = (number_at(number, n) for n in position.groups()), True
        elif "pos" in line.lower():
            raise error_at(number, "the position should look like 'Pos=-3,4'.")
        if generation := re.search(r"gen\s*=\s*(\S*)", line, re.IGNORECASE):
            draft.set_generation(generation[1], number)
    elif position := _CORNER.fullmatch(line):
        if not draft.placed:
            corner[:], draft.placed = (number_at(number, n) for n in position.groups()), True
    else:
        _read_comment(line, number, draft)


def _read_comment(line: str, number: int, draft: PatternBuilder) -> None:
    """A line such as "#r 23/36" gives the rule, unless the header has given one."""
    rule = _RULE.fullmatch(line)
    if not (rule and not draft.rulestring and draft.take_rule(rule[1], number)):
        draft.note(line)


def _read_header(line: str, number: int, draft: PatternBuilder) -> int:
    """Returns where the cells start, if pasting has joined them to this line; else 0."""
    inline = _INLINE_CELLS.search(line) if "!" in line or "$" in line else None
    match = _HEADER.fullmatch(" ".join(line[: inline.start() if inline else None].split()))
    if not match:
        raise error_at(number, f"{quoted(line)} should look like 'x = 3, y = 3, rule = B3/S23'.")
    width, height = number_at(number, match[1]), number_at(number, match[2])
    draft.size = (width, height) if min(width, height) >= 0 else (0, 0)  # as in Golly: no size
    if rule := (match[3] or "").strip(" ,;"):
        draft.rulestring, draft.rule_line = rule, number
    return inline.start(1) if inline else 0


def _cut_out_body(text: str, start: int, line: int, draft: PatternBuilder) -> tuple[str, bool]:
    """The cells from `start`, which is on this line, up to the "!"; and whether there is one.

    The cells stay on their own lines. Comments in and after them go to the draft.
    """
    pieces = []
    end = -1
    while True:
        if end < start:
            end = text.find("!", start) % (len(text) + 1)
        comment = text.find("#", start, end)
        if comment < 0 or not (match := _COMMENT.match(text, comment)):
            break
        pieces.append(text[start:comment])
        line += pieces[-1].count("\n")
        _read_comment(match[0].rstrip(), line, draft)
        start = match.end()
    for _, match in numbered_lines(text[end + 1 :].strip("\x1a\0")):
        draft.note(match[0] if match[0].startswith("#") else f"#C {match[0]}")
    return "".join([*pieces, text[start:end]]), end < len(text)


def _is_plainly_right(codes: bytes, states: int) -> bool:
    """A quick test, which nearly every file passes."""
    allowed = f"0123456789bo.${_LETTERS[: states - 1]}".encode()
    return not codes.translate(None, allowed) and not codes[-1:].isdigit()


def _find_fault(body: str, first_line: int, states: int, draft: PatternBuilder) -> None:
    symbols = [chr(ord("o") + n // 24).strip("o") + _LETTERS[n % 24] for n in range(states - 1)]
    legal = {*symbols, *("xyz" if states == 2 else "")}
    for match in _UNUSUAL.finditer(body):
        symbol = "".join(match[0].split())
        if symbol in legal:
            continue
        line = first_line + body.count("\n", 0, match.start())
        if symbol.isdigit() and symbol.isascii():
            raise error_at(
                line, "the cells end in a number with nothing after it; is some missing?"
            )
        if symbol and symbol[-1] in _LETTERS:
            rule = "LifeHistory" if draft.is_history else draft.rule_and_grid()[0]
            raise error_at(line, f"{quoted(symbol)} is a state that the rule {rule} does not have.")
        raise error_at(
            line,
            f"{character(match[0])} cannot be among RLE cells, which are 'b' (dead), 'o' (alive)"
            " and '$' (next row), each after an optional count, and then '!'.",
        )


def write(pattern: Pattern) -> str:
    """The text of a file that holds everything in the pattern."""
    body = runs.encode(pattern.tree, pattern.rule.states > 2)
    x, y, width, height = pattern.bbox or (0, 0, 0, 0)
    extended = ""
    if x or y or pattern.generation or not pattern.floating:
        generation = f" Gen={pattern.generation}" if pattern.generation else ""
        extended = f"#CXRLE Pos={x},{y}{generation}\n"
    elif len(_LIVE_RUN.findall(body.rpartition("$")[2])) > 1:
        # Cut between the runs of its last row, it could still fill its box. See `_sign_of_a_cut`.
        extended = "#CXRLE Gen=0\n"
    return (
        extended
        + comment_lines(pattern, "#N ", "#O ", "#C ")
        + f"x = {width}, y = {height}, rule = {pattern.rulestring}\n{body}"
    )
