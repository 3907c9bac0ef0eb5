import bz2
import gzip
import io
import lzma
import zipfile

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netage

EDGES = [["MDM2", "TP53"], ["NA", "SIRT1"], ["SIRT1", "TP53"]]
NETWORK = "gene_a\tgene_b\nTP53\tMDM2\nSIRT1\tTP53\nNA\tSIRT1\n"
MATRIX = "gene\ts1\ts2\ts3\nTP53\t7.5\t8.25\t9\nNA\t5.5\t6\t4.75\nSIRT1\t3.5\t2.5\t1.5\n"
SHEET = "sample\tsex\tage\ns1\tf\t20.5\ns2\tm\t45\ns3\tf\t80\n"
GENAGE = 'GenAge ID,symbol,name,why\n1,TP53,"tumor protein, p53",mammal\n2,NA,made up,model\n'

FORMS = {
    "clean": lambda text: text,
    "commas": lambda text: text.replace("\t", ","),
    "semicolons and decimal commas": lambda text: text.replace("\t", ";").replace(".", ","),
    "aligned by spaces": lambda text: text.replace("\t", "   "),
    "bars": lambda text: text.replace("\t", " | "),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Table S1, revised\n\n" + text,
    "spreadsheet title": lambda text: (
        "Table S1" + "," * text.split("\n")[0].count("\t") + "\n" + text.replace("\t", ",")
    ),
    "comments": lambda text: "# made on Monday\n" + text + "# end\n",
    "commented header": lambda text: "#" + text,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\t\n"),
    "stray spaces": lambda text: text.replace("\t", " \t ").replace("\n", " \n"),
    "quoted": lambda text: "".join('"' + line.replace("\t", '","') + '"\n' for line in text.splitlines()),
    "trailing separators": lambda text: text.replace("\n", "\t\n"),
    "empty first column": lambda text: "".join(f"\t{line}\n" for line in text.splitlines()),
    "row numbers": lambda text: "".join(f"{row or ''}\t{line}\n" for row, line in enumerate(text.splitlines())),
    "R row names": lambda text: "".join(f"{row}\t{line}\n" for row, line in enumerate(text.splitlines()))[2:],
    "no final newline": lambda text: text.rstrip(),
}


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def assert_is_the_matrix(expression):
    assert expression.values.to_dict("index") == {
        "TP53": {"s1": 7.5, "s2": 8.25, "s3": 9},
        "NA": {"s1": 5.5, "s2": 6, "s3": 4.75},
        "SIRT1": {"s1": 3.5, "s2": 2.5, "s3": 1.5},
    }
    assert expression.samples["age"].to_dict() == {"s1": 20.5, "s2": 45, "s3": 80}


@pytest.mark.parametrize("form", FORMS)
def test_tables_read_the_same_however_they_were_saved(write, form):
    save = FORMS[form]
    network = netage.read_network(write("network.txt", save(NETWORK)))
    assert network.edges.to_numpy().tolist() == EDGES
    assert {why for why, count in network.dropped.items() if count} == ({"title rows"} if "title" in form else set())
    assert_is_the_matrix(netage.read_expression(write("m.txt", save(MATRIX)), write("s.txt", save(SHEET))))
    assert netage.read_genes(write("genes.txt", save("id\tsymbol\n7\tTP53\n9\tNA\n"))) == {"TP53", "NA"}


@pytest.mark.parametrize(
    ("extension", "pack"),
    [
        ("gz", gzip.compress),
        ("BZ2", bz2.compress),
        ("xz", lzma.compress),
        ("zip", lambda data: zipped(a_csv=data, b_html="")),
    ],
)
def test_compressed_files_are_read_and_truncated_ones_refused(write, extension, pack):
    assert netage.read_genes(write(f"genage.csv.{extension}", pack(GENAGE.encode()))) == {"TP53", "NA"}
    with pytest.raises(netage.InputError, match="cut short"):
        netage.read_network(write(f"network.{extension}", pack(NETWORK.encode())[:-12]))


