"""Absolute risk, against closed forms, Aalen–Johansen and simulated truth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.duration.survfunc import CumIncidenceRight

import netage
from netage import cohort
from netage.cohort.risk import hazards
from netage.cohort.risk.validation import Fates

OUTCOME = {"time": "time", "cause": "cause"}
PREDICTORS = [f"x{number}" for number in range(5)]


@pytest.fixture(scope="module")
def made():
    return cohort.simulate_risks(people=20_000)


@pytest.fixture(scope="module")
def model(made):
    return cohort.fit_absolute_risk(made.table, **OUTCOME, predictors=PREDICTORS)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(1, 5), st.integers(0, 2)), max_size=30),
    st.integers(0, 3),
    st.integers(1, 5),
)
def test_with_no_predictors_it_is_aalen_johansen_with_ties_and_delayed_entry(people, age, horizon):
    entry, span, cause = np.array([(0, 2, 1), (0, 9, 0), (3, 1, 2), *people]).T
    table = pd.DataFrame({"age": entry, "time": span, "cause": cause})
    model = cohort.fit_absolute_risk(table, **OUTCOME, age="age", time_unit="years")
    free, wanted = 1, 0
    for now in range(age + 1, age + horizon + 1):
        ending = cause[entry + span == now]
        at_risk = np.sum((entry < now) & (entry + span >= now))
        free, wanted = free * (1 - np.sum(ending > 0) / at_risk), wanted + free * np.sum(ending == 1) / at_risk
    assert model.predict(pd.DataFrame({"age": [age]}), horizon)[0] == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("digits", [1, 9])
def test_so_it_is_by_statsmodels_and_so_is_the_observed_risk(made, digits):
    table = made.table.round({"time": digits})
    theirs, model = CumIncidenceRight(table["time"], table["cause"]), cohort.fit_absolute_risk(table, **OUTCOME)
    for horizon in (0.3, 5, 10):
        wanted = theirs.cinc[0][theirs.times <= horizon][-1]
        assert list(model.predict(table[:2], horizon)) == pytest.approx([wanted] * 2, abs=1e-10)
        fates = Fates(table["time"].to_numpy(), table["cause"].to_numpy(), horizon)
        assert fates.weights(np.ones(len(table))) @ fates.case / len(table) == pytest.approx(wanted, abs=1e-10)


def test_merging_pieces_of_time_changes_no_risk(made, model, monkeypatch):
    merged = model.predict(made.table, 7)
    monkeypatch.setattr(hazards, "_BLOCKS", 10**9)
    assert list(merged) == pytest.approx(list(model.predict(made.table, 7)), abs=1e-5)


def test_constant_hazards_give_the_closed_form(made, model):
    profiles = made.table.assign(found=model.predict(made.table, 5), true=made.risk(5)).groupby(PREDICTORS)
    found, true = profiles["found"].first(), profiles["true"].first()
    assert (np.abs(found - true) < 3 * np.sqrt(true * (1 - true) / profiles.size())).all()
    rates = pd.DataFrame({"start": [50, 0], "end": [120, 50], "incidence": 0.01, "competing": 0.03})
    table = made.table.assign(cause=made.table["cause"] == 1)
    found = cohort.fit_absolute_risk(table, cause="cause", age="age", rates=rates).predict(table, 12.5)
    assert list(found) == pytest.approx([0.25 * -np.expm1(-0.5)] * len(table), abs=1e-14)


@pytest.mark.parametrize("method", ["network", "logistic", "cox"])
def test_censoring_that_goes_with_a_predictor_is_not_taken_for_health(method):
    made = cohort.simulate_risks(people=30_000, interaction=1, seed=1)
    lost = np.where(made.table["x4"] == 1, np.random.default_rng(0).exponential(3, 30_000), np.inf)
    table = made.table.assign(
        time=np.minimum(made.table["time"], lost), cause=made.table["cause"] * (made.table["time"] < lost)
    )
    found = cohort.fit_absolute_risk(table, **OUTCOME, predictors=PREDICTORS, method=method)
    by_group = (
        pd.DataFrame({"found": found.predict(table, 8), "true": made.risk(8)})
        .groupby([table["x3"], table["x4"]])
        .mean()
    )
    assert list(by_group["found"]) == pytest.approx(list(by_group["true"]), rel=0.06)
    effects = found.tables["effects"].query("cause == 'disease' and predictor == 'x0'")["relative_risk"]
    assert effects.iloc[-1] == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("method", ["network", "logistic"])
def test_cases_and_controls_with_a_table_of_rates(method):
    random = np.random.default_rng(0)
    age = random.uniform(40, 80, 1_000_000)
    exposed = random.random(len(age)) < np.where(age < 60, 0.6, 0.1)
    hazard = np.where(age < 60, 0.002, 0.006) * np.where(exposed, 3, 1)
    people = pd.DataFrame({"age": age, "exposed": exposed, "ill": random.random(len(age)) < hazard})
    study = people[people["ill"] | (people.index < 12_000)]
    rates = pd.DataFrame(
        {"start": [40, 60], "end": [60, 80], "incidence": [0.002 * 2.2, 0.006 * 1.2], "competing": 0.02}
    )
    model = cohort.fit_absolute_risk(study, cause="ill", age="age", predictors="exposed", rates=rates, method=method)
    true = np.array([0.002, 0.006, 0.018])
    found = model.predict(pd.DataFrame({"age": [45, 45, 65], "exposed": [False, True, True]}), 5)
    assert list(found) == pytest.approx(true / (true + 0.02) * -np.expm1(-5 * (true + 0.02)), rel=0.06)


def test_validation_equals_that_without_censoring(model):
    others = cohort.simulate_risks(people=20_000, seed=5)
    measures, calibration = model.validate(others.table, 5)
    risks, true = model.predict(others.table, 5), others.risk(5)
    assert (
        measures["low"]["expected_over_observed"]
        < risks.sum() / true.sum()
        < measures["high"]["expected_over_observed"]
    )
    assert measures["value"]["brier"] == pytest.approx(
        (true * (1 - risks) ** 2 + (1 - true) * risks**2).mean(), abs=0.004
    )
    cases, controls = true.groupby(risks.round(12)).sum(), (1 - true).groupby(risks.round(12)).sum()
    assert measures["value"]["auc"] == pytest.approx(
        cases @ (controls.cumsum() - controls / 2) / cases.sum() / controls.sum(), abs=0.012
    )
    assert list(calibration["predicted"]) == pytest.approx(list(calibration["observed"]), abs=0.03)
    assert (
        model.validate(cohort.simulate_risks(incidence=0.02).table, 5).measures["high"]["expected_over_observed"] < 0.7
    )


def test_other_codings_and_units_give_the_same_risks(made):
    table = made.table[:2000]
    other = table.assign(time=table["time"] * 12, cause=table["cause"].map({0: "alive", 1: "Diabetes", 2: "died"}))
    named = {"time_unit": "months", "disease_value": "diabetes", "censored_value": "alive"}
    wanted, found = (
        cohort.fit_absolute_risk(each, **OUTCOME, predictors="x0", age="age", **options).predict(table, 3)
        for each, options in ((table, {}), (other, named))
    )
    assert list(found) == pytest.approx(list(wanted), nan_ok=True)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"horizon": 11}, "horizon of 11 is beyond the longest follow-up, 10"),
        ({"cause": 0}, {}, "a single class"),
        ({"cause": "dead"}, {}, "Name them: --disease-value"),
        ({"time": lambda table: table["time"] * 12}, {"age": "age"}, "Give --time-unit"),
        ({"time": lambda table: table["time"] + table["age"]}, {"age": "age"}, "must be the length of follow-up"),
        ({}, {"age": "age", "predictors": "age"}, "so it is no predictor"),
        (
            {"cause": 1},
            {
                "age": "age",
                "rates": pd.DataFrame({"start": [40, 45], "end": [44, 49], "incidence": 0.1, "competing": 0}),
            },
            "must end where the next starts",
        ),
        (
            {"cause": 1},
            {"age": "age", "rates": pd.DataFrame({"start": [40], "end": 90, "incidence": 310, "competing": 0})},
            "rates for one person",
        ),
    ],
)
def test_faults_are_named(made, change, options, message):
    with pytest.raises(netage.InputError, match=message):
        cohort.fit_absolute_risk(made.table[:500].assign(**change), **OUTCOME | options)


@pytest.mark.parametrize("seed", range(4))
def test_cox_copes_with_a_rare_and_strong_exposure(seed):
    random = np.random.default_rng(seed)
    exposed = random.random(3000) < 0.01
    time = random.exponential(np.where(exposed, 5, 50))
    table = pd.DataFrame({"x": exposed, "time": np.minimum(time, 10), "cause": time < 10})
    cox, logistic = (
        cohort.fit_absolute_risk(table, **OUTCOME, predictors="x", method=method).tables["effects"]
        for method in ("cox", "logistic")
    )
    assert 6 < cox["relative_risk"][0] == pytest.approx(logistic["relative_risk"][0], rel=0.02)


def test_the_same_people_are_not_taken_for_others(made):
    table = made.table[:1000]
    with pytest.raises(netage.InputError, match="500 of its rows are in the training table"):
        cohort.fit_absolute_risk(table, **OUTCOME, predictors="x0", horizon=5, validation=table[:500])
    with pytest.raises(netage.InputError, match="2,000 rows have only 1,000 values of 'id'"):
        cohort.fit_absolute_risk(pd.concat([table.assign(id=table.index)] * 2), **OUTCOME)


def test_ages_beyond_the_data_get_no_risk(made, caplog):
    table = pd.concat([made.table[:2000], pd.DataFrame({"age": [19], "time": 3, "cause": 1})])
    model = cohort.fit_absolute_risk(table, **OUTCOME, age="age")
    assert list(model.predict(pd.DataFrame({"age": [20, 50, 78]}), 5).isna()) == [True, False, True]
    assert "2 rows have no risk" in caplog.text


@pytest.mark.parametrize(("name", "figures"), [("snps", 2), ("screen", 2), ("risk", 2)])
def test_each_demo_has_a_page_and_a_model_that_scores_new_people(command, tmp_path, open_page, name, figures):
    arguments = ["cohort", name, "--demo", "--folds=2", "--quiet", f"--out={tmp_path / 'out'}"]
    status, printed, _ = command(*arguments)
    assert (status, printed) == (0, command(*arguments)[1])
    page = open_page(tmp_path / "out/report.html")
    assert page.locator("h1").inner_text() in printed
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * figures
    simulate = {
        "snps": lambda: cohort.simulate_snps(snps=400, causal_genes=8).table,
        "screen": cohort.simulate_screening,
        "risk": lambda: cohort.simulate_risks().table,
    }
    simulate[name]()[:20].to_csv(tmp_path / "new.csv", index=False)
    assert (
        command("cohort", "score", str(tmp_path / "out"), str(tmp_path / "new.csv"), f"--out={tmp_path / 's.tsv'}")[0]
        == 0
    )
    assert pd.read_csv(tmp_path / "s.tsv", sep="\t").filter(["risk", "probability"]).squeeze().between(0, 1).sum() == 20


@pytest.mark.parametrize("kind", ["snp-selection", "screening", "absolute-risk"])
def test_models_of_format_1_still_open(kind):
    model = cohort.load_model(Path(__file__).parent / f"stored/{kind}-1.json")
    people = pd.DataFrame({"x0": [0, 1], "snp1": [0, 2], "snp2": 1})
    low, high = model.predict(people, 5) if kind == "absolute-risk" else model.predict(people)
    assert 0 < low < high - 0.05 < 1
    assert model.summary()
