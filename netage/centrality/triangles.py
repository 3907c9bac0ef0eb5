"""Triangles, and the clustering coefficient."""

from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.centrality.graph import RankedGraph
from netage.jit import kernel


class Triangles(NamedTuple):
    """The triangles of a graph."""

    sides: Ints  # per triangle a < b < c, in that order: the arcs a→b, a→c and b→c
    on_arc: Ints
    at_vertex: Ints


@kernel
def find_triangles(graph: RankedGraph) -> Triangles:
    """List each triangle once, from its lowest vertex."""
    start, upper, head, reverse = graph.start, graph.upper, graph.head, graph.reverse
    vertices = len(graph.degree)
    sides = np.empty((len(head) // 2 + 1, 3), np.uint32)
    arc_to = np.zeros(vertices, np.uint32)  # 1 + the arc from a, for neighbours above a
    found = 0
    for a in range(vertices):
        above = np.int64(start[a + 1]) - upper[a]
        if above < 2:
            continue
        if found + above * above >= len(sides):
            sides = np.concatenate((sides, np.empty((found + above * above, 3), np.uint32)))
        found = _list_from(a, start, upper, head, arc_to, sides, found)

    on_arc = np.zeros(len(head), np.int64)
    at_vertex = np.zeros(vertices, np.int64)
    for triangle in range(found):
        ab, ac, bc = sides[triangle, 0], sides[triangle, 1], sides[triangle, 2]
        for arc in (ab, ac, bc):
            on_arc[arc] += 1
            on_arc[reverse[arc]] += 1
        for v in (head[reverse[ab]], head[ab], head[ac]):
            at_vertex[v] += 1
    return Triangles(sides[:found], on_arc, at_vertex)


@kernel
def _list_from(a: int, start: Ints, upper: Ints, head: Ints, arc_to: Ints, sides: Ints, found: int) -> int:
    for ac in range(upper[a], start[a + 1]):
        arc_to[head[ac]] = ac + 1
    for ab in range(upper[a], start[a + 1] - 1):
        b = head[ab]
        for bc in range(upper[b], start[b + 1]):
            if arc_to[head[bc]]:
                sides[found, 0], sides[found, 1], sides[found, 2] = ab, arc_to[head[bc]] - 1, bc
                found += 1
    for ac in range(upper[a], start[a + 1]):
        arc_to[head[ac]] = 0
    return found


def clustering(graph: RankedGraph, triangles: Triangles) -> Floats:
    """``2·triangles / (d(d − 1))``, and 0 below degree 2."""
    return np.asarray(2 * triangles.at_vertex / np.maximum(graph.degree * (graph.degree - 1), 1))
