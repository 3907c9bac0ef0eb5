"""Damaged files of every layout: each is read, or refused with a message. NETAGE_FUZZ sets the tries for each."""

import os
import random
import re

import numpy as np
import pandas as pd
import pytest

import netage
from netage import cohort
from netage.batch.file import read_batch_file
from tests import test_annotations as go
from tests import test_expression_formats as matrices
from tests import test_identifiers as names
from tests import test_network_formats as graphs
from tests.test_batch import FILE

TRIES = int(os.environ.get("NETAGE_FUZZ", "25"))
TOKENS = [
    "",
    " ",
    "NA",
    "-",
    "0",
    "-1",
    "1e999",
    "nan",
    "inf",
    "²",
    "٣",
    "1,5",
    "1_0",
    "9" * 30,
    "#",
    "!",
    "^",
    '"',
    "'",
]
TOKENS += [
    "\t",
    "\t\t",
    ",",
    ";",
    "|",
    ":",
    "=",
    "\n",
    "\r",
    "\0",
    "\x85",
    "\ufeff",
    "é",
    "///",
    "(",
    "[",
    "<",
    "age",
    "gene",
]
VALUES = pd.DataFrame(np.random.default_rng(0).uniform(3, 14, (6, 4)).round(2), matrices.GENES[:6])
VALUES.columns = ["GSM1", "GSM2", "GSM3", "GSM4"]
AGES = pd.Series([20, 40, 60, 80], VALUES.columns, name="age")
SHEET = "sample,age,donor,sex,rin\nGSM1,20 y,a,F,7.5\nGSM2,40-49,b,M,8.1\nGSM3,60,c,F,6\nGSM4,80,d,M,7\n"
EDGES = [*graphs.EDGES, ("ATM", "TP53")]


def expression(**options):
    return lambda path: netage.read_expression(path, **options)


LAYOUTS = {
    "edges": (graphs.lines([("gene_a", "gene_b", "score"), *((*edge, 0.9) for edge in EDGES)]), netage.read_network),
    "scored edges": (
        graphs.lines(((*edge, 0.9) for edge in EDGES), ","),
        lambda p: netage.read_network(p, min_score=0),
    ),
    "BioGRID": (graphs.biogrid(EDGES), netage.read_network),
    "MITAB": (graphs.mitab(EDGES, 15), lambda path: netage.read_network(path, min_score=0)),
    "wide MITAB": (graphs.mitab(EDGES), netage.read_network),
    "STRING": (graphs.string(EDGES, detailed=True)[0], netage.read_network),
    "STRING's info": (graphs.string(EDGES)[1], lambda path: netage.read_network([path, path.with_name("links")])),
    "HINT": (
        graphs.lines(graphs.HINT + [("P1", "P2", *e, "1:0018:HT:binary", 9606, True, "") for e in EDGES]),
        netage.read_network,
    ),
    "HPRD": (graphs.lines((a, 1, "NP_1", b, 2, "NP_2", "in vivo", 3) for a, b in EDGES), netage.read_network),
    "Cytoscape": (
        graphs.lines([("SUID", "name"), *((1, f"{a} (pp) {b}") for a, b in EDGES)], ","),
        netage.read_network,
    ),
    "SIF": (graphs.sif(EDGES, "\t"), netage.read_network),
    "GraphML": (graphs.graphml(EDGES, named=True), netage.read_network),
    "matrix": (VALUES.to_csv(), expression(samples=AGES)),
    "samples in rows": (pd.concat([AGES, VALUES.T], axis=1).to_csv(sep=";", decimal=","), expression()),
    "series matrix": (matrices.series_matrix(VALUES, AGES), expression()),
    "series matrix and a sheet": (matrices.series_matrix(VALUES, AGES), expression(samples=AGES)),
    "SOFT series": (matrices.family(VALUES, AGES, {"ABS_CALL": VALUES.map(lambda _: "P")}), expression()),
    "SOFT data set": (matrices.data_set(VALUES, AGES), expression()),
    "GCT 1.2": (matrices.gct(VALUES), expression(samples=AGES)),
    "GCT 1.3": (matrices.gct(VALUES, AGES), expression()),
    "platform": (
        "^Annotation\n" + matrices.platform_table(VALUES),
        lambda p: netage.read_expression(matrices.probes(VALUES), AGES, platform=p),
    ),
    "detection": ((VALUES / 100).to_csv(), lambda path: netage.read_expression(VALUES, AGES, detection=path)),
    "sample sheet": (SHEET, lambda path: netage.read_expression(VALUES, path, subset="rin>1", adjust="sex")),
    "genes": ('id,symbol,why\n1,TP53,"a, b"\n2,ATM,c\n', netage.read_genes),
    "HGNC": (names.HGNC, netage.read_identifiers),
    "gene_info": (names.GENE_INFO, netage.read_identifiers),
    "MGI": (names.MGI + "1\tmouse\t10090\tTrp53\n1\thuman\t9606\tTP53\n", netage.read_orthologs),
    "GAF": (go.gaf(), netage.read_annotations),
    "gene2go": (go.gene2go(), netage.read_annotations),
    "GO table": (go.TABLE, netage.read_annotations),
    "GMT": (go.GMT, netage.read_annotations),
    "OBO": (
        go.OBO,
        lambda path: netage.read_annotations({"GO:0000003": ["ATM"], "GO:0000006": ["WRN"]}, ontology=path),
    ),
    "batch": (FILE, read_batch_file),
    "cohort": ("id;age;sex;crp\n007;61;F;1,5\n8;70;M;.\n9;55;F;0,25\n", cohort.read_cohort),
    "genotypes": ("id,case,rs1,rs2\na,1,AG,0/1\nb,0,GG,./.\nc,1,A/A,1/1\n", cohort.read_genotypes),
}


def damaged(text, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        parts = re.split(chance.choice([r"(?<=\n)", r"([\t,;\n])", r"(\W)"]), text)
        first, second = sorted(chance.randrange(len(parts)) for _ in range(2))
        change = chance.randrange(7)
        if change < 3:
            parts[first : first + (change > 0)] = [chance.choice(TOKENS)]
        elif change == 3:
            parts[first], parts[second] = parts[second], parts[first]
        elif change == 4:
            parts.insert(first, parts[second])
        else:
            del parts[first : chance.choice([first + 1, second, len(parts)])]
        text = "".join(parts)
    return text


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_damaged_file_is_read_or_refused_by_name(layout, write):
    whole, read = LAYOUTS[layout]
    write("links", graphs.string(EDGES)[0])
    read(write("input", whole))
    chance, faults = random.Random(layout), {}
    for _ in range(TRIES):
        text = damaged(whole, chance)
        try:
            read(write("input", text))
        except netage.InputError:
            continue
        except Exception as error:
            faults.setdefault(f"{error!r:.80}", (error, text))
    assert not faults
