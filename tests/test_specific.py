"""Telling a gene's own trend from drift, and from the trend of its expression."""

import numpy as np
import pandas as pd
import pytest

import netage
from netage.trends import series_calls
from netage.trends.shuffles import plan_shuffles


def residual_calls(values, ages, permutations):
    """Genes × groups in; by least squares and the public trend test."""
    design = np.column_stack([np.ones(len(ages)), values.mean(axis=0)])
    design[:, 1] = design[:, 1].round(12) if np.ptp(design[:, 1]) > 1e-9 else 1
    residuals = values - (design @ np.linalg.lstsq(design, values.T)[0]).T
    residuals[np.ptp(residuals, axis=1) < 1e-9] = 0
    before, after = (netage.trend_test(rows, ages, permutations=permutations)["q"] for rows in (values, residuals))
    return ((before < 0.01) & (after < 0.01)).to_numpy()


def test_specific_equals_the_trend_test_of_the_residuals(planted):
    _, result = planted
    study = result.study
    for method, subnetwork in result.reported:
        values = {name: result.centrality(name, method, subnetwork).to_numpy() for name in netage.CENTRALITIES}
        wanted = pd.DataFrame({name: residual_calls(v, study.ages, 20_000) for name, v in values.items()}, study.genes)
        trends, predictions = (result.rows(table, method, subnetwork) for table in ("trends", "predictions"))
        assert (
            trends["specific"].tolist()
            == wanted.stack()[zip(trends["gene"], trends["centrality"], strict=True)].tolist()
        )
        assert predictions["specific"].tolist() == wanted.any(axis=1)[predictions["gene"]].tolist()
        named = predictions[predictions["specific_centrality"] != ""]
        assert len(named) == predictions["specific"].sum()
        assert all(wanted.loc[row.gene, row.specific_centrality] for row in named.itertuples())
        assert predictions["specific"].is_monotonic_decreasing
        if subnetwork != "pooled":
            threshold = result.network(method, subnetwork).threshold
            row = result.sweep.set_index(["method", "threshold"]).loc[method, threshold]
            assert (
                row["predicted_specific"] == predictions["specific"].sum() == row["predicted"] - row["predicted_drift"]
            )
    assert set(result.predictions["specific"]) == {True, False}


@pytest.mark.parametrize("seed", range(5))
def test_a_trend_of_its_own_stands_out_from_drift(seed):
    random, ages = np.random.default_rng(seed), np.arange(64.0)
    drift = ages / 20 + random.normal(size=64)
    values = np.outer(drift, random.uniform(0.5, 2, 500)) + random.normal(0, 0.2, (64, 500))
    shuffles = plan_shuffles(ages, 200_000, 0)
    pure = series_calls(values, shuffles, 0.01)
    assert (pure.predicted.sum(), pure.specific.sum()) == (500, 0)
    values[:, :5] += ages[:, None] / 4
    assert np.flatnonzero(series_calls(values, shuffles, 0.01).specific).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(3))
def test_snapshots_that_grow_with_age_give_no_specific_calls(seed):
    simulation = netage.simulate(effect=0, seed=seed)
    samples = simulation.expression.samples
    expression = netage.read_expression(simulation.expression.values + samples["age"] / 50, samples)
    result = netage.analyze(netage.Study(simulation.network, expression), methods="induced", permutations=100_000)
    assert len(result.predictions) > 150
    assert not result.predictions["specific"].any()
    assert "(0 specific" in result.summary()


def test_the_trend_of_expression_alone_is_marked(planted):
    simulation, result = planted
    wanted = netage.trend_test(result.study.means.dropna(), result.study.ages, permutations=20_000)
    own = result.expression_trends.set_index("gene")
    np.testing.assert_allclose(own["expression_r"], wanted["r"])
    assert own["expression_trend"].tolist() == (wanted["q"] < 0.01).tolist()
    assert simulation.planted <= set(own.index[own["expression_trend"]])
    predictions = result.predictions
    assert predictions["expression_trend"].tolist() == predictions["gene"].isin(wanted.query("q < 0.01").index).tolist()
    assert predictions["expression_r"].isna().tolist() == (~predictions["measured"]).tolist()


def test_a_negative_control_is_scored_and_never_picks(planted):
    simulation, result = planted
    options = {"methods": "netwalk-star", "thresholds": 10, "permutations": 20_000}
    alone = netage.analyze(result.study, negative_control={"known": simulation.truth}, **options)
    assert list(alone.reported) == [("netwalk-star", "pooled")]
    assert alone.overlaps[["negative_control", "picked", "verdict"]].to_numpy().tolist() == [[True, False, "overlap"]]
    assert "known (negative control)" in alone.summary()
    with pytest.raises(netage.InputError, match="both a ground-truth set and a negative control"):
        netage.analyze(result.study, truth=result.truth, negative_control={"known": simulation.truth})
