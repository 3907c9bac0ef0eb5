"""The rows that a scanned sweep and a reported subnetwork add to the result's tables."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.analysis.scan import Scan, Subnetwork
from netage.analysis.store import Arrays, Pieces
from netage.arrays import Bools
from netage.parallel import active_workers, on_cluster, run_tasks
from netage.progress import track
from netage.result.parameters import Parameters
from netage.study import Study
from netage.trends import Calls, series_calls, trend_calls, trend_statistics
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


def report_subnetworks(
    subnetworks: list[Subnetwork],
    study: Study,
    parameters: Parameters,
    shuffles: Shuffles,
    laws: Mapping[str, MatchedLaw],
    pieces: Pieces,
    progress: bool,
) -> list[Report]:
    """Examine those that have no piece yet, and give the rows of all."""
    by_name = {f"{each.method}.{each.name}": each for each in subnetworks}
    found = {name: piece for name in by_name if (piece := pieces.find(name))}
    missing = [name for name in by_name if name not in found]
    shared = parameters, shuffles, laws, study.measured.to_numpy()
    if len(missing) >= 2 * active_workers() or on_cluster():
        made = run_tasks(examine, ((by_name[name],) for name in missing), shared)
    else:  # the threads are better used on the shuffles within each
        made = (examine(*shared, by_name[name]) for name in missing)
    for piece, name in zip(track(made, len(missing), "reported subnetworks", show=progress), missing, strict=True):
        found[name] = pieces.keep(name, piece)
    return [tabulate(subnetwork, found[name], study, parameters) for name, subnetwork in by_name.items()]


def examine(
    parameters: Parameters, shuffles: Shuffles, laws: Mapping[str, MatchedLaw], measured: Bools, subnetwork: Subnetwork
) -> Arrays:
    """Test a subnetwork's series in full, and its predicted genes against each ground-truth set."""
    values, level, picked_by = subnetwork.values, parameters.level, subnetwork.picked_by
    statistics = trend_statistics(values, shuffles, level)
    by_series = series_calls(values, shuffles, level, significant=statistics[2] < level)
    calls = by_series.by_gene()
    pickers = {truth: [picked_by[truth]] if truth in picked_by else [*picked_by.values()] for truth in laws}
    rows = score_list(GeneList(calls, [(values, int(calls.predicted.sum()))], pickers), laws, shuffles, measured)
    overlaps = np.array(json.dumps(rows, default=np.generic.item))
    return {"statistics": statistics, **by_series._asdict(), "overlaps": overlaps}


def tabulate(subnetwork: Subnetwork, examined: Arrays, study: Study, parameters: Parameters) -> Report:
    """What `examine` found, as rows."""
    labels = {"method": subnetwork.method, "subnetwork": subnetwork.name}
    statistics, by_series = examined["statistics"], Calls(examined["predicted"], examined["specific"])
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
    rows = json.loads(examined["overlaps"].item())
    for row in rows:
        row.update(labels, picked=row["truth"] in subnetwork.picked_by)
        row["negative_control"] = row["truth"] in parameters.negative_controls
    return Report(trends, predictions, rows)


def sweep_table(method: str, scan: Scan, study: Study) -> pd.DataFrame:
    """Size and number of predictions at each threshold."""
    return scan.sizes.reset_index().assign(method=method, **count_apart(scan.calls, study.measured.to_numpy()))
