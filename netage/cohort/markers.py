"""Which of a table's columns are markers, and that none of them gives the outcome away."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.cohort import columns
from netage.cohort.columns import Names, problem
from netage.cohort.covariates import MAX_LEVELS
from netage.cohort.outcomes import check_one_row_each
from netage.cohort.people import People
from netage.cohort.survival import Outcome
from netage.io.cells import column_key, is_number, is_row_counter

_IDENTIFIER = re.compile(
    r"(sample|subject|patient|participant|person|case|animal|mouse|record|row|study|[upe])?(id|uid)|seqn|unnamed\d+"
)
_MOST_MISSING = 0.2
_GIVEN_AWAY = 0.9  # the share of the outcome's variance; markers of any real cohort explain far less
_ROWS_PER_TERM = 10


class Roles(NamedTuple):
    """Each is in alphabetical order, so that the table's own order decides nothing."""

    background: list[str]  # nothing causes these
    adjusted: list[str]  # always in α: the same, but for an age that is the time of entry
    markers: list[str]
    left_out: dict[str, str]  # with the reason


def people_with_roles(
    table: pd.DataFrame,
    outcome: Outcome,
    markers: Names | None,
    exclude: Names,
    covariates: Names,
    log: Names | bool,
    categorical: Names,
) -> tuple[People, Roles]:
    """The arguments are those of `select_markers`."""
    excluded = {outcome.time, outcome.event, *columns.find_all(table, exclude)}
    others = [str(name) for name in table.columns if str(name) not in excluded]
    usual = [*columns.with_role(others, "age"), *columns.with_role(others, "sex")]
    background = sorted({*usual, *columns.find_all(table, covariates)})
    named = others if markers is None else columns.find_all(table, markers)
    names = sorted(set(named) - {*background, outcome.entry} - (excluded - {outcome.time, outcome.event}))
    left_out = {name: reason for name in names if markers is None and (reason := _unfit(table, name))}
    names = [name for name in names if name not in left_out]
    if not names:
        raise problem(table, "has no markers besides the outcome, age and sex. Name them with --marker.")
    people = People(table, outcome, [*background, *names], log, categorical)
    roles = Roles(background, [name for name in background if name != outcome.entry], names, left_out)
    check_one_row_each(table)
    _check_categories(people, [*roles.adjusted, *names])
    _check_for_leaks(people, [*roles.adjusted, *names])
    return people, roles


def _unfit(table: pd.DataFrame, name: str) -> str:
    found = columns.cells_of(table, name)
    filled = found[~pd.isna(found)]
    words = [] if isinstance(found, np.ndarray) else [cell for cell in found.categories if not is_number(cell)]
    numbered = len(filled) > 0 and is_row_counter(found[:1000])
    if _IDENTIFIER.fullmatch(column_key(name)) or numbered or len(words) == len(filled) > MAX_LEVELS:
        return "an identifier"
    return f"missing for {1 - len(filled) / len(found):.0%}" if len(filled) < (1 - _MOST_MISSING) * len(found) else ""


def _check_categories(people: People, names: list[str]) -> None:
    """One without an event has no finite effect, and would take its whole column out of the search."""
    for name in names:
        if not isinstance(found := people.columns.values[name], np.ndarray):
            events = pd.Series(people.follow_up.event).groupby(found, observed=True).agg(["sum", "count"])
            for level, rows in events.query("sum == 0 and count > 0")["count"].items():
                raise problem(
                    people.table,
                    f"nobody whose {name!r} is {level!r} has an event ({rows:,} rows). Merge that category, "
                    f"or give --missing '{name}={level}'.",
                )


def _check_for_leaks(people: People, names: list[str]) -> None:
    """Tables often hold the outcome twice: in months and in years, or as the age at death."""
    known, _ = people.complete([], people.everyone)
    entry, time, event = people.follow_up.of(known)
    owners, terms = list[str](), list[Floats]()
    for name in names:
        rows, _ = people.complete([name], known)
        _, values = people.columns.learn(name, rows)
        filled = np.zeros((len(values), len(time)))
        filled[:, rows[known]] = values
        owners += [name] * len(values)
        terms += list(filled)
    matrix = np.array(terms)
    _refuse_leak(people, owners, matrix, event, np.ones(len(time), bool), "who has an event")
    _refuse_leak(people, owners, np.vstack([matrix, entry]), time - entry, event == 1, "when the events happen")


def _refuse_leak(people: People, owners: list[str], matrix: Floats, target: Floats, rows: Bools, what: str) -> None:
    matrix, target = (each[..., rows] - each[..., rows].mean(axis=-1, keepdims=True) for each in (matrix, target))
    if len(target) < _ROWS_PER_TERM * 2 or not target.any():
        return
    alone = (matrix @ target) ** 2 / np.maximum((matrix**2).sum(axis=1), 1e-300)
    explained, weights = alone.max(), alone
    if explained < _GIVEN_AWAY * (target @ target) and len(target) > _ROWS_PER_TERM * len(matrix):
        slopes = np.linalg.lstsq(matrix @ matrix.T, matrix @ target, rcond=1e-8)[0]
        explained, weights = slopes @ matrix @ target, np.abs(slopes)
    if explained >= _GIVEN_AWAY * (target @ target):
        ranked = [owners[place] for place in np.argsort(-weights[: len(owners)])]
        culprit = next((name for name in ranked if not columns.with_role([name], "age")), ranked[0])
        raise problem(
            people.table,
            f"{culprit!r} tells {what}, so it cannot have been known at the start. Leave it out with --exclude.",
        )
