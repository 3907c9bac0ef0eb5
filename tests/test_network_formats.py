"""Each format, written from its specification, with rows that the default filters must drop."""

import gzip
import io
import tarfile
import zipfile

import networkx as nx
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from xopen import xopen

import netage
from netage.io import bulk, files
from tests.oracles import edge_set

EDGES = [("MDM2", "TP53"), ("SIRT1", "TP53"), ("NA", "SIRT1")]
BIOGRID = "#BioGRID Interaction ID\tOfficial Symbol Interactor A\tOfficial Symbol Interactor B\tExperimental System\t"
BIOGRID += (
    "Experimental System Type\tQualifications\tOrganism {0}Interactor A\tOrganism {0}Interactor B\tScore\tSource\n"
)


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def biogrid(edges, version="ID "):
    a = edges[0][0]
    rows = [(*edge, "Two-hybrid", "physical", "-", 9606, 9606, 0.9) for edge in edges]
    rows += [
        (a, "GENETIC", "Synthetic Lethality", "genetic", "-", 9606, 9606, "-"),
        (a, "gag", "PCA", "physical", "-", 9606, 11676, "-"),
    ]
    rows += [
        (a, a, "PCA", "physical", "-", 9606, 9606, "-"),
        ("Trp53", "Mdm2", "PCA", "physical", "-", 10090, 10090, 0.2),
    ]
    return BIOGRID.format(version) + lines((number, *row, "BIOGRID") for number, row in enumerate(rows, 100))


def mitab(edges, width=42, header=True):
    def row(a, b, kind='psi-mi:"MI:0915"(physical association)', species=9606, negative="false"):
        ids = [name if ":" in name else "uniprotkb:P12345-2" for name in (a, b)]
        aliases = [f"uniprotkb:OLD(gene name synonym)|uniprotkb:{name}(gene name)" for name in (a, b)]
        taxa = ["taxid:9606(human)|taxid:9606(Homo sapiens)", f"taxid:{species}"]
        cells = [*ids, "-", "-", *aliases, 'psi-mi:"MI:0018"(two hybrid)', "-", "pubmed:1", *taxa, kind, "-", "-"]
        cells += ["author score:high|intact-miscore:0.56", *["-"] * 20, negative, *["-"] * 10]
        return cells[:width]

    a = edges[0][0]
    rows = [row(*edge) for edge in edges] + [row(a, 'chebi:"CHEBI:1"'), row(a, "VIRAL", species=11676)]
    rows += [
        row(a, "NEAR", 'psi-mi:"MI:0403"(colocalization)'),
        row(a, "SICK", 'psi-mi:"MI:2374"(genetic interaction (sensu unexpected))'),
    ]
    rows += [row(a, "NOT", negative="true")] * (width > 35)
    return lines([["#ID(s) interactor A", *["Heading"] * (width - 1)]] * header + rows)


def biogrid_mitab(edges):
    return lines(
        [
            *["entrez gene/locuslink:7"] * 2,
            *(f"biogrid:1|entrez gene/locuslink:{name}|refseq:NP_1" for name in edge),
            *["entrez gene/locuslink:OLD(gene name synonym)"] * 2,
            *[
                "-",
                '"Marti A (1997)"',
                "-",
                "taxid:9606",
                "taxid:9606",
                'psi-mi:"MI:0407"(direct interaction)',
                "-",
                "-",
                "-",
            ],
        ]
        for edge in edges
    )


def numbered(edges):
    return {
        gene: number
        for number, gene in enumerate(sorted({gene for edge in edges for gene in edge} | {"WEAK", "NEAR"}), 1)
    }


def string(edges, detailed=False):
    code = {gene: f"9606.ENSP{number:011}" for gene, number in numbered(edges).items()}
    rows = [(*ends, 0, 80, 900) for edge in edges for ends in (edge, edge[::-1])] + [(edges[0][0], "WEAK", 0, 80, 399)]
    rows += [(edges[0][0], "NEAR", 950, 0, 950)] * detailed
    table = [("protein1", "protein2", "neighborhood", "experimental", "combined_score")]
    table += [(code[a], code[b], *rest) for a, b, *rest in rows]
    info = [("#string_protein_id", "preferred_name", "protein_size", "annotation")]
    info += [(protein, gene, 100, "Binds it; and more, much more") for gene, protein in code.items()]
    return [lines((row if detailed else (*row[:2], row[-1]) for row in table), " "), lines(info)]


