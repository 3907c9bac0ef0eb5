import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage.trends.shuffles import draw, plan_shuffles
from netage.validation import MatchedLaw, Picker
from netage.validation.shuffled import shuffled_p


def strata(study):
    degrees = zip(study.network.degree, study.measured, strict=True)
    return pd.Series([f"{math.floor(2 * math.log2(degree))} {measured}" for degree, measured in degrees], study.genes)


def test_the_plain_test_equals_fishers(study):
    genes, truth = set(study.genes[:40]), set(study.genes[28:55])
    found = netage.overlap(genes | {"NOT_IN_THE_NETWORK"}, truth, study)
    assert (found.observed, found.expected) == (12, 40 * 27 / 150)
    assert found.p == pytest.approx(stats.fisher_exact([[12, 28], [15, 95]], alternative="greater").pvalue)
    assert (found.precision, found.recall) == (12 / 40, 12 / 27)
    assert found.f_score == pytest.approx(stats.hmean([12 / 40, 12 / 27]))


def test_the_matched_test_equals_drawing_within_strata(study):
    genes, truth = study.genes.isin(study.genes[:40]), study.genes.isin(study.genes[30:60])
    random, drawn = np.random.default_rng(0), np.zeros(40_000)
    for members in strata(study).reset_index(drop=True).groupby(lambda row: strata(study).iloc[row]).indices.values():
        drawn += random.permuted(np.tile(genes[members], (40_000, 1)), axis=1) @ truth[members].astype(int)
    found = netage.overlap(study.genes[genes], study.genes[truth], study)
    assert found.matched_expected == pytest.approx(drawn.mean(), abs=0.04)
    assert found.matched_p == pytest.approx((drawn >= 10).mean(), abs=0.01)
    assert MatchedLaw(study, truth).z_score(genes) == pytest.approx((10 - drawn.mean()) / drawn.std(), abs=0.03)


def test_hubs_pass_the_plain_test_and_fail_the_matched_one():
    study = netage.simulate(genes=3000).study()
    degree = study.network.degree
    well_studied = np.random.default_rng(0).choice(study.genes, 200, replace=False, p=degree / degree.sum())
    found = netage.overlap(study.genes[degree >= 15], well_studied, study)
    assert found.p < 1e-10
    assert found.matched_p > 0.05


def test_an_empty_set_overlaps_nothing(study):
    found = netage.overlap([], study.genes[:10], study)
    assert (found.observed, found.p, found.matched_p, found.precision, found.f_score) == (0, 1, 1, 0, 0)


def test_sets_of_other_identifiers_are_refused(study):
    for genes, truth in [(["ENSG1"], study.genes), (study.genes, ["ENSG1"])]:
        with pytest.raises(netage.InputError, match="only 0 of its 1 genes"):
            netage.overlap(genes, truth, study)


def test_the_shuffled_test_follows_its_definition(study):
    random = np.random.default_rng(3)
    values, truth = random.normal(size=(14, 2, 150)), random.random(150) < 0.2
    shuffles, law = plan_shuffles(study.ages, 5000, 7), MatchedLaw(study, truth)

    def score(ages):
        strength = np.abs(stats.pearsonr(values, ages[:, None, None], axis=0)[0]).max(axis=0)
        return law.z_score(stats.rankdata(-strength) <= 25)

    as_high = sum(score(ages) >= score(study.ages) - 1e-9 for ages in draw(shuffles, 0, 1000))
    assert shuffled_p([(values, 25)], shuffles, [law]) == [(as_high + 1) / 1001]


def test_the_pick_is_the_lowest_q_then_the_fewest_nodes():
    genes = np.arange(200)
    truth, called = genes < 20, np.array([genes > 150, genes < 15, genes < 15, genes < 80])
    assert Picker(called, np.array([1, 30, 20, 40]), truth).pick() == 3
    assert Picker(called[:1], np.array([1]), truth).pick() is None
