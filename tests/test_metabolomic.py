"""MetaboAge and MetaboHealth, against MiMIR's own scores and their plain formulas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage import cohort

OLDER, NEWER = ["glc", "mufa", "mufa_fa"], ["Glucose", "MUFA", "MUFA %"]
REFERENCE = {"mean": 2.0, "sd": 0.2, "log_mean": np.log(2), "log_sd": 0.1}
AGE = pd.DataFrame(
    [
        {"term": "(Intercept)", "coef": 60},
        *({"term": name, "coef": coef, **REFERENCE} for name, coef in zip(OLDER, (1, -2, 4), strict=True)),
    ]
)
HEALTH = pd.DataFrame({"abbreviation": OLDER, "beta_value": [0.1, -0.2, 0.4]})


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(2, 0.15, (50, 3)), columns=OLDER)


@pytest.mark.parametrize(
    "files",
    [("PARAM_metaboAge.rda", "mort_betas.rda"), ("metaboage_coefficients.csv", "metabohealth_coefficients.csv")],
)
def test_scores_equal_mimirs(reference, files):
    folder = reference / "data/cohort/metabolomics"
    wanted = pd.read_csv(folder / "mimir_expected_scores.csv")
    for name, file in zip(("metaboage", "metabohealth"), files, strict=True):
        found = getattr(cohort, name)(folder / "mimir_synthetic_metabolites.csv.gz", folder / file)
        np.testing.assert_allclose(found[name], wanted[name], rtol=0, atol=1e-6)
        assert list(found["reason"] != "") == list(wanted[name].isna())


def test_older_and_newer_names_give_the_plain_formulas(table):
    for named in table, table.set_axis(NEWER, axis=1).iloc[:, ::-1]:
        assert list(cohort.metaboage(named, AGE)["metaboage"]) == pytest.approx(
            list(60 + (table - 2) / 0.2 @ [1, -2, 4])
        )
        assert list(cohort.metabohealth(named, HEALTH)["metabohealth"]) == pytest.approx(
            list(stats.zscore(np.log(table), ddof=1) @ [0.1, -0.2, 0.4])
        )


def test_each_person_left_out_has_a_reason(table):
    table.iloc[:4] = [[np.nan, 2, 2], [np.nan, np.nan, 2], [0, 2, 0], [2, 9, 2]]
    found = cohort.metaboage(table, AGE)[:4]
    assert list(found["reason"]) == ["", "missing: glc, mufa", "zero: glc, mufa_fa", "outlying: mufa"]
    assert list(found["metaboage"].fillna(-1)) == [60, -1, -1, -1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="mufa"), "lacks 1 of the score's 3 metabolites: 'mufa'"),
        (lambda table: table.assign(glc=table["glc"] * 18), "'glc' is about 3.*other units"),
        (lambda table: table.assign(Glucose=1), "the same metabolite"),
        (lambda table: table - 2, "as they were measured"),
    ],
)
def test_an_unfit_table_is_refused(table, change, message):
    with pytest.raises(netage.InputError, match=message):
        cohort.metaboage(change(table), AGE)


def test_the_command(command, table, tmp_path):
    for name, each in {
        "people": table.assign(id=[f"{row:03}" for row in range(50)]),
        "age": AGE,
        "health": HEALTH,
    }.items():
        each.to_csv(tmp_path / f"{name}.csv", index=False)
    files = f"--metaboage={tmp_path / 'age.csv'}", f"--metabohealth={tmp_path / 'health.csv'}"
    assert (
        command(
            "cohort", "metabolomics", str(tmp_path / "people.csv"), *files, "--keep=id", f"--out={tmp_path / 'out.tsv'}"
        )[0]
        == 0
    )
    found = pd.read_csv(tmp_path / "out.tsv", sep="\t", dtype={"id": str})
    assert found["id"][1] == "001"
    assert list(found["metaboage"]) == pytest.approx(list(cohort.metaboage(table, AGE)["metaboage"]))
