"""Global topology across ages and across methods (Newaz and Milenković, sections 2.5 and 2.6)."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.errors import chosen, whole_number
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.propagation import DynamicNetwork
from netage.propagation.methods import INDUCED
from netage.result import Result
from netage.result.supplement import Findings, Supplement, supplement
from netage.result.tables import POOLED
from netage.seeds import generator
from netage.supplements.lists import Key, checked_result, label
from netage.topology import INSTANCES, MAX_INSTANCES, shape
from netage.topology.agreement import Distribution, agreement
from netage.topology.models import MODELS
from netage.trends import trend_statistics
from netage.validation.overlaps import shares

_LIKENESS = ("nodes_of_union", "nodes_of_smaller", "edges_of_union", "edges_of_smaller", "gdd_agreement")
_PROPERTIES = ("nodes", "edges", "density", "clustering", "mean_distance")


class _Outline(NamedTuple):
    """What is kept of a snapshot to compare it with others."""

    nodes: Ints  # as packed bits
    edges: Ints
    distribution: Distribution


def measure_topology(
    result: Result,
    *,
    methods: str | Iterable[str] | None = None,
    threshold: int | None = None,
    instances: int = INSTANCES,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Supplement:
    """Measure each reported subnetwork's snapshots, and compare them across ages, methods and random models.

    The tables are ``overview``, ``snapshots``, ``ages`` and ``methods``.

    Args:
        methods: By default all of the result's.
        threshold: The one that stands in for ``pooled``; by default the one a quarter of the way up.
        instances: How many random graphs of each model a snapshot is compared with. 0 leaves out the fits.

    The other arguments are as for `netage.enrich`.
    """
    names = chosen("method", checked_result(result).sweeps if methods is None else methods, result.sweeps)
    networks = {key: result.network(*key) for key in result.reported if key[0] in names}
    if threshold is not None:
        networks |= {(method, POOLED): result.sweeps[method][threshold] for method in names if method != INDUCED}
    instances = whole_number("instances", instances, 0, MAX_INSTANCES)
    parameters = {"thresholds": {label(key): each.threshold for key, each in networks.items()}, "instances": instances}
    find = partial(_find, result, networks, instances, jobs, progress)
    return supplement("topology", result.run, parameters, find, out, overwrite)


def _find(
    result: Result, networks: Mapping[Key, DynamicNetwork], instances: int, jobs: int | None, progress: bool
) -> Findings:
    ages, seed = result.study.ages, result.parameters.seed
    groups = pd.DataFrame({"group": range(len(ages)), "age": ages})
    tasks = [(network, group, instances, seed) for network in networks.values() for group in range(len(ages))]
    outlines, snapshots, overview, across_ages = {}, [], [], []
    with announce_compilation(), workers(jobs):
        measured = list(track(run_tasks(_measure, tasks), len(tasks), "topology", show=progress))
        in_turn = iter(measured)
        for key, network in networks.items():
            labels = {"method": key[0], "subnetwork": key[1], "threshold": network.threshold}
            figures, outlines[key] = zip(*islice(in_turn, len(ages)), strict=True)
            table = pd.DataFrame(figures)
            overview.append(_labelled(labels, _overview(table, result)))
            if instances:
                table["best_model"] = table[list(MODELS)].fillna(0).idxmax(axis=1).where(table["edges"] > 0, "")
            snapshots.append(_labelled(labels, groups.join(table)))
            pairs = groups.merge(groups, "cross", suffixes=("", "_2")).query("group < group_2")
            across_ages.append(_labelled(labels, _likeness(pairs, combinations(outlines[key], 2))))
        across_methods = [
            _labelled(
                {"first": label(a), "second": label(b)}, _likeness(groups, zip(*map(outlines.get, (a, b)), strict=True))
            )
            for a, b in combinations(networks, 2)
        ]
    no_pair = pd.DataFrame(columns=["first", "second", *groups, *_LIKENESS])
    parts = {"overview": overview, "snapshots": snapshots, "ages": across_ages, "methods": across_methods or [no_pair]}
    tables = {name: pd.concat(rows) for name, rows in parts.items()}
    return tables, _summary(networks, overview, snapshots, across_ages, result.parameters.level)


def _measure(network: DynamicNetwork, group: int, instances: int, seed: int) -> tuple[dict[str, float], _Outline]:
    snapshot, random = network.snapshot(group=group), generator(seed, network.sweep.method, network.threshold, group)
    figures, distribution = shape(snapshot.pairs, len(snapshot.genes), instances, random)
    return figures, _Outline(np.packbits(snapshot.degree > 0), np.packbits(network.keeps(group)), distribution)


def _labelled(labels: Mapping[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(dict(labels), table.index).join(table)


def _likeness(rows: pd.DataFrame, pairs: Iterable[tuple[_Outline, _Outline]]) -> pd.DataFrame:
    return rows.assign(**dict(zip(_LIKENESS, np.array([_compare(*pair) for pair in pairs]).T, strict=True)))


def _compare(first: _Outline, second: _Outline) -> list[float]:
    figures: list[float] = []
    for one, other in ((first.nodes, second.nodes), (first.edges, second.edges)):
        counts = [int(np.bitwise_count(bits).sum()) for bits in (one & other, one, other)]
        figures += shares(*counts).values()
    return [*figures, agreement(first.distribution, second.distribution) if counts[1] and counts[2] else np.nan]


def _overview(figures: pd.DataFrame, result: Result) -> pd.DataFrame:
    """Each figure's mean and spread over ages, and its trend test. One that an empty snapshot lacks is not tested."""
    complete: Floats = np.where(figures.notna().all(), figures.to_numpy(float), 0)
    r, p, q = trend_statistics(complete[:, None], result.shuffles, result.parameters.level)[:, 0]
    table = pd.DataFrame({"mean": figures.mean(), "sd": figures.std(), "r": r, "p": p, "q": q})
    return table.rename_axis("measure").reset_index()


def _summary(
    networks: Mapping[Key, DynamicNetwork],
    overviews: list[pd.DataFrame],
    snapshots: list[pd.DataFrame],
    across_ages: list[pd.DataFrame],
    level: float,
) -> Iterator[str]:
    yield "Global topology, as means over ages:"
    for (key, network), overview, by_age, pairs in zip(
        networks.items(), overviews, snapshots, across_ages, strict=True
    ):
        mean, alike = by_age[list(_PROPERTIES)].mean(), pairs[list(_LIKENESS)].mean()
        stand_in = f" (threshold {network.threshold} stands in)" * (key[1] == POOLED and len(network.sweep) > 1)
        if not mean["edges"]:
            yield f"  {label(key)}{stand_in}: no edge at any age"
            continue
        yield (
            f"  {label(key)}{stand_in}: {mean['nodes']:,.0f} nodes, {mean['edges']:,.0f} edges, clustering "
            f"{mean['clustering']:.3f}, mean distance {mean['mean_distance']:.2f}"
        )
        yield (
            f"    two ages share {alike['nodes_of_union']:.0%} of their nodes and {alike['edges_of_union']:.0%} of "
            f"their edges; GDD agreement {alike['gdd_agreement']:.2f}"
        )
        if "best_model" in by_age:
            best = by_age["best_model"][by_age["edges"] > 0].value_counts()
            yield "    best model, in so many snapshots: " + ", ".join(
                f"{model} {count}" for model, count in best.items()
            )
        changing = overview[overview["q"] < level]
        trends = [f"{row.measure} (r = {row.r:+.2f})" for row in changing.itertuples()]
        yield f"    changes with age (q < {level:g}): {', '.join(trends) or 'no measure'}"
