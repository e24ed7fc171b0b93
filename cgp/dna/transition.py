"""What a place becomes. Tasks run these functions as they are, and the event runner compiles them.

A *kind* is a type together with a ruleset, as a small number. Kind 0 is space.
"""

from typing import Any, NamedTuple

import numpy as np

from cgp.dna.lattice import PORTS

EMPTY = 0  # the kind of space, its type, and its ruleset
FOREIGN = 1  # the type that stands for any cell of another ruleset
NO_CLAIM = -1

PORT_SETS = 1 << PORTS
COUNTS = np.bitwise_count(np.arange(PORT_SETS)).astype(np.int8)
LOWEST = np.array([(ports & -ports).bit_length() - 1 for ports in range(PORT_SETS)], np.int8)


class Tables(NamedTuple):
    """The rulesets, as flat sequences of integers. A test is a rule's conditions on one type."""

    types: int
    type_of: Any  # by kind
    ruleset_of: Any
    first_rule: Any  # by ruleset * types + type; the next entry is where its rules end
    result: Any  # by rule: a kind
    first_test: Any
    tested_type: Any  # by test
    verdicts_at: Any
    verdicts: Any  # by verdicts_at[test] + the set of ports that have the tested type


def next_kind(own: int, around: Any, tables: Tables) -> int:
    """The place's owner and each ruleset beside it claim it if one of their rules holds. The
    claimant with the most neighbouring cells wins, and a tie changes nothing."""
    cells = PORT_SETS - 1 - ports_with(EMPTY, tables.type_of, around)
    winner, most, unheard = own, -1, cells
    ruleset = owner = tables.ruleset_of[own]
    while ruleset != EMPTY or unheard:
        if ruleset == EMPTY:
            ruleset = tables.ruleset_of[around[LOWEST[unheard]]]
        kin = ports_with(ruleset, tables.ruleset_of, around)
        claim = first_result(ruleset, tables.type_of[own], cells - kin, around, tables)
        if claim == NO_CLAIM and owner != EMPTY and owner != ruleset:
            claim = first_result(ruleset, FOREIGN, cells - kin, around, tables)
        if claim != NO_CLAIM and COUNTS[kin] >= most:
            winner, most = claim if COUNTS[kin] > most else own, COUNTS[kin]
        ruleset, unheard = EMPTY, unheard & ~kin
    return winner


def first_result(ruleset: int, subject: int, foreign: int, around: Any, tables: Tables) -> int:
    """The result of the first rule for a type that holds here."""
    entry = ruleset * tables.types + subject
    for rule in range(tables.first_rule[entry], tables.first_rule[entry + 1]):
        for test in range(tables.first_test[rule], tables.first_test[rule + 1]):
            tested = tables.tested_type[test]
            ports = foreign if tested == FOREIGN else ports_with(tested, tables.type_of, around)
            if not tables.verdicts[tables.verdicts_at[test] + ports]:
                break
        else:
            result: int = tables.result[rule]
            return result
    return NO_CLAIM


def ports_with(wanted: int, trait_of: Any, around: Any) -> int:
    """The neighbours that have some type or ruleset, a bit each."""
    ports = 0
    for port in range(PORTS):
        ports |= (trait_of[around[port]] == wanted) << port
    return ports
