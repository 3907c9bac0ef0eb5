"""Gene expression, with the age of each sample."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from netage.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """Log-scale expression and its samples. `netage.read_expression` makes one.

    Attributes:
        values: Genes × samples; NaN where missing. A gene has one row for each of its probes.
        samples: One row per column of `values`: ``age``, and ``donor`` where donors are named.
        detected: Of the shape of `values`, where the user gave detection calls or p-values.
        dropped: How many rows, columns and values of the input were left out, by reason.
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    detected: pd.DataFrame | None = None
    dropped: Mapping[str, int] = field(default_factory=dict)
    source: Source = field(default_factory=lambda: Source("the expression table"))
    samples_source: Source = field(default_factory=lambda: Source("the sample sheet"))
    detection_source: Source | None = None

    def __repr__(self) -> str:
        ages = self.samples["age"]
        return (
            f"<Expression: {self.values.index.nunique():,} genes, {len(ages):,} samples, "
            f"ages {ages.min():g} to {ages.max():g}>"
        )
