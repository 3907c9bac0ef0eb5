import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netage
from netage.seeds import generator
from netage.trends.shuffles import draw, plan_shuffles
from netage.validation import MatchedLaw, Picker
from netage.validation.held_out import held_out
from netage.validation.shuffled import shuffled_p
from netage.validation.tails import tail_table, upper_tail
from tests.oracles import matched_draw, matched_law, strata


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


@given(st.lists(st.tuples(st.integers(0, 900), st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=6))
def test_tails_equal_the_convolution_of_scipys_laws(shapes):
    sizes, known, drawn = np.array([(size, int(a * size), int(b * size)) for size, a, b in shapes]).T
    law = np.ones(1)
    for size, marked, taken in zip(sizes, known, drawn, strict=True):
        law = np.convolve(law, stats.hypergeom.pmf(np.arange(marked + 1), size, marked, taken) if size else [1])
    wanted = np.append(law[::-1].cumsum()[::-1], 0)
    np.testing.assert_allclose(upper_tail(sizes, known, drawn, np.arange(len(wanted))), wanted, rtol=1e-9, atol=1e-280)


def test_the_table_of_tails_equals_scipys():
    known = np.array([0, 2, 70, 4000, 9000])
    table, start = tail_table(9000, known, 600)
    for first, last, marked in zip(start, start[1:], known, strict=False):
        wanted = stats.hypergeom.sf(np.arange(last - first) - 1, 9000, marked, 600)
        np.testing.assert_allclose(table[first:last], wanted, rtol=1e-9, atol=1e-280)


def test_the_held_out_test_follows_its_definition(planted):
    _, result = planted
    study, called = result.study, result.called["netwalk-star"]
    nodes = result.sweeps["netwalk-star"].sizes()["nodes"].tolist()
    members = generator(0, "folds").permutation(sorted(result.truth["known"]))
    observed, law = 0, np.ones(1)
    for fold in (set(members[first::5]) for first in range(5)):
        rest, lists = set(members) - fold, [set(study.genes[row]) for row in called]
        p = [stats.hypergeom.sf(len(genes & rest) - 1, len(study.genes), len(rest), len(genes)) for genes in lists]
        q, _, pick = min(zip(stats.false_discovery_control(p), nodes, range(10), strict=True))
        if q <= 0.01:
            observed += len(lists[pick] & fold)
            law = np.convolve(law, matched_law(strata(study), lists[pick], fold))
    row = result.overlaps.query("method == 'netwalk-star' and picked").iloc[0]
    assert row["held_out_observed"] == observed > 5
    assert row["held_out_expected"] == pytest.approx(law @ np.arange(len(law)))
    assert row["held_out_law_p"] == row["held_out_p"] == pytest.approx(law[observed:].sum())
    assert row["verdict"] == "overlap"


def test_random_sets_pass_the_held_out_test_no_more_often_than_its_level():
    """Hubs are favoured on both sides, so nearly every set picks; the lists differ enough to reward picking."""
    study = netage.simulate(genes=2000).study()
    random, degree, stratum = np.random.default_rng(0), study.network.degree, strata(study)
    called = random.random((60, 2000)) < degree / (degree + 30)
    hubs = random.choice(study.genes, 120, replace=False, p=degree / degree.sum())
    circular, fair = [], []
    for seed in range(200):
        law = MatchedLaw(study, study.genes.isin(matched_draw(stratum, hubs, random)))
        picker = Picker(called, np.arange(60), law.truth)
        circular.append(law.overlap(called[picker.pick() - 1]).matched_p)
        fair.append(held_out([picker], law, seed).p)
    for level in (0.01, 0.05):
        assert np.mean(np.array(fair) <= level) <= level + 2 * np.sqrt(level / 200)
        assert np.mean(np.array(circular) <= level) > 5 * level


def test_a_set_that_is_nearly_the_pickers_is_held_out_too(study):
    truth = np.arange(150) < 8
    picker = Picker(np.array([np.arange(150) < 5, np.arange(150) > 100]), np.ones(2), truth)
    alike = MatchedLaw(study, np.arange(150) < 5)
    assert picker.pick() == 1
    assert held_out([picker], alike, 0).observed == 5
    # With two genes in common, hiding either leaves no pick.
    assert held_out([Picker(picker.called, np.ones(2), np.arange(150) < 2)], alike, 0).observed == 3
