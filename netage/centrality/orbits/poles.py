"""Thetas, braced thetas and wheels: the figures among the common neighbours of two poles."""

import numpy as np

from netage.arrays import Ints
from netage.centrality.graph import RankedGraph
from netage.centrality.orbits import graphlets as orbit
from netage.centrality.orbits.links import Links
from netage.jit import kernel


@kernel
def tally_poles(graph: RankedGraph, links: Links, tally: Ints) -> None:
    """For each pole u, go through all poles x below it that share a neighbour with it."""
    start, inner, head, reverse = graph.start, graph.inner, graph.head, graph.reverse
    link_start, linked = links
    theta_waist, theta_pole = tally[orbit.THETA_WAIST], tally[orbit.THETA_POLE]
    braced_waist, braced_pole = tally[orbit.BRACED_THETA_WAIST], tally[orbit.BRACED_THETA_POLE]
    brace, rim, hub = tally[orbit.BRACED_THETA_BRACE], tally[orbit.WHEEL_RIM], tally[orbit.WHEEL_HUB]
    vertices = len(graph.degree)

    # Per pole x: the neighbours it shares with u, and the arcs among those. Both count up from a base that
    # rises with u, above anything left by earlier poles, so they need no clearing.
    shared, braces = np.zeros(vertices, np.int64), np.zeros(vertices, np.int64)
    # Per arc a→x: the neighbours shared by u, a and x.
    shared_by_three = np.zeros(len(head), np.int32)

    for u in range(vertices):
        if start[u + 1] - inner[u] < 2:
            continue
        base = u << 40
        for u_a in range(inner[u], start[u + 1]):
            for a_x in range(inner[head[u_a]], reverse[u_a]):
                x = head[a_x]
                shared[x] = max(shared[x], base) + 1

        for u_a in range(inner[u], start[u + 1]):
            a, a_u = head[u_a], reverse[u_a]
            if link_start[a_u] == link_start[a_u + 1]:
                continue
            # The diamonds with tips u and x, and spine a–b. The sorted list of a→b holds a→u, which ends the loop.
            lowest = a_u
            for entry in range(link_start[a_u], link_start[a_u + 1]):
                onward = link_start[linked[entry]]
                a_x = linked[onward]
                lowest = min(lowest, a_x)
                while a_x != a_u:
                    shared_by_three[a_x] += 1
                    onward = np.uint32(onward + 1)
                    a_x = linked[onward]
            wheels_at_a = braces_at_a = 0
            for a_x in range(lowest, a_u):
                x, count = head[a_x], shared_by_three[a_x]
                shared_by_three[a_x] = 0
                wheels = count * (count - 1)
                rim[x] += wheels
                wheels_at_a += wheels
                braces[x] = max(braces[x], base) + count
                braces_at_a += count * (shared[x] - base)
            rim[u] += wheels_at_a
            hub[a] += wheels_at_a
            brace[a] += braces_at_a

        for u_a in range(inner[u], start[u + 1]):
            a = head[u_a]
            thetas_at_a = braced_at_a = 0
            for a_x in range(inner[a], reverse[u_a]):
                x = head[a_x]
                others = shared[x] - base - 1
                thetas, braced = others * (others - 1), max(braces[x] - base, 0)
                theta_pole[x] += thetas
                braced_pole[x] += braced
                thetas_at_a += thetas
                braced_at_a += braced
            theta_waist[a] += thetas_at_a
            theta_pole[u] += thetas_at_a
            braced_waist[a] += braced_at_a
            braced_pole[u] += braced_at_a