@pytest.mark.parametrize(
    "text",
    [
        "TP53\tMDM2\nSIRT1\tTP53\nNA\tSIRT1\n",
        "TP53 MDM2 0.9\nSIRT1 TP53 0.4\nNA SIRT1 1\n",
        "TP53\tpp\tMDM2\nSIRT1\tpp\tTP53\nNA\tpp\tSIRT1\n",
        "score,Source,Target\n1,TP53,MDM2\n1,SIRT1,TP53\n2,NA,SIRT1\n",
        "left,right,score\nTP53,MDM2,1\nSIRT1,TP53,1\nNA,SIRT1,2\n",
        "Entrez A,Entrez B,Symbol A,Symbol B\n1,2,TP53,MDM2\n3,1,SIRT1,TP53\n4,3,NA,SIRT1\n",
        NETWORK + NETWORK,
        "gene_a\tgene_b\nTP53\tMDM2\tY2H\nSIRT1\tTP53\tY2H\nNA\tSIRT1\tMS\n",
        "TP53\tMDM2\nSIRT1\tTP53\tY2H\nNA\tSIRT1\tMS\n",
        "TP53,MDM2,,,,\nSIRT1,TP53,a,b,c,d\nNA,SIRT1,e,f,g,h\n",
        "protein partner confidence1 confidence2\nTP53 MDM2 1 2\nSIRT1 TP53 2 1\nNA SIRT1 1 1\n",
    ],
    ids=[
        "no header",
        "weights",
        "relation between",
        "score first",
        "other names",
        "symbols preferred",
        "joined",
        "unnamed column",
        "short first row",
        "empty first row ends",
        "paired scores",
    ],
)
def test_the_gene_columns_are_found(write, text):
    network = netage.read_network(write("network.txt", text))
    assert network.edges.to_numpy().tolist() == EDGES
    assert "genes outside the largest component" not in network.dropped


def test_numbered_genes_are_preferred_to_kinds_of_evidence(write):
    text = "".join(f"{gene}\t{gene // 2}\t{'Y2H' if gene % 2 else 'MS'}\tMS\n" for gene in range(2, 20))
    assert len(netage.read_network(write("network.txt", text)).genes) == 19


def test_a_hub_called_na_and_an_adjacency_matrix_are_refused(write):
    with pytest.raises(netage.InputError, match="'NA' has 40 partners"):
        netage.read_network(write("network.txt", "".join(f"G{gene}\tNA\n" for gene in range(40))))
    with pytest.raises(netage.InputError, match="adjacency matrix"):
        netage.read_network(nx.to_pandas_adjacency(nx.path_graph(5)))


def test_numbered_samples_are_not_taken_for_row_numbers(write):
    matrix, sheet = write("m.csv", "gene,1,2,3\nA,5,6,7\n"), ",{},age\n1,3,20\n2,1,40\n3,2,60\n"
    expression = netage.read_expression(matrix, write("s.csv", "# study, by age, in years\n" + sheet.format("sample")))
    assert expression.samples["age"].to_dict() == {"1": 40, "2": 60, "3": 20}
    with pytest.raises(netage.InputError, match="could name the samples"):
        netage.read_expression(matrix, write("s.csv", sheet.format("array")))


def test_the_gene_columns_can_be_chosen(write):
    file = write("network.csv", "Entrez A,Entrez B,Symbol A,Symbol B\n1,2,TP53,MDM2\n")
    for columns in (["entrez a", "Entrez B"], [0, 1]):
        assert netage.read_network(file, columns=columns).genes.tolist() == ["1", "2"]
    with pytest.raises(netage.InputError, match="not two of its columns"):
        netage.read_network(file, columns=["a", "b"])


def test_genes_with_names_like_a_header_keep_their_first_row(write):
    assert len(netage.read_network(write("network.txt", "gene1 gene2\ngene2 gene3\n")).edges) == 2
    assert netage.centralities(write("network.txt", "1 2 1\n3 4 1\n")).index.tolist() == list("1234")


