"""Readers. Each takes a file or a Python object, and gives one of netage's own input types."""

from netage.io.annotations import Annotations, read_annotations
from netage.io.expression import read_expression
from netage.io.genes import GeneSet, read_genes
from netage.io.identifiers import Identifiers, read_identifiers
from netage.io.networks import GraphLike, as_graph, read_network
from netage.io.orthologs import Orthologs, read_orthologs

__all__ = [
    "Annotations",
    "GeneSet",
    "GraphLike",
    "Identifiers",
    "Orthologs",
    "as_graph",
    "read_annotations",
    "read_expression",
    "read_genes",
    "read_identifiers",
    "read_network",
    "read_orthologs",
]
