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

    # Per pole x: the neighbours it shares with u, and the arcs among those.
    shared, braces = np.zeros(vertices, np.int32), np.zeros(vertices, np.int64)
    poles = np.empty(vertices + 1, np.uint32)
    # Per arc a→x: the neighbours shared by u, a and x.
    shared_by_three = np.zeros(len(head), np.int32)
    spokes = np.empty(vertices + 1, np.uint32)

    for u in range(vertices):
        if start[u + 1] - inner[u] < 2:
            continue
        pole_count = np.uint32(0)
        for u_a in range(inner[u], start[u + 1]):
            for a_x in range(inner[head[u_a]], reverse[u_a]):
                x = head[a_x]
                poles[pole_count] = x
                pole_count = np.uint32(pole_count + (shared[x] == 0))
                shared[x] += 1

        for u_a in range(inner[u], start[u + 1]):
            a_u = reverse[u_a]
            spoke_count = np.uint32(0)
            for entry in range(link_start[a_u], link_start[a_u + 1]):
                a_b = linked[entry]
                for onward in range(link_start[a_b], link_start[a_b + 1]):
                    a_x = linked[onward]
                    if a_x == a_u:
                        break
                    spokes[spoke_count] = a_x
                    spoke_count = np.uint32(spoke_count + (shared_by_three[a_x] == 0))
                    shared_by_three[a_x] += 1
            wheels_at_a = braces_at_a = 0
            for index in range(spoke_count):
                a_x = spokes[index]
                x, count = head[a_x], np.int64(shared_by_three[a_x])
                shared_by_three[a_x] = 0
                wheels = count * (count - 1)
                rim[x] += wheels
                wheels_at_a += wheels
                braces[x] += count
                braces_at_a += count * shared[x]
            rim[u] += wheels_at_a
            hub[head[u_a]] += wheels_at_a
            brace[head[u_a]] += braces_at_a

        for u_a in range(inner[u], start[u + 1]):
            a = head[u_a]
            thetas = braced = 0
            for a_x in range(inner[a], reverse[u_a]):
                x = head[a_x]
                thetas += (shared[x] - 1) * (shared[x] - 2)
                braced += braces[x]
            theta_waist[a] += thetas
            theta_pole[u] += thetas
            braced_waist[a] += braced
            braced_pole[u] += braced

        for index in range(pole_count):
            x = poles[index]
            count = np.int64(shared[x])
            theta_pole[x] += count * (count - 1) * (count - 2)
            braced_pole[x] += count * braces[x]
            shared[x] = braces[x] = 0
