"""Saved models on new people, and codes for unknown values."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

import netage
from netage import cohort

PEOPLE = cohort.simulate_gompertz(people=1500).table
OUTCOME = {"time": "time", "event": "dead"}


@pytest.fixture(scope="module")
def fit():
    return cohort.fit_gompertz(PEOPLE, **OUTCOME, alpha=["age", "bmi"])


def test_copying_a_column_changes_no_score(fit, command, tmp_path, write):
    fit.save(model := tmp_path / "model.json")
    new = write("new.csv", "id,age,bmi\n007,60,25\n008,60,999\n009,60,48\n")
    for name, keep in {"plain.csv": [], "kept.csv": ["--keep=id,bmi"]}.items():
        words = "cohort", "score", str(model), str(new), "--missing=999", "--horizon=5", f"--out={tmp_path / name}"
        assert "1 have no score" in command(*words, *keep)[1]
        found = pd.read_csv(tmp_path / name, dtype={"id": str}).set_index("id")
        assert list(found["risk"].isna()) == [False, True, False]
        assert found["note"].dropna().to_dict() == {"008": "lacks bmi", "009": "bmi is beyond the training range"}


def test_every_model_scores_one_person_alike(fit):
    person = {"age": 60, "bmi": 25}
    assert fit.scores(person, 5)["risk"].item() == pytest.approx(1 - fit.survival(pd.DataFrame([person]), 5).iloc[0, 0])
    screening = cohort.fit_screening(PEOPLE, outcome="dead", predictors=list(person), folds=0)
    assert list(screening.scores(person)) == ["probability", "note"]
    with pytest.raises(netage.InputError, match="does not look ahead"):
        screening.scores(person, 5)


def test_a_horizon_counts_from_entry_and_stays_within_the_follow_up():
    table = PEOPLE.assign(exit=PEOPLE["age"] + PEOPLE["time"])
    fit = cohort.fit_gompertz(table, time="exit", entry="age", event="dead", alpha="bmi")
    found = fit.scores({"age": [50, table["exit"].max() - 1], "bmi": [25, 25]}, 10)
    assert list(found["risk"].isna()) == [False, True]
    assert found["median_from_entry"][0] == found["median_survival"][0] - 50


@pytest.mark.parametrize("code", [-9, 999])
def test_a_code_among_measurements_is_refused(fit, code):
    coded = PEOPLE.assign(bmi=PEOPLE["bmi"].mask(PEOPLE.index % 30 == 0, code))
    with pytest.raises(netage.InputError, match=f"--missing 'bmi={code}'"):
        cohort.fit_gompertz(coded, **OUTCOME, alpha="bmi")
    with pytest.raises(netage.InputError, match=f"'bmi' is '{code}' in row 1"):
        fit.predict(coded, 5)


def test_unknown_is_not_taken_for_no():
    answers = PEOPLE["dead"].map({0: "No", 1: "Yes"}).mask(PEOPLE.index < 50, "Unknown")
    with pytest.raises(netage.InputError, match="--missing 'dead=unknown'"):
        cohort.fit_gompertz(PEOPLE.assign(dead=answers), **OUTCOME, event_value="yes")
    table, named = (
        cohort.simulate_risks().table,
        {"time": "time", "cause": "cause", "disease_value": 1, "censored_value": 0},
    )
    with pytest.raises(netage.InputError, match="--missing 'cause=9'"):
        cohort.fit_absolute_risk(table.assign(cause=table["cause"].mask(table.index < 50, 9)), **named)
    assert cohort.fit_absolute_risk(table.replace({"cause": {2: 9}}), **named).competing == (table["cause"] == 2).sum()


def test_a_code_is_for_a_column_that_exists(write):
    file = write("people.csv", "```\nage,bmi\n-9,-9\n50,25\n```\n")
    assert cohort.read_cohort(file, missing={"BMI": [-9]}).isna().sum().to_dict() == {"age": 0, "bmi": 1}
    with pytest.raises(netage.InputError, match="no column 'bmii'"):
        cohort.read_cohort(file, missing="bmii=-9")


def test_cox_intervals_equal_statsmodels():
    table, names = cohort.simulate_risks(people=1000).table, ["x0", "x1"]
    model = cohort.fit_absolute_risk(table, time="time", cause="cause", predictors=names, method="cox")
    wanted = PHReg(table["time"], table[names], table["cause"] == 1).fit()
    found = model.tables["effects"].query("cause == 'disease'")
    np.testing.assert_allclose(found[["low", "high"]], np.exp(wanted.conf_int()), rtol=1e-3)
    np.testing.assert_allclose(found["p"], wanted.pvalues, rtol=1e-2)


def test_a_file_is_scored_with_the_missing_codes_of_training(write):
    table = cohort.read_cohort(write("people.csv", PEOPLE.to_csv(index=False)), missing="bmi=20")
    model = cohort.fit_absolute_risk(table, time="time", cause="dead", predictors="bmi", method="cox")
    new = write("new.csv", "bmi\n20\n25\n")
    assert list(model.predict(new, 5).isna()) == list(model.scores(new, 5)["risk"].isna()) == [True, False]


def test_the_ninth_of_many_causes_is_a_cause():
    causes = PEOPLE["dead"] * (PEOPLE.index % 10 + 1)
    named = {"time": "time", "cause": "dead", "disease_value": 1, "censored_value": 0}
    assert cohort.fit_absolute_risk(PEOPLE.assign(dead=causes), **named).competing == (causes > 1).sum()
