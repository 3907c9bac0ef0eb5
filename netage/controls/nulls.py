"""A number of predictions beside the numbers that a control gave."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

MAX_DRAWS = 100_000
KINDS = ("predicted", "predicted_specific", "predicted_drift", "predicted_measured", "predicted_unmeasured")


def against_null(observed: "pd.Series[int]", draws: pd.DataFrame, counts: Sequence[str] = KINDS) -> pd.DataFrame:
    """A row for each kind of count: what was observed, what the draws gave, and the empirical p."""
    seen, null = observed[list(counts)], draws[list(counts)]
    columns = {"observed": seen, "mean": null.mean(), "sd": null.std(), "median": null.median(), "most": null.max()}
    table = pd.DataFrame(columns).assign(empirical_p=(null.ge(seen).sum() + 1) / (len(null) + 1))
    return table.astype({"observed": np.int64}).rename_axis("count").reset_index()
