"""Reading a network from a table of edges or from another library's graph.

A file format is one function from a path to a `Network`; `as_graph` is where it is recognised.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.io.cells import as_name
from netage.io.edge_columns import Columns, gene_columns, is_header
from netage.io.files import FilePath
from netage.io.tables import read_table
from netage.network import Network
from netage.source import Source

# A Network, a path, a DataFrame of edges, pairs of names, or a networkx or igraph graph.
GraphLike: TypeAlias = Any

_GAP_MARKS = ("NA", "NaN", "nan", "NULL", "None")
_MOST_EDGES_OF_A_GAP_MARK = 30


def read_network(source: GraphLike, *, columns: Columns = None) -> Network:
    """Read an interaction network, and keep its largest connected component.

    Self-loops, repeated edges and rows with a missing name are dropped, and counted in ``dropped``.

    Args:
        source: A delimited table with one interaction a row, compressed or not; a DataFrame or a list of
            such pairs; or a networkx or igraph graph. Directions and weights are ignored.
        columns: The two columns that hold the genes, by name or by position from 0, where netage would
            choose others. It prefers gene symbols.

    >>> read_network([("TP53", "MDM2"), ("MDM2", "TP53"), ("TP53", "SIRT1"), ("A", "B")])
    <Network: 3 genes, 2 edges>
    """
    graph = as_graph(source, columns=columns)
    names = np.array([as_name(gene) for gene in graph.genes], object)
    if names.tolist() != graph.genes.tolist():
        renamed = Network.from_ends(names[graph.pairs[:, 0]], names[graph.pairs[:, 1]], graph.source, nodes=names)
        dropped = {**graph.dropped} | {why: graph.dropped.get(why, 0) + count for why, count in renamed.dropped.items()}
        graph = Network(renamed.genes, renamed.pairs, dropped, graph.source)
    return graph.largest_component()


def as_graph(source: GraphLike, *, columns: Columns = None) -> Network:
    """Any graph as it is, connected or not, with its own node labels."""
    if isinstance(source, Network):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_file(source, columns)
    if isinstance(source, pd.DataFrame):
        origin = Source("the table of edges")
        if len(source) > 2 and source.index.equals(source.columns) and source.isin([0, 1]).all(axis=None):
            raise InputError(f"{origin}: is an adjacency matrix. Give networkx.from_pandas_adjacency(matrix).")
        first, second = gene_columns(list(source.columns), source, columns, origin)
        return Network.from_ends(source.iloc[:, first], source.iloc[:, second], origin)
    if hasattr(source, "get_edgelist"):
        labels = source.vs["name"] if "name" in source.vs.attributes() else range(source.vcount())
        edges = ((labels[u], labels[v]) for u, v in source.get_edgelist())
        return _from_pairs(edges, Source("the igraph graph"), labels)
    if hasattr(source, "adj") and hasattr(source, "edges"):
        return _from_pairs(source.edges(), Source("the networkx graph"), source.nodes)
    return _from_pairs(source, Source("the list of edges"), ())


def _from_pairs(edges: Iterable[Any], source: Source, nodes: Iterable[Any]) -> Network:
    try:
        pairs = [(first, second) for first, second in edges]
    except (TypeError, ValueError):
        raise InputError(
            "A network must be a file, a DataFrame of edges, pairs of genes, or a networkx or igraph graph."
        ) from None
    return Network.from_ends((pair[0] for pair in pairs), (pair[1] for pair in pairs), source, nodes=nodes)


def _from_file(path: FilePath, columns: Columns) -> Network:
    table = read_table(path, rows_have_names=False)
    cells = table.frame()
    header, body = cells.iloc[0].tolist(), cells.iloc[1:]
    ends = list(gene_columns(header, body, columns, table.source))
    names = [header[column] for column in ends]
    if table.commented_header or is_header(header, body, ends, columns):
        cells = body[~body[ends].eq(names).all(axis=1)]
    network = Network.from_ends(cells[ends[0]].tolist(), cells[ends[1]].tolist(), table.source)
    # NA can be a gene's name, but a hub of that name stands for every identifier that R could not map.
    for gene in np.flatnonzero(network.genes.isin(_GAP_MARKS) & (network.degree > _MOST_EDGES_OF_A_GAP_MARK))[:1]:
        raise InputError(
            f"{table.source}: {network.genes[gene]!r} has {network.degree[gene]:,} partners, so it seems to mark "
            "missing names. Write '-' for those or, if it is a gene, rename it."
        )
    return replace(network, dropped={**network.dropped, "title rows": table.titles}) if table.titles else network
