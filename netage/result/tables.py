"""The columns of a result's tables, and their types."""

from collections.abc import Iterable

import pandas as pd

POOLED = "pooled"
UNION = "union"  # stands for the method, in the names of lists that join several

_SERIES: dict[str, type] = {
    **dict.fromkeys(("method", "subnetwork", "gene", "centrality"), str),
    **dict.fromkeys(("r", "p", "q"), float),
}
_PREDICTED: dict[str, type] = {
    f"predicted{kind}": int for kind in ("", "_measured", "_unmeasured", "_specific", "_drift")
}
_EXPRESSION: dict[str, type] = {"expression_r": float, "expression_trend": bool}
COLUMNS: dict[str, dict[str, type]] = {
    "predictions": {
        **_SERIES,
        **{"direction": str, "degree": int, "measured": bool, "degree_change": float},
        **{"specific": bool, "specific_centrality": str},
        **_EXPRESSION,
    },
    "trends": {**_SERIES, "specific": bool},
    "expression_trends": {"gene": str, **_EXPRESSION},
    "sweep": {"method": str, "threshold": int, "nodes": float, "edges": float, **_PREDICTED},
    "overlaps": {
        **dict.fromkeys(("method", "subnetwork", "truth"), str),
        "observed": int,
        **dict.fromkeys(("expected", "p", "q", "matched_expected", "matched_p", "matched_q"), float),
        "shuffled_p": float,
        **{f"held_out_{figure}": float for figure in ("observed", "expected", "law_p", "p", "q")},
        **dict.fromkeys(("precision", "recall", "f_score"), float),
        **_PREDICTED,
        "truth_size": int,
        **dict.fromkeys(("picked", "negative_control"), bool),
        "verdict": str,
    },
}
# What can be added to a result later: the tables of each, the main one first.
SUPPLEMENTS = {
    "enrichment": ("terms", "overlaps"),
    "gsea": ("terms",),
    "comparison": ("differences", "pairs", "truth", "sets", "genes"),
    "candidates": ("genes",),
    "topology": ("overview", "snapshots", "ages", "methods"),
    "shuffling": ("overview", "draws"),
    "rewiring": ("overview", "draws"),
    "stability": ("genes", "halves"),
}


def supplement_files(name: str) -> dict[str, str]:
    """The file of each of a supplement's tables.

    >>> supplement_files("enrichment")
    {'terms': 'enrichment.tsv', 'overlaps': 'enrichment_overlaps.tsv'}
    """
    main, *others = SUPPLEMENTS[name]
    return {main: f"{name}.tsv"} | {table: f"{name}_{table}.tsv" for table in others}


def join(table: str, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table of these parts, with all of its columns even if it has no row."""
    columns = COLUMNS[table]
    filled = [part[list(columns)] for part in parts if len(part)] or [pd.DataFrame(columns=list(columns))]
    return pd.concat(filled, ignore_index=True).astype(columns)
