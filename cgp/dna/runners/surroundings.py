"""Tables of the places round a change, so that the event runner need do no geometry as it runs.

Rechecking a change and its twelve neighbours takes the 57 places within two steps of it. These are
its *surroundings*, and the tables know them by number:

    0           the change itself
    1 to 12     its neighbours, in the order of its ports
    13 to 56    their neighbours

Odd layers are turned half round, so most tables have a row for each of z % 2.
"""

from itertools import chain, product

import numpy as np
from numpy.typing import NDArray

from cgp.dna.lattice import OFFSETS, PORTS, Position, box_index, neighbours, position_at
from cgp.dna.runners.bricks import SIDE, SPOTS, spot_of

CHANGE, FIRST_NEIGHBOUR, SURROUNDINGS = 0, 1, 57
REACH = 2  # in box indices, along each axis
NEARBY_BRICKS = 8  # five places in a row always lie in two bricks, so the 57 lie in 2x2x2


def _surroundings_of(change: Position) -> list[Position]:
    near = neighbours(change)
    return list(dict.fromkeys(chain([change], near, *map(neighbours, near))))


def _locations() -> NDArray[np.uint16]:
    changes = (position_at(i, j, k) for k, j, i in product(range(SIDE), repeat=3))  # by spot
    positions = np.array([_surroundings_of(change) for change in changes])
    indices = np.array(box_index(*positions.transpose(2, 0, 1)))  # by axis, spot and number
    first_brick = (indices[:, :, CHANGE, None] - REACH) // SIDE
    a, b, c = indices // SIDE - first_brick
    return np.asarray((a + 2 * b + 4 * c) * SPOTS + spot_of(*indices), np.uint16)


def _neighbours_on(layer: int) -> list[list[int]]:
    places = _surroundings_of(position_at(0, 0, layer))
    rechecked = places[: FIRST_NEIGHBOUR + PORTS]
    return [[places.index(near) for near in neighbours(place)] for place in rechecked]


def _prior_claims_on(layer: int) -> list[int]:
    masks = []
    for number, by_port in enumerate(_neighbours_on(layer)[FIRST_NEIGHBOUR:], FIRST_NEIGHBOUR):
        at_lower_ports = by_port[: by_port.index(CHANGE)]
        masks.append(sum(1 << each for each in (number, *at_lower_ports)))
    return masks


LOCATIONS = _locations()
"""By the change's spot, and by number: SPOTS * (which of the nearby bricks) + the place's spot."""

NEIGHBOURS = np.array([_neighbours_on(layer) for layer in (0, 1)], np.uint8)
"""By z % 2, by number up to 12, and by port: the number of the place at that port."""

PRIOR_CLAIMS = np.array([_prior_claims_on(layer) for layer in (0, 1)])
"""By z % 2 and port, with a bit for each number: if one of these changed too, it is the one that
rechecks the neighbour at that port."""

OFFSETS_FROM_CHANGE = np.array([[(0, 0, 0), *offsets] for offsets in OFFSETS])
"""By z % 2, and by number up to 12: the place's x, y and z less those of the change."""
