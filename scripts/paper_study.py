"""The study of Newaz and Milenković, from downloads to tables: python scripts/paper_study.py

Copy this file and change what you need. Every step keeps its work, so a second run takes seconds.

The paper's main network is HPRD, which asks each user to register: put its flat file in NETWORK to use it. The
default is the paper's second network, HINT merged with CCSB's interactome, in today's releases. Its GTEx gene lists
are in a supplement; add them to `truth` and `negative_control` if you have them.
"""

import logging
import sys

import netage

NETWORK = None  # such as "data/ppi/BINARY_PROTEIN_PROTEIN_INTERACTIONS.txt"
SERIES = "GSE11882"  # 173 samples of four brain regions from 55 people
OUT = "paper-result"
SETTINGS = {"thresholds": 100, "permutations": 1_000_000}


def main(mirror=None):
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    logging.getLogger("netage").setLevel(logging.INFO)

    def fetch(name, folder="data/ppi"):
        return netage.fetch(name, out=folder, mirror=mirror)[0]

    ids = netage.read_identifiers(fetch("hgnc"))
    study = netage.Study(
        netage.read_network(NETWORK or [fetch("hint"), fetch("huri")], ids=ids),
        netage.read_expression(fetch(SERIES), adjust="brain region"),
        ids=ids,
        grouping="age",  # the paper's; the default, "balanced", is safer
    )
    truth = {"genage": netage.read_genes(fetch("genage", "data/ground_truth"))}
    go = netage.read_annotations(fetch("go", "data/ground_truth"), ontology=fetch("ontology", "data/ground_truth"))

    result = netage.analyze(study, truth=truth, go=go, out=OUT, progress=True, **SETTINGS)  # Tables 2 and 3
    netage.compare_methods(result, out=OUT)  # Tables 1 and 2
    netage.novel_candidates(result, out=OUT)  # Table 4
    netage.measure_topology(result, out=OUT, progress=True)  # Figure 3
    netage.rewiring_control(result, kinds="uniform", out=OUT, progress=True)  # section 3.6
    netage.shuffling_control(result, out=OUT, progress=True)
    finished = netage.load_result(OUT)
    netage.write_report(finished, OUT)
    print(finished.summary())


if __name__ == "__main__":
    main(*sys.argv[1:])
