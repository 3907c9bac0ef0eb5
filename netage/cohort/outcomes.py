"""Who had the event, or the disease. A coding is never guessed, and each person has one row."""

import re
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.cohort.columns import as_level, as_levels, cells_of, find, problem
from netage.errors import InputError, examples
from netage.io.cells import as_name, as_number, column_key

_FLAGS = {"0": 0.0, "no": 0.0, "n": 0.0, "false": 0.0, "1": 1.0, "yes": 1.0, "y": 1.0, "true": 1.0}
_PERSON = re.compile(
    r"(sample|subject|patient|participant|person|animal|mouse|pt|[upeir])?id|seqn|subject|patient|participant|animal|mouse"
)
_UNKNOWN = re.compile(r"-?9+|-[1-8]|\?+|unknown|missing|refused|do ?n.?t know|not (known|recorded|stated)|unsure")
_OUTCOMES = ("event", "case", "disease")  # a treatment has a check of its own, for several arms
_MOST_BLANK, _MOST_SHARED = 0.2, 0.5


class UnknownCoding(InputError):
    """The user has to say which value means what."""


def as_values(given: Any) -> tuple[str, ...]:
    """One value, several or None, as a model stores them."""
    listed = given if isinstance(given, list | tuple | set) else [given]
    return tuple(sorted(str(each) for each in listed if each is not None))


def flags(table: pd.DataFrame, name: str, value: Any = None, option: str = "event", others: Any = None) -> Floats:
    """1 or 0 for each row, or NaN. Only 0/1, yes/no and true/false need no `value` to say what 1 is.

    `others` are further values whose meaning the user has named.
    """
    found = cells_of(table, name)
    if value is None and isinstance(found, np.ndarray) and ((found == 0) | (found == 1) | np.isnan(found)).all():
        return found
    cells = as_levels(found)
    levels = list(cells.categories)
    if value is None:
        if set(levels) - _FLAGS.keys():
            raise problem(
                table,
                f"{name!r} holds {examples(levels, 6)}, and not 0/1, yes/no or true/false. Say which is the {option}: "
                f"--{option}-value. Name a code for unknown with --missing.",
                UnknownCoding,
            )
        meaning = [_FLAGS[level] for level in levels]
    else:
        wanted = [_as_code(each) for each in as_values(value)]
        if absent := set(wanted) - set(map(_as_code, levels)):
            raise problem(table, f"{name!r} is never {examples(map(as_name, absent))}. It holds {examples(levels, 6)}.")
        if option in _OUTCOMES:
            _refuse_unknowns(table, name, [each for each in levels if _as_code(each) not in wanted], as_values(others))
        meaning = [float(_as_code(level) in wanted) for level in levels]
    return np.asarray(np.array([*meaning, np.nan])[cells.codes])


def _refuse_unknowns(table: pd.DataFrame, name: str, left: list[str], named: tuple[str, ...]) -> None:
    """Beside yes and no, a third value such as 9 would silently count as no."""
    left = [level for level in left if _as_code(level) not in map(_as_code, named)]
    unknown = [level for level in left if _UNKNOWN.fullmatch(level) and not (level == "9" and "8" in left)]
    if unknown and (len(left) - len(unknown) == 1 or (named and len(left) > len(unknown))):
        raise problem(
            table,
            f"{name!r} also holds {unknown[0]!r}. If that means unknown, give --missing '{name}={unknown[0]}'; "
            "otherwise recode it.",
        )


def _as_code(cell: Any) -> str | float:
    text = as_level(cell)
    number = {"true": 1.0, "false": 0.0}.get(text, as_number(text))
    return text if number is None else number


def case_flags(
    table: pd.DataFrame, name: str, value: Any, least: int, option: str = "case", among: Bools | None = None
) -> Floats:
    """`flags`, and NaN outside `among`. There must be at least so many cases, and as many controls."""
    check_one_row_each(table)
    found = np.where(True if among is None else among, flags(table, name, value, option), np.nan)
    cases, controls = (int((found == each).sum()) for each in (1, 0))
    if min(cases, controls) < max(least, 1):
        lack = f"fewer than the {least} of each that the folds need" if cases and controls else "a single class"
        raise problem(table, f"{name!r} has {cases:,} cases and {controls:,} controls among the usable rows: {lack}.")
    return found


def check_blanks(table: pd.DataFrame, name: str, event: Floats, time: Floats) -> None:
    """A cause of death is blank for the living, and dropping them would leave only the dead."""
    blank, timed = int((np.isnan(event) & ~np.isnan(time)).sum()), int((~np.isnan(time)).sum())
    if blank > _MOST_BLANK * timed:
        raise problem(
            table,
            f"{name!r} is blank in {blank:,} of the {timed:,} rows that have a time. If they were censored, fill that "
            "in; if their fate is unknown, remove them.",
        )


def check_other_people(training: pd.DataFrame, others: pd.DataFrame, names: list[str]) -> None:
    """Refuse a table for validation that is mostly rows of the training one."""
    ours, theirs = (
        pd.util.hash_pandas_object(
            pd.DataFrame({name: np.asarray(cells_of(table, name)) for name in names}), index=False
        )
        for table in (training, others)
    )
    if ours.nunique() > len(ours) / 2 and theirs.isin(ours).mean() > _MOST_SHARED:
        raise problem(
            others, f"{theirs.isin(ours).sum():,} of its rows are in the training table too. Give other people."
        )


def names_people(heading: object) -> bool:
    """Whether a column is called ``id`` or the like."""
    return bool(_PERSON.fullmatch(column_key(heading)))


def person_columns(table: pd.DataFrame) -> list[str]:
    """Those called ``id`` or the like, with any that names samples last."""
    return sorted(
        (str(name) for name in table.columns if names_people(name)),
        key=lambda name: "sample" in name.lower(),
    )


def subject_column(table: pd.DataFrame, subject: str | None) -> str | None:
    """The named one, or else the first of `person_columns`."""
    return find(table, subject) if subject else next(iter(person_columns(table)), None)


def check_one_row_each(table: pd.DataFrame, *, copies: bool = False, subject: str | None = None) -> None:
    """Visits of one person would pass for independent people. Exact `copies` are what a resample has."""
    names = [place for place, name in enumerate(table.columns) if names_people(name) or name == subject]
    if all(table.iloc[:, place].is_unique for place in names):
        return
    distinct = table[~pd.util.hash_pandas_object(table, index=False).duplicated().to_numpy()] if copies else table
    for place in names:
        people = distinct.iloc[:, place].dropna()
        if not people.is_unique:
            raise problem(
                table,
                f"{len(people):,} rows have only {people.nunique():,} values of {people.name!r}. Keep one row for each "
                "person, such as the first visit. If that column does not name people, rename it.",
            )
