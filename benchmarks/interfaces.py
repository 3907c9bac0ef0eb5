"""Time the public functions and the commands on simulated inputs of a tenth, once and ten times the usual size.

    python -m benchmarks.interfaces [main] [cohort] [--scales 0.1 1 10]

Few thresholds and draws keep it short. It is for finding what is slow for its job, or grows faster than its input.
"""

import argparse
import shlex
import time
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from matplotlib import pyplot

import netage
from benchmarks.measure import command_cost
from netage import cohort, export, plot

GENES, TERMS, PEOPLE, ANIMALS, SNPS = 10_000, 3_000, 10_000, 600, 2_000


class Clock:
    def __init__(self):
        self.rows, self.scale = defaultdict(dict), None

    def __call__(self, function, *arguments, **options):
        began = time.perf_counter()
        outcome = function(*arguments, **options)
        if isinstance(outcome, pyplot.Axes):
            outcome.figure.canvas.draw()
            pyplot.close("all")
        self.note(
            ("plot." if ".plot." in function.__module__ else "") + function.__qualname__, time.perf_counter() - began
        )
        return outcome

    def command(self, line):
        words = shlex.split(line)
        name = " ".join(["netage", *words[: 1 + (words[0] == "cohort") + (words[1] in ("frailty", "federated"))]])
        self.note(name, command_cost("-m", "netage", *words, "--quiet").seconds)

    def note(self, name, seconds):
        self.rows[name][self.scale] = seconds
        print(f"{self.scale}×: {name}: {seconds:.2f} s", flush=True)


def write_inputs(made, random):
    genes = made.network.genes
    made.network.edges.to_csv("network.tsv", sep="\t", index=False)
    made.network.edges.sample(frac=0.8, random_state=0).to_csv("older.tsv", sep="\t", index=False)
    made.expression.values.round(4).to_csv("expression.tsv", sep="\t")
    made.expression.samples.to_csv("samples.tsv", sep="\t")
    Path("known.txt").write_text("\n".join(made.truth))
    sizes = np.minimum(random.pareto(1, TERMS) * 8 + 3, 500).astype(int)
    rows = ([f"T{term}", "", *genes[random.integers(len(genes), size=size)]] for term, size in enumerate(sizes))
    Path("terms.gmt").write_text("".join("\t".join(row) + "\n" for row in rows))
    pd.DataFrame({"symbol": genes, "entrez": np.arange(len(genes)) + 1}).to_csv("ids.tsv", sep="\t", index=False)
    pd.DataFrame({"mouse": genes.str.title(), "human": genes}).to_csv("orthologs.tsv", sep="\t", index=False)
    Path("batch.toml").write_text(
        'methods = "induced"\n[networks]\nold = "older.tsv"\nnew = "network.tsv"\n'
        '[expression.tissue]\nfile = "expression.tsv"\nsamples = "samples.tsv"\n[settings]\ncentralities = "degree"\n'
    )


