"""Follow-up that ends in the disease, in a competing event, or in neither."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort import columns, outcomes
from netage.cohort.columns import problem
from netage.cohort.survival import FollowUp, read_times
from netage.errors import InputError, chosen, examples

CENSORED, DISEASE, COMPETING = 0, 1, 2
PER_YEAR = {"years": 1, "months": 12, "weeks": 365.25 / 7, "days": 365.25}
_OLDEST, _LONGEST = 125, 35


@dataclass(frozen=True)
class Causes:
    """The columns of the outcome. `time` counts from `age`, and there is none in a case-control study."""

    time: str | None
    cause: str
    age: str | None
    time_unit: str | None
    disease_values: tuple[str, ...]
    censored_values: tuple[str, ...]

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        time: str | None,
        cause: str,
        age: str | None,
        time_unit: str | None,
        disease: Any,
        censored: Any,
    ) -> "Causes":
        time, age = (None if name is None else columns.find(table, name) for name in (time, age))
        unit = time_unit and chosen("time unit", [time_unit], PER_YEAR)[0]
        found = cls(
            time, columns.find(table, cause), age, unit, outcomes.as_values(disease), outcomes.as_values(censored)
        )
        if len(set(found.names)) < len(found.names):
            raise problem(table, "time, cause and age must be different columns.")
        if bool(found.disease_values) != bool(found.censored_values) and time:
            raise InputError("Name both the disease's value and that of the censored, or neither.")
        return found

    @property
    def names(self) -> list[str]:
        return [name for name in (self.time, self.cause, self.age) if name is not None]

    def with_time(self, table: pd.DataFrame, time: str | None) -> "Causes":
        """For other people, who have follow-up even if the model's cases and controls had none."""
        if self.time is None and time is None:
            raise InputError("Name the column of these people's follow-up: time=.")
        named = self.disease_values if self.censored_values else ()
        return replace(self, time=columns.find(table, time or self.time or ""), disease_values=named)

    def ages(self, table: pd.DataFrame) -> Floats:
        return np.zeros(len(table)) if self.age is None else read_times(table, self.age)

    def read(self, table: pd.DataFrame) -> FollowUp:
        """On the scale of age, if there is one. Its ``event`` is the cause."""
        ages = self.ages(table)
        if self.time is None:
            return FollowUp(
                ages, ages, outcomes.case_flags(table, self.cause, self.disease_values or None, 0, "disease")
            )
        spans = read_times(table, self.time) / PER_YEAR[self.time_unit or "years"]
        if self.age is not None and not (spans < ages).any():
            raise problem(
                table,
                f"{self.time!r} is never less than {self.age!r}. It must be the length of follow-up, not the age at "
                "its end; for days or months, give --time-unit.",
            )
        if self.age is not None and self.time_unit is None and not _looks_like_years(self.time, ages, spans):
            raise problem(
                table,
                f"{self.time!r} reaches {np.nanmax(spans):,.0f}, and is added to {self.age!r}. Give --time-unit: days, "
                "weeks or months if age is in years, and years if the two are in one unit.",
            )
        outcomes.check_one_row_each(table)
        outcomes.check_blanks(table, self.cause, causes := self._causes(table), spans)
        # On the scale of age, someone whose event came at once is still at risk for an instant.
        return FollowUp(ages, ages + np.maximum(spans, 1e-11 * ages), causes)

    def _causes(self, table: pd.DataFrame) -> Floats:
        if self.disease_values:
            disease = outcomes.flags(table, self.cause, self.disease_values, "disease", self.censored_values)
            censored = outcomes.flags(table, self.cause, self.censored_values, "censored")
            if (disease * censored == 1).any():
                raise InputError("One value cannot mean both the disease and censoring.")
            return disease + COMPETING * (1 - disease - censored)
        found = columns.cells_of(table, self.cause)
        if not isinstance(found, np.ndarray) or not np.isin(found[~np.isnan(found)], range(3)).all():
            raise problem(
                table,
                f"{self.cause!r} holds {examples(columns.as_levels(found).categories, 6)}, and not 0 for censored, 1 "
                "for the disease and 2 for a competing event. Name them: --disease-value and --censored-value, "
                "and a code for unknown with --missing.",
            )
        return found


def _looks_like_years(name: str, ages: Floats, spans: Floats) -> bool:
    return not (re.search("(?i)day|week|month|mth", name) or (ages + spans > _OLDEST).any() or (spans > _LONGEST).any())
