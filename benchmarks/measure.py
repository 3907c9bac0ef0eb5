"""Clocks and memory gauges."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

import psutil
from joblib.externals.loky import ProcessPoolExecutor


class Cost(NamedTuple):
    seconds: float
    gigabytes: float | None = None


def seconds(work, *arguments, repeats=1):
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - began)
    return min(times)


def command_cost(*arguments):
    """Wall time and peak memory of a fresh Python process."""
    began, peak = time.perf_counter(), 0
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, _peak_bytes(process.pid))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{process.args} failed")
    return Cost(time.perf_counter() - began, peak / 1e9)


def isolated_cost(work, warm_up, *arguments):
    """Time, and the rise in peak memory, of a call in a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_cost_here, work, warm_up, *arguments).result()


def _cost_here(work, warm_up, *arguments):
    work(warm_up)
    before = psutil.Process().memory_info().rss
    return Cost(seconds(work, *arguments), (_peak_bytes(os.getpid()) - before) / 1e9)


def _peak_bytes(pid):
    """Linux's high-water mark. That of getrusage would include the parent's memory at the fork."""
    try:
        with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
            return next((int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM")), 0)
    except OSError:
        return 0


@contextmanager
def silenced():
    """Hide what EVOKE prints from C++."""
    sys.stdout.flush()
    terminal, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        os.dup2(terminal, 1)
        os.close(terminal)
        os.close(nowhere)
