"""A cohort model's result folder: its tables, the model, a report and a record."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from netage.cohort.columns import cells_of
from netage.cohort.models import load_model
from netage.cohort.stored import FILE
from netage.errors import InputError
from netage.io.files import FilePath, as_path
from netage.result.bundle import Bundle
from netage.version import __version__

Made = TypeVar("Made", bound=Any)


def checksum(table: pd.DataFrame, names: Iterable[str], settings: Mapping[str, Any]) -> str:
    """Of these columns as read, the settings and netage's version."""
    digest = hashlib.sha256(json.dumps([__version__, settings], sort_keys=True).encode())
    for name in names:
        digest.update(pd.util.hash_array(np.asarray(cells_of(table, name))).tobytes())
    return digest.hexdigest()


def model_in_folder(
    out: FilePath,
    name: str,
    record: Mapping[str, Any],
    tables: Iterable[str],
    make: Callable[[], Made],
    page: Callable[[Made], str],
    overwrite: bool,
) -> Made:
    """The model with this record's ``key``: from the folder if it is there, and otherwise made and put there."""
    bundle = Bundle(as_path(out), name, (*(f"{table}.tsv" for table in tables), FILE))
    with bundle.claim() as work:
        if (stored := bundle.record()) and not overwrite:
            if stored.get("key") != record["key"]:
                raise InputError(
                    f"{out}: holds a result of other inputs, settings or another version. Choose another folder, or "
                    "replace it with --overwrite (overwrite=True in Python)."
                )
            if bundle.is_whole():
                logging.getLogger("netage").info("%s already holds this result.", out)
                return load_model(out)  # type: ignore[no-any-return]
        model = make()
        bundle.write(work, record, [*model.tables.values(), model.as_record()], page(model))
    return model