def hotnet2(edges):
    number = numbered(edges)
    return [
        lines(((index, gene, 0) for gene, index in number.items()), " "),
        lines(((number[a], number[b], 1) for a, b in edges), " "),
    ]


def graphml(edges, named):
    graph = nx.DiGraph(edges)
    return "\n".join(
        nx.generate_graphml(nx.convert_node_labels_to_integers(graph, label_attribute="name") if named else graph)
    )


def sif(edges, separator):
    partners = {a: [b for first, b in edges if first == a] for a, _ in edges}
    return lines(
        [*([a, "pp", *others] for a, others in partners.items()), [edges[0][0], "pd", "PROMOTER"], ["ALONE"]], separator
    )


def binary(edges, save):
    save(pd.DataFrame(edges, columns=["gene_a", "gene_b"]), buffer := io.BytesIO(), index=False)
    return buffer.getvalue()


def archived(text, kind):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("BIOGRID-ALL-4.4.1.tab3.txt", text)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            (member := tarfile.TarInfo("edges.txt")).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


HINT = [("Uniprot_A", "Uniprot_B", "Gene_A", "Gene_B", "pmid:method:quality:type", "taxid", "high_quality", "PDB_IDs")]
OLD_HINT = [("Uniprot_A", "Uniprot_B", "Gene_A", "Gene_B", "ORF_A", "pmid:method:quality")]
FORMATS = {
    "BioGRID tab3": biogrid,
    "BioGRID tab2": lambda edges: biogrid(edges, ""),
    "BioGRID zipped": lambda edges: archived(biogrid(edges), "zip"),
    "BioGRID from a spreadsheet": lambda edges: "\ufeff" + biogrid(edges).replace("\t", ";").replace("\n", "\r\n"),
    "BioGRID with an empty last column": lambda edges: biogrid(edges).replace("\n", "\t\n").replace("9606", "9606.0"),
    "BioGRID's MITAB": biogrid_mitab,
    **{f"MITAB of {width} columns": lambda edges, width=width: mitab(edges, width) for width in (15, 36, 42, 46)},
    "MITAB with no header": lambda edges: mitab(edges, header=False),
    "STRING": string,
    "STRING detailed": lambda edges: string(edges, detailed=True)[::-1],
    "HINT": lambda edges: lines(
        HINT + [("P1", "P2", *edge, "1:0018:HT:binary", 9606, True, "") for edge in [*edges, (edges[0][0], "A|B")]]
    ),
    "old HINT": lambda edges: lines(OLD_HINT + [("P1", "P2", *edge, "", "1:0018:HT|2:0096:LC") for edge in edges]),
    "HPRD": lambda edges: lines(
        (a, "00001", "NP_1.1", b, "00002", "NP_2.1", "in vitro;yeast 2-hybrid", "1,2") for a, b in edges
    ),
    "HuRI": lines,
    "SIF with tabs": lambda edges: sif(edges, "\t"),
    "SIF with spaces": lambda edges: sif(edges, " "),
    "a relation between, and more columns": lambda edges: lines(
        [("source", "interaction", "target", "database"), *((a, "binding", b, "BioGRID") for a, b in edges)]
    ),
    "Cytoscape's edge table": lambda edges: lines(
        [("SUID", "name"), *((70 + len(a), f"{a} (interacts with) {b}") for a, b in edges)], ","
    ),
    "GraphML by id": lambda edges: graphml(edges, named=False),
    "GraphML by name": lambda edges: gzip.compress(graphml(edges, named=True).encode()),
    "HotNet2": hotnet2,
    "Excel": lambda edges: binary(edges, pd.DataFrame.to_excel),
    "Parquet": lambda edges: binary(edges, pd.DataFrame.to_parquet),
}
names = st.from_regex(r"[A-Z]{2}[0-9]{1,2}(-AS1|orf7)?", fullmatch=True) | st.sampled_from(["NA", "NAN", "SEPT2"])


