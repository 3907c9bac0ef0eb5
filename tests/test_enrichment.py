import socket
from itertools import chain, islice, repeat

import gseapy
import numpy as np
import pandas as pd
import pytest
from goatools.go_enrichment import GOEnrichmentStudy
from goatools.obo_parser import GODag
from scipy import stats

import netage
from netage.validation.term_overlaps import term_overlaps
from netage.validation.terms import TermTest
from tests.oracles import matched_draw, matched_law, strata


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))


def hub_terms(study, count, most, seed=0):
    """Terms of no meaning that favour hubs, as real ones do. Some genes have none."""
    random, fame = np.random.default_rng(seed), study.network.degree * (np.arange(len(study.genes)) % 10 > 0)
    sizes = random.integers(1, most, count)
    draws = (random.choice(study.genes, size, replace=False, p=fame / fame.sum()) for size in sizes)
    return {f"GO:{number + 1:07}": [*genes, "NOT_IN_THE_NETWORK"] for number, genes in enumerate(draws)}


def background(terms, study):
    kept = {term: set(genes) & set(study.genes) for term, genes in terms.items()}
    kept = {term: genes for term, genes in kept.items() if len(genes) >= 2}
    return kept, set().union(*kept.values())


@pytest.fixture(scope="module")
def terms(planted):
    simulation, result = planted
    aging = sorted(simulation.planted)
    return hub_terms(result.study, 60, 50) | {f"GO:{100 + first:07}": aging[first : first + 20] for first in range(4)}


def test_the_plain_test_equals_gseapys(planted, terms):
    _, result = planted
    (kept, annotated), genes = background(terms, result.study), result.genes("netwalk-star")
    found = netage.go_enrichment(genes, terms, result.study).set_index("term")
    sets = {term: sorted(members) for term, members in kept.items()}
    wanted = gseapy.enrich(sorted(annotated & set(genes)), sets, background=sorted(annotated), no_plot=True).results
    wanted = wanted.set_index("Term").loc[found.index]
    assert set(found.index) == {term for term, members in kept.items() if members & set(genes)}
    np.testing.assert_allclose(found[["p", "q"]], wanted[["P-value", "Adjusted P-value"]], rtol=1e-9)
    assert set(found["genes"].iloc[0].split(";")) == set(wanted["Genes"].iloc[0].split(";"))


def test_with_an_ontology_it_equals_goatools(planted, terms, write):
    _, result = planted
    ids, genes = list(terms), set(result.genes("netwalk-star"))
    stanzas = (
        f"[Term]\nid: {term}\nname: n{index}\nnamespace: biological_process\n"
        + (f"{'is_a:' if index % 3 else 'relationship: part_of'} {ids[index // 4]}\n" if index else "")
        for index, term in enumerate(ids)
    )
    ontology = write("go.obo", "format-version: 1.2\n\n" + "\n".join(stanzas))
    found = netage.go_enrichment(genes, netage.read_annotations(terms, ontology=ontology), result.study)

    by_gene = {gene: {term for term in terms if gene in terms[term]} for gene in result.study.genes}
    by_gene = {gene: own for gene, own in by_gene.items() if own}
    graph = GODag(str(ontology), {"relationship"}, prt=None)
    options = {"relationships": {"part_of"}, "methods": [], "log": None, "alternative": "greater"}
    records = GOEnrichmentStudy(set(by_gene), by_gene, graph, **options).run_study(genes & set(by_gene), prt=None)
    wanted = {record.GO: record.p_uncorrected for record in records if record.study_count and record.pop_count > 1}
    assert dict(zip(found["term"], found["p"], strict=True)) == pytest.approx(wanted, rel=1e-8)


def test_the_matched_test_equals_the_convolution(planted, terms):
    _, result = planted
    (kept, annotated), genes = background(terms, result.study), result.genes("netwalk-star")
    found = netage.go_enrichment(genes, terms, result.study)
    for row in found.itertuples():
        law = matched_law(strata(result.study)[sorted(annotated)], genes, kept[row.term])
        assert row.matched_p == pytest.approx(law[row.observed :].sum(), rel=1e-9)
        assert row.matched_expected == pytest.approx(law @ np.arange(len(law)))
    np.testing.assert_allclose(found["matched_q"], stats.false_discovery_control(found["matched_p"]))
    assert set(found["term"][found["verdict"] == "enriched"]) == set(list(terms)[-4:])


@pytest.fixture(scope="module")
def hubs():
    study = netage.simulate(genes=3000).study()
    random, degree = np.random.default_rng(1), study.network.degree
    genes = random.choice(study.genes, 250, replace=False, p=degree**2 / (degree**2).sum())
    return study, TermTest(netage.read_annotations(hub_terms(study, 400, 150)), study), genes


def test_random_hubs_get_many_terms_by_the_plain_test_and_next_to_none_by_the_matched(hubs):
    study, test, genes = hubs
    random, stratum = np.random.default_rng(2), strata(study)[test.background]
    tables = [test.table(study.genes.isin(matched_draw(stratum, genes, random))) for _ in range(100)]
    plain = [(table["q"] <= 0.01).sum() for table in tables]
    assert np.median(plain) > 50
    assert sum((table["matched_q"] <= 0.01).sum() for table in tables) <= 3

    own = [len(found.terms) for found in islice(test.random_terms(study.genes.isin(genes), random), 300)]
    assert stats.ttest_ind(own, plain).pvalue > 0.01


