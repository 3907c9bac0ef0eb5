"""Choosing the samples of a study, and finding each one's age, donor and covariates."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.errors import InputError, examples
from netage.io.cells import MISSING_NUMBERS, column_key, is_number
from netage.io.expression.ages import is_age_heading, is_censored, is_unit_of_time, parse_age, read_ages
from netage.io.expression.sheets import PLACE, Sheet, column_of, folded, rows_of
from netage.io.expression.subsets import Condition, in_subset, subset_note
from netage.source import Source, joined

NO_DONORS = "none"
_SLIP = "looks like a slip or a code for a gap; if it is right, write every age with its unit"
_SAME_AGES = 0.99  # a correlation
_DONOR = re.compile(
    r"(characteristics)?((donor|subject|individual|patient|participant|person)(id|no|number|identifier|name|code)?"
    r"|(mouse|rat|animal)(id|no|number))(ch1)?|subjid"
)
# Columns in which two values mean two kinds of sample, which differ by far more than two ages do.
_KINDS = re.compile(
    r"(characteristics)?(sample|source)?(tissues?|(brain)?region|brainarea|organ|organism(part)?|species|celltype"
    r"|bodysite|smtsd?|platformid)(type|region|site|name|source|id)?(ch1)?"
)
_UNIT = re.compile(r"(age|time|unit(time)?)?units?(ch1)?")
_ABOUT_SAMPLES = ("sex", "gender", "batch", "rin", "pmi", "bmi", "weight", "height", "dose", "day", "time", "visit")


class Choices(NamedTuple):
    """The options of `read_expression` that concern the samples."""

    age_column: str | None
    age_range: tuple[float, float] | None
    drop_unknown_ages: bool
    subset: Sequence[Condition]
    adjust: Sequence[str]
    donor: str | None

    @property
    def columns(self) -> list[str]:
        """Those that the options name."""
        return [
            name for name in (self.age_column, self.donor, *(each.column for each in self.subset), *self.adjust) if name
        ]


class Samples(NamedTuple):
    """The chosen samples' ``age`` and ``donor``, and the columns to adjust for, as text."""

    table: pd.DataFrame
    covariates: pd.DataFrame
    dropped: dict[str, int]
    notes: list[str]
    source: Source


def describes_samples(heading: str) -> bool:
    """Whether a column of numbers, among those of genes, is about the sample."""
    key = column_key(heading)
    return is_age_heading(heading) or bool(_DONOR.fullmatch(key)) or key in _ABOUT_SAMPLES


