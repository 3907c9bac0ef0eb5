"""The rows for reading large files, which are made up for the purpose."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import netage
from benchmarks.comparisons import Row
from benchmarks.measure import Cost, seconds


def write(columns, path, separator):
    with path.open("wb") as stream:
        stream.write(f"{separator.join(columns)}\n".encode())
        options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
        csv.write_csv(pa.table(columns), stream, options)
    return path


def beside_pandas(work, path, separator, read):
    peer = seconds(lambda: pd.read_csv(path, sep=separator), repeats=2)
    return Row(work, "`pandas.read_csv`", Cost(peer), Cost(seconds(read, repeats=2)))


def reading(workload):
    """netage's time includes the checksum, the checks, and for STRING the filters and the largest component."""
    random, scale = np.random.default_rng(0), workload.thresholds / 100
    links, genes, samples = int(10_000_000 * scale), int(20_000 * scale), 2_000
    with TemporaryDirectory() as folder:
        proteins = pa.array([f"9606.ENSP{number:011}" for number in range(19_000)])
        first, second = np.sort(random.integers(len(proteins), size=links)), random.integers(len(proteins), size=links)
        columns = {"protein1": proteins.take(first), "protein2": proteins.take(second)}
        path = write(columns | {"combined_score": random.integers(150, 1000, links)}, Path(folder, "links"), " ")
        yield beside_pandas(
            f"reading {links:,} STRING links", path, " ", lambda: netage.read_network(path, min_score=0)
        )

        levels = random.normal(8, 2, genes)
        columns = {f"S{number}": (levels + random.normal(0, 0.5, genes)).round(4) for number in range(samples)}
        ages = dict(zip(columns, random.integers(20, 90, samples), strict=True))
        path = write({"gene": [f"G{number}" for number in range(genes)]} | columns, Path(folder, "matrix"), "\t")
        work = f"reading a matrix of {genes:,} × {samples:,}"
        yield beside_pandas(work, path, "\t", lambda: netage.read_expression(path, ages))
