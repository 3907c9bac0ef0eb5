"""The hybrid model: a network of markers above the survival model, and what it says of changing a marker."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from netage.cohort.covariates import Covariate
from netage.cohort.gompertz import words
from netage.cohort.gompertz.interventions import Interventions, Person
from netage.cohort.gompertz.model import GompertzFit
from netage.cohort.stored import Findings, Frame
from netage.cohort.structure import Structure
from netage.cohort.tables import TableLike
from netage.report.rendering import Section


@dataclass(frozen=True, eq=False, repr=False)
class GompertzNetwork(Findings):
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

        ``lived`` is the change in the mean time lived within the follow-up, which needs no extrapolation.

        Args:
            changes: Values by marker.
            person: Their present values. Those that are not given are the cohort's means.
        """
        return self._interventions.table(dict(changes), {} if person is None else dict(person))

    def what_if_curves(self, changes: Person, *, person: Person | None = None) -> pd.DataFrame:
        """Survival over the follow-up: ``before``, and after the ``direct`` and ``total`` change of `what_if`."""
        return self._interventions.curves(dict(changes), {} if person is None else dict(person))

    @cached_property
    def _interventions(self) -> Interventions:
        others = set(self.record["columns"]) - {each.name for each in self.covariates}
        return Interventions(self.fit, self.structure, self.covariates, others, self.record["settings"]["seed"])

    @property
    def inputs(self) -> list[Covariate]:
        return self.fit.inputs

    @property
    def time_unit(self) -> str:
        return self.fit.time_unit

    def predict(self, table: TableLike, horizon: float) -> "pd.Series[float]":
        """As `GompertzFit.predict`."""
        return self.fit.predict(self.table_of(table), horizon)

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        return self.fit._scores(table, horizon)

    def summary(self) -> str:
        """What was found, in words."""
        return words.summary(self)

    def headline(self) -> str:
        return words.headline(self)

    def sections(self) -> list[Section]:
        from netage.cohort.gompertz.page import sections

        return sections(self)

    def __repr__(self) -> str:
        counts = f"{len(self.structure.nodes):,} nodes, {len(self.fit.alpha)} on α and {len(self.fit.beta)} on β"
        return f"<GompertzNetwork: {counts}, {self.fit.rows:,} rows>"
