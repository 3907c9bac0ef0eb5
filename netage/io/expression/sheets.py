"""Reading sample sheets, and finding each sample's row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import NAMES_SAMPLES, as_name, as_number, column_key, is_row_counter, with_index
from netage.io.expression.ages import is_age_heading
from netage.io.files import File, FilePath
from netage.io.layout import read_table
from netage.source import Source, joined

SamplesLike: TypeAlias = "FilePath | Sequence[FilePath] | pd.DataFrame | pd.Series[Any] | Mapping[Any, Any]"

PLACE = "\0place"  # the column that says where each row stands, for messages
_FILE = re.compile(
    r"(?:.*/)?(.+?)(?:[._]?(?:sorted|dedup|markdup|aligned|sortedbycoord|out))*\.(?:bam|sam|cram|cel)(?:\.gz)?"
)
_SEPARATOR = re.compile(r"[-_. ]")


class Sheet(NamedTuple):
    """A sample sheet as text. Its index says where each row stands."""

    cells: pd.DataFrame
    source: Source

    def count_listed(self, names: Iterable[str]) -> int:
        """The most of these names that any one column holds."""
        return max(self._matches(names))

    def sample_names(self, names: Iterable[str]) -> "pd.Series[str]":
        """The column that holds most of these names. With numbered samples, others may hold as many by chance."""
        matches, headings = self._matches(names), list(self.cells.columns)
        best = [column for column, count in enumerate(matches) if count == max(matches)]
        best = (
            [column for column in best if NAMES_SAMPLES.fullmatch(column_key(headings[column]))]
            or [column for column in best if not is_age_heading(headings[column])]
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
        wanted = set(map(_loosely, names))
        return [len(wanted.intersection(map(_loosely, set(cells)))) for _, cells in self.cells.items()]


def column_of(rows: pd.DataFrame, name: str, source: Source) -> "pd.Series[str]":
    """The column that a user has named."""
    keys = [column_key(heading) for heading in rows.columns]
    if not column_key(name) or column_key(name) not in keys:
        raise InputError(f"{source}: has no column {name!r}. Choose from {examples(filter(None, rows.columns), 30)}.")
    return rows.iloc[:, keys.index(column_key(name))]


def folded(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Without letter case, and in a column of sexes with F and M written out."""
    lower = cells.str.casefold()
    return lower.replace({"f": "female", "m": "male"}) if column_key(cells.name) in ("sex", "gender") else lower


def stacked(sheets: Sequence[Sheet]) -> list[Sheet]:
    """Sheets of the same columns list further samples, and become one."""
    alike: dict[tuple[str, ...], list[Sheet]] = {}
    for sheet in sheets:
        alike.setdefault(tuple(map(column_key, sheet.cells.columns)), []).append(sheet)
    return [parts[0] if len(parts) == 1 else _one_of(parts) for parts in alike.values()]


def _one_of(sheets: list[Sheet]) -> Sheet:
    headings = sheets[0].cells.columns
    parts = [cells.set_axis(headings, axis=1).add_suffix(f" of {source}", axis=0) for cells, source in sheets]
    return Sheet(pd.concat(parts), joined([sheet.source for sheet in sheets]))


def _loosely(name: str) -> str:
    """R turns the sample 1-a into X1.a when it reads a header, and counting tools name it by its file."""
    name = name.casefold()
    if found := _FILE.fullmatch(name):
        name = found[1]
    return re.sub(r"^x(?=\d)", "", _SEPARATOR.sub(".", name))


def _tidy(cells: pd.DataFrame, source: Source) -> Sheet:
    """Without row numbers that could pass for samples, and with GEOquery's ``tissue: liver`` as a column tissue."""
    named = any(NAMES_SAMPLES.fullmatch(column_key(heading)) for heading in cells.columns)
    columns = []
    for heading, column in cells.items():
        if named and column_key(heading) in ("", "0", "x") and is_row_counter(column):
            continue
        if column_key(heading).startswith("characteristicsch") and len(column):
            parts = column.str.partition(":")
            if parts[0].nunique() == 1 and parts[1].all():
                column = parts[2].str.strip().rename(parts[0].iloc[0])
        columns.append(column)
    return Sheet(pd.concat(columns, axis=1), source)