def main_job(clock, scale, commands):
    made = clock(netage.simulate, genes=int(GENES * scale), ages=range(20, 92, 6), attachments=4, seed=7)
    write_inputs(made, np.random.default_rng(7))
    network, truth = clock(netage.read_network, "network.tsv"), clock(netage.read_genes, "known.txt")
    study = clock(netage.Study, network, clock(netage.read_expression, "expression.tsv", "samples.tsv"))
    terms = clock(netage.read_annotations, "terms.gmt")
    clock(netage.read_identifiers, "ids.tsv")
    clock(netage.read_orthologs, "orthologs.tsv")
    clock(netage.netwalk_weights, study)
    snapshot = clock(netage.propagate, study, "netwalk-star")[25].snapshot(50)
    for function in (netage.centralities, netage.orbit_counts, netage.global_properties, export.to_networkx):
        clock(function, snapshot)
    clock(netage.gdd_agreement, snapshot, clock(netage.random_network, snapshot, "geo"))
    clock(netage.trend_test, study.means.dropna(), study.ages)
    clock(netage.overlap, made.planted, truth, study)
    clock(netage.go_enrichment, made.planted, terms, study)
    result = clock(netage.analyze, study, methods=["induced", "netwalk-star"], truth={"known": truth}, thresholds=4)
    clock(result.save, "out")
    clock(result.summary)
    clock(netage.signed_trends, result, "netwalk-star")
    result = clock(netage.load_result, "out").including(
        clock(netage.enrich, result, terms),
        clock(netage.gsea, result, terms),
        clock(netage.compare_methods, result),
        clock(netage.novel_candidates, result),
        clock(netage.measure_topology, result, methods="netwalk-star", instances=1),
        clock(netage.shuffling_control, result, shuffles=5),
        clock(netage.rewiring_control, result, rewirings=2),
        clock(netage.stability_control, result, halves=2),
    )
    clock(netage.write_report, result, "report.html")
    for write in (export.write_edges, export.write_graphml, export.write_gexf):
        clock(write, result.network("netwalk-star"), write.__name__)
    clock(export.to_igraph, snapshot)
    clock(export.write_gmt, result, "lists.gmt")
    clock(export.write_rnk, result, "list.rnk", method="netwalk-star")
    clock(export.write_workbook, result, "tables.xlsx")
    figures(clock, result)
    clock(netage.plan_batch, "batch.toml")
    clock(netage.run_batch, "batch.toml")
    few = {"thresholds": 2, "simulations": 2, "shuffles": 2, "splits": 2, "permutations": 10_000}
    if scale <= 1:  # it is a dozen analyses
        clock(netage.benchmark, study, against="product", **few)
    inputs = "--network network.tsv --expression expression.tsv --samples samples.tsv --truth known=known.txt"
    for line in commands * [
        f"run {inputs} --method induced --method netwalk-star --thresholds 4 --out again",
        *(f"{name} out --go terms.gmt" for name in ("enrich", "gsea")),
        *(f"{name} out" for name in ("compare", "candidates")),
        "topology out --method netwalk-star --instances 1",
        "controls out --shuffles 5 --rewirings 2 --halves 2",
        "report out",
        "export out --out files",
        "batch batch.toml --overwrite",
        "benchmark --study out --against product --out board " + " ".join(f"--{o} {n}" for o, n in few.items()),
    ]:
        clock.command(line)


def figures(clock, result):
    gene = result.genes("netwalk-star")[0]
    for draw in (plot.sweep_size, plot.shared_genes, plot.shuffling, plot.rewiring, plot.stability):
        clock(draw, result)
    for draw in (plot.sweep_overlap, plot.accuracy, plot.differences):
        clock(draw, result, "known")
    for draw, *arguments in [
        (plot.sweep_predictions, "netwalk-star"),
        (plot.gene, gene),
        (plot.neighbourhood, gene, 50),
        (plot.go_terms, "netwalk-star/pooled"),
        (plot.topology, "edges"),
    ]:
        clock(draw, result, *arguments)


def survival(clock, people):
    clock(cohort.simulate_gompertz, people=people, seed=7).table.to_csv("people.csv", index=False)
    table, outcome = clock(cohort.read_cohort, "people.csv"), {"time": "time", "event": "dead"}
    clock(cohort.kaplan_meier, table["time"], table["dead"])
    clock(cohort.concordance, table["time"], table["dead"], table["age"])
    clock(cohort.learn_structure, table.drop(columns=["time", "dead"]))
    chosen = clock(cohort.select_markers, table, **outcome)
    clock(cohort.fit_gompertz, table, **outcome, alpha=chosen.alpha, beta=chosen.beta)
    model = clock(cohort.gompertz_network, table, **outcome, out="gompertz")
    clock(model.what_if, {"bmi": 22})
    clock(clock(cohort.load_model, "gompertz").scores, table, 10)


