"""All parallel work goes through here: pure tasks, spread by joblib."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice, starmap
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (loads the BLAS that numba calls, so that its threads can be limited)
from threadpoolctl import ThreadpoolController

from netage.errors import whole_number

Outcome = TypeVar("Outcome")
MAX_JOBS = 4096
_TASKS_PER_ROUND = 12  # for each worker

_libraries = cache(ThreadpoolController)


def worker_count(jobs: int | None) -> int:
    """`jobs`, or every available core for None or -1."""
    if jobs is None or jobs == -1:
        return int(joblib.cpu_count())
    return whole_number("jobs", jobs, 1, MAX_JOBS)


@contextmanager
def workers(jobs: int | None) -> Iterator[None]:
    """Let `run_tasks` use this many workers.

    They are threads, since the kernels release the GIL and large arrays need no copying. BLAS keeps to one
    thread, or its own would fight them for the cores.
    """
    with (
        joblib.parallel_config("threading", n_jobs=worker_count(jobs)),
        _libraries().limit(limits=1, user_api="blas"),
    ):
        yield


def active_workers() -> int:
    """How many workers `run_tasks` would use here: one inside a task, or outside `workers`."""
    return int(joblib.effective_n_jobs(None))


def run_tasks(task: Callable[..., Outcome], arguments: Iterable[tuple[Any, ...]]) -> Iterator[Outcome]:
    """Give ``task(*each)`` for each tuple of arguments, in order."""
    count, waiting = active_workers(), iter(arguments)
    if count == 1:
        yield from starmap(task, waiting)
        return
    # joblib does not wait for outcomes to be taken, so rounds keep them from piling up behind a slow disk.
    for first in waiting:
        calls = starmap(joblib.delayed(task), chain([first], islice(waiting, _TASKS_PER_ROUND * count - 1)))
        outcomes = joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="1.5*n_jobs")(calls)
        try:
            for outcome in outcomes:  # noqa: UP028  (yield from would close them before the filter is set)
                yield outcome
        except GeneratorExit:
            with warnings.catch_warnings(action="ignore"):  # of tasks left undone, when the caller has failed
                outcomes.close()
            raise
