"""Writing what a saved model says of new people."""

import numpy as np
import pandas as pd

from netage.cohort.columns import find_all
from netage.cohort.stored import Model
from netage.io.files import FilePath
from netage.result.files import write_table
from netage.result.folder import replacing


def write_scores(
    model: Model, table: pd.DataFrame, keep: list[str], horizon: float | None, out: FilePath, overwrite: bool
) -> str:
    """A row for each of the table's, in its order. It says what was written."""
    with replacing(out, overwrite=overwrite) as aside:
        kept, scores = table[find_all(table, keep)], model.scores(table, horizon)
        write_table(
            pd.concat([pd.Series(np.arange(len(table)) + 1, table.index, name="row"), kept, scores], axis=1), aside
        )
    unscored = int(scores.isna().all(axis=1).sum())
    return f"{out} has {len(table):,} rows." + f" {unscored:,} have no score, for a missing value." * bool(unscored)
