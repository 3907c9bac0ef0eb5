"""The rows for what is added to a result."""

from dataclasses import replace

import netage
from benchmarks import peers
from benchmarks.comparisons import Row, sweep_of
from benchmarks.measure import Cost, seconds
from netage.supplements.lists import prediction_lists
from netage.validation.terms import TermTest


def go_terms(workload):
    """netage does the matched test too."""
    study, truth = workload.study, {file.name: netage.read_genes(file) for file in workload.truth}
    result = netage.analyze(study, truth=truth, thresholds=10)
    members = [calls.predicted for calls in prediction_lists(result).values()] + [*map(study.members, truth.values())]
    for file in workload.annotations:
        annotations = netage.read_annotations(file)
        test = TermTest(annotations, study)
        sets = [study.genes[genes & test.background].tolist() for genes in members if (genes & test.background).any()]
        terms = {term: study.genes[test.matrix[[row]].indices].tolist() for row, term in enumerate(test.terms.index)}
        background, work = study.genes[test.background].tolist(), f"{len(terms):,} GO terms of {len(sets)} gene sets"
        netage.go_enrichment(sets[0], replace(annotations), study)  # loads the kernels; a copy leaves nothing set up
        own = Cost(sum(seconds(netage.go_enrichment, genes, annotations, study) for genes in sets))
        yield Row(work, "gseapy", Cost(seconds(peers.gseapy_enrich, sets, terms, background)), own)
        yield Row(work, "goatools", Cost(peers.goatools_enrich_seconds(sets, terms, background)), own)


def rewiring(workload):
    sweep = sweep_of(workload, "netwalk-star")
    snapshot = sweep[-(-len(sweep) // 4)].snapshot(group=0)
    own = seconds(netage.random_network, snapshot, "er_dd", repeats=5)
    yield Row("rewiring one snapshot, degrees kept", "igraph", Cost(peers.rewiring_seconds(snapshot)), Cost(own))


SUPPLEMENTS = {"go": go_terms, "rewiring": rewiring}
