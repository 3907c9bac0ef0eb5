"""Each export is read back by a reader that had no part in writing it."""

import csv
from xml.etree import ElementTree

import gseapy
import igraph
import numpy as np
import openpyxl
import pandas as pd
import pytest

import netage
from netage import export
from netage.export import tables
from tests.conftest import AWKWARD_GENES, AWKWARD_SET

METHOD = "netwalk-star"


def unordered(pairs):
    return {frozenset(pair) for pair in pairs}


def edges_of(snapshot):
    return unordered(snapshot.genes.to_numpy()[snapshot.pairs])


def igraph_edges(graph, edges=None):
    names = graph.vs["name"]
    return unordered((names[edge.source], names[edge.target]) for edge in (graph.es if edges is None else edges))


def gexf_snapshots(file, ages):
    root = ElementTree.parse(file).getroot()
    assert root.find("{*}graph").get("mode") == "dynamic"
    spells = [
        (edge.get("source"), edge.get("target"), float(spell.get("start")), float(spell.get("end")))
        for edge in root.iterfind(".//{*}edge")
        for spell in edge.iterfind(".//{*}spell")
    ]
    return [unordered((a, b) for a, b, start, end in spells if start <= age <= end) for age in ages]


def test_a_snapshot_in_every_form(awkward, tmp_path):
    snapshot = awkward.sweeps[METHOD][9].snapshot(50)
    wanted, attributes = edges_of(snapshot), export.gene_attributes(awkward, METHOD)
    assert len(set(AWKWARD_GENES) & set().union(*wanted)) > 7
    assert unordered(export.to_networkx(snapshot).edges) == wanted
    assert igraph_edges(export.to_igraph(snapshot, attributes=attributes)) == wanted
    with export.write_edges(snapshot, tmp_path / "a.tsv").open(newline="", encoding="utf-8") as stream:
        assert unordered(list(csv.reader(stream, delimiter="\t"))[1:]) == wanted
    gexf = ElementTree.parse(export.write_gexf(snapshot, tmp_path / "a.gexf", attributes=attributes))
    assert unordered((edge.get("source"), edge.get("target")) for edge in gexf.iterfind(".//{*}edge")) == wanted
    graph = igraph.Graph.Read_GraphML(str(export.write_graphml(snapshot, tmp_path / "a.xml", attributes=attributes)))
    assert not graph.is_directed()
    assert igraph_edges(graph) == wanted
    assert set(graph.vs.select(predicted=True)["name"]) == set(awkward.genes(METHOD)) & set(graph.vs["name"])


def test_a_dynamic_network_holds_every_snapshot(awkward, tmp_path):
    dynamic = awkward.network(METHOD)
    wanted = list(map(edges_of, dynamic))
    assert gexf_snapshots(export.write_gexf(dynamic, tmp_path / "a.gexf"), dynamic.ages) == wanted
    assert gexf_snapshots(tmp_path / "a.gexf", dynamic.ages[1:] - 1.4) == wanted[1:]
    table = pd.read_csv(export.write_edges(dynamic, tmp_path / "a.tsv"), sep="\t", dtype={0: str, 1: str})
    columns = table.columns[3:]
    assert [unordered(table[table[column]].iloc[:, :2].to_numpy()) for column in columns] == wanted
    graph = igraph.Graph.Read_GraphML(str(export.write_graphml(dynamic, tmp_path / "a.graphml")))
    assert [igraph_edges(graph, [edge for edge in graph.es if edge[column]]) for column in columns] == wanted


def test_snapshots_of_one_age_stay_apart_in_gexf(tmp_path):
    study = netage.simulate(genes=60, ages=[20, 40, 60], replicates=3).study()
    dynamic = netage.propagate(study, METHOD, thresholds=4)[2]
    assert len(set(dynamic.ages)) < len(dynamic)
    file = export.write_gexf(dynamic, tmp_path / "a.gexf")
    times = dynamic.ages + np.tile([0.001, 0.1, 0.199], 3)
    assert gexf_snapshots(file, times) == list(map(edges_of, dynamic))


