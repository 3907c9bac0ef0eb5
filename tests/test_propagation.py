import math
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netage
from netage.propagation.heat import large_heat
from tests import oracles


def snapshot_edges(sweep, threshold, group):
    return oracles.edge_set(sweep[threshold].snapshot(group=group).edges.to_numpy())


def study_of(graph, values):
    graph = nx.relabel_nodes(graph, "G{:04}".format)
    table = pd.DataFrame(values, sorted(graph)[: len(values)], list("abcd"))
    return netage.Study(graph, netage.read_expression(table, {"a": 20, "b": 40, "c": 60, "d": 80}))


@pytest.mark.parametrize("method", netage.METHODS)
def test_every_method_keeps_the_contract(study, method):
    sweep = netage.propagate(study, method, thresholds=7)
    assert len(sweep) == (1 if method == "induced" else 7)
    assert sweep.entry.shape == (len(study.groups), len(study.network.pairs))
    assert sweep.entry.max() <= len(sweep)
    np.testing.assert_array_equal(netage.METHODS[method](study, thresholds=7), sweep.entry)
    np.testing.assert_array_equal(netage.propagate(study, method, thresholds=7, jobs=1).entry, sweep.entry)
    for smaller, larger in pairwise(range(1, len(sweep) + 1)):
        assert snapshot_edges(sweep, smaller, 3) <= snapshot_edges(sweep, larger, 3)
    for dynamic in sweep:
        sizes = [((snapshot.degree > 0).sum(), len(snapshot.edges)) for snapshot in dynamic]
        assert sweep.sizes().loc[dynamic.threshold].tolist() == pytest.approx(np.mean(sizes, axis=0))


def test_induced_keeps_the_edges_between_active_genes(study):
    active = study.active.iloc[:, 2]
    wanted = oracles.as_networkx(study.network).subgraph(active.index[active]).edges
    assert snapshot_edges(netage.propagate(study, "induced"), 1, 2) == oracles.edge_set(wanted)


@pytest.mark.parametrize(("star", "restart"), [(True, 0.01), (False, 0.01), (True, 0.3)])
def test_netwalk_equals_personalised_pagerank(study, star, restart):
    wanted = oracles.netwalk_weights(oracles.as_networkx(study.network), study.scores(star=star).iloc[:, 5], restart)
    weights = netage.netwalk_weights(study, star=star, restart=restart).iloc[:, 5]
    assert {frozenset(edge): weight for edge, weight in weights.items()} == pytest.approx(wanted, abs=1e-9)

    sweep = netage.propagate(study, "netwalk-star" if star else "netwalk", thresholds=9, restart=restart)
    ranked = sorted(wanted.values(), reverse=True)
    for k in range(1, 10):
        cut = ranked[math.ceil(k * len(ranked) / 9) - 1]
        assert snapshot_edges(sweep, k, 5) == {edge for edge, weight in wanted.items() if weight >= cut - 1e-10}


@pytest.mark.parametrize(("star", "restart", "thresholds"), [(True, 0.4, 16), (False, 0.4, 15), (True, 0.1, 1)])
def test_hotnet2_equals_a_dense_inverse(study, star, restart, thresholds):
    sweep = netage.propagate(study, "hotnet2-star" if star else "hotnet2", thresholds=thresholds, restart=restart)
    graph = oracles.as_networkx(study.network)
    for group in (0, 6, 13):
        wanted = oracles.hotnet2_snapshots(graph, study.scores(star=star).iloc[:, group], thresholds, restart)
        assert [snapshot_edges(sweep, k, group) for k in range(1, thresholds + 1)] == list(wanted)


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(2),
        nx.star_graph(30),
        nx.cycle_graph(60),
        nx.complete_graph(6),
        nx.barabasi_albert_graph(700, 1, 1),
    ],
    ids=["one edge", "star", "cycle", "clique", "tree"],
)
def test_hotnet2_is_exact_when_scores_swing_and_genes_are_twins(graph):
    study = study_of(graph, np.random.default_rng(0).choice([0.01, 1, 15], (len(graph), 4)))
    sweep = netage.propagate(study, "hotnet2-star", thresholds=10)
    wanted = oracles.hotnet2_snapshots(oracles.as_networkx(study.network), study.scores().iloc[:, 1], 10)
    assert [snapshot_edges(sweep, k, 1) for k in range(1, 11)] == list(wanted)


def test_heat_is_accurate_and_drops_only_what_is_below_the_cut():
    network = netage.simulate(genes=900).network
    dense = oracles.heat_matrix(oracles.as_networkx(network))
    np.fill_diagonal(dense, 0)
    heat = large_heat(network, 0.4, np.full(900, 0.5), np.ones(900), 5000)
    np.testing.assert_allclose(heat.value, dense[heat.receiver, heat.sender], rtol=0, atol=1e-13)
    cut = np.sort(dense.ravel())[-5000]
    dense[heat.receiver, heat.sender] = 0
    assert dense.max() < cut / 2
    assert len(heat.value) < 20_000


def test_equal_scores_tie_every_edge():
    study = study_of(nx.barabasi_albert_graph(50, 2, 1), np.full((50, 4), 7.3))
    assert (netage.propagate(study, "netwalk-star").entry == 1).all()


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(list(netage.METHODS)))
def test_names_and_the_order_of_rows_change_nothing(seed, method):
    simulation = netage.simulate(genes=80, ages=[20, 40, 60, 80], measured=0.4, attachments=2, seed=seed)
    names = dict(zip(simulation.network.genes, np.random.default_rng(seed).permutation(80).astype(str), strict=True))
    edges = simulation.network.edges.map(names.get).sample(frac=1, random_state=1)[["gene_b", "gene_a"]]
    values = simulation.expression.values.rename(index=names).sample(frac=1, random_state=2).iloc[:, ::-1]
    renamed = netage.Study(edges, netage.read_expression(values, simulation.expression.samples))
    original, other = (netage.propagate(study, method, thresholds=20) for study in (simulation.study(), renamed))
    for k in range(1, len(original) + 1):
        assert {frozenset(map(names.get, edge)) for edge in snapshot_edges(original, k, 2)} == snapshot_edges(
            other, k, 2
        )


def test_a_snapshot_is_that_of_the_nearest_group(study):
    dynamic = netage.propagate(study, "netwalk")[25]
    assert study.ages[6] == 50
    np.testing.assert_array_equal(dynamic.snapshot(51.9).pairs, dynamic.snapshot(group=6).pairs)
    assert dynamic.snapshot(50).genes.equals(study.genes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study: netage.propagate(study, "walk"), "Unknown method 'walk'"),
        (lambda study: netage.propagate(study, "netwalk", thresholds=0), "thresholds must be"),
        (lambda study: netage.propagate(study, "hotnet2", restart=1), "restart must"),
        (lambda study: netage.propagate(study, "induced", restart=0.5), "'induced'"),
        (lambda study: netage.propagate(study, "induced")[25], "from 1 to 1"),
        (lambda study: netage.propagate(study, "netwalk")[0], "from 1 to 100"),
        (lambda study: netage.propagate(study, "induced")[1].snapshot(), "either an age or a group"),
    ],
)
def test_bad_options_are_named(study, call, message):
    with pytest.raises(netage.InputError, match=message):
        call(study)
