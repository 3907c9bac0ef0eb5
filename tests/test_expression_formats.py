"""A study is written in each format, from the format's specification, and read back."""

import gzip
import io
import warnings

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

import netage
from netage.io import bulk
from netage.io.expression import matrices

GENES = ["TP53", "NA", "NAN", "SEPT2", "C1orf43", "HLA-A", "ATM", "WRN"]


@st.composite
def studies(draw):
    random, genes, samples = (
        np.random.default_rng(draw(st.integers(0, 99))),
        draw(st.integers(3, 8)),
        draw(st.integers(2, 6)),
    )
    values = pd.DataFrame(
        random.uniform(3, 14, (genes, samples)), GENES[:genes], [f"GSM{n}" for n in range(1, samples + 1)]
    )
    values.iloc[1, 0] = draw(st.sampled_from([np.nan, 7.0]))
    return values, pd.Series(random.integers(20, 90, samples) + 0.5, values.columns, name="age")


def probes(values):
    return values.set_axis([f"{1000 + row}_at" for row in range(len(values))]).rename_axis("ID_REF")


def platform_table(values):
    rows = "".join(f"{probe}\ta gene\t{gene}\n" for probe, gene in zip(probes(values).index, values.index, strict=True))
    return f"#ID = probe\n!platform_table_begin\nID\tGene Title\tGene Symbol\n{rows}!platform_table_end\n"


def series_matrix(values, ages):
    def row(key, cells):
        return "\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n"

    # Characteristics stand in any order, so each row has some of each.
    first, second = zip(
        *([f"Age (yrs): {age}", "tissue: brain"][:: 1 if place % 2 else -1] for place, age in enumerate(ages)),
        strict=True,
    )
    top = (
        '!Series_title\t"Aging, a study"\n\n'
        + row("!Sample_title", ages.index + " title")
        + row("!Sample_geo_accession", ages.index)
    )
    top += row("!Sample_characteristics_ch1", first) + row("!Sample_characteristics_ch1", second)
    table = probes(values).to_csv(sep="\t", quoting=2, na_rep="null").replace('"null"', "null")
    return f"{top}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def family(values, ages, detection=None, platform="GPL1"):
    text = f"^DATABASE = GeoMiame\n^SERIES = GSE1\n^PLATFORM = {platform}\n{platform_table(values)}"
    for sample, column in probes(values).items():
        table = column.to_frame("VALUE").assign(
            **{name: cells[sample].to_numpy() for name, cells in (detection or {}).items()}
        )
        text += (
            f"^SAMPLE = {sample}\n!Sample_characteristics_ch1 = age: {ages[sample]}\n!Sample_platform_id = {platform}\n"
        )
        text += (
            f"!Sample_data_row_count = {len(table)}\n#VALUE = RMA\n!sample_table_begin\n"
            + table.to_csv(sep="\t")
            + "!sample_table_end\n"
        )
    return text


def data_set(values, ages):
    subsets = (
        f"^SUBSET = GDS1_1\n!subset_description = {age} years\n!subset_sample_id = {','.join(names)}\n"
        "!subset_type = age\n"
        for age, names in ages.groupby(ages).groups.items()
    )
    table = pd.concat(
        [pd.Series(values.index, probes(values).index, name="IDENTIFIER"), probes(values)], axis=1
    ).assign(GI=7)
    return (
        "^DATABASE = Geo\n^DATASET = GDS1\n"
        + "".join(subsets)
        + "^DATASET = GDS1\n!dataset_table_begin\n"
        + table.to_csv(sep="\t", na_rep="null")
        + "!dataset_table_end\n"
    )


def gct(values, ages=None):
    table = pd.concat([pd.Series("na", values.index, name="Description"), values], axis=1).rename_axis("Name")
    header, body = table.to_csv(sep="\t").split("\n", 1)
    if ages is None:
        return f"#1.2\n{len(values)}\t{values.shape[1]}\n{header}\n{body}"
    return (
        f"#1.3\n{len(values)}\t{values.shape[1]}\t1\t1\n{header}\nage\tna\t" + "\t".join(map(str, ages)) + f"\n{body}"
    )


def workbook(values, ages):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="openpyxl") as book:
        values.to_excel(book, sheet_name="Expression", startrow=2, startcol=1)
        ages.rename_axis("Sample").to_excel(book, sheet_name="Ages")
        book.sheets["Expression"]["A1"] = "Table S1"
    return buffer.getvalue()


def h5ad(values, ages, path, form):
    with warnings.catch_warnings(action="ignore"):
        anndata.AnnData(form(values.T.to_numpy()), ages.to_frame(), pd.DataFrame(index=values.index)).write_h5ad(path)
    return path


