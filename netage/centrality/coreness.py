"""The k-core number."""

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import RankedGraph
from netage.jit import kernel


@kernel
def coreness(graph: RankedGraph) -> Ints:
    """The largest k for which each vertex lies in a subgraph whose degrees are all at least k.

    For k = 1, 2, ..., vertices left with at most k neighbours are removed, and get the number k.
    """
    start, head = graph.start, graph.head
    left = graph.degree.copy()
    core = np.zeros(len(left), np.int64)
    waiting = np.arange(len(left)).astype(np.uint32)
    doomed = np.empty(len(left) + 1, np.uint32)
    k, waiting_count = 0, len(left)
    while waiting_count:
        k += 1
        kept = doomed_count = 0
        for v in waiting[:waiting_count]:
            doomed[doomed_count] = waiting[kept] = v
            doomed_count += left[v] == k
            kept += left[v] > k
        waiting_count = kept
        while doomed_count:
            doomed_count -= 1
            v = doomed[doomed_count]
            core[v] = k
            for arc in range(start[v], start[v + 1]):
                u = head[arc]
                left[u] -= 1
                doomed[doomed_count] = u
                doomed_count += left[u] == k
    return core
