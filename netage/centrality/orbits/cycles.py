"""Squares and pentagons, each found from its highest vertex through the paths top–a–x below it."""

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import RankedGraph
from netage.centrality.orbits import graphlets as orbit
from netage.jit import kernel


@kernel
def tally_cycles(graph: RankedGraph, triangles_on: Ints, tally: Ints) -> Ints:
    """Tally pentagons and the far corners of banners and houses; return the squares on each arc."""
    degree, inner, upper, head, reverse = graph.degree, graph.inner, graph.upper, graph.head, graph.reverse
    banner_far, house_floor = tally[orbit.BANNER_FAR], tally[orbit.HOUSE_FLOOR]
    pentagons = tally[orbit.PENTAGON]
    vertices = len(degree)
    squares_on = np.zeros(len(head), np.int64)

    # Of the graph below the current top: where each vertex's arcs end, and the triangles on each arc.
    end = upper.copy()
    triangles_below = np.zeros(len(head), np.int32)
    # Per vertex x: the paths top–a–x, the sums of their a's degrees and of the triangles on their two
    # edges, and the walks of three steps from the top.
    paths = np.zeros(vertices, np.int32)
    middle_degrees, roofs = np.zeros(vertices, np.int64), np.zeros(vertices, np.int64)
    walks = np.zeros(vertices, np.int64)
    beside_top = np.zeros(vertices, np.int32)
    ends = np.empty(vertices + 1, np.uint32)

    for top in range(vertices):
        count = np.uint32(0)
        for top_a in range(inner[top], upper[top]):
            a = head[top_a]
            beside_top[a] = 1
            for a_x in range(inner[a], reverse[top_a]):
                x = head[a_x]
                ends[count], walks[x] = x, 0
                count = np.uint32(count + (paths[x] == 0))  # keeps x if it is new, with no branch to mispredict
                paths[x] += 1
                middle_degrees[x] += degree[a]
                roofs[x] += triangles_on[top_a] + triangles_on[a_x]

        for index in range(count):
            x = ends[index]
            to_x, by_others = paths[x], 0
            for x_y in range(upper[x], end[x]):
                y = head[x_y]
                by_others += paths[y]
                walks[y] += to_x
            walks[x] += by_others
        for top_a in range(inner[top], upper[top]):
            a = head[top_a]
            walks[a] -= np.int64(reverse[top_a]) - inner[a] - 1  # those that step aside and return

        at_top = 0
        for top_a in range(inner[top], upper[top]):
            a = head[top_a]
            squares = pentagons_at_a = far_degrees = far_roofs = floor_at_top = 0
            degree_a, roofs_top_a, paths_a = degree[a], triangles_on[top_a], paths[a]
            for a_x in range(inner[a], reverse[top_a]):
                x = head[a_x]
                # A pentagon is this path and a three-step walk to x that avoids a.
                closing = walks[x] - paths_a - triangles_below[a_x]
                pentagons[x] += closing
                pentagons_at_a += closing
                triangles_below[a_x] += beside_top[x]
                # A square is this path and another to x.
                others = paths[x] - 1
                squares_on[a_x] += others
                squares += others
                far_degrees += middle_degrees[x] - degree_a
                far_roofs += roofs[x] - roofs_top_a - triangles_on[a_x]
                floor_at_top += others * triangles_on[a_x]
                house_floor[x] += others * roofs_top_a
            squares_on[top_a] += squares
            triangles_below[top_a] = triangles_below[reverse[top_a]] = paths_a
            pentagons[a] += pentagons_at_a
            banner_far[a] += far_degrees
            house_floor[a] += far_roofs
            house_floor[top] += floor_at_top
            at_top += pentagons_at_a
        pentagons[top] += at_top // 2

        for index in range(count):
            x = ends[index]
            squares = paths[x] * (paths[x] - 1) // 2
            banner_far[x] += squares * degree[top]
            banner_far[top] += squares * degree[x]
            paths[x] = middle_degrees[x] = roofs[x] = 0
        for top_a in range(inner[top], upper[top]):
            beside_top[head[top_a]] = 0
            end[head[top_a]] += 1

    for v in range(vertices):
        for arc in range(graph.start[v], upper[v]):
            squares_on[arc] = squares_on[reverse[arc]] = squares_on[arc] + squares_on[reverse[arc]]
    return squares_on
