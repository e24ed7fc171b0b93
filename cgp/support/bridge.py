"""Reaches trio from wherever the caller is: trio itself, asyncio, or plain blocking code."""

import sys
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from typing import Any, Generic, Protocol, TypeVar

import trio

from cgp.support.interrupts import interrupt_if_stuck, result_of
from cgp.support.pacing import collector_paused

T = TypeVar("T")
R = TypeVar("R")


class Bridge:
    """A trio nursery, and a way to call into the loop that runs it."""

    nursery: trio.Nursery

    async def call(self, function: Callable[[], Awaitable[T]]) -> T:
        """Run `function` under trio. If cancelled, wait for it to clean up first."""
        return await function()

    def break_in(self, stop: Callable[[], None]) -> None:
        """Call `stop` in the trio loop as soon as can be, even if a user's function is stuck."""
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(stop)
        interrupt_if_stuck(self._thread)

    def attach(self) -> None:
        """Take note of the trio loop that calls this, and of its thread."""
        self._token, self._thread = trio.lowlevel.current_trio_token(), threading.get_ident()


class ThreadBridge(Bridge):
    """A trio loop on a thread of its own, which works even where another loop is running."""

    def __init__(self) -> None:
        self._ended: Future[None] = Future()
        self._jobs: deque[Callable[[], Awaitable[None]]] = deque()
        self._stop = trio.Event()
        started = threading.Event()

        async def main() -> None:
            self.attach()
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

    def stop(self) -> Future[None]:
        """End the loop once its tasks have; the future says when."""
        with suppress(trio.RunFinishedError):  # it has been stopped before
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
    bridge.attach()
    async with trio.open_nursery() as bridge.nursery:
        try:
            yield bridge
        except BaseException as error:
            raised = error
    if raised:
        raise raised


class Interruptible(Protocol):
    """Work under trio that another thread can stop at once."""

    def interrupt(self) -> None: ...


Held = TypeVar("Held", bound=Interruptible)

# After Ctrl-C, how long to wait for each stage of stopping. What is left goes on in the background:
# a million tasks take seconds to end, and nobody needs to watch that.
_GRACE_SECONDS = 0.2


class HeldOpen(Generic[Held]):
    """An `async with` block for blocking code: it is entered on a thread, and left at `close`."""

    def __init__(self, block: AbstractAsyncContextManager[Held]) -> None:
        self._bridge = ThreadBridge()
        self._in_a_hurry = False
        opened: Future[Held] = Future()

        async def hold_open() -> None:
            try:
                async with block as value:
                    opened.set_result(value)
                    await trio.sleep_forever()
            except BaseException as error:
                if not opened.done():
                    opened.set_exception(error)
                raise

        _, self._leave = self._bridge.submit(hold_open)
        try:
            self.value = result_of(opened)
        except BaseException as error:
            self._in_a_hurry = isinstance(error, KeyboardInterrupt)
            self.close()
            raise

    def call(self, function: Callable[[Held], Awaitable[R]]) -> R:
        """Run a coroutine on what the block gave, and return its result.

        Ctrl-C cancels it. If it does not end soon, what the block gave is interrupted, and may
        be of no further use: close this, and open another.
        """
        future, cancel = self._bridge.submit(lambda: function(self.value))
        try:
            return result_of(future)
        finally:
            if not future.done():
                self._in_a_hurry = True
                cancel()
                if not wait([future], _GRACE_SECONDS).done:
                    self.value.interrupt()
                    wait([future], _GRACE_SECONDS)

    def close(self) -> None:
        """Leave the block, and end the thread."""
        # A collection now would look through all the tasks just as they are about to end.
        (pause := ExitStack()).enter_context(collector_paused())
        self._leave()
        ended = self._bridge.stop()
        # Ctrl-C may also have come between two calls, and be on its way up through the caller.
        if self._in_a_hurry or isinstance(sys.exception(), KeyboardInterrupt):
            ended.add_done_callback(lambda _: pause.close())
            wait([ended], _GRACE_SECONDS)
        else:
            with pause:
                result_of(ended)
