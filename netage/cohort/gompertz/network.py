"""The hybrid model: a network of markers above the survival model, and what it says of changing a marker."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.columns import find
from netage.cohort.covariates import Covariate
from netage.cohort.gompertz.fit import TAILS, GompertzFit
from netage.cohort.gompertz.hazard import cumulative_hazard, median_remaining
from netage.cohort.stored import Frame, Model
from netage.cohort.structure import Structure
from netage.errors import InputError, examples
from netage.notebook import as_html

OBSERVATIONAL = (
    "This is a model of observational data. It assumes that the network is right, that its arcs are linear, and that "
    "nothing unmeasured drives both a marker and survival. It does not show what a treatment would do."
)
_DRAWS = 2000
_KINDS = "direct", "total"

Person = Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class GompertzNetwork(Model):
    """What `gompertz_network` found.

    Attributes:
        fit: The survival model, which also predicts for new people.
        structure: The network of the markers that passed the screen.
        tables: ``coefficients``, ``screen``, ``steps``, ``arcs``, ``what_if``, ``curves`` and ``validation``.
        record: The settings, the versions, the input's checksum, and what was left out.
    """

    kind: ClassVar[str] = "gompertz-network"

    fit: GompertzFit
    structure: Structure
    covariates: tuple[Covariate, ...]
    tables: dict[str, Frame]
    record: dict[str, Any]

    def what_if(self, changes: Person, *, person: Person | None = None) -> pd.DataFrame:
        """The change in median survival if markers were set to these values, in the table's own units.

        The ``direct`` change holds all other markers still, and the ``total`` one lets those downstream follow. Each
        has a 95% interval, which covers the coefficients, the network and its open directions. This is a model of
        observational data: it does not show what a treatment would do.

        Args:
            changes: Values by marker.
            person: Their present values. Those that are not given are the cohort's means.
        """
        entry, (before, *after) = self._entry(person), self._parameters(changes, person)
        medians = [median_remaining(*each, entry) for each in (before, *after)]
        inside = all(
            each.span[0] - 1e-9 <= value <= each.span[1] + 1e-9
            for each, values in self._encoded(changes)
            for value in values[:1]
            if not each.levels
        )
        rows = []
        for median in medians[1:]:
            with np.errstate(invalid="ignore"):  # under a falling hazard, half may never die
                gains = np.where(median == medians[0], 0, median - medians[0])
            change, low, high = np.quantile(gains, [0.5, *TAILS], method="nearest")
            usual, changed = (float(np.quantile(each, 0.5, method="nearest")) for each in (medians[0], median))
            beyond = entry + max(usual, changed) > self.fit.longest_time
            rows.append((change, low, high, usual, beyond, not inside))
        columns = ["change", "low", "high", "median_before", "beyond_follow_up", "beyond_range"]
        return pd.DataFrame(rows, pd.Index(_KINDS, name="effect"), columns)

    def what_if_curves(self, changes: Person, *, person: Person | None = None) -> pd.DataFrame:
        """Survival over the follow-up: ``before``, and after the ``direct`` and ``total`` change of `what_if`."""
        entry = self._entry(person)
        times = np.linspace(entry, self.fit.longest_time, 60)
        curves = (
            np.median(np.exp(-cumulative_hazard(*each, entry, times[:, None])), axis=1)
            for each in self._parameters(changes, person)
        )
        return pd.DataFrame(dict(zip(("before", *_KINDS), curves, strict=True)), pd.Index(times, name="time"))

    def _entry(self, person: Person | None) -> float:
        given = pd.DataFrame([dict({} if person is None else person)])
        return float(self.fit.outcome.entries(given)[0]) if self.fit.outcome.entry in given else self.fit.mean_entry

    def _encoded(self, values: Person) -> list[tuple[Covariate, Floats]]:
        known, row = {each.name: each for each in self.covariates}, pd.DataFrame([dict(values)])
        row.attrs = {"source": "What if"}
        heading = pd.DataFrame(columns=list(known))
        heading.attrs = {"source": "The network"}
        covariates = [known[find(heading, name)] for name in row.columns]
        return [(each, each.encode(row)[:, 0]) for each in covariates]

    def _parameters(self, changes: Person, person: Person | None) -> list[tuple[Floats, Floats]]:
        """Draws of log α and β: as things are, with the markers set, and with those downstream moved too."""
        nodes = pd.Index(self.structure.nodes)
        places = {each.name: nodes.get_indexer(pd.Index(each.terms)) for each in self.covariates}
        before, shift, held = np.zeros(len(nodes)), np.zeros(len(nodes)), np.zeros(len(nodes), bool)
        for each, values in self._encoded(self._relevant(person)):
            before[places[each.name]] = np.nan_to_num(values)
        for each, values in self._encoded(changes):
            shift[places[each.name]], held[places[each.name]] = values - before[places[each.name]], True
        if not held.any() or np.isnan(shift).any():
            raise InputError(f"Give a value for a marker, such as {examples(places)}.")
        # Arcs into a marker that is set are cut. Each other marker keeps its own deviation from its parents.
        passed_on = np.linalg.solve(np.eye(len(nodes)) - (self._weights * ~held).transpose(0, 2, 1), shift)
        found = []
        for state in (before, before + shift, before + passed_on):
            states = np.resize(state, (_DRAWS, len(nodes))).T
            alpha, beta = self.fit.design({name: states[own] for name, own in places.items()}, _DRAWS)
            terms = np.vstack([alpha, beta]) * self._coefficients.T
            found.append((terms[: len(alpha)].sum(axis=0), terms[len(alpha) :].sum(axis=0)))
        return found

    def _relevant(self, person: Person | None) -> Person:
        """A whole row of the table may be given, with columns that the network does not have."""
        given, other = (
            dict({} if person is None else person),
            set(self.record["columns"]) - {each.name for each in self.covariates},
        )
        return {name: value for name, value in given.items() if name not in other}

    @cached_property
    def _coefficients(self) -> Floats:
        return self.fit.plausible(_DRAWS, self.record["settings"]["seed"])

    @cached_property
    def _weights(self) -> Floats:
        """Resamples × causes × effects."""
        draws, nodes = self.structure.draws, pd.Index(self.structure.nodes)
        weights = np.zeros(
            (self.structure.bootstraps or int(draws["draw"].to_numpy().max(initial=0)) + 1, len(nodes), len(nodes))
        )
        weights[draws["draw"], nodes.get_indexer(pd.Index(draws["from"])), nodes.get_indexer(pd.Index(draws["to"]))] = (
            draws["effect"]
        )
        return weights

    def scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        return self.fit.scores(table, horizon)

    def summary(self) -> str:
        """What was found, in words."""
        from netage.cohort.gompertz.words import summary

        return summary(self)

    def _repr_html_(self) -> str:
        return as_html(repr(self), [self.summary()], self.tables["coefficients"])

    def __repr__(self) -> str:
        counts = f"{len(self.structure.nodes):,} nodes, {len(self.fit.alpha)} on α and {len(self.fit.beta)} on β"
        return f"<GompertzNetwork: {counts}, {self.fit.rows:,} rows>"
