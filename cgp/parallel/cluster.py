"""Where regions run: on threads, or on the workers of a Dask cluster."""

import asyncio
import logging
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import partial
from time import perf_counter
from typing import Any
from weakref import WeakSet

from cgp.parallel.threads import Pool
from cgp.support.errors import CGPError
from cgp.support.extras import require
from cgp.support.interrupts import result_of
from cgp.support.machine import cores
from cgp.support.text import quoted

Handle = Any  # a value that is, or will be, on some worker

_CONNECT_SECONDS = 5
_CLOSE_SECONDS = 0.3
_SECONDS_BETWEEN_BACKUPS = 30
_SECONDS_BETWEEN_CHECKS = 0.5
_PATIENCE_SECONDS = 20  # with a cluster that has no worker, or whose scheduler does not answer


class Threads:
    """The compiled loops let go of the interpreter's lock, so threads really run side by side."""

    is_remote = False

    def __init__(self, workers: int | None) -> None:
        self.size = workers or cores()
        self._pool = Pool(self.size)

    def submit(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """Start a job on the worker of region `home`. Handles among its arguments become values."""
        return self._pool.submit(partial(function, *self.gather(list(arguments))))

    update = submit  # a job that may change its first argument

    def pick(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """The same, for a job that only picks out a part."""
        return function(*self.gather(list(arguments)))

    def gather(self, handles: list[Handle]) -> list[Any]:
        """Wait for values, and bring them here."""
        return [result_of(each) if isinstance(each, Future) else each for each in handles]

    def secured(self, regions: list[Handle]) -> list[Handle]:
        """The same regions, safe from the loss of a worker."""
        return regions

    def close(self) -> None:
        """Let the workers go, and stop any job that is still running."""
        self._pool.close()


def _on_a_copy(function: Callable[..., Any], region: Any, *arguments: Any) -> Any:
    return function(copy(region), *arguments)


def _itself(region: Any) -> Any:
    return region


def _wake_stranded_tasks(dask_scheduler: Any) -> int:
    """Run on the scheduler: give out the tasks that are waiting for a worker. Counts the workers.

    A task that prefers a dead worker goes to another. But if there is no other at that moment, Dask
    sets it aside, and offers it only to that same worker, whose replacement has a new address.
    """
    stranded = [task for task in dask_scheduler.unrunnable if task.loose_restrictions]
    if stranded and dask_scheduler.running:
        dask_scheduler.transitions({task.key: "processing" for task in stranded}, "cgp-stranded")
    return len(dask_scheduler.workers)


class Cluster:
    """Every job is a pure Dask task, so Dask can redo whatever a dead worker held.

    Its methods raise `CGPError` if the scheduler is lost, or if no worker is left and none joins.
    """

    is_remote = True

    def __init__(self, cluster: Any, workers: int | None) -> None:
        require("distributed", "cluster", "A cluster")
        import distributed

        self._failures = (distributed.KilledWorker, distributed.CancelledError, OSError)
        self._stack = ExitStack()
        self._handles: WeakSet[Handle] = WeakSet()
        self._backups: list[Handle] = []
        self._next_backup = perf_counter() + _SECONDS_BETWEEN_BACKUPS
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            try:
                self._client = (
                    cluster
                    if isinstance(cluster, distributed.Client)
                    else self._connect(distributed, cluster, workers)
                )
                self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            except (OSError, ValueError, TypeError) as error:
                raise CGPError(
                    f"Found no Dask scheduler with a worker at {quoted(str(cluster))} ({error})."
                    " See notes/scaling.md for how to start one, or use the cluster 'local'."
                ) from None
            self._homes = self._find_homes()
            on_failure.pop_all()
        self.size = workers or len(self._homes)

    def _connect(self, distributed: Any, cluster: Any, workers: int | None) -> Any:
        # A failure is told once, as an error, and not in Dask's log as well.
        self._stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL))
        if cluster == "local":
            from cgp.parallel.local_cluster import local_cluster

            cluster = self._stack.enter_context(local_cluster(workers or cores()))
        client = distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)

        @self._stack.callback
        def disconnect() -> None:
            with suppress(OSError):  # which a time-out is: the scheduler may be gone
                client.close(timeout=_CLOSE_SECONDS)

        return client

    def _find_homes(self) -> list[str]:
        """A worker for each of the cluster's threads, taking the workers in turn."""
        while not (threads := self._wait_for(self._client.nthreads)):
            self._wait_for(partial(self._client.wait_for_workers, 1))
        seats = sorted(
            (seat, address) for address, count in threads.items() for seat in range(count)
        )
        return [address for _, address in seats]

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except CGPError:
            raise
        except Exception as error:
            if self._client.status != "running":
                raise CGPError("The cluster has failed: its scheduler is gone.") from error
            if isinstance(error, self._failures):
                raise CGPError(
                    f"The cluster has failed beyond what Dask can recover from: {error!r}"
                ) from error
            raise

    def _wait_for(self, request: Callable[[], Awaitable[Any]]) -> Any:
        """Make a request of the client, in Dask's thread, and watch the cluster until it is met."""

        async def watched() -> Any:
            answer = asyncio.ensure_future(request())
            watch = asyncio.ensure_future(self._watch())
            try:
                await asyncio.wait([answer, watch], return_when=asyncio.FIRST_COMPLETED)
                return (answer if answer.done() else watch).result()
            finally:
                # Cancelling a request makes Dask log tracebacks. `close` ends it instead.
                answer.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
                watch.cancel()

        with self._failures_explained():
            return self._client.sync(watched)

    async def _watch(self) -> None:
        """Keep the work going, and raise `CGPError` once it is clear that it never will."""
        last_had_workers = perf_counter()
        while perf_counter() < last_had_workers + _PATIENCE_SECONDS:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    if await self._client.run_on_scheduler(_wake_stranded_tasks):
                        last_had_workers = perf_counter()
            except TimeoutError:
                raise CGPError(
                    "The cluster has failed: its scheduler has not answered for"
                    f" {_PATIENCE_SECONDS} seconds."
                ) from None
        raise CGPError(
            "The cluster has failed: every worker is gone, and none has joined for"
            f" {_PATIENCE_SECONDS} seconds."
        )

    def submit(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """Start a job, on the worker of region `home` unless that has died."""
        # A first pattern has to be in the graph, however large, to be recoverable.
        with self._failures_explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            worker = self._homes[home % len(self._homes)]
            handle = self._client.submit(
                function, *arguments, workers=[worker], allow_other_workers=True, pure=False
            )
        self._handles.add(handle)
        return handle

    pick = submit

    def update(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """Start a job that changes its first argument. It gets a copy, so that it can be redone."""
        return self.submit(home, _on_a_copy, function, *arguments)

    def gather(self, handles: list[Handle]) -> list[Any]:
        """Wait for values, and bring them here."""
        return list(self._wait_for(partial(self._client.gather, handles, asynchronous=True)))

    def secured(self, regions: list[Handle]) -> list[Handle]:
        """Now and then, take each region through a copy on the next worker, and hold both. A lost
        region is then redone from there, and not from the start."""
        if perf_counter() < self._next_backup:
            return regions
        began, self._homes = perf_counter(), self._find_homes()
        copies = [self.submit(home + 1, _itself, region) for home, region in enumerate(regions)]
        returned = [self.submit(home, _itself, region) for home, region in enumerate(copies)]
        self.gather([self.submit(home, bool, region) for home, region in enumerate(returned)])
        self._backups = regions + copies
        self._next_backup = perf_counter() + max(
            _SECONDS_BETWEEN_BACKUPS, 20 * (perf_counter() - began)
        )
        return returned

    def close(self) -> None:
        """Drop the jobs, disconnect, and stop a cluster that was started here."""
        for handle in list(self._handles):  # a client that was lent to us stays connected
            handle.release()
        self._backups = []
        self._stack.close()
