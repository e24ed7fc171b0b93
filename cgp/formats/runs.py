"""The body of an RLE file, such as "bo$2bo$3o", to a tree and back.

A body is a series of *runs*. Each is a count, left out if it is 1, and a symbol:

    b or .    dead cells             A to X    cells in states 1 to 24
    o         live cells             pA, pB... states from 25 on: each prefix adds another 24
    $         the end of a row

A soup has millions of runs, and a Python loop over them would take seconds. So both directions work
on arrays with an element for each run, and what a loop would carry along becomes a running sum. A
run's column is the sum of the counts since the last "$", and its row is the sum of the counts of
the "$" before it. In writing, a run's place in the text is the sum of the sizes before it.

The work is done a *piece* at a time. That keeps the arrays in the processor's cache, bounds the
memory, and lets Ctrl-C in. Only the current column and row pass from one piece to the next.

Live runs go to and from the tree as words of 32 cells (`raster.Words`), so a long run costs a
thirty-second of its length, and dead cells cost nothing. `rle.py` handles the rest of the file,
and checks a body before it comes here.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.core import leaves, raster
from cgp.core.leaves import SIDE, SIDE_BITS, Integers, Leaves, States
from cgp.core.quadtree import Quadtree
from cgp.core.raster import Words
from cgp.support.errors import LimitError

MAX_DIGITS = 15
MAX_LIVE_RUN = 1 << 24
MAX_LIVE_CELLS = 1 << 28
LINE_LENGTH = 70
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"

Characters = NDArray[np.uint8]
Symbols = NDArray[np.int16]  # a state, or _NEW_ROW

_PIECE = 1 << 16  # characters
_ROWS_IN_A_BATCH = 8 * SIDE
_NEW_ROW = -1
_NO_DIGIT = 255
_BEFORE_PREFIXES = ord("p") - 1  # so "p" is prefix number 1
_RUN_END = re.compile(rb"[bo.$A-X]")

_SYMBOL_OF = np.zeros(256, np.int16)  # by character
_SYMBOL_OF[list(b"oxyz")] = 1  # some two-state files mark live cells with x, y and z
_SYMBOL_OF[list(LETTERS.encode())] = range(1, len(LETTERS) + 1)
_SYMBOL_OF[ord("$")] = _NEW_ROW


class _LiveRuns(NamedTuple):
    """Runs of cells that are not dead, in reading order. Run i starts at (xs[i], ys[i])."""

    xs: Integers
    ys: Integers
    lengths: Integers
    states: States


def symbol_of(state: int) -> str:
    """Return how a file with many states spells a state from 1 up: "A" to "X", then "pA"..."""
    prefix, letter = divmod(state - 1, len(LETTERS))
    return (chr(_BEFORE_PREFIXES + prefix) if prefix else "") + LETTERS[letter]


def decode(body: bytes, has_prefixes: bool, x: int, y: int) -> Quadtree:
    """Return the tree of a well-formed body, without spaces or its "!", that starts at (x, y).

    Args:
        has_prefixes: Whether the rule has so many states that a symbol may have a prefix.

    Raises:
        LimitError: A count, a live run, the population or the width is past its limit.
    """
    pieces = map(_words_of, _read_runs(body, has_prefixes))
    return raster.from_words(batch._replace(x=x, y=y) for batch in _in_batches(pieces))


def _read_runs(body: bytes, has_prefixes: bool) -> Iterator[_LiveRuns]:
    """The live runs of each piece of the body that has any."""
    column = row = start = population = 0
    while start < len(body):
        boundary = _RUN_END.search(body, start + _PIECE)
        end = boundary.end() if boundary else len(body)
        counts, symbols = _tokens(np.frombuffer(body, np.uint8, end - start, start), has_prefixes)
        start = end
        if max(column, row) + counts.sum(dtype=float) > 1 << 60:  # so the sums cannot overflow
            raise LimitError("The pattern is more than 2^60 cells across, which is RLE's limit.")
        # Lay all the runs end to end along one line. A run's column is then its distance along
        # that line from the start of its row. The first row began in the piece before.
        new_rows = np.flatnonzero(symbols == _NEW_ROW)
        rows = row + np.concatenate([[0], np.cumsum(counts[new_rows])])
        ends = np.cumsum(counts)
        row_starts = np.concatenate([[-column], ends[new_rows]])
        column, row = int(ends[-1] - row_starts[-1]), int(rows[-1])

        live = np.flatnonzero(symbols > 0)
        lengths = counts[live]
        population += int(lengths.sum())
        if lengths.max(initial=0) > MAX_LIVE_RUN or population > MAX_LIVE_CELLS:
            raise LimitError(
                f"The pattern is too large for RLE, whose limits are {MAX_LIVE_RUN:,} live cells in"
                f" one run and {MAX_LIVE_CELLS:,} in all. Macrocell (.mc) holds any number."
            )
        if len(live):
            in_each_row = np.diff(np.searchsorted(live, new_rows), prepend=0, append=len(live))
            xs = ends[live] - lengths - np.repeat(row_starts, in_each_row)
            ys = np.repeat(rows, in_each_row)
            yield _LiveRuns(xs, ys, lengths, symbols[live].astype(np.uint8))


def _tokens(text: Characters, has_prefixes: bool) -> tuple[Integers, Symbols]:
    """The count and the symbol of each run in a piece."""
    symbols = _SYMBOL_OF.take(text)
    if has_prefixes:  # add each one to the letter after it, and then drop it
        is_prefix = (text >= ord("p")) & (text <= ord("y"))
        is_prefix &= np.append((text[1:] >= ord("A")) & (text[1:] <= ord("X")), False)
        prefixes = np.flatnonzero(is_prefix)
        symbols[prefixes + 1] += (text[prefixes].astype(np.int16) - _BEFORE_PREFIXES) * len(LETTERS)
        text, symbols = text[~is_prefix], symbols[~is_prefix]
    # Bytes wrap round, so every character but a digit comes out above 9. With two more of those in
    # front, the two characters before text[i] are always there: digits[i] and digits[i + 1].
    digits = np.concatenate([np.full(2, _NO_DIGIT, np.uint8), text - np.uint8(ord("0"))])
    ends = np.flatnonzero(digits[2:] > 9)
    # Read the counts backwards from their symbols. Each pass needs only those that go on.
    units = digits[1:].take(ends)
    counts = np.where(units > 9, 1, units).astype(np.int64)
    longer = np.flatnonzero((units <= 9) & (digits.take(ends) <= 9))
    for place in range(1, MAX_DIGITS):
        if not len(longer):
            break
        counts[longer] += digits[ends[longer] + 1 - place].astype(np.int64) * 10**place
        longer = longer[digits[ends[longer] - place] <= 9]
    if len(longer):
        raise LimitError(f"A run's length has more than {MAX_DIGITS} digits, which is the limit.")
    return np.maximum(counts, 1), symbols.take(ends)  # a count of 0 is read as none


def _words_of(runs: _LiveRuns) -> Words:
    """Runs as words. A run's *head* is the part in its first word, and its *tail* is the rest."""
    xs, ys, lengths, states = runs
    first, last = xs >> SIDE_BITS, (xs + lengths - 1) >> SIDE_BITS
    # Narrowing to 32 bits cuts each head off at the end of its word. Heads that share a word are
    # next to each other, and are combined at once.
    bits = (_low_bits(lengths) << (xs & SIDE - 1)).astype(np.uint32)
    new_words = np.flatnonzero(np.append(True, (first[1:] != first[:-1]) | (ys[1:] != ys[:-1])))
    heads = np.bitwise_or.reduceat(raster.in_planes(bits, states), new_words)
    # Few runs have a tail. For each word of those, find its run and count back from the last.
    with_tails = np.flatnonzero(last != first)
    tail_words = (last - first)[with_tails]
    run = np.repeat(with_tails, tail_words)
    words_after = np.repeat(np.cumsum(tail_words), tail_words) - 1 - np.arange(len(run))
    columns = last[run] - words_after
    bits = _low_bits(xs[run] + lengths[run] - columns * SIDE).astype(np.uint32)
    tails = _widened(raster.in_planes(bits, states[run]), heads.shape[1])
    return Words(
        np.concatenate([first[new_words], columns]),
        np.concatenate([ys[new_words], ys[run]]),
        np.concatenate([heads, tails]),
    )


