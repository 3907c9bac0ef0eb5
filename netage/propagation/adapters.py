"""From a function that weighs edges or genes to a method."""

from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.errors import InputError, examples
from netage.io.cells import as_name
from netage.network import Network
from netage.propagation.cuts import entry_thresholds
from netage.study import Study

Weigher = Callable[..., Any]


def edge_method(function: Weigher | None = None, *, all_at_once: bool = False, star: bool = True) -> Any:
    """Make a method of a function that weighs edges. Threshold k keeps the heaviest ``k/thresholds`` share of them.

    It is a decorator, with or without its options. Only the order of the weights within a snapshot counts.

    Args:
        function: ``function(network, scores)`` is given the `netage.Network` and an array of one snapshot's positive
            score for each gene. It gives a weight for each of ``network.pairs``, or a dict or Series by pair of genes.
        all_at_once: It is ``function(study)`` instead, and gives edges × groups.
        star: Whether `scores` keeps the levels of genes that are not active, as `Study.scores` does.

    >>> import netage
    >>> @edge_method
    ... def brightest(network, scores):
    ...     return scores[network.pairs].sum(axis=1)
    >>> netage.propagate(netage.simulate().study(), brightest)
    <Sweep: brightest, 100 thresholds × 24 snapshots>
    """
    return _adapted(function, _of_edges, all_at_once, star)


def gene_method(function: Weigher | None = None, *, all_at_once: bool = False, star: bool = True) -> Any:
    """As `edge_method`, for a function that weighs genes. An edge takes the weight of its lower end.

    The function gives a weight for each of ``network.genes``, or a dict or Series by gene; or with `all_at_once`,
    genes × groups.
    """
    return _adapted(function, _of_genes, all_at_once, star)


def _adapted(function: Weigher | None, by_edge: Callable[..., Floats], all_at_once: bool, star: bool) -> Any:
    if function is None:
        return partial(_adapted, by_edge=by_edge, all_at_once=all_at_once, star=star)

    def method(study: Study, *, thresholds: int, **options: Any) -> Ints:
        network = study.network
        if all_at_once:
            weights = iter(by_edge(function(study, **options), network, study.ages.shape).T)
        else:
            by_group = study.scores(star=star).to_numpy().T
            weights = (by_edge(function(network, scores.copy(), **options), network, ()) for scores in by_group)
        return np.array([entry_thresholds(each, len(each), thresholds, logarithmic=False) for each in weights])

    return update_wrapper(method, function)


def _of_genes(given: Any, network: Network, groups: tuple[int, ...]) -> Floats:
    if (labelled := _labelled(given)) is not None:
        given = _in_order(labelled, network.genes, "gene")
    weights = _checked(given, (len(network.genes), *groups), "genes")
    return np.asarray(np.minimum(weights[network.pairs[:, 0]], weights[network.pairs[:, 1]]))


def _of_edges(given: Any, network: Network, groups: tuple[int, ...]) -> Floats:
    labelled = _labelled(given)
    if labelled is not None and labelled.index.nlevels == 2:
        ends = np.sort([network.genes.get_indexer(labelled.index.get_level_values(end)) for end in (0, 1)], axis=0)
        names = np.append(network.genes.to_numpy(object), "")[ends]
        labelled = labelled.set_axis(pd.MultiIndex.from_arrays(list(names)))
        given = _in_order(labelled, pd.MultiIndex.from_frame(network.edges), "edge")
    return _checked(given, (len(network.pairs), *groups), "edges")


def _labelled(given: Any) -> Any:
    """Labels decide the order, if there are any."""
    table = pd.Series(dict(given)) if isinstance(given, Mapping) else given
    if not isinstance(table, pd.Series | pd.DataFrame) or (table is given and isinstance(table.index, pd.RangeIndex)):
        return None
    return table.rename(index=as_name)


def _in_order(table: Any, wanted: "pd.Index[Any]", kind: str) -> Any:
    table = table[table.index.isin(wanted)]
    if table.index.has_duplicates:
        raise InputError(f"gave the {kind} {examples(table.index[table.index.duplicated()])} more than one weight")
    if len(table) < len(wanted):
        raise InputError(f"gave no weight to the {kind} {examples(wanted[~wanted.isin(table.index)])}")
    return table.reindex(wanted)


def _checked(given: Any, shape: tuple[int, ...], kind: str) -> Floats:
    weights = np.asarray(given, float)
    if weights.shape != shape:
        wanted = kind + " × groups" * (len(shape) > 1)
        raise InputError(f"gave {'nothing' if given is None else weights.shape}, where {wanted} are {shape}")
    if unfit := int((~np.isfinite(weights)).sum()):
        raise InputError(f"gave {unfit:,} weights that are NaN or infinite. Unmeasured genes need a number too")
    return weights
