import logging

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage.analysis import resources

QUICK = {"thresholds": 10, "permutations": 100_000}
TABLES = ("predictions", "trends", "sweep", "overlaps")


def test_the_tables_equal_the_stages_used_alone(study, result):
    sweep = netage.propagate(study, "netwalk-star", thresholds=8)
    values = np.array([[netage.centralities(snapshot) for snapshot in dynamic] for dynamic in sweep])

    def trends(groups_by_genes):
        tables = [netage.trend_test(series, study.ages, permutations=20_000) for series in groups_by_genes.T]
        return pd.concat([table.set_index(study.genes) for table in tables], keys=netage.CENTRALITIES).dropna()

    for threshold, at_threshold in enumerate(values, 1):
        called = sorted(set(trends(at_threshold).query("q < 0.01").index.get_level_values("gene")))
        assert sorted(result.genes("netwalk-star", f"threshold-{threshold}")) == called
        assert result.sweep.set_index(["method", "threshold"]).loc[("netwalk-star", threshold), "predicted"] == len(
            called
        )

    pooled = result.rows("trends", "netwalk-star", "pooled").set_index(["centrality", "gene"])[["r", "p", "q"]]
    pd.testing.assert_frame_equal(pooled, trends(values.mean(axis=0)), check_names=False)
    np.testing.assert_allclose(result.centrality("closeness", "netwalk-star"), values.mean(axis=0)[..., 4].T)


def test_each_prediction_is_its_genes_best_trend(study, result):
    keys = ["method", "subnetwork", "gene"]
    best = result.trends.query("q < 0.01").groupby(keys)["q"].min()
    predictions = result.predictions
    assert len(best) > 20
    assert predictions.set_index(keys)["q"].sort_index().equals(best)
    assert ((predictions["r"] > 0) == (predictions["direction"] == "up")).all()
    assert predictions["measured"].tolist() == study.measured[predictions["gene"]].tolist()
    assert predictions["degree"].tolist() == netage.centralities(study.network)["degree"][predictions["gene"]].tolist()


def test_degree_change_is_the_fitted_rise_over_the_span_of_ages(study, result):
    assert len(result.reported) > len(result.sweeps)
    for (method, subnetwork), rows in result.predictions.groupby(["method", "subnetwork"]):
        slopes = np.polyfit(study.ages, result.centrality("degree", method, subnetwork).loc[rows["gene"]].T, 1)[0]
        np.testing.assert_allclose(rows["degree_change"], slopes * np.ptp(study.ages), atol=1e-6)


def test_overlaps_equal_the_test_used_alone(study, result):
    table = result.overlaps
    assert len(table) == 2 * len(result.reported)
    for row in table.itertuples():
        alone = netage.overlap(result.genes(row.method, row.subnetwork), result.truth[row.truth], study)
        for column in ("observed", "expected", "p", "matched_expected", "matched_p", "precision", "recall", "f_score"):
            assert getattr(row, column) == getattr(alone, column)
    np.testing.assert_allclose(table["q"], stats.false_discovery_control(table["p"]))
    np.testing.assert_allclose(table["matched_q"], stats.false_discovery_control(table["matched_p"]))


def test_picks_are_reported_with_a_held_out_test(study, result):
    tests = [
        netage.overlap(result.genes("netwalk-star", f"threshold-{k}"), result.truth["known"], study)
        for k in range(1, 9)
    ]
    pick = stats.false_discovery_control([test.p for test in tests]).argmin() + 1
    table = result.overlaps.set_index(["method", "subnetwork", "truth"])
    assert table.loc[("netwalk-star", f"threshold-{pick}", "known"), "picked"]
    assert table.loc[("netwalk-star", "pooled", "first"), "verdict"] == "no evidence"
    assert (result.overlaps["held_out_p"].isna() == (result.overlaps["subnetwork"] == "pooled")).all()
    assert [name for method, name in result.reported if method == "induced"] == ["pooled"]


def test_a_verdict_of_overlap_needs_both_tests():
    simulation = netage.simulate()
    table = netage.analyze(simulation.study(), truth={"known": simulation.truth}, **QUICK).overlaps
    table = table[table["subnetwork"] == "pooled"]
    assert set(table["verdict"]) == {"overlap", "no evidence"}
    assert ((table["verdict"] == "overlap") == ((table["matched_q"] <= 0.01) & (table["shuffled_p"] <= 0.01))).all()


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_tables_are_the_same_on_any_number_of_workers(study, result, jobs):
    again = netage.analyze(study, truth=result.truth, thresholds=8, permutations=20_000, jobs=jobs)
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(again, table), getattr(result, table), check_exact=True)


