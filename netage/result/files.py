"""Tables, arrays and records as open files that read back exactly."""

import gzip
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from netage.errors import InputError
from netage.io.cells import is_number

DAMAGED = (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error)
_BINARY = (".xlsx", ".xls", ".ods", ".parquet", ".dta", ".sav")
_ARROW = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_COMPRESSION = 1  # higher levels take several times as long, for files a tenth smaller


def write_record(record: Mapping[str, Any], path: Path) -> None:
    path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def read_record(path: Path, kind: str) -> dict[str, Any] | None:
    """The record in this file, if it is there and is of this format."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.get("format") == kind else None


def checksums(folder: Path, files: Iterable[str]) -> dict[str, str]:
    """Of these files, for their record."""
    return {file: hashlib.sha256((folder / file).read_bytes()).hexdigest() for file in files}


def check_unchanged(folder: Path, recorded: Mapping[str, str]) -> None:
    """A table that was sorted, filtered or saved from a spreadsheet would pass for the one that netage wrote."""
    if changed := [file for file, found in checksums(folder, recorded).items() if found != recorded[file]]:
        raise ValueError(f"{changed[0]} has been changed since it was written")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """With tabs between the cells, or commas if the file is called ``.csv``."""
    if path.suffix.lower() in _BINARY:
        raise InputError(f"{path.name}: this table is written as text. Name it .tsv or .csv.")
    separator = "," if ".csv" in (suffix.lower() for suffix in path.suffixes[-2:]) else "\t"
    if separator == ",":  # a spreadsheet opens these unasked, and would run a name such as =A1
        words = table.select_dtypes(exclude=["number", "bool"]).columns
        table = table.copy()
        table[words] = table[words].astype(object).map(_as_text)
        table = table.rename(columns=_as_text)
    text = table.to_csv(sep=separator, index=False, na_rep="NaN", lineterminator="\n").encode()
    path.write_bytes(gzip.compress(text, _COMPRESSION, mtime=0) if path.suffix == ".gz" else text)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) and not is_number(cell) else cell


def read_table(path: Path, types: Mapping[str, type]) -> pd.DataFrame:
    """Any other column is text, so that a gene called NA stays one."""
    kinds = {name: types.get(name, str) for name in pd.read_csv(path, sep="\t", nrows=0).columns}
    parsing = csv.ParseOptions(delimiter="\t", newlines_in_values=True, ignore_empty_lines=False)
    converting = csv.ConvertOptions(column_types={name: _ARROW[kind] for name, kind in kinds.items()}, null_values=[])
    table: pd.DataFrame = csv.read_csv(path, parse_options=parsing, convert_options=converting).to_pandas()
    return table.astype(kinds)


def write_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_arrays(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
        return dict(archive)
