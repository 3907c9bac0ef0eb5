"""Print the tables of docs/performance.md."""

import argparse
import os
from pathlib import Path

import netage
from benchmarks.cohorts import COHORTS
from benchmarks.comparisons import COMPARISONS, CORES, Workload
from benchmarks.growth import growth_rows
from benchmarks.reading import reading
from benchmarks.supplements import SUPPLEMENTS

DATA = Path(os.environ.get("NETAGE_REFERENCE", "../shared")) / "data"
TRUTH = [DATA / "ground_truth" / name for name in ("genage_human.csv", "palmer_up.txt", "palmer_down.txt")]
GO = [DATA / "go" / f"human_go_{kind}.gmt.gz" for kind in ("direct", "propagated")]
GRAPHS = [DATA / "ppi" / name for name in ("hprd.tsv", "huri.txt", "string_2024.tsv.gz", "biogrid_2020.tsv.gz")]
ROWS = COMPARISONS | SUPPLEMENTS | {"reading": reading} | COHORTS


def show(cost):
    time = f"{cost.seconds:,.0f} s" if cost.seconds >= 100 else f"{cost.seconds:.3g} s"
    return time if cost.gigabytes is None else f"{time}, {cost.gigabytes:.2f} GB"


def print_row(*cells, header=False):
    print("| " + " | ".join(cells) + " |" + ("\n" + "|---" * len(cells) + "|") * header, flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="10 thresholds, small samples and small graphs only")
    parser.add_argument("--growth", metavar="METHOD", help="time this method on larger simulated inputs instead")
    parser.add_argument("--network", type=Path, default=GRAPHS[0])
    parser.add_argument("--expression", type=Path, default=DATA / "expression/cortex/expression.tsv.gz")
    parser.add_argument("--samples", type=Path, help="by default samples.tsv beside the expression")
    parser.add_argument("--truth", type=Path, nargs="*", default=TRUTH)
    parser.add_argument("--go", type=Path, nargs="*", default=GO)
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"unknown rows: {', '.join(unknown)}")
    if not options.growth and not options.network.exists():
        parser.error(f"{options.network} is not here. Set NETAGE_REFERENCE, or give --network and --expression.")

    netage.analyze(netage.simulate(genes=50).study(), thresholds=2, permutations=100)  # compiles the kernels
    print(f"netage {netage.__version__} on {CORES} cores\n")
    if options.growth:
        print_row("genes", "edges", "samples", "thresholds", "permutations", f"`{options.growth}`", header=True)
        for counts, cost in growth_rows(3 if options.quick else 10, options.growth):
            print_row(*(f"{count:,}" for count in counts), show(cost))
        return

    graphs = GRAPHS[: 2 if options.quick else None] if options.network == GRAPHS[0] else [options.network]
    workload = Workload(
        options.network,
        options.expression,
        options.samples or options.expression.with_name("samples.tsv"),
        tuple(options.truth),
        tuple(options.go[: 1 if options.quick else None]),
        tuple(graphs),
        thresholds=10 if options.quick else 100,
        sample_size=6 if options.quick else 20,
    )
    print_row("work", "peer", "peer's cost", "netage", "ratio", header=True)
    for name in options.rows or ROWS:
        for row in ROWS[name](workload):
            ratio = row.peer.seconds / row.netage.seconds
            print_row(row.work, row.peer_name, show(row.peer), show(row.netage), f"{ratio:.{2 if ratio < 10 else 0}f}×")


if __name__ == "__main__":
    main()
