from itertools import combinations
from urllib.parse import parse_qs, urlparse

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage.supplements.candidates import _search
from netage.supplements.differences import _contrast


@pytest.fixture(scope="module")
def lists(planted):
    return {"/".join(key): set(planted[1].genes(*key)) for key in planted[1].reported}


@pytest.fixture(scope="module")
def comparison(planted):
    return netage.compare_methods(planted[1])


def union(lists, word):
    return set().union(*(genes for name, genes in lists.items() if word in name and "induced" not in name))


def test_pairs_of_lists_are_tested_as_in_table_1(planted, lists, comparison):
    pairs = comparison.pairs.set_index(["first", "second"])
    for (first, one), (second, other) in combinations(lists.items(), 2):
        row, shared = pairs.loc[first, second], len(one & other)
        assert row["observed"] == shared
        assert (row["of_union"], row["of_smaller"]) == (shared / len(one | other), shared / min(len(one), len(other)))
        assert row["p"] == pytest.approx(stats.hypergeom.sf(shared - 1, 300, len(one), len(other)))
    assert ("induced/pooled", "union/pooled") in pairs.index
    assert ("netwalk/pooled", "union/pooled") not in pairs.index
    np.testing.assert_allclose(pairs["q"], stats.false_discovery_control(pairs["p"]))


def test_the_unions_are_scored_beside_the_results_own_rows(planted, lists, comparison):
    _, result = planted
    pd.testing.assert_frame_equal(comparison.truth.loc[result.overlaps.index, result.overlaps.columns], result.overlaps)
    rows = comparison.truth.query("method == 'union' and truth == 'known'").set_index("subnetwork")
    for name, word in (("pooled", "pooled"), ("picks", "threshold")):
        alone = netage.overlap(union(lists, word), result.truth["known"], result.study)
        assert rows.loc[name, ["observed", "p", "matched_p"]].tolist() == [alone.observed, alone.p, alone.matched_p]
    assert rows["held_out_p"].isna().to_dict() == {"pooled": True, "picks": False}
    assert (rows[["matched_q", "shuffled_p"]] <= 0.01).all(axis=None)
    assert (rows["verdict"] == "no evidence").tolist() == (rows["held_out_q"] > 0.01).tolist()


def test_genes_are_counted_by_the_lists_that_hold_them(planted, lists, comparison):
    counts = pd.Series([gene for genes in lists.values() for gene in genes]).value_counts()
    assert comparison.genes.set_index("gene")["sets"].to_dict() == counts.to_dict()
    known, sets = set().union(*planted[1].truth.values()), comparison.sets.set_index("gene_set")
    for name, genes in lists.items():
        unique = {gene for gene in genes if counts[gene] == 1}
        assert sets.loc[name, ["predicted", "unique", "unique_known"]].tolist() == [
            *map(len, (genes, unique, unique & known))
        ]


def test_methods_meet_their_baselines_at_equal_size(planted, comparison):
    _, result = planted
    known, own = result.truth["known"], result.expression_trends
    rivals = {
        "induced": result.genes("induced"),
        "expression": own["gene"][own["expression_r"].abs().sort_values(ascending=False).index].tolist(),
    }
    rows = comparison.differences.query("method == 'netwalk-star' and subnetwork == 'pooled' and truth == 'known'")
    genes = result.genes("netwalk-star")
    assert set(rows["size"]) == {len(genes), len(rivals["induced"]), own["expression_trend"].sum()}
    for baseline, of_baseline in rows.groupby("baseline"):
        row = of_baseline.iloc[0]
        first, second = (netage.overlap(each[: row["size"]], known, result.study) for each in (genes, rivals[baseline]))
        assert (row["observed"], row["baseline_observed"]) == (first.observed, second.observed)
        assert row["low"] < row["difference"] == first.observed - second.observed < row["high"]
        assert row["matched_difference"] == pytest.approx(
            row["difference"] - first.matched_expected + second.matched_expected
        )
    unjudged = comparison.differences[comparison.differences["matched_q"].isna()]
    assert set(unjudged.query("truth == 'known'")["verdict"]) == {"picked"}
    assert set(comparison.differences.query("truth == 'control'")["verdict"]) == {"negative control"}
    assert set(netage.compare_methods(result, size=7).differences["size"]) == {7}


@pytest.mark.parametrize(("size", "boost"), [(30, 1), (600, 1), (600, 3)])
def test_the_interval_of_a_difference_holds_the_true_one(size, boost):
    random, genes = np.random.default_rng(0), np.arange(5000)
    stratum = genes // 1000
    first, second = (np.isin(genes, random.choice(reach, size, replace=False)) for reach in (2000, 5000))
    chance = 0.1 / (1 + stratum) * np.where(first, boost, 1)
    found = np.array([_contrast(first, second, random.random(5000) < chance, stratum) for _ in range(1000)])
    assert 0.935 <= np.mean(np.abs(found[:, 0] - found[:, 0].mean()) <= 1.96 * found[:, 1]) <= 0.995
    assert (abs(found[:, 0].mean()) < 0.6) == (boost == 1)


def test_a_method_that_finds_what_expression_cannot_is_better(planted):
    simulation, result = planted
    neighbours = set(result.genes("netwalk-star")) - simulation.planted
    options = {"methods": "netwalk-star", "thresholds": 10, "permutations": 20_000}
    again = netage.analyze(result.study, truth={"neighbours": neighbours}, **options)
    comparison = netage.compare_methods(again)
    assert comparison.differences.query("subnetwork == 'pooled'")["verdict"].iloc[-1] == "better"
    assert ", better" in comparison.summary()
    assert "lacks the method induced" in comparison.summary()


def test_candidates_are_new_and_ranked(planted, lists):
    _, result = planted
    table = netage.novel_candidates(result).genes
    old = lists["induced/pooled"].union(*result.truth.values())
    assert set(table["gene"]) == union(lists, "/") - old
    for row in table.itertuples():
        holders = [name for name, genes in lists.items() if row.gene in genes]
        assert (row.called_by.split(";"), row.methods) == (holders, len({name.split("/")[0] for name in holders}))
        assert row.strict == all(row.gene in genes for name, genes in lists.items() if "threshold" in name)
    order = list(zip(table["measured"], table["methods"], table["specific"], strict=True))
    assert order == sorted(order, reverse=True)
    assert set(table["strict"]) == set(table["measured"]) == {True, False}
    assert parse_qs(urlparse(table["pubmed_alzheimers"][0]).query) == {
        "term": [f'"{table["gene"][0]}" AND Alzheimer\'s']
    }


def test_a_name_in_a_link_stays_a_phrase():
    assert parse_qs(urlparse(_search('A&b=1#" OR <x>', "aging")).query) == {"term": ['"A&b=1#  OR <x>" AND aging']}
