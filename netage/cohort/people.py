"""A table that has been read for a survival model: its follow-up, and the columns that may explain it."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from netage.arrays import Bools
from netage.cohort.columns import Names, problem
from netage.cohort.covariates import Columns
from netage.cohort.outcomes import check_blanks, check_one_row_each
from netage.cohort.survival import Outcome, check_events
from netage.errors import examples

MAX_COLUMNS = 1000


class People:
    """`log` and `categorical` are as for `Columns`."""

    def __init__(
        self, table: pd.DataFrame, outcome: Outcome, names: Sequence[str], log: Names | bool, categorical: Names
    ) -> None:
        if own := {outcome.time, outcome.event}.intersection(names):
            raise problem(table, f"{examples(own)} is the outcome, so it cannot also explain it.")
        if len(set(names)) > MAX_COLUMNS:
            raise problem(table, f"{len(set(names)):,} columns are over the limit of {MAX_COLUMNS:,}. Choose fewer.")
        self.table, self.outcome, self.follow_up = table, outcome, outcome.read(table)
        check_blanks(table, outcome.event, self.follow_up.event, self.follow_up.time)
        if outcome.entry is None:  # with it, the rows may be successive episodes
            check_one_row_each(table, copies=True)
        self.columns = Columns(table, dict.fromkeys(names), log, categorical)
        self.everyone = np.ones(len(table), bool)
        parts = self.follow_up.time, self.follow_up.event, self.follow_up.entry
        self._known = {name: ~np.isnan(part) for name, part in zip(outcome.names, parts, strict=False)}

    def complete(self, names: Iterable[str], rows: Bools) -> tuple[Bools, dict[str, int]]:
        """Those of the rows that have the outcome and these columns, and how many lack each."""
        present = self._known | {name: self.columns.present(name) for name in names}
        missing = {name: count for name, has in present.items() if (count := int(np.count_nonzero(rows & ~has)))}
        used = np.logical_and.reduce([rows, *present.values()])
        check_events(self.table, self.follow_up.of(used), self.outcome, missing)
        return used, missing
