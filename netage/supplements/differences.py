"""The paper's question: does propagation find more known genes than a list of the same size made without it?"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from netage.arrays import Bools, Ints
from netage.propagation.methods import INDUCED
from netage.result import Result
from netage.result.tables import POOLED
from netage.validation import OVERLAP_LEVEL, MatchedLaw
from netage.validation.scoring import NO_EVIDENCE, PICKED, with_q

EXPRESSION = "expression"
BETTER, WORSE, CONTROL = "better", "worse", "negative control"
_REACH = ndtri(0.975)  # standard errors to each side of a 95% interval
_COLUMNS = (
    *("method", "subnetwork", "baseline", "truth", "size", "observed", "baseline_observed"),
    *("difference", "low", "high", "matched_difference", "matched_low", "matched_high", "matched_p", "matched_q"),
    "verdict",
)


def differences(result: Result, laws: Mapping[str, MatchedLaw], size: int | None) -> pd.DataFrame:
    """Each propagated list against each baseline, at `size` genes or else at the size of either."""
    table = pd.DataFrame(_rows(result, laws, size), columns=list(_COLUMNS))
    # A pick owes its place to the ground truth, and the baselines had no such choice.
    picked, control = table["subnetwork"] != POOLED, table["truth"].isin(result.parameters.negative_controls)
    table["matched_q"] = with_q(table[~picked & ~control], "matched_")["matched_q"]
    cases = [control, picked, table["matched_q"] > OVERLAP_LEVEL, table["matched_difference"] > 0]
    return table.assign(verdict=np.select(cases, [CONTROL, PICKED, NO_EVIDENCE, BETTER], WORSE))


def _rows(result: Result, laws: Mapping[str, MatchedLaw], size: int | None) -> Iterator[dict[str, Any]]:
    rows = {key: (result.rows("predictions", *key), result.rows("trends", *key)) for key in result.reported}
    rankings = {key: (ranking(result.study.genes, *tables), len(tables[0])) for key, tables in rows.items()}
    baselines = {INDUCED: rankings.pop((INDUCED, POOLED))} if INDUCED in result.sweeps else {}
    own = result.expression_trends.dropna()
    own = own.iloc[np.lexsort((-own["expression_r"].abs(), ~own["expression_trend"]))]
    baselines[EXPRESSION] = result.study.genes.get_indexer(pd.Index(own["gene"])), int(own["expression_trend"].sum())

    everyone = np.arange(len(result.study.genes))
    for (key, (ranked, called)), (baseline, (rival, rival_called)) in product(rankings.items(), baselines.items()):
        sizes = {min(count, len(ranked), len(rival)) for count in ([size] if size else [called, rival_called])}
        for count, (truth, law) in product(sorted(sizes - {0}), laws.items()):
            first, second = (np.isin(everyone, genes[:count]) for genes in (ranked, rival))
            plain, error = _contrast(first, second, law.truth, np.zeros_like(everyone))
            matched, matched_error = _contrast(first, second, law.truth, law.stratum)
            yield {
                **{"method": key[0], "subnetwork": key[1], "baseline": baseline, "truth": truth, "size": count},
                **{"observed": (first & law.truth).sum(), "baseline_observed": (second & law.truth).sum()},
                **{"difference": round(plain), "low": plain - _REACH * error, "high": plain + _REACH * error},
                "matched_difference": matched,
                "matched_low": matched - _REACH * matched_error,
                "matched_high": matched + _REACH * matched_error,
                "matched_p": 2 * ndtr(-abs(matched) / matched_error) if matched_error else 1.0,
            }


def ranking(genes: "pd.Index[str]", predictions: pd.DataFrame, trends: pd.DataFrame) -> Ints:
    """The genes whose position varies in a subnetwork: its predictions first, and then by their strongest trend."""
    others = trends["gene"].iloc[np.lexsort((-trends["r"].abs(), trends["q"]))]
    return genes.get_indexer(pd.Index([*predictions["gene"], *others], dtype=object).unique())


def _contrast(first: Bools, second: Bools, truth: Bools, stratum: Ints) -> tuple[float, float]:
    """How many more known genes the first list has than the second, beyond their strata's due; and its error.

    That is a sum over the known genes. Its variance is taken as that of their terms or, if larger, that for
    genes drawn at random within the strata: a few hits, or none, would otherwise pass for precision.
    """
    sizes, lead = np.bincount(stratum), first.astype(float) - second
    term = lead - (np.bincount(stratum, lead) / sizes)[stratum]
    known = np.bincount(stratum, truth)
    at_random = np.sum(known * (sizes - known) / np.maximum(sizes - 1, 1) * np.bincount(stratum, term**2) / sizes)
    return float(term[truth].sum()), float(np.sqrt(max(truth.sum() * term[truth].var(), at_random)))
