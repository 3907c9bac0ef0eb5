"""A fitted model of absolute risk."""

import logging
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.covariates import Covariate
from netage.cohort.risk.causes import Causes
from netage.cohort.risk.hazards import Baseline
from netage.cohort.risk.relative import RelativeRisk
from netage.cohort.risk.validation import validate
from netage.cohort.stored import Findings, Frame
from netage.cohort.survival import checked_horizon
from netage.cohort.tables import TableLike
from netage.errors import InputError
from netage.report.rendering import Section

_SLACK = 1 + 1e-9


class Validation(NamedTuple):
    """`measures` has ``expected_over_observed``, ``auc`` and ``brier`` with intervals; `calibration` is by group."""

    measures: pd.DataFrame
    calibration: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Hazards:
    """All that a prediction needs. `longest` is the longest follow-up, if there was any."""

    disease: RelativeRisk
    competing: RelativeRisk
    baseline: Baseline
    longest: float | None

    def risks(self, disease: Floats, competing: Floats, ages: Floats, horizon: float) -> Floats:
        """NaN for those with a gap, and for those whose ages the data does not cover."""
        first, last = self.baseline.first, self.baseline.last
        horizon = checked_horizon(horizon)
        if self.longest is not None and horizon > self.longest * _SLACK:
            raise InputError(
                f"The horizon of {horizon:g} is beyond the longest follow-up, {self.longest:g}. Choose a shorter one; "
                "with --time-unit, both are in years."
            )
        outside = (ages < first) | (ages + horizon > last * _SLACK)
        if len(ages) and outside.all():
            raise InputError(f"The model covers {first:g} to {last:g}, and nobody's age and horizon lie within that.")
        risks, known = np.full(len(ages), np.nan), ~outside & ~np.isnan(disease + competing + ages)
        risks[known] = self.baseline.risk(disease[known], competing[known], ages[known], ages[known] + horizon)
        return risks


@dataclass(frozen=True, eq=False, repr=False)
class AbsoluteRisk(Findings):
    """What `fit_absolute_risk` found.

    Attributes:
        tables: ``effects``, ``arcs`` and, given a horizon, ``validation`` and ``calibration``.
        rows: How many were used. `dropped` had a missing value.
    """

    kind: ClassVar[str] = "absolute-risk"

    causes: Causes
    hazards: Hazards
    rows: int
    cases: int
    competing: int
    dropped: int
    tables: dict[str, Frame]
    record: dict[str, Any]

    def relative_risk(self, table: TableLike) -> "pd.Series[float]":
        """Each row's hazard over that of the reference: the commonest states for a network, and otherwise the means."""
        table = self.table_of(table)
        return pd.Series(self.hazards.disease.of_people(table), table.index, name="relative_risk")

    def predict(self, table: TableLike, horizon: float) -> "pd.Series[float]":
        """Each row's chance of the disease within the horizon, before any competing event.

        It is NaN if the row's ages lie outside the data's, or if a regression lacks one of its predictors.
        """
        table, hazards = self.table_of(table), self.hazards
        risks = hazards.risks(
            hazards.disease.of_people(table), hazards.competing.of_people(table), self.causes.ages(table), horizon
        )
        if unscored := np.isnan(risks).sum():
            words = "%d rows have no risk: they lack a value, or lie outside the %g to %g that the model covers."
            logging.getLogger("netage").warning(words, unscored, hazards.baseline.first, hazards.baseline.last)
        return pd.Series(risks, table.index, name="risk")

    def validate(self, table: TableLike, horizon: float, *, time: str | None = None, seed: int = 0) -> Validation:
        """Compare `predict` with what became of other people. A model of a case-control study needs their `time`."""
        table = self.table_of(table)
        entry, end, cause = follow_up = self.causes.with_time(table, time).read(table)
        risks = self.predict(table, horizon).to_numpy()
        used = follow_up.known
        return Validation(*validate(risks[used], (end - entry)[used].round(10), cause[used], horizon, seed))

    @property
    def inputs(self) -> list[Covariate]:
        disease = self.hazards.disease
        return [each.covariate for each in disease.network.variables] if disease.network else list(disease.covariates)

    @property
    def time_unit(self) -> str:
        return "years" if self.causes.time_unit else f"of the units of {self.causes.time or self.causes.age!r}"

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        horizon = self.record["settings"]["horizon"] if horizon is None else horizon
        if horizon is None:
            raise InputError("Absolute risk needs a --horizon.")
        risks = self.predict(table, horizon)
        return pd.concat([self.relative_risk(table).where(risks.notna()), risks], axis=1).assign(horizon=horizon)

    def headline(self) -> str:
        settings, rows = self.record["settings"], self.tables["validation"]
        own = rows[rows["method"] == settings["method"]].set_index("measure")
        if own.empty:
            return "The model was not validated; that needs a horizon, and follow-up."
        value, low, high = (float(own[part]["expected_over_observed"]) for part in ("value", "low", "high"))
        verdict = "too high" if low > 1 else "too low" if high < 1 else "calibrated on average"
        risks = f"risks within {settings['horizon']:g} {self.time_unit}"
        ratio = f"expected over observed cases is {value:.2f} ({low:.2f} to {high:.2f})"
        if not settings["other_people"]:
            return f"In held-out folds, {risks} have an AUC of {own['value']['auc']:.3f}, and {ratio}."
        return f"In other people, {risks} are {verdict}: {ratio}. The AUC is {own['value']['auc']:.3f}."

    def sections(self) -> list[Section]:
        from netage.cohort.risk.page import sections

        return sections(self)

    def __repr__(self) -> str:
        return f"<AbsoluteRisk: by {self.record['settings']['method']}, {self.rows:,} rows, {self.cases:,} cases>"
