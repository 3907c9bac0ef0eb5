"""Cohort tables as people save them, and what their columns mean."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import netage
from netage import cohort

MODEL = {"time": "time", "event": "dead", "alpha": ["age", "sex"], "beta": "crp"}


@pytest.fixture(scope="module")
def table():
    table = cohort.simulate_gompertz(people=300).table[["time", "dead", "age", "sex", "crp"]].round(4)
    return table.assign(crp=table["crp"].mask(table.index % 50 == 7))


def same_fit(first, second, **options):
    found, wanted = cohort.fit_gompertz(first, **MODEL | options), cohort.fit_gompertz(second, **MODEL)
    assert (found.rows, found.dropped) == (wanted.rows, wanted.dropped) == (294, 6)
    assert found.estimates == pytest.approx(wanted.estimates, abs=1e-9)


def with_title(table, path):
    path.write_text("My cohort, 2024\n\n" + table.to_csv(index=False).replace("\n", "\r\n\r\n"), newline="")


WRITERS = {
    "plain.csv": lambda table, path: table.to_csv(path, index=False),
    "indexed.csv.gz": lambda table, path: table.to_csv(path, na_rep="NA"),
    "european.csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig"),
    "from_sas.txt": lambda table, path: table.rename(columns=str.upper).to_csv(path, sep="\t", na_rep="."),
    "title.csv": with_title,
    "book.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1),
    "table.parquet": lambda table, path: table.to_parquet(path),
    "stata.dta": lambda table, path: table.astype({"sex": "category"}).to_stata(path, write_index=False),
    "sas.XPT": lambda table, path: pyreadstat.write_xport(table, path, file_format_version=5),
    "spss.sav": pyreadstat.write_sav,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_way_of_saving_gives_the_same_fit(table, tmp_path, name):
    WRITERS[name](table, tmp_path / name)
    same_fit(tmp_path / name, table)


@pytest.mark.parametrize("coding", [("no", "YES"), ("False", "true "), (False, True), ("N", "y"), ("0.0", "1")])
def test_plain_codings_of_the_event_need_no_name(table, coding):
    same_fit(table.assign(dead=[coding[each] for each in table["dead"]]), table)


@pytest.mark.parametrize(("coding", "named"), [((1, 2), "2"), (("alive", "Dead"), "dead"), ((2, 1), 1.0)])
def test_any_other_coding_must_be_named(table, coding, named):
    coded = table.assign(dead=[coding[each] for each in table["dead"]])
    with pytest.raises(netage.InputError, match="Say which is the event: --event-value"):
        cohort.fit_gompertz(coded, **MODEL)
    with pytest.raises(netage.InputError, match="is never '7'"):
        cohort.fit_gompertz(coded, **MODEL, event_value=7)
    same_fit(coded, table, event_value=named)


def test_categories_ignore_letter_case_and_codes_can_be_named(table):
    same_fit(table.assign(sex=table["sex"].mask(table.index % 2 == 0, table["sex"].str.title() + ".")), table)
    same_fit(table.assign(sex=np.where(table["sex"] == "male", 10, 9)), table, categorical="sex")


def test_codes_for_missing_values_and_identifiers(table, tmp_path):
    table.fillna(-9).assign(id=[f"{row:04}" for row in table.index]).to_csv(tmp_path / "t.csv", index=False)
    read = cohort.read_cohort(tmp_path / "t.csv", missing=-9, text="ID")
    assert read["id"][7] == "0007"
    same_fit(read, table)


def spoilt(table, name, value, row=250):
    return table.assign(**{name: table[name].astype(object).mask(table.index == row, value)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: spoilt(t, "time", -1), "'time' is '-1' in row 251, but a time cannot be negative"),
        (lambda t: spoilt(t, "crp", "<0.1"), "'crp' is '<0.1' in row 251, which is no number"),
        (lambda t: spoilt(t, "crp", "1,234"), "'1,234' in row 251. That comma could mark decimals or thousands"),
        (lambda t: spoilt(t, "time", "#DIV/0!", row=299), "'time' is '#DIV/0!' in row 300"),
        (lambda t: spoilt(t, "age", np.inf), "'age' is 'inf' in row 251"),
        (lambda t: t.assign(dead=0), "no event in 'dead' among the 294 complete rows"),
        (lambda t: t.assign(crp=np.nan), "'crp' is missing in 300 rows"),
        (lambda t: t.assign(dead=t["dead"].where(t["dead"] == 1)), "'dead' is blank in 1.. of the 300 rows"),
        (lambda t: t.assign(id=t.index // 3), "300 rows have only 100 values of 'id'"),
        (lambda t: t.assign(age=70), "'age' is constant"),
        (lambda t: t.assign(age=3 * (t["sex"] == "male")), "'age', 'sex=male' are collinear"),
        (lambda t: t.assign(sex=[f"p{row}" for row in t.index]), "300 categories"),
        (lambda t: t.assign(time="2020-01-31"), "'2020-01-31' in row 1 .*no number"),
        (lambda t: t.rename(columns={"crp": "crpp"}), "no column 'crp'. The nearest: 'crpp'"),
        (lambda t: pd.concat([t, t["age"]], axis=1), "2 columns called 'age'"),
    ],
)
def test_a_fault_is_named_with_its_file(table, tmp_path, change, message):
    change(table).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(netage.InputError, match=f"t.csv: .*{message}"):
        cohort.fit_gompertz(tmp_path / "t.csv", **MODEL)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "1,0,3\n2,1,4\n", "Add a row that names the columns"),
        ("t.csv", "time,dead\n", "no rows"),
        ("t.csv", "time;cells\n1,5;1.200\n2,25;3.400\n", "decimal commas, but points in 'cells'"),
        ("t.dta", "time,dead\n1,0\n", "is damaged, or not what its extension says"),
    ],
)
def test_a_file_that_cannot_be_read_rightly_is_refused(write, name, text, message):
    with pytest.raises(netage.InputError, match=message):
        cohort.read_cohort(write(name, text))


def test_new_people_in_other_units_or_categories_are_refused(table):
    fit = cohort.fit_gompertz(table, **MODEL)
    with pytest.raises(netage.InputError, match=r"'age' is about 8\d\d.*Check its units"):
        fit.median_survival(table.assign(age=12 * table["age"]))
    with pytest.raises(netage.InputError, match=r"'sex' is 'm' in row 251\. The model knows only 'female', 'male'"):
        fit.median_survival(spoilt(table, "sex", "M"))
    coded = table.assign(sex=1 + (table["sex"] == "male"))
    with pytest.raises(netage.InputError, match="The model knows only '1', '2'"):
        cohort.fit_gompertz(coded, **MODEL).median_survival(coded.assign(sex=coded["sex"] - 1))
    assert fit.median_survival(table[["crp", "sex", "age"]]).isna().equals(table["crp"].isna())


def test_the_main_job_imports_no_cohort_code_and_maximum_likelihood_no_extra():
    script = """
import sys, netage, netage.cli, netage.batch, netage.leaderboard, netage.export
assert not [name for name in sys.modules if name.startswith(("netage.cohort", "jax"))]
sys.modules.update(dict.fromkeys(["jax", "numpyro", "arviz_stats", "pyreadstat"]))
table = netage.cohort.simulate_gompertz(people=200).table
netage.cohort.fit_gompertz(table, time="time", event="dead")
netage.cohort.gompertz_network(table, time="time", event="dead")
"""
    last = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()[-1]
    assert last.endswith("needs numpyro, from the cohort extra. In netage's clone: pip install '.[cohort]'")


def test_a_row_of_totals_does_not_pass_for_a_person(tmp_path):
    (file := tmp_path / "people.csv").write_text("id,crp\n1,2\n2,3\nTotal,5\n")
    with pytest.raises(netage.InputError, match="last row has 'Total' under 'id'"):
        cohort.read_cohort(file)
