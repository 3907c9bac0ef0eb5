"""The figures that come apart at a vertex or an edge, tallied as products of their parts."""

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import RankedGraph
from netage.centrality.orbits import graphlets as orbit
from netage.centrality.triangles import Triangles
from netage.jit import kernel


@kernel
def tally_across_triangles(
    graph: RankedGraph, triangles: Triangles, squares_on: Ints, cliques_on: Ints, tally: Ints
) -> None:
    """Tally the figures made of a triangle at v and something on its other two corners or its sides."""
    degree, head, reverse = graph.degree, graph.head, graph.reverse
    sides, triangles_on = triangles.sides, triangles.on_arc

    # Per arc a→b, over the triangles (a, b, v): the sums of v's degree and of the triangles on a–v.
    apex_degrees, fans = np.zeros(len(head), np.int64), np.zeros(len(head), np.int64)
    for triangle in range(len(sides)):
        for av, ab, bv in _corners(sides, triangle, reverse):
            apex_degrees[ab] += degree[head[av]]
            apex_degrees[reverse[ab]] += degree[head[av]]
            fans[ab] += triangles_on[av]
            fans[reverse[ab]] += triangles_on[bv]

    for triangle in range(len(sides)):
        for av, ab, bv in _corners(sides, triangle, reverse):
            v, ba, pages = head[av], reverse[ab], triangles_on[ab]
            degree_a, degree_b = degree[head[ba]], degree[head[ab]]
            tally[orbit.DIAMOND_TIP, v] += pages
            tally[orbit.BULL_CHIN, v] += degree_a * degree_b
            tally[orbit.DART_TIP, v] += pages * (degree_a + degree_b)
            tally[orbit.KITE_FAR, v] += apex_degrees[ab]
            tally[orbit.KITE_SPINE, v] += degree_a * triangles_on[bv] + degree_b * triangles_on[av]
            tally[orbit.HOUSE_ROOF, v] += squares_on[ab]
            tally[orbit.BOOK_PAGE, v] += pages * pages
            tally[orbit.FAN_END, v] += fans[ab] + fans[ba]
            tally[orbit.FAN_INNER, v] += pages * (triangles_on[av] + triangles_on[bv])
            tally[orbit.FAN_HUB, v] += triangles_on[av] * triangles_on[bv]
            tally[orbit.ENVELOPE_FLAP, v] += cliques_on[ab]


@kernel
def _corners(sides: Ints, triangle: int, reverse: Ints) -> tuple[tuple[int, int, int], ...]:
    """For each corner v of a triangle, with a and b the other two: the arcs a→v, a→b and b→v."""
    xy, xz, yz = sides[triangle, 0], sides[triangle, 1], sides[triangle, 2]
    return (xz, xy, yz), (xy, xz, reverse[yz]), (reverse[xy], yz, reverse[xz])


@kernel
def tally_across_edges(
    graph: RankedGraph, triangles: Triangles, squares_on: Ints, cliques_on: Ints, tally: Ints
) -> None:
    """Tally the figures made of something on an edge v–u and something at u, or of two things at v."""
    start, head, degree = graph.start, graph.head, graph.degree
    triangles_on, triangles_at = triangles.on_arc, triangles.at_vertex

    for v in range(len(degree)):
        paths = claws = stars = paws = paw_sides = crickets = bowties = diamonds = darts = books = 0
        squares = banners = houses = cliques = lollipops = envelopes = 0
        for arc in range(start[v], start[v + 1]):
            u = head[arc]
            d, t = degree[u], triangles_on[arc]
            paths += d
            claws += d * d
            stars += d * d * d
            paws += triangles_at[u]
            paw_sides += t * d
            crickets += t * d * d
            bowties += t * triangles_at[u]
            diamonds += t * t
            darts += t * t * d
            books += t * t * t
            squares += squares_on[arc]
            banners += squares_on[arc] * d
            houses += squares_on[arc] * t
            cliques += cliques_on[arc]
            lollipops += cliques_on[arc] * d
            envelopes += cliques_on[arc] * t
        tally[orbit.EDGE, v], tally[orbit.PATH3_END, v] = degree[v], paths
        tally[orbit.CLAW_LEAF, v], tally[orbit.STAR_LEAF, v] = claws, stars
        tally[orbit.TRIANGLE, v], tally[orbit.PAW_TAIL, v] = triangles_at[v], paws
        tally[orbit.PAW_SIDE, v], tally[orbit.CRICKET_SIDE, v] = paw_sides, crickets
        tally[orbit.BOWTIE_SIDE, v], tally[orbit.DIAMOND_SPINE, v] = bowties, diamonds
        tally[orbit.DART_SPINE, v], tally[orbit.BOOK_SPINE, v] = darts, books
        tally[orbit.SQUARE, v], tally[orbit.BANNER_SIDE, v] = squares, banners
        tally[orbit.HOUSE_EAVE, v], tally[orbit.CLIQUE4, v] = houses, cliques
        tally[orbit.LOLLIPOP_SIDE, v], tally[orbit.ENVELOPE_FOLD, v] = lollipops, envelopes

    for v in range(len(degree)):
        tadpoles = 0
        for arc in range(start[v], start[v + 1]):
            tadpoles += triangles_on[arc] * tally[orbit.PATH3_END, head[arc]]
        tally[orbit.TADPOLE_SIDE, v] = tadpoles