@st.composite
def networks(draw):
    genes = draw(st.lists(names, min_size=3, max_size=12, unique=True))
    return [(gene, draw(st.sampled_from(genes[:place]))) for place, gene in enumerate(genes) if place]


def read(write, content, **options):
    parts = content if isinstance(content, list) else [content]
    return netage.read_network([write(f"download{number}", part) for number, part in enumerate(parts)], **options)


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edges=networks())
def test_a_network_reads_back_from_every_format(write, form, edges):
    assert edge_set(read(write, FORMATS[form](edges)).edges.to_numpy()) == edge_set(edges)


@pytest.mark.parametrize("form", FORMATS)
def test_reading_row_by_row_gives_the_same(write, form, monkeypatch):
    def irregular(*_, **__):
        raise bulk.Irregular

    fast = read(write, FORMATS[form](EDGES))
    monkeypatch.setattr(bulk, "read_blocks", irregular)
    slow = read(write, FORMATS[form](EDGES))
    assert (slow.edges.equals(fast.edges), slow.dropped) == (True, fast.dropped)


def test_each_filter_is_counted(write):
    def counts(content, **options):
        return {why: count for why, count in read(write, content, **options).dropped.items() if count}

    assert counts(biogrid(EDGES)) == {"rows that are not physical": 1, "rows of other species": 2, "self-loops": 1}
    assert counts(mitab(EDGES)) == {
        "rows with another molecule than a protein": 1,
        "negative results": 1,
        "rows that are not physical": 2,
        "rows of other species": 1,
    }
    assert counts(string(EDGES, detailed=True)) == {
        "rows that are not physical": 1,
        "rows without a score of 400": 1,
        "repeated edges": 3,
    }
    assert "human (9606) has the most rows" in read(write, biogrid(EDGES)).notes[0]
    assert "does not say which of its links are physical" in read(write, string(EDGES)).notes[0]


@pytest.mark.parametrize(
    ("content", "options", "gained"),
    [
        (biogrid(EDGES), {"species": "Mus musculus"}, {"Trp53", "Mdm2"}),
        (biogrid(EDGES), {"interactions": "genetic"}, {"GENETIC"}),
        (biogrid(EDGES), {"interactions": "two hybrid, Synthetic Lethality"}, {"GENETIC"}),
        (biogrid(EDGES), {"interactions": "any", "min_score": 0.5}, set()),
        (biogrid(EDGES), {"columns": [2, 1], "species": "mouse"}, {"Trp53", "Mdm2"}),
        (mitab(EDGES), {"interactions": ["physical", "MI:0403"]}, {"NEAR"}),
        (mitab(EDGES), {"interactions": "any", "min_score": 0.56}, {"NEAR", "SICK"}),
        (string(EDGES), {"min_score": 0}, {"WEAK"}),
        (string(EDGES, detailed=True), {"interactions": "any", "min_score": 0.7}, {"NEAR"}),
        (string(EDGES, detailed=True), {"interactions": "neighborhood"}, {"NEAR"}),
        (sif(EDGES, " "), {"interactions": "pp,pd"}, {"PROMOTER"}),
        ("TP53;LOW;0,2\nTP53;HIGH;0,9\n", {"min_score": 0.5}, {"HIGH"}),
    ],
)
def test_species_evidence_and_score_can_be_set(write, content, options, gained):
    assert set(read(write, content, **options).genes) - {gene for edge in EDGES for gene in edge} == gained


def test_files_are_merged_before_the_largest_component_is_taken(write):
    first, second = [("A1", "B1"), ("C1", "D1")], [("B1", "C1"), ("A1", "B1")]
    merged = read(
        write, [*hotnet2(first), *hotnet2(second), "ENSG00000000001\tENSG00000000002\n"], ids={"ENSG00000000001": "D1"}
    )
    assert merged.genes.tolist() == ["A1", "B1", "C1", "D1", "ENSG00000000002"]
    assert merged.dropped["repeated edges"] == 1
    assert merged.source.sha256.count(" + ") == 2


