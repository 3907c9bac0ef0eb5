"""The files of a result folder. ``docs/results.md`` describes them."""

import gzip
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.expression import Expression
from netage.io import read_genes
from netage.network import Network
from netage.propagation import Sweep
from netage.result.folder import RECORD, read_record
from netage.result.tables import COLUMNS
from netage.source import Source
from netage.study import Study

if TYPE_CHECKING:
    from netage.result import Result

FORMAT_VERSION = 1
_TABLE_FILES = {
    "predictions": "predictions.tsv",
    "trends": "trends.tsv.gz",
    "sweep": "sweep.tsv",
    "overlaps": "overlaps.tsv",
}
FILES = (*_TABLE_FILES.values(), "samples.tsv", "truth.tsv", "study.npz", "sweeps.npz", "centralities.npz")
_COMPRESSION = 1  # higher levels take several times as long, for files a tenth smaller


def write(result: "Result", folder: Path) -> None:
    """Write every file of the result into an empty folder."""
    for table, name in _TABLE_FILES.items():
        _write_table(getattr(result, table), folder / name)
    study, expression = result.study, result.study.expression
    _write_table(study.samples.loc[expression.values.columns].reset_index(), folder / "samples.tsv")
    truth = [(name, gene) for name, genes in result.truth.items() for gene in sorted(genes)]
    _write_table(pd.DataFrame(truth, columns=["truth", "gene"]), folder / "truth.tsv")
    _write_arrays(study_arrays(study), folder / "study.npz")
    entry = {f"{method}/entry": sweep.entry for method, sweep in result.sweeps.items()}
    called = {f"{method}/called": calls for method, calls in result.called.items()}
    _write_arrays(entry | called, folder / "sweeps.npz")
    _write_arrays({"/".join(key): values for key, values in result.reported.items()}, folder / "centralities.npz")
    (folder / RECORD).write_text(json.dumps(result.run, indent=2) + "\n", encoding="utf-8")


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
    run = read_record(folder)
    if run is None:
        raise InputError(f"{folder}: holds no finished netage result. Give the folder that has its {RECORD}.")
    try:
        if run["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder}: is in result format {run['format_version']}, and this netage reads up to "
                f"{FORMAT_VERSION}. Upgrade netage."
            )
        return _read_files(folder, run)
    except InputError:
        raise
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{folder}: a file of the result is missing or damaged ({error}). Restore it, or repeat the run "
            "with --overwrite."
        ) from error


def _read_files(folder: Path, run: dict[str, Any]) -> dict[str, Any]:
    study = _read_study(folder, run)
    truth = _read_table(folder / "truth.tsv", {})
    sweeps, methods = _read_arrays(folder / "sweeps.npz"), run["parameters"]["methods"]
    called = {method: sweeps[f"{method}/called"] for method in methods}
    return {
        **{table: _read_table(folder / name, COLUMNS[table]) for table, name in _TABLE_FILES.items()},
        "study": study,
        "truth": {name: read_genes(rows["gene"]) for name, rows in truth.groupby("truth", sort=False)},
        "sweeps": {method: Sweep(study, method, len(called[method]), sweeps[f"{method}/entry"]) for method in methods},
        "called": called,
        "reported": {
            tuple(key.rsplit("/", 1)): values for key, values in _read_arrays(folder / "centralities.npz").items()
        },
        "run": run,
    }


def _read_study(folder: Path, run: dict[str, Any]) -> Study:
    arrays = _read_arrays(folder / "study.npz")
    samples = _read_table(folder / "samples.tsv", {"age": float}).set_index("sample").drop(columns=["group", "weight"])
    sources = {role: Source(**source) for role, source in run["inputs"].items() if role != "truth"}
    genes, rows = (pd.Index(arrays[name].tolist(), name="gene") for name in ("genes", "expression_genes"))
    expression = Expression(
        pd.DataFrame(arrays["expression"], rows, samples.index),
        samples,
        pd.DataFrame(arrays["detected"], rows, samples.index) if "detected" in arrays else None,
        run["dropped"]["expression"],
        sources["expression"],
        sources["samples"],
        sources.get("detection"),
    )
    network = Network(genes, arrays["edges"], run["dropped"]["network"], sources["network"])
    return Study(network, expression, **run["parameters"]["study"])


def _write_table(table: pd.DataFrame, path: Path) -> None:
    text = table.to_csv(sep="\t", index=False, lineterminator="\n").encode()
    path.write_bytes(gzip.compress(text, _COMPRESSION, mtime=0) if path.suffix == ".gz" else text)


def _read_table(path: Path, types: Mapping[str, type]) -> pd.DataFrame:
    # Read as text, a gene called NA stays one, and Python's float() gives back every digit that was written.
    table = pd.read_csv(path, sep="\t", dtype=object, na_filter=False)
    flags = {name: table[name] == "True" for name, kind in types.items() if kind is bool}
    return table.assign(**flags).astype({name: types.get(name, str) for name in table.columns})


def _write_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _read_arrays(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
        return dict(archive)
