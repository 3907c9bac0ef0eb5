"""The columns of a result's tables, and their types."""

from collections.abc import Iterable

import pandas as pd

POOLED = "pooled"

_SERIES: dict[str, type] = {
    **dict.fromkeys(("method", "subnetwork", "gene", "centrality"), str),
    **dict.fromkeys(("r", "p", "q"), float),
}
_PREDICTED: dict[str, type] = dict.fromkeys(("predicted", "predicted_measured", "predicted_unmeasured"), int)
COLUMNS: dict[str, dict[str, type]] = {
    "predictions": {**_SERIES, "direction": str, "degree": int, "measured": bool, "degree_change": float},
    "trends": _SERIES,
    "sweep": {"method": str, "threshold": int, "nodes": float, "edges": float, **_PREDICTED},
    "overlaps": {
        **dict.fromkeys(("method", "subnetwork", "truth"), str),
        "observed": int,
        **dict.fromkeys(("expected", "p", "q", "matched_expected", "matched_p", "matched_q"), float),
        **dict.fromkeys(("shuffled_p", "precision", "recall", "f_score"), float),
        **_PREDICTED,
        "truth_size": int,
        "verdict": str,
    },
}


def join(table: str, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table of these parts, with all of its columns even if it has no row."""
    columns = COLUMNS[table]
    filled = [part[list(columns)] for part in parts if len(part)] or [pd.DataFrame(columns=list(columns))]
    return pd.concat(filled, ignore_index=True).astype(columns)
