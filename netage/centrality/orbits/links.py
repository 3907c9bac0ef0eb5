"""The links of a graph: for each vertex, the graph among its neighbours."""

from typing import NamedTuple

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import RankedGraph, offsets
from netage.centrality.triangles import Triangles
from netage.jit import kernel


class Links(NamedTuple):
    """For each arc hub→a, the sorted arcs hub→b with b joined to a."""

    start: Ints
    arc: Ints


@kernel
def build_links(graph: RankedGraph, triangles: Triangles) -> Links:
    """Enter each triangle at its three corners. The triangles' order leaves every list sorted."""
    reverse, sides = graph.reverse, triangles.sides
    start = offsets(triangles.on_arc)
    linked = np.empty(start[-1], np.uint32)
    free = start.copy()
    for triangle in range(len(sides)):
        ab, ac, bc = sides[triangle, 0], sides[triangle, 1], sides[triangle, 2]
        for one, other in ((ab, ac), (reverse[ab], bc), (reverse[ac], reverse[bc])):
            linked[free[one]], linked[free[other]] = other, one
            free[one] += 1
            free[other] += 1
    return Links(start, linked)
