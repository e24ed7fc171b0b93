"""What a place becomes. Tasks run these functions as they are, and the event runner compiles them.

Names have become small numbers here. A *kind* is a type together with a ruleset. A set of
neighbours is a *port set*: a bit for each of the twelve ports. There are only 4,096 of those, so
any condition on one type, even about its clusters, is one look-up in a table of *verdicts*.
"""

from typing import NamedTuple, Protocol

import numpy as np

from cgp.dna.lattice import PORTS

EMPTY = 0  # the kind of space, its type, and its ruleset
FOREIGN = 1  # the type that stands for any cell of another ruleset
NO_CLAIM = -1

PORT_SETS = 1 << PORTS
ALL_PORTS = PORT_SETS - 1
# By port set.
PORT_COUNT = np.bitwise_count(np.arange(PORT_SETS)).astype(np.int8)
LOWEST_PORT = np.array([(ports & -ports).bit_length() - 1 for ports in range(PORT_SETS)], np.int8)


class Integers(Protocol):
    """An array in compiled code; in Python, a memoryview or a tuple, which are quicker there."""

    def __getitem__(self, index: int, /) -> int: ...
    def __len__(self) -> int: ...


class Tables(NamedTuple):
    """The rulesets, as flat sequences. A *test* is all of one rule's conditions on one type.

    Rules are numbered in order of ruleset, type and priority, and tests in order of rule. So each
    run of them ends where the next begins.

    Attributes:
        types: How many types there are.
        type_of, ruleset_of: By kind.
        first_rule: By ruleset * types + type: where the ruleset's rules for that type begin.
        result: By rule: the kind that it leads to.
        first_test: By rule: where its tests begin.
        tested_type: By test.
        verdicts_at: By test: where its verdicts begin. Tests that agree share them.
        verdicts: By verdicts_at[test] + the port set of the tested type: whether the test holds.
    """

    types: int
    type_of: Integers
    ruleset_of: Integers
    first_rule: Integers
    result: Integers
    first_test: Integers
    tested_type: Integers
    verdicts_at: Integers
    verdicts: Integers


def next_kind(own: int, around: Integers, tables: Tables) -> int:
    """Return what a place becomes, from its own kind and the kind at each of its ports.

    Its owner, and each ruleset beside it, claims it if one of their rules holds. The claimant with
    the most neighbouring cells wins, and a tie changes nothing.
    """
    occupied = ALL_PORTS - ports_with(EMPTY, tables.type_of, around)
    winner, most_cells, unasked = own, -1, occupied
    # The owner is asked first, if there is one, and then the ruleset at the lowest unasked port.
    ruleset = owner = tables.ruleset_of[own]
    while ruleset != EMPTY or unasked:
        if ruleset == EMPTY:
            ruleset = tables.ruleset_of[around[LOWEST_PORT[unasked]]]
        its_ports = ports_with(ruleset, tables.ruleset_of, around)
        foreign = occupied - its_ports
        claim = first_result(ruleset, tables.type_of[own], foreign, around, tables)
        if claim == NO_CLAIM and owner != EMPTY and owner != ruleset:
            claim = first_result(ruleset, FOREIGN, foreign, around, tables)
        cells = PORT_COUNT[its_ports]
        if claim != NO_CLAIM and cells >= most_cells:
            winner = claim if cells > most_cells else own
            most_cells = cells
        ruleset, unasked = EMPTY, unasked & ~its_ports
    return winner


def first_result(ruleset: int, subject: int, foreign: int, around: Integers, tables: Tables) -> int:
    """Return the result of a ruleset's first rule for the type `subject` that holds, or NO_CLAIM.

    `foreign` is the port set of the cells of other rulesets.
    """
    entry = ruleset * tables.types + subject
    for rule in range(tables.first_rule[entry], tables.first_rule[entry + 1]):
        for test in range(tables.first_test[rule], tables.first_test[rule + 1]):
            tested = tables.tested_type[test]
            ports = foreign if tested == FOREIGN else ports_with(tested, tables.type_of, around)
            if not tables.verdicts[tables.verdicts_at[test] + ports]:
                break
        else:
            return tables.result[rule]
    return NO_CLAIM


def ports_with(wanted: int, trait_of: Integers, around: Integers) -> int:
    """Return the port set of the neighbours whose type, or whose ruleset, is the wanted one."""
    ports = 0
    for port in range(PORTS):
        ports |= (trait_of[around[port]] == wanted) << port
    return ports
