"""How time and memory grow with each dimension of the input, on simulated studies."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import netage
from benchmarks.measure import command_cost

# HPRD's genes and edges, with few samples and thresholds so that ten times each is quick to run.
BASE = {"genes": 9_205, "attachments": 4, "samples": 12, "thresholds": 5, "permutations": 1_000_000}


def growth_rows(factor, method):
    """Per input: its genes, edges, samples, thresholds and permutations, then the cost of a run."""
    changes = [{}] + [{name: value * factor} for name, value in BASE.items()]
    for change in changes:
        size = BASE | change
        simulation = netage.simulate(
            genes=size["genes"], attachments=size["attachments"], ages=np.linspace(20, 90, size["samples"]), planted=200
        )
        with TemporaryDirectory() as temporary:
            files = {name: Path(temporary, f"{name}.tsv") for name in ("network", "expression", "samples")}
            simulation.network.edges.to_csv(files["network"], sep="\t", index=False)
            simulation.expression.values.to_csv(files["expression"], sep="\t", float_format="%.4f")
            simulation.expression.samples.to_csv(files["samples"], sep="\t")
            options = files | {name: size[name] for name in ("thresholds", "permutations")}
            options |= {"method": method, "out": Path(temporary, "result")}
            words = [word for name, value in options.items() for word in (f"--{name}", value)]
            cost = command_cost("-m", "netage", "run", *words, "--quiet")
        counts = size["genes"], len(simulation.network.pairs), size["samples"], size["thresholds"], size["permutations"]
        yield counts, cost