def test_gmt_and_rnk(planted, tmp_path):
    result = planted[1]
    sets = gseapy.read_gmt(str(export.write_gmt(result, tmp_path / "a.gmt")))
    assert sets == {"/".join(key): result.genes(*key) for key in result.reported}
    rows = [
        line.split("\t")
        for line in export.write_rnk(result, tmp_path / "a.rnk", method=METHOD).read_text().splitlines()
    ]
    assert [(gene, float(r)) for gene, r in rows] == list(netage.signed_trends(result, METHOD).items())


def test_the_workbook_has_every_table_and_names_stay_text(awkward, tmp_path):
    book = openpyxl.load_workbook(export.write_workbook(awkward, tmp_path / "a.xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "b"}
    assert not any(cell.hyperlink for cell in cells)
    assert {cell.value for cell in cells if cell.data_type == "s"} >= {*AWKWARD_GENES, AWKWARD_SET}
    for name in ("predictions", "trends", "sweep", "overlaps"):
        heading, *rows = book[name].values
        wanted = getattr(awkward, name)
        found = pd.DataFrame(rows, columns=heading).astype(wanted.dtypes.to_dict())
        pd.testing.assert_frame_equal(found, wanted.reset_index(drop=True), rtol=1e-14, atol=0)


def test_a_long_table_goes_on_in_the_next_sheet(complete, tmp_path, monkeypatch):
    result = netage.load_result(complete)
    monkeypatch.setattr(tables, "_SHEET_ROWS", len(result.trends) - 5)
    book = openpyxl.load_workbook(export.write_workbook(result, tmp_path / "a.xlsx"))
    assert book["trends 2"].max_row == 6
    assert {"enrichment", "topology_snapshots", "stability"} <= set(book.sheetnames)


def test_the_command_stays_in_its_folder_and_replaces_nothing_unasked(awkward, command, tmp_path):
    awkward.save(tmp_path / "result")
    out = tmp_path / "a" / "b" / "out"
    arguments = ["export", str(tmp_path / "result"), "--out", str(out)]
    status, printed, _ = command(*arguments)
    written = {file for file in (tmp_path / "a").rglob("*") if file.is_file()}
    assert status == 0
    assert {file.parent for file in written} == {out}
    assert set(printed.splitlines()) == set(map(str, written))
    assert {file.suffix for file in written} == {".tsv", ".graphml", ".gexf", ".gmt", ".rnk", ".xlsx", ".pdf", ".svg"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "result"]

    (out / "predictions.gmt").write_text("mine")
    assert command(*arguments, "--to", "gmt")[0] == 2
    assert (out / "predictions.gmt").read_text() == "mine"
    assert command(*arguments, "--to", "edges", "--threshold", "7", "--age", "51")[0] == 0
    assert edges_of(netage.read_network(out / f"{METHOD}-threshold-7-age-50.tsv")) <= edges_of(
        awkward.sweeps[METHOD][7].snapshot(50)
    )


def test_a_result_with_no_prediction_exports(empty, tmp_path):
    assert all(file.exists() for file in export.write_all(empty, tmp_path))
    assert (tmp_path / "predictions.gmt").read_text() == ""


def test_a_name_that_a_format_cannot_hold_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(netage.InputError, match="control character"):
        export.write_graphml(netage.read_network([("A\x01", "B")]), tmp_path / "a.graphml")
    assert list(tmp_path.iterdir()) == []


def test_repeating_an_export_is_no_error_and_a_changed_file_stays(planted, tmp_path):
    files = export.write_all(planted[1], tmp_path)
    assert export.write_all(planted[1], tmp_path, forms="edges,graphml,gexf,gmt,rnk,xlsx,pdf,svg") == files
    files[0].unlink()
    files[3].write_text("mine")
    with pytest.raises(netage.InputError, match="is there already"):
        export.write_all(planted[1], tmp_path)
    assert (files[0].exists(), files[3].read_text()) == (False, "mine")


def test_a_name_in_a_csv_is_no_formula(tmp_path):
    network = netage.read_network([("=1+1", "-5")])
    assert export.write_edges(network, tmp_path / "a.csv").read_text() == "gene_a,gene_b\n-5,'=1+1\n"
    assert export.write_edges(network, tmp_path / "a.tsv").read_text() == "gene_a\tgene_b\n-5\t=1+1\n"
