"""Putting samples into groups, each of which gets one snapshot."""

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.errors import InputError, chosen, whole_number
from netage.expression import Expression, followed_donors
from netage.source import Source

GROUPINGS = ("balanced", "age")
AGE_TRANSFORMS = ("log", "rank")
MAX_GROUPS = 2_000


def sample_units(samples: pd.DataFrame) -> Ints:
    """A number for each sample, counting up as they come, which a donor's samples at one age share."""
    donor = samples.get("donor", samples.index.to_series())
    return pd.MultiIndex.from_arrays([donor, samples["age"]]).factorize()[0]


def group_samples(expression: Expression, grouping: str, max_groups: int) -> pd.DataFrame:
    """The samples by age and name, with their ``group`` and their ``weight`` in it.

    A donor's samples at one age count as one, so each weighs one over their number. Where donors are
    followed over several ages, each such visit is a group.
    """
    chosen("grouping", grouping, GROUPINGS)
    max_groups = whole_number("max_groups", max_groups, 1, MAX_GROUPS)
    samples = expression.samples.sort_index().sort_values("age", kind="stable")
    unit = sample_units(samples)
    units = int(unit.max()) + 1
    group: Ints
    if followed_donors(samples) is not None:
        group, counted, remedy = unit, "visits", "Take fewer donors (--subset)."
    elif grouping == "age":
        group, counted, remedy = (
            pd.factorize(samples["age"])[0],
            "distinct ages",
            "Use the balanced grouping, or round the ages.",
        )
    else:
        per_group = -(-units // max_groups)
        group = unit * (units // per_group) // units
    if group.max() >= MAX_GROUPS:
        raise InputError(
            f"{expression.samples_source}: {group.max() + 1:,} {counted} is over the limit of "
            f"{MAX_GROUPS:,} snapshots. {remedy}"
        )
    return samples.assign(group=group, weight=1 / np.bincount(unit)[unit])


def transformed(ages: Floats, transform: str | None, source: Source) -> Floats:
    """The groups' ages, their logarithms, or their ranks, with equal ones sharing the mean of theirs."""
    if transform == "log" and ages.min() <= 0:
        raise InputError(
            f"{source}: the age {ages.min():g} has no logarithm. Leave it out (--age-range), or take ranks."
        )
    return np.log(ages) if transform == "log" else pd.Series(ages).rank().to_numpy() if transform else ages
