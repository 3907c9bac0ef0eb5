"""The files of a result folder. ``docs/results.md`` describes them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.expression import Expression
from netage.io import Identifiers, Orthologs, read_genes
from netage.io.identifiers import grouped
from netage.network import Network
from netage.propagation import Sweep
from netage.result.files import (
    DAMAGED,
    check_unchanged,
    checksums,
    read_arrays,
    read_record,
    read_table,
    write_arrays,
    write_record,
    write_table,
)
from netage.result.folder import FORMAT, RECORD
from netage.result.supplement import read_supplements
from netage.result.tables import COLUMNS
from netage.source import Source
from netage.study import Study

if TYPE_CHECKING:
    from netage.result import Result

FORMAT_VERSION = 1
_TABLE_FILES = {
    "predictions": "predictions.tsv",
    "trends": "trends.tsv.gz",
    "expression_trends": "expression_trends.tsv",
    "sweep": "sweep.tsv",
    "overlaps": "overlaps.tsv",
}
FILES = (
    *_TABLE_FILES.values(),
    "samples.tsv",
    "truth.tsv",
    "ids.tsv.gz",
    "orthologs.tsv.gz",
    "study.npz",
    "sweeps.npz",
    "centralities.npz",
)


def write(result: "Result", folder: Path) -> None:
    """Write every file of the result into an empty folder."""
    for table, name in _TABLE_FILES.items():
        write_table(getattr(result, table), folder / name)
    study, expression = result.study, result.study.expression
    write_table(study.samples.loc[expression.values.columns].reset_index(), folder / "samples.tsv")
    truth = [(name, gene) for name, genes in result.truth.items() for gene in sorted(genes)]
    write_table(pd.DataFrame(truth, columns=["truth", "gene"]), folder / "truth.tsv")
    for name, rows in name_tables(study).items():
        write_table(rows, folder / f"{name}.tsv.gz")
    write_arrays(study_arrays(study), folder / "study.npz")
    entry = {f"{method}/entry": sweep.entry for method, sweep in result.sweeps.items()}
    called = {f"{method}/called": calls for method, calls in result.called.items()}
    specific = {f"{method}/specific": calls for method, calls in result.specific.items()}
    write_arrays(entry | called | specific, folder / "sweeps.npz")
    write_arrays({"/".join(key): values for key, values in result.reported.items()}, folder / "centralities.npz")
    write_record(result.run | {"files": checksums(folder, FILES)}, folder / RECORD)


def name_tables(study: Study) -> dict[str, pd.DataFrame]:
    """The identifiers and the orthologs, which later commands need for their own inputs. Either may have no row."""
    symbols = sorted((name, gene) for name, genes in (study.ids.symbols if study.ids else {}).items() for gene in genes)
    return {
        "ids": pd.DataFrame(symbols, columns=["name", "symbol"]),
        "orthologs": pd.DataFrame(study.orthologs.pairs if study.orthologs else [], columns=["first", "second"]),
    }


def study_arrays(study: Study) -> dict[str, Any]:
    """The network and the expression matrix, as plain arrays."""
    expression = study.expression
    arrays = {
        "genes": np.array(study.genes.tolist(), str),
        "edges": study.network.pairs,
        "expression_genes": np.array(expression.values.index.tolist(), str),
        "expression": expression.values.to_numpy(),
    }
    return arrays if expression.detected is None else arrays | {"detected": expression.detected.to_numpy()}


def read(folder: Path) -> dict[str, Any]:
    """The fields of the result in a folder."""
    run = read_record(folder / RECORD, FORMAT)
    if run is None and (folder / "batch.json").exists():
        raise InputError(f"{folder}: holds a batch. Give one of its results: {folder / 'NETWORK/EXPRESSION/METHOD'}.")
    if run is None and (folder / "model.json").exists():
        raise InputError(f"{folder}: holds a cohort model, whose report is there already. netage.cohort opens it.")
    if run is None:
        raise InputError(f"{folder}: holds no finished netage result. Give the folder that has its {RECORD}.")
    try:
        if run["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder}: is in result format {run['format_version']}, and this netage reads up to "
                f"{FORMAT_VERSION}. Upgrade netage."
            )
        check_unchanged(folder, run.pop("files", {}))
        return _read_files(folder, run)
    except InputError:
        raise
    except DAMAGED as error:
        raise InputError(
            f"{folder}: a file of the result is missing or damaged ({error}). Restore it, or repeat the run "
            "with --overwrite."
        ) from error


def _read_files(folder: Path, run: dict[str, Any]) -> dict[str, Any]:
    study = _read_study(folder, run)
    truth = read_table(folder / "truth.tsv", {})
    sweeps, methods = read_arrays(folder / "sweeps.npz"), run["parameters"]["methods"]
    called = {method: sweeps[f"{method}/called"] for method in methods}
    return {
        **{table: read_table(folder / name, COLUMNS[table]) for table, name in _TABLE_FILES.items()},
        "study": study,
        "truth": {name: read_genes(rows["gene"]) for name, rows in truth.groupby("truth", sort=False)},
        "sweeps": {method: Sweep(study, method, len(called[method]), sweeps[f"{method}/entry"]) for method in methods},
        "called": called,
        "specific": {method: sweeps[f"{method}/specific"] for method in methods},
        "reported": {
            tuple(key.rsplit("/", 1)): values for key, values in read_arrays(folder / "centralities.npz").items()
        },
        "run": run,
        "supplements": read_supplements(folder, run["key"]),
    }


def _read_study(folder: Path, run: dict[str, Any]) -> Study:
    arrays = read_arrays(folder / "study.npz")
    samples = read_table(folder / "samples.tsv", {"age": float}).set_index("sample").drop(columns=["group", "weight"])
    sources = {role: Source(**source) for role, source in run["inputs"].items() if role != "truth"}
    genes, rows = (pd.Index(arrays[name].tolist(), name="gene") for name in ("genes", "expression_genes"))
    expression = Expression(
        pd.DataFrame(arrays["expression"], rows, samples.index),
        samples,
        pd.DataFrame(arrays["detected"], rows, samples.index) if "detected" in arrays else None,
        run["dropped"]["expression"],
        sources["expression"],
        sources["samples"],
        {role: sources[role] for role in ("detection", "platform") if role in sources},
        tuple(run["input_notes"]["expression"]),
    )
    network = Network(
        genes, arrays["edges"], run["dropped"]["network"], sources["network"], tuple(run["input_notes"]["network"])
    )
    symbols = grouped(read_table(folder / "ids.tsv.gz", {}).itertuples(index=False, name=None))
    pairs = [(first, second) for first, second in read_table(folder / "orthologs.tsv.gz", {}).to_numpy().tolist()]
    ids = Identifiers(symbols, (sources["ids"],)) if symbols else None
    orthologs = Orthologs(pairs, sources["orthologs"]) if pairs else None
    return Study(network, expression, ids=ids, orthologs=orthologs, **run["parameters"]["study"])
