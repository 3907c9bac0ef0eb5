"""Setting markers, passing the change down the network, and what it does to survival."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.columns import SOURCE
from netage.cohort.covariates import Covariate
from netage.cohort.gompertz.hazard import cumulative_hazard, median_remaining
from netage.cohort.gompertz.model import TAILS, GompertzFit
from netage.cohort.structure import Structure
from netage.cohort.structure.resampling import MAX_BOOTSTRAPS
from netage.errors import InputError, examples
from netage.io.cells import column_key

Person = Mapping[str, Any]
KINDS = "direct", "total"
_DRAWS = MAX_BOOTSTRAPS  # of the coefficients; the resampled networks take turns beside them
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


class Interventions:
    """`ignored` are the table's other columns, so that a whole row of it can be given as the person."""

    def __init__(
        self, fit: GompertzFit, structure: Structure, covariates: Sequence[Covariate], ignored: set[str], seed: int
    ) -> None:
        self._fit, self._covariates, self._ignored = (
            fit,
            {each.name: each for each in covariates},
            set(map(column_key, ignored)),
        )
        self._ignored -= set(map(column_key, self._covariates))
        self._coefficients, nodes, draws = fit.plausible(_DRAWS, seed), pd.Index(structure.nodes), structure.draws
        self._places = {each.name: nodes.get_indexer(pd.Index(each.terms)) for each in covariates}
        count = structure.bootstraps or int(draws["draw"].to_numpy().max(initial=0)) + 1
        causes, effects = (nodes.get_indexer(pd.Index(draws[end])) for end in ("from", "to"))
        self._slopes = np.zeros((count, len(nodes), len(nodes)))
        self._slopes[draws["draw"], effects, causes] = draws["effect"]

    def table(self, changes: Person, person: Person) -> pd.DataFrame:
        entry, scenarios = self._entry(person), self._scenarios(changes, person)
        medians = [median_remaining(*each, entry) for each in scenarios]
        span = max(self._fit.longest_time - entry, 0)
        lived = [span / 2 * _WEIGHTS @ _survival(each, entry, entry + span * (_NODES + 1) / 2) for each in scenarios]
        strange = any(not each.levels and not each.has_seen(value[0]) for each, value in self._encoded(changes))
        rows = []
        for median, time in zip(medians[1:], lived[1:], strict=True):
            with np.errstate(invalid="ignore"):  # under a falling hazard, half may never die
                gains = np.where(median == medians[0], 0, median - medians[0])
            before, after = _spread(medians[0])[0], _spread(median)[0]
            rows.append((*_spread(gains), *_spread(time - lived[0]), before, max(before, after) > span, strange))
        names = ["change", "low", "high", "lived", "lived_low", "lived_high", "median_before"]
        return pd.DataFrame(rows, pd.Index(KINDS, name="effect"), [*names, "beyond_follow_up", "beyond_range"])

    def curves(self, changes: Person, person: Person) -> pd.DataFrame:
        entry = self._entry(person)
        times = np.linspace(entry, max(self._fit.longest_time, entry), 60)
        curves = [np.median(_survival(each, entry, times), axis=1) for each in self._scenarios(changes, person)]
        return pd.DataFrame(np.transpose(curves), pd.Index(times, name="time"), ["before", *KINDS])

    def _entry(self, person: Person) -> float:
        outcome = self._fit.outcome
        given = outcome.entry is not None and column_key(outcome.entry) in map(column_key, person)
        return float(outcome.entries(_row(person))[0]) if given else self._fit.mean_entry

    def _encoded(self, values: Person) -> list[tuple[Covariate, Floats]]:
        known = {column_key(name): each for name, each in self._covariates.items()} | self._covariates
        found = {name: known.get(name) or known.get(column_key(name)) for name in values}
        if unknown := [name for name, each in found.items() if each is None]:
            cause = "did not pass the screen" if column_key(unknown[0]) in self._ignored else "is unknown"
            raise InputError(f"The marker {unknown[0]!r} {cause}. The network has {examples(self._covariates, 12)}.")
        return [(each, each.encode(_row({each.name: values[name]}))[:, 0]) for name, each in found.items() if each]

    def _scenarios(self, changes: Person, person: Person) -> list[tuple[Floats, Floats]]:
        """Draws of log α and β: as things are, with the markers set, and with those downstream moved too."""
        count = self._slopes.shape[1]
        before, shift, free = np.zeros(count), np.zeros(count), np.ones(count, bool)
        for each, values in self._encoded(
            {name: value for name, value in person.items() if column_key(name) not in self._ignored}
        ):
            before[self._places[each.name]] = np.nan_to_num(values)
        for each, values in self._encoded(changes):
            own = self._places[each.name]
            shift[own], free[own] = values - before[own], False
        if free.all() or np.isnan(shift).any():
            raise InputError(f"Give a value for a marker, such as {examples(self._covariates)}.")
        # Arcs into a marker that is set are cut. Each other marker keeps its own deviation from its parents.
        passed_on = np.linalg.solve(np.eye(count) - self._slopes * free[:, None], shift)
        return [self._parameters(state) for state in (before, before + shift, before + passed_on)]

    def _parameters(self, state: Floats) -> tuple[Floats, Floats]:
        states = np.resize(state, (_DRAWS, state.shape[-1])).T
        alpha, beta = self._fit.design({name: states[own] for name, own in self._places.items()}, _DRAWS)
        terms = np.vstack([alpha, beta]) * self._coefficients.T
        return terms[: len(alpha)].sum(axis=0), terms[len(alpha) :].sum(axis=0)


def _row(values: Person) -> pd.DataFrame:
    row = pd.DataFrame([dict(values)])
    row.attrs = {SOURCE: "What if"}
    return row


def _survival(parameters: tuple[Floats, Floats], entry: float, times: Floats) -> Floats:
    return np.exp(-cumulative_hazard(*parameters, entry, times[:, None]))


def _spread(draws: Floats) -> list[float]:
    """The median and the 95% interval, with no interpolation, since draws may be infinite."""
    return list(np.quantile(draws, [0.5, *TAILS], method="nearest").round(12))
