"""Where regions run: on threads, or on the workers of a Dask cluster."""

import logging
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from copy import copy
from time import perf_counter
from typing import Any

from cgp.support.errors import CGPError
from cgp.support.extras import require
from cgp.support.machine import cores
from cgp.support.text import quoted

Handle = Any  # a value that is, or will be, on some worker

_CONNECT_SECONDS = 5
_SECONDS_BETWEEN_BACKUPS = 30


class Threads:
    """The compiled loops let go of the interpreter's lock, so threads really run side by side."""

    is_remote = False

    def __init__(self, workers: int | None) -> None:
        self.size = workers or cores()
        self._pool = ThreadPoolExecutor(self.size, "cgp-region")

    def submit(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """Start a job on the worker of region `home`. Handles among its arguments become values."""
        return self._pool.submit(function, *self.gather(list(arguments)))

    update = submit  # a job that may change its first argument

    def pick(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """The same, for a job that only picks out a part."""
        return function(*self.gather(list(arguments)))

    def gather(self, handles: list[Handle]) -> list[Any]:
        """Wait for values, and bring them here."""
        return [each.result() if isinstance(each, Future) else each for each in handles]

    def secured(self, regions: list[Handle]) -> list[Handle]:
        """The same regions, safe from the loss of a worker."""
        return regions

    def close(self) -> None:
        """Let the workers go."""
        self._pool.shutdown(cancel_futures=True)


def _on_a_copy(function: Callable[..., Any], region: Any, *arguments: Any) -> Any:
    return function(copy(region), *arguments)


def _itself(region: Any) -> Any:
    return region


class Cluster:
    """Every job is a pure Dask task, so Dask can redo whatever a dead worker held."""

    is_remote = True

    def __init__(self, cluster: Any, workers: int | None) -> None:
        require("distributed", "cluster", "A cluster")
        import distributed

        self._failures = (distributed.KilledWorker, distributed.CancelledError, OSError)
        self._stack = ExitStack()
        self._backups: list[Handle] = []
        self._next_backup = perf_counter() + _SECONDS_BETWEEN_BACKUPS
        try:
            self._client = (
                cluster
                if isinstance(cluster, distributed.Client)
                else self._connect(distributed, cluster, workers)
            )
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError, TypeError) as error:
            self.close()
            raise CGPError(
                f"Found no Dask scheduler with a worker at {quoted(str(cluster))} ({error})."
                " See notes/scaling.md for how to start one, or use the cluster 'local'."
            ) from None
        self._homes = self._find_homes()
        self.size = workers or len(self._homes)

    def _connect(self, distributed: Any, cluster: Any, workers: int | None) -> Any:
        if cluster == "local":
            cluster = self._stack.enter_context(
                distributed.LocalCluster(
                    n_workers=workers or cores(),
                    threads_per_worker=1,
                    processes=True,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                    worker_dashboard_address="127.0.0.1:0",
                    silence_logs=logging.CRITICAL,
                )
            )
        client = distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
        self._stack.callback(client.close)
        return client

    def _find_homes(self) -> list[str]:
        """A worker for each of the cluster's threads, taking the workers in turn."""
        threads = self._client.nthreads()
        seats = sorted(
            (seat, address) for address, count in threads.items() for seat in range(count)
        )
        return [address for _, address in seats]

    def submit(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """As for `Threads`."""
        with warnings.catch_warnings():  # a first pattern has to be in the graph, to be recoverable
            warnings.filterwarnings("ignore", "Sending large graph")
            worker = self._homes[home % len(self._homes)]
            return self._client.submit(
                function, *arguments, workers=[worker], allow_other_workers=True, pure=False
            )

    pick = submit

    def update(self, home: int, function: Callable[..., Any], *arguments: Any) -> Handle:
        """As for `Threads`."""
        return self.submit(home, _on_a_copy, function, *arguments)

    def gather(self, handles: list[Handle]) -> list[Any]:
        """As for `Threads`."""
        try:
            return list(self._client.gather(handles))
        except self._failures as error:
            raise CGPError(
                f"The cluster has failed beyond what Dask can recover from: {error!r}"
            ) from error

    def secured(self, regions: list[Handle]) -> list[Handle]:
        """Now and then, take each region through a copy on the next worker, and hold both. A lost
        region is then redone from there, and not from the start."""
        if perf_counter() < self._next_backup:
            return regions
        began, self._homes = perf_counter(), self._find_homes() or self._homes
        copies = [self.submit(home + 1, _itself, region) for home, region in enumerate(regions)]
        returned = [self.submit(home, _itself, region) for home, region in enumerate(copies)]
        self.gather([self.submit(home, bool, region) for home, region in enumerate(returned)])
        self._backups = regions + copies
        self._next_backup = perf_counter() + max(
            _SECONDS_BETWEEN_BACKUPS, 20 * (perf_counter() - began)
        )
        return returned

    def close(self) -> None:
        """Disconnect, and stop a cluster that was started here."""
        self._backups = []
        self._stack.close()
