import random
from collections import Counter
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netage
from netage.topology.models import MODELS, random_edges
from tests import oracles

graphs = st.builds(nx.gnm_random_graph, st.integers(2, 25), st.integers(1, 120), seed=st.integers(0, 99))


def without_isolates(network):
    return nx.Graph(network.edges.to_numpy().tolist())


@given(graphs)
def test_global_properties_equal_networkxs(graph):
    found = netage.global_properties(graph)
    graph = nx.Graph(graph.edges)
    lengths = [length for _, row in nx.all_pairs_shortest_path_length(graph) for length in row.values() if length]
    wanted = [len(graph), len(graph.edges), nx.density(graph), nx.average_clustering(graph), np.mean(lengths)]
    np.testing.assert_allclose(found, wanted)


@given(graphs, graphs)
def test_gdd_agreement_follows_its_definition(first, second):
    assert netage.gdd_agreement(first, second) == pytest.approx(oracles.gdd_agreement(first, second))


@given(graphs, st.sampled_from(list(MODELS)), st.integers(0, 9))
def test_every_model_gives_a_simple_graph_of_the_same_size(graph, model, seed):
    pairs = np.array(graph.edges)
    edges = random_edges(model, pairs, np.random.default_rng(seed))
    assert len(oracles.edge_set(edges.tolist())) == len(edges)
    assert (edges[:, 0] != edges[:, 1]).all()
    assert set(edges.ravel()) <= set(pairs.ravel())
    assert len(edges) == len(pairs) or model == "sticky"
    assert Counter(edges.ravel()) == Counter(pairs.ravel()) or model != "er_dd"


@pytest.mark.parametrize(
    ("model", "edges", "count"), [("er", [(0, 1), (2, 3)], 15), ("er_dd", nx.cycle_graph(6).edges, 70)]
)
def test_rewiring_reaches_every_graph_equally_often(model, edges, count):
    generator = np.random.default_rng(0)
    draws = (random_edges(model, np.array(edges), generator).tolist() for _ in range(5000))
    seen = Counter(frozenset(oracles.edge_set(draw)) for draw in draws)
    assert len(seen) == count
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_sticky_joins_each_pair_with_its_chance():
    graph, generator = nx.barabasi_albert_graph(30, 3, seed=0), np.random.default_rng(0)
    degree, seen = np.array([graph.degree[v] for v in range(30)]), np.zeros((30, 30))
    for _ in range(4000):
        seen[tuple(random_edges("sticky", np.array(graph.edges), generator).T)] += 1 / 4000
    wanted = np.minimum(1, np.outer(degree, degree) / degree.sum()) * (1 - np.eye(30))
    np.testing.assert_allclose(seen + seen.T, wanted, atol=0.03)


def closest_pairs(points, count):
    pairs = sorted(
        combinations(range(len(points)), 2), key=lambda pair: np.linalg.norm(np.subtract(*points[list(pair)]))
    )
    return nx.Graph(pairs[:count])


@pytest.mark.parametrize(
    ("model", "make"),
    [
        ("er", lambda seed: nx.gnm_random_graph(200, 594, seed=seed)),
        ("sf", lambda seed: nx.barabasi_albert_graph(200, 3, seed=seed, initial_graph=nx.complete_graph(4))),
        ("geo", lambda seed: closest_pairs(np.random.default_rng(seed).random((200, 3)), 594)),
    ],
)
def test_models_are_like_an_independent_generators(model, make):
    def figures(graph):
        degree = np.array([degree for _, degree in graph.degree if degree])
        return nx.transitivity(graph), degree.std(), degree.max()

    template = nx.barabasi_albert_graph(200, 3, seed=0, initial_graph=nx.complete_graph(4))
    own = [figures(without_isolates(netage.random_network(template, model, seed=seed))) for seed in range(40)]
    assert (stats.ttest_ind(own, [figures(make(seed)) for seed in range(15)]).pvalue > 0.002).all()


def test_swaps_mix_as_igraphs_do(study):
    def figures(graph):
        return graph.transitivity_undirected(), graph.assortativity_degree()

    def rewired():
        graph = igraph.Graph(study.network.pairs.tolist())
        graph.rewire(30 * graph.ecount())
        return graph

    random.seed(0)
    own = [igraph.Graph(netage.random_network(study.network, "er_dd", seed=seed).pairs.tolist()) for seed in range(100)]
    assert (stats.ttest_ind([*map(figures, own)], [figures(rewired()) for _ in range(100)]).pvalue > 0.002).all()


@pytest.mark.parametrize("model", ["geo", "sf"])
def test_a_models_instance_fits_that_model_best(model):
    graph = netage.random_network(nx.gnm_random_graph(1000, 5000, seed=0), model, seed=5)
    assert netage.global_properties(graph, instances=5)[["er", "geo", "sf"]].idxmax() == model


def test_a_results_topology_equals_the_snapshots_measured_alone(planted):
    _, result = planted
    found = netage.measure_topology(result, instances=1)
    assert found.snapshots.query("subnetwork == 'pooled'").groupby("method")["threshold"].first().tolist() == [1, 3, 3]
    snapshots = {name: list(result.network(*name.split("/"))) for name in ("induced/pooled", "netwalk/pooled")}
    rows = found.snapshots.query("method == 'netwalk' and subnetwork == 'pooled'")
    alone = pd.DataFrame([netage.global_properties(snapshot) for snapshot in snapshots["netwalk/pooled"]])
    np.testing.assert_allclose(rows[alone.columns], alone)
    assert rows["best_model"].tolist() == rows[list(MODELS)].idxmax(axis=1).tolist()

    def likeness(one, other):
        one, other = without_isolates(one), without_isolates(other)
        sets = [(set(one), set(other)), (oracles.edge_set(one.edges), oracles.edge_set(other.edges))]
        shares = [len(a & b) / size for a, b in sets for size in (len(a | b), min(len(a), len(b)))]
        return [*shares, oracles.gdd_agreement(*map(nx.convert_node_labels_to_integers, (one, other)))]

    across_ages = found.ages.query("method == 'netwalk' and subnetwork == 'pooled' and group == 2 and group_2 == 20")
    np.testing.assert_allclose(across_ages.iloc[0, -5:].tolist(), likeness(*snapshots["netwalk/pooled"][2:21:18]))
    across_methods = found.methods.query("first == 'induced/pooled' and second == 'netwalk/pooled' and group == 7")
    np.testing.assert_allclose(
        across_methods.iloc[0, -5:].tolist(), likeness(*(each[7] for each in snapshots.values()))
    )

    overview = found.overview.query("method == 'netwalk' and subnetwork == 'pooled'").set_index("measure")
    assert overview.loc["nodes", "r"] == pytest.approx(stats.pearsonr(alone["nodes"], result.study.ages)[0])
    again = netage.measure_topology(result, methods="netwalk", instances=1, jobs=1).snapshots
    pd.testing.assert_frame_equal(again.iloc[: len(rows)], rows.reset_index(drop=True))
    assert "threshold 7 stands in" in netage.measure_topology(result, threshold=7, instances=0).summary()