def disease(clock, people, snps):
    table = clock(cohort.simulate_screening, people=people, seed=7)
    table.to_csv("survey.csv", index=False)
    clock(clock(cohort.fit_screening, table, outcome="disease", predictors=table.columns[:-1]).predict, table)
    table = clock(cohort.simulate_risks, people=people, seed=7).table
    table.to_csv("risks.csv", index=False)
    model = clock(cohort.fit_absolute_risk, table, time="time", cause="cause", predictors=table.columns[:5], horizon=5)
    clock(model.predict, table, 5)
    clock(model.validate, table, 5)
    made = clock(cohort.simulate_snps, snps=snps, causal_genes=5, seed=7)
    made.table.to_csv("snps.csv", index=False)
    made.snp_genes.to_csv("map.csv", index=False)
    genotypes = clock(cohort.read_genotypes, "snps.csv", snps=made.snp_genes["snp"])
    clock(clock(cohort.select_snps, genotypes, snp_genes=made.snp_genes, network=made.network).predict, genotypes)


def frailty(clock, animals):
    table, who = (
        clock(cohort.simulate_frailty, animals=animals, force=-0.01, uneven=False, seed=7),
        {"subject": "uid", "age": "age"},
    )
    table.to_csv("mice.csv", index=False)
    model = clock(cohort.fit_frailty, table, **who, features=table.filter(regex=r"^f\d").columns, remaining="remaining")
    score = clock(model.score, table)
    for function in (cohort.aging_rates, cohort.autocorrelation):
        clock(function, table, score=score, **who)
    clock(cohort.mortality_association, table, score=score, remaining="remaining", **who)
    clock(cohort.late_life_hazard, table, remaining="remaining", **who)
    clock(cohort.marker_correlations, table, score=score, markers=["f0", "f1"], **who)
    clock(cohort.treatment_effect, table, score=score, treatment="treated", **who)
    clock(cohort.compare_groups, table.drop_duplicates("uid"), score="hidden", group="sex", control="male", by=[])


def federation(clock, people):
    made = clock(cohort.simulate_sites, people=people, seed=7)
    for site, table in made.tables.items():
        table.to_csv(f"{site}.csv", index=False)
    made.options["metaboage"].to_csv("weights.csv", index=False)
    clock(cohort.metaboage, table, made.options["metaboage"])
    clock(cohort.metabohealth, table, made.options["metabohealth"])
    clock(cohort.federated_regression, made.tables, outcome="bmi", predictors=["age", "sex"])
    clock(cohort.federated_cox, made.tables, time="dead_years", event="dead", predictors=["age", "sex"])
    clock(clock(cohort.federated_study, made.tables, **made.options).predict, table)


def cohorts(clock, scale, commands):
    people = int(PEOPLE * scale)
    survival(clock, people)
    disease(clock, people, int(SNPS * scale))
    frailty(clock, int(ANIMALS * scale))
    federation(clock, people // 3)
    for line in commands * [
        "gompertz people.csv --event dead --out a",
        "score a people.csv --horizon 10 --out scores.tsv",
        "screen survey.csv --predictor x0,x1,x2,x3,x4,x5,x6 --out b",
        "risk risks.csv --predictor x0,x1,x2,x3,x4 --horizon 5 --out c",
        "snps snps.csv --map map.csv --out d",
        f"frailty fit mice.csv --feature {','.join(f'f{each}' for each in range(12))} --remaining remaining --out e",
        "frailty treatment mice.csv --model e --subject uid --treatment treated --out f",
        "frailty markers mice.csv --model e --marker f0,f1",
        "metabolomics east.csv --metaboage weights.csv --out ages.tsv",
        "federated run --site e=east.csv --site s=south.csv --volume volume0,volume1 --event dead=dead_years --out g",
    ]:
        clock.command(f"cohort {line}")


if __name__ == "__main__":
    parts = {"main": main_job, "cohort": cohorts}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--scales", nargs="+", type=float, default=[0.1, 1, 10])
    parser.add_argument("--no-commands", action="store_true")
    given, clock = parser.parse_args(), Clock()
    pyplot.switch_backend("agg")
    for part in given.parts:
        # The first pass loads the libraries and the kernels, and is timed again.
        for scale, commands in [(0.1, False), *((scale, not given.no_commands) for scale in given.scales)]:
            with TemporaryDirectory() as folder, chdir(folder):
                clock.scale = scale
                parts[part](clock, scale, commands)
    print(pd.DataFrame(clock.rows).T.sort_values(given.scales[-1]).to_string(float_format="{:.2f}".format, na_rep=""))
