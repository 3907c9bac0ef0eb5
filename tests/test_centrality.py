import math

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netage
from netage.centrality import sweep_centralities
from tests import oracles

seeds = st.integers(0, 10**6)

SHAPES = {
    "one edge": nx.path_graph(2),
    "path": nx.path_graph(40),
    "cycle": nx.cycle_graph(41),
    "star": nx.star_graph(30),
    "tree": nx.random_labeled_tree(80, seed=1),
    "clique": nx.complete_graph(70),
    "bipartite": nx.complete_bipartite_graph(5, 9),
    "lollipop": nx.lollipop_graph(5, 20),
    "barbell": nx.barbell_graph(4, 9),
    "wheel": nx.wheel_graph(140),
    "petersen": nx.petersen_graph(),
    "no edges": nx.empty_graph(4),
    "fragments": nx.gnm_random_graph(300, 190, seed=2),
    "several cores": nx.disjoint_union_all([nx.gnm_random_graph(30, 40, seed=seed) for seed in range(5)]),
    "dense": nx.gnp_random_graph(150, 0.5, seed=3),
}


@pytest.fixture(scope="module")
def orbit_numbers():
    return oracles.orbit_numbers()


def assert_close(found, wanted):
    pd.testing.assert_frame_equal(found, wanted, check_dtype=False, check_names=False, rtol=1e-12, atol=1e-12)


def test_a_paw_and_a_lone_gene_by_hand():
    graph = nx.Graph(["ab", "ac", "bc", "ad"])
    graph.add_node("e")
    table = netage.centralities(graph).drop(columns="graphlet_degree")
    assert table.loc["a"].tolist() == pytest.approx([3, 1 / 3, 2, 3 / 4, 3 / 4])
    assert table.loc["d"].tolist() == pytest.approx([1, 0, 1, 3 / 4 * 3 / 5, 3 / 4 / 2])
    assert table.loc["e"].tolist() == [0] * 5


@pytest.mark.parametrize("name", SHAPES)
def test_centralities_equal_networkx(name):
    assert_close(netage.centralities(SHAPES[name]), oracles.centralities(SHAPES[name]))


@given(st.integers(2, 60), st.floats(0.3, 3), seeds)
def test_centralities_of_random_graphs_equal_networkx(genes, density, seed):
    graph = nx.gnm_random_graph(genes, int(density * genes), seed=seed)
    assert_close(netage.centralities(graph), oracles.centralities(graph))


@pytest.mark.parametrize("edges", [1800, 2400, 9000])
def test_graphs_of_several_batches_of_sources_equal_igraph(edges):
    graph = igraph.Graph.from_networkx(nx.gnm_random_graph(3000, edges, seed=edges))
    components = graph.components()
    reach = (np.array(components.sizes())[components.membership] - 1) / 2999
    table = netage.centralities(graph)
    np.testing.assert_allclose(table["closeness"], reach * np.nan_to_num(graph.closeness()), rtol=1e-12)
    np.testing.assert_allclose(table["eccentricity"], reach / np.maximum(graph.eccentricity(), 1), rtol=1e-12)
    np.testing.assert_allclose(table["clustering"], graph.transitivity_local_undirected(mode="zero"))
    assert table["coreness"].tolist() == graph.coreness()


@given(st.integers(5, 9), st.floats(0.2, 0.95), seeds)
def test_orbits_equal_brute_force(orbit_numbers, genes, density, seed):
    graph = nx.gnp_random_graph(genes, density, seed=seed)
    np.testing.assert_array_equal(netage.orbit_counts(graph), oracles.brute_force_orbits(graph, orbit_numbers))


@pytest.mark.parametrize(
    "graph",
    [SHAPES["dense"], SHAPES["clique"], SHAPES["wheel"], nx.powerlaw_cluster_graph(1500, 6, 0.7, seed=4)],
    ids=["dense", "clique", "wheel", "heavy-tailed"],
)
def test_orbits_equal_evoke(graph):
    counts = netage.orbit_counts(graph)
    assert set(counts.dtypes) == {np.dtype(np.int64)}
    np.testing.assert_array_equal(counts, oracles.evoke_orbits(graph))


def test_counts_are_exact_up_to_the_largest_degree_and_refused_beyond():
    counts = netage.orbit_counts(nx.star_graph(55_000))
    assert counts.loc[0, 23] == math.comb(55_000, 4)
    assert counts.loc[1, 22] == math.comb(54_999, 3)
    with pytest.raises(netage.InputError, match="55,001 interactions"):
        netage.orbit_counts(nx.star_graph(55_001))


@given(seeds)
def test_relabelling_genes_relabels_the_result(seed):
    graph = nx.powerlaw_cluster_graph(60, 2, 0.5, seed=seed)
    label = dict(enumerate(np.random.default_rng(seed).permutation(60).tolist()))
    for measure in (netage.centralities, netage.orbit_counts):
        assert_close(measure(nx.relabel_nodes(graph, label)), measure(graph).rename(index=label).sort_index())


@given(st.integers(1, 12), seeds)
def test_a_sweep_equals_its_snapshots_one_by_one(thresholds, seed):
    pairs = np.array(nx.powerlaw_cluster_graph(30, 2, 0.6, seed=seed).edges, np.uint32)
    entry = np.random.default_rng(seed).choice([0, 2, 3, 5, 6, 9, 12], len(pairs))
    entry[entry > thresholds] = 0
    values = sweep_centralities(pairs, entry, 30, thresholds, netage.CENTRALITIES)
    for threshold, found in enumerate(values, 1):
        snapshot = nx.empty_graph(30)
        snapshot.add_edges_from(pairs[(entry > 0) & (entry <= threshold)].tolist())
        np.testing.assert_allclose(found.T, oracles.centralities(snapshot), rtol=1e-12)


def test_what_is_not_asked_for_is_not_computed(monkeypatch):
    for work in ("find_triangles", "count_orbits", "closeness_and_eccentricity"):
        monkeypatch.delattr(f"netage.centrality.{work}")
    table = netage.centralities(nx.star_graph(3), centralities=["coreness", "degree"])
    assert table.to_dict("list") == {"degree": [3, 1, 1, 1], "coreness": [1, 1, 1, 1]}


def test_an_unknown_centrality_is_named():
    with pytest.raises(netage.InputError, match="Unknown centrality 'pagerank'"):
        netage.centralities(nx.star_graph(3), centralities="pagerank")


def test_a_graph_with_no_nodes_gives_empty_tables():
    assert netage.centralities(nx.Graph()).shape == (0, 6)
    assert netage.orbit_counts(nx.Graph()).shape == (0, 73)
