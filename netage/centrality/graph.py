"""The form of a graph that every centrality kernel works on."""

from typing import NamedTuple

import numpy as np

from netage.arrays import Ints
from netage.jit import kernel


class RankedGraph(NamedTuple):
    """The genes that have an edge, numbered by rising degree, with sorted lists of neighbours.

    An edge is two *arcs*, one from each end. The arcs from vertex ``v`` are numbered ``start[v]`` to
    ``start[v + 1]``: first those to leaves, from ``inner[v]`` those to other vertices, and from
    ``upper[v]`` those to vertices above ``v``. Finding a figure only from its highest or lowest vertex
    finds it once, and keeps the long lists of hubs out of the inner loops.
    """

    gene: Ints
    degree: Ints
    start: Ints
    inner: Ints
    upper: Ints
    head: Ints  # the vertex an arc leads to
    reverse: Ints  # the arc that leads back


@kernel
def order_by(keys: Ints, limit: int) -> Ints:
    """A stable argsort, in linear time, of keys from 0 to `limit`."""
    place = np.zeros(limit + 2, np.uint32)
    for key in keys:
        place[key + 1] += 1
    for key in range(limit):
        place[key + 1] += place[key]
    order = np.empty(len(keys), np.uint32)
    for index, key in enumerate(keys):
        order[place[key]] = index
        place[key] += 1
    return order


@kernel
def offsets(sizes: Ints) -> Ints:
    """Where each of consecutive lists of these sizes starts, and where the last one ends."""
    start = np.zeros(len(sizes) + 1, np.uint32)
    for index, size in enumerate(sizes):
        start[index + 1] = start[index] + size
    return start


@kernel
def rank_graph(edges: Ints, genes: int) -> RankedGraph:
    """Build the graph of distinct edges, given as uint32 pairs of gene numbers below `genes`."""
    gene_degree = np.zeros(genes, np.int64)
    for edge in range(len(edges)):
        gene_degree[edges[edge, 0]] += 1
        gene_degree[edges[edge, 1]] += 1
    isolated = leaves = 0
    for value in gene_degree:
        isolated += value == 0
        leaves += value == 1
    gene = order_by(gene_degree, genes)[isolated:]
    vertex = np.empty(genes, np.uint32)
    degree = np.empty(len(gene), np.int64)
    for v in range(len(gene)):
        vertex[gene[v]] = v
        degree[v] = gene_degree[gene[v]]
    start = offsets(degree)

    unsorted = np.empty(2 * len(edges), np.uint32)
    free = start.copy()
    for edge in range(len(edges)):
        u, v = vertex[edges[edge, 0]], vertex[edges[edge, 1]]
        unsorted[free[u]], unsorted[free[v]] = v, u
        free[u] += 1
        free[v] += 1

    # Appending each vertex in turn to its neighbours' lists leaves them sorted.
    head = np.empty_like(unsorted)
    free = start.copy()
    inner, upper = start[1:].copy(), start[1:].copy()
    for v in range(len(gene)):
        if v == leaves:
            inner = free[:-1].copy()
        upper[v] = free[v]
        for arc in range(start[v], start[v + 1]):
            u = unsorted[arc]
            head[free[u]] = v
            free[u] += 1

    reverse = unsorted
    free = start.copy()
    for arc in range(len(head)):
        reverse[arc] = free[head[arc]]
        free[head[arc]] += 1
    return RankedGraph(gene, degree, start, inner, upper, head, reverse)
