"""The body of an RLE file, such as "bo$2bo$3o", to a tree and back.

A soup has millions of runs, so both ways work on arrays, a piece at a time that fits the cache.
"""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from cgp.core import leaves, raster
from cgp.core.leaves import SIDE, SIDE_BITS, Integers, States
from cgp.core.quadtree import Quadtree
from cgp.core.raster import Words
from cgp.support.errors import LimitError

MAX_DIGITS = 15
MAX_LIVE_RUN = 1 << 24
MAX_LIVE_CELLS = 1 << 28
LINE_LENGTH = 70

_PIECE = 1 << 16
_NEW_ROW = -1
_LETTERS = 24  # A to X; a prefix from p to y adds a multiple of this
_RUN_END = re.compile(rb"[bo.$A-X]")

_STATE_OF = np.zeros(256, np.int16)
_STATE_OF[list(b"oxyz")] = 1
_STATE_OF[ord("A") : ord("X") + 1] = range(1, _LETTERS + 1)
_STATE_OF[ord("$")] = _NEW_ROW


def decode(body: bytes, prefixed: bool, x: int, y: int) -> Quadtree:
    """The tree of a well-formed body, without spaces, that starts at (x, y)."""
    return raster.from_words(
        words._replace(x=x, y=y) for words in _in_batches(_pieces(body, prefixed))
    )


def _in_batches(pieces: Iterator[Words]) -> Iterator[Words]:
    """Join pieces until they span enough rows to fill their leaves, which are far smaller."""
    batch: list[Words] = []
    for piece in chain(pieces, [None]):
        batch += [piece] if piece else []
        if batch and (not piece or piece.ys[0] - batch[0].ys[0] > 8 * SIDE):
            planes = max(words.planes.shape[1] for words in batch)
            yield Words(
                np.concatenate([words.columns for words in batch]),
                np.concatenate([words.ys for words in batch]),
                np.concatenate([_widened(words.planes, planes) for words in batch]),
            )
            batch = []


def _pieces(body: bytes, prefixed: bool) -> Iterator[Words]:
    column = row = start = population = 0
    while start < len(body):
        boundary = _RUN_END.search(body, start + _PIECE)
        end = boundary.end() if boundary else len(body)
        counts, states = _tokens(np.frombuffer(body, np.uint8, end - start, start), prefixed)
        start = end
        if max(column, row) + counts.sum(dtype=float) > 1 << 60:
            raise LimitError("The pattern is more than 2^60 cells across, which is RLE's limit.")
        new_rows = np.flatnonzero(states == _NEW_ROW)
        rows = row + np.concatenate([[0], np.cumsum(counts[new_rows])])
        ends = np.cumsum(counts)
        row_starts = np.concatenate([[-column], ends[new_rows]])
        column, row = int(ends[-1] - row_starts[-1]), int(rows[-1])

        live = np.flatnonzero(states > 0)
        lengths = counts[live]
        population += int(lengths.sum())
        if lengths.max(initial=0) > MAX_LIVE_RUN or population > MAX_LIVE_CELLS:
            raise LimitError(
                f"The pattern is too large for RLE, whose limits are {MAX_LIVE_RUN:,} live cells in"
                f" one run and {MAX_LIVE_CELLS:,} in all. Macrocell (.mc) holds any number."
            )
        in_each_row = np.diff(np.searchsorted(live, new_rows), prepend=0, append=len(live))
        xs = ends[live] - lengths - np.repeat(row_starts, in_each_row)
        if len(live):
            yield _words(xs, np.repeat(rows, in_each_row), lengths, states[live])


def _widened(words: Integers, planes: int) -> Integers:
    missing = planes - words.shape[1]
    return np.pad(words, ((0, 0), (0, missing))) if missing else words


def _tokens(codes: States, prefixed: bool) -> tuple[Integers, Integers]:
    """The count and the state of each run."""
    states = _STATE_OF.take(codes)
    if prefixed:
        is_prefix = (codes >= ord("p")) & (codes <= ord("y"))
        is_prefix &= np.append((codes[1:] >= ord("A")) & (codes[1:] <= ord("X")), False)
        prefixes = np.flatnonzero(is_prefix)
        states[prefixes + 1] += (codes[prefixes].astype(np.int16) - ord("o")) * _LETTERS
        codes, states = codes[~is_prefix], states[~is_prefix]
    digits = np.concatenate([np.full(2, 255, np.uint8), codes - np.uint8(ord("0"))])
    symbols = np.flatnonzero(digits[2:] > 9)
    last = digits[1:].take(symbols)
    counts = np.where(last > 9, 1, last).astype(np.int64)
    longer = np.flatnonzero((last <= 9) & (digits.take(symbols) <= 9))
    for place in range(1, MAX_DIGITS):
        if not len(longer):
            break
        counts[longer] += digits[symbols[longer] + 1 - place].astype(np.int64) * 10**place
        longer = longer[digits[symbols[longer] - place] <= 9]
    if len(longer):
        raise LimitError(f"A run's length has more than {MAX_DIGITS} digits, which is the limit.")
    return np.maximum(counts, 1), states.take(symbols)


