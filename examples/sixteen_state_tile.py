"""Four cells make one CGP with 16 states and eight inputs."""

from itertools import product

import cgp

tile = cgp.compose(cgp.cell_procedure("B3/S23"))


def drawn(state: tuple[int, ...]) -> str:
    nw, ne, sw, se = (".O"[cell] for cell in state)
    return f"{nw}{ne}/{sw}{se}"


alone = tile.blanks(8)
west = cgp.MOORE.index((-1, 0))
beside_a_block = alone.copy()
beside_a_block[west] = tile.output((1, 1, 1, 1), west)

print("state   alone   with a full tile to its west")
for state in product((0, 1), repeat=4):
    results = (tile.transition(state, tuple(inputs), None) for inputs in (alone, beside_a_block))
    print(drawn(state), *map(drawn, results), sep="   ")
