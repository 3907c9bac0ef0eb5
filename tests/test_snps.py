"""SNP selection: the sampler against enumeration, the readers against each other, and the whole against the truth."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from scipy import special, stats
from statsmodels.api import GLM, families

import netage
from netage import cohort
from netage.cohort.snps import ranking, sampler
from netage.cohort.snps.genes import place_snps, read_map

QUICK = {"draws": 400, "folds": 0}


@pytest.fixture(scope="module")
def made():
    return cohort.simulate_snps(snps=200, people=500, causal_genes=4, explained=0.6, seed=1)


@pytest.fixture(scope="module")
def model(made):
    return cohort.select_snps(made.table, snp_genes=made.snp_genes, network=made.network, draws=400, folds=2)


def test_the_posterior_equals_enumeration():
    random, genes = np.random.default_rng(5), np.array([0, 0, 1, 2])
    counts = random.binomial(2, 0.4, (4, 60))
    counts[2] = np.where(random.random(60) < 0.8, counts[1], counts[2])
    values = stats.zscore(counts, axis=1)
    cases = 0.6 * values[1] + random.normal(size=60) > 0.3
    table = pd.DataFrame(counts.T, columns=["rs1", "rs2", "rs3", "rs4"]).assign(case=cases)
    prior = {"snp_genes": {"rs1": "A", "rs2": "A", "rs3": "B", "rs4": "C"}, "network": [("A", "B"), ("B", "C")]}
    found = cohort.select_snps(table, **prior, gene_share=0.2, strength=2, draws=20_000, folds=0)

    draws, posterior = 100_000, {}
    effects = random.normal(size=(draws, 4)) * np.sqrt(
        stats.invgamma.rvs(2, scale=0.02, size=(draws, 1), random_state=0)
    )
    intercept = random.normal(-0.2, 0.4, (draws, 1))
    weights = stats.norm.pdf(intercept[:, 0], scale=10**0.5) / stats.norm.pdf(intercept[:, 0], -0.2, 0.4)
    for chosen in product([0, 1], repeat=4):
        likelihood = weights @ special.ndtr((2 * cases - 1) * (intercept + effects * chosen @ values)).prod(axis=1)
        inside, sizes = np.bincount(genes, chosen), np.bincount(genes)
        on = inside > 0
        within = special.beta(1 + inside, 3 + sizes - inside) / (special.beta(1, 3) - special.beta(1, 3 + sizes))
        field = special.logit(0.2) * on.sum() + 2 * (on[0] * on[1] / 2 + on[1] * on[2] / 2)
        posterior[chosen] = likelihood * np.exp(field) * within[on].prod()
    states, chances = np.array(list(posterior)), np.array(list(posterior.values())) / sum(posterior.values())
    assert list(found.tables["snps"].sort_values("snp")["probability"]) == pytest.approx(chances @ states, abs=0.015)
    of_genes = chances @ np.column_stack([states[:, genes == gene].any(axis=1) for gene in range(3)])
    assert list(found.tables["genes"].sort_values("gene")["probability"]) == pytest.approx(of_genes, abs=0.015)


@pytest.mark.parametrize("bound", [-2, -0.1, 0, 0.5, 9])
def test_latent_scores_follow_the_truncated_normal(bound):
    random = np.random.default_rng(0)
    assert (
        stats.kstest(
            [sampler._normal_above(float(bound), random) for _ in range(2000)], stats.truncnorm(bound, np.inf).cdf
        ).pvalue
        > 0.01
    )


def test_a_hub_that_is_on_does_not_switch_its_neighbours_on():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.binomial(2, 0.4, (400, 101)), columns=[f"rs{number}" for number in range(101)])
    table["case"] = table["rs0"] + random.normal(0, 0.8, 400) > 0.8
    genes = {f"rs{number}": number for number in range(101)}
    with_hub, without = (
        cohort.select_snps(table, snp_genes=genes, network=network, **QUICK).tables["genes"]["probability"]
        for network in (nx.star_graph(100), None)
    )
    assert with_hub[0] == 1
    assert with_hub[1:].mean() == pytest.approx(without[1:].mean(), abs=0.01)
    ties = place_snps(table.columns[:-1], read_map(genes), nx.barabasi_albert_graph(101, 3, seed=0), "refuse").ties
    assert ties.sum(axis=1).max() <= 1 + 1e-12


def test_causal_snps_lead_and_the_model_predicts(made, model):
    assert set(model.tables["snps"].query("probability > 0.9")["snp"]) <= set(made.causal)
    assert set(model.selected["snp"]) & set(made.causal)
    assert model.tables["validation"]["auc"].mean() > 0.75
    assert model.predict(made.table).mean() == pytest.approx(made.table["case"].mean(), abs=1e-4)


def test_counts_of_the_other_allele_are_noticed(made, model):
    for snp in model.selected.query("frequency < 0.43")["snp"]:
        with pytest.raises(netage.InputError, match="which allele is counted"):
            model.predict(made.table.assign(**{snp: 2 - made.table[snp]}))


def test_the_screen_is_the_score_test_beside_the_covariates(made):
    table = made.table.iloc[:, :21].assign(
        weight=made.table["case"] + made.table["snp3"] + np.random.default_rng(0).normal(size=500)
    )
    found = cohort.select_snps(table, covariates="weight", max_snps=5, **QUICK).tables["snps"]
    null = GLM(table["case"], np.column_stack([np.ones(500), table["weight"]]), families.Binomial()).fit()
    wanted = pd.Series(
        {name: null.score_test(exog_extra=table[[name]].to_numpy(float))[1].item() for name in table.columns[1:21]}
    )
    assert found.set_index("snp")["p"].to_dict() == pytest.approx(wanted.nsmallest(5).to_dict(), rel=1e-3)


def test_held_out_accuracy_is_chance_on_noise_however_hard_it_is_screened():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.binomial(2, 0.3, (200, 1500)), columns=[f"rs{number}" for number in range(1500)])
    found = cohort.select_snps(table.assign(case=np.arange(200) % 2), max_snps=20, draws=400, folds=3)
    assert found.tables["validation"]["auc"].mean() == pytest.approx(0.5, abs=0.08)
    assert len(found.selected) <= 2


def test_chains_that_disagree_give_no_result(made, monkeypatch):
    monkeypatch.setattr(
        ranking,
        "run_chain",
        lambda problem, _, draws, random: (
            random.random(len(problem.gene)).round(),
            np.zeros(200),
            random.random((draws, 3)),
        ),
    )
    with pytest.raises(cohort.ConvergenceError, match="chains differ most on snp"):
        cohort.select_snps(made.table, **QUICK)


def as_pairs(table, calls):
    return table.iloc[:, 1:].map(dict(enumerate(calls)).get).assign(case=table["case"])


def as_plink(table, path, flipped=False):
    counts = table.iloc[:, 1:].to_numpy(float)
    alleles = {"allele_1": ["AG"[flipped]] * counts.shape[1], "allele_2": ["GA"[flipped]] * counts.shape[1]}
    about = {
        "sid": table.columns[1:],
        "iid": [f"{row:03}" for row in table.index],
        "pheno": (table["case"] + 1).astype(str),
    }
    to_bed(path, 2 - counts if flipped else counts.copy(), about | alleles)
    return path


def test_every_form_of_genotypes_reads_the_same(made, tmp_path):
    table = made.table.iloc[:, :30].mask(
        lambda table: (np.random.default_rng(0).random(table.shape) < 0.1) & (table.columns != "case")
    )
    wanted = cohort.read_genotypes(table).counts
    as_pairs(table, ["gg", "G/A", "AA"]).fillna("--").to_csv(tmp_path / "pairs.csv", sep=";")
    forms = (
        tmp_path / "pairs.csv",
        as_pairs(table, ["0/0", "0|1", "1/1"]).fillna("./."),
        as_pairs(table, ["G G", "A G", "A A"]).fillna("0 0"),
        table.fillna(-9),
        as_plink(table, tmp_path / "a.b.bed"),
        tmp_path / "a.b",
    )
    for form in forms:
        found = cohort.read_genotypes(form)
        assert np.array_equal(found.counts, wanted)
        assert list(found.people["case"]) == list(table["case"])


def test_new_people_are_matched_by_their_alleles(made, tmp_path, command):
    file = as_plink(made.table, tmp_path / "study.bed")
    people = pd.DataFrame({"IID": [f"{row:03}" for row in made.table.index], "age": np.arange(500) % 50})
    people[::-1][1:].to_csv(tmp_path / "people.csv", index=False)
    made.snp_genes.rename(columns={"snp": "rsID", "gene": "Gene Symbol"}).to_csv(tmp_path / "map.csv")
    made.network.edges.to_csv(tmp_path / "edges.csv", index=False)
    files = [
        f"--{name}={tmp_path / each}"
        for name, each in {"map": "map.csv", "network": "edges.csv", "people": "people.csv", "out": "out"}.items()
    ]
    status, printed, _ = command("cohort", "snps", str(file), *files, "--covariate=age", "--draws=400", "--folds=0")
    assert (status, "499 people were used" in printed) == (0, True)

    model = cohort.load_model(tmp_path / "out")
    wanted = model.predict(file, people=people)
    other = as_plink(made.table, tmp_path / "other.bed", flipped=True)
    pairs = as_pairs(made.table, ["GG", "AG", "AA"]).assign(age=people["age"])
    for found in (
        model.predict(other, people=people),
        model.predict(pairs),
        pd.concat([model.predict(pairs[row : row + 1]) for row in range(5)]),
    ):
        assert list(found) == pytest.approx(list(wanted[: len(found)]))
    assert command(
        "cohort", "score", str(tmp_path / "out"), str(other), files[2], "--keep=id", f"--out={tmp_path / 's.tsv'}"
    )[1].endswith("1 have no score.\n")
    for table, message in [
        (as_pairs(made.table, ["CC", "TC", "TT"]), "has C/T, and the model A/G"),
        (made.table, "has counts, and the model A/G"),
        (pairs.drop(columns=model.selected["snp"][:1]), "lacks 1 of the model's SNPs"),
    ]:
        with pytest.raises(netage.InputError, match=message):
            model.predict(table.assign(age=30))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(rs77=1), "1 of the 201 SNPs are not in the map: 'rs77'"),
        (lambda table: table.assign(chr6_3260=table["snp1"]), "'chr6_3260' may be SNPs"),
        (lambda table: table.assign(case=1), "a single class"),
        (lambda table: table.assign(case=table["case"] + 1), "Say which is the case"),
        (lambda table: table.assign(snp2=table["snp2"].mask(table.index == 4, 3)), "'snp2' is '3' in row 5"),
        (lambda table: table.assign(snp2=np.resize(["AC", "AG"], 500)), "where a SNP has two"),
    ],
)
def test_faults_are_named(made, change, message):
    with pytest.raises(netage.InputError, match=message):
        cohort.select_snps(change(made.table), snp_genes=made.snp_genes)


def test_unmapped_snps_and_foreign_networks(made):
    snps, pairs = pd.Index(["snp1", "SNP2", "rs9"]), read_map(made.snp_genes)
    assert place_snps(snps, pairs, None, "drop").of_snp[2] == -1
    assert "rs9" in place_snps(snps, pairs, None, "keep").names
    with pytest.raises(netage.InputError, match="none of the map's genes"):
        place_snps(snps, pairs, [("TP53", "MDM2")], "keep")