def _low_bits(counts: Integers) -> Integers:
    """Numbers with so many of their lowest bits set, up to a whole word."""
    return (1 << np.minimum(counts, SIDE)) - 1


def _widened(words: Leaves, planes: int) -> Leaves:
    missing = planes - words.shape[1]
    return np.pad(words, ((0, 0), (0, missing))) if missing else words


def _in_batches(pieces: Iterator[Words]) -> Iterator[Words]:
    """Join pieces until they span several rows of leaves.

    A piece of a wide pattern may be a single row of cells. Packed alone, it would take a whole
    leaf for each word.
    """
    batch: list[Words] = []
    for piece in pieces:
        batch.append(piece)
        if piece.ys[0] - batch[0].ys[0] > _ROWS_IN_A_BATCH:
            yield _joined(batch)
            batch = []
    if batch:
        yield _joined(batch)


def _joined(pieces: list[Words]) -> Words:
    planes = max(words.planes.shape[1] for words in pieces)
    return Words(
        np.concatenate([words.columns for words in pieces]),
        np.concatenate([words.ys for words in pieces]),
        np.concatenate([_widened(words.planes, planes) for words in pieces]),
    )


def encode(tree: Quadtree, many_states: bool) -> str:
    """Return the lines of a body, from the corner of the bounding box to the closing "!".

    Args:
        many_states: Whether to spell states as "." and capitals, in place of "b" and "o".

    Raises:
        LimitError: The pattern is past the limits within which `decode` could read it back.
    """
    box = tree.bbox
    if box is None:
        return "!\n"
    if tree.population > MAX_LIVE_CELLS or max(box.width, box.height) >= 10**MAX_DIGITS:
        raise LimitError("The pattern is too large for RLE. Save it as macrocell (.mc).")
    words = raster.to_words(tree)
    lines = []
    left = box.x - words.x
    column, row = left, box.y - words.y  # where the text has got to
    for xs, ys, lengths, states in _find_runs(words):
        if lengths.max() > MAX_LIVE_RUN:
            raise LimitError("The pattern's rows are too long for RLE. Save it as macrocell (.mc).")
        # Each live run becomes three: new rows, dead cells and itself. Those of length 0 then go.
        new_rows = np.diff(ys, prepend=row)
        previous_ends = np.append(column, (xs + lengths)[:-1])
        dead_cells = xs - np.where(new_rows, left, previous_ends)
        counts = np.stack([new_rows, dead_cells, lengths], axis=1).ravel()
        symbols = np.zeros(len(counts), np.int16)
        symbols[0::3], symbols[2::3] = _NEW_ROW, states
        present = np.flatnonzero(counts > 0)
        lines.append(_spell(counts.take(present), symbols.take(present), many_states))
        column, row = xs[-1] + lengths[-1], ys[-1]
    return "\n".join(lines) + "!\n"


