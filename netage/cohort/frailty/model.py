"""A fitted frailty indicator."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort.columns import problem
from netage.cohort.covariates import Covariate
from netage.cohort.frailty.autoencoder import encode
from netage.cohort.stored import Array, Findings, Frame
from netage.cohort.tables import TableLike
from netage.report.rendering import Section

_ROWS = 8192  # at a time, which stay in the processor's cache
_FOLD_FOR_MANY, _FOLD_FOR_FEW, _MANY = 5, 30, 5  # how far a median may move; rows


@dataclass(frozen=True, eq=False)
class Member:
    """One encoder, or none for the linear baseline, and the line from its code to the score."""

    encoder: tuple[Array, ...]
    projector: Array
    offset: float

    def __call__(self, features: Floats) -> Floats:
        parts = (features[start : start + _ROWS] for start in range(0, max(len(features), 1), _ROWS))
        return np.concatenate(
            [(encode(self.encoder, part) if self.encoder else part) @ self.projector + self.offset for part in parts]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Frailty(Findings):
    """What `fit_frailty` found. Scores have a mean of 0 and a standard deviation of 1 in the training rows.

    Attributes:
        tables: ``features``, ``validation``, ``ages``, ``autocorrelation``, ``rates``, ``mortality`` and ``hazard``.
        rows: How many were used, from so many `subjects`, with so many `pairs` of consecutive visits.
    """

    kind: ClassVar[str] = "frailty"

    features: tuple[Covariate, ...]
    medians: Array
    members: tuple[Member, ...]
    rows: int
    subjects: int
    pairs: int
    notes: tuple[str, ...]
    tables: dict[str, Frame]
    record: dict[str, Any]

    def score(self, table: TableLike) -> "pd.Series[float]":
        """One value for each row; higher is frailer. It reads only the features, and is NaN where one is missing."""
        table = self.table_of(table)
        features = np.column_stack(
            [self._standardised(table, *each) for each in zip(self.features, self.medians, strict=True)]
        )
        return pd.Series(sum(member(features) for member in self.members), table.index, name="frailty")

    def _standardised(self, table: pd.DataFrame, feature: Covariate, usual: float) -> Floats:
        found = feature.read(table, may_be_skewed=False)  # the network is not to be trusted far out
        present = found[~np.isnan(found)]
        if feature.low >= 0 and usual > 0 and len(present) and not feature.is_binary:
            fold, median = _FOLD_FOR_MANY if len(present) >= _MANY else _FOLD_FOR_FEW, np.median(present)
            if not usual / fold <= median <= usual * fold and not (
                len(present) < _MANY and feature.low <= median <= feature.high
            ):
                raise problem(
                    table, f"{feature.name!r} is about {median:.4g}, and was {usual:.4g} in training. Check its units."
                )
        return np.asarray(feature.terms_of(found)[0])

    @property
    def inputs(self) -> list[Covariate]:
        return list(self.features)

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        return self.score(table).to_frame()

    def headline(self) -> str:
        from netage.cohort.frailty.page import headline

        return headline(self)

    def sections(self) -> list[Section]:
        from netage.cohort.frailty.page import sections

        return sections(self)

    def __repr__(self) -> str:
        return f"<Frailty: {self.record['settings']['method']}, {len(self.features)} features, {self.pairs:,} pairs>"
