"""From a table of visits to a frailty indicator, its checks and its report."""

from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.columns import Names, find, find_all, numbers, problem, with_role
from netage.cohort.covariates import Columns
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.frailty import dynamics, members, mortality
from netage.cohort.frailty.model import Frailty
from netage.cohort.frailty.visits import Visits, groups_of, usual_sex
from netage.cohort.outcomes import as_values, subject_column
from netage.cohort.people import MAX_COLUMNS
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError, chosen, examples, whole_number
from netage.extras import require
from netage.io.files import FilePath
from netage.parallel import workers
from netage.seeds import checked_seed

METHODS = NETWORK, LINEAR = "network", "linear"
_TABLES = "features", "validation", "rates", "ages", "autocorrelation", "mortality", "hazard"
_LEAST_FOLLOWED = 20


def fit_frailty(
    table: TableLike,
    *,
    age: str,
    features: Names,
    subject: str | None = None,
    method: str = NETWORK,
    strain: str | None = None,
    min_age: float | None = None,
    sex: str | None = None,
    remaining: str | None = None,
    event: str | None = None,
    event_value: Any = None,
    steps: int = 18_000,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Frailty:
    """Learn the one number of an animal that changes most slowly from visit to visit, with no label of age or death.

    Args:
        table: A row for each visit. Those that lack a feature are dropped and counted.
        age: Its column. It gives only the order of visits and the time between them.
        subject: Whose visit it is; by default a column called ``id`` or the like.
        method: ``network``, or ``linear`` for the first principal component, which needs no repeated visits.
        strain: For the linear baseline, a column whose differences at the earliest age are left out of the axis.
            By default it is the one called so; ``""`` is none.
        min_age: Leave out younger animals, which are still growing.
        sex, remaining, event, event_value: For the report alone, as for `mortality_association`.
        steps: Of training, for each of the five networks.

    The other arguments are as for `gompertz_network`.
    """
    table, (method,) = as_table(table), chosen("method", [method], METHODS)
    if strain is None and method == LINEAR:
        strain = next(iter(with_role(map(str, table.columns), "strain")), None)
    roles = {
        "age": age,
        "subject": subject_column(table, subject),
        "strain": strain or None,
        "sex": usual_sex(table, sex),
        "remaining": remaining,
        "event": event,
    }
    named, names = {role: name and find(table, name) for role, name in roles.items()}, sorted(find_all(table, features))
    if own := set(names).intersection(named.values()):
        raise problem(table, f"{examples(own)} cannot also be a feature.")
    if not 2 <= len(names) <= MAX_COLUMNS:
        raise problem(table, f"name 2 to {MAX_COLUMNS:,} of its columns with --feature, not {len(names):,}.")
    if strain and method != LINEAR:
        raise InputError("Only the linear baseline is corrected for strain; the network needs no such column.")
    for name in names:
        numbers(table, name)  # categories are refused
    read, old_enough = (
        Columns(table, names, False, ()),
        ~(numbers(table, age) < (-np.inf if min_age is None else min_age)),
    )
    visits = Visits.of(table, named["subject"], age, read.complete(names, old_enough))
    if 2 * visits.subjects <= len(visits.rows) and not len(visits.pairs()[0]):
        raise problem(table, f"{age!r} is the same at all of a subject's visits. Give the age at each visit.")
    if method == NETWORK:
        _check_followed(table, visits)
        require("The frailty network", "jax", "optax")
    elif not np.ptp(visits.age):
        raise problem(table, f"all rows have one {age!r}, so nothing says which way is frailer.")
    if remaining:
        mortality.remaining_life(table, remaining, event, event_value)  # fails before the training does
    settings = named | {"features": names, "method": method, "min_age": min_age, "event_value": as_values(event_value)}
    settings |= {"steps": whole_number("steps", steps, 1000, 10**7), "seed": checked_seed(seed)}
    record = record_of(
        table,
        checksum(table, [*names, *filter(None, named.values())]),
        settings,
        *["jax", "optax"] * (method == NETWORK),
    )

    def make() -> Frailty:
        with workers(jobs):
            return _made(read, visits, int(old_enough.sum()), record, progress)

    return kept_in(out, "frailty", record, _TABLES, make, overwrite)


def _check_followed(table: pd.DataFrame, visits: Visits) -> None:
    if (followed := len(np.unique(visits.subject[visits.pairs()[0]]))) < _LEAST_FOLLOWED:
        raise problem(
            table,
            f"{followed or 'no'} subjects have repeated visits, and the network needs {_LEAST_FOLLOWED}. Name the "
            "subject's column with --subject, or use the method linear.",
        )


def _made(read: Columns, visits: Visits, old_enough: int, record: dict[str, Any], progress: bool) -> Frailty:
    table, settings = read.table, record["settings"]
    names, used = settings["features"], np.isin(np.arange(len(table)), visits.rows)
    covariates = tuple(read.design(names, used).covariates.values())
    features = np.column_stack([each.terms_of(read.values[each.name][visits.rows])[0] for each in covariates])
    if settings["method"] == NETWORK:
        learnt, unseen, validation = members.networks(features, visits, settings["steps"], settings["seed"], progress)
    else:
        strains = settings["strain"] and groups_of(table, settings["strain"]).codes[visits.rows]
        learnt = [members.first_component(features, visits, strains)]
        unseen, validation = learnt[0](features), _empty(members.VALIDATION)
    scores, medians = (
        sum(member(features) for member in learnt),
        np.array([np.median(read.values[name][used]) for name in names]),
    )
    loadings = pd.DataFrame({"feature": names, "median": medians, "r": np.corrcoef(scores, features.T)[0, 1:]})
    left_out = {
        "are younger than the least age": len(table) - old_enough,
        "lack a feature or the age": old_enough - len(visits.rows),
    }
    if settings["remaining"]:
        left_out["have a negative remaining life, so mortality is without them"] = int(
            (numbers(table, settings["remaining"])[used] < 0).sum()
        )
    notes = tuple(f"{count:,} rows {why}." for why, count in left_out.items() if count)
    by_row = np.full(len(table), np.nan)
    by_row[visits.rows] = unseen
    tables = (
        loadings.sort_values("r", key=abs, ascending=False, ignore_index=True),
        validation,
        *_checks(table, by_row, visits, settings),
    )
    counts = len(visits.rows), visits.subjects, len(visits.pairs()[0])
    return Frailty(covariates, medians, tuple(learnt), *counts, notes, dict(zip(_TABLES, tables, strict=True)), record)


def _checks(table: pd.DataFrame, scores: Floats, visits: Visits, settings: dict[str, Any]) -> list[pd.DataFrame]:
    who = {name: settings[name] for name in ("subject", "age")}
    fate = {
        "remaining": settings["remaining"],
        "event": settings["event"],
        "event_value": settings["event_value"] or None,
    }
    deaths, until = [_empty(mortality.STRATA), _empty(mortality.HAZARD)], None
    if fate["remaining"]:
        rival = {"features": settings["features"], "seed": settings["seed"]}
        deaths = [
            mortality.mortality_association(table, score=scores, sex=settings["sex"], **who, **fate, **rival),
            mortality.late_life_hazard(table, **who, **fate),
        ]
        gone = np.cumsum(deaths[1]["hazard"] * (deaths[1]["to"] - deaths[1]["from"]))
        until = float(np.interp(dynamics.FEW_GONE, gone, deaths[1]["to"], right=np.inf))
    # Those younger than any that was followed tend to come from other studies, and to be still growing.
    first = visits.pairs()[0]
    if len(first):
        scores = np.where(numbers(table, who["age"]) >= visits.age[first].min(), scores, np.nan)
    rates = dynamics.aging_rates(table, score=scores, until=until, seed=settings["seed"], **who)
    return [*rates, dynamics.autocorrelation(table, score=scores, sex=settings["sex"], **who), *deaths]


def _empty(types: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame(columns=list(types)).astype(types)
