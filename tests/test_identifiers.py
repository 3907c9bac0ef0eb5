import pandas as pd
import pytest

import netage

HGNC = (
    "hgnc_id\tsymbol\tname\tstatus\talias_symbol\tprev_symbol\tentrez_id\tensembl_gene_id\tuniprot_ids\n"
    'HGNC:1\tTP53\ttumor protein, p53\tApproved\t"p53|SHARED"\t\t7157\tENSG00000141510\tP04637\n'
    'HGNC:2\tSEPTIN2\tseptin 2\tApproved\t"SHARED|TP53|OLD"\tSEPT2\t4735\tENSG00000168385\t"Q15019|B5MCX3"\n'
    "HGNC:3\tNA\tmade up\tApproved\tSEPT2\t\t9\t\t\n"
    "HGNC:4\tOLD~withdrawn\t\tEntry Withdrawn\tOLD\t\t\t\t\n"
)
GENE_INFO = (
    "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\n"
    "9606\t7157\tTP53\t-\tp53|SHARED\tMIM:9|HGNC:HGNC:1|Ensembl:ENSG00000141510\t17\n"
    "9606\t4735\tSEPTIN2\t-\tSHARED|TP53|SEPT2|OLD\tEnsembl:ENSG00000168385\t2\n"
    "9606\t9\tNA\t-\t-\t-\t1\n"
)


@pytest.mark.parametrize("text", [HGNC, GENE_INFO])
def test_every_kind_of_name_comes_to_the_symbol_and_an_ambiguous_one_is_reported(write, text):
    names = ["TP53", "7157", "ENSG00000141510.18", "HGNC:1", "P53", "SEPT2", "OLD", "9", "SHARED", "UNKNOWN"]
    found = netage.read_identifiers(write("ids", text)).translate(names)
    assert found.names == ["TP53"] * 5 + ["SEPTIN2", "SEPTIN2", "NA", "SHARED", "UNKNOWN"]
    assert found.ambiguous == {"SHARED": ("SEPTIN2", "TP53")}


@pytest.mark.parametrize(
    "text",
    [
        "P04637\tTP53\nQ15019\tSEPTIN2\n",
        "TP53,P04637\nSEPTIN2,Q15019\n",
        "From\tTo\nP04637\tTP53\nQ15019\tSEPTIN2\n",
        "Gene name;Accession\nTP53;P04637\nSEPTIN2;Q15019\n",
        HGNC,
    ],
)
def test_two_columns_map_either_way_round(write, text):
    assert netage.read_identifiers(write("ids", text)).translate(["P04637-2", "Q15019"]).names == ["TP53", "SEPTIN2"]


@pytest.mark.parametrize("header", ['"","ENSEMBL","SYMBOL"', '"","gene_id","gene_name"', '"","From","To"'])
def test_a_map_from_r_loses_its_row_numbers_versions_and_gaps(write, header):
    rows = "".join(f'"{row}","ENSG0000000000{row}.5",{gene}\n' for row, gene in enumerate(["TP53", "NA", "NA"], 1))
    found = netage.read_identifiers(write("ids", f"{header}\n{rows}")).translate(
        ["ENSG00000000001.7", "ENSG00000000002"]
    )
    assert found.names == ["TP53", "ENSG00000000002"]


def test_tables_are_chained_and_species_kept_apart(write):
    files = [write("a", "ENSP00000269305\t7157\n"), write("b", GENE_INFO + "10090\t22059\tTrp53\t-\tp53\t-\t11\n")]
    with pytest.raises(netage.InputError, match="several species"):
        netage.read_identifiers(files)
    ids = netage.read_identifiers(files, species="human")
    assert ids.translate(["ENSP00000269305", "22059"]).names == ["TP53", "22059"]
    assert ids.translate(["Septin2", "Sept2"]).names == ["Septin2", "Sept2"]


def renamed(simulation, function):
    return netage.read_expression(simulation.expression.values.rename(index=function), simulation.expression.samples)


