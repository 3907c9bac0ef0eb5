"""From a table to the hybrid model, its tables and its report."""

import logging
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools
from netage.cohort.columns import Names, find_all
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.gompertz import checks
from netage.cohort.gompertz.fit import Sampling, fit_rows
from netage.cohort.gompertz.model import GompertzFit
from netage.cohort.gompertz.network import GompertzNetwork
from netage.cohort.gompertz.selection import HILL_CLIMBING, checked_method, select
from netage.cohort.gompertz.verdicts import coefficient_table
from netage.cohort.learning import checked_folds
from netage.cohort.markers import Roles, people_with_roles
from netage.cohort.people import People
from netage.cohort.structure import checked_arcs, structure_of
from netage.cohort.structure.resampling import NamedArcs, Settings, knowledge_of
from netage.cohort.survival import Outcome
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError
from netage.io.cells import as_name
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import workers

logger = logging.getLogger("netage")
TABLES = "coefficients", "screen", "steps", "arcs", "what_if", "curves", "validation"
_SHIFTS = -3, -2, -1, 1, 2, 3  # standard deviations
_WHAT_IF = {"marker": str, "value": str, "sds": float, "effect": str, "change": float, "low": float, "high": float}
_WHAT_IF |= dict.fromkeys(("lived", "lived_low", "lived_high", "median_before"), float) | {"beyond_follow_up": bool}


def gompertz_network(
    table: TableLike,
    *,
    time: str,
    event: str,
    markers: Names | None = None,
    exclude: Names = (),
    covariates: Names = (),
    entry: str | None = None,
    event_value: Any = None,
    log: Names | bool = True,
    categorical: Names = (),
    selection: str = HILL_CLIMBING,
    inference: str = "nuts",
    draws: int = 1000,
    algorithm: str = "iamb",
    level: float = 0.05,
    required: NamedArcs = (),
    forbidden: NamedArcs = (),
    bootstraps: int = 100,
    folds: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> GompertzNetwork:
    """Screen the markers, choose those that act on α and β, fit them, and learn the network above them.

    Args:
        selection: The `method` of `select_markers`.
        folds: For the held-out concordance, or 0 for none.
        out: A folder for the tables, the model and the report. If it holds this very result, that is returned.
        overwrite: Replace another result in `out`.

    The other arguments are as for `select_markers`, `fit_gompertz` and `learn_structure`.
    """
    table, method = as_table(table), checked_method(selection)
    sampling = Sampling.checked(
        inference, "lasso" if (method, inference) == ("lasso", "nuts") else "hierarchical", draws, seed
    )
    learning = Settings(algorithm, level, bootstraps, seed)
    folds = checked_folds(folds)
    outcome = Outcome.of(table, time, event, entry, event_value)
    people, roles = people_with_roles(table, outcome, markers, exclude, covariates, log, categorical)
    arcs = {"required": checked_arcs(table, required), "forbidden": checked_arcs(table, forbidden)}
    in_arcs = {name for arc in arcs["required"] for name in arc}
    if outside := sorted(in_arcs - {*roles.background, *roles.markers}):
        raise InputError(f"{outside[0]!r} is in a required arc, but is not among the markers.")
    knowledge_of({name: [name] for name in (*roles.background, *in_arcs)}, roles.background, **arcs)  # fails early
    settings = {
        **{"outcome": asdict(outcome), "adjust": roles.background, "markers": roles.markers},
        **{"log": sorted(people.columns.logged), "categorical": sorted(find_all(table, categorical))},
        **{"selection": method, "inference": inference, "draws": draws, **asdict(learning), **arcs, "folds": folds},
    }
    data = checksum(table, [*outcome.names, *roles.background, *roles.markers])
    record = record_of(table, data, settings, "statsmodels", *["jax", "numpyro"] * (sampling is not None))
    record |= {
        "columns": list(map(str, table.columns)),
        "left_out": roles.left_out,
        "could_be_codes": people.columns.could_be_codes(),
    }
    return kept_in(
        out,
        "gompertz",
        record,
        TABLES,
        partial(_made, people, roles, sampling, learning, record, jobs, progress),
        overwrite,
    )


def _made(
    people: People,
    roles: Roles,
    sampling: Sampling | None,
    learning: Settings,
    record: dict[str, Any],
    jobs: int | None,
    progress: bool,
) -> GompertzNetwork:
    settings, everyone = record["settings"], people.everyone
    required, forbidden = ([(a, b) for a, b in settings[kind]] for kind in ("required", "forbidden"))
    with announce_compilation(), workers(jobs):
        chosen = select(people, roles, everyone, settings["selection"], learning.seed)
        logger.info("%d of %d markers passed the screen.", chosen.screen["passed"].sum(), len(roles.markers))
        validation = checks.cross_validate(
            people, roles, settings["selection"], settings["folds"], learning.seed, progress
        )
        nodes = sorted({*roles.background, *chosen.considered, *(name for arc in required for name in arc)})
        used, _ = people.complete(nodes, everyone)
        structure = structure_of(
            people.columns, nodes, used, learning, roles.background, required, forbidden, progress, linear=True
        )
        logger.info("%s the chosen model.", "Fitting" if sampling is None else "Sampling")
        fit = fit_rows(people, everyone, chosen.alpha, chosen.beta, sampling, nodes)
        network = GompertzNetwork(
            fit, structure, tuple(people.columns.design(nodes, used).covariates.values()), {}, record
        )
        what_if = pd.DataFrame(list(_what_if(network, roles)), columns=list(_WHAT_IF)).astype(_WHAT_IF)
        curves = _curves(fit, people, used)
    tables = coefficient_table(fit, chosen), chosen.screen, chosen.steps, structure.arcs, what_if, curves, validation
    return replace(network, tables=dict(zip(TABLES, tables, strict=True)))


def _curves(fit: GompertzFit, people: People, used: Bools) -> pd.DataFrame:
    return checks.curves(fit, people.table[used], people.follow_up.of(used))


def _what_if(network: GompertzNetwork, roles: Roles) -> Iterator[dict[Any, Any]]:
    """For the average person: each category, or up to three standard deviations either way, within the range."""
    for each in network.covariates:
        if each.name in roles.background:
            continue
        values: list[tuple[Any, float]] = [(level, np.nan) for level in each.levels]
        if each.is_binary and not each.levels:
            values = [(each.low, np.nan), (each.high, np.nan)]
        elif not each.levels:
            whole = each.name in network.record["could_be_codes"]
            spread = np.unique([round(value) if whole else value for value in map(each.value_at, _SHIFTS)])
            values = list(zip(spread.tolist(), each.terms_of(spread)[0].round(1), strict=True))
        for value, sds in values:
            about = {"marker": each.name, "value": value if each.levels else as_name(value), "sds": sds}
            yield from (about | row for row in network.what_if({each.name: value}).reset_index().to_dict("records"))
