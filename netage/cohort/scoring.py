"""Writing what a saved model says of new people."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netage.cohort.columns import find_all
from netage.cohort.models import load_model
from netage.cohort.outcomes import names_people, person_columns
from netage.cohort.snps.genotypes import is_plink, read_genotypes
from netage.cohort.snps.model import SnpSelection
from netage.cohort.stored import FILE, FORMAT
from netage.cohort.tables import read_with_copies
from netage.errors import InputError
from netage.io.cells import column_key
from netage.io.files import as_path
from netage.result.files import read_record, write_table
from netage.result.writing import replacing


def new_file(out: Path, inputs: list[Path], overwrite: bool) -> AbstractContextManager[Path]:
    """As `replacing`, but never of an input or of a model's own table."""
    if as_path(out).resolve() in [as_path(each).resolve() for each in inputs]:
        raise InputError(f"{out}: is one of the inputs. Choose another name.")
    if (record := read_record(as_path(out).with_name(FILE), FORMAT)) and out.stem in (
        "model",
        *record["model"].get("tables", ()),
    ):
        raise InputError(f"{out}: belongs to the model in that folder. Choose another name.")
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
    with new_file(out, [saved, file, *filter(None, [people])], overwrite) as aside:
        if isinstance(model, SnpSelection) and (people or is_plink(file)):
            source = file if is_plink(file) else read_for(model, file, missing, keep)[0]
            genotypes = read_genotypes(source, snps=model.tables["snps"]["snp"], people=people)
            scores = model.noted(model.predict(genotypes).to_frame(), genotypes.people, horizon)
            copies = genotypes.people[find_all(genotypes.people, keep or person_columns(genotypes.people))]
        else:
            table, copies = read_for(model, file, missing, keep)
            scores = model.scores(table, horizon)
        write_rows([copies, scores], aside)
    unscored, noted = scores.iloc[:, 0].isna().sum(), scores["note"].ne("").sum()
    words = f"{out} has {len(scores):,} rows." + f" {unscored:,} have no score." * bool(unscored)
    words += f" {noted:,} have a note, as on a value beyond the training range." * bool(noted > unscored)
    if "horizon" in scores and len(scores):
        words += f" Risks are within {scores['horizon'].iloc[0]:g} {model.time_unit}."
    return words


def read_for(model: Any, file: Path, missing: list[str], keep: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, in which training's missing codes hold too; and the columns to `keep`, or else those of people."""
    inherited = model.missing_codes if model else []
    keys = set(map(column_key, keep))
    table, copies = read_with_copies(file, missing, inherited, keys.__contains__ if keep else names_people)
    return table, copies[find_all(table, keep)] if keep else copies


def write_rows(parts: list[pd.DataFrame], file: Path) -> None:
    """The copied columns, and then the scores."""
    rows = pd.Series(np.arange(len(parts[-1])) + 1, parts[-1].index, name="row")
    copies, *scores = parts
    own = {"row", *(name for part in scores for name in part.columns)}
    copies = copies.rename(columns=lambda name: f"{name}_given" if name in own else name)
    write_table(pd.concat([rows, copies, *scores], axis=1), file)
