"""Real data, against the outputs of an independent implementation."""

import numpy as np
import pandas as pd
import pytest

import netage
from tests import oracles


@pytest.fixture(scope="module")
def expected(reference):
    return lambda name: pd.read_csv(next((reference / "expected").glob(f"{name}.*")), sep="\t", keep_default_na=False)


@pytest.fixture(scope="module")
def by_age(reference):
    cortex = reference / "data/expression/cortex"
    expression = netage.read_expression(cortex / "expression.tsv.gz", samples=cortex / "samples.tsv")
    return netage.Study(reference / "data/ppi/hprd.tsv", expression, grouping="age")


def assert_predicts(study, dynamic, trends):
    tables = [netage.centralities(snapshot) for snapshot in dynamic]
    found = pd.concat(
        {name: netage.trend_test(pd.concat([t[name] for t in tables], axis=1), study.ages) for name in tables[0]}
    )
    genes, wanted = set(found.query("q < 0.01").index.get_level_values("gene")), set(trends["gene"])
    assert len(genes & wanted) / len(genes | wanted) >= 0.85
    np.testing.assert_allclose(
        found["r"][pd.MultiIndex.from_frame(trends[["centrality", "gene"]])], trends["r"], atol=1e-3
    )


def test_scores_weights_and_centralities(by_age, expected):
    scores = expected("scores_star_age50").set_index("gene")
    assert by_age.genes.tolist() == scores.index.tolist()
    assert by_age.active[50].tolist() == scores["active"].tolist()
    np.testing.assert_allclose(by_age.scores()[50], scores["score"], rtol=0, atol=1e-6)

    weights = expected("netwalk_star_age50").set_index(["gene_a", "gene_b"])["weight"]
    np.testing.assert_allclose(netage.netwalk_weights(by_age)[50][weights.index], weights, rtol=0, atol=1e-6)

    table = netage.centralities(netage.propagate(by_age, "netwalk-star")[25].snapshot(50))
    wanted = expected("centralities_netwalk_star_age50_threshold25").set_index("gene")
    np.testing.assert_allclose(table, wanted.loc[table.index, table.columns], rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("method", "nodes", "edges"),
    [
        ("induced", 1377, 2363),
        ("netwalk", 4680, 9187),
        ("netwalk-star", 4683, 9188),
        ("hotnet2", 3476, 3165),
        ("hotnet2-star", 3476, 3167),
    ],
)
def test_sizes_and_predictions_by_age(by_age, expected, method, nodes, edges):
    sweep = netage.propagate(by_age, method)
    threshold, suffix = (1, "") if method == "induced" else (25, "_threshold25")
    assert sweep.sizes().loc[threshold].round().tolist() == [nodes, edges]
    assert_predicts(by_age, sweep[threshold], expected(f"trends_{method.replace('-', '_')}{suffix}"))


def test_balanced_groups_and_their_predictions(by_age, expected):
    study, groups = netage.Study(by_age.network, by_age.expression), expected("balanced_groups").groupby("group")
    assert study.groups == groups["sample"].agg(list).tolist()
    np.testing.assert_allclose(study.ages, groups["group_age"].first(), atol=1e-4)
    trends = expected("balanced_trends_netwalk_star_threshold25")
    assert_predicts(study, netage.propagate(study, "netwalk-star")[25], trends)


def test_orbits_of_hprd_equal_evoke(by_age):
    wanted = oracles.evoke_orbits(oracles.as_networkx(by_age.network))
    np.testing.assert_array_equal(netage.orbit_counts(by_age.network), wanted)


@pytest.mark.parametrize("layout", ["genage_human.csv", "genage_human_build19.csv"])
def test_hubs_overlap_genage_only_by_the_plain_test(reference, by_age, layout):
    genage = netage.read_genes(reference / "data/ground_truth" / layout)
    found = netage.overlap(by_age.genes[by_age.network.degree >= 25], genage, by_age)
    assert (found.size, found.truth_size, found.observed) == (553, 280, 117)
    assert (f"{found.p:.1e}", round(found.matched_expected, 1), round(found.matched_p, 2)) == ("3.3e-71", 116.1, 0.44)


@pytest.mark.parametrize(
    ("name", "genes", "edges"),
    [("huri.txt", 8152, 52036), ("biogrid_2015.tsv.gz", 18902, 178105), ("string_2024.tsv.gz", 13709, 155868)],
)
def test_other_networks_have_their_published_sizes(reference, name, genes, edges):
    network = netage.read_network(reference / "data/ppi" / name)
    assert (len(network.genes), len(network.edges)) == (genes, edges)
