"""The two kernels that depend on the rule. Both run its circuit on one square, in registers."""

from functools import lru_cache, reduce
from operator import or_

from cgp.compile.vectors import I64, Emitter, Kernel, RowVector, Value
from cgp.core.leaves import SIDE, planes_for
from cgp.core.rules.rule import Rule
from cgp.core.topology import square

AROUND = square(1)  # a tile's links, itself in the middle


@lru_cache(maxsize=64)
def tile_kernel(rule: Rule, side: int, halo: int, bounded: bool) -> Kernel:
    """kernel(cells, links, shape, output, generations) -> the links to wake, a bit each.

    A tile is a square in `cells` whose core starts `halo` in from the corner, with nothing round
    it. The kernel fills that rim from the eight tiles in `links`, steps, and writes the core to
    `output`. A neighbour is to be woken if the strip that it takes from this tile has changed.

    On a bounded grid tiles differ, and `shape` holds: the width and height; those of the tiles to
    the west and north; and the first and end column, and row, in which a cell can be born.
    """
    emit = Emitter(side, 5)
    cells, links, shape, output, generations = emit.arguments
    builder, planes, row_bytes = emit.builder, planes_for(rule.states - 1), side // 8
    measures = [emit.number(shape, i, 8) if bounded else I64(side - 2 * halo) for i in range(8)]
    width, height, west_width, north_height, left, right, top, bottom = measures
    rim, end_x, end_y = I64(halo), builder.add(width, I64(halo)), builder.add(height, I64(halo))
    tiles = [
        emit.offset(cells, emit.number(links, i, 32), planes * side * row_bytes) for i in range(9)
    ]

    def across(band: int, plane: int, from_row: Value) -> list[RowVector]:
        """One band of three tiles, as (the middle one, all three)."""
        starts = [
            emit.offset(tile, plane, side * row_bytes) for tile in tiles[band * 3 : band * 3 + 3]
        ]
        west, middle, east = (
            emit.load(emit.offset(start, from_row, row_bytes)) for start in starts
        )
        return [middle, west >> emit.each_row(west_width) | middle | east << emit.each_row(width)]

    old, surrounded = [], []
    for plane in range(planes):
        own, level = across(1, plane, I64(0))
        north = across(0, plane, north_height)[1] & emit.rows_between(I64(0), rim)
        south = across(2, plane, builder.neg(height))[1] & emit.rows_between(end_y, I64(side))
        old.append(own)
        surrounded.append(level | north | south)
    possible = (
        emit.each_row(emit.bits_between(left, right)) & emit.rows_between(top, bottom)
        if bounded
        else None
    )
    stepped = emit.run(rule.circuit(), surrounded, generations, possible)
    core = emit.each_row(emit.bits_between(rim, end_x)) & emit.rows_between(rim, end_y)
    new = [plane & core for plane in stepped]
    for plane, rows in enumerate(new):
        emit.store(rows, emit.offset(output, plane, side * row_bytes))

    def strips(length: Value, end: Value) -> list[Value]:
        return [emit.bits_between(rim, I64(2 * halo)), I64(-1), emit.bits_between(length, end)]

    changed = reduce(or_, (before ^ after for before, after in zip(old, new, strict=True)))
    changed_rows = [
        emit.filled_rows(changed & emit.each_row(strip)) for strip in strips(width, end_x)
    ]
    row_strips, wake = strips(height, end_y), I64(0)
    for link, (dx, dy) in enumerate(AROUND):
        touched = builder.icmp_unsigned(
            "!=", builder.and_(changed_rows[dx + 1], row_strips[dy + 1]), I64(0)
        )
        wake = builder.or_(wake, builder.shl(builder.zext(touched, I64), I64(link)))
    return emit.finish(wake)


@lru_cache(maxsize=64)
def leaf_kernel(rule: Rule) -> Kernel:
    """kernel(nw, ne, sw, se, output, generations) -> whether any cell is left.

    The first five are the addresses of leaves. The output is the middle of the other four, up to
    16 generations later.
    """
    emit = Emitter(2 * SIDE, 6)
    *quarters, output, generations = emit.arguments
    plane_bytes = SIDE * SIDE // 8
    side_by_side = [lane for y in range(SIDE) for lane in (y, SIDE + y)]
    planes = []
    for plane in range(planes_for(rule.states - 1)):
        nw, ne, sw, se = (
            emit.load(emit.offset(leaf, plane, plane_bytes), SIDE, SIDE) for leaf in quarters
        )
        north, south = (
            w.pick(side_by_side, e).viewed(SIDE, 2 * SIDE) for w, e in ((nw, ne), (sw, se))
        )
        planes.append(north.pick(range(2 * SIDE), south))
    middle_rows = range(SIDE, 3 * SIDE, 2)  # the low halves of rows 16 to 47
    middles = [
        (plane >> emit.each_row(SIDE // 2)).viewed(4 * SIDE, SIDE).pick(middle_rows)
        for plane in emit.run(rule.circuit(), planes, generations)
    ]
    for plane, rows in enumerate(middles):
        emit.store(rows, emit.offset(output, plane, plane_bytes))
    return emit.finish(emit.filled_rows(reduce(or_, middles)))
