"""Every test of a list of predictions against the ground-truth sets, and the verdict that they add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import pandas as pd

from netage.arrays import Bools
from netage.trends import Calls
from netage.trends.correction import benjamini_hochberg
from netage.trends.shuffles import Shuffles
from netage.validation.held_out import HeldOut, held_out
from netage.validation.overlaps import MatchedLaw
from netage.validation.selection import OVERLAP_LEVEL, Picker
from netage.validation.shuffled import Parts, shuffled_p

OVERLAP, NO_EVIDENCE, PICKED = "overlap", "no evidence", "picked"


class GeneList(NamedTuple):
    """The predictions of one reported subnetwork, or of several together."""

    calls: Calls
    parts: Parts
    pickers: Mapping[str, Sequence[Picker]]  # for each set to be scored: the choices behind the list, if any


def count_apart(calls: Calls, measured: Bools) -> dict[str, Any]:
    """The number of predicted genes, in all and by kind, for one list or for each row of several."""
    kinds = {
        "predicted": calls.predicted,
        "predicted_measured": calls.predicted & measured,
        "predicted_unmeasured": calls.predicted & ~measured,
        "predicted_specific": calls.specific,
        "predicted_drift": calls.predicted & ~calls.specific,
    }
    return {kind: genes.sum(axis=-1) for kind, genes in kinds.items()}


def score_list(
    genes: GeneList, laws: Mapping[str, MatchedLaw], shuffles: Shuffles, measured: Bools
) -> list[dict[str, Any]]:
    """A row for each ground-truth set. The rows still lack their q-values, which are over a whole table."""
    rows = []
    for (truth, law), shuffled in zip(laws.items(), shuffled_p(genes.parts, shuffles, [*laws.values()]), strict=True):
        found, pickers = law.overlap(genes.calls.predicted), genes.pickers.get(truth)
        fair = held_out(pickers, law, shuffles.seed) if pickers else HeldOut()
        rows.append(
            {"truth": truth, "shuffled_p": shuffled, **asdict(found), **count_apart(genes.calls, measured)}
            | {"precision": found.precision, "recall": found.recall, "f_score": found.f_score}
            | {f"held_out_{name}": value for name, value in fair._asdict().items()}
        )
    return rows


def judge(table: pd.DataFrame) -> pd.DataFrame:
    """Correct each test over the whole table, and give each row its verdict."""
    if table.empty:
        return table
    table = with_q(table, "", "matched_", "held_out_")
    return table.assign(verdict=verdicts(table))


def verdicts(table: pd.DataFrame) -> list[str]:
    """An overlap must pass every test that its row has, but for the plain one."""
    failed = (table.filter(["matched_q", "shuffled_p", "held_out_q"]) > OVERLAP_LEVEL).any(axis=1)
    return [NO_EVIDENCE if each else OVERLAP for each in failed]


def with_q(table: pd.DataFrame, *tests: str) -> pd.DataFrame:
    """Add the column ``TESTq`` for each column ``TESTp``: Benjamini–Hochberg over the rows that have a p."""
    present = {test: table[f"{test}p"].astype(float).dropna() for test in tests}
    q = {f"{test}q": pd.Series(benjamini_hochberg(p.to_numpy()), p.index) for test, p in present.items()}
    return table.assign(**q)
