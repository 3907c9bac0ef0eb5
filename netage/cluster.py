"""A Dask cluster as joblib's workers.

joblib's own back end for Dask scatters large arguments, which are then lost with the worker that holds them, and it
waits for ever on a task that Dask has given up. This one leaves all inputs with the scheduler, which can repeat a task.
"""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib import metadata
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from netage.errors import InputError
from netage.extras import require
from netage.version import __version__

Scheduler = Any  # an address, or a distributed.Client
_PATIENCE = 30  # seconds, for the scheduler to answer and for its first worker to come


class Cluster(joblib.ParallelBackendBase):  # type: ignore[misc]
    """Hands each task to Dask."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self._client, self._executor = client, client.get_executor(pure=False)
        self._shared: dict[int, tuple[Any, Any]] = {}
        self._threads = max(2, sum(client.nthreads().values()))  # with 1, joblib would run the tasks itself

    def effective_n_jobs(self, n_jobs: int | None = None) -> int:
        return int(self._threads)

    def share(self, value: Any) -> Any:
        """Send an input, unless it has been sent. Workers copy it from each other."""
        if id(value) not in self._shared:  # the value is kept, so that no other gets its id
            self._shared[id(value)] = value, self._client.submit(partial(_itself, value), pure=False)
        return self._shared[id(value)][1]

    def submit(self, func: Any, callback: Callable[[Future[Any]], None]) -> Future[Any]:
        ((task, inputs, _),) = func.items
        future: Future[Any] = Future()
        try:
            future = self._executor.submit(_on_worker, task, *inputs)
        except Exception as error:  # raised on a callback's thread, it would reach nobody
            future.set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> list[Any]:
        return [out.result()]

    def close(self) -> None:
        """Free the cluster of what is left."""
        self._executor.shutdown(wait=False)
        self._shared.clear()


_limit_threads = cache(threadpool_limits)


def _on_worker(task: Callable[..., Any], *inputs: Any) -> Any:
    """A worker with no nanny leaves BLAS a thread for every core, and the workers then fight for them."""
    _limit_threads(1, "blas")
    return task(*inputs)


def _itself(value: Any) -> Any:
    return value


@contextmanager
def connected(scheduler: Scheduler) -> Iterator[Cluster]:
    """The scheduler's workers, once they are found to have this version of netage."""
    require("A scheduler", "distributed", extra="dask")
    import distributed

    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")
        client = scheduler
        try:
            if not isinstance(scheduler, distributed.Client):
                client = distributed.Client(str(scheduler), timeout=_PATIENCE, set_as_default=False)
                stack.callback(client.close)
            client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{scheduler}: no Dask scheduler with a worker answers there ({error}). Check the address."
            ) from None
        for worker, version in client.run(metadata.version, "netage", on_error="return").items():
            if version != __version__:
                found = version if isinstance(version, str) else "none"
                raise InputError(f"The worker {worker} needs netage {__version__}, and has {found}. Install it there.")
        cluster = Cluster(client)
        stack.callback(cluster.close)
        try:
            yield cluster
        except Exception as error:
            if client.status == "running" and not isinstance(error, distributed.KilledWorker | CancelledError):
                raise
            raise InputError(
                f"{scheduler}: the scheduler has gone, or a task ended several workers ({type(error).__name__}). "
                "Check their logs and memory, and give the same command again."
            ) from error
