"""Writing what a saved model says of new people."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import pandas as pd

from netage.cohort.columns import find_all
from netage.cohort.models import load_model
from netage.cohort.snps.genotypes import is_plink, read_genotypes
from netage.cohort.snps.model import SnpSelection
from netage.cohort.tables import read_cohort
from netage.errors import InputError
from netage.io.files import as_path
from netage.result.files import write_table
from netage.result.folder import replacing


def new_file(out: Path, inputs: list[Path], overwrite: bool) -> AbstractContextManager[Path]:
    """As `replacing`, but never of an input."""
    if as_path(out).resolve() in [as_path(each).resolve() for each in inputs]:
        raise InputError(f"{out}: is one of the inputs. Choose another name.")
    return replacing(out, overwrite=overwrite)


def write_scores(
    saved: Path,
    file: Path,
    keep: list[str],
    missing: list[str],
    people: Path | None,
    horizon: float | None,
    out: Path,
    overwrite: bool,
) -> str:
    """A row for each of the table's, in its order. It says what was written."""
    model = load_model(saved)
    codes = [*missing, *getattr(model, "record", {}).get("input", {}).get("missing", [])]  # those of training hold too
    with new_file(out, [saved, file, *filter(None, [people])], overwrite) as aside:
        if isinstance(model, SnpSelection):
            source = file if is_plink(file) else read_cohort(file, missing=codes, text=keep)
            genotypes = read_genotypes(source, snps=model.tables["snps"]["snp"], people=people)
            table, scores = genotypes.people, model.predict(genotypes).to_frame()
        else:
            table = read_cohort(file, missing=codes, text=keep)
            scores = model.scores(table, horizon)
        write_rows(table, keep, [scores], aside)
    unscored = int(scores.isna().all(axis=1).sum())
    return f"{out} has {len(table):,} rows." + f" {unscored:,} have no score." * bool(unscored)


def write_rows(table: pd.DataFrame, keep: list[str], scores: list[pd.DataFrame], file: Path) -> None:
    rows = pd.Series(np.arange(len(table)) + 1, table.index, name="row")
    write_table(pd.concat([rows, table[find_all(table, keep)], *scores], axis=1), file)
