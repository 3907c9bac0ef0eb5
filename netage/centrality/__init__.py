"""Six measures of a gene's position, for one graph or for all the nested snapshots of one age."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.centrality.coreness import coreness
from netage.centrality.distances import closeness_and_eccentricity
from netage.centrality.graph import rank_graph
from netage.centrality.orbits import count_orbits, graphlet_degree
from netage.centrality.triangles import Triangles, clustering, find_triangles
from netage.errors import chosen
from netage.io import GraphLike, as_graph


class Snapshot:
    """A graph, and the work that several centralities share, done when one first asks for it."""

    def __init__(self, pairs: Ints, genes: int) -> None:
        self.genes = genes
        self.graph = rank_graph(np.ascontiguousarray(pairs, np.uint32), genes)
        self._triangles: Triangles | None = None
        self._distances: tuple[Floats, Floats] | None = None

    # Not cached_property: on Python 3.11 it holds one lock for all instances, which would serialise workers.
    def triangles(self) -> Triangles:
        self._triangles = self._triangles or find_triangles(self.graph)
        return self._triangles

    def distances(self) -> tuple[Floats, Floats]:
        self._distances = self._distances or closeness_and_eccentricity(self.graph, self.genes)
        return self._distances

    def orbits(self) -> Ints:
        return count_orbits(self.graph, self.triangles())


_MEASURES: dict[str, Callable[[Snapshot], Floats | Ints]] = {
    "degree": lambda snapshot: snapshot.graph.degree,
    "clustering": lambda snapshot: clustering(snapshot.graph, snapshot.triangles()),
    "coreness": lambda snapshot: coreness(snapshot.graph),
    "graphlet_degree": lambda snapshot: graphlet_degree(snapshot.orbits()),
    "closeness": lambda snapshot: snapshot.distances()[0],
    "eccentricity": lambda snapshot: snapshot.distances()[1],
}
CENTRALITIES = tuple(_MEASURES)


def chosen_centralities(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """The named centralities in their usual order; all six for None."""
    wanted = CENTRALITIES if names is None else chosen("centrality", names, CENTRALITIES)
    return tuple(name for name in CENTRALITIES if name in wanted)


def spoken(name: str) -> str:
    """A centrality's name for a reader, who would take a rising eccentricity for a move to the edge."""
    return "inverse eccentricity" if name == "eccentricity" else name.replace("_", " ")


def sweep_centralities(pairs: Ints, entry: Ints, genes: int, thresholds: int, names: Sequence[str]) -> Floats:
    """Thresholds × centralities × genes, for the nested snapshots in which edge i enters at ``entry[i]``."""
    order = np.argsort(entry, kind="stable")
    never, *ends = np.searchsorted(entry[order], np.arange(thresholds + 1), side="right")
    arrivals = pairs[order]
    values = np.zeros((thresholds, len(names), genes))
    for index, end in enumerate(ends):
        if index and end == ends[index - 1]:
            values[index] = values[index - 1]
        elif end > never:
            snapshot = Snapshot(arrivals[never:end], genes)
            present = snapshot.graph.gene.astype(np.intp)
            for row, name in zip(values[index], names, strict=True):
                row[present] = _MEASURES[name](snapshot)
    return values


def centralities(graph: GraphLike, *, centralities: str | Iterable[str] | None = None) -> pd.DataFrame:
    """Genes × centralities: degree, clustering, coreness, graphlet degree, closeness and eccentricity.

    A gene with no edge gets 0 on all. Closeness and eccentricity are scaled by the share of the other genes
    that a gene can reach, and eccentricity is inverted, so that a high value always means central.

    Args:
        graph: A snapshot, or anything that `netage.read_network` takes. It is used whole, connected or not.
        centralities: The ones to compute, if not all.

    >>> centralities([("a", "b"), ("b", "c")])["eccentricity"].to_dict()
    {'a': 0.5, 'b': 1.0, 'c': 0.5}
    """
    network, names = as_graph(graph), chosen_centralities(centralities)
    entry = np.ones(len(network.pairs), np.uint8)
    values = sweep_centralities(network.pairs, entry, len(network.genes), 1, names)[0]
    table = pd.DataFrame(values.T, network.genes, list(names))
    return table.astype({name: np.int64 for name in names if name in ("degree", "coreness")})


def orbit_counts(graph: GraphLike) -> pd.DataFrame:
    """Genes × 73: how often each gene touches each orbit of the induced graphlets of 2 to 5 genes.

    Orbits are numbered as by Pržulj (2007) and ORCA. `graph` is as for `centralities`.

    >>> orbit_counts([("a", "b"), ("b", "c")]).loc["b", :3].tolist()
    [2, 0, 1, 0]
    """
    network = as_graph(graph)
    snapshot = Snapshot(network.pairs, len(network.genes))
    found = snapshot.orbits()
    counts = np.zeros((len(found), len(network.genes)), np.int64)
    counts[:, snapshot.graph.gene] = found
    return pd.DataFrame(counts.T, network.genes, pd.RangeIndex(len(found), name="orbit"), copy=False)
