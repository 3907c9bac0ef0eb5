"""A cohort model's result folder: its tables, the model, a report and a record."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from netage.cohort.columns import SOURCE, cells_of
from netage.cohort.stored import FILE, Findings
from netage.errors import InputError
from netage.io.files import FilePath, as_path
from netage.report.rendering import page_of_tables
from netage.result.bundle import Bundle
from netage.version import __version__, versions

Made = TypeVar("Made", bound=Findings)
_TITLES = {
    "gompertz": "Gompertz network",
    "federated": "federated study",
    "snps": "SNP selection",
    "risk": "absolute risk",
}


def checksum(table: pd.DataFrame, names: Iterable[str]) -> str:
    """Of these columns as read."""
    return hashlib.sha256(
        b"".join(pd.util.hash_array(np.asarray(cells_of(table, name))).tobytes() for name in names)
    ).hexdigest()


def record_of(table: pd.DataFrame, data: str, settings: Mapping[str, Any], *libraries: str) -> dict[str, Any]:
    """What a model was made from. Its ``key`` covers the checksum of the `data`, the settings and netage's version."""
    text = json.dumps(settings, sort_keys=True, default=lambda number: number.item())
    return {
        "key": hashlib.sha256(f"{__version__}{data}{text}".encode()).hexdigest(),
        "settings": json.loads(text),
        "input": {
            "name": table.attrs.get(SOURCE),
            "sha256": table.attrs.get("sha256"),
            "missing": table.attrs.get("missing", []),
        },
        "versions": versions(*libraries),
    }


def kept_in(
    out: FilePath | None,
    name: str,
    record: Mapping[str, Any],
    tables: Iterable[str],
    make: Callable[[], Made],
    overwrite: bool,
    use_pieces: Callable[[Path], None] | None = None,
) -> Made:
    """The model with this record's ``key``: from the folder if it is there, and otherwise made and put there.

    `use_pieces` is given a folder that outlives a run which is stopped, until one with another key comes.
    """
    from netage.cohort.models import load_model

    if out is None:
        return make()
    bundle = Bundle(as_path(out), name, (*(f"{table}.tsv" for table in tables), FILE))
    with bundle.claim(record["key"] if use_pieces else None) as work:
        if (stored := bundle.record()) and not overwrite:
            if stored.get("key") != record["key"]:
                raise InputError(
                    f"{out}: holds a result of other inputs, settings or another version. Choose another folder, or "
                    "replace it with --overwrite."
                )
            if bundle.is_whole():
                logging.getLogger("netage").info("%s already holds this result.", out)
                return load_model(out)  # type: ignore[no-any-return]
        if use_pieces:
            use_pieces(work)
        model = make()
        page = page_of_tables(f"netage: {_TITLES.get(name, name)}", model.headline(), model.sections())
        bundle.write(work, model.record, [*model.tables.values(), model.as_record()], page)
    return model
