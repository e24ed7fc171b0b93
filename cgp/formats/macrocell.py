"""Macrocell (.mc): Golly's quadtree, a node a line. It is read and written without expanding.

The format has no mark at its end: the last node is the root, so a file that is cut short would
read as a part of itself. Two things give a cut away. It nearly always leaves nodes that the last
one does not reach. And our own files name their root on the first line, which Golly skips and,
unlike a comment, never copies into a file of other cells.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cgp.core import algebra, leaves
from cgp.core.leaves import SIDE_BITS, Integers, Leaves
from cgp.core.pattern import Pattern
from cgp.core.quadtree import MAX_BLOCKS, MAX_DEPTH, Nodes, Quadtree, intern
from cgp.formats.builder import PatternBuilder, comment_lines, error_at, numbered_lines
from cgp.support.errors import FormatError, LimitError
from cgp.support.text import quoted

MAX_LEVEL = MAX_DEPTH + SIDE_BITS

_NODE = re.compile(r"(\d{1,9})" + r"\s+(\d{1,9})" * 4 + r"\s*", re.ASCII)
_FIRST_LINE = re.compile(r"\s*\[M2\] *(\((?:cgp|golly)\b)?(?:\) +root +([\d ]+))?", re.IGNORECASE)
_ROWS_AT_A_TIME = 4096
_PICTURE_LEVEL = 3  # two-state files draw their 8x8 squares
_ROW_TEXT = [f"{bits:b}"[::-1].rstrip("0").translate({48: ".", 49: "*"}) for bits in range(256)]
_ROW_BITS = {text: bits for bits, text in enumerate(_ROW_TEXT)}


def read(text: str, draft: PatternBuilder) -> None:
    """Fill in the draft from the text of a file."""
    # Nodes are numbered through the file; here they are numbered within their level.
    level_of, index_of = [0], [0]
    nodes: dict[int, list[int]] = defaultdict(lambda: [0] * 4)
    pictures = bytearray(8)
    used = {0}  # the nodes that are a quarter of another
    last_node, is_timeline = "", False
    for number, match in numbered_lines(text.rstrip().rstrip("\x1a")):
        line = match[0]
        if line[0] in ".*$":
            pictures += _read_picture(line, number)
            level_of.append(_PICTURE_LEVEL)
            index_of.append(len(pictures) // 8 - 1)
            last_node = line
        elif node := _NODE.fullmatch(line):
            level, *children = map(int, node.groups())
            _check_node(level, children, level_of, number)
            nodes[level] += children if level == 1 else [index_of[child] for child in children]
            level_of.append(level)
            index_of.append(len(nodes[level]) // 4 - 1)
            used.update(children if level > 1 else ())
            last_node = line
        elif line[:2].upper() == "#R":
            draft.rulestring, draft.rule_line = line[2:].strip(), number
        elif line[:2].upper() == "#G":
            draft.set_generation(line[2:].strip(), number)
        elif line[0] == "#":
            is_timeline = is_timeline or line.startswith("#FRAME")
            draft.note(line.rstrip())
        elif line[:4].upper() != "[M2]":
            raise error_at(number, f"{quoted(line)} is neither a node nor a picture of 8x8 cells.")
        if len(pictures) > 8 and 1 in nodes:
            raise error_at(number, "two-state pictures and many-state nodes cannot be mixed.")
    draft.placed = True
    draft.rule_and_grid()  # an unsupported rule matters more than anything else that is wrong
    # Golly's timelines hold many generations, each with a root of its own.
    unreached = 0 if is_timeline else len(level_of) - 1 - len(used)
    if sign := _sign_of_a_cut(text, last_node, unreached, draft):
        raise FormatError(f"It seems to be cut short: {sign}.")
    if top := level_of[-1]:
        arrays = {
            level: np.array(nodes[level], np.int32).reshape(-1, 4) for level in range(1, top + 1)
        }
        draft.tree = _assemble(arrays, pictures, index_of[-1])


def _sign_of_a_cut(text: str, last_node: str, unreached: int, draft: PatternBuilder) -> str | None:
    """What shows that the end of the file is missing, if anything does."""
    first_line = _FIRST_LINE.match(text)
    known_writer, root = first_line.groups() if first_line else (None, None)
    if root and root.split() != last_node.split():
        return f"its last node is not the root that its first line names, {quoted(root.strip())}"
    if unreached > 0:
        return f"its last node, the root, does not reach {unreached:,} of the others"
    if known_writer and last_node.startswith((".", "*", "$", "1 ")):
        return "it has one leaf, and no root above it"
    # An empty pattern has no nodes either, but it does have a rule, on a whole line.
    if not last_node and not (draft.rulestring and text.rstrip(" \t\x1a").endswith("\n")):
        return "it has no nodes"
    return None


def _read_picture(line: str, number: int) -> bytes:
    rows = "".join(line.split()).rstrip("$").split("$")
    try:
        return bytes([_ROW_BITS[row.rstrip(".")] for row in rows]) + bytes(8 - len(rows))
    except (KeyError, ValueError):
        raise error_at(number, f"{quoted(line)} is not a picture of 8x8 cells.") from None


def _check_node(level: int, children: list[int], level_of: list[int], number: int) -> None:
    if not 1 <= level <= MAX_LEVEL:
        raise error_at(number, f"a node's level is from 1 to {MAX_LEVEL}, not {level}.")
    for child in children:
        if level == 1:
            if child > 255:
                raise error_at(number, f"a state is from 0 to 255, not {child}.")
        elif child >= len(level_of):
            raise error_at(
                number, f"node {len(level_of)} refers to node {child}, which is not before it."
            )
        elif child and level_of[child] != level - 1:
            raise error_at(
                number, f"a node of level {level} has a quarter of level {level_of[child]}."
            )


def _assemble(nodes: dict[int, Nodes], pictures: bytearray, root: int) -> Quadtree:
    top = len(nodes)
    squares: Leaves
    if len(pictures) > 8:
        level, squares = (
            _PICTURE_LEVEL,
            np.frombuffer(pictures, np.uint8).reshape(-1, 1, 8).astype(np.uint32),
        )
    else:
        planes = np.arange(leaves.planes_for(int(nodes[1].max())))
        level, squares = 0, (np.arange(256)[:, None] >> planes & 1).astype(np.uint32)[:, :, None]
    if len(nodes.get(SIDE_BITS, ())) * squares.shape[1] > MAX_BLOCKS:
        raise LimitError(f"The file has more than {MAX_BLOCKS:,} squares of 32x32, the limit.")
    for level in range(level + 1, SIDE_BITS + 1):  # noqa: B020
        # A root that is smaller than a leaf goes in the leaf's corner.
        children = nodes[level] if level <= top else np.array([[0] * 4, [root, 0, 0, 0]])
        root = root if level <= top else 1
        nw, ne, sw, se = (squares[children[:, quarter]] for quarter in range(4))
        half = np.uint32(1 << level - 1)
        squares = np.concatenate([nw | ne << half, sw | se << half], axis=2)
    above = [nodes[level] for level in range(SIDE_BITS + 1, top + 1)]
    return Quadtree.from_nodes(squares, above, root, *_corner(top))


def _corner(level: int) -> tuple[int, int]:
    """Golly's y axis points up inside, which puts the root's centre at (0, 1)."""
    return -(1 << level - 1), 1 - (1 << level - 1)


def write(pattern: Pattern) -> str:
    """The text of a file that holds everything in the pattern."""
    nodes = _node_lines(pattern)
    head = f"[M2] (cgp) root {nodes[-1]}\n#R {pattern.rulestring}\n"
    head += f"#G {pattern.generation}\n" if pattern.generation else ""
    return head + comment_lines(pattern, "#N ", "#O ", "#C ") + "\n".join(nodes) + "\n"


def _node_lines(pattern: Pattern) -> list[str]:
    """A line for each node, level by level from the leaves up to the root."""
    if not pattern.bbox:
        return [f"{SIDE_BITS} 0 0 0 0"]
    x, y, width, height = pattern.bbox
    reach = max(-x, 1 - y, x + width, y + height - 1)
    top = max((reach - 1).bit_length() + 1, SIDE_BITS + pattern.tree.depth)
    tree = algebra.reframed(pattern.tree, *_corner(top), top - SIDE_BITS)
    tree = Quadtree.from_nodes(tree.leaves, tree.levels, 1, shrink=False)

    lowest = _PICTURE_LEVEL if pattern.rule.states == 2 else 0
    squares, levels = tree.leaves, list(tree.levels)
    for level in range(SIDE_BITS, lowest, -1):
        half, planes = 1 << level - 1, squares.shape[1]
        sides = np.stack([squares & (1 << half) - 1, squares >> half], axis=1)
        quarters = sides.reshape(-1, 2, planes, 2, half).transpose(0, 3, 1, 2, 4)
        distinct, children = intern(quarters.reshape(-1, planes * half))
        squares = distinct.reshape(-1, planes, half)
        levels.insert(0, children.reshape(-1, 4))

    lines = []
    if lowest:
        for rows in _as_lists(squares[1:, 0]):
            lines.append("$".join([_ROW_TEXT[row] for row in rows]).rstrip("$") + "$")
        numbers = np.arange(len(squares))
    else:
        numbers = squares[:, :, 0] @ (1 << np.arange(squares.shape[1]))
    for level, nodes in enumerate(levels, lowest + 1):
        renumbered = _as_lists(numbers[nodes[1:]])
        numbers = np.append(0, len(lines) + np.arange(1, len(nodes)))
        lines += [f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in renumbered]
    return lines


def _as_lists(rows: Integers) -> Iterator[list[int]]:
    """The rows of an array, converted a few at a time, since Ctrl-C must wait for each call."""
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        yield from rows[start : start + _ROWS_AT_A_TIME].tolist()
