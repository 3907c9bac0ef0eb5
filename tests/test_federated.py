"""Federated models in one process: they equal those of the pooled rows, and a site guards its people."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import netage
from netage import cohort
from netage.cohort.federated.messages import decode, encode
from netage.cohort.federated.training import averaged

MADE = cohort.simulate_sites(people=400)
SITES, VOLUMES = MADE.tables, MADE.options["volumes"]
POOLED = pd.concat(SITES, names=["site"]).reset_index("site").reset_index(drop=True)


@pytest.fixture(scope="module")
def study():
    return cohort.federated_study(SITES, **MADE.options)


def pooled_ridge(study, table, volumes):
    inputs = table[volumes].assign(sex=table["sex"].isin(study.brain.sexes[1:]))
    ridge = Ridge(study.brain.weights["penalty"][0] * len(table) ** 2 / (len(table) - 1))  # its scaler divides by n
    return make_pipeline(StandardScaler(), ridge).fit(inputs, table["age"]).predict(inputs)


def test_regression_equals_statsmodels():
    gaps = {name: table.assign(bmi=table["bmi"].mask(table.index % 9 == 0) + 1e6) for name, table in SITES.items()}
    found = cohort.federated_regression(gaps, outcome="volume0", predictors=["education", "age", "bmi"])
    wanted = smf.ols("volume0 ~ education + age + bmi", pd.concat(gaps).eval("bmi = bmi - 1e6")).fit()
    np.testing.assert_allclose(
        found.table, np.column_stack([wanted.params, wanted.bse, wanted.conf_int(), wanted.pvalues])[1:], rtol=1e-6
    )
    assert found.left_out == dict.fromkeys(SITES, 45)


def test_stratified_cox_equals_statsmodels():
    tied = {name: table.assign(dead_years=np.ceil(table["dead_years"])) for name, table in SITES.items()}
    found = cohort.federated_cox(tied, time="dead_years", event="dead", predictors=["sex", "age", "volume3"])
    pooled = pd.concat(tied.values(), ignore_index=True)
    wanted = smf.phreg("dead_years ~ sex + age + volume3", pooled, status=pooled["dead"], strata=POOLED["site"]).fit()
    np.testing.assert_allclose(found.table[["estimate", "se"]], np.column_stack([wanted.params, wanted.bse]), rtol=1e-6)


def test_ridge_equals_scikit_learns_on_the_training_sites_and_its_bias_is_theirs(study):
    training = POOLED.query("site != 'east'")
    found = study.predict(training)
    np.testing.assert_allclose(found["brainage"], pooled_ridge(study, training, VOLUMES), rtol=1e-8)
    assert found["gap"].corr(training["age"]) < -0.2
    assert found["corrected_gap"].corr(training["age"]) == pytest.approx(0, abs=1e-8)
    held = study.tables["accuracy"].query("held_out and model == 'federated'").iloc[0]
    assert held["low"] < held["mae"] == pytest.approx(study.predict(SITES["east"])["gap"].abs().mean())


def test_ridge_on_the_ixi_hospitals(reference):
    table = pd.read_csv(reference / "data/cohort/brain/ixi_muse_volumes.csv.gz").dropna(subset=["age", "sex"])
    volumes = list(table.filter(regex=r"^\d").columns)
    sites = {name: cohort.Site(own, min_people=3, allow_wide=True) for name, own in table.groupby("site")}
    study = cohort.federated_study(sites, volumes=volumes, sex=None)
    np.testing.assert_allclose(study.predict(table)["brainage"], pooled_ridge(study, table, volumes), rtol=1e-8)


def test_the_study_finds_what_was_planted_and_names_who_is_missing(study):
    fits = study.tables["survival"].query("site == 'all' and covariates == 'age'").set_index(["event", "term"])
    assert list(fits["p"].loc[["dead", "dementia"], ["brainage_gap", "metaboage_gap"]] < 0.05) == [
        True,
        True,
        True,
        False,
    ]
    assert study.tables["association"].groupby("outcome")["covariates"].nunique().tolist() == [6, 6]
    assert "The models of 'dementia' are without south: it has no such column." in study.notes
    last = (
        study.tables["curves"]
        .query("event == 'dead' and site == 'north'")
        .groupby(["first", "second"])["survival"]
        .last()
    )
    assert (last.idxmax(), last.idxmin()) == (("low", "low"), ("high", "high"))


def test_metabohealth_is_standardised_over_all_sites():
    sites = SITES | {"south": SITES["south"].assign(metabolite0=SITES["south"]["metabolite0"] * 1.2)}
    found = cohort.federated_study(
        sites,
        volumes=VOLUMES,
        metabohealth=MADE.options["metabohealth"],
        hold_out=["east", "south"],
        events={"dead": "dead_years"},
    )
    pooled = pd.concat(sites.values(), ignore_index=True)
    pooled = pooled.assign(
        score=cohort.metabohealth(pooled, MADE.options["metabohealth"])["metabohealth"],
        gap=found.predict(pooled)["gap"],
    )
    south = pooled[POOLED["site"] == "south"]
    wanted = smf.phreg("dead_years ~ gap + score + age", south, status=south["dead"]).fit().params
    assert list(found.tables["survival"].query("site == 'south' and covariates == 'age'")["estimate"]) == pytest.approx(
        wanted
    )


def test_a_persons_scans_stay_on_one_side_of_the_split():
    noise = np.random.default_rng(0).normal(size=(60, 50))
    table = pd.DataFrame(noise).add_prefix("v").assign(id=range(60), age=np.linspace(40, 80, 60))
    site = cohort.Site(pd.concat([table] * 4), allow_wide=True)
    (found,) = (
        cohort.federated_study([site], volumes=list(table.columns[:50]), sex=None).tables["accuracy"].itertuples()
    )
    assert (found.people, found.scans, found.mae > 9) == (60, 240, True)


def test_an_age_range_limits_training():
    found = cohort.federated_study(SITES, volumes=VOLUMES, age_range=(50, 75))
    within = POOLED.query("50 <= age <= 75")
    np.testing.assert_allclose(found.predict(within)["brainage"], pooled_ridge(found, within, VOLUMES), rtol=1e-8)


def test_the_network_learns_planted_atrophy_and_keeps_its_best_round(tmp_path):
    sites = cohort.simulate_sites(people=160, images=tmp_path / "images", side=10).tables
    study = cohort.federated_study(
        sites, image="image", hold_out="east", local=False, rounds=5, epochs=2, out=tmp_path / "out"
    )
    found, ages = cohort.load_model(tmp_path / "out").predict(sites["east"]), sites["east"]["age"]
    assert found["gap"].abs().mean() < 0.8 * (ages - ages.median()).abs().mean()
    assert found["gap"].abs().mean() == pytest.approx(
        study.tables["accuracy"].query("held_out")["mae"].item(), abs=1e-3
    )
    assert len(study.tables["rounds"]) == 5

    nibabel.save(nibabel.Nifti1Image(np.ones((10, 10, 11), np.float32), np.eye(4)), other := tmp_path / "other.nii.gz")
    with pytest.raises(netage.InputError, match=r"images differ.*\[10, 10, 11\].* at south"):
        cohort.federated_study(sites | {"south": sites["south"].assign(image=str(other))}, image="image")
    with pytest.raises(netage.InputError, match="its images are"):
        study.predict(sites["east"].assign(image=str(other)))


def test_updates_count_by_their_scans():
    updates = [{"count": count, "weights": {"variance0": np.array([value])}} for count, value in ((1, 8.0), (3, 4.0))]
    assert averaged(updates)["variance0"] == [5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="bmi"), "south has no column 'bmi'"),
        (lambda table: table.assign(bmi=table["bmi"] * 100), "bmi seems to be in different units"),
        (lambda table: table.assign(sex=table["sex"].str[0]), "'sex' is coded differently"),
        (lambda table: table.assign(diabetes=table["diabetes"] + 1), "'diabetes' is coded differently"),
        (lambda table: table[:9], "south gives no answer.*fewer than 10 people"),
        (lambda table: table.assign(lag=(table.index < 2) * 1), "differ from the rest in 'lag'"),
        (lambda table: table.assign(lag=table["lag"].mask(table.index == 5, 1e4)), "one person makes up"),
        (lambda table: table.assign(lag=table["bmi"] / 20 + (table.index == 5)), "a combination of these columns"),
        (lambda table: table.assign(sex=table["sex"].mask(table.index == 5, "secret")), "a category of 'sex'"),
    ],
)
def test_mismatches_and_disclosure_are_refused(change, message):
    with pytest.raises(netage.InputError, match=message) as refusal:
        cohort.federated_regression(
            SITES | {"south": change(SITES["south"])}, outcome="age", predictors=["bmi", "lag", "sex", "diabetes"]
        )
    assert "secret" not in str(refusal.value)


def test_a_few_gaps_and_repeated_scans_neither_stop_a_study_nor_show_in_its_sums():
    north = pd.concat([SITES["north"], SITES["north"][20:24]], ignore_index=True)
    north.loc[:2, "bmi"], north.loc[5:6, "metabolite0"], north.loc[100:129, "lag"] = np.nan, 99, np.nan
    south = SITES["south"].assign(dementia=np.nan, dementia_years=np.nan)
    found = cohort.federated_study(SITES | {"north": north, "south": south}, **MADE.options)
    assert "give them away: 2 of 404 at north" in " ".join(found.notes)
    assert set(found.tables["survival"].query("site == 'north'")["rows"]) == {400 - 33 - 2}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="dead_years"), "south has no column 'dead_years'"),
        (lambda table: table.assign(dead_years=table["dead_years"] * 365), "dead_years seems to be in different units"),
        (lambda table: table.assign(dead=table["dead"] + 1), "'dead' must be 1/0"),
        (lambda table: table[:25], "would have . people, and needs 10"),
    ],
)
def test_a_study_fails_before_it_trains(change, message, tmp_path):
    south = cohort.Site(change(SITES["south"]), log=tmp_path / "log")
    with pytest.raises(netage.InputError, match=message):
        cohort.federated_study(SITES | {"south": south}, volumes=VOLUMES, events={"dead": "dead_years"})
    assert "cross_products" not in (tmp_path / "log").read_text()


def test_a_column_may_be_declared_to_differ():
    sites = SITES | {"south": SITES["south"].assign(lag=SITES["south"]["lag"] * 20)}
    assert (
        sum(cohort.federated_regression(sites, outcome="age", predictors="lag", may_differ="lag").rows.values()) == 1200
    )


def test_two_sums_that_differ_by_one_person_are_refused_also_after_a_restart(tmp_path):
    table, log = SITES["north"].assign(lag=SITES["north"]["lag"].mask(lambda lag: lag.index == 3)), tmp_path / "log"
    cohort.federated_regression([cohort.Site(table, log=log)], outcome="age", predictors="bmi")
    with pytest.raises(netage.InputError, match="whom the difference would give away"):
        cohort.federated_regression([cohort.Site(table, log=log)], outcome="age", predictors="lag")
    with pytest.raises(netage.InputError, match="whom the difference would give away"):
        cohort.federated_regression([cohort.Site(table.drop(3), log=log)], outcome="age", predictors="bmi")
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["task"] for line in lines] == ["describe", "cross_products"] * 3
    assert lines[1]["sent"]["result"]["groups"][0]["means"] == pytest.approx(list(table[["age", "bmi"]].mean()))


@pytest.mark.parametrize(
    "message",
    [
        {"task": "eval", "arguments": {}},
        {"task": "describe", "arguments": {"names": ["id"], "categorical": [], "image": None}},
        {
            "task": "cross_products",
            "arguments": {"terms": [["id", []]], "groups": [{}], "scores": {}, "once_each": True},
        },
        {
            "task": "cross_products",
            "arguments": {"terms": [["age", []]], "groups": [{"folds": 400}], "scores": {}, "once_each": True},
        },
    ],
)
def test_a_site_does_only_its_tasks_and_its_errors_quote_no_one(message):
    sent = cohort.Site(SITES["north"]).answer(encode(message))
    assert ("refused" in decode(sent), b"north-" in sent) == (True, False)


def test_a_stopped_run_goes_on_without_asking_again(study, tmp_path):
    class Failing(cohort.Site):
        left = 14

        def answer(self, request):
            self.left -= 1
            if self.left < 0:
                raise KeyboardInterrupt
            return super().answer(request)

    with pytest.raises(KeyboardInterrupt):
        cohort.federated_study(SITES | {"north": Failing(SITES["north"])}, **MADE.options, out=tmp_path / "out")
    north = cohort.Site(SITES["north"], log=tmp_path / "log")
    found = cohort.federated_study(SITES | {"north": north}, **MADE.options, out=tmp_path / "out")
    assert '"describe"' not in (tmp_path / "log").read_text()
    for name, table in study.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table)


def test_the_commands(command, tmp_path, open_page):
    status, printed, _ = command("cohort", "federated", "demo", f"--out={tmp_path / 'demo'}")
    assert (status, open_page(tmp_path / "demo/report.html").locator("h1").inner_text() in printed) == (0, True)
    for name, table in SITES.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    given = [f"--site={name}={tmp_path / name}.csv" for name in SITES]
    assert (
        command(
            "cohort",
            "federated",
            "run",
            *given,
            f"--volume={','.join(VOLUMES)}",
            "--event=dead=dead_years",
            f"--out={tmp_path / 'out'}",
        )[0]
        == 0
    )
    assert (
        command("cohort", "score", str(tmp_path / "out"), str(tmp_path / "east.csv"), f"--out={tmp_path / 's.tsv'}")[0]
        == 0
    )
    assert pd.read_csv(tmp_path / "s.tsv", sep="\t")["brainage"].corr(SITES["east"]["age"]) > 0.8


def test_format_1_still_opens():
    stored = cohort.load_model(Path(__file__).parent / "stored/federated-study-1.json")
    assert stored.predict(POOLED)["brainage"].corr(POOLED["age"]) > 0.8


def test_a_model_in_a_newer_format_gets_a_clear_message(study, tmp_path):
    (file := tmp_path / "model.json").write_text(json.dumps(study.as_record() | {"format_version": 99}))
    with pytest.raises(netage.InputError, match="Upgrade netage"):
        cohort.load_model(file)