_ONE_STEP_AWAY = -1
# A figure, and the two at v that it is made of; or the one that stands at a neighbour of v. Each row uses
# only rows above it.
_JOINED_AT_A_VERTEX = np.array(
    [
        (orbit.PATH3_MIDDLE, orbit.EDGE, orbit.EDGE),
        (orbit.PATH4_END, orbit.PATH3_END, _ONE_STEP_AWAY),
        (orbit.PATH4_INNER, orbit.PATH3_END, orbit.EDGE),
        (orbit.CLAW_HUB, orbit.PATH3_MIDDLE, orbit.EDGE),
        (orbit.PAW_HUB, orbit.TRIANGLE, orbit.EDGE),
        (orbit.PATH5_END, orbit.PATH4_END, _ONE_STEP_AWAY),
        (orbit.PATH5_INNER, orbit.PATH4_END, orbit.EDGE),
        (orbit.PATH5_MIDDLE, orbit.PATH3_END, orbit.PATH3_END),
        (orbit.FORK_HANDLE, orbit.CLAW_LEAF, _ONE_STEP_AWAY),
        (orbit.FORK_PRONG, orbit.PATH4_INNER, _ONE_STEP_AWAY),
        (orbit.FORK_NECK, orbit.CLAW_LEAF, orbit.EDGE),
        (orbit.FORK_HUB, orbit.PATH4_INNER, orbit.EDGE),
        (orbit.STAR_HUB, orbit.CLAW_HUB, orbit.EDGE),
        (orbit.BULL_HORN, orbit.PAW_SIDE, _ONE_STEP_AWAY),
        (orbit.BULL_BROW, orbit.PAW_SIDE, orbit.EDGE),
        (orbit.TADPOLE_TAIL, orbit.PAW_TAIL, _ONE_STEP_AWAY),
        (orbit.TADPOLE_NECK, orbit.PAW_TAIL, orbit.EDGE),
        (orbit.TADPOLE_HUB, orbit.TRIANGLE, orbit.PATH3_END),
        (orbit.CRICKET_LEAF, orbit.PAW_HUB, _ONE_STEP_AWAY),
        (orbit.CRICKET_HUB, orbit.PAW_HUB, orbit.EDGE),
        (orbit.BANNER_TAIL, orbit.SQUARE, _ONE_STEP_AWAY),
        (orbit.BANNER_HUB, orbit.SQUARE, orbit.EDGE),
        (orbit.DART_TAIL, orbit.DIAMOND_SPINE, _ONE_STEP_AWAY),
        (orbit.DART_HUB, orbit.DIAMOND_SPINE, orbit.EDGE),
        (orbit.BOWTIE_KNOT, orbit.TRIANGLE, orbit.TRIANGLE),
        (orbit.KITE_TAIL, orbit.DIAMOND_TIP, _ONE_STEP_AWAY),
        (orbit.KITE_NEAR, orbit.DIAMOND_TIP, orbit.EDGE),
        (orbit.LOLLIPOP_TAIL, orbit.CLIQUE4, _ONE_STEP_AWAY),
        (orbit.LOLLIPOP_HUB, orbit.CLIQUE4, orbit.EDGE),
    ]
)


@kernel
def tally_across_vertices(graph: RankedGraph, tally: Ints) -> None:
    """Tally the figures made of two smaller ones at v, or of an edge from v to a smaller one."""
    start, head = graph.start, graph.head
    for row in range(len(_JOINED_AT_A_VERTEX)):
        figure, first, second = _JOINED_AT_A_VERTEX[row]
        whole, part = tally[figure], tally[first]
        if second == _ONE_STEP_AWAY:
            for v in range(len(whole)):
                total = 0
                for arc in range(start[v], start[v + 1]):
                    total += part[head[arc]]
                whole[v] = total
        else:
            other = tally[second]
            for v in range(len(whole)):
                whole[v] = part[v] * other[v]
