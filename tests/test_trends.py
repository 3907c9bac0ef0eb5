import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netage
from netage.trends import trend_calls
from netage.trends.correction import benjamini_hochberg
from netage.trends.shuffles import draw, plan_shuffles
from netage.trends.stopping import RISK, final_count_range


def mixed_series(rows, ages, seed):
    """Noise and trends of every strength; a third full of ties, and some twice."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, len(ages))) + np.outer(random.exponential(0.5, rows), stats.zscore(ages))
    values[::3] = values[::3] > 0.5
    values[::3, 0], values[::3, -1] = 0, 1
    values[1:100:5] = values[2:101:5]
    return values


def full_run(values, shuffles):
    """Every shuffle of every series, in double precision."""
    unit = stats.zscore(values, axis=1) / math.sqrt(values.shape[1])
    cut = np.abs(unit @ shuffles.ages)[:, None] - 1e-6
    blocks = (draw(shuffles, first, min(5000, shuffles.total - first)) for first in range(0, shuffles.total, 5000))
    extreme = sum((np.abs(unit @ block.T) >= cut).sum(axis=1) for block in blocks)
    p = extreme / shuffles.total if shuffles.exact else (extreme + 1) / (shuffles.total + 1)
    return p, stats.false_discovery_control(p)


@pytest.mark.parametrize("ages", [[20, 31, 45, 52, 70, 88], [20, 20, 50, 50, 50, 80, 90]])
def test_few_ages_equal_scipys_exact_test(ages):
    values = mixed_series(102, ages, 0)[:12]
    table = netage.trend_test(values, ages)
    for row, series in enumerate(values):
        exact = stats.permutation_test(
            (ages,),
            lambda shuffled, axis, series=series: np.abs(stats.pearsonr(shuffled, series, axis=axis)[0]).round(9),
            permutation_type="pairings",
            alternative="greater",
            n_resamples=np.inf,
        )
        assert table["r"][row] == pytest.approx(stats.pearsonr(series, ages)[0], abs=1e-12)
        assert table["p"][row] == pytest.approx(exact.pvalue, abs=1e-12)
    np.testing.assert_allclose(table["q"], stats.false_discovery_control(table["p"]))


def test_random_shuffles_agree_with_the_exact_test():
    ages = np.arange(10.0) ** 1.3
    values = mixed_series(102, ages, 1)[:10]
    exact = netage.trend_test(values, ages, permutations=math.factorial(10))["p"]
    sampled = netage.trend_test(values, ages)["p"]
    assert (abs(sampled - exact) < 4.5 * np.sqrt(exact / 1e6) + 2e-6).all()


@pytest.mark.parametrize("seed", range(3))
def test_stopping_early_changes_no_significant_series(seed):
    ages = np.random.default_rng(seed).uniform(20, 90, 24)
    values = mixed_series(4000, ages, seed)
    p, q = full_run(values, plan_shuffles(ages, 100_000, seed))
    table, significant = netage.trend_test(values, ages, permutations=100_000, seed=seed), q < 0.01
    assert 100 < significant.sum() < 3000
    assert (table["p"] != p).sum() > 1000
    np.testing.assert_array_equal(table["q"] < 0.01, significant)
    np.testing.assert_array_equal(table["p"][significant], p[significant])
    np.testing.assert_allclose(table["q"][significant], q[significant], rtol=1e-12)
    np.testing.assert_allclose(table["p"], p, rtol=0.5)


@pytest.mark.parametrize("ages", [np.linspace(20, 90, 20), np.repeat([20.0, 50, 80], 4)], ids=["random", "exact"])
def test_the_calls_of_a_sweep_are_those_of_the_full_run(ages):
    values = np.stack([mixed_series(1000, ages, seed) for seed in range(6)])
    shuffles = plan_shuffles(ages, 200_000, 5)
    wanted = np.array([full_run(family, shuffles)[1] < 0.01 for family in values]).reshape(3, 2, 1000).any(axis=1)
    assert wanted.sum() > 30
    np.testing.assert_array_equal(
        trend_calls(values.reshape(3, 2, 1000, -1).transpose(3, 0, 1, 2), shuffles, 0.01).any(axis=1), wanted
    )


@pytest.mark.parametrize("done", [96, 5000, 70_000, 99_000])
def test_final_counts_outside_the_range_are_less_likely_than_the_risk(done):
    counts = np.array([0, 1, 7, 50, 96])
    least, most = final_count_range(counts, done, 100_000)
    assert (stats.hypergeom.sf(counts - 1, 100_000, least - 1, done)[least > 0] < RISK).all()
    assert (stats.hypergeom.cdf(counts, 100_000, most + 1, done)[most < 100_000] < RISK).all()


def test_the_table_depends_on_the_seed_but_not_on_workers_or_row_order():
    ages = np.arange(30.0)
    values = pd.DataFrame(mixed_series(1500, ages, 2))
    table = netage.trend_test(values, ages, permutations=200_000, jobs=1)
    shuffled = netage.trend_test(values.sample(frac=1, random_state=0), ages, permutations=200_000, jobs=3)
    pd.testing.assert_frame_equal(shuffled.sort_index(), table, check_exact=True, check_index_type=False)
    assert not netage.trend_test(values, ages, permutations=200_000, seed=1).equals(table)


def test_a_shuffle_depends_only_on_the_seed_and_its_number():
    ages = np.arange(15.0)
    few, many = plan_shuffles(ages, 1000, 3), plan_shuffles(ages, 10**6, 3)
    np.testing.assert_array_equal(draw(few, 0, 1000)[700:], draw(many, 700, 300))


def test_random_shuffles_are_uniform():
    shuffles = plan_shuffles(np.arange(5.0), 100, 0)
    counts = np.unique(draw(shuffles, 0, 240_000), axis=0, return_counts=True)[1]
    assert len(counts) == 120
    assert stats.chisquare(counts).pvalue > 0.001


@given(st.lists(st.integers(0, 4), min_size=4, max_size=7).filter(lambda ages: len(set(ages)) > 1), st.integers(0, 99))
def test_enumeration_gives_each_distinct_ordering_once(ages, seed):
    shuffles = plan_shuffles(np.array(ages, float), 10**6, seed)
    assert sorted(map(tuple, draw(shuffles, 0, shuffles.total))) == sorted(set(permutations(shuffles.ages)))


def test_constant_rows_are_not_tested_and_extreme_scales_are():
    rising = np.arange(6.0)
    values = pd.DataFrame([0 * rising, 5 + 1e-10 * rising, 5 + 1e-8 * rising, 1e300 * rising], list("wxyz"))
    table = netage.trend_test(values, rising)
    assert table.loc[["w", "x"]].isna().all(axis=None)
    np.testing.assert_allclose(table.loc[["y", "z"]], [[1, 2 / 720, 2 / 720]] * 2)
    assert netage.trend_test(np.empty((0, 6)), rising).empty


def test_labelled_ages_are_matched_to_columns():
    values = pd.DataFrame([[1, 2, 3, 4]], columns=list("abcd"))
    assert netage.trend_test(values, pd.Series({"d": 40, "a": 10, "c": 30, "b": 20}))["r"][0] == pytest.approx(1)


@given(st.lists(st.sampled_from([0.0, 1e-9, 0.001, 0.02, 0.02001, 0.3, 1.0]), min_size=1, max_size=30))
def test_benjamini_hochberg_equals_scipy(p):
    np.testing.assert_allclose(benjamini_hochberg(np.array(p, float)), stats.false_discovery_control(p))


@pytest.mark.parametrize(
    ("values", "ages", "message"),
    [
        ([[1, 2, 3]], [1, 2, 3], "at least 4 snapshots"),
        ([[1, 2, 3, 4]], [5, 5, 5, 5], "more than one age"),
        ([[1, 2, 3, 4]], [1, 2, 3, 4, 5], "one age for each column"),
        ([[1, 2, np.nan, 4]], [1, 2, 3, 4], "finite"),
        ([[1, 2, "x", 4]], [1, 2, 3, 4], "must be numbers"),
    ],
)
def test_bad_series_are_refused(values, ages, message):
    with pytest.raises(netage.InputError, match=message):
        netage.trend_test(values, ages)