def _words(xs: Integers, ys: Integers, lengths: Integers, states: Integers) -> Words:
    """Runs of live cells, in reading order, as words."""
    first, last = xs >> SIDE_BITS, (xs + lengths - 1) >> SIDE_BITS
    # The part of each run that lies in its first word. Few runs go further.
    bits = (((1 << np.minimum(lengths, SIDE)) - 1) << (xs & SIDE - 1)).astype(np.uint32)
    new_word = np.flatnonzero(np.append(True, (first[1:] != first[:-1]) | (ys[1:] != ys[:-1])))
    states = states.astype(np.uint8)
    heads = np.bitwise_or.reduceat(raster.in_planes(bits, states), new_word)
    long = np.flatnonzero(last != first)
    further = (last - first)[long]
    run = np.repeat(long, further)
    columns = last[run] - (np.repeat(np.cumsum(further), further) - 1 - np.arange(len(run)))
    bits = ((1 << np.minimum(xs[run] + lengths[run] - columns * SIDE, SIDE)) - 1).astype(np.uint32)
    tails = _widened(raster.in_planes(bits, states[run]), heads.shape[1])
    return Words(
        np.concatenate([first[new_word], columns]),
        np.concatenate([ys[new_word], ys[run]]),
        np.concatenate([heads, tails]),
    )


def encode(tree: Quadtree, many_states: bool) -> str:
    """The lines of the body, from the corner of the bounding box to the closing "!"."""
    box = tree.bbox
    if box is None:
        return "!\n"
    if tree.population > MAX_LIVE_CELLS or max(box.width, box.height) >= 10**MAX_DIGITS:
        raise LimitError("The pattern is too large for RLE. Save it as macrocell (.mc).")
    words = raster.to_words(tree)
    lines = []
    column, row = box.x - words.x, box.y - words.y
    for xs, ys, lengths, states in _live_runs(words):
        if lengths.max() > MAX_LIVE_RUN:
            raise LimitError("The pattern's rows are too long for RLE. Save it as macrocell (.mc).")
        # Before each live run may come a change of row, and then a run of dead cells.
        counts, symbols = np.empty((len(xs), 3), np.int64), np.zeros((len(xs), 3), np.int16)
        counts[:, 0] = np.diff(ys, prepend=row)
        before = np.append(column, (xs + lengths)[:-1])
        counts[:, 1] = xs - np.where(counts[:, 0], box.x - words.x, before)
        counts[:, 2], symbols[:, 0], symbols[:, 2] = lengths, _NEW_ROW, states
        present = np.flatnonzero(counts.ravel() > 0)
        lines.append(_spell(counts.take(present), symbols.take(present), many_states))
        column, row = xs[-1] + lengths[-1], ys[-1]
    return "\n".join(lines) + "!\n"


def _live_runs(words: Words) -> Iterator[tuple[Integers, Integers, Integers, States]]:
    """The x, y, length and state of the runs, a piece at a time."""
    apart = (np.diff(words.columns) != 1) | (np.diff(words.ys) != 0)
    gaps = np.append(np.flatnonzero(apart) + 1, len(words.ys))
    start = 0
    while start < len(words.ys):
        end = gaps[np.searchsorted(gaps[:-1], start + _PIECE // SIDE * 2)]
        cells = leaves.unpack(words.planes[start:end, :, None]).ravel()
        changes = np.ones(len(cells) + 1, bool)
        changes[1:-1] = cells[1:] != cells[:-1]
        changes[SIDE:-1:SIDE] |= apart[start : end - 1]
        edges = np.flatnonzero(changes)
        live = np.flatnonzero(cells.take(edges[:-1]) > 0)
        firsts = edges.take(live)
        word = start + (firsts >> SIDE_BITS)
        xs = words.columns.take(word) * SIDE + (firsts & SIDE - 1)
        yield xs, words.ys.take(word), edges[1:].take(live) - firsts, cells.take(firsts)
        start = end


def _spell(counts: Integers, states: Integers, many_states: bool) -> str:
    """Runs as text, in lines that break between runs."""
    sizes = (counts > 1).astype(np.int32) + 1
    power = 10
    while power <= counts.max():
        sizes += counts >= power
        power *= 10
    prefixed = states > _LETTERS
    sizes += prefixed
    ends = np.cumsum(sizes)
    text = np.empty(ends[-1], np.uint8)
    # Every run writes a digit; where it has none, the symbol before it then overwrites that.
    place, left = ends - 2 - prefixed, counts
    while len(place):
        tens = left // 10
        text[place] = left - tens * 10 + ord("0")
        more = np.flatnonzero(tens > 0)
        place, left = place[more] - 1, tens[more]
    letters = b"." + bytes(range(ord("A"), ord("Y"))) * 11 if many_states else b"bo"
    text[ends - 1] = np.frombuffer(letters + b"$", np.uint8).take(states)
    text[ends[prefixed] - 2] = (states[prefixed] - 1) // _LETTERS + ord("o")
    stride = LINE_LENGTH - int(sizes.max())
    breaks = ends[np.searchsorted(ends, np.arange(stride, len(text), stride))]
    return np.insert(text, breaks[breaks < len(text)], ord("\n")).tobytes().decode()