def _find_runs(words: Words) -> Iterator[_LiveRuns]:
    """The live runs in words that are in reading order, a piece at a time."""
    # A run can go on from one word into the next only if they touch. A piece ends at a gap, so
    # that no run is cut in two.
    is_gap_after = (np.diff(words.columns) != 1) | (np.diff(words.ys) != 0)
    gaps = np.append(np.flatnonzero(is_gap_after) + 1, len(words.ys))
    words_in_a_piece = 2 * _PIECE // SIDE  # a soup takes about a character for two cells
    start = 0
    while start < len(words.ys):
        end = gaps[np.searchsorted(gaps[:-1], start + words_in_a_piece)]
        cells = leaves.unpack(words.planes[start:end, :, None]).ravel()
        # With the words end to end, a run starts wherever the state changes, and at each gap.
        is_edge = np.ones(len(cells) + 1, bool)
        is_edge[1:-1] = cells[1:] != cells[:-1]
        is_edge[SIDE:-1:SIDE] |= is_gap_after[start : end - 1]
        edges = np.flatnonzero(is_edge)
        live = np.flatnonzero(cells.take(edges[:-1]) > 0)
        firsts = edges.take(live)
        word = start + (firsts >> SIDE_BITS)
        xs = words.columns.take(word) * SIDE + (firsts & SIDE - 1)
        yield _LiveRuns(xs, words.ys.take(word), edges[1:].take(live) - firsts, cells.take(firsts))
        start = end


def _spell(counts: Integers, symbols: Symbols, many_states: bool) -> str:
    """Runs as text, in lines that break between runs."""
    # A run's size is a letter, a digit for each power of ten that it reaches, and perhaps a prefix.
    sizes = (counts > 1).astype(np.int32) + 1
    power = 10
    while power <= counts.max():
        sizes += counts >= power
        power *= 10
    prefix_sizes = (symbols > len(LETTERS)).view(np.uint8)
    sizes += prefix_sizes
    ends = np.cumsum(sizes)
    text = np.empty(ends[-1], np.uint8)
    # Digits go in first, from the right. A count of 1 writes one too, since leaving those out would
    # take longer. It lands on the letter of the run before, which is written over it below.
    places, remaining = ends - 2 - prefix_sizes, counts
    while len(places):
        tens = remaining // 10
        text[places] = remaining - tens * 10 + ord("0")
        more = np.flatnonzero(tens > 0)
        places, remaining = places[more] - 1, tens[more]
    # The letter of each state; and "$" last, where an index of _NEW_ROW finds it.
    letters = "." + (LETTERS * 11)[:255] if many_states else "bo"
    text[ends - 1] = np.frombuffer(f"{letters}$".encode(), np.uint8).take(symbols)
    prefixed = np.flatnonzero(prefix_sizes.view(bool))
    text[ends[prefixed] - 2] = (symbols[prefixed] - 1) // len(LETTERS) + _BEFORE_PREFIXES
    # Break after the run that reaches each multiple of a stride. Even the longest then fits.
    stride = LINE_LENGTH - int(sizes.max())
    breaks = ends[np.searchsorted(ends, np.arange(stride, len(text), stride))]
    return np.insert(text, breaks[breaks < len(text)], ord("\n")).tobytes().decode()