def in_workbook(path):
    return {"source": f"{path}#expression", "samples": f"{path}#Ages"}


FORMATS = {
    "series matrix": lambda v, a, w: {
        "source": w("m", gzip.compress(series_matrix(v, a).encode())),
        "platform": w("p", "^Annotation\n" + platform_table(v)),
    },
    "series matrix and a plain platform": lambda v, a, w: {
        "source": w("m", series_matrix(v, a).replace("\n", "\r\n")),
        "platform": w("p", "".join(f"{probe},{gene}\n" for probe, gene in zip(probes(v).index, v.index, strict=True))),
    },
    "series matrix and R's platform": lambda v, a, w: {
        "source": w("m", series_matrix(v, a)),
        "platform": w(
            "p", pd.DataFrame({"PROBEID": [*probes(v).index], "SYMBOL": v.index}, range(1, len(v) + 1)).to_csv()
        ),
    },
    "counts beside a series matrix": lambda v, a, w: {
        "source": w("m", v.add_suffix(" title").to_csv()),
        "samples": w("s", series_matrix(v.iloc[:0], a)),
    },
    "SOFT series": lambda v, a, w: {"source": w("m", family(v, a))},
    "SOFT data set": lambda v, a, w: {"source": w("m", data_set(v, a))},
    "GCT 1.2": lambda v, a, w: {"source": w("m", gct(v)), "samples": a},
    "GCT 1.3": lambda v, a, w: {"source": w("m", gct(v, a))},
    "Excel": lambda v, a, w: in_workbook(w("book.xlsx", workbook(v, a))),
    "Parquet": lambda v, a, w: {"source": w("m", v.to_parquet()), "samples": w("s", a.to_frame().to_parquet())},
    "Parquet with no index": lambda v, a, w: {
        "source": w("m", v.rename_axis("gene").reset_index().to_parquet()),
        "samples": a,
    },
    "AnnData": lambda v, a, w: {"source": h5ad(v, a, w("m.h5ad", ""), np.array)},
    "sparse AnnData": lambda v, a, w: {"source": h5ad(v, a, w("m.h5ad", ""), sparse.csr_matrix)},
    "samples in rows": lambda v, a, w: {"source": w("m", v.T.to_csv(sep=";", decimal=",")), "samples": a},
    "samples in rows, beside their ages": lambda v, a, w: {"source": w("m", pd.concat([a, v.T], axis=1).to_csv())},
    "R's table": lambda v, a, w: {"source": w("m", v.to_csv(sep=" ", index_label=False, na_rep="NA")), "samples": a},
    "featureCounts' columns": lambda v, a, w: {
        "source": w("m", "# Program\n" + v.assign(Chr="1", Start=5, Length=90).to_csv(sep="\t")),
        "samples": a,
    },
    "linear": lambda v, a, w: {"source": w("m", (2**v - 1).to_csv()), "samples": a, "scale": "linear"},
}


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(study=studies())
def test_a_study_reads_back_from_every_format(write, form, study):
    values, ages = study
    found = netage.read_expression(**FORMATS[form](values, ages, write))
    assert found.values.index.tolist() == values.index.tolist()
    np.testing.assert_allclose(found.values, values, rtol=1e-14)
    assert found.samples["age"].tolist() == ages.tolist()


@pytest.fixture
def small():
    values = pd.DataFrame(np.random.default_rng(0).uniform(3, 14, (8, 4)), GENES, [f"GSM{n}" for n in range(4)])
    return values, pd.Series([20.0, 40, 60, 80], values.columns, name="age")


def test_a_regular_table_is_read_in_bulk_and_equals_the_reading_by_row(write, small, monkeypatch):
    values, ages = small
    file = write(
        "m.tsv", values.assign(about="text").to_csv(sep="\t") + "\t\t\t\t\t\n" + "ZZZ\t1\tNA\t2\t3\t\n\n# end\n"
    )
    monkeypatch.setattr(bulk, "_BLOCK_BYTES", 400)
    with monkeypatch.context() as patch:
        patch.delattr(matrices, "_by_row")
        fast = netage.read_expression(file, ages)
    monkeypatch.setattr(bulk, "NUMBER", "int8")
    slow = netage.read_expression(file, ages)
    pd.testing.assert_frame_equal(fast.values, slow.values, check_exact=True)
    assert (fast.dropped, len(fast.values)) == (slow.dropped, 9)


@pytest.mark.parametrize("form", [series_matrix, family, data_set, gct])
def test_a_cut_file_is_refused(write, small, form):
    whole = form(*small).splitlines(keepends=True)
    for lost in (1, 2, 5):
        with pytest.raises(netage.InputError, match="cut short"):
            netage.read_expression(write("m", "".join(whole[:-lost])), small[1])


