"""How often each vertex touches each of the 73 orbits of the graphlets of two to five vertices.

Counting induced graphlets directly is slow. For each orbit the kernels take a *tally* instead: the number of
ways to lay that figure around the vertex, not caring whether further edges join its vertices, whether two of
them coincide, or how many times symmetry repeats it. Tallies have short formulas. Each still counts connected
figures of at most five vertices, so it is a fixed sum of multiples of the true counts. The multiples are
found by tallying the graphlets themselves, whose true counts are known, and the true counts of any graph
then follow by substitution.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.centrality.graph import RankedGraph, rank_graph
from netage.centrality.orbits import graphlets
from netage.centrality.orbits.cliques import tally_cliques
from netage.centrality.orbits.cycles import tally_cycles
from netage.centrality.orbits.hinges import tally_across_edges, tally_across_triangles, tally_across_vertices
from netage.centrality.orbits.links import build_links
from netage.centrality.orbits.poles import tally_poles
from netage.centrality.triangles import Triangles, find_triangles
from netage.errors import InputError
from netage.jit import kernel, lowest_bit

MAX_DEGREE = 55_000  # no tally exceeds degree⁴, which then fits 63 bits
MAX_TRIANGLES = 700_000_000  # links hold six entries for each, numbered in 32 bits

# How many orbits each orbit affects, as published by Milenković and Pržulj (2008).
_AFFECTED = np.array(
    [int(digit) for digit in "1222343343444434654566444574667466656775767655687668695646678668767785664"]
)
_BY_WEIGHT = np.argsort(_AFFECTED, kind="stable")
_WEIGHTS = 1 - np.log(_AFFECTED) / np.log(graphlets.COUNT)
_TILE = 64  # vertices whose 73 counts fit the fastest cache


class Conversion(NamedTuple):
    """``tally[i] = Σ_j multiples[i, j]·count[j]``, and an order in which each row has one new unknown."""

    multiples: Ints
    order: Ints
    # To divide exactly by multiples[i, i], shift out its twos and multiply by this inverse, modulo 2⁶⁴, of the rest.
    odd_inverse: Ints


def check_countable(degree: Ints) -> None:
    """Refuse a graph whose counts could overflow."""
    if len(degree) and degree.max() > MAX_DEGREE:
        raise InputError(
            f"A gene has {degree.max():,} interactions, and graphlet counts are exact up to {MAX_DEGREE:,}. "
            "Remove that gene, or leave out the centrality graphlet_degree."
        )


def count_orbits(graph: RankedGraph, triangles: Triangles) -> Ints:
    """The induced counts, orbits × vertices."""
    check_countable(graph.degree[-1:])
    if len(triangles.sides) > MAX_TRIANGLES:
        raise InputError(
            f"The network has over {MAX_TRIANGLES:,} triangles. Keep its more confident interactions, "
            "or leave out the centrality graphlet_degree."
        )
    counts = _tally(graph, triangles)
    _substitute(counts, *_conversion())
    return counts


def _tally(graph: RankedGraph, triangles: Triangles) -> Ints:
    tally = np.zeros((graphlets.COUNT, len(graph.degree)), np.int64)
    links = build_links(graph, triangles)
    squares_on = tally_cycles(graph, triangles.on_arc, tally)
    cliques_on = tally_cliques(graph, triangles, links, tally)
    tally_poles(graph, links, tally)
    tally_across_triangles(graph, triangles, squares_on, cliques_on, tally)
    tally_across_edges(graph, triangles, squares_on, cliques_on, tally)
    tally_across_vertices(graph, tally)
    return tally


@cache
def _conversion() -> Conversion:
    orbits = graphlets.ORBITS
    edges = [(5 * number + u, 5 * number + v) for number, orbit in enumerate(orbits) for u, v in orbit.edges]
    graph = rank_graph(np.array(edges, np.uint32), 5 * len(orbits))
    vertex = {int(gene): v for v, gene in enumerate(graph.gene)}
    roots = [vertex[5 * number + orbit.root] for number, orbit in enumerate(orbits)]
    tallies = _tally(graph, find_triangles(graph))[:, roots]
    multiples = np.rint(np.linalg.solve(graphlets.orbits_within_orbits().T, tallies.T).T).astype(np.int64, "C")
    # Besides its own figure, a tally meets only smaller ones and denser ones, which come later in the list.
    order = sorted(range(len(orbits)), key=lambda number: (orbits[number].size, -number))
    odd_inverse = [pow(own // (own & -own), -1, 2**64) for own in multiples.diagonal().tolist()]
    return Conversion(multiples, np.array(order), np.array(odd_inverse, np.uint64).view(np.int64))


@kernel
def _substitute(counts: Ints, multiples: Ints, order: Ints, odd_inverse: Ints) -> None:
    """Turn tallies into counts, in place."""
    explained = np.empty((len(order), _TILE), np.int64)  # the part of each tally owed to counts already known
    known = np.zeros(_TILE, np.int64)
    for first in range(0, counts.shape[1], _TILE):
        explained[:] = 0
        for step, orbit in enumerate(order):
            twos, present = lowest_bit(multiples[orbit, orbit]), 0
            for v in range(min(_TILE, counts.shape[1] - first)):
                vertex = np.uint64(first + v)
                rest = counts[orbit, vertex] - explained[orbit, v]
                known[v] = counts[orbit, vertex] = (rest >> twos) * odd_inverse[orbit]
                present |= known[v]
            for later in range(step + 1, len(order) if present else 0):
                multiple = np.uint32(multiples[order[later], orbit])
                if multiple:
                    row = order[later]
                    for v in range(_TILE):
                        explained[row, v] += multiple * known[v]


@kernel
def graphlet_degree(counts: Ints) -> Floats:
    """``Σ_i (1 − ln o_i / ln 73)·ln(1 + c_i)``, with one logarithm for several orbits of equal weight."""
    total, product = np.zeros(counts.shape[1]), np.ones(counts.shape[1])
    factors = 0
    for step, orbit in enumerate(_BY_WEIGHT):
        for v in range(len(total)):
            product[v] *= 1.0 + counts[orbit, v]
        factors += 1
        last = step + 1 == len(_BY_WEIGHT) or _AFFECTED[_BY_WEIGHT[step + 1]] != _AFFECTED[orbit]
        if last or factors == 16:  # sixteen 63-bit factors stay finite
            for v in range(len(total)):
                total[v] += _WEIGHTS[orbit] * np.log(product[v])
                product[v] = 1.0
            factors = 0
    return total
