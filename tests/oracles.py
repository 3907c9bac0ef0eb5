"""Slow, literal versions of the definitions, which share no code with netage."""

import math
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from orbitsi.orbit import EVOKEOrbitCounter
from scipy import stats

AFFECTED = """1 2 2 2 3 4 3 3 4 3 4 4 4 4 3 4 6 5 4 5 6 6 4 4 4 5 7 4 6 6 7 4 6 6 6 5 6
7 7 5 7 6 7 6 5 5 6 8 7 6 6 8 6 9 5 6 4 6 6 7 8 6 6 8 7 6 7 7 8 5 6 6 4"""
WEIGHTS = np.array([1 - math.log(int(count)) / math.log(73) for count in AFFECTED.split()])


def as_networkx(network):
    graph = nx.Graph()
    graph.add_nodes_from(network.genes)
    graph.add_edges_from(network.edges.to_numpy())
    return graph


def edge_set(edges):
    return {frozenset(edge) for edge in edges}


def evoke_orbits(graph):
    return EVOKEOrbitCounter(graph, size=5).get_orbits(induced=True)


def _shape(graph, vertex):
    """Tells apart all rooted connected graphs of up to five vertices, as `orbit_numbers` checks."""
    profile = {v: (graph.degree[v], tuple(sorted(graph.degree[u] for u in graph[v]))) for v in graph}
    return tuple(sorted(profile.values())), profile[vertex]


def orbit_numbers():
    """Each rooted graph of networkx's atlas, numbered by the last orbit that EVOKE finds at its root."""
    numbers = {}
    for graph in nx.graph_atlas_g()[2:53]:
        if nx.is_connected(graph):
            for vertex, counts in enumerate(evoke_orbits(graph)):
                numbers[_shape(graph, vertex)] = np.flatnonzero(counts)[-1]
    assert sorted(numbers.values()) == list(range(73))
    return numbers


def brute_force_orbits(graph, numbers):
    counts = {vertex: np.zeros(73, int) for vertex in graph}
    for size in range(2, 6):
        for vertices in combinations(graph, size):
            part = nx.Graph(graph.subgraph(vertices))
            if nx.is_connected(part):
                for vertex in vertices:
                    counts[vertex][numbers[_shape(part, vertex)]] += 1
    return np.array([counts[vertex] for vertex in sorted(graph)])


def centralities(graph):
    eccentricity = dict.fromkeys(graph, 0.0)
    for component in nx.connected_components(graph):
        if len(component) > 1:
            for vertex, farthest in nx.eccentricity(nx.Graph(graph.subgraph(component))).items():
                eccentricity[vertex] = (len(component) - 1) / (len(graph) - 1) / farthest
    orbits = evoke_orbits(graph) if graph.number_of_edges() else np.zeros((len(graph), 73))
    columns = {
        "degree": dict(graph.degree),
        "clustering": nx.clustering(graph),
        "coreness": nx.core_number(graph),
        "graphlet_degree": dict(zip(sorted(graph), np.log1p(orbits) @ WEIGHTS, strict=True)),
        "closeness": nx.closeness_centrality(graph),
        "eccentricity": eccentricity,
    }
    return pd.DataFrame(columns).sort_index()


def netwalk_weights(graph, scores, restart=0.01):
    def flux(score):
        arcs = nx.DiGraph((u, v, {"weight": score[v]}) for u in graph for v in graph[u])
        visits = nx.pagerank(arcs, alpha=1 - restart, personalization=score, tol=1e-16, max_iter=20_000)
        return {(u, v): visits[u] * score[v] / sum(score[w] for w in graph[u]) for u, v in arcs.edges}

    biased, plain = flux(dict(scores)), flux(dict.fromkeys(graph, 1.0))
    gain = {arc: math.log2(biased[arc] / plain[arc]) for arc in biased}
    return {frozenset((u, v)): min(gain[u, v], gain[v, u]) for u, v in graph.edges}


def heat_matrix(graph, restart=0.4):
    adjacency = nx.to_numpy_array(graph, sorted(graph))
    return restart * np.linalg.inv(np.eye(len(graph)) - (1 - restart) * adjacency / adjacency.sum(axis=0))


def hotnet2_snapshots(graph, scores, thresholds, restart=0.4):
    genes, n = sorted(graph), len(graph)
    exchanged = heat_matrix(graph, restart) * scores[genes].to_numpy()
    np.fill_diagonal(exchanged, -1)
    ranked = np.sort(exchanged.ravel())[::-1]
    considered = min(n * (n - 1), max(math.ceil(0.001 * n * (n - 1)), 8 * n))
    for k in range(1, thresholds + 1):
        cut = ranked[math.ceil(k * considered / thresholds) - 1]
        arcs = nx.DiGraph(np.argwhere(exchanged >= cut * (1 - 1e-11)).tolist())
        hot = [genes[i] for part in nx.strongly_connected_components(arcs) if len(part) > 1 for i in part]
        yield edge_set(graph.subgraph(hot).edges)


def gdd_agreement(first, second):
    def normalised(counts):
        touching = pd.Series(counts[counts > 0]).value_counts()
        scaled = touching / touching.index
        return scaled / scaled.sum()

    pairs = zip(evoke_orbits(first).T, evoke_orbits(second).T, strict=True)
    differences = [normalised(one).sub(normalised(other), fill_value=0) for one, other in pairs]
    return np.mean([1 - np.linalg.norm(difference) / math.sqrt(2) for difference in differences])


def strata(study):
    degrees = zip(study.network.degree, study.measured, strict=True)
    return pd.Series([f"{math.floor(2 * math.log2(degree))} {measured}" for degree, measured in degrees], study.genes)


def matched_law(stratum, genes, truth):
    """The chance of each overlap from 0 up. `stratum` is a Series over the background's genes."""
    law = np.ones(1)
    for members in map(set, stratum.groupby(stratum).groups.values()):
        known, drawn = len(members & set(truth)), len(members & set(genes))
        law = np.convolve(law, stats.hypergeom.pmf(np.arange(known + 1), len(members), known, drawn))
    return law


def matched_draw(stratum, genes, random):
    """A random set with as many genes in each stratum."""
    return stratum.index[pd.Series(stratum.index.isin(genes)).groupby(stratum.to_numpy()).transform(random.permutation)]
