"""All parallel work goes through here: pure tasks, spread by joblib over threads or a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import Context, ContextVar
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (loads the BLAS that numba calls, so that its threads can be limited)
from threadpoolctl import ThreadpoolController

from netage.cluster import Scheduler, connected
from netage.errors import whole_number

Outcome = TypeVar("Outcome")
MAX_JOBS = 4096
_TASKS_PER_ROUND = 12  # for each worker

_libraries = cache(ThreadpoolController)


class _Pool(NamedTuple):
    backend: Any
    size: int
    share: Callable[[Any], Any]  # gives what stands for an input in the tasks


_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)


def worker_count(jobs: int | None) -> int:
    """`jobs`, or every available core for None or -1."""
    if jobs is None or jobs == -1:
        return int(joblib.cpu_count())
    return whole_number("jobs", jobs, 1, MAX_JOBS)


@contextmanager
def workers(jobs: int | None, scheduler: Scheduler | None = None) -> Iterator[None]:
    """Let `run_tasks` use this many workers, or those of a Dask scheduler.

    Here they are threads, since the kernels release the GIL and large arrays need no copying. BLAS keeps to one
    thread, or its own would fight them for the cores.
    """
    with _libraries().limit(limits=1, user_api="blas"), ExitStack() as stack:
        if scheduler is None:
            pool = _Pool("threading", worker_count(jobs), lambda value: value)
        else:
            cluster = stack.enter_context(connected(scheduler))
            pool = _Pool(cluster, cluster.effective_n_jobs(), cluster.share)
        stack.callback(_pool.reset, _pool.set(pool))
        yield


def active_workers() -> int:
    """How many workers `run_tasks` would use here: one inside a task, or outside `workers`."""
    return pool.size if (pool := _pool.get()) else 1


def on_cluster() -> bool:
    """Whether tasks go to other machines, so that small ones are not worth sending."""
    return (pool := _pool.get()) is not None and pool.backend != "threading"


def run_tasks(
    task: Callable[..., Outcome], arguments: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
) -> Iterator[Outcome]:
    """Give ``task(*shared, *each)`` for each tuple of arguments, in order. A cluster is sent `shared` only once."""
    pool, waiting = _pool.get(), iter(arguments)
    if pool is None or pool.size == 1:
        yield from (task(*shared, *each) for each in waiting)
        return
    # joblib does not wait for outcomes to be taken, so rounds keep them from piling up behind a slow disk.
    for first in waiting:
        inputs, this_round = [*map(pool.share, shared)], islice(waiting, _TASKS_PER_ROUND * pool.size - 1)
        calls = (joblib.delayed(partial(_alone, task, each))(*inputs) for each in chain([first], this_round))
        spread = joblib.Parallel(pool.size, pool.backend, "generator", batch_size=1, pre_dispatch="1.5*n_jobs")
        outcomes = spread(calls)
        try:
            for outcome in outcomes:  # noqa: UP028  (yield from would close them before the filter is set)
                yield outcome
        except GeneratorExit:
            with warnings.catch_warnings(action="ignore"):  # of tasks left undone, when the caller has failed
                outcomes.close()
            raise


def _alone(task: Callable[..., Outcome], arguments: tuple[Any, ...], *shared: Any) -> Outcome:
    """In an empty context, so that a task starts no others."""
    return Context().run(task, *shared, *arguments)
