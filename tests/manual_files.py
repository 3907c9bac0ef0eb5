"""Small simulated files, under the names and in the formats that the manual's commands use."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

import netage
from netage import cohort
from tests import test_expression_formats as matrices
from tests import test_network_formats as graphs
from tests.test_network_formats import archived, lines
from tests.test_snps import as_plink


def save(files):
    for name, content in files.items():
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        data = text.encode() if isinstance(text, str) else text
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


def networks(edges, ensembl):
    links, info = graphs.string(edges)
    index, numbered = graphs.hotnet2(edges)
    return {
        **dict.fromkeys(("network.tsv", "hprd.tsv"), lines(edges)),
        **dict.fromkeys(("links.txt.gz", "9606.protein.physical.links.v12.0.txt.gz"), links),
        **dict.fromkeys(("info.txt.gz", "9606.protein.info.v12.0.txt.gz"), info),
        "BIOGRID-MV-Physical-LATEST.tab3.zip": archived(graphs.biogrid(edges), "zip"),
        "HuRI.tsv": lines((ensembl[a], ensembl[b]) for a, b in edges),
        "HomoSapiens_binary_hq.txt": graphs.FORMATS["HINT"](edges),
        "intact.txt": graphs.mitab(edges),
        "BINARY_PROTEIN_PROTEIN_INTERACTIONS.txt": graphs.FORMATS["HPRD"](edges),
        **{"hint_edge_file.txt": numbered, "hint_index_file.txt": index},
        "network.graphml": graphs.graphml(edges, named=True),
    }


def expression(values, ages):
    regions = matrices.family(values, ages).split("!Sample_platform_id")
    family = "".join(
        f"{part}!Sample_characteristics_ch1 = brain region: {place % 2}\n" for place, part in enumerate(regions[:-1])
    )
    gtex = [f"GTEX-{place}A" for place in range(len(ages))]
    samples = [f"{donor}-0011-R10" for donor in gtex]
    matrices.h5ad(values, ages, "pseudobulk.h5ad", np.array)
    with pd.ExcelWriter("study.xlsx") as book:
        values.to_excel(book, sheet_name="Expression")
        ages.rename_axis("sample").to_excel(book, sheet_name="Ages")
    return {
        "expression.tsv.gz": values.to_csv(sep="\t"),
        **dict.fromkeys(("samples.tsv", "mice.tsv"), ages.rename_axis("sample").to_csv(sep="\t")),
        "GSE11882_family.soft.gz": family.replace("\n = GPL1", "\n!Sample_platform_id = GPL1")
        + "!Sample_platform_id"
        + regions[-1],
        "GSE1_series_matrix.txt.gz": matrices.series_matrix(values, ages),
        "GPL570.annot.gz": "^Annotation\n" + matrices.platform_table(values),
        "GDS707.soft.gz": matrices.data_set(values, ages),
        "counts.csv.gz": (2**values).round().to_csv(),
        "gene_reads.gct.gz": matrices.gct((2**values).round().set_axis(samples, axis=1)),
        "SampleAttributesDS.txt": lines([("SAMPID", "SMTSD"), *((name, "Brain - Cortex") for name in samples)]),
        "SubjectPhenotypesDS.txt": lines([("SUBJID", "AGE"), *zip(gtex, ages, strict=True)]),
        "mouse.tsv": values.rename(str.title).to_csv(sep="\t"),
    }


def of_the_main_job():
    made = netage.simulate(genes=60, ages=range(20, 90, 7), planted=8, effect=5, measured=1)
    genes, names = list(made.network.genes), [f"GSM{number}" for number in range(1, 11)]
    ensembl = {gene: f"ENSG{place:011}" for place, gene in enumerate(genes)}
    known = lines([("GenAge ID", "symbol"), *enumerate(sorted(made.planted))], ",")
    terms = [f"GO:000000{place % 3}" for place in range(len(genes))]
    gaf = (
        (*"UP", gene, "enables", term, "PMID:1", "IDA", "", "P", *[""] * 3, "taxon:9606", "1", "U")
        for gene, term in zip(genes, terms, strict=True)
    )
    homologs = (row for key, gene in enumerate(genes) for row in [(key, 10090, gene.title()), (key, 9606, gene)])
    obo = "".join(f"[Term]\nid: {term}\nname: a process\nnamespace: biological_process\n\n" for term in terms[:3])
    save(networks(list(map(tuple, made.network.edges.to_numpy())), ensembl))
    save(expression(made.expression.values.set_axis(names, axis=1), made.expression.samples["age"].set_axis(names)))
    save(
        {
            **{"genage_human.csv": known, "human_genes.zip": archived(known, "zip")},
            **{"goa_human.gaf.gz": lines(gaf), "go.obo": obo, "go-basic.obo": obo},
            "hgnc_complete_set.txt": lines([("symbol", "ensembl_gene_id"), *ensembl.items()]),
            "HOM_MouseHumanSequence.rpt": lines([("DB Class Key", "NCBI Taxon ID", "Symbol"), *homologs]),
            "my_module.py": "import netage\n@netage.gene_method\ndef my_method(network, scores):\n    return scores\n",
        }
    )


def of_survival():
    people = cohort.simulate_gompertz(people=1500).table
    save({"cohort.csv": people.rename(columns={"time": "years"}), "new_people.csv": people[:20].assign(id=range(20))})


def of_risk():
    made = cohort.simulate_snps(people=200, snps=200, causal_genes=3)
    for name in ("study.bed", "others.bed"):
        as_plink(made.table, Path(name))
    random = np.random.default_rng(0)
    covariates = pd.DataFrame(random.normal(50, 9, (200, 3)), columns=["age", "pc1", "pc2"])
    people = cohort.simulate_risks(people=1500).table.rename(columns={"x0": "smoker", "x1": "rs123"})
    people = people.assign(
        bmi=random.normal(27, 4, 1500), age=random.uniform(40, 70, 1500), days=people["time"] * 365.25
    )
    people = people.assign(disease=people["cause"] == 1)
    save(
        {
            **{"snp_genes.csv": made.snp_genes, "string.tsv": made.network.edges},
            "covariates.csv": covariates.assign(id=[f"{row:03}" for row in range(200)]),
            **{"survey.csv": people[:1000], "cohort.csv": people[:1000], "others.csv": people[1000:]},
        }
    )


def of_frailty():
    blood = dict(
        zip(
            ("f0", "f1", "f2", "f3", "f4", "f5", "f6"), ("hb", "hct", "mcv", "rbc", "wbc", "crp", "weight"), strict=True
        )
    )
    mice = cohort.simulate_frailty(force=-0.01).rename(
        columns=blood | {"remaining": "weeks_left", "treated": "treatment"}
    )
    diets = mice.drop_duplicates("uid").assign(age=26, group=lambda rows: np.where(rows["uid"] % 3, "normal", "fat"))
    save({**dict.fromkeys(("mice.csv", "trial.csv", "panel.csv"), mice.assign(dead=1)), "diets.csv": diets})


def of_sites():
    made = cohort.simulate_sites(people=300)
    names = {
        "dead_years": "years",
        "volume0": "hippocampus",
        "volume1": "ventricles",
        "volume2": "cortex",
        "lag": "crp",
    }
    sites = [table.rename(columns=names) for table in made.tables.values()]
    save(
        dict(zip(("a.csv", "b.csv", "c.csv"), sites, strict=True))
        | dict.fromkeys(("new_people.csv", "nightingale.csv"), sites[0])
    )
    weights = made.options["metaboage"].set_index("term")
    parts = {"MEAN": "mean", "SD": "sd", "logMEAN": "log_mean", "logSD": "log_sd"}
    reference = {key: weights[column][1:].to_numpy() for key, column in parts.items()}
    reference |= {"MET": weights.index[1:].to_numpy(str), "FIT_COEF": weights["coef"].to_numpy(float)}
    rdata.write_rda("PARAM_metaboAge.rda", {"PARAM_metaboAge": reference})
    betas = made.options["metabohealth"].astype({"abbreviation": object})  # rdata cannot write pandas 3's text
    rdata.write_rda("mort_betas.rda", {"mort_betas": betas.set_axis(["Abbreviation", "Beta_value"], axis=1)})