def test_what_is_dropped_from_a_network_is_counted(write):
    network = netage.read_network(write("n.tsv", NETWORK + "MDM2\tTP53\nTP53\tTP53\n-\tTP53\nTP53\t\nX\tY\n"))
    assert network.edges.to_numpy().tolist() == EDGES
    assert network.dropped == {
        "rows with a missing name": 2,
        "self-loops": 1,
        "repeated edges": 1,
        "genes outside the largest component": 2,
        "edges outside the largest component": 1,
    }


@pytest.mark.parametrize(
    "graph",
    [
        nx.Graph(EDGES),
        nx.MultiDiGraph(EDGES + [edge[::-1] for edge in EDGES]),
        igraph.Graph.TupleList(EDGES),
        pd.DataFrame([*EDGES, ["TP53", None]]),
        pd.DataFrame(EDGES, columns=["from", "to"]).assign(weight=1.0)[["weight", "from", "to"]],
        np.array(EDGES),
    ],
    ids=["networkx", "directed", "igraph", "DataFrame", "weights first", "array"],
)
def test_python_objects_are_networks(graph):
    assert netage.read_network(graph).edges.to_numpy().tolist() == EDGES


def test_numbered_genes_match_across_inputs():
    edges = pd.DataFrame({"a": [7157, 10, np.nan], "b": [10, 9, 9]})
    expression = netage.read_expression(pd.DataFrame({1: [5, 6, 7]}, [9, 10, 7157]), {1: 30})
    assert netage.Study(edges, expression).means[30].to_dict() == {"10": 6, "7157": 7, "9": 5}


@given(st.permutations(["A\tB", "C\tB", "X\tY", "Z\tY", "B\tA"]))
def test_row_order_changes_nothing_even_between_equal_components(rows):
    assert netage.read_network([row.split() for row in rows]).edges.to_numpy().tolist() == [["A", "B"], ["B", "C"]]


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nNA\n",
        "Gene symbol\n TP53 \n\nNA\nTP53",
        "Known aging genes\nTP53\nNA\n",
        "TP53, NA\n",
        GENAGE,
        '"","x"\n"1","TP53"\n"2","NA"\n',
    ],
)
def test_gene_lists(write, text):
    assert netage.read_genes(write("genes.txt", text)) == {"TP53", "NA"}


def test_expression_from_python_objects_and_either_way_round(write):
    table = pd.read_csv(io.StringIO(MATRIX), sep="\t", keep_default_na=False)
    sheet = pd.read_csv(io.StringIO(SHEET), sep="\t")
    ages = sheet.set_index("sample")["age"]
    for samples in (sheet, sheet.set_index("sample"), ages, dict(ages), write("bare.txt", "S1 20.5\nS2 45\nS3 80\n")):
        assert_is_the_matrix(netage.read_expression(table, samples))
    assert_is_the_matrix(netage.read_expression(table.set_index("gene").T, sheet))
    assert_is_the_matrix(netage.read_expression(write("r.tsv", MATRIX.removeprefix("gene\t")), sheet))


def test_gene_names_may_stand_last_and_a_sheet_may_have_two_header_rows(write):
    rotated = "".join("{2}\t{0}\n".format(*line.partition("\t")) for line in MATRIX.splitlines())
    assert_is_the_matrix(netage.read_expression(write("m.tsv", rotated), write("s.tsv", "Id\tAbout\tAbout\n" + SHEET)))


def test_an_unnamed_last_column_is_not_taken_for_the_ages(write):
    sheet = write("s.tsv", "sample\tage\ns1\t20.5\t7\ns2\t45\t8\ns3\t80\t6\n")
    assert_is_the_matrix(netage.read_expression(write("m.tsv", MATRIX), sheet))


def test_what_is_dropped_from_expression_is_counted(write):
    matrix = "gene,about,s1,s2\nA,first,1,NA\n,second,2,3\nB,third,,\nC,fourth,4,5\n"
    expression = netage.read_expression(write("m.csv", matrix), write("s.tsv", SHEET))
    assert expression.values.index.tolist() == ["A", "C"]
    reasons = ["rows with a missing name", "rows with no value", "missing values", "columns of text"]
    assert {why: count for why, count in expression.dropped.items() if count} == dict.fromkeys(
        [*reasons, "listed samples with no expression"], 1
    )


