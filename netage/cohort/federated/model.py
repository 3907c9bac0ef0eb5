"""What a federated study found, and its BrainAge model."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from netage.cohort.clocks.brain import Brain
from netage.cohort.columns import numbers
from netage.cohort.stored import Findings, Frame
from netage.cohort.tables import TableLike
from netage.io.cells import column_key
from netage.report.rendering import Section

FEDERATED, STRATIFIED = "federated", "all"


@dataclass(frozen=True, eq=False, repr=False)
class FederatedStudy(Findings):
    """What `federated_study` found.

    Attributes:
        tables: ``accuracy``, ``rounds``, ``association``, ``survival`` and ``curves``.
        notes: Who was left out of what, and why.
    """

    kind: ClassVar[str] = "federated-study"

    brain: Brain
    notes: tuple[str, ...]
    tables: dict[str, Frame]
    record: dict[str, Any]

    def predict(self, table: TableLike) -> pd.DataFrame:
        """Each row's ``brainage`` and, given ages, its ``gap`` and the ``corrected_gap``, without the age bias."""
        table, age = self.table_of(table), self.record["settings"]["age"]
        self.brain.check_like_training(table)
        found = pd.DataFrame({"brainage": self.brain.ages(table, np.ones(len(table), bool))}, table.index)
        if column_key(age) not in map(column_key, table.columns):
            return found
        ages, predicted = numbers(table, age), found["brainage"].to_numpy()
        return found.assign(gap=predicted - ages, corrected_gap=self.brain.corrected(predicted, ages) - ages)

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        return self.predict(table)

    def headline(self) -> str:
        rows = self.tables["accuracy"][self.tables["accuracy"]["model"] == FEDERATED]
        found = ", ".join(
            f"{mae:.1f} at {site}{' (held out)' * held}"
            for site, mae, held in rows[["site", "mae", "held_out"]].to_numpy()
        )
        return f"In people whom it has not seen, federated BrainAge has a mean absolute error of {found}."

    def sections(self) -> list[Section]:
        from netage.cohort.federated.page import sections

        return sections(self)

    def __repr__(self) -> str:
        return f"<FederatedStudy: {', '.join(self.record['settings']['sites'])}>"
