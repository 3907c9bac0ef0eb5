"""Reading a network from files of any of the field's formats, or from another library's graph."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import pandas as pd

from netage.errors import InputError
from netage.io.cells import as_name, column_key, with_labels, words
from netage.io.files import FilePath
from netage.io.identifiers import IdentifiersLike, read_identifiers
from netage.io.networks.edge_columns import Columns, gene_columns
from netage.io.networks.formats import read_network_files
from netage.io.networks.interactions import Filters
from netage.io.species import chosen_species
from netage.network import Network, merge
from netage.source import Source

# A Network, a path, a DataFrame of edges, pairs of names, a networkx or igraph graph; or a list of paths or Networks.
GraphLike: TypeAlias = Any


def read_network(
    source: GraphLike,
    *,
    columns: Columns = None,
    species: int | str | None = None,
    interactions: str | Iterable[str] | None = None,
    min_score: float | None = None,
    ids: IdentifiersLike | None = None,
) -> Network:
    """Read an interaction network, and keep its largest connected component.

    What each filter drops is counted in ``dropped``, as are self-loops, repeats and rows with a missing name.

    Args:
        source: A file of BioGRID, PSI-MITAB, STRING, HINT, HPRD, SIF or GraphML, or any table with one interaction
            a row. A list of files is merged; STRING's info file and HotNet2's index go in that list too. Or a
            DataFrame, pairs of names, or a networkx or igraph graph. Directions and weights are ignored, and names
            become text, so the node 7157 is the gene ``"7157"``.
        columns: The two columns of a plain table that hold the genes, by name or by position from 0, where
            netage would choose others. It prefers gene symbols.
        species: A name such as ``"mouse"``, or an NCBI taxonomy number. By default, the one with the most rows.
        interactions: The kinds of evidence to keep, in the file's own words, or ``"any"``. By default ``"physical"``.
        min_score: The lowest score to keep. By default there is none, but for STRING's 400.
        ids: Tables that map identifiers to gene symbols, as for `netage.read_identifiers`.

    >>> read_network([("TP53", "MDM2"), ("MDM2", "TP53"), ("TP53", "SIRT1"), ("A", "B")])
    <Network: 3 genes, 2 edges>
    """
    if min_score is not None and not math.isfinite(min_score):
        raise InputError(f"min_score must be a number, not {min_score!r}.")
    filters = Filters(chosen_species(species), frozenset(words(interactions)) or None, min_score)
    graphs = [_with_text_names(graph) for graph in _graphs(source, columns, filters)]
    if ids is not None:
        graphs = list(map(read_identifiers(ids).rename, graphs))
    return merge(graphs).largest_component()


def as_graph(source: GraphLike) -> Network:
    """Any graph as it is, connected or not, with its own node labels."""
    return merge(_graphs(source, None, Filters()))


def _with_text_names(graph: Network) -> Network:
    names = [as_name(gene) for gene in graph.genes]
    return graph if names == graph.genes.tolist() else graph.renamed(names)


def _graphs(source: GraphLike, columns: Columns, filters: Filters) -> list[Network]:
    several = (
        isinstance(source, list | tuple)
        and source
        and all(isinstance(part, str | os.PathLike | Network) for part in source)
    )
    parts: Sequence[Any] = source if several else [source]
    files: list[FilePath] = [part for part in parts if isinstance(part, str | os.PathLike)]
    if not files and (filters.evidence or filters.min_score is not None):
        raise InputError("Interactions and scores can be chosen only from a file. Filter the edges first.")
    others = [_from_object(part, columns) for part in parts if not isinstance(part, str | os.PathLike)]
    return (read_network_files(files, columns, filters) if files else []) + others


def _from_object(source: GraphLike, columns: Columns) -> Network:
    if isinstance(source, Network):
        return source
    if isinstance(source, pd.DataFrame):
        origin = Source("the table of edges")
        if len(source) > 2 and source.index.equals(source.columns) and source.isin([0, 1]).all(axis=None):
            raise InputError(f"{origin}: is an adjacency matrix. Give networkx.from_pandas_adjacency(matrix).")
        kinds = [cells for name, cells in source.items() if column_key(name) == "experimentalsystemtype"]
        if kinds and kinds[0].nunique() > 1:
            raise InputError(
                f"{origin}: has BioGRID's genetic interactions too. Give the file, or keep the physical rows."
            )
        table = with_labels(source)
        first, second = gene_columns(list(table.columns), table, columns, origin)
        return Network.from_ends(table.iloc[:, first], table.iloc[:, second], origin)
    if hasattr(source, "get_edgelist"):
        labels = source.vs["name"] if "name" in source.vs.attributes() else range(source.vcount())
        edges = ((labels[u], labels[v]) for u, v in source.get_edgelist())
        return _from_pairs(edges, Source("the igraph graph"), labels)
    if hasattr(source, "adj") and hasattr(source, "edges"):
        return _from_pairs(source.edges(), Source("the networkx graph"), source.nodes)
    return _from_pairs(source, Source("the list of edges"), ())


def _ends(edge: Any) -> Any:
    """networkx may add a key or data. A third name could be the partner, as in SIF, so that is no edge."""
    cells = () if isinstance(edge, str) else tuple(edge)
    return cells[:2] if len(cells) == 3 and not isinstance(cells[2], str) else cells


def _from_pairs(edges: Iterable[Any], source: Source, nodes: Iterable[Any]) -> Network:
    try:
        pairs = [(first, second) for first, second in map(_ends, edges)]
    except (TypeError, ValueError):
        raise InputError(
            "A network must be a file, a DataFrame of edges, pairs of genes, or a networkx or igraph graph."
        ) from None
    return Network.from_ends((pair[0] for pair in pairs), (pair[1] for pair in pairs), source, nodes=nodes)
