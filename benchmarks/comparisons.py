"""The rows of the table: each times netage and its peer on the same cores, one after the other."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

import netage
from benchmarks import peers
from benchmarks.measure import Cost, command_cost, isolated_cost, seconds
from netage.centrality import sweep_centralities
from netage.parallel import workers
from netage.propagation.heat import large_heat
from netage.propagation.hotnet2 import HOTNET2_RESTART, arcs_considered
from netage.trends import LEVEL, trend_calls
from netage.trends.series import prepare
from netage.trends.shuffles import plan_shuffles

CORES = joblib.cpu_count()
PERMUTATIONS = 1_000_000
THROUGH_PYTHON = """
import sys, netage
method, thresholds, out, network, expression, samples, *truth = sys.argv[1:]
study = netage.Study(netage.read_network(network), netage.read_expression(expression, samples=samples))
sets = {file: netage.read_genes(file) for file in truth}
netage.analyze(study, methods=[method], truth=sets, thresholds=int(thresholds)).save(out)
"""


class Row(NamedTuple):
    work: str
    peer_name: str
    peer: Cost
    netage: Cost


@dataclass(frozen=True)
class Workload:
    network: Path
    expression: Path
    samples: Path
    truth: tuple[Path, ...]
    annotations: tuple[Path, ...]
    whole_graphs: tuple[Path, ...]
    thresholds: int
    sample_size: int  # how many snapshots the slow peers are timed on

    @cached_property
    def study(self):
        return netage.Study(self.network, netage.read_expression(self.expression, self.samples))


def evenly(count, size):
    """The middles of `size` equal parts of ``range(count)``."""
    size = min(size, count)
    return [int((part + 0.5) * count / size) for part in range(size)]


@cache
def sweep_of(workload, method):
    return netage.propagate(workload.study, method, thresholds=workload.thresholds)


def sampled_series(workload, method):
    """Groups × thresholds × centralities × genes, at an even sample of thresholds."""
    sweep = sweep_of(workload, method)
    dynamics = [sweep[index + 1] for index in evenly(len(sweep), workload.sample_size // 3)]
    return np.array([[netage.centralities(snapshot).T for snapshot in dynamic] for dynamic in dynamics]).swapaxes(0, 1)


def all_shuffles_seconds(workload, values):
    """The peer's time for one threshold, on average over these, on one core."""
    shuffles = plan_shuffles(workload.study.ages, PERMUTATIONS, 0)
    varying = len(prepare(values.reshape(len(values), -1), shuffles).r) // values.shape[1]
    with threadpool_limits(1):
        return peers.shuffle_seconds(varying, len(values), shuffles.total)


@cache
def command_line(workload, method, jobs):
    with TemporaryDirectory() as out:
        inputs = ["--network", workload.network, "--expression", workload.expression, "--samples", workload.samples]
        truth = [word for file in workload.truth for word in ("--truth", file)]
        options = ["--method", method, "--thresholds", workload.thresholds, "--jobs", jobs, "--quiet"]
        return command_cost("-m", "netage", "run", *inputs, *truth, *options, "--out", out)


@cache
def dense_inverse(workload):
    return isolated_cost(peers.dense_heat, netage.simulate().network, workload.study.network)


def whole_run(workload, method):
    """The peer is credited with perfect use of every core, and with propagating and validating for nothing."""
    sweep, groups = sweep_of(workload, method), len(workload.study.groups)
    sample = [
        sweep[index + 1].snapshot(group=7 * turn % groups)
        for turn, index in enumerate(evenly(len(sweep), workload.sample_size))
    ]
    with threadpool_limits(1):
        per_snapshot = np.mean([peers.snapshot_seconds(snapshot) for snapshot in sample])
    per_threshold = groups * per_snapshot + all_shuffles_seconds(workload, sampled_series(workload, method))
    total, name = len(sweep) * per_threshold / CORES, "igraph + EVOKE + NumPy"
    if method.startswith("hotnet2"):
        total, name = total + dense_inverse(workload).seconds, f"{name} + inverse"
    yield Row(f"`{method}`, command line", name, Cost(total), command_line(workload, method, CORES))
    with TemporaryDirectory() as out:
        files = workload.network, workload.expression, workload.samples, *workload.truth
        cost = command_cost("-c", THROUGH_PYTHON, method, workload.thresholds, out, *files)
    yield Row(f"`{method}`, Python", name, Cost(total), cost)


