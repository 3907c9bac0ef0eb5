"""A snapshot or a whole dynamic network, for networkx, igraph, Cytoscape and Gephi."""

import re
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.errors import InputError, examples
from netage.extras import require
from netage.io.cells import as_name
from netage.io.files import FilePath, as_path
from netage.network import Network
from netage.propagation import DynamicNetwork
from netage.result import Result
from netage.result.files import write_table
from netage.result.tables import POOLED
from netage.result.writing import replacing
from netage.supplements.lists import checked_result

Exportable = Network | DynamicNetwork
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def edge_table(network: Exportable) -> pd.DataFrame:
    """A row for each edge: ``gene_a`` and ``gene_b``.

    A dynamic network has each edge that any age has, with a column like ``s03_age_26.5`` for each snapshot that
    says whether it is there, and their count in ``snapshots``.
    """
    if isinstance(network, Network):
        return network.edges
    if not isinstance(network, DynamicNetwork):
        raise InputError("Give a snapshot or a dynamic network, such as result.network('netwalk-star').")
    width = len(str(len(network) - 1))
    present = pd.DataFrame(
        {f"s{group:0{width}}_age_{age:g}": network.keeps(group) for group, age in enumerate(network.ages)}
    )
    table = pd.concat([network.sweep.study.network.edges.assign(snapshots=present.sum(axis=1)), present], axis=1)
    return table[table["snapshots"] > 0].reset_index(drop=True)


def gene_attributes(result: Result, method: str, subnetwork: str = POOLED) -> pd.DataFrame:
    """For each gene, to colour a network by: ``predicted``, ``specific`` and ``measured``.

    A reported subnetwork's predictions also have their ``centrality``, ``r`` and ``q``.
    """
    genes, measured = checked_result(result).study.genes, result.study.measured
    if (method, subnetwork) not in result.reported:
        row = result.network(method, subnetwork).threshold - 1
        return pd.DataFrame(
            {"predicted": result.called[method][row], "specific": result.specific[method][row], "measured": measured}
        )
    table = pd.DataFrame(result.calls(method, subnetwork)._asdict(), genes).assign(measured=measured)
    return table.join(result.rows("predictions", method, subnetwork).set_index("gene")[["centrality", "r", "q"]])


def to_networkx(network: Exportable, *, attributes: pd.DataFrame | None = None) -> Any:
    """A networkx graph of all the network's genes, with the columns of `edge_table` on its edges.

    `attributes` is indexed by gene, as from `gene_attributes`, or has a column ``gene``. A missing value is left out.

    >>> import netage
    >>> to_networkx(netage.read_network([("TP53", "MDM2")])).edges
    EdgeView([('MDM2', 'TP53')])
    """
    table, graph = edge_table(network), nx.Graph()
    genes = network.genes if isinstance(network, Network) else network.sweep.study.genes
    graph.add_nodes_from(genes)
    graph.add_edges_from((row.pop("gene_a"), row.pop("gene_b"), row) for row in table.to_dict("records"))
    for gene, row in ({} if attributes is None else _by_gene(attributes, genes)).items():
        graph.nodes[gene].update({name: value for name, value in row.items() if not pd.isna(value)})
    return graph


def _by_gene(attributes: pd.DataFrame, genes: "pd.Index[Any]") -> dict[Any, dict[Any, Any]]:
    table = pd.DataFrame(attributes)
    table = (table.set_index("gene") if "gene" in table else table).rename(index=as_name)
    if table.index.has_duplicates:
        raise InputError(f"attributes repeats {examples(table.index[table.index.duplicated()])}. Keep one row each.")
    if len(table) and not table.index.isin(genes).any():
        raise InputError(f"attributes is of {examples(table.index)}, which are no genes here. Index it by gene.")
    return table[table.index.isin(genes)].to_dict("index")


def to_igraph(network: Exportable, *, attributes: pd.DataFrame | None = None) -> Any:
    """As `to_networkx`, for igraph, which must be installed. Genes are in the vertex attribute ``name``."""
    require("This export", "igraph", extra=None)
    import igraph

    return igraph.Graph.from_networkx(to_networkx(network, attributes=attributes), vertex_attr_hashable="name")


def write_edges(network: Exportable, path: FilePath, *, overwrite: bool = False) -> Path:
    """`edge_table`, separated by tabs."""
    with replacing(path, overwrite=overwrite) as aside:
        write_table(edge_table(network), aside)
    return as_path(path)


def write_graphml(
    network: Exportable, path: FilePath, *, attributes: pd.DataFrame | None = None, overwrite: bool = False
) -> Path:
    """`to_networkx` as GraphML, less the genes with no edge. In Cytoscape, a snapshot's column shows one age."""
    graph = _for_xml(to_networkx(network, attributes=attributes))
    nx.set_node_attributes(graph, {gene: gene for gene in graph}, "name")
    with replacing(path, overwrite=overwrite) as aside:
        nx.write_graphml_xml(graph, aside, named_key_ids=True)
    return as_path(path)


def write_gexf(
    network: Exportable, path: FilePath, *, attributes: pd.DataFrame | None = None, overwrite: bool = False
) -> Path:
    """GEXF, for Gephi. A dynamic network's edges have spells of age, which Gephi's timeline plays.

    A snapshot holds until halfway to the next. Snapshots of one age are set slightly apart.
    """
    graph = _for_xml(to_networkx(network, attributes=attributes))
    if isinstance(network, DynamicNetwork):
        graph.graph["mode"], times = "dynamic", _times(network.ages)
        bounds = np.concatenate([times[:1], (times[1:] + times[:-1]) / 2, times[-1:]]).tolist()
        for *_, edge in graph.edges(data=True):
            present = [edge.pop(name) for name in list(edge) if name != "snapshots"]
            edge["spells"] = _spells(present, bounds)
    with replacing(path, overwrite=overwrite) as aside:
        writer = nx.readwrite.gexf.GEXFWriter(graph)
        del writer.xml.find("meta").attrib["lastmodifieddate"]  # so that the same network gives the same bytes
        writer.write(aside)
    return as_path(path)


def _times(ages: Floats) -> Floats:
    """Strictly rising, and within a hundredth of the smallest gap of the ages."""
    gaps = np.diff(np.unique(ages))
    among_equals = np.arange(len(ages)) - np.searchsorted(ages, ages)
    return np.asarray(ages + among_equals * (gaps.min() if len(gaps) else 1) / (100 * max(among_equals.max(), 1)))


def _spells(present: list[bool], bounds: list[float]) -> list[tuple[float, float]]:
    changes = np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2)
    return [(bounds[start], bounds[end]) for start, end in changes]


def _for_xml(graph: Any) -> Any:
    """Genes with no edge would only crowd a drawing."""
    graph.remove_nodes_from(list(nx.isolates(graph)))
    if unfit := [gene for gene in graph if _NOT_IN_XML.search(str(gene))]:
        raise InputError(
            f"The gene {examples(unfit)} has a control character, which XML cannot hold. Export a table of edges."
        )
    return graph
