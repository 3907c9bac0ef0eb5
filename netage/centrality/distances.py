"""Closeness and eccentricity.

Trees that hang from the graph are folded into the vertex they hang from, only what remains (the 2-core) is
searched, and the trees' own distances follow from their roots'.
"""

from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.centrality.graph import RankedGraph, offsets, order_by
from netage.centrality.search import search_all
from netage.jit import kernel


class Forest(NamedTuple):
    """The trees that hang from the 2-core, and the components that are trees themselves."""

    peeled: Ints  # the vertices that have a parent, children first
    parent: Ints
    core_degree: Ints
    size: Ints  # of the subtree under each vertex, itself included
    depth_sum: Ints
    height: Ints
    second_height: Ints  # by way of any child but the tallest


class Distances(NamedTuple):
    """What each vertex knows of its component."""

    members: Ints
    total: Ints  # the sum of distances
    outward: Ints  # the largest distance to a vertex outside its own subtree


def closeness_and_eccentricity(graph: RankedGraph, genes: int) -> tuple[Floats, Floats]:
    """``reach·(c − 1)/Σ distances`` and ``reach/largest distance`` of a vertex in a component of c.

    ``reach = (c − 1)/(genes − 1)``, so that a vertex is not central for lying in a small component.
    """
    forest = _peel(graph)
    members, total, outward = _unfold(forest, _search_core(graph, forest))
    reach = (members - 1) / (genes - 1)
    return reach * (members - 1) / total, reach / np.maximum(outward, forest.height)


def mean_distance(graph: RankedGraph) -> float:
    """The mean length of a shortest path, over the pairs of vertices that have one."""
    forest = _peel(graph)
    members, total, _ = _unfold(forest, _search_core(graph, forest))
    return float(total.sum() / (members - 1).sum())


@kernel
def _peel(graph: RankedGraph) -> Forest:
    start, head = graph.start, graph.head
    vertices = len(graph.degree)
    left = graph.degree.copy()
    parent, peeled = np.zeros(vertices, np.uint32), np.empty(vertices, np.uint32)
    size, depth_sum = np.ones(vertices, np.int64), np.zeros(vertices, np.int64)
    height, second_height = np.zeros(vertices, np.int64), np.zeros(vertices, np.int64)
    count = 0
    for leaf in range(vertices):
        v = np.uint32(leaf)
        while left[v] == 1:
            arc = np.int64(start[v])
            while left[head[arc]] == 0:
                arc += 1
            up = head[arc]
            parent[v], peeled[count] = up, v
            count += 1
            left[v] = 0
            left[up] -= 1
            size[up] += size[v]
            depth_sum[up] += depth_sum[v] + size[v]
            second_height[up] = max(second_height[up], min(height[up], height[v] + 1))
            height[up] = max(height[up], height[v] + 1)
            v = up
    return Forest(peeled[:count], parent, left, size, depth_sum, height, second_height)


@kernel
def _core_components(graph: RankedGraph, core_degree: Ints) -> tuple[Ints, Ints]:
    """The 2-core's vertices by component, then by degree there; and where each component starts."""
    start, inner, head = graph.start, graph.inner, graph.head
    vertices = len(core_degree)
    component = np.zeros(vertices, np.int64)  # 0 outside the core
    sizes = np.zeros(vertices + 1, np.int64)
    stack = np.empty(vertices, np.uint32)
    components = 0
    for first in range(vertices):
        if core_degree[first] and not component[first]:
            components += 1
            component[first], stack[0], pending = components, first, 1
            while pending:
                pending -= 1
                v = stack[pending]
                for arc in range(inner[v], start[v + 1]):
                    u = head[arc]
                    if not component[u] and core_degree[u]:
                        component[u], stack[pending] = components, u
                        pending += 1
        sizes[component[first]] += 1
    # Runs of equal degree let the processor predict where each list of neighbours ends.
    by_degree = order_by(core_degree, vertices)
    return by_degree[order_by(component[by_degree], components)], offsets(sizes[: components + 1])[1:]


@kernel
def _search_core(graph: RankedGraph, forest: Forest) -> Distances:
    """Distances of the core's vertices and of the roots of tree components."""
    start, inner, head, core_degree = graph.start, graph.inner, graph.head, forest.core_degree
    members, total, outward = forest.size.copy(), forest.depth_sum.copy(), np.zeros_like(forest.size)
    ordered, bounds = _core_components(graph, core_degree)
    place = np.zeros(len(members), np.uint32)
    for component in range(len(bounds) - 1):
        core = ordered[bounds[component] : bounds[component + 1]]
        size = depth_sum = 0
        for index, v in enumerate(core):
            place[v] = index
            size += forest.size[v]
            depth_sum += forest.depth_sum[v]
        core_start = offsets(core_degree[core])
        core_head = np.empty(core_start[-1] + 1, np.uint32)
        filled = 0
        for v in core:
            for arc in range(inner[v], start[v + 1]):
                core_head[filled] = place[head[arc]]
                filled += core_degree[head[arc]] > 0
        to_roots, farthest = search_all(core_start, core_head, forest.size[core], forest.height[core])
        for index, v in enumerate(core):
            members[v], total[v], outward[v] = size, to_roots[index] + depth_sum, farthest[index]
    return Distances(members, total, outward)


@kernel
def _unfold(forest: Forest, distances: Distances) -> Distances:
    members, total, outward = distances
    height = forest.height
    for v in forest.peeled[::-1]:
        up = forest.parent[v]
        members[v] = members[up]
        # A step down to v brings its subtree nearer and takes the rest away.
        total[v] = total[up] + members[v] - 2 * forest.size[v]
        past_sibling = forest.second_height[up] if height[up] == height[v] + 1 else height[up]
        outward[v] = 1 + max(outward[up], past_sibling)
    return distances