def orbits_of_graphs(workload):
    """EVOKE may use every core; netage uses one for one graph."""
    for file in workload.whole_graphs:
        network = netage.read_network(file)
        repeats = 5 if len(network.pairs) < 100_000 else 1
        peer, own = peers.evoke_seconds(network, repeats), seconds(netage.orbit_counts, network, repeats=repeats)
        yield Row(f"73 orbits of `{file.name.split('.')[0]}`", "EVOKE", Cost(peer), Cost(own))


def one_age(workload, names):
    """The snapshots of the middle age, and netage's time for these centralities of them all."""
    sweep, network = sweep_of(workload, "netwalk-star"), workload.study.network
    group = len(sweep.entry) // 2
    own = seconds(
        sweep_centralities, network.pairs, sweep.entry[group], len(network.genes), len(sweep), names, repeats=3
    )
    return [dynamic.snapshot(group=group) for dynamic in sweep], Cost(own)


def orbits_of_sweep(workload):
    snapshots, own = one_age(workload, ["graphlet_degree"])
    with threadpool_limits(1):
        peer = sum(peers.evoke_seconds(snapshot, repeats=3) for snapshot in snapshots)
    yield Row(f"73 orbits of {len(snapshots)} nested snapshots, one core", "EVOKE", Cost(peer), own)


def distances_of_sweep(workload):
    snapshots, own = one_age(workload, ["closeness", "eccentricity"])
    sample = [snapshots[index] for index in evenly(len(snapshots), workload.sample_size // 2)]
    times = {
        name: len(snapshots) * np.mean([timer(snapshot) for snapshot in sample])
        for name, timer in (("igraph", peers.igraph_distance_seconds), ("networkit", peers.networkit_distance_seconds))
    }
    faster = min(times, key=times.get)
    yield Row(f"closeness and eccentricity of {len(snapshots)} snapshots, one core", faster, Cost(times[faster]), own)


def trends_of_sweep(workload):
    values, ages = sampled_series(workload, "netwalk-star"), workload.study.ages
    shuffles, by_threshold = plan_shuffles(ages, PERMUTATIONS, 0), values.swapaxes(0, 1)
    peer = Cost(workload.thresholds * all_shuffles_seconds(workload, values))
    with workers(1):
        calls = np.mean([seconds(trend_calls, at[:, None], shuffles, LEVEL) for at in by_threshold])
    yield Row("trend tests of a sweep, one core", "float32 products", peer, Cost(workload.thresholds * calls))
    tables = np.mean(
        [
            seconds(lambda at: [netage.trend_test(rows.T, ages, jobs=1) for rows in at.swapaxes(0, 1)], at)
            for at in by_threshold
        ]
    )
    yield Row(
        "the same by `trend_test`, with every p-value", "float32 products", peer, Cost(workload.thresholds * tables)
    )


def _sparse_heat(study):
    scores = study.scores().to_numpy()
    scores = scores / scores.mean(axis=0)
    with workers(None):
        large_heat(study.network, HOTNET2_RESTART, scores.min(axis=1), scores.max(axis=1), arcs_considered(len(scores)))


def heat_matrix(workload):
    own = isolated_cost(_sparse_heat, netage.simulate().study(), workload.study)
    yield Row("HotNet2's heat matrix", "`numpy.linalg.inv`", dense_inverse(workload), own)


def two_workers(workload):
    one, two = (command_line(workload, "netwalk-star", jobs) for jobs in (1, 2))
    yield Row("`netwalk-star` on two workers, command line", "one worker", one, two)


COMPARISONS = {
    "netwalk": lambda workload: whole_run(workload, "netwalk-star"),
    "hotnet2": lambda workload: whole_run(workload, "hotnet2-star"),
    "orbits": orbits_of_graphs,
    "nested-orbits": orbits_of_sweep,
    "distances": distances_of_sweep,
    "trends": trends_of_sweep,
    "heat": heat_matrix,
    "workers": two_workers,
}
