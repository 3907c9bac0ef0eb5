"""Ages, the choice of samples, adjustment, and donors."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage.controls import stability
from netage.trends.shuffles import draw, plan_shuffles


def read(sheet, **options):
    sheet = pd.DataFrame(sheet).add_prefix("s", axis=0)
    values = pd.DataFrame(np.random.default_rng(0).uniform(4, 9, (5, len(sheet))), list("ABCDE"), sheet.index)
    return netage.read_expression(values, sheet, **options)


@pytest.mark.parametrize(
    ("heading", "texts", "ages"),
    [
        ("age", ["45", "45 years", "6 months", "age (yrs): 45", "60-69"], [45, 45, 0.5, 45, 64.5]),
        ("Age (months)", ["6", "2 y", "18"], [0.5, 2, 1.5]),
        ("age", ["3 mo", "24-month-old", "12M"], [3, 24, 12]),
        ("AGE", ["1 year 6 months", "2.5yrs", "0,5", "365.25 days"], [1.5, 2.5, 0.5, 1]),
        ("age_at_death", ["20 to 30", "40–49 years"], [25, 44.5]),
        ("characteristics_ch1", ["age: 45", "age: 50"], [45, 50]),
        ("age", ["week-4", "Week 12", "week -1"], [4, 12, -1]),
        ("age", ["(20,30]", "[30, 40)"], [25, 35]),
        ("age", ["0", "10 uM"], [0, 10]),
        ("age", ["E12.5", "E14.5"], [12.5, 14.5]),
        ("age", ["day 3", "Day7", "-1 "], None),
    ],
)
def test_ages_are_read_as_people_write_them(heading, texts, ages):
    if ages is None:
        with pytest.raises(netage.InputError, match="'-1' has no unit, beside 'day 3'"):
            read({heading: texts})
    else:
        assert read({heading: texts}).samples["age"].tolist() == ages


def test_what_was_done_to_the_ages_is_said():
    notes = " ".join(read({"age": ["45", "45 years", "6 months", "60-69"]}).notes)
    assert all(words in notes for words in ("put in years", "Bare numbers", "64.5 for '60-69'"))


@pytest.mark.parametrize(
    "text", ["90+", ">89", "90 or older", "over 90", "adult", "NA", "", "20 pcw", "69-60", "45?", "inf", "999", "-9"]
)
def test_an_age_in_doubt_is_refused_or_on_request_left_out(text):
    with pytest.raises(netage.InputError, match=r"row 2: sample 's1' has .*--drop-unknown-ages"):
        read({"age": ["30", text, "50"]})
    found = read({"age": ["30", text, "50"]}, drop_unknown_ages=True)
    assert (found.values.columns.tolist(), found.dropped["samples of unknown age"]) == (["s0", "s2"], 1)


def test_any_ordered_number_serves_and_samples_can_be_chosen():
    sheet = {"Dose": ["0 uM", "5 uM", "50 uM", "500 uM", "?"], "sex": list("FfFFM"), "age": 1}
    found = read(sheet, age_column="dose", age_range=(5, None), subset={"Sex": "f"})
    assert found.samples["age"].to_dict() == {"s1": 5, "s2": 50, "s3": 500}
    assert (found.dropped["samples outside the subset"], found.dropped["samples outside the age range"]) == (1, 1)
    assert read({"age": [6, 2], "age_unit": ["months", "years"]}).samples["age"].tolist() == [0.5, 2]
    assert read({"age (years)": ["", "2"], "age (days)": ["36.525", ""]}).samples["age"].tolist() == [0.1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"differ in 'Brain region' \('PFC', 'CBC'\).*--subset.*--adjust"),
        ({"subset": {"brain region": "liver"}}, "no sample has brain region = 'liver'. It has 'PFC', 'CBC'"),
        ({"subset": {"organ": "liver"}}, "has no column 'organ'"),
        ({"adjust": "brain_region", "age_range": (90, 99)}, "no sample has a known age from 90"),
        ({"subset": "batch"}, "takes conditions like"),
        ({"age_range": (9, 1)}, "age_range must be"),
        ({"adjust": ["brain region", "batch"]}, "explains 9.% of the variance in age"),
        ({"adjust": "brain region", "donor": "gap"}, "row 1: sample 's0' has no donor"),
    ],
)
def test_bad_choices_are_named(options, message):
    sheet = {
        "age": [20, 21, 22, 23, 70, 71, 72, 85],
        "Brain region": ["PFC", "CBC"] * 4,
        "batch": list("aaaabbbb"),
        "gap": ["NA", *"abcdefg"],
    }
    with pytest.raises(netage.InputError, match=message):
        read(sheet, **options)


def test_a_sheet_from_geoquery_gives_its_donors_and_tissues():
    sheet = {
        "characteristics_ch1": ["age: 20", "age: 40"],
        "age:ch1": [20, 40],
        "characteristics_ch1.1": ["participant id: 3", "participant id: 4"],
    }
    assert read(sheet).samples.to_numpy().tolist() == [[20, "3"], [40, "4"]]
    for tissues in ({"characteristics_ch1.2": ["tissue: liver", "tissue: lung"]}, {"Tissue.Name": ["liver", "lung"]}):
        with pytest.raises(netage.InputError, match="the samples differ in"):
            read(sheet | tissues)


def test_one_followed_donor_among_many_is_refused():
    with pytest.raises(netage.InputError, match=r"1 of the 5 donors \('a'\) have several ages"):
        read({"age": range(20, 26), "donor": list("aabcde")})


def test_samples_are_matched_by_their_files_names_and_never_by_row_numbers(write):
    sheet = write("s.csv", '"","sample","age"\n"1","c_3",80\n"2","c_1",20\n"3","c_2",50\n')
    values = pd.DataFrame(
        np.full((2, 3), 5.5), ["A", "B"], ["/data/c_1.sorted.bam", "c_2Aligned.sortedByCoord.out.bam", "c_3.CEL.gz"]
    )
    assert netage.read_expression(values, sheet).samples["age"].tolist() == [20, 50, 80]
    for names in (["1", "2", "3"], ["1_c", "2_c", "3_c"]):
        with pytest.raises(netage.InputError, match="gives no age for 3 of the 3"):
            netage.read_expression(values.set_axis(names, axis=1), sheet)
    found = netage.read_expression(values.assign(other=6.5), sheet, drop_unknown_ages=True)
    assert (len(found.samples), found.dropped["samples of unknown age"]) == (3, 1)


def test_a_table_of_samples_is_its_own_sheet_for_any_named_column():
    table = pd.DataFrame(
        {"Passage": [3, 9], "pid": [7, 8], "weight": [61, 110], "TP53": [5.5, 6.5], "ATM": [7.5, 8.5]}, ["a", "b"]
    )
    found = netage.read_expression(table, age_column="passage", donor="pid")
    assert (found.values.index.tolist(), found.samples.to_numpy().tolist()) == (["TP53", "ATM"], [[3, "7"], [9, "8"]])


def test_gtex_is_read_from_its_three_files(write):
    names = [f"GTEX-{donor}-0{tissue}26-SM-5{donor}" for donor in ("1A", "2B", "3C") for tissue in (1, 2)]
    values = pd.DataFrame(np.arange(12).reshape(2, 6) / 2 + 3, ["ENSG00000141510.18", "ENSG00000135679.25"], names)
    gct = "#1.2\n2\t6\n" + pd.concat(
        [pd.Series(["TP53", "MDM2"], values.index, name="Description"), values], axis=1
    ).to_csv(sep="\t")
    tissues = "SAMPID\tSMTS\tSMTSD\n" + "".join(
        f"{name}\t{kind}\t{kind} - all\n" for name, kind in zip(names, ["Brain", "Skin"] * 3, strict=True)
    )
    donors = "SUBJID\tSEX\tAGE\nGTEX-3C\t1\t20-29\nGTEX-1A\t2\t60-69\nGTEX-2B\t1\t50-59\nGTEX-4D\t1\t50-59\n"
    found = netage.read_expression(
        write("m.gct", gct), [write("a.txt", tissues), write("b.txt", donors)], subset={"SMTSD": "Skin - all"}
    )
    assert found.samples.to_numpy().tolist() == [[64.5, "GTEX-1A"], [54.5, "GTEX-2B"], [24.5, "GTEX-3C"]]
    for network in ([("TP53", "MDM2")], [("ENSG00000141510", "ENSG00000135679")]):
        assert netage.Study(network, found).means.to_numpy().tolist() == values.iloc[::-1, 5::-2].to_numpy().tolist()


@pytest.mark.parametrize(("transform", "function"), [("log", np.log), ("rank", stats.rankdata)])
def test_trends_can_be_against_a_transform_of_age(transform, function):
    study = netage.simulate(genes=60, ages=2.0 ** np.arange(-3, 7), replicates=2).study(age_transform=transform)
    result = netage.analyze(study, methods="netwalk-star", thresholds=4, centralities="degree", permutations=1000)
    degrees = result.centrality("degree", "netwalk-star").loc[result.trends["gene"]]
    np.testing.assert_allclose(
        result.trends["r"], stats.pearsonr(degrees, np.atleast_2d(function(study.ages)), axis=1)[0], atol=1e-9
    )
    assert study.ages.max() == 64
    with pytest.raises(netage.InputError, match="age 0 has no logarithm"):
        netage.simulate(ages=range(5)).study(age_transform="log")


def test_adjusting_removes_a_batch_and_keeps_age():
    random, sheet = (
        np.random.default_rng(0),
        pd.DataFrame({"age": np.repeat(np.arange(20, 80, 2), 2), "batch": [1, 2] * 30}),
    )
    sheet["rin"] = np.tile([7.1, 7.1, 9.3, 9.3, 9.3, 9.3, 7.1, 7.1], 8)[:60]
    clean = pd.DataFrame(8 + np.outer(random.normal(0, 0.02, 20), sheet["age"] - 49)).add_prefix("G", axis=0)
    values = (
        clean
        + np.outer(random.normal(size=20), sheet["batch"] - 1.5)
        + 0.3 * (sheet["rin"] - sheet["rin"].mean()).to_numpy()
    )
    values.iloc[0, 5] = clean.iloc[0, 5] = np.nan
    found = netage.read_expression(values, sheet.rename_axis("sample"), adjust=["batch", "RIN"])
    np.testing.assert_allclose(found.values, clean, atol=0.03)


def test_a_batch_that_goes_with_age_gives_no_false_trends():
    random, ages = np.random.default_rng(0), np.arange(20, 80)
    sheet = pd.DataFrame({"age": ages, "batch": (ages + random.normal(0, 6, 60)) // 25}).rename_axis("sample")
    values = pd.DataFrame(
        8 + random.normal(size=(4000, 60)) + np.outer(random.normal(size=4000), sheet["batch"] % 2)
    ).add_prefix("G", axis=0)
    found = netage.read_expression(values, sheet, adjust="batch")
    assert "were scaled by" in found.notes[0]
    assert np.mean(stats.pearsonr(found.values, np.atleast_2d(ages), axis=1)[1] < 0.01) == pytest.approx(
        0.01, abs=0.005
    )


def donor_study(seed, ages, effect=0.0, personal=0.5, genes=200):
    """A row of `ages` for each donor, who has a level of their own for every gene."""
    simulation, random = (
        netage.simulate(genes=genes, ages=ages.ravel(), effect=effect, noise=0.2, seed=seed),
        np.random.default_rng(seed),
    )
    values = simulation.expression.values
    sheet = simulation.expression.samples.assign(subject=np.repeat(np.arange(len(ages)), ages.shape[1]))
    return simulation, values + random.normal(0, personal, (len(values), len(ages)))[:, sheet["subject"]], sheet


def predictions(simulation, values, sheet, **options):
    study = netage.Study(simulation.network, netage.read_expression(values, sheet, **options))
    return netage.analyze(study, methods=["induced", "netwalk-star"], thresholds=4, permutations=50_000)


REPEATED = np.repeat(np.linspace(20, 86, 12), 4).reshape(12, 4)
FOLLOWED = np.linspace(20, 70, 10)[:, None] + [0, 5, 10, 15]


@pytest.mark.parametrize("ages", [REPEATED, FOLLOWED], ids=["four samples a donor", "followed"])
def test_with_no_age_effect_donors_give_next_to_no_predictions(ages):
    counts = [len(predictions(*donor_study(seed, ages)).predictions) for seed in range(10)]
    assert sum(counts) <= 3
    assert len(predictions(*donor_study(0, ages), donor="none").predictions) > 20


@pytest.mark.parametrize(
    "ages",
    [REPEATED, np.repeat([20, 20, 50, 50, 80, 80], 3).reshape(6, 3), np.repeat([20, 35, 50, 65, 80], 4).reshape(5, 4)],
)
def test_repeats_with_no_donors_named_stop_the_run(ages):
    _, values, sheet = donor_study(0, ages)
    with pytest.raises(netage.InputError, match=r"look like repeats.*--donor"):
        netage.read_expression(values, sheet[["age"]])
    assert netage.read_expression(values, sheet[["age"]], donor="age").samples["donor"].nunique() == len(
        np.unique(ages)
    )


@pytest.mark.parametrize("ages", [[20, 80], [3, 12, 24], [20, 35, 50, 65, 80], range(20, 80, 4)])
@pytest.mark.parametrize("planted", [0, 150])
def test_independent_samples_of_one_age_are_not_taken_for_repeats(ages, planted):
    simulation = netage.simulate(ages=ages, replicates=5, planted=planted)
    assert "the samples are taken as independent" in simulation.study().notes()[-1]


def test_followed_donors_are_centred_and_shuffled_within_donor():
    random, donors, ages = np.random.default_rng(0), list("abcabcab"), np.array([20, 50, 70, 25, 55, 78, 25, 61.0])
    values = random.normal(size=(6, 8)) + 0.2 * ages
    values[0] = [1, 2, 3, 1, 2, 3, 1, 2]
    found = netage.trend_test(values, ages, donors=donors)

    def within(rows):
        return pd.DataFrame(rows).T.groupby(donors).transform(lambda own: own - own.mean()).T.to_numpy()

    visits = pd.Series(ages).groupby(donors)
    orders = itertools.product(*(set(itertools.permutations(own)) for _, own in visits))
    shuffled = np.array([np.concatenate(order) for order in orders])[
        :, np.argsort(np.concatenate(list(visits.indices.values())))
    ]
    r = np.corrcoef(within(values[1:]), within([ages, *shuffled]))[:5, 5:]
    assert found.iloc[0].isna().all()
    np.testing.assert_allclose(found["r"][1:], r[:, 0])
    np.testing.assert_allclose(found["p"][1:], (np.abs(r[:, 1:]) >= np.abs(r[:, :1]) - 1e-6).mean(axis=1))

    shuffles = plan_shuffles(ages, 10, 0, donors=pd.factorize(np.array(donors))[0])
    seen = pd.Series(map(tuple, draw(shuffles, 0, 5000))).value_counts()
    assert len(seen) == len(shuffled) == 36
    assert stats.chisquare(seen).pvalue > 0.001


def test_a_change_within_donors_is_found_and_the_controls_keep_donors_whole(tmp_path):
    simulation, values, sheet = donor_study(0, FOLLOWED, effect=8, personal=0.3)
    predictions(simulation, values, sheet).save(tmp_path)
    result = netage.load_result(tmp_path)
    assert len(result.study.groups) == 40
    assert "10 donors are followed" in result.summary()
    assert len(simulation.planted.intersection(result.genes("netwalk-star"))) >= 7
    assert netage.shuffling_control(result, shuffles=20).draws["predicted"].mean() < 1
    first, second = (result.study.samples.loc[half, "donor"] for half in stability.split_donors(result.study, 0, 0))
    assert (len(first), set(first) & set(second)) == (20, set())
    assert netage.stability_control(result, halves=2).halves["predicted"].min() > 0


SHEET = {
    "age": [20, 30, 40, 50],
    "sex": ["F", "female", "M", "M"],
    "rin": [6.5, 7, 9, "NA"],
    "note": ["", "bad", "", ""],
}


@pytest.mark.parametrize(
    ("subset", "ages"),
    [
        ("sex=F", [20, 30]),
        ({"Sex": "female"}, [20, 30]),
        ("sex != m", [20, 30]),
        ("note!=bad", [20, 40, 50]),
        ("RIN>=7", [30, 40]),
        (["rin>6.5", "rin<9"], [30]),
        (["age=20", "age=40", "sex=M"], [40]),
    ],
)
def test_conditions_choose_the_samples(subset, ages):
    assert read(SHEET, subset=subset).samples["age"].tolist() == ages


@pytest.mark.parametrize("subset", [{"sex!": "M"}, "rin=>7", "sex>1"])
def test_a_condition_is_never_read_as_another(subset):
    with pytest.raises(netage.InputError):
        read(SHEET, subset=subset)


def test_the_values_outside_a_subset_are_named():
    assert "Others have M (2)." in read(SHEET, subset="sex=F").notes[0]


@pytest.mark.parametrize("heading", ["age", "Age (yrs)"])
@pytest.mark.parametrize("slip", [999, -9, 630])
def test_a_code_or_a_slip_is_no_age(heading, slip):
    sheet = {heading: [*range(20, 80, 2), slip]}
    with pytest.raises(netage.InputError, match=f"'{slip}', which looks like a slip"):
        read(sheet)
    assert read(sheet, drop_unknown_ages=True).samples["age"].max() == 78
    assert read({"age (days)": sheet[heading]}).samples["age"].iloc[-1] == slip


def test_two_columns_of_ages_must_agree():
    assert read({"age": [1, 2, 4], "age (months)": [12, 24, 48]}).samples["age"].tolist() == [1, 2, 4]
    with pytest.raises(netage.InputError, match="several columns of ages"):
        read({"age": [1, 1, 2, 2], "age (yrs)": [20, 35, 60, 90]})


def test_a_word_among_measurements_does_not_make_them_categories():
    sheet = {"age": range(20, 80, 2), "rin": [*np.random.default_rng(0).uniform(6, 9, 29).round(1), "n.d."]}
    with pytest.raises(netage.InputError, match=r"--subset 'rin!=n\.d\.'"):
        read(sheet, adjust="rin")
    assert "'rin' as a line" in read(sheet, adjust="rin", subset="rin!=n.d.").notes[-1]
