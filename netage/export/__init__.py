"""Networks, predictions, tables and figures, in the forms that other programs read.

A function that writes gives the file's path, and replaces a different file only with ``overwrite=True``.
"""

from netage.export.everything import FORMS, write_all
from netage.export.networks import (
    edge_table,
    gene_attributes,
    to_igraph,
    to_networkx,
    write_edges,
    write_gexf,
    write_graphml,
)
from netage.export.tables import write_gmt, write_rnk, write_workbook

__all__ = [
    "FORMS",
    "edge_table",
    "gene_attributes",
    "to_igraph",
    "to_networkx",
    "write_all",
    "write_edges",
    "write_gexf",
    "write_gmt",
    "write_graphml",
    "write_rnk",
    "write_workbook",
]
