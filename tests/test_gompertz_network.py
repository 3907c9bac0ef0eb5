"""Selection, what-if, and the whole way from a table to a folder."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import integrate, optimize

import netage
from netage import cohort
from netage.cohort.gompertz import pipeline
from tests.test_result import contents

OUTCOME = {"time": "time", "event": "dead"}
QUICK = OUTCOME | {"inference": "mle", "bootstraps": 10, "folds": 2}


@pytest.fixture(scope="module")
def truth():
    return cohort.simulate_gompertz(people=20_000)


@pytest.fixture(scope="module")
def network(truth):
    return cohort.gompertz_network(truth.table, **QUICK | {"bootstraps": 60})


@pytest.fixture(scope="module")
def table():
    return cohort.simulate_gompertz(people=1200).table


def test_the_screen_and_the_climb_equal_fitting_every_candidate():
    table = cohort.simulate_gompertz("set2", people=1500, seed=4).table
    found = cohort.select_markers(table, **OUTCOME)

    def waic(effects):
        columns = {side: [name for each, name in effects if each == side] for side in ("alpha", "beta")}
        return cohort.fit_gompertz(table, **OUTCOME, **columns).waic

    for row in found.screen.itertuples():
        assert row.beta_waic == pytest.approx(waic([("beta", row.marker)]) - waic([]), abs=1e-5)
    model, effects = frozenset(), [(side, name) for side in ("alpha", "beta") for name in found.considered]
    while (
        best := min([model, *(model ^ {each} for each in effects)], key=lambda each: waic(each) + len(each) / 2)
    ) != model:
        model = best
    assert model == {("alpha", name) for name in found.alpha} | {("beta", name) for name in found.beta}
    assert found.steps["waic"].sum() == pytest.approx(waic(model) - waic([]), abs=1e-5)


def test_the_lasso_under_the_laplace_approximation_chooses_as_nuts_does(table):
    markers = ["crp", "phosphate", "sodium"]
    chosen = cohort.select_markers(table, **OUTCOME, markers=markers, exclude=["age", "sex"], method="lasso")
    rows = cohort.fit_gompertz(
        table, **OUTCOME, alpha=markers, beta=markers, log=True, inference="nuts", prior="lasso"
    ).table
    clear = set(rows.index[rows["low"] * rows["high"] > 0]) - {"log_alpha0", "beta0"}
    assert clear == {f"alpha:{name}" for name in chosen.alpha} | {f"beta:{name}" for name in chosen.beta} != set()


def test_the_script_gives_the_papers_table():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts/gompertz_table1.py"))
    found = script["table"](replicates=4, method=["hill-climbing"])
    assert found.loc["either", "set1", "hill-climbing"][["sensitivity", "specificity"]].min() > 0.75


def test_simulated_markers_are_standard_and_about_forty_in_a_hundred_die():
    table = cohort.simulate_gompertz("set2", people=50_000).table
    assert list(table.iloc[:, :10].std()) == pytest.approx([1] * 10, abs=0.02)
    assert cohort.simulate_gompertz("set1").table["dead"].mean() == pytest.approx(0.4, abs=0.05)


def test_the_truth_is_recovered(truth, network):
    verdicts = network.tables["coefficients"].query("verdict not in ('', 'weak')").set_index("marker")["verdict"]
    assert verdicts.to_dict() == dict.fromkeys(truth.alpha.index[truth.alpha != 0], "baseline") | {"phosphate": "rate"}
    arcs = network.structure.arcs.replace({"sex=male": "sex"}).query("directed")
    assert len(arcs.merge(truth.arcs, on=["from", "to"])) == len(arcs) >= 9
    curves, folds = network.tables["curves"], network.tables["validation"]
    assert np.abs(curves["fitted"] - curves["kaplan_meier"]).max() < 0.025
    assert (folds["gompertz"] > folds["adjusted_only"] + 0.02).all()
    assert list(folds["gompertz"]) == pytest.approx(list(folds["cox"]), abs=0.002)


def true_survival(log_alpha, beta):
    return lambda time: np.exp(-np.exp(log_alpha) / beta * np.expm1(beta * time))


def test_what_if_covers_the_true_direct_and_total_change(network):
    # Phosphate falls by two standard deviations. Calcification follows by 0.4 of that, and blood pressure by 0.35.
    found = network.what_if({"Phosphate": 0.8})
    before, beta = true_survival(-3.5, 0.083), 0.083 - 2 * 0.02
    after = {"direct": true_survival(-3.5, beta), "total": true_survival(-3.5 - 0.8 * (0.25 + 0.35 * 0.15), beta)}
    for kind, curve in after.items():
        medians = [optimize.brentq(lambda time, each=each: each(time) - 0.5, 0, 99) for each in (before, curve)]
        assert found["low"][kind] < medians[1] - medians[0] < found["high"][kind]
        assert found["change"][kind] == pytest.approx(medians[1] - medians[0], rel=0.15)
        lived = integrate.quad(curve, 0, 17)[0] - integrate.quad(before, 0, 17)[0]
        assert found["lived_low"][kind] < lived < found["lived_high"][kind]


def test_a_marker_that_is_held_passes_nothing_on(truth, network):
    person = truth.table.iloc[0]
    held = network.what_if({"phosphate": 0.9, "calcification": person["calcification"]}, person=person)["change"]
    medians = network.fit.median_survival(pd.DataFrame([{**person}, {**person, "phosphate": 0.9}]))
    assert list(held) == pytest.approx([medians[1] - medians[0]] * 2, rel=0.03)
    assert list(network.what_if({"phosphate": 2})["beyond_range"]) == [True, True]
    for changes, message in [
        ({"fosfate": 1}, "is unknown"),
        ({"phosphate": 110}, "Check its units"),
        ({}, "Give a value"),
    ]:
        with pytest.raises(netage.InputError, match=message):
            network.what_if(changes)


def test_an_effect_that_fades_is_not_called_slower_aging():
    random = np.random.default_rng(0)
    marker = random.normal(size=6000)
    early = random.exponential(np.exp(2.5 - marker))
    time = np.where(early < 4, early, 4 + random.exponential(12, 6000))
    table = pd.DataFrame({"marker": marker, "time": np.minimum(time, 17), "dead": time < 17})
    summary = cohort.gompertz_network(table, **QUICK).summary()
    assert "The effect of marker fades" in summary
    assert "No marker clearly goes with the rate of aging" in summary


def test_an_effect_that_grows_with_age_is_one_on_the_rate():
    random = np.random.default_rng(0)
    marker, entry = random.normal(size=20_000), random.uniform(45, 75, 20_000)
    rate, hazard = 0.09 + 0.02 * marker, np.exp(-9.5 + 0.09 * entry + 0.02 * (entry - 40) * marker)
    span = np.log1p(rate * random.exponential(size=20_000) / hazard) / rate
    table = pd.DataFrame({"marker": marker, "age": entry, "time": entry + np.minimum(span, 15), "dead": span < 15})
    assert "The rate of aging goes with marker" in cohort.gompertz_network(table, **QUICK, entry="age").summary()


def test_noise_gives_no_finding_even_if_nothing_passes(table, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(len(table), 20))).join(table[["time", "dead"]])
    found = cohort.gompertz_network(noise, **QUICK)
    assert found.summary().startswith("No marker clearly goes with survival.")
    empty = cohort.gompertz_network(noise, **QUICK, markers=found.tables["screen"]["marker"].iloc[-1], out=tmp_path)
    assert empty.structure.nodes == cohort.load_model(tmp_path).structure.nodes == ()


def test_age_can_be_the_time_scale(truth):
    table = truth.table.assign(age=np.random.default_rng(0).uniform(0, 12, len(truth.table))).query("time > age")
    found = cohort.gompertz_network(table.assign(frailty=truth.table["age"]), **QUICK, entry="age")
    assert "age" in found.structure.nodes
    assert not found.fit.coefficients.index.str.contains("age").any()
    assert found.fit.coefficients["beta0"] == pytest.approx(0.083, abs=0.008)
    assert found.tables["curves"].eval("abs(fitted - kaplan_meier) <= 3 * se + 0.01").all()
    young, old = (found.what_if({"crp": 1}, person={"AGE": age})["median_before"]["total"] for age in (0, 12))
    assert young > 1.5 * old


@pytest.mark.parametrize("leak", ["months = 12 * time", "age_at_exit = age + time", "alive = 1 - dead"])
def test_a_column_that_gives_the_outcome_away_is_refused(table, leak):
    with pytest.raises(netage.InputError, match=f"'{leak.split()[0]}' tells wh"):
        cohort.gompertz_network(table.eval(leak), **QUICK)


def test_an_untidy_table(table):
    random = np.random.default_rng(0)
    untidy = table.assign(
        SEQN=table.index * 3,
        cause=np.where(table["dead"], "heart", None),
        site=pd.cut(table["crp"], [0, 1, 3, 999], labels=["north", "south", "east"]),
        smoker=np.where(table["calcification"] + random.normal(0, 9, len(table)) > 55, "yes", "no"),
        race=table.index % 3,
        bmi=table["bmi"].mask(table.index % 10 == 0),
        phosphate=table["phosphate"].mask(table.index < 30),
    )
    found = cohort.gompertz_network(untidy, **QUICK)
    assert list(found.record["left_out"]) == ["SEQN", "cause"]
    assert "race" not in found.record["could_be_codes"]
    with pytest.raises(netage.InputError, match="nobody whose 'smoker' is 'pipe' has an event"):
        cohort.gompertz_network(
            untidy.assign(smoker=untidy["smoker"].mask(table.index == table["dead"].idxmin(), "pipe")), **QUICK
        )
    assert (found.fit.missing["phosphate"], found.fit.rows + found.fit.dropped) == (30, len(table))
    assert found.tables["screen"].set_index("marker")["rows"][["bmi", "crp"]].tolist() == [1080, 1200]
    assert set(found.tables["what_if"].query("marker == 'smoker'")["value"]) == {"no", "yes"}
    assert not found.structure.arcs["to"].str.startswith("site").any()
    reordered = cohort.gompertz_network(untidy.iloc[:, ::-1], **QUICK, jobs=1)
    for name, wanted in found.tables.items():
        pd.testing.assert_frame_equal(reordered.tables[name], wanted)


def test_a_saved_model_opens_whole(network, truth, tmp_path):
    network.save(tmp_path / "model.json")
    json.loads((tmp_path / "model.json").read_text(), parse_constant=pytest.fail)
    loaded = cohort.load_model(tmp_path / "model.json")
    assert loaded.summary() == network.summary()
    for name, wanted in network.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], wanted, check_exact=True)
    pd.testing.assert_frame_equal(loaded.what_if({"bmi": 22}), network.what_if({"bmi": 22}), check_exact=True)
    assert loaded.fit.median_survival(truth.table).equals(network.fit.median_survival(truth.table))
    with pytest.raises(netage.InputError, match="is there already"):
        network.fit.save(tmp_path / "model.json")


def test_a_model_of_format_1_still_opens():
    model = cohort.load_model(Path(__file__).parent / "stored/gompertz-network-1.json")
    assert model.fit.posterior.draws.shape == (4, 100, 6)
    assert model.fit.median_survival(pd.DataFrame({"age": [70], "sex": "male", "crp": 2}))[0] == pytest.approx(
        12, abs=2
    )
    assert model.what_if({"crp": 1})["low"]["total"] > 0
    assert "Baseline risk goes with" in model.summary()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "later netage"),
        ('"estimates": [', '"estimates": [1,', "is damaged"),
        ("{", "", "not a whole"),
    ],
)
def test_a_spoilt_model_is_refused(network, tmp_path, old, new, message):
    network.fit.save(file := tmp_path / "fit.json")
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(netage.InputError, match=message):
        cohort.load_model(file)


def test_the_commands(command, table, tmp_path, monkeypatch, open_page):
    name = "<img src=x onerror=window.hit=1>, $x^$"
    table.rename(columns={"crp": name}).assign(id=[f"{row:05}" for row in table.index]).to_csv(
        file := tmp_path / "t.csv"
    )
    arguments = ["cohort", "gompertz", str(file), "--event=dead", "--inference=mle", "--bootstraps=5", "--folds=2"]
    arguments += [
        "--marker=bmi,glucose",
        f"--marker={name}",
        "--require=bmi:glucose",
        "--quiet",
        f"--out={tmp_path / 'out'}",
    ]
    status, printed, _ = command(*arguments)
    assert (status, "a model of observational data" in printed) == (0, True)
    page = open_page(tmp_path / "out/report.html")
    assert name in page.locator("h1").inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 10

    before = contents(tmp_path / "out")
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "select", None)
        assert command(*arguments)[:2] == (0, printed)
        assert "holds a result of other inputs" in command(*arguments, "--seed=1")[2]
    assert contents(tmp_path / "out") == before
    assert command(*arguments, "--seed=1", "--overwrite")[0] == 0

    scores = tmp_path / "scores.tsv"
    assert (
        command("cohort", "score", str(tmp_path / "out"), str(file), "--keep=id", "--horizon=10", f"--out={scores}")[0]
        == 0
    )
    written = pd.read_csv(scores, sep="\t", dtype={"id": str})
    assert (
        "is one of the inputs"
        in command("cohort", "score", str(tmp_path / "out"), str(file), f"--out={file}", "--overwrite")[2]
    )
    assert written["id"][12] == "00012"
    assert written["risk"].mean() == pytest.approx(table.eval("dead == 1 and time < 10").mean(), abs=0.02)


def test_codes_for_missing_values_hold_for_new_people_too(command, table, tmp_path):
    table.assign(bmi=table["bmi"].mask(table.index < 3, 17)).to_csv(file := tmp_path / "t.csv", index=False)
    options = ["--event=dead", "--inference=mle", "--bootstraps=0", "--folds=0", "--covariate=bmi", "--missing=bmi=17"]
    assert (
        "3 were dropped for missing values (bmi 3)"
        in command("cohort", "gompertz", str(file), *options, f"--out={tmp_path / 'out'}")[1]
    )
    assert (
        "3 have no score"
        in command("cohort", "score", str(tmp_path / "out"), str(file), f"--out={tmp_path / 's.tsv'}")[1]
    )


def test_the_demo_finds_what_was_planted(command, tmp_path):
    status, printed, _ = command("cohort", "gompertz", "--demo", "--quiet", "--bootstraps=10", f"--out={tmp_path}")
    assert (status, "The rate of aging goes with phosphate." in printed) == (0, True)
    assert cohort.load_model(tmp_path).fit.posterior.r_hat.max() < 1.01


def test_a_discrete_network_can_be_drawn(table):
    found = cohort.learn_structure(
        (table[["bmi", "glucose", "crp"]] > table[["bmi", "glucose", "crp"]].median()).astype(str), bootstraps=0
    )
    assert len(cohort.plot.network(found, ax=Figure().add_subplot()).patches) == len(found.arcs) > 0
