"""The names by which well-known rules go."""

import re

RULE_NAMES = {
    "Life": "B3/S23",
    "Conway": "B3/S23",
    "Conway's Life": "B3/S23",
    "Game of Life": "B3/S23",
    "HighLife": "B36/S23",
    "Seeds": "B2/S",
    "Day & Night": "B3678/S34678",
    "Life without Death": "B3/S012345678",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Amoeba": "B357/S1358",
    "Anneal": "B4678/S35678",
    "Assimilation": "B345/S4567",
    "Coagulations": "B378/S235678",
    "Coral": "B3/S45678",
    "Diamoeba": "B35678/S5678",
    "DotLife": "B3/S023",
    "DryLife": "B37/S23",
    "EightLife": "B3/S238",
    "Fredkin": "B1357/S02468",
    "Gnarl": "B1/S1",
    "HoneyLife": "B38/S238",
    "Live Free or Die": "B2/S0",
    "Long Life": "B345/S5",
    "LowDeath": "B368/S238",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "Morley": "B368/S245",
    "Move": "B368/S245",
    "Pedestrian Life": "B38/S23",
    "Pseudo Life": "B357/S238",
    "Replicator": "B1357/S1357",
    "Serviettes": "B234/S",
    "Stains": "B3678/S235678",
    "Vote": "B5678/S45678",
    "Walled Cities": "B45678/S2345",
    "AntiLife": "B0123478/S01234678",
    # Isotropic
    "tlife": "B3/S2-i34q",
    "Just Friends": "B2-a/S12",
    # Generations
    "Brian's Brain": "/2/3",
    "Banners": "2367/3457/5",
    "Bloomerang": "234/34678/24",
    "Caterpillars": "124567/378/4",
    "Cooties": "23/2/8",
    "Fireworks": "2/13/21",
    "Frogs": "12/34/3",
    "Lava": "12345/45678/8",
    "Lines": "012345/458/3",
    "Star Wars": "345/2/4",
    "Sticks": "3456/2/6",
    "Transers": "345/26/5",
    "Xtasy": "1456/2356/16",
    # Larger than Life
    "Bosco's Rule": "R5,C0,M1,S34..58,B34..45,NM",
    "Bosco": "R5,C0,M1,S34..58,B34..45,NM",
    "Bugs": "R5,C0,M1,S34..58,B34..45,NM",
    "Bugsmovie": "R10,C0,M1,S123..212,B123..170,NM",
    "Globe": "R8,C0,M0,S163..223,B74..252,NM",
    "Majority": "R4,C0,M1,S41..81,B41..81,NM",
    "Majorly": "R7,C0,M1,S113..225,B113..225,NM",
    "ModernArt": "R10,C255,M1,S2..3,B3..3,NM",
    "Waffle": "R7,C0,M1,S100..200,B75..170,NM",
}


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9/]", "", name.lower().replace("&", "and"))


_BY_PLAIN_NAME = {_plain(name): spelling for name, spelling in RULE_NAMES.items()}


def rule_named(name: str) -> str | None:
    """Return the spelling of the rule with this name, in any case or punctuation; or else None."""
    return _BY_PLAIN_NAME.get(_plain(name))