@pytest.mark.parametrize("replicates", [1, [1] * 12 + [4] * 12], ids=["even", "four samples at old ages"])
def test_with_no_age_effect_next_to_nothing_is_predicted(replicates):
    counts = []
    for seed in range(20):
        study = netage.simulate(genes=200, effect=0, replicates=replicates, seed=seed).study()
        found = netage.analyze(study, methods=["induced", "netwalk-star", "hotnet2"], thresholds=5, permutations=50_000)
        counts += [len(found.genes(method)) for method in found.sweeps]
    assert np.median(counts) == 0
    assert np.mean(counts) < 1


@pytest.mark.parametrize("design", [{}, {"ages": [20, 35, 50, 65, 80], "replicates": 6}], ids=["24 ages", "5 × 6"])
@pytest.mark.parametrize("seed", range(3))
def test_planted_genes_lead_the_list(design, seed):
    simulation = netage.simulate(seed=seed, **design)
    genes = netage.analyze(simulation.study(), methods="netwalk-star", **QUICK).genes("netwalk-star")
    assert len(simulation.planted.intersection(genes[:10])) >= 8
    assert len(simulation.planted.intersection(genes)) >= 16


def test_values_missing_at_young_ages_do_not_pass_for_a_trend():
    simulation = netage.simulate(genes=100, effect=0)
    values = simulation.expression.values.copy()
    values.iloc[::2, :10] = np.nan
    study = netage.Study(simulation.network, netage.read_expression(values, simulation.expression.samples))
    assert len(netage.analyze(study, methods="netwalk-star", **QUICK).genes("netwalk-star")) <= 2


def test_snapshots_with_no_edges_and_no_predictions_are_an_ordinary_result(tmp_path):
    values = pd.DataFrame([[9.0] * 5, [1.0] * 5, [9.0] * 5], list("ABC"), list("vwxyz"))
    study = netage.Study(
        [("A", "B"), ("B", "C")], netage.read_expression(values, dict(zip("vwxyz", range(5), strict=True)))
    )
    netage.analyze(study, truth={"known": ["A"]}, out=tmp_path)
    empty = netage.load_result(tmp_path)
    assert empty.sweep.loc[0, ["method", "edges"]].tolist() == ["induced", 0]
    assert empty.predictions.empty
    assert "direction" in empty.predictions
    assert (empty.overlaps[["p", "matched_p", "shuffled_p"]] == 1).all(axis=None)
    assert "induced: none" in empty.summary()
    assert "no q under 0.01 is attainable" in empty.summary()


@pytest.mark.parametrize(
    ("design", "grouping", "permutations", "note"),
    [
        ({"replicates": [1] * 12 + [4] * 12}, "age", 10_000, "Snapshots rest on 1 to 4 samples"),
        ({"ages": range(6), "replicates": 3}, "age", 10_000, "only 720 orderings.*Try the balanced grouping"),
        ({}, "balanced", 99, "only 99 permutations, so no q under 0.01 is attainable"),
    ],
)
def test_the_summary_warns_of_a_weak_design(design, grouping, permutations, note):
    study = netage.simulate(genes=60, **design).study(grouping=grouping)
    found = netage.analyze(study, methods="induced", permutations=permutations)
    assert pd.Series([found.summary()]).str.contains(note).all()


def test_a_subset_of_centralities_gives_the_same_trends_for_them(study, result):
    subset = netage.analyze(
        study, methods="netwalk", centralities=["closeness", "degree"], thresholds=8, permutations=20_000
    )
    wanted = result.rows("trends", "netwalk", "pooled").query("centrality in ['degree', 'closeness']")
    pd.testing.assert_frame_equal(subset.trends, wanted.reset_index(drop=True))


def test_the_library_logs_its_estimate_and_prints_nothing(study, capfd, caplog):
    with caplog.at_level(logging.INFO, "netage"):
        netage.analyze(study, methods="induced", permutations=10_000)
    assert "GB of memory" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_a_run_that_cannot_fit_is_refused_and_leaves_nothing(study, monkeypatch, tmp_path):
    monkeypatch.setattr(resources, "available_memory", lambda: 1e6)
    with pytest.raises(netage.InputError, match=r"GB of memory.*--thresholds"):
        netage.analyze(study, out=tmp_path / "new" / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["netwalk", "walk"]}, "Unknown method 'walk'"),
        ({"methods": []}, "No method"),
        ({"permutations": 0}, "permutations must be"),
        ({"seed": -1}, "seed must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"truth": ["SIM001"]}, "give each set a name"),
        ({"truth": {"mouse": ["Trp53"]}}, "'mouse': only 0 of its 1 genes"),
    ],
)
def test_bad_options_are_named(study, options, message):
    with pytest.raises(netage.InputError, match=message):
        netage.analyze(study, **options)
