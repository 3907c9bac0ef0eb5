"""A network's global shape, and how it compares with another's and with random models."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Ints
from netage.centrality import Snapshot
from netage.centrality.distances import mean_distance
from netage.centrality.triangles import clustering
from netage.errors import chosen, whole_number
from netage.io import GraphLike, as_graph
from netage.network import Network
from netage.seeds import generator
from netage.topology.agreement import Distribution, agreement, degree_distribution
from netage.topology.models import MODELS, random_edges

INSTANCES = 3
MAX_INSTANCES = 1000


class Shape(NamedTuple):
    """A graph's figures, and its graphlet degree distribution."""

    figures: dict[str, float]
    distribution: Distribution


def shape(pairs: Ints, genes: int, instances: int, random: np.random.Generator) -> Shape:
    """The global properties of a graph and, with `instances` above 0, its fit to each model."""
    snapshot = Snapshot(pairs, genes)
    nodes, distribution = len(snapshot.graph.gene), degree_distribution(snapshot.orbits())
    figures = dict.fromkeys(("density", "clustering", "mean_distance", *(MODELS if instances else ())), np.nan)
    if nodes:
        figures["density"] = 2 * len(pairs) / (nodes * (nodes - 1))
        figures["clustering"] = float(clustering(snapshot.graph, snapshot.triangles()).mean())
        figures["mean_distance"] = mean_distance(snapshot.graph)
        for model in MODELS if instances else ():
            drawn = (Snapshot(random_edges(model, pairs, random), genes).orbits() for _ in range(instances))
            figures[model] = sum(agreement(distribution, degree_distribution(counts)) for counts in drawn) / instances
    return Shape({"nodes": nodes, "edges": len(pairs), **figures}, distribution)


def global_properties(graph: GraphLike, *, instances: int = 0, seed: int = 0) -> "pd.Series[float]":
    """Nodes with an edge, edges, density, mean clustering coefficient, and mean distance over connected pairs.

    Args:
        graph: A snapshot, or anything that `netage.read_network` takes. It is used whole, connected or not.
        instances: If above 0, the fit to each model of `netage.random_network` is added: the mean
            `netage.gdd_agreement` with this many instances.
        seed: The same seed gives the same instances.

    >>> global_properties([("a", "b"), ("b", "c"), ("d", "e")]).to_dict()
    {'nodes': 5.0, 'edges': 3.0, 'density': 0.3, 'clustering': 0.0, 'mean_distance': 1.25}
    """
    network, instances = as_graph(graph), whole_number("instances", instances, 0, MAX_INSTANCES)
    return pd.Series(shape(network.pairs, len(network.genes), instances, generator(seed)).figures)


def gdd_agreement(first: GraphLike, second: GraphLike) -> float:
    """How alike two graphs' graphlet degree distributions are, from 0 to 1 (Pržulj 2007).

    >>> gdd_agreement([("a", "b"), ("b", "c")], [(1, 2), (1, 3)])
    1.0
    """
    networks: Iterable[Network] = map(as_graph, (first, second))
    return agreement(*(degree_distribution(Snapshot(each.pairs, len(each.genes)).orbits()) for each in networks))


def random_network(graph: GraphLike, model: str, *, seed: int = 0) -> Network:
    """A random network on the genes that have an edge in `graph`, with as many edges (``sticky``: about as many).

    `model` is ``er`` (uniform), ``er_dd`` (the same degrees), ``geo`` (geometric), ``sf`` (scale-free) or ``sticky``.

    >>> random_network([("a", "b"), ("b", "c"), ("c", "d")], "er")
    <Network: 4 genes, 3 edges>
    """
    network = as_graph(graph)
    pairs = random_edges(chosen("model", [model], MODELS)[0], network.pairs, generator(seed))
    return Network(network.genes, np.unique(np.sort(pairs, axis=1), axis=0))
