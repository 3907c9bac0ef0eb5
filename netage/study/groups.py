"""Putting samples into groups, each of which gets one snapshot."""

import numpy as np
import pandas as pd

from netage.arrays import Ints
from netage.errors import InputError, chosen, whole_number
from netage.expression import Expression

GROUPINGS = ("balanced", "age")
MAX_GROUPS = 2_000


def sample_units(samples: pd.DataFrame) -> Ints:
    """A number for each sample, counting up as they come, which a donor's samples at one age share."""
    donor = samples.get("donor", samples.index.to_series())
    return pd.MultiIndex.from_arrays([donor, samples["age"]]).factorize()[0]


def group_samples(expression: Expression, grouping: str, max_groups: int) -> pd.DataFrame:
    """The samples by age and name, with their ``group`` and their ``weight`` in it.

    A donor's samples at one age count as one, so each weighs one over their number.
    """
    chosen("grouping", grouping, GROUPINGS)
    max_groups = whole_number("max_groups", max_groups, 1, MAX_GROUPS)
    samples = expression.samples.sort_index().sort_values("age", kind="stable")
    unit = sample_units(samples)
    units = int(unit.max()) + 1
    group: Ints
    if grouping == "age":
        group, ages = pd.factorize(samples["age"])
        if len(ages) > MAX_GROUPS:
            raise InputError(
                f"{expression.samples_source}: {len(ages):,} distinct ages is over the limit of {MAX_GROUPS:,} "
                "snapshots. Use the balanced grouping, or round the ages."
            )
    else:
        per_group = -(-units // max_groups)
        group = unit * (units // per_group) // units
    return samples.assign(group=group, weight=1 / np.bincount(unit)[unit])