def test_a_stray_quote_in_a_database_is_text(write):
    text = biogrid(EDGES * 100).replace("\t-\t9606\t11676", '\t"open\t9606\t11676')
    assert read(write, text).dropped["rows of other species"] == 2


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_any_compression_is_recognised_and_a_cut_one_refused(tmp_path, ending):
    with xopen(tmp_path / "download", "w", format=ending, threads=0) as stream:
        stream.write(lines((f"G{number}", f"G{number // 2}") for number in range(1, 30_000)))
    assert len(netage.read_network(tmp_path / "download").genes) == 30_000
    whole = (tmp_path / "download").read_bytes()
    (tmp_path / "download").write_bytes(whole[: 9 * len(whole) // 10])
    with pytest.raises(netage.InputError, match="cut short"):
        netage.read_network(tmp_path / "download")


def test_one_table_is_taken_from_an_archive(write):
    assert len(netage.read_network(write("a.tar.gz", archived(lines(EDGES), "tar"))).genes) == 4
    with zipfile.ZipFile(path := write("all.zip", ""), "w") as archive:
        archive.writestr("Homo_sapiens.txt", lines(EDGES))
        archive.writestr("Mus_musculus.txt", "Trp53\tMdm2\n")
    assert netage.read_network(f"{path}#musculus").genes.tolist() == ["Mdm2", "Trp53"]


LONG = [(f"ENSG{number:011}", f"ENSG{number // 2:011}") for number in range(1, 80)]


@pytest.mark.parametrize(
    "content", [biogrid(LONG), mitab(LONG), string(LONG)[0], lines(LONG), graphml(LONG, False)], ids=range(5)
)
def test_a_file_cut_within_a_row_is_refused_even_if_it_is_not_compressed(write, content):
    start = content.index("\n", len(content) * 9 // 10) + 1
    end = content.index("\n", start)
    for cut in range(start + 1, end, 1 + (end - start) // 25):
        with pytest.raises(netage.InputError, match="cut short"):
            read(write, content[:cut])
    assert len(read(write, content.rstrip()).genes) == 80


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (hotnet2(EDGES)[0], {}, "only names the genes of HotNet2's edges"),
        (string(EDGES)[1], {}, "only names the genes of STRING's edges"),
        ([hotnet2(EDGES)[0], "1 2 1\n1 99 1\n"], {}, r"\('99'\) are not in"),
        (biogrid(EDGES), {"species": "fly"}, "no interaction is left.*other species"),
        (biogrid(EDGES), {"species": "dodo"}, "Unknown species"),
        (biogrid(EDGES), {"interactions": "x-ray"}, "no row has the evidence 'x-ray'.*Two-hybrid"),
        ([biogrid(EDGES), biogrid(EDGES).replace("9606", "7227")], {}, "Choose one with --species"),
        (lines(EDGES), {"min_score": 1}, "has no scores"),
        (lines(EDGES), {"interactions": "genetic"}, "does not give kinds of evidence"),
        (",A,B,C\nA,0,1,0\nB,1,0,1\nC,0,1,0\n", {}, "adjacency matrix"),
        ("graph [\n  node [\n    id 0\n  ]\n]\n", {}, "Export it as GraphML"),
        ("<!DOCTYPE html>\n<html><body>Not found</body></html>\n", {}, "is a web page"),
    ],
)
def test_what_cannot_be_read_is_named(write, content, options, message):
    with pytest.raises(netage.InputError, match=message):
        read(write, content, **options)


def test_files_past_the_limits_are_refused(write, monkeypatch):
    monkeypatch.setattr(files, "_HARMLESS_BYTES", 10**6)
    with pytest.raises(netage.InputError, match="unpacks to over 200 times"):
        read(write, gzip.compress(b"A\tB\n" * 10**7))
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 10**5)
    with pytest.raises(netage.InputError, match="has a line of over"):
        read(write, "A" * 10**6)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(netage.InputError, match="over the limit"):
        read(write, lines(EDGES))
