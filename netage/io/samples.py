"""Reading a sample sheet: each sample's age and, where named, its donor."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import NAMES_SAMPLES, as_name, as_number, column_key
from netage.io.files import FilePath
from netage.io.tables import read_table
from netage.network import MISSING_NAMES
from netage.source import Source

SamplesLike: TypeAlias = "FilePath | pd.DataFrame | pd.Series[Any] | Mapping[Any, Any]"

_AGE = re.compile(r"age(in)?(years?|yrs?|y|months?|weeks?|days?|hours?|atdeath)?")
_DONOR = re.compile(r"(donor|subject|individual|patient)(id)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


class Sheet(NamedTuple):
    """A sample sheet as text. Its index says where each row stands, for messages."""

    cells: pd.DataFrame
    source: Source

    def count_listed(self, names: Iterable[str]) -> int:
        """The most of these names that any one column holds."""
        return max(self._matches(names))

    def sample_names(self, names: Iterable[str]) -> "pd.Series[str]":
        """The column that holds most of these names. With numbered samples, others may hold as many by chance."""
        matches, keys = self._matches(names), [column_key(name) for name in self.cells.columns]
        best = [column for column, count in enumerate(matches) if count == max(matches)]
        best = (
            [column for column in best if NAMES_SAMPLES.fullmatch(keys[column])]
            or [column for column in best if not _AGE.fullmatch(keys[column])]
            or best
        )
        first, *others = (self.cells.iloc[:, column] for column in best)
        if max(matches) and not all(first.equals(other) for other in others):
            raise InputError(
                f"{self.source}: any of the columns {examples(self.cells.columns[best])} could name the samples. "
                "Call the right one 'sample'."
            )
        return first

    def _matches(self, names: Iterable[str]) -> list[int]:
        wanted = {name.casefold() for name in names}
        return [len(wanted.intersection(cells.str.casefold())) for _, cells in self.cells.items()]


def read_sheet(samples: SamplesLike) -> Sheet:
    """Take a sheet from a file, a DataFrame, or a Series or mapping from sample to age."""
    if isinstance(samples, str | os.PathLike):
        table = read_table(samples)
        cells = table.frame().rename(index="line {}".format)
        cells = cells.loc[:, cells.ne("").any()]
        header = cells.iloc[0].tolist()
        if len(header) == 2 and as_number(header[1]) is not None:
            return Sheet(cells.set_axis(["sample", "age"], axis=1), table.source)
        # A spreadsheet may have a row of group headings above the names of its columns.
        top = cells.head(5).to_numpy().tolist()
        above = next((row for row, names in enumerate(top) if any(_AGE.fullmatch(column_key(n)) for n in names)), 0)
        return Sheet(cells.iloc[above + 1 :].set_axis(top[above], axis=1), table.source)
    if not isinstance(samples, pd.DataFrame | pd.Series | Mapping):
        raise InputError("samples must be a file, a DataFrame, or a Series or dict from sample to age.")
    frame = samples if isinstance(samples, pd.DataFrame) else pd.Series(samples).to_frame("age")
    cells = pd.concat([frame.reset_index(drop=True), frame.index.to_frame(index=False)], axis=1)
    cells = cells.astype(object).map(as_name).rename(index=lambda row: f"row {row + 1}")
    return Sheet(cells, Source("the sample sheet"))


def match_samples(sheet: Sheet, names: "pd.Index[Any]", matrix: Source) -> tuple[pd.DataFrame, int]:
    """The age and donor of each named sample, and how many other samples the sheet lists."""
    listed = sheet.sample_names(names)
    wanted = names
    if not names.isin(listed).all() and names.str.casefold().is_unique:
        listed, wanted = listed.str.casefold(), names.str.casefold()
    absent = names[~wanted.isin(listed)]
    if len(absent):
        raise InputError(
            f"{sheet.source}: gives no age for {len(absent)} of the {len(names)} samples in {matrix}: "
            f"{examples(absent)} (it lists {examples(listed)}). Add them, or remove their columns."
        )

    used = listed.isin(wanted)
    rows = sheet.cells[used]
    found = pd.DataFrame({"sample": listed[used], "age": _ages(rows, listed[used], sheet.source)})
    donors = [column for column, name in enumerate(rows.columns) if _DONOR.fullmatch(column_key(name))]
    if donors:
        found["donor"] = rows.iloc[:, donors[0]]
        unnamed = found[found["donor"].isin([*MISSING_NAMES, "NA", "N/A"])]
        if len(unnamed):
            raise InputError(
                f"{sheet.source}, {unnamed.index[0]}: sample {unnamed['sample'].iloc[0]!r} has no donor. "
                "Name every sample's donor, or remove the column."
            )
    found = found.drop_duplicates()
    twice = found[found["sample"].duplicated()]
    if len(twice):
        raise InputError(
            f"{sheet.source}, {twice.index[0]}: sample {twice['sample'].iloc[0]!r} is listed again, "
            "with another age or donor. Keep the right row."
        )
    samples = found.set_index("sample").loc[wanted].set_axis(names.rename("sample"))
    return samples.infer_objects(), int((~used).sum())


def _ages(rows: pd.DataFrame, samples: "pd.Series[str]", source: Source) -> list[float]:
    keys = [column_key(name) for name in rows.columns]
    columns = [keys.index("age")] if keys.count("age") == 1 else [i for i, k in enumerate(keys) if _AGE.fullmatch(k)]
    if len(columns) != 1:
        raise InputError(
            f"{source}: has {'several columns' if columns else 'no column'} of ages among "
            f"{examples(rows.columns, 8)}. Call exactly one column 'age'."
        )
    texts = rows.iloc[:, columns[0]]
    with_comma = texts[texts.str.contains(",")]
    if len(with_comma) and all(map(_THOUSANDS.fullmatch, with_comma)):
        raise InputError(
            f"{source}, {with_comma.index[0]}: the comma in the age {with_comma.iloc[0]!r} could mark decimals "
            "or thousands. Write ages with a decimal point and no other mark."
        )
    ages = []
    for place, sample, text in zip(rows.index, samples, texts, strict=True):
        age = as_number(text)
        if age is None or not math.isfinite(age):
            problem = f"has the age {text!r}, which is not a number" if text else "has no age"
            raise InputError(
                f"{source}, {place}: sample {sample!r} {problem}. "
                "Give every age as a number in one unit, or remove the sample from both tables."
            )
        ages.append(round(age, 6))
    return ages