def test_a_lone_gene_is_enriched_in_nothing(hubs):
    study, _, _ = hubs
    found = netage.go_enrichment(study.genes[:1], {"rare": study.genes[:2], "rest": study.genes[2:]}, study)
    assert found["q"].tolist() == pytest.approx([2 / 3000])
    assert found["verdict"].tolist() == ["no evidence"]


def test_a_result_gets_the_terms_of_every_list_and_their_overlaps(planted, terms):
    _, result = planted
    found = netage.enrich(result, terms)
    lists = {f"{method}/{subnetwork}": result.genes(method, subnetwork) for method, subnetwork in result.reported}
    lists["union/pooled"] = {*lists["netwalk/pooled"], *lists["netwalk-star/pooled"]}
    lists["union/picks"] = {gene for name, genes in lists.items() if "threshold" in name for gene in genes}
    significant = {}
    for name, genes in (lists | result.truth).items():
        alone = netage.go_enrichment(genes, terms, result.study)
        rows = found.terms[found.terms["gene_set"] == name].drop(columns="gene_set").reset_index(drop=True)
        pd.testing.assert_frame_equal(rows, alone, check_dtype=False)
        significant[name] = set(alone["term"][alone["q"] <= 0.01])

    assert len(found.overlaps) == 2 * len(lists)
    for row in found.overlaps.itertuples():
        own, known = significant[row.gene_set], significant[row.truth]
        assert (row.terms, row.truth_terms, row.observed) == (len(own), len(known), len(own & known))
        total = len(background(terms, result.study)[0])
        assert row.p == pytest.approx(stats.hypergeom.sf(row.observed - 1, total, len(known), len(own)))
    assert found.overlaps.set_index(["gene_set", "truth"]).loc[("netwalk-star/pooled", "known"), "verdict"] == "overlap"
    own_picks = found.overlaps["gene_set"].str.contains("threshold|picks") & (found.overlaps["truth"] == "known")
    assert (found.overlaps["verdict"] == "picked").tolist() == own_picks.tolist()
    pd.testing.assert_frame_equal(netage.enrich(result, terms, jobs=1).overlaps, found.overlaps)


def test_terms_that_hubs_share_by_being_hubs_are_no_evidence(hubs):
    study, test, genes = hubs
    random, stratum = np.random.default_rng(3), strata(study)
    members = [study.genes.isin(matched_draw(stratum, genes, random)) for _ in range(21)]
    found = [test.terms.index.isin(test.table(each).query("q <= 0.01")["term"]) for each in members]
    rows = pd.concat(term_overlaps(test, each, repeat(each), found[0][None], 1000, random) for each in members[1:])
    assert rows["p"].max() < 1e-5
    assert stats.kstest(rows["matched_p"], "uniform").pvalue > 0.01


def test_terms_that_any_neighbourhood_shares_are_no_evidence():
    """Terms are neighbourhoods, all of them known; a list is the neighbourhood of whichever hubs lead by chance."""
    study = netage.simulate(genes=1500).study()
    random, near = (
        np.random.default_rng(0),
        study.network.adjacency[np.argsort(-study.network.degree)[:40]].toarray() > 0,
    )
    test = TermTest(netage.read_annotations({str(n): study.genes[row] for n, row in enumerate(near)}), study)

    def lists():
        while True:
            yield near[random.choice(40, 3)].any(axis=0)

    known = np.ones((1, 40), bool)
    rows = pd.concat(
        term_overlaps(test, genes, chain([genes], lists()), known, 1000, random) for genes in islice(lists(), 10)
    )
    assert (rows["matched_p"] <= 0.01).sum() >= 5
    assert (rows["shuffled_p"] > 0.01).all()


def test_annotations_of_other_genes_are_refused_before_the_run(study, tmp_path):
    with pytest.raises(netage.InputError, match="same kind of identifier"):
        netage.analyze(study, go={"a": ["1", "2"]}, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_gsea_scores_equal_the_running_sum_and_find_a_planted_term(planted, terms, capfd):
    _, result = planted
    ranking = netage.signed_trends(result, "netwalk-star")
    trends = result.rows("trends", "netwalk-star")
    np.testing.assert_allclose(ranking.abs().sort_index(), trends["r"].abs().groupby(trends["gene"]).max(), atol=1e-9)
    sets = terms | {"rising": ranking.index[:40:2], "falling": ranking.index[-40::2]}
    found = netage.gsea(result, sets, min_size=10).terms.set_index("term")
    assert set(found.index) == {term for term, genes in sets.items() if ranking.index.isin(genes).sum() >= 10}
    for term, score in found["es"].items():
        hit = ranking.index.isin(sets[term])
        running = np.cumsum(np.where(hit, ranking.abs() / ranking[hit].abs().sum(), -1 / (~hit).sum()))
        assert score == pytest.approx(running[np.abs(running).argmax()], abs=1e-6)
    assert found.query("q <= 0.01")["es"].gt(0).to_dict() == {"rising": True, "falling": False}
    assert set(found.loc["rising", "leading_genes"].split(";")) == set(sets["rising"])
    assert capfd.readouterr() == ("", "")
    with pytest.raises(netage.InputError, match="no term has 200 to 500"):
        netage.gsea(result, sets, min_size=200)
