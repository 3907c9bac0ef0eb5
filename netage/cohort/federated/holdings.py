"""A site's table as the tasks see it: its own columns, the scores that follow from them, and its people in parts."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.cohort import columns
from netage.cohort.clocks.brain import Brain
from netage.cohort.clocks.metabolomic import health_scores, metaboage
from netage.cohort.federated.disclosure import ROW_BITS, Guard, Refusal
from netage.cohort.federated.messages import encode
from netage.cohort.outcomes import UnknownCoding, check_blanks, flags, subject_column
from netage.cohort.survival import read_times
from netage.errors import InputError
from netage.io.cells import as_name
from netage.seeds import generator

Spec = Mapping[str, Any]
_VALIDATING = 5  # one in so many of those who are not tested
_CACHED = 8


class Holdings:
    """People are told apart by `subject`, or by a column called ``id`` or the like. Otherwise each row is one."""

    def __init__(self, table: pd.DataFrame, subject: str | None, least: int, wide: bool) -> None:
        name = subject_column(table, subject)
        who = np.arange(len(table)) if name is None else columns.labels(table, name)
        who = np.where(who < 0, len(table) + np.arange(len(table)), who)
        self.person: Ints = np.unique(who, return_inverse=True)[1]
        named = table if name is None else table[name].map(as_name)
        hashes = pd.util.hash_pandas_object(named, index=False)
        identity = hashes.to_numpy() << ROW_BITS | hashes.groupby(hashes.to_numpy()).cumcount().to_numpy(np.uint64)
        self.table, self.subject, self.guard = table, name, Guard(self.person, identity, least, wide)
        self.included, self.lacking = np.ones(len(table), bool), dict[str, int]()  # under the plan of a study
        self._scores: dict[bytes, Floats] = {}

    def has(self, name: str) -> bool:
        try:
            name = columns.find(self.table, name)
        except InputError:
            return False
        return any(map(as_name, self.table[name]))

    def numbers(self, name: str, scores: Spec) -> Floats:
        """A column, or one of the `scores`, which say how they are made."""
        if name not in scores:
            return columns.numbers(self.table, name)
        if (
            key := hashlib.sha256(encode([scores[name], scores.get(scores[name].get("of"))])).digest()
        ) not in self._scores:
            self._scores = dict(list(self._scores.items())[-_CACHED:]) | {key: self._score(scores, **scores[name])}
        return self._scores[key]

    def _score(self, scores: Spec, kind: str, **how: Any) -> Floats:
        if kind == "gap":
            return self.numbers(how["of"], scores) - self.numbers(how["age"], scores)
        if kind == "metaboage":
            return metaboage(self.table, pd.DataFrame(how["weights"])[how["order"]])["metaboage"].to_numpy()
        if kind == "metabohealth":
            return health_scores(self.table, pd.DataFrame(how.pop("weights")), **how)["metabohealth"].to_numpy()
        found = np.full(len(self.table), np.nan)
        for model, rows in zip(how["models"], how["rows"], strict=True):
            found = np.fmax(found, Brain(**model).ages(self.table, self.rows(**rows)))
        return found

    def terms(self, columns_and_levels: Sequence[Any], scores: Spec) -> Floats:
        """Rows × terms. A column with levels has one for each but the first."""
        parts: list[Any] = []
        for name, levels in columns_and_levels:
            if levels:
                codes = columns.as_levels(columns.cells_of(self.table, name)).set_categories(levels).codes
                parts += [np.where(codes < 0, np.nan, codes == code) for code in range(1, len(levels))]
            else:
                parts.append(self.numbers(name, scores))
        return np.column_stack(parts)

    def rows(
        self,
        folds: int = 1,
        parts: Sequence[int] = (0,),
        seed: int = 0,
        validating: bool | None = None,
        within: Any = None,
    ) -> Bools:
        """Of the people in these parts of so many, who are `validating` or not, and `within` some ages."""
        if not 1 <= folds <= len(self.person):
            raise Refusal("there are more parts than people")
        turn, part = np.divmod(generator(seed, "people").permutation(self.person.max() + 1)[self.person], folds)
        rows = np.isin(part, parts) & (validating is None or (turn % _VALIDATING == 0) == validating)
        if within:
            ages = columns.numbers(self.table, within[0])
            rows &= (ages >= within[1]) & (ages <= within[2])
        return np.asarray(rows & self.included)

    def follow_up(self, time: str, event: str) -> tuple[Floats, Floats]:
        try:
            times, events = read_times(self.table, time), flags(self.table, event)
        except UnknownCoding:
            raise Refusal(f"{event!r} must be 1/0, yes/no or true/false") from None
        check_blanks(self.table, event, events, times)
        return times, events

    def once_each(self, rows: Bools) -> Bools:
        """Of these rows, each person's first."""
        places = np.flatnonzero(rows)
        return np.isin(np.arange(len(rows)), places[np.unique(self.person[places], return_index=True)[1]])
