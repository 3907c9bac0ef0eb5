"""Random graphs of a given graph's size.

They are not igraph's because its generator is global: it cannot be seeded for one task, or shared by threads.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from netage.arrays import Floats, Ints
from netage.jit import kernel
from netage.topology.swaps import swap_edges

Random = np.random.Generator


def _uniform(pairs: Ints, nodes: int, random: Random) -> Ints:
    """G(n, m). Pairs are numbered by one end and by the steps round a circle to the other."""
    steps, first = np.divmod(random.choice(nodes * (nodes - 1) // 2, len(pairs), replace=False, shuffle=False), nodes)
    return np.column_stack([first, (first + steps + 1) % nodes])


def _same_degrees(pairs: Ints, _nodes: int, random: Random) -> Ints:
    return swap_edges(pairs, random)


def _geometric(pairs: Ints, nodes: int, random: Random) -> Ints:
    """The closest pairs of points in the unit cube."""
    points = random.random((nodes, 3))
    tree, radius = KDTree(points), np.cbrt(0.6 * len(pairs) / nodes**2)
    while len(near := tree.query_pairs(radius, output_type="ndarray")) < len(pairs):
        radius *= 1.1
    squares = np.square(points[near[:, 0]] - points[near[:, 1]]).sum(axis=1)
    return near[np.argpartition(squares, len(pairs) - 1)[: len(pairs)]]


def _scale_free(pairs: Ints, nodes: int, random: Random) -> Ints:
    """Barabási and Albert's growth, with the edges spread as evenly over the newcomers as a simple graph allows."""
    most = np.arange(nodes)  # a newcomer can join only those before it
    reach = np.cumsum(most[::-1])  # the edges that there are if each brings at most 1, 2, ...
    even = int(np.searchsorted(reach, len(pairs), side="right"))
    brought = np.minimum(most, even)
    brought[random.choice(most[even + 1 :], len(pairs) - brought.sum(), replace=False)] += 1
    return _attach(brought, random)


@kernel
def _attach(brought: Ints, random: Random) -> Ints:
    """A vertex is joined in proportion to its degree; one that came with no edge counts as having one."""
    edges = np.empty((brought.sum(), 2), np.int64)
    tickets, joined_by = np.empty(2 * len(edges) + len(brought), np.int64), np.zeros(len(brought), np.int64)
    made = sold = 0
    for newcomer, count in enumerate(brought):
        for edge in range(made, made + count):
            partner = tickets[int(random.random() * sold)]
            while joined_by[partner] == newcomer:
                partner = tickets[int(random.random() * sold)]
            edges[edge, 0], edges[edge, 1], joined_by[partner] = partner, newcomer, newcomer
        for end in edges[made : made + count].ravel():
            tickets[sold] = end
            sold += 1
        tickets[sold] = newcomer
        made, sold = made + count, sold + (count == 0)
    return edges


def _sticky(pairs: Ints, _nodes: int, random: Random) -> Ints:
    """Each pair is joined with chance ``min(1, d_i·d_j/Σd)`` (Pržulj and Higham 2006)."""
    degree = np.bincount(pairs.ravel())
    order = np.argsort(-degree, kind="stable")
    return np.asarray(order[_stick(degree[order] / np.sqrt(degree.sum()), random)])


@kernel
def _stick(falling: Floats, random: Random) -> Ints:
    """Chances only fall along a row, so the gap to the next pair worth a try is geometric."""
    ends = [0][:0]
    for u in range(len(falling)):
        v, bound = u + 1, 1.0
        while v < len(falling):
            chance = min(1.0, falling[u] * falling[v])
            if random.random() * bound < chance:
                ends.append(u)
                ends.append(v)
            gap = np.log1p(-random.random()) / np.log1p(-chance) if chance < 1 else 0.0
            v, bound = v + 1 + int(min(gap, len(falling))), chance
    return np.array(ends).reshape(-1, 2)


MODELS: dict[str, Callable[[Ints, int, Random], Ints]] = {
    "er": _uniform,
    "er_dd": _same_degrees,
    "geo": _geometric,
    "sf": _scale_free,
    "sticky": _sticky,
}


def random_edges(model: str, pairs: Ints, random: Random) -> Ints:
    """Edges drawn from a model, among the vertices that have one in `pairs`. They are in no order."""
    if not len(pairs):
        return pairs
    present = np.bincount(pairs.ravel()) > 0
    vertices = np.flatnonzero(present).astype(np.uint32)
    return vertices[MODELS[model]((np.cumsum(present) - 1)[pairs], len(vertices), random)]
