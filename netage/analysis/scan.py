"""Scanning one method's sweep: centralities by age, then calls by threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from netage.analysis.resources import thresholds_per_task
from netage.analysis.store import CentralityStore
from netage.arrays import Floats
from netage.centrality import sweep_centralities
from netage.expression import centred_by_donor
from netage.parallel import active_workers, run_tasks
from netage.progress import track
from netage.propagation import Sweep
from netage.result.parameters import Parameters
from netage.result.tables import POOLED
from netage.trends import Calls, gene_calls
from netage.trends.shuffles import Shuffles
from netage.validation import MatchedLaw, Picker


@dataclass(frozen=True)
class Subnetwork:
    """A subnetwork that is reported in full."""

    method: str
    name: str
    values: Floats  # groups × centralities × genes
    degree_change: Floats
    picked_by: dict[str, Picker]


@dataclass(frozen=True)
class Scan:
    """What is kept of a sweep's centralities."""

    sizes: pd.DataFrame
    calls: Calls  # thresholds × genes
    reported: list[Subnetwork]


def scan_sweep(
    sweep: Sweep,
    parameters: Parameters,
    shuffles: Shuffles,
    laws: Mapping[str, MatchedLaw],
    work: Path,
    progress: bool,
) -> Scan:
    """Find the genes predicted at every threshold, and the subnetworks to report."""
    study, method, names, thresholds = sweep.study, sweep.method, parameters.centralities, sweep.thresholds
    groups, genes = len(study.groups), len(study.genes)
    with TemporaryDirectory(prefix="centralities-", dir=work) as folder:
        store = CentralityStore(Path(folder), groups, len(names), genes)
        pooled = np.empty((groups, len(names), genes))
        by_group = run_tasks(
            sweep_centralities,
            ((study.network.pairs, entry, genes, thresholds, names) for entry in sweep.entry),
        )
        for group, values in enumerate(track(by_group, groups, f"{method}: centralities", show=progress)):
            store.write(group, values)
            pooled[group] = values.mean(axis=0)

        step = thresholds_per_task(study, len(names), thresholds, active_workers())
        firsts = range(0, thresholds, step)
        blocks = (store.read(first, min(first + step, thresholds)) for first in firsts)
        by_block = run_tasks(gene_calls, ((block, shuffles, parameters.level) for block in blocks))
        parts = track(by_block, len(firsts), f"{method}: trends", show=progress)
        calls = Calls(*map(np.concatenate, zip(*parts, strict=True)))

        sizes = sweep.sizes()
        pickers = {
            name: Picker(calls.predicted, sizes["nodes"].to_numpy(), law.truth)
            for name, law in laws.items()
            if method != "induced" and name not in parameters.negative_controls
        }
        picks = {name: picker.pick() for name, picker in pickers.items()}
        reported = [Subnetwork(method, POOLED, pooled, _degree_change(sweep, range(1, thresholds + 1)), {})]
        for pick in sorted(set(filter(None, picks.values()))):
            picked_by = {name: picker for name, picker in pickers.items() if picks[name] == pick}
            values, change = store.read(pick - 1, pick)[:, 0], _degree_change(sweep, range(pick, pick + 1))
            reported.append(Subnetwork(method, f"threshold-{pick}", values, change, picked_by))
    return Scan(sizes, calls, reported)


def _degree_change(sweep: Sweep, thresholds: range) -> Floats:
    """The edges each gene gains from the youngest group to the oldest, by a straight line through its mean degree
    over these thresholds. It comes from the sweep itself, so that it is there whichever centralities are chosen."""
    ages, network = sweep.study.trend_ages, sweep.study.network
    centred = centred_by_donor(ages, sweep.study.donors)
    presence = np.clip((thresholds.stop - np.arange(sweep.thresholds + 1)) / len(thresholds), 0, 1)
    presence[0] = 0
    by_edge = sum(weight * presence[entry] for weight, entry in zip(centred, sweep.entry, strict=True))
    by_gene = np.bincount(network.pairs.ravel(), np.repeat(by_edge, 2), len(network.genes))
    return np.asarray(np.round(by_gene * np.ptp(ages) / (centred @ centred), 6) + 0.0)  # adding 0 turns −0 into 0
