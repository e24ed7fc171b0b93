"""Running with no global clock: each task advances as soon as it has heard from its neighbours.

Every task speaks every generation, on fixed wiring, and a mailbox keeps its words by generation.
The task loop is the usual one. The server only commits each generation once the last task has
been through it, and holds back any task that would be more than `lead` ahead of that.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any

import trio
from attrs import define, evolve

from cgp.network.mailer import Post
from cgp.network.node import Node
from cgp.network.procedure import Address, State, Word
from cgp.network.protocols.change import Phase
from cgp.network.server import Server
from cgp.network.task import ASK, DAWDLE, DECIDE, GREET, rouse
from cgp.support.errors import CGPError
from cgp.support.pacing import SLICE_SECONDS


@define
class _Letters:
    """One generation's words for one node, and a bit for each port that has yet to speak."""

    words: list[Word]
    missing: int


class ClocklessPost(Post):
    """Here a node's `state` and clock are its own, and `feeders` has a bit for each wired port."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.order = 0  # for one generation
        self.limit = 0  # no task goes beyond this tick
        self.held: list[Node] = []
        self.results: dict[int, dict[Node, State]] = defaultdict(dict)
        self.completed = trio.Event()
        self.tasks = 0
        self.letters: dict[tuple[Node, int], _Letters] = {}

    def _letters_for(self, node: Node, tick: int) -> _Letters:
        if (node, tick) not in self.letters:
            self.letters[node, tick] = _Letters(node.blanks.copy(), node.feeders)
        return self.letters[node, tick]

    def open_letters(self, node: Node) -> None:
        """Make the words for the node's own tick its inputs, as far as they have come."""
        letters = self._letters_for(node, node.context.tick)
        node.awaited = letters.missing
        if not letters.missing:
            node.inputs = tuple(letters.words)

    def greet(self, node: Node, heard_all: list[Node]) -> None:
        tick = node.context.tick
        self._monitor.generation = tick + 1
        for listener, port in node.links or ():
            if listener.context.tick > tick:  # this is a replacement, and the word has been used
                continue
            letters = self._letters_for(listener, tick)
            if letters.missing >> port & 1:
                self._deliver(node, listener, port, node.procedure.word(node.state, port))
                letters.words[port] = listener.slots[port]
                letters.missing ^= 1 << port
                if not letters.missing and listener.context.tick == tick:
                    self.open_letters(listener)
                    heard_all.append(listener)

    def ask(self, node: Node) -> bool:
        clock = node.context.clock
        del self.letters[node, clock.tick]
        clock.tick += 1
        node.state = self.results[clock.tick][node] = node.decision
        self._monitor.wakeups += 1
        if len(self.results[clock.tick]) == self.tasks:
            self.completed.set()
        self.open_letters(node)
        node.order = self.order if clock.tick < self.limit else 0
        if not node.order:
            self.held.append(node)
        return True


class ClocklessServer(Server):
    """Tasks that are ahead keep their lead between commands, until an edit sends them back."""

    post_kind = ClocklessPost
    _post: ClocklessPost
    _committed: dict[Node, State]

    def states(self) -> dict[Address, State]:
        restless = (
            (node, state)
            for node, state in self._committed.items()
            if not (node.procedure.quiescent and state == node.procedure.initial)
        )
        return {node.address: state for node, state in restless}

    def state_of(self, node: Node) -> State:
        return self._committed[node]

    def due(self) -> set[Node]:
        return {node for node in self._committed if node.order}

    async def next_phase(self) -> Phase:
        raise CGPError("With a lead, the tasks are in no common phase to pause at.")

    async def assign(self, states: Mapping[Address, State]) -> None:
        if not self._post.tasks:
            await self._staff_every_address()
        await self.finish_tick()
        for node, state in [
            (self.directory.at(address), state) for address, state in states.items()
        ]:
            node.state = node.decision = self._committed[node] = state

    async def _staff_every_address(self) -> None:
        addresses = list(islice(self.directory.wiring.addresses(), self._settings.max_tasks + 1))
        if not addresses:
            raise CGPError(
                "A lead needs fixed wiring: a graph, or a finite grid such as 'B3/S23:T64,64'."
            )
        self.check_room(len(addresses))
        with self._working():
            nodes = [self.directory.at(address) for address in addresses]
            self._committed = {node: node.state for node in nodes}
            for node in nodes:
                for listener, port in self.directory.connect(node):
                    listener.feeders |= 1 << port
            self._post.tasks = len(nodes)
            self._post.order = GREET | DECIDE | ASK | DAWDLE * bool(self._settings.delay)
            await self._spawn(nodes)

    async def finish_tick(self) -> None:
        """Bring every task back to the last whole tick."""
        post = self._post
        post.limit = self.clock.tick
        while not all(node.parked for node in self._committed):
            self.supervisor.interrupt_dawdling()
            await self.supervisor.breathe()
        post.letters.clear()
        post.results.clear()
        post.held = []
        for node, state in self._committed.items():
            node.state, node.order, node.context.clock = state, 0, self.clock

    async def _release(self, limit: int) -> None:
        post = self._post
        if not post.letters:  # the tasks are all at the last whole tick
            post.held = list(self._committed)
            for node in post.held:
                node.context.clock = evolve(self.clock)
                post.open_letters(node)
        post.limit, held, post.held = limit, post.held, []
        held = self._shuffled(held)
        for node in held:
            if node.context.tick < limit:
                node.order = post.order
                rouse(node)
                if self._settings.order is not None:
                    await self.supervisor.breathe()
            else:
                post.held.append(node)

    async def advance(self, ticks: int) -> int:
        post, first, lead = self._post, self.clock.tick, self._settings.lead or 1
        with self._working(), trio.move_on_after(SLICE_SECONDS):
            while self.clock.tick < first + ticks and not self.supervisor.failure:
                await self._release(min(first + ticks, self.clock.tick + lead))
                if len(post.results[self.clock.tick + 1]) < post.tasks:
                    post.completed = trio.Event()
                    await post.completed.wait()
                    continue
                self.clock.tick += 1
                self._committed = post.results.pop(self.clock.tick)
                self._count_messages()
                await self.supervisor.wait()
        return self.clock.tick - first


def server_kind(lead: int | None) -> type[Server]:
    """The kind of server that the settings call for."""
    return Server if lead is None else ClocklessServer
