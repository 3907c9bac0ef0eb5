"""Readers. Each takes a file or a Python object, and gives one of netage's own input types."""

from netage.io.annotations import Annotations, read_annotations
from netage.io.expression import read_expression
from netage.io.genes import GeneSet, read_genes
from netage.io.networks import GraphLike, as_graph, read_network

__all__ = [
    "Annotations",
    "GeneSet",
    "GraphLike",
    "as_graph",
    "read_annotations",
    "read_expression",
    "read_genes",
    "read_network",
]
