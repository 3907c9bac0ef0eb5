"""Gene expression, with the age and the donor of each sample."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """Log-scale expression and its samples. `netage.read_expression` makes one.

    Attributes:
        values: Genes × samples; NaN where missing. A gene has one row for each of its probes.
        samples: One row per column of `values`: ``age``, and ``donor`` where donors are named.
        detected: Of the shape of `values`, where the input has detection calls or p-values.
        dropped: How many rows, columns and values of the input were left out, by reason.
        other_sources: The ``detection`` and ``platform`` tables, if they were given.
        notes: What the reader did to the values and the ages.
        other_names: For each row, its gene in any other kinds of identifier that the input has.
        numbered_probes: Whether the rows are a platform's own numbers, which would pass for Entrez numbers.
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    detected: pd.DataFrame | None = None
    dropped: Mapping[str, int] = field(default_factory=dict)
    source: Source = field(default_factory=lambda: Source("the expression table"))
    samples_source: Source = field(default_factory=lambda: Source("the sample sheet"))
    other_sources: Mapping[str, Source] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    other_names: pd.DataFrame = field(default_factory=pd.DataFrame)
    numbered_probes: bool = False

    def __repr__(self) -> str:
        ages = self.samples["age"]
        return (
            f"<Expression: {self.values.index.nunique():,} genes, {len(ages):,} samples, "
            f"ages {ages.min():g} to {ages.max():g}>"
        )


def followed_donors(samples: pd.DataFrame) -> Ints | None:
    """A number for each row's donor, if any donor has several ages; else None."""
    if "donor" not in samples or samples.groupby("donor")["age"].nunique().max() == 1:
        return None
    return pd.factorize(samples["donor"])[0]


def centred_by_donor(values: Floats, donors: Ints | None) -> Floats:
    """The rows less their donor's mean row or, with no donors, less the mean of all."""
    if donors is None:
        return np.asarray(values - values.mean(axis=0))
    members = np.eye(donors.max() + 1)[donors].T
    return np.asarray(values - (members / members.sum(axis=1, keepdims=True) @ values)[donors])
