"""What a run will cost, estimated in about a second, and whether this machine has it."""

import math
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from netage.errors import InputError
from netage.network import Network
from netage.parallel import worker_count
from netage.propagation import threshold_count
from netage.propagation.hotnet2 import arcs_considered
from netage.result.parameters import Parameters
from netage.study import Study

_BLOCK_BYTES = 96e6  # of centralities in one trend task
_SAMPLED_EDGES = 2_000
_PROGRAM_BYTES = 350e6  # Python, the libraries and the compiled kernels


class Budget(NamedTuple):
    """The estimated needs of a run on this many workers."""

    workers: int
    seconds: float
    memory: float
    disk: float

    def __str__(self) -> str:
        return (
            f"Expect roughly {duration(self.seconds)} on {self.workers} worker{'s' * (self.workers > 1)}, "
            f"{gigabytes(self.memory)} of memory and {gigabytes(self.disk)} of temporary files."
        )


def thresholds_per_task(study: Study, centralities: int, thresholds: int, workers: int) -> int:
    """Thresholds tested together share their shuffles and their duplicate series."""
    fitting = int(_BLOCK_BYTES // (8 * len(study.groups) * centralities * len(study.genes)))
    return max(1, min(fitting, math.ceil(thresholds / (2 * workers))))


def plan_budget(study: Study, parameters: Parameters, truth_sets: int, jobs: int | None) -> Budget:
    """Estimate the run, on as many of the workers as fit in memory, or refuse it."""
    needs = _Needs(study, parameters, truth_sets)
    wanted, available = worker_count(jobs), available_memory()
    workers = min(wanted, int((available + _PROGRAM_BYTES - needs.shared_memory) // needs.worker_memory))
    if workers < 1:
        raise InputError(
            f"This run needs about {gigabytes(needs.shared_memory + needs.worker_memory)} of memory even on one "
            f"worker, and {gigabytes(available)} is free. Use fewer thresholds, methods or snapshots "
            "(--thresholds, --method, --max-groups), leave out graphlet_degree (--centrality), or use a larger machine."
        )
    seconds = needs.core_seconds / min(workers, worker_count(None))
    return Budget(workers, seconds, needs.shared_memory + workers * needs.worker_memory, needs.disk)


def check_disk(budget: Budget, work: Path) -> None:
    """Refuse a run whose temporary files would not fit. Those of an earlier try are in place already."""
    free = shutil.disk_usage(work).free
    needed = budget.disk - sum(file.stat().st_size for file in work.rglob("*"))
    if needed > free:
        raise InputError(
            f"{work}: this run needs {gigabytes(needed)} of temporary files, and {gigabytes(free)} is free. "
            "Put the result on a larger disk (--out), or use fewer thresholds or centralities."
        )


class _Needs:
    """The times are those of one core on human interactomes, as in ``docs/performance.md``."""

    def __init__(self, study: Study, parameters: Parameters, truth_sets: int) -> None:
        genes, edges, groups = len(study.genes), len(study.network.pairs), len(study.groups)
        names, methods = parameters.centralities, parameters.methods
        counts = [threshold_count(method, parameters.thresholds) for method in methods]
        triangles, diamonds = _dense_figures(study.network)
        paths = float(np.sum(study.network.degree.astype(float) ** 2)) / 2

        whole_network = 6e-8 * edges
        graph_bytes = 100.0 * edges + 400 * genes
        if "clustering" in names or "graphlet_degree" in names:
            whole_network += 5e-8 * triangles
            graph_bytes += 48 * triangles
        if "graphlet_degree" in names:
            whole_network += 6e-7 * genes + 1.2e-8 * paths + 1.5e-8 * diamonds
            graph_bytes += 600 * genes + 24 * triangles
        if "closeness" in names or "eccentricity" in names:
            whole_network += 2e-11 * genes * edges
        # A snapshot costs, on average over a sweep, 0.4 of the whole network.
        snapshot_seconds = 0.4 * whole_network + 3e-4
        trend_seconds = 1.2e-13 * genes * len(names) * (groups + 16) * max(parameters.permutations, 1e5)
        heat_methods = sum(method.startswith("hotnet2") for method in methods)
        arcs = arcs_considered(genes) if heat_methods else 0
        heat_seconds = heat_methods * (1e-8 * genes * edges + 5e-7 * groups * arcs)
        reported = len(methods) * (1 + truth_sets)
        self.core_seconds = sum(counts) * groups * snapshot_seconds + (sum(counts) + 6 * reported) * trend_seconds
        self.core_seconds += heat_seconds

        snapshot_bytes = 8.0 * len(names) * genes
        block_bytes = thresholds_per_task(study, len(names), max(counts), 1) * groups * snapshot_bytes
        self.worker_memory = max(2 * max(counts) * snapshot_bytes + graph_bytes, 4 * block_bytes, 150.0 * arcs)
        self.shared_memory = (
            _PROGRAM_BYTES
            + 4.0 * study.expression.values.size * 8
            + (2 * len(methods) + 8) * groups * edges
            + (reported + 2) * groups * snapshot_bytes
            + sum(counts) * genes
            + 100 * arcs
        )
        self.disk = (max(counts) + 2 * reported) * groups * snapshot_bytes


def _dense_figures(network: Network) -> tuple[float, float]:
    """About how many triangles, and pairs of triangles on one edge, the network has; from a sample of edges."""
    adjacency = network.adjacency
    sample = network.pairs[:: max(1, len(network.pairs) // _SAMPLED_EDGES)]
    shared = np.concatenate(
        [(adjacency[part[:, 0]] * adjacency[part[:, 1]]).sum(axis=1) for part in np.array_split(sample, 20)]
    )
    return len(network.pairs) * shared.mean() / 3, len(network.pairs) * (shared * (shared - 1)).mean() / 2


def available_memory() -> float:
    """The bytes that this process can still take, under a container's, a scheduler's or ulimit's cap too."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(cap - used.vms)
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":")[2].lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                room.append(int(Path("/sys/fs/cgroup", group, "memory.max").read_text()) - used.rss)
    return float(max(0, min(room)))


def gigabytes(size: float) -> str:
    return f"{max(size / 1e9, 0.1):,.1f} GB"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds / 10) * 10} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.1f} hours"
