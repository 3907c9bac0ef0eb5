"""The rows that a scanned sweep and a reported subnetwork add to the result's tables."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.analysis.plan import Parameters
from netage.analysis.scan import Scan, Subnetwork
from netage.arrays import Bools
from netage.study import Study
from netage.trends import trend_statistics
from netage.trends.correction import benjamini_hochberg
from netage.trends.shuffles import Shuffles
from netage.validation import OVERLAP_LEVEL, MatchedLaw, shuffled_p


class Report(NamedTuple):
    """One subnetwork's rows. The overlaps still lack their q-values, which are over the whole table."""

    trends: pd.DataFrame
    predictions: pd.DataFrame
    overlaps: list[dict[str, Any]]


def report_subnetwork(
    subnetwork: Subnetwork,
    study: Study,
    parameters: Parameters,
    shuffles: Shuffles,
    laws: Mapping[str, MatchedLaw],
) -> Report:
    """Test a subnetwork's series in full, and its predicted genes against each ground-truth set."""
    labels = {"method": subnetwork.method, "subnetwork": subnetwork.name}
    statistics = trend_statistics(subnetwork.values, shuffles, parameters.level)
    centrality, gene = np.nonzero(~np.isnan(statistics[0]))
    r, p, q = statistics[:, centrality, gene]
    names = np.array(parameters.centralities, object)
    trends = pd.DataFrame(
        {**labels, "gene": study.genes[gene], "centrality": names[centrality], "r": r, "p": p, "q": q}
    )

    # A gene's centralities often have the same r but for rounding; the first of them is then its best.
    strongest = np.lexsort((-np.abs(r).round(10), p, q))
    strongest = strongest[q[strongest] < parameters.level]
    best = strongest[~pd.Index(gene[strongest]).duplicated()]
    # Strong trends all have the least possible p. A gene that changes gains or loses more edges than the
    # neighbours it takes along, so that decides among them.
    change = subnetwork.degree_change[gene]
    best = best[np.lexsort((gene[best], -np.abs(change[best]), p[best]))]
    predictions = trends.iloc[best].assign(
        direction=np.where(r[best] > 0, "up", "down"),
        degree=study.network.degree[gene[best]],
        measured=study.measured.to_numpy()[gene[best]],
        degree_change=change[best],
    )

    predicted = np.isin(np.arange(len(study.genes)), gene[best])
    shuffled = shuffled_p(subnetwork.values, shuffles, len(best), list(laws.values()))
    overlaps = []
    for (truth, law), shuffled_value in zip(laws.items(), shuffled, strict=True):
        found = law.overlap(predicted)
        scores = {"precision": found.precision, "recall": found.recall, "f_score": found.f_score}
        tests = {"truth": truth, "shuffled_p": shuffled_value, "circular": truth in subnetwork.picked_by}
        overlaps.append(labels | asdict(found) | scores | tests | _count_apart(predicted, study))
    return Report(trends, predictions, overlaps)


def overlap_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Correct the overlap tests over the whole table, and give each its verdict."""
    table = pd.DataFrame(rows)
    if not rows:
        return table
    table["q"], table["matched_q"] = (benjamini_hochberg(table[p].to_numpy()) for p in ("p", "matched_p"))
    supported = (table["matched_q"] <= OVERLAP_LEVEL) & (table["shuffled_p"] <= OVERLAP_LEVEL)
    return table.assign(verdict=np.select([table["circular"], supported], ["circular", "overlap"], "no evidence"))


def sweep_table(method: str, scan: Scan, study: Study) -> pd.DataFrame:
    """Size and number of predictions at each threshold."""
    return scan.sizes.reset_index().assign(method=method, **_count_apart(scan.called, study))


def _count_apart(predicted: Bools, study: Study) -> dict[str, Any]:
    measured = study.measured.to_numpy()
    return {
        "predicted": predicted.sum(axis=-1),
        "predicted_measured": (predicted & measured).sum(axis=-1),
        "predicted_unmeasured": (predicted & ~measured).sum(axis=-1),
    }
