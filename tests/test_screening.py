"""Screening: exact inference against brute force, and accuracy where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import netage
from netage import cohort
from netage.cohort.learning import auc
from netage.cohort.screening.inference import posterior

PREDICTORS = [f"x{number}" for number in range(8)]


def fit(table, **options):
    return cohort.fit_screening(table, **{"outcome": "disease", "predictors": PREDICTORS, "folds": 0} | options)


@given(st.integers(0, 10**6))
def test_inference_equals_summing_the_joint_table(seed):
    random = np.random.default_rng(seed)
    sizes, order, target = random.integers(2, 4, 7), random.permutation(7), random.integers(7)
    families = sorted(
        ((*order[:place][random.random(place) < 0.4], node) for place, node in enumerate(order)),
        key=lambda family: family[-1],
    )
    tables = [random.dirichlet(np.ones(sizes[family[-1]]), sizes[list(family[:-1])]) for family in families]
    joint = np.zeros(sizes)
    for cell in np.ndindex(*sizes):
        joint[cell] = np.prod(
            [table[tuple(cell[node] for node in family)] for family, table in zip(families, tables, strict=True)]
        )
    codes = np.where(random.random((7, 12)) < random.random(12), -1, random.integers(sizes[:, None], size=(7, 12)))
    codes[target] = -1
    for found, row in zip(posterior(families, tables, codes, target), codes.T, strict=True):
        part = joint[tuple(slice(None) if code < 0 else slice(code, code + 1) for code in row)]
        assert found == pytest.approx(part.sum(axis=tuple(set(range(7)) - {target})) / part.sum())


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4))))
def test_auc_equals_scikit_learns(rows):
    outcome, scores = np.array([(0, 1), (1, 2), *rows], float).T
    assert auc(outcome, scores) == pytest.approx(roc_auc_score(outcome, scores))


def accuracy(design, people):
    tables = (cohort.simulate_screening(design, people=people, seed=seed) for seed in range(2))
    return pd.concat(fit(table, folds=3).tables["validation"] for table in tables).mean()


@pytest.mark.parametrize("null", ["independent", "unrelated"])
def test_there_is_no_accuracy_under_the_nulls(null):
    assert list(accuracy(null, 1000)[1:]) == pytest.approx([0.5] * 3, abs=0.04)


def test_it_beats_regression_on_interactions_and_ties_without_them():
    interacting, additive = accuracy("regular", 1000), accuracy("logistic", 3000)
    assert interacting["network"] > interacting["logistic"] + 0.03
    assert additive["network"] == pytest.approx(additive["logistic"], abs=0.01)


def test_with_one_predictor_it_is_the_smoothed_share_and_with_no_answer_the_prevalence():
    table = pd.DataFrame({"smoker": ["Yes"] * 40 + ["no"] * 60, "ill": [1] * 30 + [0] * 64 + [1] * 6})
    model = fit(table, outcome="ill", predictors="smoker", required=[("smoker", "ill")])
    smoothed = (np.array([30, 6]) + 4 * 36.5 / 101) / [44, 64]
    found = model.predict(pd.DataFrame({"smoker": ["yes", "NO", None]}))
    assert list(found) == pytest.approx([*smoothed, smoothed @ [0.4, 0.6]], abs=1e-4)
    with pytest.raises(netage.InputError, match="'smoker' is 'former' in row 1"):
        model.predict(pd.DataFrame({"smoker": ["former"]}))


def test_gaps_in_training_lose_no_row_and_bins_come_from_training_alone():
    random, table = np.random.default_rng(0), cohort.simulate_screening("wheel", people=2000)
    table["x0"] = table["disease"] + random.normal(size=2000)
    gaps = table.assign(**table[PREDICTORS].mask(random.random((2000, 8)) < 0.2))
    model = fit(gaps, forbidden=[("x1", "disease"), ("disease", "x1")])
    assert (model.rows, model.incomplete) == (2000, gaps.isna().any(axis=1).sum())
    assert model.network.variables[0].cuts == pytest.approx(np.nanquantile(gaps["x0"], [0.25, 0.5, 0.75]), abs=0.01)
    assert model.predict(table[:3]).equals(model.predict(table)[:3])
    assert model.predict(gaps).mean() == pytest.approx(table["disease"].mean(), abs=0.01)
    assert {"x1", "disease"} not in list(map(set, model.tables["arcs"].to_numpy()))
    with pytest.raises(netage.InputError, match=r"'x2' is '7' in row 1.*knows only '0', '1', '2'"):
        model.predict(table[:1].assign(x2=7))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"disease": 0}, {}, "0 cases and 100 controls among the usable rows: a single class"),
        ({"disease": np.arange(100) < 4}, {"folds": 10}, "fewer than the 10 of each"),
        ({"x1": 2}, {}, "'x1' is constant"),
        ({}, {"predictors": ["x0", "disease"]}, "is the outcome"),
        ({}, {"predictors": []}, "at least one of its columns with --predictor"),
    ],
)
def test_faults_are_named(change, options, message):
    with pytest.raises(netage.InputError, match=message):
        fit(cohort.simulate_screening(people=100).assign(**change), **options)


def test_the_order_of_two_alleles_does_not_matter():
    table = pd.DataFrame({"rs1": ["GT", "GG", "t/g", "GG"] * 20, "ill": [0, 0, 1, 1] * 20})
    assert fit(table, outcome="ill", predictors="rs1").network.variables[0].states == ("gg", "gt")