def sheet_of(frame: pd.DataFrame, source: Source) -> Sheet:
    """A DataFrame as a sheet, with its index as a last column."""
    cells = with_index(frame)
    return _tidy(cells.astype(object).map(as_name).rename(index=lambda row: f"row {row + 1}", columns=str), source)


def read_sheet(file: File) -> Sheet:
    """A table with a header, or with none if it is only samples and ages."""
    table = read_table(file)
    cells = table.frame().rename(index="line {}".format)
    cells = cells.loc[:, cells.ne("").any()]
    header = cells.iloc[0].tolist()
    if len(header) == 2 and (as_number(header[1]) is not None or header[1][:1].isdecimal()):
        return Sheet(cells.set_axis(["sample", "age"], axis=1), table.source)
    # A spreadsheet may have a row of group headings above the names of its columns.
    top = cells.head(5).to_numpy().tolist()
    above = next(
        (row for row, names in enumerate(top) if any(is_age_heading(name) and ":" not in name for name in names)), 0
    )
    fuller = sum(map(bool, top[above])) > sum(map(bool, top[0]))
    above *= fuller or any(NAMES_SAMPLES.fullmatch(column_key(name)) for name in top[above])
    return _tidy(cells.iloc[above + 1 :].set_axis(top[above], axis=1), table.source)


def rows_of(sheet: Sheet, names: "pd.Index[Any]", matrix: Source, *, lenient: bool = False) -> tuple[pd.DataFrame, int]:
    """The sheet's row for each sample, and how many rows are left over. If `lenient`, samples may be absent.

    A sheet may list donors instead, whose names begin their samples' names, as GTEx's does.
    """
    if len(repeated := names[names.duplicated()]):
        raise InputError(f"{matrix}: sample {examples(repeated)} stands twice. Rename or remove one.")
    if not sheet.count_listed(names) and (donors := _leading_parts(sheet, names)) is not None:
        rows, unused = rows_of(sheet, donors.unique(), matrix)
        return rows.loc[donors].set_axis(names).assign(donor=donors), unused
    listed, wanted = sheet.sample_names(names), names
    if not names.isin(listed).all() and names.map(_loosely).is_unique:
        listed, wanted = listed.map(_loosely), names.map(_loosely)
    absent = names[~wanted.isin(listed)]
    if lenient and len(absent) < len(names):
        names, wanted = names[wanted.isin(listed)], wanted[wanted.isin(listed)]
    elif len(absent):
        remedy = "Add them, or give --drop-unknown-ages" if len(absent) < len(names) else "Name them alike in both"
        raise InputError(
            f"{sheet.source}: gives no age for {len(absent)} of the {len(names)} samples in {matrix}: "
            f"{examples(absent)} (it lists {examples(sheet.sample_names(names))}). {remedy}."
        )
    used = listed.isin(wanted).to_numpy()
    rows, listed = sheet.cells[used], listed[used]
    # Row numbers, and a pandas index of them, differ between the two rows of a sample that is listed twice.
    telling = rows.loc[:, [column_key(name) not in ("", "0") for name in rows.columns]].assign(**{PLACE: listed})
    distinct = ~telling.duplicated().to_numpy()
    rows, listed = rows[distinct], listed[distinct]
    for place, name in listed[listed.duplicated()].items():
        raise InputError(
            f"{sheet.source}, {place}: sample {name!r} is listed again, with other values. Keep the right row."
        )
    rows = rows.assign(**{PLACE: [f"{sheet.source}, {place}" for place in rows.index]})
    return rows.set_axis(listed.tolist()).loc[wanted].set_axis(names), int((~used).sum())


def _leading_parts(sheet: Sheet, names: "pd.Index[Any]") -> "pd.Index[Any] | None":
    for parts in (3, 2, 1):
        heads = pd.Index(["-".join(_SEPARATOR.split(name)[:parts]) for name in names])
        if sheet.count_listed(heads) == heads.nunique() > 1 and not heads.str.isdecimal().all():
            return heads
    return None
