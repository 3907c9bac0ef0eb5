import gzip

import pytest

import netage

OBO = """format-version: 1.2

[Term]
id: GO:0000001
name: process
namespace: biological_process

[Term]
id: GO:0000002
name: repair
namespace: biological_process
alt_id: GO:0000020
is_a: GO:0000001 ! process

[Term]
id: GO:0000003
name: excision
namespace: biological_process
relationship: part_of GO:0000002 ! repair

[Term]
id: GO:0000004
name: control of repair
namespace: biological_process
is_a: GO:0000001
relationship: regulates GO:0000002

[Term]
id: GO:0000005
name: nucleus
namespace: cellular_component

[Term]
id: GO:0000006
name: obsolete cutting
namespace: biological_process
is_obsolete: true
replaced_by: GO:0000003

[Term]
id: GO:0000007
name: obsolete idea
namespace: biological_process
is_obsolete: true
"""
# gene, Entrez number, qualifier, term, evidence, namespace
ROWS = [
    ("ATM", 472, "involved_in", 2, "IDA", "P"),
    ("ATM", 472, "involved_in", 2, "IEA", "P"),
    ("ATM", 472, "located_in", 5, "IEA", "C"),
    ("XPA", 7507, "involved_in", 3, "IMP", "P"),
    ("TP53", 7157, "involved_in", 4, "TAS", "P"),
    ("TP53", 7157, "NOT|involved_in", 3, "IDA", "P"),
    ("NA", 1, "involved_in", 20, "IEA", "P"),
    ("WRN", 7486, "involved_in", 6, "IEA", "P"),
    ("WRN", 7486, "involved_in", 7, "IEA", "P"),
    ("WRN", 7486, "involved_in", 99, "IEA", "P"),
]
AS_GIVEN = {2: ["ATM"], 3: ["XPA"], 4: ["TP53"], 5: ["ATM"], 6: ["WRN"], 7: ["WRN"], 20: ["NA"], 99: ["WRN"]}


def gaf(rows=ROWS, taxon=9606):
    return "!gaf-version: 2.2\n!\n" + "".join(
        f"UniProtKB\tP{number}\t{gene}\t{qualifier}\tGO:{term:07}\tPMID:1\t{evidence}\t\t{namespace}\t"
        f'a 5" protein, large\t\tprotein\ttaxon:{taxon}|taxon:562\t20230306\tUniProt\t\t\n'
        for gene, number, qualifier, term, evidence, namespace in rows
    )


def gene2go(taxon=9606):
    names = {"P": "Process", "C": "Component"}
    return "".join(
        f"{taxon}\t{number}\tGO:{term:07}\t{evidence}\t{qualifier.replace('|', ' ')}\tname {term}\t-\t{names[space]}\n"
        for _, number, qualifier, term, evidence, space in ROWS
    )


def contents(annotations):
    return {int(term[3:]): annotations[term] for term in annotations.terms.index}


