"""The frailty indicator on simulated animals, and its tests against the theory and other libraries."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, special, stats
from sklearn.decomposition import PCA

import netage
from netage import cohort
from netage.cohort.frailty.clustered import clustered_slope

FEATURES = [f"f{number}" for number in range(12)]
WHO = {"subject": "uid", "age": "age"}
TREATED = WHO | {"score": "hidden", "treatment": "treated"}


@pytest.fixture(scope="module")
def table():
    return cohort.simulate_frailty(animals=400)


@pytest.fixture(scope="module")
def model(table):
    return cohort.fit_frailty(table, **WHO, features=FEATURES, remaining="remaining")


def test_the_hidden_state_is_recovered_better_than_by_the_first_component(table, model):
    others = cohort.simulate_frailty(animals=200, seed=1)
    linear = cohort.fit_frailty(table, **WHO, features=FEATURES, method="linear")
    assert (
        model.score(others[FEATURES[::-1]]).corr(others["hidden"])
        > 0.97
        > linear.score(others).corr(others["hidden"]) + 0.1
    )
    assert (model.score(table).mean(), model.score(table).std(ddof=0)) == pytest.approx((0, 1))
    assert (model.tables["mortality"]["spearman"] < -0.3).all()


@pytest.mark.parametrize("rate", [0.02, 0.04])
def test_the_rate_is_recovered_from_uneven_visits(rate):
    table = cohort.simulate_frailty(rate=rate, nonlinear=False, interval=10)
    rates = (
        cohort.fit_frailty(table, **WHO, features=FEATURES, remaining="remaining").tables["rates"].set_index("estimate")
    )
    assert rates["rate"]["autoregression"] == pytest.approx(rate, rel=0.15)


def test_seeds_agree_and_the_order_of_rows_and_the_origin_and_unit_of_age_do_not_matter(table, model):
    other = table.assign(age=table["age"] * 8 + 100).sample(frac=1, random_state=0)
    same, seeded = (cohort.fit_frailty(other, **WHO, features=FEATURES[::-1], seed=seed, jobs=1) for seed in (0, 1))
    assert list(same.score(table)) == pytest.approx(list(model.score(table)), abs=0.02)
    assert np.abs(seeded.score(table) - model.score(table)).mean() < 0.05


def test_the_baseline_is_scikit_learns_first_component_without_the_strains(table):
    found = cohort.fit_frailty(table, age="age", features=FEATURES, method="linear").score(table)
    assert abs(np.corrcoef(found, PCA(1).fit_transform(stats.zscore(table[FEATURES]))[:, 0])[0, 1]) == pytest.approx(1)
    strains = table.assign(strain=table["uid"] % 2)
    strains[FEATURES] += 9 * np.outer(strains["strain"], np.resize([1, -1], 12))
    plain, corrected = (
        cohort.fit_frailty(strains, **WHO, features=FEATURES, method="linear", strain=each) for each in ("", None)
    )
    assert corrected.score(table).corr(found) > 0.999 > abs(plain.score(table).corr(found)) + 0.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="f3"), "has no column 'f3'"),
        (lambda table: table.assign(f3=table["f3"] / 100), "'f3' is about 0.1.*Check its units"),
        (lambda table: table.assign(f3=table["f3"].mask(table.index == 4, -999)), "row 5.*--missing"),
        (lambda table: table[:1].assign(f3=table["f3"] * 1000), "Check its units"),
    ],
)
def test_scoring_refuses_a_missing_feature_and_other_units(table, model, change, message):
    with pytest.raises(netage.InputError, match=message):
        model.score(change(table))
    assert model.score(table.assign(f0=table["f0"].mask(table.index == 2))).isna().sum() == 1


def test_without_repeated_visits_the_baseline_is_named(table):
    with pytest.raises(netage.InputError, match=r"no subjects have repeated visits.*method linear"):
        cohort.fit_frailty(table.drop_duplicates("uid"), **WHO, features=FEATURES)


def test_one_animal_cannot_turn_the_score_round(table):
    single = table.groupby("uid").sample(random_state=0)
    odd = table.query("uid == 0").eval("age = 200 - age").assign(uid=-1)
    found = cohort.fit_frailty(pd.concat([single, odd]), **WHO, features=FEATURES, method="linear")
    assert found.score(table).corr(table["hidden"]) > 0.7
    with pytest.raises(netage.InputError, match="the same at all of a subject's visits"):
        cohort.fit_frailty(table.assign(age=table["uid"]), **WHO, features=FEATURES, method="linear")


def test_growth_is_fitted_before_the_frailest_have_gone():
    rates = cohort.aging_rates(cohort.simulate_frailty(animals=3000), score="hidden", **WHO)[0]
    assert list(rates["rate"]) == pytest.approx([0.025] * 2, rel=0.4)


def test_other_arms_are_not_taken_for_controls():
    table = cohort.simulate_frailty(animals=60, uneven=False)
    table["treated"] = np.array(["rapa", "none", "other"])[table["uid"] % 3]
    with pytest.raises(netage.InputError, match="also holds 'none', 'other'"):
        cohort.treatment_effect(table, **TREATED, treatment_value="rapa")
    three = cohort.treatment_effect(table, **TREATED, treatment_value="rapa", control_value="none").force
    two = cohort.treatment_effect(table.query("treated != 'other'"), **TREATED, treatment_value="rapa").force
    assert (three["p"], three["dropped"] > 0) == (pytest.approx(two["p"]), True)


def test_the_level_holds_when_older_animals_share_the_dates():
    def p(seed):
        random, (uid, visit) = np.random.default_rng(seed), np.divmod(np.arange(160), 4)
        score = random.normal(size=40)[uid] + random.normal(0, 0.5, 160) + random.normal(0, 1.5, 4)[visit]
        table = pd.DataFrame({"uid": uid, "age": 4 * (visit + uid % 2 * (uid % 8 < 6)), "treated": uid % 2})
        return cohort.treatment_effect(table, **TREATED | {"score": score}).force["p"]

    assert np.mean([p(seed) < 0.05 for seed in range(100)]) < 0.1


def test_groups_with_exact_ages_are_not_thinned_in_silence():
    table = pd.DataFrame({"age": [1] * 6 + list(range(2, 32)), "group": ["a", "b"] * 18, "score": range(36)})
    with pytest.raises(netage.InputError, match="15 rows share their age with too few"):
        cohort.compare_groups(table, score="score", group="group", control="a")


def test_features_of_noise_give_no_claim(table):
    noise = table.assign(**dict(zip(FEATURES, np.random.default_rng(0).normal(size=(12, len(table))), strict=True)))
    with pytest.raises(cohort.ConvergenceError, match="did not agree"):
        cohort.fit_frailty(noise, **WHO, features=FEATURES, steps=3000)


def test_simulated_survival_and_its_plateau_follow_the_theory():
    table = cohort.simulate_frailty(animals=20_000, interval=100)
    lifespans = table.eval("age + remaining").groupby(table["uid"]).first()
    for age in (100, 130, 200):
        spread = np.sqrt(0.06 * np.expm1(2 * 0.025 * age) / (2 * 0.025))
        assert (lifespans > age).mean() == pytest.approx(special.erf(16 / spread / np.sqrt(2)), abs=0.02)
    hazard = cohort.late_life_hazard(table, **WHO, remaining="remaining")
    late = hazard[hazard["from"] > 160]
    assert np.average(late["hazard"], weights=late["deaths"]) == pytest.approx(0.025, rel=0.1)
    assert hazard["gompertz"].iloc[-1] > hazard["high"].iloc[-1]


def test_growth_and_autocorrelation_equal_their_plain_forms():
    random, ages = np.random.default_rng(0), np.tile([10, 30, 50, 70], 300)
    own = np.repeat(random.normal(size=300), 4) + random.normal(size=1200)
    table = pd.DataFrame(
        {"uid": np.arange(1200) // 4, "age": ages, "exact": 2 + 0.5 * np.exp(0.03 * ages), "own": own + ages**2}
    )
    rates, _ = cohort.aging_rates(table, score="exact", **WHO)
    assert list(rates["doubling_time"]) == pytest.approx([np.log(2) / 0.03] * 2, rel=1e-4)
    wide = table.pivot(index="uid", columns="age", values="own")
    wide, found = (wide - wide.mean()).to_numpy(), cohort.autocorrelation(table, score="own", **WHO)
    assert list(found["r"]) == pytest.approx(
        [np.corrcoef(wide[:, :-lag].ravel(), wide[:, lag:].ravel())[0, 1] for lag in (1, 2, 3)]
    )


def test_clustered_errors_equal_the_formulas_with_whole_matrices():
    random = np.random.default_rng(0)
    cluster, others, cause = (
        random.integers(9, size=40),
        np.column_stack([np.ones(40), random.normal(size=40)]),
        random.normal(size=40),
    )
    outcome, design = random.normal(size=40), np.column_stack([cause, others])
    weights, left = np.linalg.pinv(design)[0], np.eye(40) - design @ np.linalg.pinv(design)
    parts = np.array(
        [
            left[:, own] @ linalg.fractional_matrix_power(left[np.ix_(own, own)], -0.5) @ weights[own]
            for own in (cluster == each for each in range(9))
        ]
    )
    spectrum, found = (
        np.linalg.eigvalsh(parts @ parts.T),
        clustered_slope(outcome, cause, np.hstack([others, others]), cluster),
    )
    assert (found.estimate, found.se, found.df) == pytest.approx(
        (weights @ outcome, np.linalg.norm(parts @ outcome), spectrum.sum() ** 2 / (spectrum @ spectrum))
    )


@pytest.mark.parametrize(("visit_shift", "uneven"), [(0, False), (1, False), (1, True)])
def test_the_treatment_test_holds_its_level(visit_shift, uneven):
    def p(seed):
        table = cohort.simulate_frailty(
            animals=40, interval=9, visit_shift=visit_shift, uneven=uneven, seed=seed, rate=0.05
        ).query("age < 58")
        noisy = table["hidden"] + np.random.default_rng(seed).normal(0, 0.5, len(table))
        return cohort.treatment_effect(table, **TREATED | {"score": noisy}).force["p"]

    assert stats.kstest([p(seed) for seed in range(120)], "uniform").pvalue > 0.01


def test_a_planted_force_is_found_in_its_own_units():
    table = cohort.simulate_frailty(animals=3000, force=0.03, visit_shift=1, uneven=False, interval=5).query("age < 60")
    force = cohort.treatment_effect(table, **TREATED, covariates="sex").force
    assert force["low"] < 0.03 * np.expm1(5 * 0.025) / (5 * 0.025) < force["high"] < force["low"] + 0.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(treated=table["treated"] * 2 - 1), "--treatment-value"),
        (lambda table: table.assign(treated=table["uid"] == 0), "at least 2 animals"),
        (lambda table: table.assign(treated=table["age"] > 40), "cannot be told from the visits"),
        (lambda table: table.drop_duplicates("uid"), "no animal has two visits"),
        (lambda table: pd.concat([table, table[:1]]), "has the 'uid' and 'age' of another"),
    ],
)
def test_a_design_that_cannot_show_a_force_is_refused(change, message):
    with pytest.raises(netage.InputError, match=message):
        cohort.treatment_effect(change(cohort.simulate_frailty(animals=30, uneven=False)), **TREATED)


def test_a_marker_that_only_goes_with_age_or_with_the_animal_is_not_found(table):
    random = np.random.default_rng(0)
    markers = {f"own{number}": random.normal(size=400)[table["uid"]] for number in range(30)} | {
        "clock": table["age"] + random.normal(size=len(table))
    }
    found = cohort.marker_correlations(
        table.assign(**markers), score="hidden", markers=[*markers, "f0"], **WHO
    ).set_index("marker")
    assert list(found.index[found["q"] < 0.05]) == ["f0"]
    assert found["r"]["clock"] > 0.5


def test_the_mouse_data(reference):
    folder = reference / "data/cohort/mouse"
    mice, others = pd.read_csv(folder / "mpd_data.csv.gz"), pd.read_csv(folder / "validation_data.csv.gz")
    options = WHO | {"features": mice.columns[9:21]}
    assert (
        np.median(
            [cohort.fit_frailty(mice, **options, seed=seed).score(others).corr(others["pfi"]) for seed in range(5)]
        )
        >= 0.644
    )
    linear = cohort.fit_frailty(mice.query("label == 'Peters4'"), **options, method="linear", strain="")
    assert cohort.fit_frailty(mice, **options, method="linear").score(others).corr(others["pfi"]) > 0.55
    assert linear.score(others).corr(others["pfi"]) == pytest.approx(0.586, abs=0.001)
    shifted = mice.assign(mort_tte=mice["mort_tte"] + 100)  # these figures include two rows with a negative time
    theirs = cohort.mortality_association(shifted, score="dFI", **WHO, remaining="mort_tte", event="mort_event").query(
        "age < 100"
    )
    assert list(theirs["spearman"]) == pytest.approx([-0.18, -0.23, -0.28, -0.31, -0.38, -0.37], abs=0.005)
    force = cohort.treatment_effect(
        folder / "rapamycin_data.csv.gz", score="dFI", **WHO, treatment="treatment", treatment_value=1
    ).force
    assert (force["estimate"] < 0, force["p"] < 0.01, force["treated_pairs"]) == (True, True, 36)
    diets = cohort.compare_groups(folder / "diets_data.csv.gz", score="dFI", group="group", control="RD").set_index(
        ["age", "sex"]
    )
    assert (diets["difference"]["78", "m"] > 0, diets["p"]["78", "m"]) == (True, pytest.approx(0.22, abs=0.005))


def test_the_commands(command, tmp_path, open_page):
    status, printed, _ = command(
        "cohort", "frailty", "fit", "--demo", "--steps=4000", "--quiet", f"--out={tmp_path / 'out'}"
    )
    assert (status, "An animal keeps its place" in printed) == (0, True)
    assert (
        open_page(tmp_path / "out/report.html").evaluate("[...document.images].map(image => image.naturalWidth > 0)")
        == [True] * 2
    )
    trial = cohort.simulate_frailty(animals=200, force=0.1, uneven=False, seed=2).query("age < 70")
    trial.assign(group=trial["uid"] % 5 == 0).to_csv(file := tmp_path / "trial.csv", index=False)
    given = [str(file), f"--model={tmp_path / 'out'}"]
    printed = command(
        "cohort", "frailty", "treatment", *given, "--subject=uid", "--treatment=treated", f"--out={tmp_path / 'trial'}"
    )[1]
    assert open_page(tmp_path / "trial/report.html").locator("h1").inner_text() == printed.splitlines()[0]
    assert printed.startswith("The treatment raises the score")
    assert command("cohort", "frailty", "groups", *given, "--control=false", f"--out={tmp_path / 'groups.tsv'}")[0] == 0
    assert list(pd.read_csv(tmp_path / "groups.tsv", sep="\t").groupby("age")["q"].max() < 0.01) == [
        False,
        True,
        True,
        True,
    ]
    assert "Keep one row for each" in command("cohort", "frailty", "groups", *given, "--control=false", "--by=sex")[2]
    assert "hidden" in command("cohort", "frailty", "markers", *given, "--marker=hidden", "--subject=uid")[1]
    assert (
        command("cohort", "frailty", "score", str(tmp_path / "out"), str(file), f"--out={tmp_path / 's.tsv'}")[0] == 0
    )
    assert np.corrcoef(pd.read_csv(tmp_path / "s.tsv", sep="\t")["frailty"], trial["hidden"])[0, 1] > 0.9


def test_a_saved_model_scores_the_same_and_format_1_still_opens(table, model, tmp_path):
    model.save(tmp_path / "model.json")
    assert list(cohort.load_model(tmp_path / "model.json").score(table)) == pytest.approx(
        list(model.score(table)), abs=1e-12
    )
    stored = Path(__file__).parent / "stored"
    assert cohort.load_model(stored / "frailty-1.json").score(table).corr(table["hidden"]) > 0.9
    assert cohort.load_model(stored / "treatment-effect-1.json").summary().startswith("The treatment raises")
