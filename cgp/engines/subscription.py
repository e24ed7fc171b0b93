"""How generations are pushed to subscribers."""

from collections import deque
from typing import Self

import trio
from attrs import frozen

from cgp.core.pattern import Pattern
from cgp.network.host import Host
from cgp.network.monitor import Statistics


@frozen
class Frame:
    """The world after a generation or an edit."""

    pattern: Pattern
    statistics: Statistics

    @property
    def generation(self) -> int:
        """The pattern's generation."""
        return self.pattern.generation

    @property
    def population(self) -> int:
        """The pattern's population."""
        return self.pattern.population


class Subscription:
    """An async iterator of frames, which ends when the world does.

    It holds a bounded number of unread frames. While it is full the world runs on without
    stopping for it, and the oldest frames make way for the newest; `missed` counts them.
    """

    def __init__(self, world: Host, every: int, buffer: int) -> None:
        self.every = every
        self.missed = 0
        self.closed = False
        self._world = world
        self._frames: deque[Frame] = deque(maxlen=buffer)
        self._news = trio.Event()

    @property
    def has_room(self) -> bool:
        """Whether a new frame would push out no other."""
        return len(self._frames) != self._frames.maxlen

    def push(self, frame: Frame | None) -> None:
        """Add a frame; or with None, only wake the reader."""
        if frame:
            self.missed += not self.has_room
            self._frames.append(frame)
        self._news.set()

    async def aclose(self) -> None:
        """Unsubscribe now. A reader gets the frames that are left, and then ends."""

        async def wake() -> None:
            self.push(None)

        self.closed = True
        if not self._world.closed:
            await self._world.bridge.call(wake)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Frame:
        if not self._world.closed:
            await self._world.bridge.call(self._wait)
        if not self._frames:
            raise StopAsyncIteration
        return self._frames.popleft()

    async def _wait(self) -> None:
        await trio.lowlevel.checkpoint()
        while not (self._frames or self.closed or self._world.closed):
            self._news = trio.Event()
            await self._news.wait()
