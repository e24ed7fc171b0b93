"""Carries a change of the graph over to the nodes, touching only those that it names."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from cgp.network.directory import Directory
from cgp.network.node import Link, Node
from cgp.network.procedure import Address, State
from cgp.network.protocols.base import Protocol

Wire = tuple[Address, Address, int]
"""A speaker, a listener, and the listener's port."""


class Rewiring(NamedTuple):
    """A change that has been made to the graph, and has yet to be made to the nodes.

    Attributes:
        cut: Every wire that led into a rewired or a removed address.
        made: Every wire that now leads into a rewired one.
        rewired: The addresses whose ports are new, among them those that have joined.
        removed: The addresses that have left.
        states: The first states of those that have joined, and any others that are set.
    """

    cut: list[Wire]
    made: list[Wire]
    rewired: list[Address]
    removed: list[Address]
    states: Mapping[Address, State]


def relink(change: Rewiring, directory: Directory, protocol: Protocol) -> dict[Node, list[Link]]:
    """Bring the nodes' links and mailboxes into line with the graph.

    Returns:
        Each node that has a new mailbox or new listeners, with the links that are new.
    """
    nodes = directory.nodes
    for speaker, listener, port in change.cut:
        if speaker in nodes and nodes[speaker].links is not None:
            directory.unlink(nodes[speaker], nodes[listener], port)
            protocol.link_cut(nodes[speaker], nodes[listener], port)
    new_links: dict[Node, list[Link]] = defaultdict(list)
    for address in change.rewired:
        new_links[directory.renew(address)] = []
    for speaker, listener, port in change.made:
        node = directory.at(speaker)
        node.procedure = directory.procedure_at(speaker)  # it may have become restless
        directory.link(node, nodes[listener], port)
        protocol.link_made(node, nodes[listener], port)
        new_links[node].append((nodes[listener], port))
    return new_links