def choose_samples(
    sheets: Sequence[Sheet], own: Sheet | None, names: "pd.Index[Any]", matrix: Source, choices: Choices
) -> Samples:
    """Join the sheets' rows for these samples, and keep those of the subset and the range of ages.

    The expression file's `own` sheet adds the columns that the user's sheets lack.
    """
    source = joined([sheet.source for sheet in sheets])
    described = None if own is None else rows_of(own, names, matrix)[0].drop(columns=PLACE)
    parts = [_rows_by_any_name(sheet, names, described, matrix, choices.drop_unknown_ages) for sheet in sheets]
    with_ages = next((rows for rows, _ in parts if any(map(is_age_heading, rows.columns))), parts[0][0])
    rows = pd.concat([rows.drop(columns=PLACE) for rows, _ in parts], axis=1, join="inner")
    if not len(rows):
        raise InputError(f"{source}: no sample is in all of these. To list other samples, give them the same columns.")
    notes = [] if described is None else _disagreement(rows, described.loc[rows.index], source, matrix)
    if described is not None:
        rows = pd.concat([rows, described.loc[rows.index, _lacking(rows, described, choices)]], axis=1)
    unlisted, inside = len(names) - len(rows), in_subset(rows, choices.subset, source)
    notes += subset_note(rows, choices.subset, source)
    rows, places = rows[inside], with_ages[PLACE][rows.index][inside]
    dropped = {"listed samples with no expression": parts[0][1], "samples outside the subset": int((~inside).sum())}

    texts, headings = _age_cells(rows, choices.age_column, source)
    for _, units in rows.loc[:, [bool(_UNIT.fullmatch(column_key(name))) for name in rows.columns]].items():
        if is_unit_of_time(set(units) - {""}):
            texts = [
                f"{text} {unit}".strip() if text[-1:].isdecimal() else text
                for text, unit in zip(texts, units, strict=True)
            ]
    ages, on_ages = read_ages(texts, headings, places.tolist())
    known, (low, high) = ~np.isnan(ages), choices.age_range or (-math.inf, math.inf)
    if not choices.drop_unknown_ages:
        for row in np.flatnonzero(~known)[:1].tolist():
            kind = "is censored" if is_censored(texts[row]) else "cannot be read"
            kind = _SLIP if is_number(texts[row]) else kind
            problem = f"has the age {texts[row]!r}, which {kind}" if texts[row] else "has no age"
            raise InputError(
                f"{places.iloc[row]}: sample {rows.index[row]!r} {problem} ({(~known).sum():,} such in all). Give "
                "each a number, or leave them out with --drop-unknown-ages."
            )
    kept = (np.array(ages) >= low) & (np.array(ages) <= high)
    dropped |= {
        "samples of unknown age": int((~known).sum()) + unlisted,
        "samples outside the age range": int((known & ~kept).sum()),
    }
    if not kept.any():
        raise InputError(
            f"{source}: no sample has a known age from {low:g} to {high:g}. It has {examples(dict.fromkeys(texts), 6)}."
        )
    table, rows, places = pd.DataFrame({"age": ages}, rows.index.rename("sample"))[kept], rows[kept], places[kept]

    if (donors := _donors(rows, choices.donor, source)) is not None:
        table["donor"] = _complete(donors, places, "donor").tolist()
        _check_followed(table, source)
    covariates = {name: _complete(column_of(rows, name, source), places, name) for name in choices.adjust}
    notes = on_ages + notes + _check_one_kind(rows, [*covariates.values()], source)
    return Samples(table, pd.DataFrame(covariates, table.index), dropped, notes, source)


def _rows_by_any_name(
    sheet: Sheet, names: "pd.Index[Any]", described: pd.DataFrame | None, matrix: Source, lenient: bool
) -> tuple[pd.DataFrame, int]:
    """A sheet may list GEO's samples by their titles."""
    if described is None or "title" not in described or sheet.count_listed(names):
        return rows_of(sheet, names, matrix, lenient=lenient)
    titles = pd.Index(described["title"])
    rows, unused = rows_of(
        sheet, titles if titles.is_unique and sheet.count_listed(titles) else names, matrix, lenient=lenient
    )
    return rows.rename(index=dict(zip(titles, names, strict=True))), unused


def _lacking(rows: pd.DataFrame, described: pd.DataFrame, choices: Choices) -> list[bool]:
    """Which columns of `described` say what no column of `rows` does."""

    def role(heading: str) -> str:
        return "age" if is_age_heading(heading) else "donor" if _DONOR.fullmatch(key := column_key(heading)) else key

    taken = set(map(role, rows.columns))
    # A sheet that is wanted for nothing else was given for its ages, even if their heading is not understood.
    if taken.isdisjoint({"donor", *map(column_key, choices.columns)}) or column_key(choices.age_column) in taken:
        taken.add("age")
    return [("age" if _UNIT.fullmatch(role(name)) else role(name)) not in taken for name in described.columns]


def _disagreement(rows: pd.DataFrame, described: pd.DataFrame, source: Source, matrix: Source) -> list[str]:
    ours, theirs = (_stated_ages(each) for each in (rows, described))
    if theirs.size and not ours.size:
        return [f"{source} has no column called age. Without --age-column, the ages are those of {matrix}."]
    count = int((np.abs(ours[:, :1] - theirs[:, :1]) >= 1).sum()) if ours.size and theirs.size else 0
    return [f"{source} and {matrix} give {count:,} samples different ages. The sheet's were used."] * bool(count)


def _stated_ages(rows: pd.DataFrame) -> Floats:
    """Samples × columns of ages, each in its own unit."""
    columns = [cells for heading, cells in rows.items() if is_age_heading(str(heading))]
    return np.array([[age.number if age else math.nan for age in map(parse_age, cells)] for cells in columns]).T