def test_inputs_in_four_kinds_of_identifier_give_the_result_of_one(simulation, study, write, tmp_path):
    table = pd.DataFrame({"symbol": study.genes}, study.genes)
    table = table.assign(
        entrez_id=range(1, 151),
        ensembl_gene_id=[f"ENSG{n:011}" for n in range(150)],
        alias="OLD" + table.index + "|BOTH",
    )
    ids, options = (
        write("ids.tsv", table.to_csv(sep="\t", index=False)),
        {"methods": "netwalk-star", "thresholds": 4, "permutations": 20_000},
    )
    mixed = netage.Study(
        simulation.network.edges.map(table["entrez_id"].get),
        renamed(simulation, table["ensembl_gene_id"] + ".3"),
        ids=ids,
    )
    netage.analyze(
        mixed, truth={"known": ["BOTH", *("OLD" + gene for gene in simulation.truth)]}, out=tmp_path / "out", **options
    )
    found, wanted = (
        netage.load_result(tmp_path / "out"),
        netage.analyze(study, truth={"known": simulation.truth}, **options),
    )
    pd.testing.assert_frame_equal(found.predictions, wanted.predictions)
    pd.testing.assert_frame_equal(found.overlaps, wanted.overlaps)
    assert "known: 1 names stand for several genes, and were not mapped: 'BOTH (SIM001 or" in found.summary()

    by_symbol = {"aging": simulation.planted, "all": study.genes}
    by_number = {term: table["entrez_id"][list(genes)] for term, genes in by_symbol.items()}
    wanted_terms = netage.enrich(wanted, by_symbol).terms
    pd.testing.assert_frame_equal(netage.enrich(found, by_number).terms, wanted_terms)
    pd.testing.assert_frame_equal(
        netage.enrich(wanted, netage.read_annotations(by_number, ids=ids)).terms, wanted_terms
    )


MGI = "DB Class Key\tCommon Organism Name\tNCBI Taxon ID\tSymbol\n"
ORTHOLOGS = {
    "two columns": lambda pairs: "".join(f"{mouse}\t{human}\n" for mouse, human in pairs),
    "BioMart": lambda pairs: (
        "Gene stable ID,Gene name,Mouse gene name,Mouse homology type\n"
        + "".join(f"E,{human},{mouse},any\n" for mouse, human in pairs)
    ),
    "MGI": lambda pairs: (
        MGI
        + "".join(
            f"{key}\tmouse\t10090\t{mouse}\n{key}\thuman\t9606\t{human}\n"
            for key, (mouse, human) in enumerate(pairs, 7)
        )
    ),
}


@pytest.mark.parametrize("form", ORTHOLOGS)
def test_mouse_data_meets_human_sets_by_one_to_one_orthologs(simulation, study, write, form, tmp_path):
    pairs = [(gene.title(), gene) for gene in study.genes[3:]] + [("Sim001", "SIM001"), ("Sim001b", "SIM001")]
    file, expression = write("orthologs", ORTHOLOGS[form](pairs)), renamed(simulation, str.title)
    with pytest.raises(netage.InputError, match=r"mouse and human.*--orthologs"):
        netage.Study(simulation.network, expression)
    human_network = netage.Study(simulation.network, expression, orthologs=file)
    pd.testing.assert_frame_equal(human_network.means.iloc[3:], study.means.iloc[3:])
    assert not human_network.measured.iloc[:3].any()

    mouse_network = netage.Study(simulation.network.edges.map(str.title), expression, orthologs=file)
    netage.analyze(
        mouse_network, methods="induced", truth={"human": study.genes[:5]}, permutations=100, out=tmp_path / "out"
    )
    loaded = netage.load_result(tmp_path / "out")
    assert loaded.study.genes[loaded.study.members(study.genes[:5])].tolist() == ["Sim004", "Sim005"]
    assert "human: is of the other species, and 2 of its 5 genes have one ortholog" in loaded.summary()


def test_dates_are_named_and_not_guessed(simulation):
    dates = dict(zip(simulation.expression.values.index, ["2-Sep", "1-Mar", pd.Timestamp("2006-12-01")], strict=False))
    notes = netage.Study(simulation.network, renamed(simulation, dates)).notes()
    assert (
        "3 names look like genes that a spreadsheet turned into dates, and match nothing: '1-Mar', '2-Sep', '2006"
        in notes[0]
    )


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("ENSG00000000{}", "Ensembl gene ids .*--ids"),
        ("{}", "Entrez numbers"),
        ("200{}_s_at", "microarray probes .*--platform"),
        ("P12{}", "UniProt"),
    ],
)
def test_when_few_genes_match_both_kinds_are_named(simulation, form, words):
    with pytest.raises(netage.InputError, match=f"They look like {words}") as refusal:
        netage.Study(simulation.network, renamed(simulation, lambda gene: form.format(gene[3:])))
    assert "the network's like gene symbols ('SIM" in str(refusal.value)
