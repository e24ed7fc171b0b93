"""DNA from its description alone: distances, dictionaries and names."""

from functools import cache
from itertools import product
from operator import eq, gt, lt, ne

OPERATORS = {"=": eq, "~": ne, "<": lt, ">": gt}


def touch(a, b):
    return 3 * (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + 8 * (a[2] - b[2]) ** 2 == 12


@cache
def offsets(layer):
    centre = (layer, layer, layer)
    box = product(range(-3, 5), range(-3, 5), range(-1, 3))
    valid = [(x, y, z) for x, y, z in box if (x + y) % 2 == 0 and y % 3 == z % 2]
    return [tuple(part - layer for part in each) for each in valid if touch(each, centre)]


def around(place):
    x, y, z = place
    return [(x + dx, y + dy, z + dz) for dx, dy, dz in offsets(z % 2)]


def cluster_sizes(places):
    left, sizes = set(places), []
    while left:
        cluster = [left.pop()]
        for member in cluster:
            joined = {each for each in left if touch(each, member)}
            left -= joined
            cluster.extend(joined)
        sizes.append(len(cluster))
    return sorted(sizes)


def holds(conditions, ruleset, near):
    for name, sign, number in conditions:
        if name == "@other":
            places = [at for at, (_, owner) in near.items() if owner not in ("", ruleset)]
        else:
            places = [at for at, (kind, _) in near.items() if kind == name]
        sizes = sorted(n for other, its_sign, n in conditions if (other, its_sign) == (name, "="))
        if sign == "=" and len(sizes) > 1:
            if cluster_sizes(places) != sizes:
                return False
        elif not OPERATORS[sign](len(places), number):
            return False
    return True


def becomes(place, cells, rulesets):
    own = kind, owner = cells.get(place, ("space", ""))
    near = {each: cells.get(each, ("space", "")) for each in around(place)}
    owners = [ruleset for _, ruleset in near.values()]
    claims = []
    for ruleset in {owner, *owners} - {""}:
        rules = rulesets[ruleset].get(kind, [])
        if owner not in ("", ruleset):
            rules = rules + rulesets[ruleset].get("@other", [])
        for result, conditions in rules:
            if holds(conditions, ruleset, near):
                claims.append((owners.count(ruleset), result, "" if result == "space" else ruleset))
                break
    claims.sort(reverse=True)
    tie = len(claims) > 1 and claims[0][0] == claims[1][0]
    return own if tie or not claims else claims[0][1:]


def changes_near(places, cells, rulesets):
    """With all the cells as `places`, this is a full sweep."""
    checked = {each for place in places for each in (place, *around(place))}
    planned = {place: becomes(place, cells, rulesets) for place in checked}
    return {at: cell for at, cell in planned.items() if cell != cells.get(at, ("space", ""))}


def apply(changes, cells):
    for place, cell in changes.items():
        if cell[0] == "space":
            cells.pop(place, None)
        else:
            cells[place] = cell
