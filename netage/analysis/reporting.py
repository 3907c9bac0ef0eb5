"""The rows that a scanned sweep and a reported subnetwork add to the result's tables."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.analysis.scan import Scan, Subnetwork
from netage.result.parameters import Parameters
from netage.study import Study
from netage.trends import series_calls, trend_calls, trend_statistics
from netage.trends.series import prepare
from netage.trends.shuffles import Shuffles
from netage.validation import MatchedLaw
from netage.validation.scoring import GeneList, count_apart, score_list


class Report(NamedTuple):
    """One subnetwork's rows. The overlaps still lack their q-values, which are over the whole table."""

    trends: pd.DataFrame
    predictions: pd.DataFrame
    overlaps: list[dict[str, Any]]


def expression_trends(study: Study, shuffles: Shuffles, level: float) -> pd.DataFrame:
    """For every gene: how its own expression correlates with age, and whether that passes the trend test."""
    means = np.nan_to_num(study.means.to_numpy().T)  # an unmeasured gene is constant, and so is not tested
    series = prepare(means, shuffles)
    r = np.full(len(study.genes), np.nan)
    r[series.row] = series.r
    trend = trend_calls(means, shuffles, level)
    return pd.DataFrame({"gene": study.genes, "expression_r": r, "expression_trend": trend})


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
    by_series = series_calls(
        subnetwork.values, shuffles, parameters.level, significant=statistics[2] < parameters.level
    )
    calls, measured = by_series.by_gene(), study.measured.to_numpy()
    centrality, gene = np.nonzero(~np.isnan(statistics[0]))
    r, p, q = statistics[:, centrality, gene]
    names, specific = np.array(parameters.centralities, object), by_series.specific[centrality, gene]
    trends = pd.DataFrame(
        {**labels, "gene": study.genes[gene], "centrality": names[centrality], "r": r, "p": p, "q": q}
    ).assign(specific=specific)

    # A gene's centralities often have the same r but for rounding; the first of them is then its best.
    strongest = np.lexsort((-np.abs(r).round(10), p, q))
    strongest = strongest[q[strongest] < parameters.level]
    best = strongest[~pd.Index(gene[strongest]).duplicated()]
    # Strong trends all have the least possible p. A gene that changes gains or loses more edges than the
    # neighbours it takes along, so that decides among them.
    change = subnetwork.degree_change[gene]
    best = best[np.lexsort((gene[best], -np.abs(change[best]), p[best], ~calls.specific[gene[best]]))]
    own = {gene[row]: names[centrality[row]] for row in strongest[specific[strongest]][::-1]}  # the strongest stays
    predictions = trends.iloc[best].assign(
        direction=np.where(r[best] > 0, "up", "down"),
        degree=study.network.degree[gene[best]],
        measured=measured[gene[best]],
        degree_change=change[best],
        specific=calls.specific[gene[best]],
        specific_centrality=[own.get(place, "") for place in gene[best]],
    )

    picked_by = subnetwork.picked_by
    pickers = {truth: [picked_by[truth]] if truth in picked_by else [*picked_by.values()] for truth in laws}
    rows = score_list(GeneList(calls, [(subnetwork.values, len(best))], pickers), laws, shuffles, measured)
    for row in rows:
        row.update(labels, picked=row["truth"] in picked_by)
        row["negative_control"] = row["truth"] in parameters.negative_controls
    return Report(trends, predictions, rows)


def sweep_table(method: str, scan: Scan, study: Study) -> pd.DataFrame:
    """Size and number of predictions at each threshold."""
    return scan.sizes.reset_index().assign(method=method, **count_apart(scan.calls, study.measured.to_numpy()))
