"""Recognising each network file by its content, and joining it to the file that names its genes.

A format is one function from a `Table` (or a `File`) and the `Filters` to `Interactions`, or None if the file is
not its own.
"""

from collections.abc import Sequence

import numpy as np

from netage.errors import InputError, examples
from netage.io.cells import GAP_MARKS
from netage.io.files import File, FilePath
from netage.io.layout import read_table
from netage.io.networks import databases
from netage.io.networks.edge_columns import Columns
from netage.io.networks.edge_lists import Index, apply_index, edge_list, gene_index, is_numbered
from netage.io.networks.graph_files import cytoscape_edges, graphml, sif
from netage.io.networks.interactions import ANY, PHYSICAL, Filters, Interactions, filtered
from netage.io.networks.mitab import mitab
from netage.io.species import species_name
from netage.network import Network

_FILE_FORMATS = (graphml, sif)
_TABLE_FORMATS = (databases.biogrid, databases.string, databases.hint, databases.hprd, mitab, cytoscape_edges)
_MOST_EDGES_OF_A_GAP_MARK = 30


def read_network_files(paths: Sequence[FilePath], columns: Columns, filters: Filters) -> list[Network]:
    """The graph of each file of interactions."""
    found = [_recognise(File(path), columns, filters) for path in paths]
    tables = [rows for rows in found if isinstance(rows, Interactions)]
    _name_genes(tables, [index for index in found if isinstance(index, Index)])
    names = examples(rows.source for rows in tables)
    if filters.min_score is not None and all(rows.score is None for rows in tables):
        raise InputError(f"{names}: has no scores to filter by. Call their column 'score', or leave out --min-score.")
    if (filters.evidence or set()) - {PHYSICAL, ANY} and all(rows.physical is None for rows in tables):
        raise InputError(f"{names}: does not give kinds of evidence. Leave out --interactions.")
    graphs, species = zip(*(filtered(rows, filters) for rows in tables), strict=True)
    if len(distinct := sorted(set(filter(None, species)))) > 1:
        raise InputError(f"{names}: are of {examples(map(species_name, distinct))}. Choose one with --species.")
    for graph in graphs:
        # NA can be a gene's name, but a hub of that name stands for every identifier that R could not map.
        for gene in np.flatnonzero(graph.genes.isin(GAP_MARKS) & (graph.degree > _MOST_EDGES_OF_A_GAP_MARK))[:1]:
            raise InputError(
                f"{graph.source}: {graph.genes[gene]!r} has {graph.degree[gene]:,} partners, so it seems to mark "
                "missing names. Write '-' for those or, if it is a gene, rename it."
            )
    return list(graphs)


def _recognise(file: File, columns: Columns, filters: Filters) -> Interactions | Index:
    if columns is None and (rows := next(filter(None, (read(file, filters) for read in _FILE_FORMATS)), None)):
        return rows
    table = read_table(file, rows_have_names=False)
    known = next(filter(None, (read(table, filters) for read in _TABLE_FORMATS)), None)
    if columns is None:
        return known or gene_index(table) or edge_list(table, filters, None)
    plain = edge_list(table, filters if known is None else Filters(), columns)
    if known is None:
        return plain
    # The chosen columns name the genes, and the database's filters still hold.
    if len(plain.ends[0]) != len(known.ends[0]):
        raise InputError(
            f"{file.source}: is {known.format}, whose columns cannot be chosen. Leave out --network-columns."
        )
    known.ends = plain.ends
    return known


def _name_genes(tables: list[Interactions], indexes: list[Index]) -> None:
    """The first index of a kind belongs to the first file that needs one, and so on; a single one serves all."""
    for kind in ("STRING", "HotNet2"):
        own = [index for index in indexes if index.kind == kind]
        if not own:
            continue
        coded = [rows for rows in tables if (rows.format == kind if kind == "STRING" else is_numbered(rows))]
        if not coded or len(own) not in (1, len(coded)):
            raise InputError(
                f"{own[0].source}: only names the genes of {kind}'s edges. Give each such file together with its edges."
            )
        for rows, index in zip(coded, own * len(coded), strict=False):
            apply_index(rows, index)