TABLE = "entrez,Symbol,GO ID,Evidence,qualifier\n" + "".join(
    f"{n},{g},GO:{t:07},{e},{q}\n" for g, n, q, t, e, _ in ROWS
)
GMT = "".join(f"GO:{term:07}\tname, {term}\t" + "\t".join(genes) + "\n" for term, genes in AS_GIVEN.items())
LAYOUTS = {
    "a.gaf": gaf(),
    "a.gaf.gz": gzip.compress(gaf().encode()),
    "windows.gaf": "\ufeff" + gaf().replace("\n", "\r\n"),
    "table.csv": TABLE,
    "titled.csv": "My annotations\n\n" + TABLE.replace(",", ";"),
    "pairs.txt": "".join(f"{gene}\tgo:{term:07}\n" for term, (gene,) in AS_GIVEN.items()),
    "goatools.txt": "WRN\tGO:0000006;GO:0000007; GO:0000099\n"
    + "".join(f"{g}\tGO:{t:07}\n" for t, (g,) in AS_GIVEN.items() if g != "WRN"),
    "biomart.txt": "Gene name\tGO term accession\nA1BG\t\nA2M\tNA\n"
    + "".join(f"{g}\tGO:{t:07}\n" for t, (g,) in AS_GIVEN.items()),
    "a.gmt": GMT,
    "first empty.gmt": "GO:0000050\tnothing\n" + GMT,
    "id second.gmt": "".join(f"name {term}\tGO:{term:07}\t{gene}\n" for term, (gene,) in AS_GIVEN.items()),
    "padded.gmt": "GO terms\t\t\n" + GMT.replace("\n", "\t\t\n\n"),
    "enrichr.gmt": "".join(f"name (GO:{term:07})\t\t{gene}\t\n" for term, (gene,) in AS_GIVEN.items()),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_annotations(write, name):
    assert contents(netage.read_annotations(write(name, LAYOUTS[name]))) == AS_GIVEN


@pytest.mark.parametrize("header", ["", "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n"])
def test_gene2go_gives_entrez_numbers_names_and_namespaces(write, header):
    found = netage.read_annotations(write("gene2go", header + gene2go()))
    assert (found["GO:0000003"], found.counts["NOT rows"]) == (["7507"], 1)
    assert found.terms.loc["GO:0000005"].tolist() == ["name 5", "CC"]


def test_a_table_may_have_other_terms_than_gos(write):
    found = netage.read_annotations(write("t.csv", "gene,term,name\nATM,R-1,repair\nXPA,R-1,repair\n"))
    assert (found["R-1"], found.terms["name"].tolist()) == (["ATM", "XPA"], ["repair"])


def test_the_ontology_adds_ancestors_and_maps_or_counts_outdated_ids(write):
    files = write("a.gaf", gaf()), write("go.obo.gz", gzip.compress(OBO.replace("\n\n", "\r\n").encode()))
    found = netage.read_annotations(files[0], ontology=files[1])
    everyone = ["ATM", "NA", "TP53", "WRN", "XPA"]
    repair = ["ATM", "NA", "WRN", "XPA"]
    assert contents(found) == {1: everyone, 2: repair, 3: ["WRN", "XPA"], 4: ["TP53"], 5: ["ATM"], 99: ["WRN"]}
    assert found.terms.loc["GO:0000002"].tolist() == ["repair", "BP"]
    assert [count for count in found.counts.values() if count] == [1] * 5
    for relations, genes in [("is_a", ["ATM", "NA"]), ("part_of,regulates", everyone)]:
        assert netage.read_annotations(files[0], ontology=files[1], relations=relations)["GO:0000002"] == genes


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({"evidence": "experimental"}, [2, 3]),
        ({"evidence": ["ida", "TAS"]}, [2, 4]),
        ({"exclude_evidence": "IEA,IMP"}, [2, 4]),
        ({"namespaces": "cellular_component"}, [5]),
        ({"namespaces": ["BP"], "evidence": "IEA"}, [2, 6, 7, 20, 99]),
    ],
)
def test_evidence_and_namespaces_can_be_chosen(write, options, terms):
    assert list(contents(netage.read_annotations(write("a.gaf", gaf()), **options))) == terms


def test_one_species_is_taken_from_a_file_of_several(write):
    file = write("two.gaf", gaf() + gaf([("PIG", 5, "", 2, "IDA", "P")], taxon=9823))
    with pytest.raises(netage.InputError, match=r"several species \('9606', '9823'\).*--species"):
        netage.read_annotations(file)
    assert contents(netage.read_annotations(file, species="human")) == AS_GIVEN


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        (OBO, {}, "is an ontology"),
        ("ATM\nXPA\n", {}, "holds no annotations"),
        (gaf()[:-70], {}, "line 12: has .* cells where a GAF row has 15"),
        ("a\tb\tGO:0000001\tc\n", {}, "head its columns"),
        (GMT, {"evidence": "IDA"}, "no evidence codes"),
        (GMT, {"namespaces": "BP"}, "Add the ontology"),
        (gaf(), {"evidence": "IDEA"}, "Unknown evidence code 'IDEA'"),
        (gaf(), {"namespaces": "XY"}, "Unknown namespace 'XY'"),
        (gaf(), {"namespaces": "MF"}, "no annotation is left"),
        (gene2go(), {"species": 10090}, "no annotation is left"),
        (gaf(), {"ontology": GMT}, r"has no \[Term\]"),
        (gaf(), {"ontology": OBO.replace("id: GO:0000001", "id: GO:0000011")}, "cut short or damaged"),
        (gaf(), {"ontology": OBO.replace("name: process", "relationship: part_of GO:0000003")}, "cycle"),
        ("HALLMARK\tna\tATM\n", {"ontology": OBO}, "none of its terms"),
    ],
)
def test_bad_annotations_are_named(write, text, options, message):
    if "ontology" in options:
        options = options | {"ontology": write("go.obo", options["ontology"])}
    with pytest.raises(netage.InputError, match=message):
        netage.read_annotations(write("file.txt", text), **options)
