"""Reading a network from a table of edges or from another library's graph.

A file format is one function from a path to a `Network`; `as_graph` is where it is recognised.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netage.errors import InputError, examples
from netage.io.files import FilePath
from netage.io.tables import as_name, as_number, column_key, read_table
from netage.network import Network
from netage.source import Source

# A Network, a path, a DataFrame of edges, pairs of names, or a networkx or igraph graph.
GraphLike: TypeAlias = Any
Columns: TypeAlias = Sequence[str | int] | None

_END_MARKS = (("a", "b"), ("1", "2"), ("source", "target"), ("from", "to"), ("bait", "prey"))
_NAMES_A_GENE = re.compile(r"gene|prot|node|symbol|interactor|name|vertex|entrez|ensembl|id|^v?$")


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
        dropped = {why: graph.dropped.get(why, 0) + count for why, count in renamed.dropped.items()}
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
        first, second = _gene_columns(list(source.columns), source, columns, origin)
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
    table = read_table(path)
    cells = table.frame()
    header, body = cells.iloc[0].tolist(), cells.iloc[1:]
    ends = list(_gene_columns(header, body, columns, table.source))
    names = [header[column] for column in ends]
    # Genes may be called gene1 and gene2 too, but then they come up again.
    recurs = body[ends].isin(names).any(axis=1) & ~body[ends].eq(names).all(axis=1)
    above_numbers = any(
        as_number(name) is None and len(body) and _all_numbers(body[column]) for column, name in enumerate(header)
    )
    is_named = bool(_paired_columns(names)) or all(isinstance(column, str) for column in columns or [0])
    if table.commented_header or above_numbers or (is_named and not recurs.any()):
        cells = body[~body[ends].eq(names).all(axis=1)]
    return Network.from_ends(cells[ends[0]].tolist(), cells[ends[1]].tolist(), table.source)


def _gene_columns(header: list[Any], body: pd.DataFrame, columns: Columns, source: Source) -> tuple[int, int]:
    """The positions of the two columns that hold the genes."""
    if len(header) < 2:
        raise InputError(
            f"{source}: has one column, starting {examples(header)}. "
            "Give the two genes of each interaction on one row, separated by a tab or a comma."
        )
    if columns is not None:
        return _chosen_columns(header, columns, source)
    if len(header) == 2:
        return 0, 1
    named = _paired_columns(header)
    if named:
        is_symbol: Callable[[tuple[int, int]], bool] = lambda pair: "symbol" in column_key(header[pair[0]])  # noqa: E731
        return next(filter(is_symbol, named), named[0])
    # The two ends of an edge are drawn from the same genes, unlike scores, row numbers or kinds of evidence.
    candidates = [column for column in range(min(len(header), 20)) if as_name(header[column])]
    contents = {column: set(body.iloc[:, column]) - {"", "-"} for column in candidates}
    texts = [column for column in candidates if not _all_numbers(body.iloc[:, column])]
    for first, second in [*combinations(texts, 2), *combinations(candidates[:2], 2)]:
        if contents[first] & contents[second]:
            return first, second
    if len(texts) == 2:
        return texts[0], texts[1]
    raise InputError(
        f"{source}: cannot tell which of the columns {examples(header, 6)} hold the two genes. "
        "Call them gene_a and gene_b, or choose them with --network-columns (columns= in Python)."
    )


def _paired_columns(header: list[Any]) -> list[tuple[int, int]]:
    """Columns whose names differ only in the end of the edge they stand for, as gene_a and gene_b do."""
    keys = [column_key(name) for name in header]
    pairs = []
    for column, key in enumerate(keys):
        for mark, other_mark in _END_MARKS:
            if key.endswith(mark):
                stem = key.removesuffix(mark)
                partner = stem + other_mark
            else:
                stem = key.removeprefix(mark)
                partner = other_mark + stem
            if stem != key and partner in keys and _NAMES_A_GENE.search(stem):
                pairs.append((column, keys.index(partner)))
    return pairs


def _chosen_columns(header: list[Any], columns: Sequence[str | int], source: Source) -> tuple[int, int]:
    keys = [column_key(name) for name in header]
    positions = [
        keys.index(column_key(column)) if isinstance(column, str) and column_key(column) in keys else column
        for column in columns
    ]
    found = [position for position in positions if isinstance(position, int) and 0 <= position < len(keys)]
    if len(set(found)) != 2 or len(columns) != 2:
        raise InputError(
            f"{source}: {examples(columns)} are not two of its columns. Choose two of {examples(header, 12)}."
        )
    return found[0], found[1]


def _all_numbers(cells: "pd.Series[Any]") -> bool:
    return all(as_number(cell) is not None for cell in cells.iloc[:1000])