@pytest.mark.parametrize(
    ("matrix", "sheet", "message"),
    [
        (MATRIX.replace("8.25", "high"), SHEET, r"m.tsv, line 2, column 's2': 'high' is not a number"),
        ("gene\ts1\ts2\nA\t1\tx\nB\t2\ty\n", SHEET, r"m.tsv, column 's2': holds text"),
        (MATRIX.replace("8.25", "-Inf"), SHEET, "gene 'TP53', sample 's2': the value -inf is infinite"),
        (MATRIX.replace("8.25", "5200"), SHEET, "5200 is too large for a log scale"),
        (MATRIX.replace("\t2.5\t1.5", "\t2"), SHEET, "line 4: has 3 cells where the header has 4"),
        (MATRIX.replace("\t1.5", "\t1.5\t2"), SHEET, "line 4: has 5 cells where other rows have 4"),
        (MATRIX.replace("NA", '"NA'), SHEET, "line 3: a quotation mark is not closed"),
        (MATRIX.replace("s3", "s2"), SHEET, "sample 's2' stands twice"),
        ("gene\ts1\ts2\nA\t-1\t1\nB\t0.5\t-0.5\n", SHEET, "m.tsv: .* look centred"),
        ("gene\ts1\ts2\nA\t8\t1\nB\t7\t-1\n", SHEET, r"1 of the 2 samples \('s2'\) look centred"),
        ("gene\ts1\ts2\nA\t1\tNA\nB\t2\tNA\n", SHEET, "sample 's2' has no values"),
        ("gene\ts1\ts2\n", SHEET, "m.tsv: holds no values"),
        ("s1\ts2\n7.5\t8\n6.5\t3\n", SHEET, "first column is the sample 's1'"),
        ("\n\n", SHEET, "m.tsv: is empty"),
        (MATRIX.encode("utf-16"), SHEET, "m.tsv: is not UTF-8 text"),
        (MATRIX, SHEET.replace("s2\tm\t45\n", ""), "s.tsv: gives no age for 1 of the 3 samples .* 's2'"),
        (MATRIX, SHEET.replace("45", ""), "s.tsv, line 3: sample 's2' has no age"),
        (MATRIX, SHEET.replace("80", "90+"), r"line 4: sample 's3' has the age '90\+'"),
        (MATRIX, SHEET.replace("80", "1,080"), "decimals or thousands"),
        (MATRIX, SHEET.replace("age", "stage"), "s.tsv: has no column of ages"),
        (MATRIX, SHEET + "s1\tf\t21\n", "line 5: sample 's1' is listed again"),
    ],
)
def test_bad_expression_names_the_file_and_the_place(write, matrix, sheet, message):
    with pytest.raises(netage.InputError, match=message):
        netage.read_expression(write("m.tsv", matrix), write("s.tsv", sheet))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (netage.read_network, "TP53\nMDM2\n", "has one column"),
        (netage.read_network, "gene_a\tgene_b\n", "no row joins two different genes"),
        (netage.read_network, "K\tx\tL\nM\tx\tN\n", "cannot tell which of the columns"),
        (netage.read_genes, "symbol\n", "names no gene"),
        (netage.read_genes, "human,mouse\nTP53,Trp53\n", "cannot tell which of the columns"),
    ],
)
def test_bad_networks_and_lists_are_named(write, read, text, message):
    with pytest.raises(netage.InputError, match=f"bad.txt: .*{message}"):
        read(write("bad.txt", text))


def test_a_missing_file_a_folder_and_an_archive_of_many_are_named(tmp_path, write):
    for path, message in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path, "is not a regular file"),
        (write("two.zip", zipped(a_csv="A", b_csv="B")), "holds 2 tables"),
    ]:
        with pytest.raises(netage.InputError, match=message):
            netage.read_genes(path)
