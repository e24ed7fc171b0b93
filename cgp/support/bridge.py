"""Reaches trio from wherever the caller is: trio itself, asyncio, or plain blocking code."""

import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Generic, TypeVar

import trio

T = TypeVar("T")
R = TypeVar("R")


class Bridge:
    """A trio nursery, and a way to call into the loop that runs it."""

    nursery: trio.Nursery

    async def call(self, function: Callable[[], Awaitable[T]]) -> T:
        """Run `function` under trio. If cancelled, wait for it to clean up first."""
        return await function()


class ThreadBridge(Bridge):
    """A trio loop on a thread of its own, which works even where another loop is running."""

    def __init__(self) -> None:
        self._ended: Future[None] = Future()
        self._jobs: deque[Callable[[], Awaitable[None]]] = deque()
        self._stop = trio.Event()
        started = threading.Event()

        async def main() -> None:
            self._token = trio.lowlevel.current_trio_token()
            async with trio.open_nursery() as self.nursery:
                started.set()
                await self._stop.wait()

        def run() -> None:
            try:
                self._ended.set_result(trio.run(main))
            except BaseException as error:
                self._ended.set_exception(error)

        threading.Thread(target=run, name="cgp", daemon=True).start()
        started.wait()

    def submit(self, function: Callable[[], Awaitable[T]]) -> tuple[Future[T], Callable[[], None]]:
        """Start `function`; return its future, and a way to cancel it."""
        future: Future[Any] = Future()
        scope = trio.CancelScope()

        async def job() -> None:
            result = None
            try:
                with scope:
                    result = await function()
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(result)

        # trio starts a batch of tasks in any order, so each takes whichever job is the oldest.
        self._jobs.append(job)
        self._token.run_sync_soon(self.nursery.start_soon, self._do_oldest)
        return future, lambda: None if future.done() else self._token.run_sync_soon(scope.cancel)

    async def _do_oldest(self) -> None:
        await self._jobs.popleft()()

    async def call(self, function: Callable[[], Awaitable[T]]) -> T:
        if trio.lowlevel.in_trio_task():
            return await function()
        return await _wait_from_asyncio(*self.submit(function))

    def wait_for(self, function: Callable[[], Awaitable[T]]) -> T:
        """Run `function` from blocking code. Ctrl-C cancels it, and waits for it to clean up."""
        future, cancel = self.submit(function)
        try:
            return future.result()
        finally:
            cancel()
            future.exception()

    def stop(self) -> Future[None]:
        """End the loop once its tasks have; the future says when."""
        self._token.run_sync_soon(self._stop.set)
        return self._ended


async def _wait_from_asyncio(future: Future[T], cancel: Callable[[], None]) -> T:
    import asyncio

    waiter = asyncio.wrap_future(future)
    cancelled = None
    while not waiter.done():
        try:
            await asyncio.wait([waiter])
        except asyncio.CancelledError as error:
            cancelled = error
            cancel()
    if cancelled:
        waiter.exception()  # or asyncio would log it as never retrieved
        raise cancelled
    return waiter.result()


@asynccontextmanager
async def open_bridge() -> AsyncIterator[Bridge]:
    """Under trio, a nursery in the caller's loop; under asyncio, one on a thread.

    The body's own exception comes out as it was raised, not in an ExceptionGroup.
    """
    if not trio.lowlevel.in_trio_task():
        threaded = ThreadBridge()
        try:
            yield threaded
        finally:
            await _wait_from_asyncio(threaded.stop(), lambda: None)
        return
    bridge, raised = Bridge(), None
    async with trio.open_nursery() as bridge.nursery:
        try:
            yield bridge
        except BaseException as error:
            raised = error
    if raised:
        raise raised


class HeldOpen(Generic[T]):
    """An `async with` block for blocking code: it is entered on a thread, and left at `close`."""

    def __init__(self, block: AbstractAsyncContextManager[T]) -> None:
        self._bridge = ThreadBridge()
        opened: Future[T] = Future()

        async def hold_open() -> None:
            async with block as value:
                opened.set_result(value)
                await trio.sleep_forever()

        held, self._leave = self._bridge.submit(hold_open)
        try:
            either: list[Future[Any]] = [opened, held]
            wait(either, return_when=FIRST_COMPLETED)
            if not opened.done():
                held.result()
        except BaseException:
            self.close()
            raise
        self.value = opened.result()

    def call(self, function: Callable[[T], Awaitable[R]]) -> R:
        """Run a coroutine on what the block gave."""
        return self._bridge.wait_for(lambda: function(self.value))

    def close(self) -> None:
        """Leave the block, and end the thread."""
        self._leave()
        self._bridge.stop().result()