def test_an_empty_geo_table_and_numbered_probes_say_what_to_give(write, small):
    values, ages = small
    with pytest.raises(netage.InputError, match=r"empty.*supplementary"):
        netage.read_expression(write("m", series_matrix(values.iloc[:0], ages)))
    with pytest.raises(netage.InputError, match=r"numbered probes.*--platform"):
        netage.Study(
            [(1000, 1001), (1001, 7157)],
            netage.read_expression(write("m", series_matrix(values, ages).replace("_at", ""))),
        )
    with pytest.raises(netage.InputError, match="not in the platform"):
        netage.read_expression(write("m", series_matrix(values, ages)), platform=write("p", "a\tTP53\nb\tATM\n"))
    with pytest.raises(netage.InputError, match=r"sheets 'Expression', 'Ages'.*#SHEET"):
        netage.read_expression(write("b.xlsx", workbook(values, ages)), ages)


def test_probes_of_one_gene_are_averaged_and_those_of_none_or_several_dropped(write, small):
    values, ages = small
    values.index = ["ATM", "ATM /// ATM", "HBA1 /// HBA2", "---", "", "TP53", "WRN", "XPA"]
    found = netage.read_expression(write("m", family(values, ages)))
    assert (found.dropped["probes of several genes"], found.dropped["rows with a missing name"]) == (1, 2)
    study = netage.Study([("ATM", "TP53"), ("TP53", "WRN")], found)
    np.testing.assert_allclose(study.means.loc["ATM"], values.iloc[:2].mean())


def test_a_series_of_two_platforms_needs_one_chosen(write, small):
    values, ages = small
    first, second = family(values.iloc[:, :2], ages), family(values.iloc[::-1, 2:], ages, platform="GPL2")
    split = [text.index("^SAMPLE") for text in (first, second)]
    file = write("m", first[: split[0]] + second[: split[1]] + first[split[0] :] + second[split[1] :])
    with pytest.raises(netage.InputError, match="differ in 'platform_id'"):
        netage.read_expression(file)
    found = netage.read_expression(file, subset={"platform_id": "GPL2"}).values
    np.testing.assert_allclose(found.loc[GENES], values.iloc[:, 2:])


def test_detection_is_taken_from_wherever_it_stands(write, small):
    values, ages = small
    p_values, calls = (values < 8) * 0.5 + 0.01, (values >= 8).map({True: "P", False: "A"}.get)
    beside = [
        {f"{name}.AVG_Signal": values[name], f"{name}.BEAD_STDERR": 300.0, f"{name}.Detection Pval": p_values[name]}
        for name in values
    ]
    mas5 = pd.concat([part for name in values for part in (values[name], calls[name].rename("ABS_CALL"))], axis=1)
    for options in (
        {"source": write("a", family(values, ages, {"ABS_CALL": calls}))},
        {
            "source": write(
                "b", family(values, ages, {"ABS_CALL": calls.replace("A", "P"), "DETECTION P-VALUE": p_values})
            )
        },
        {"source": write("c", pd.concat(map(pd.DataFrame, beside), axis=1).to_csv()), "samples": ages},
        {"source": write("d", mas5.to_csv()), "samples": ages},
        {"source": values, "samples": ages, "detection": write("e", calls.to_csv())},
    ):
        assert netage.read_expression(**options).detected.to_numpy().tolist() == (values >= 8).to_numpy().tolist()


@pytest.fixture
def levels():
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(6, 3, (500, 1)) + random.normal(0, 0.3, (500, 6))).add_prefix("G", axis=0)
    return values, dict(enumerate(range(20, 80, 10)))


def test_illuminas_detection_scores_are_turned_round(levels):
    values, ages = levels
    scores = 1 / (1 + np.exp(-3 * (values - 5)))
    assert (
        netage.read_expression(values, ages, detection=scores).detected.to_numpy().tolist()
        == (1 - scores < 0.04).to_numpy().tolist()
    )


def test_counts_are_normalised_and_intensities_logged(levels):
    values, ages = levels
    counts = (2**values * [1, 1, 2, 2, 4, 4]).round()
    totals = pd.DataFrame(10**7, ["__no_feature"], values.columns)
    found = netage.read_expression(pd.concat([counts, totals]), ages)
    np.testing.assert_allclose(found.values, np.log2(counts / counts.sum() * 1e6 + 1))
    assert "taken for counts" in found.notes[0]
    found = netage.read_expression(2**values - 3, ages)
    np.testing.assert_allclose(found.values, np.log2((2**values - 3).clip(lower=0) + 1))
    assert "linear intensities" in found.notes[0]
    np.testing.assert_allclose(netage.read_expression(counts, ages, scale="linear").values, np.log2(counts + 1))
    np.testing.assert_array_equal(netage.read_expression(counts, ages, scale="log").values, counts)
    assert not netage.read_expression(values, ages).notes


