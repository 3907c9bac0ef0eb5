"""Cliques of four and five, and the figures made of two cliques that share a triangle or an edge."""

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import RankedGraph
from netage.centrality.orbits import graphlets as orbit
from netage.centrality.orbits.links import Links
from netage.centrality.triangles import Triangles
from netage.jit import count_bits, kernel, lowest_bit


@kernel
def tally_cliques(graph: RankedGraph, triangles: Triangles, links: Links, tally: Ints) -> Ints:
    """Tally what lies over each triangle a < b < c; return twice the 4-cliques on each arc.

    The neighbours that b shares with a are a bit set over a's arcs, so the vertices joined to a whole
    triangle are the intersection of two sets, and those joined to a whole 4-clique that of three.
    """
    start, upper, head, reverse = graph.start, graph.upper, graph.head, graph.reverse
    sides, triangles_on = triangles.sides, triangles.on_arc
    link_start, linked = links
    apex, base = tally[orbit.BIPYRAMID_APEX], tally[orbit.BIPYRAMID_BASE]
    envelope_floor, cliques5 = tally[orbit.ENVELOPE_FLOOR], tally[orbit.CLIQUE5]
    cliques_on = np.zeros(len(head), np.int64)

    most_words = 0
    for a in range(len(graph.degree)):
        most_words = max(most_words, (np.int64(start[a + 1]) - upper[a]) * (graph.degree[a] // 64 + 1))
    shared = np.empty(most_words, np.int64)
    over = np.empty(len(graph.degree) // 64 + 1, np.int64)

    triangle = 0
    for a in range(len(graph.degree)):
        first, first_upper, last = np.int64(start[a]), np.int64(upper[a]), np.int64(start[a + 1])
        if triangle == len(sides) or sides[triangle, 0] >= last:
            continue
        words = np.uint32(graph.degree[a] // 64 + 1)
        shared[: (last - first_upper) * words] = 0
        for ab in range(first_upper, last):
            for entry in range(link_start[ab], link_start[ab + 1]):
                bit = linked[entry] - first
                shared[np.uint32((ab - first_upper) * words + (bit >> 6))] |= 1 << (bit & 63)

        while triangle < len(sides) and sides[triangle, 0] < last:
            ab, ac, bc = sides[triangle, 0], sides[triangle, 1], sides[triangle, 2]
            triangle += 1
            row_b, row_c = np.uint32((ab - first_upper) * words), np.uint32((ac - first_upper) * words)
            cliques = 0
            for word in range(words):
                over[word] = shared[row_b + word] & shared[row_c + word]
                cliques += count_bits(over[word])
            if not cliques:
                continue

            fifth_vertices = 0
            for word in range(words):
                bits = over[word]
                while bits:
                    ad = np.uint32(first + 64 * word + lowest_bit(bits))
                    bits &= bits - 1
                    apex[head[ad]] += cliques
                    if ad > ac:
                        row_d, fifths = np.uint32((ad - first_upper) * words), 0
                        for other in range(words):
                            fifths += count_bits(over[other] & shared[row_d + other])
                        cliques5[head[ad]] += fifths
                        fifth_vertices += fifths

            for corner, opposite in ((np.uint32(a), bc), (head[ab], ac), (head[ac], ab)):
                cliques5[corner] += fifth_vertices
                base[corner] += cliques * cliques
                envelope_floor[corner] += cliques * triangles_on[opposite]
                cliques_on[opposite] += cliques
                cliques_on[reverse[opposite]] += cliques
    return cliques_on
