"""Real files of each format, against counts taken with bare pandas and networkx."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netage
from tests.oracles import edge_set


def table(path, **options):
    return pd.read_csv(path, **{"sep": "\t", "dtype": str, "keep_default_na": False} | options)


def biogrid(rows):
    rows = rows[(rows.iloc[:, 12] == "physical") & (rows.iloc[:, 15] == "9606") & (rows.iloc[:, 16] == "9606")]
    return rows.iloc[:, 7:9]


def intact(rows):
    rows = rows[~rows[1].str.startswith("chebi") & ~rows[11].str.contains("colocalization")]
    return rows[[4, 5]].apply(lambda cells: cells.str.extract(r":(\w+)\(gene name\)")[0])


def hint(rows):
    return pd.concat([rows[f"Gene_{end}"].replace("", None).fillna(rows[f"Uniprot_{end}"]) for end in "AB"], axis=1)


def detailed(rows):
    return rows[(rows["experimental"].astype(int) > 0) & (rows["combined_score"].astype(int) >= 400)].iloc[:, :2]


NETWORKS = {
    "formats/biogrid_tab3_sample.txt": lambda path: biogrid(table(path)),
    "formats/dip_ensembl.sif": lambda path: table(path).iloc[:, ::2],
    "formats/hint_2026_layout_sample.tsv": lambda path: hint(table(path)),
    "formats/hint_old_layout_sample.tsv": lambda path: hint(table(path)),
    "formats/hprd_BINARY_PROTEIN_PROTEIN_INTERACTIONS_sample.txt": lambda path: table(path, header=None)[[0, 3]],
    "formats/intact_19696444.mitab27.txt": lambda path: intact(table(path, header=None)),
    "formats/intact_bantscheff.mitab25.txt": lambda _: pd.DataFrame([["Q08345", "IRS1"]]),  # its one pair of proteins
    "formats/string_v12_links_detailed_sample.txt.gz": lambda path: detailed(table(path, sep=" ")),
    "formats/string_v12_protein_links_subset.txt": lambda path: table(path, sep=" ").iloc[:, :2],
    "ppi/biogrid_2015.tsv.gz": lambda path: table(path).iloc[:, 2:],
    "ppi/huri.txt": lambda path: table(path).iloc[:, :2],
    **{
        f"ppi/{name}": table
        for name in ("hprd.tsv", "biogrid_2020.tsv.gz", "biogrid_2024.tsv.gz", "string_2024.tsv.gz")
    },
}


@pytest.mark.parametrize("name", NETWORKS)
def test_networks(reference, name):
    path = reference / "data" / name
    graph = nx.Graph([(a, b) for a, b in NETWORKS[name](path).to_numpy().tolist() if a != b and "-" not in (a, b)])
    found, largest = netage.read_network(path), max(map(len, nx.connected_components(graph)))
    assert len(found.genes) == largest
    assert len(found.pairs) + found.dropped.get("edges outside the largest component", 0) == len(graph.edges)
    assert edge_set(found.edges.iloc[::97].to_numpy()) <= edge_set(graph.edges)


def test_string_is_named_by_its_info_file(reference):
    links, info = (reference / f"data/formats/string_v12_protein_{kind}_subset.txt" for kind in ("links", "info"))
    names = table(info).set_index("#string_protein_id")["preferred_name"].to_dict()
    wanted = table(links, sep=" ").iloc[:, :2].map(names.get).to_numpy()
    assert edge_set(netage.read_network([links, info]).edges.to_numpy()) == edge_set(wanted)


def geo_table(path):
    with gzip.open(path, "rt") as text:
        begin = next(number for number, line in enumerate(text, 1) if "_table_begin" in line)
    return pd.read_csv(path, sep="\t", skiprows=begin, index_col=0, low_memory=False).iloc[:-1]


def test_a_geo_series_is_the_same_from_both_of_its_files(reference):
    matrix, soft = (reference / f"data/formats/GSE51280_{kind}.gz" for kind in ("series_matrix.txt", "family.soft"))
    first, second, wanted = (
        netage.read_expression(matrix, platform=soft),
        netage.read_expression(soft),
        geo_table(matrix),
    )
    pd.testing.assert_frame_equal(first.values.sort_index(), second.values.sort_index())
    np.testing.assert_allclose(first.values, wanted - wanted.min(axis=None), atol=1e-12)
    assert first.samples["age"].tolist()[:4] == [58, 58, 46, 36]


def test_other_geo_files_and_gct(reference):
    formats = reference / "data/formats"
    wanted = geo_table(formats / "GDS507.soft.gz")
    genes = geo_table(formats / "GPL97.annot.gz")["Gene symbol"].dropna()
    genes = genes[~genes.str.contains("///")]
    found = netage.read_expression(
        formats / "GDS507.soft.gz", platform=formats / "GPL97.annot.gz", age_column="individual"
    )
    assert found.values.index.tolist() == genes.tolist()
    np.testing.assert_allclose(found.values, np.log2(wanted.loc[genes.index].iloc[:, 1:] + 1))

    found, wanted = netage.read_expression(formats / "GSM11805.txt.gz"), geo_table(formats / "GSM11805.txt.gz")
    assert (found.samples["age"].item(), found.detected.sum().item()) == (70, (wanted["ABS_CALL"] == "P").sum())

    path = formats / "GSE42872_series_matrix.txt.gz"
    wanted = geo_table(path)
    np.testing.assert_allclose(netage.read_expression(path, dict.fromkeys(wanted, 1), donor="none").values, wanted)
    with pytest.raises(netage.InputError, match="table of values is empty"):
        netage.read_expression(formats / "GSE99709_series_matrix.txt.gz")

    path = formats / "Leukemia_hgu95av2.trim.gct"
    wanted = pd.read_csv(path, sep="\t", skiprows=2, index_col=0).iloc[:, 1:]
    found = netage.read_expression(path, {name: age for age, name in enumerate(wanted)})
    np.testing.assert_allclose(found.values, np.log2(wanted.clip(lower=0) + 1))


@pytest.mark.parametrize(
    ("name", "options"), [("cortex", {}), ("skin", {}), ("brain_lifespan", {"subset": {"region": ["PFC"]}})]
)
def test_expression_tables(reference, name, options):
    folder = reference / "data/expression" / name
    found = netage.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv", **options)
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t", index_col=0)
    ages = sheet["age"][sheet["region"] == "PFC"] if options else sheet["age"]
    assert found.samples["age"].to_dict() == pytest.approx(ages.to_dict(), abs=1e-6)
    np.testing.assert_allclose(
        found.values, pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0)[found.values.columns]
    )


def test_gene_sets_and_annotations(reference):
    sizes = {
        "genage_human.csv": 307,
        "genage_human_build19.csv": 307,
        "cellage.txt": 866,
        "palmer_up.txt": 449,
        "palmer_down.txt": 162,
    }
    assert {name: len(netage.read_genes(reference / "data/ground_truth" / name)) for name in sizes} == sizes
    formats = reference / "data/formats"
    gaf = table(formats / "goa_human_sample.gaf.gz", comment="!", header=None)
    pairs = {
        "goa_human_sample.gaf.gz": len(gaf[~gaf[3].str.startswith("NOT")][[2, 4]].drop_duplicates()),
        "gene2go_sample.gz": len(table(formats / "gene2go_sample.gz", header=None)[[1, 2]].drop_duplicates()),
        "h.all.v7.0.symbols.gmt": sum(
            len(set(line.split()[2:])) for line in (formats / "h.all.v7.0.symbols.gmt").read_text().splitlines()
        ),
    }
    assert {name: netage.read_annotations(formats / name).matrix.nnz for name in pairs} == pairs


def test_identifiers_join_huri_to_symbols(reference):
    data = reference / "data"
    expression = netage.read_expression(
        data / "expression/cortex/expression.tsv.gz", data / "expression/cortex/samples.tsv"
    )
    study = netage.Study(data / "ppi/huri.txt", expression, ids=data / "ids/ensembl_gene.tsv.gz")
    symbols = (
        table(data / "ids/ensembl_gene.tsv.gz")
        .drop_duplicates(["ensembl_gene", "symbol"])
        .drop_duplicates("ensembl_gene", keep=False)
    )
    wanted = set(symbols["symbol"][symbols["ensembl_gene"].isin(netage.read_network(data / "ppi/huri.txt").genes)])
    assert set(study.genes[study.measured]) == wanted & set(expression.values.index)
