"""The number of predictions when each snapshot's edges are rewired (Newaz and Milenković, section 3.6)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from netage.arrays import Bools, Ints
from netage.centrality import sweep_centralities
from netage.controls.nulls import KINDS, MAX_DRAWS, against_null
from netage.errors import chosen, whole_number
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.propagation import DynamicNetwork
from netage.result import Result
from netage.result.parameters import Parameters
from netage.result.supplement import Findings, Supplement, supplement
from netage.seeds import generator
from netage.supplements.lists import checked_result, chosen_methods
from netage.topology.models import random_edges
from netage.trends import series_calls
from netage.trends.shuffles import Shuffles
from netage.validation.scoring import count_apart

_MODELS = {"uniform": "er", "degree": "er_dd"}
_SHOWS = {
    "uniform": "It keeps only which genes have an edge.",
    "degree": "It keeps every degree, and so every trend in degree.",
}


def rewiring_control(
    result: Result,
    *,
    method: str | None = None,
    threshold: int | None = None,
    kinds: str | Iterable[str] = ("uniform", "degree"),
    rewirings: int = 100,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Supplement:
    """Predict from randomised copies of one dynamic network. The tables are ``overview`` and ``draws``.

    Args:
        method: By default ``netwalk-star``, or else the result's first that propagates.
        threshold: By default the one a quarter of the way up, which stands in for ``pooled``.
        kinds: ``"uniform"`` keeps each snapshot's genes and number of edges; ``"degree"`` also every degree.
        rewirings: The number of randomised dynamic networks of each kind.

    The other arguments are as for `netage.enrich`.
    """
    method = chosen_methods(checked_result(result), None if method is None else [method])[0]
    network = result.network(method) if threshold is None else result.sweeps[method][threshold]
    wanted = chosen("kind of rewiring", kinds, _MODELS)
    kinds, rewirings = [kind for kind in _MODELS if kind in wanted], whole_number("rewirings", rewirings, 2, MAX_DRAWS)
    parameters = {"method": method, "threshold": network.threshold, "kinds": kinds, "rewirings": rewirings}
    find = partial(_find, result, network, kinds, rewirings, jobs, progress)
    return supplement("rewiring", result.run, parameters, find, out, overwrite)


def _find(
    result: Result, network: DynamicNetwork, kinds: list[str], rewirings: int, jobs: int | None, progress: bool
) -> Findings:
    snapshots, settings = [snapshot.pairs for snapshot in network], result.parameters
    count = partial(_count, snapshots, result.study.measured.to_numpy(), settings, result.shuffles)
    counts, overview, draws = [*KINDS, *(f"by_{name}" for name in settings.centralities)], {}, {}
    with announce_compilation(), workers(jobs):
        observed = pd.Series(count(None, 0))
        for kind in kinds:
            tasks = run_tasks(count, ((kind, draw) for draw in range(rewirings)))
            null = pd.DataFrame(track(tasks, rewirings, f"{kind} rewiring", show=progress))
            table = against_null(observed, null, counts)
            table["z"] = (table["observed"] - table["mean"]) / table["sd"].where(table["sd"] > 0)
            overview[kind], draws[kind] = (
                table.assign(normal_p=ndtr(-table["z"])),
                null.rename_axis("draw").reset_index(),
            )
    labels = ["method", "threshold", "rewiring"]
    keys = [(network.sweep.method, network.threshold, kind) for kind in kinds]
    tables = {
        name: pd.concat(parts.values(), keys=keys, names=labels).reset_index(labels)
        for name, parts in (("overview", overview), ("draws", draws))
    }
    return tables, _summary(network, overview, rewirings)


def _count(
    snapshots: Sequence[Ints], measured: Bools, settings: Parameters, shuffles: Shuffles, kind: str | None, draw: int
) -> dict[str, int]:
    """The predictions of one randomised dynamic network, or for no `kind` of the real one."""
    random, names = generator(settings.seed, "rewiring", kind, draw), settings.centralities
    values = np.empty((len(snapshots), len(names), len(measured)))
    for group, pairs in enumerate(snapshots):
        edges = random_edges(_MODELS[kind], pairs, random) if kind else pairs
        values[group] = sweep_centralities(edges, np.ones(len(edges), np.uint8), len(measured), 1, names)[0]
    calls = series_calls(values, shuffles, settings.level)
    by_centrality = {f"by_{name}": count for name, count in zip(names, calls.predicted.sum(axis=1), strict=True)}
    return count_apart(calls.by_gene(), measured) | by_centrality


def _summary(network: DynamicNetwork, overviews: Mapping[str, pd.DataFrame], rewirings: int) -> Iterator[str]:
    yield f"Predictions of {network.sweep.method} at threshold {network.threshold}, beside {rewirings:,} rewirings:"
    for kind, overview in overviews.items():
        yield f"  {kind} rewiring. {_SHOWS[kind]}"
        for words, row in zip(("all", "specific"), overview.to_dict("records"), strict=False):
            z = f"z = {row['z']:.1f}" if row["sd"] else "no z, as every draw gave the same"
            yield (
                f"    {words}: {row['observed']:,}, against {row['mean']:.1f} ± {row['sd']:.1f}; {z}, "
                f"empirical p = {row['empirical_p']:.2g}"
            )
    yield (
        "Each age is rewired on its own, which adds noise to every series. So beating the rewirings shows that the "
        "snapshots are not random; it does not show that their wiring changes with age."
    )