def _age_cells(rows: pd.DataFrame, name: str | None, source: Source) -> tuple[list[str], list[str]]:
    """Each sample's age, and the heading above it. GEO has a column for each unit that a series uses."""
    if name is not None:
        cells = column_of(rows, name, source)
        return cells.tolist(), [str(cells.name)] * len(rows)
    keys = [column_key(heading) for heading in rows.columns]
    found = [column for column, heading in enumerate(rows.columns) if is_age_heading(heading)]
    found = [column for column, again in zip(found, rows.iloc[:, found].T.duplicated(), strict=True) if not again]
    found = found or [column for column in range(len(keys)) if rows.iloc[:, column].str.match(r"(?i)age\b.*:").all()]
    if keys.count("age") == 1 and rows.iloc[:, keys.index("age")].ne("").all() and _agree(rows.iloc[:, found]):
        found = [keys.index("age")]
    filled = rows.iloc[:, found].ne("").to_numpy()
    if not found or (filled.sum(axis=1) > 1).any():
        raise InputError(
            f"{source}: has {'several columns' if found else 'no column'} of ages among "
            f"{examples(filter(None, rows.columns), 30)}. Name one (--age-column), or give a sheet (--samples)."
        )
    columns = np.array(found)[filled.argmax(axis=1)]
    return rows.to_numpy()[np.arange(len(rows)), columns].tolist(), rows.columns[columns].tolist()


def _agree(columns: pd.DataFrame) -> bool:
    """Whether they are the same ages but for unit and rounding, wherever they have one."""
    ages = pd.DataFrame(_stated_ages(columns))
    return not (ages.corr() < _SAME_AGES).any(axis=None)


def _donors(rows: pd.DataFrame, name: str | None, source: Source) -> "pd.Series[str] | None":
    if name is not None:
        is_none = column_key(name) == NO_DONORS and NO_DONORS not in map(column_key, rows.columns)
        return None if is_none else column_of(rows, name, source)
    found = [column for column, heading in enumerate(rows.columns) if _DONOR.fullmatch(column_key(heading))]
    return rows.iloc[:, found[0]] if found else None


def _complete(cells: "pd.Series[str]", places: "pd.Series[str]", role: str) -> "pd.Series[str]":
    """The column, provided that it has no gap. Values that `folded` makes alike are one."""
    alike = folded(cells)
    for sample in cells.index[alike.isin([*MISSING_NUMBERS, "-", "?", *["unknown"] * (role == "donor")])][:1]:
        raise InputError(
            f"{places[sample]}: sample {sample!r} has no {role}, in the column {cells.name!r}. "
            "Fill it in, or leave that sample out."
        )
    return cells.groupby(alike).transform("first")


def _check_followed(table: pd.DataFrame, source: Source) -> None:
    """Trends within donor use only the donors who are followed, so a few of those would throw the study away."""
    visits = table.groupby("donor")["age"].nunique()
    followed = visits[visits > 1]
    if 0 < followed.sum() < (visits == 1).sum():
        raise InputError(
            f"{source}: {len(followed):,} of the {len(visits):,} donors ({examples(followed.index)}) have several "
            "ages, and trends within donor would leave out the others. Keep one age for each donor, or take only those "
            "who are followed (--subset)."
        )


def _check_one_kind(rows: pd.DataFrame, adjusted: list["pd.Series[str]"], source: Source) -> list[str]:
    """A kind is taken care of if what is adjusted for tells it, as a region tells the tissue.

    GEO's source name may be the tissue or anything else, the age included, so it only gets a note.
    """
    notes = []
    for heading, cells in rows.items():
        kinds, key = cells.str.casefold(), column_key(heading)
        count = kinds[kinds != ""].nunique()
        if count < 2 or any(kinds.groupby(covariate).nunique().max() == 1 for covariate in adjusted):
            continue
        differ = f"{source}: the samples differ in {heading!r} ({examples(cells.unique(), 6)})"
        if _KINDS.fullmatch(key) and (count < len(cells) or not key.endswith("id")):
            raise InputError(
                f"{differ}, which would pass for a change with age. Take one with --subset "
                f"'{heading}={cells.iloc[0]}', or remove the difference with --adjust '{heading}'."
            )
        if key in ("sourcename", "sourcenamech1") and 3 * count <= len(cells):
            notes.append(f"{differ}. If those are tissues, use --subset or --adjust.")
    return notes
