"""The published weights of MetaboAge and MetaboHealth. They are their authors', and netage only reads them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from netage.cohort import columns
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError
from netage.extras import require
from netage.io.cells import as_name
from netage.io.files import File, as_path

_AGE = {"coef": "FIT_COEF", "mean": "MEAN", "sd": "SD", "log_mean": "logMEAN", "log_sd": "logSD"}


def _from_r(source: TableLike, name: str) -> Any:
    """The object of this name, if the source is one of R's files."""
    if isinstance(source, pd.DataFrame) or as_path(source).suffix.lower() not in (".rda", ".rdata"):
        return None
    require("Reading R's files", "rdata")
    import rdata

    file = File(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            return rdata.read_rda(file.path)[name]
    except Exception as error:  # the parser has no error class of its own
        raise InputError(f"{source}: is not MiMIR's {name}.rda ({error!r}). Get it with: netage fetch mimir") from None


def age_weights(source: TableLike) -> pd.DataFrame:
    """The intercept's row, and then one for each ``term``: ``coef``, and the reference's means and deviations."""
    if (found := _from_r(source, "PARAM_metaboAge")) is not None:
        parts = {name: np.append([np.nan] * (name != "coef"), np.asarray(found[key])) for name, key in _AGE.items()}
        return pd.DataFrame({"term": ["(Intercept)", *map(str, found["MET"])], **parts})
    table = as_table(source)
    weights = pd.DataFrame({"term": _names(table, "term"), **{name: columns.numbers(table, name) for name in _AGE}})
    if "intercept" not in weights["term"][0].lower() or weights[1:].isna().any(axis=None):
        raise columns.problem(table, "needs the intercept in its first row, and every value in the others.")
    return weights


def health_weights(source: TableLike) -> pd.DataFrame:
    """Each metabolite's ``abbreviation`` and ``beta_value``."""
    found = _from_r(source, "mort_betas")
    table = as_table(source) if found is None else found
    return pd.DataFrame(
        {"abbreviation": _names(table, "abbreviation"), "beta_value": columns.numbers(table, "beta_value")}
    )


def _names(table: pd.DataFrame, column: str) -> list[str]:
    return [as_name(name) for name in table[columns.find(table, column)]]
