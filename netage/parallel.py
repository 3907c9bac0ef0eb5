"""All parallel work goes through here: pure tasks, spread by joblib."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (loads the BLAS that numba calls, so that its threads can be limited)
from threadpoolctl import ThreadpoolController

from netage.errors import whole_number

Outcome = TypeVar("Outcome")
MAX_JOBS = 4096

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
    """Give ``task(*each)`` for each tuple of arguments, in order. Few tuples are drawn ahead of their turn."""
    if active_workers() == 1:
        return (task(*each) for each in arguments)
    pool = joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="1.5*n_jobs")
    outcomes: Iterator[Outcome] = pool(joblib.delayed(task)(*each) for each in arguments)
    return outcomes