def test_values_below_a_reference_are_shifted_and_centred_ones_refused(levels):
    values, ages = levels
    found = netage.read_expression(values - 10, ages)
    np.testing.assert_allclose(found.values, values - values.min(axis=None))
    assert "was added to all" in found.notes[0]
    by_gene = values.sub(values.mean(axis=1), axis=0)
    for centred in (
        by_gene,
        by_gene * 1000,
        values - values.median(),
        values.sub(values[0], axis=0),
        by_gene.div(values.std(axis=1), axis=0),
    ):
        with pytest.raises(netage.InputError, match="look centred"):
            netage.read_expression(centred, ages)
    with pytest.raises(netage.InputError, match="too large for a log scale, on which sample '0'"):
        netage.read_expression(pd.concat([values.iloc[:, :3], 2 ** values.iloc[:, 3:]], axis=1), ages)


def test_estimated_counts_are_counts_and_doubtful_scales_are_refused(levels):
    values, ages = levels
    linear = 2**values * [1, 1, 2, 2, 4, 4]
    assert (
        "taken for counts" in netage.read_expression(linear.round().where(linear < 50, linear.round(2)), ages).notes[0]
    )
    with pytest.raises(netage.InputError, match=r"totals of its samples differ .*--scale counts"):
        netage.read_expression(linear, ages)
    with pytest.raises(netage.InputError, match="mark between its thousands"):
        netage.read_expression(linear.round().clip(upper=900_000).map("{:,.0f}".format), ages)
    with pytest.raises(netage.InputError, match="-999 is too low"):
        netage.read_expression(values.T.assign(G7=-999).T, ages)


def test_totals_and_codes_for_gaps_do_not_pass_for_a_linear_scale(levels):
    values, ages = levels
    np.testing.assert_array_equal(
        netage.read_expression(pd.concat([values, values.sum().to_frame("Total").T]), ages).values, values
    )
    with pytest.raises(netage.InputError, match=r"gene 'G7'.*999 is too large for the log scale of the rest"):
        netage.read_expression(values.T.assign(G7=999).T, ages)


def test_a_matrix_past_the_limit_is_refused_from_its_header(write):
    with pytest.raises(netage.InputError, match="over the limit"):
        netage.read_expression(write("m.gct", "#1.2\n3000000\t5\n"), {"a": 1})


def test_a_sheet_keeps_what_geo_says_of_the_samples(write):
    values = pd.DataFrame(np.random.default_rng(0).uniform(4, 9, (4, 3)), GENES[:4], ["GSM1", "GSM2", "GSM3"])
    ages = pd.Series([20, 40, 60], values.columns)
    file = write("m", series_matrix(values, ages).replace("tissue: brain", "tissue: liver", 1))
    for sheet in (ages + 5, (ages + 5).add_suffix(" title")):
        with pytest.raises(netage.InputError, match="differ in 'tissue'"):
            netage.read_expression(file, sheet)
        found = netage.read_expression(file, sheet, subset="tissue=brain")
        assert found.samples["age"].to_dict() == {"GSM2": 45, "GSM3": 65}
        assert "3 samples different ages" in found.notes[0]


def test_sheets_of_the_same_columns_are_stacked_under_any_heading(write):
    values = pd.DataFrame(np.random.default_rng(0).uniform(4, 9, (4, 3)), GENES[:4], ["GSM1", "GSM2", "GSM3"])
    top = "Donor,,Lab\nGEO accession,Age (yrs),RIN\n"
    sheets = [write("a", top + "GSM1,20,7\nGSM3,60,8\n"), write("b", top + "GSM2,40,7\n")]
    assert netage.read_expression(values, sheets).samples["age"].tolist() == [20, 40, 60]


def test_geos_ages_and_their_unit_yield_to_a_sheets(write):
    values = pd.DataFrame(np.random.default_rng(0).uniform(4, 9, (4, 3)), GENES[:4], ["GSM1", "GSM2", "GSM3"])
    ages = pd.Series([20, 40, 60], values.columns)
    file = write("m", series_matrix(values, ages).replace("tissue: brain", "age unit: days", 2))
    assert netage.read_expression(file, ages.to_frame("age_years")).samples["age"].tolist() == [20, 40, 60]
    with pytest.raises(netage.InputError, match="no column of ages"):
        netage.read_expression(file, ages.to_frame("years"))
    batches = pd.DataFrame({"batch": ["a", "a", "b"]}, values.columns)
    found = netage.read_expression(write("n", series_matrix(values, ages)), batches, subset="batch=a")
    assert found.samples["age"].tolist() == [20, 40]
