"""Scanning one method's sweep: centralities by age, then calls by threshold."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netage.analysis.resources import thresholds_per_task
from netage.analysis.store import Arrays, CentralityStore, Pieces
from netage.arrays import Bools, Floats
from netage.centrality import sweep_centralities
from netage.expression import centred_by_donor
from netage.parallel import active_workers, run_tasks
from netage.progress import track
from netage.propagation import Sweep
from netage.propagation.methods import INDUCED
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
    pieces: Pieces,
    progress: bool,
) -> Scan:
    """Find the genes predicted at every threshold, and the subnetworks to report."""
    method, sizes, large = sweep.method, sweep.sizes(), Pieces(pieces.folder / sweep.method)

    def picks(called: Bools) -> dict[int, dict[str, Picker]]:
        by_threshold: dict[int, dict[str, Picker]] = {}
        for name, law in laws.items():
            picker = Picker(called, sizes["nodes"].to_numpy(), law.truth)
            if method != INDUCED and name not in parameters.negative_controls and (pick := picker.pick()):
                by_threshold.setdefault(pick, {})[name] = picker
        return dict(sorted(by_threshold.items()))

    def scan() -> Arrays:
        names, study = parameters.centralities, sweep.study
        store = CentralityStore(large.folder, len(study.groups), len(sweep), len(names), len(study.genes))
        pooled = _centralities(sweep, names, store, progress)
        calls = _calls(sweep, parameters, shuffles, store, large, progress)
        picked = {str(pick): store.read(pick - 1, pick)[:, 0] for pick in picks(calls.predicted)}
        return {POOLED: pooled, **calls._asdict(), **picked}

    found = pieces.get(f"{method}.scan", scan)
    shutil.rmtree(large.folder, ignore_errors=True)
    reported = [pooled_subnetwork(sweep, found[POOLED])] + [
        Subnetwork(method, f"threshold-{pick}", found[str(pick)], _degree_change(sweep, range(pick, pick + 1)), pickers)
        for pick, pickers in picks(found["predicted"]).items()
    ]
    return Scan(sizes, Calls(found["predicted"], found["specific"]), reported)


def pooled_subnetwork(sweep: Sweep, values: Floats) -> Subnetwork:
    """That of these centralities, which are means over the sweep's thresholds."""
    return Subnetwork(sweep.method, POOLED, values, _degree_change(sweep, range(1, len(sweep) + 1)), {})


def centralities_by_group(sweep: Sweep, names: tuple[str, ...], groups: list[int]) -> Iterator[Floats]:
    """Thresholds × centralities × genes, for each of these groups."""
    tasks = ((sweep.entry[group], len(sweep.study.genes), len(sweep), names) for group in groups)
    return run_tasks(sweep_centralities, tasks, (sweep.study.network.pairs,))


def _centralities(sweep: Sweep, names: tuple[str, ...], store: CentralityStore, progress: bool) -> Floats:
    """Fill the store, and give the means over thresholds."""
    pooled = [store.mean(group) for group in range(len(sweep.entry))]
    missing = [group for group, mean in enumerate(pooled) if mean is None]
    made = track(
        centralities_by_group(sweep, names, missing), len(missing), f"{sweep.method}: centralities", show=progress
    )
    for values, group in zip(made, missing, strict=True):
        pooled[group] = store.write(group, values)
    return np.array(pooled)


def _calls(
    sweep: Sweep, parameters: Parameters, shuffles: Shuffles, store: CentralityStore, pieces: Pieces, progress: bool
) -> Calls:
    """A piece is named by its first threshold, so that blocks may be of another size when the run goes on."""
    parts, done = [], 0
    while part := pieces.find(f"calls-{done}"):
        parts.append(Calls(**part))
        done += len(part["predicted"])
    step = thresholds_per_task(sweep.study, len(parameters.centralities), len(sweep), active_workers())
    firsts = range(done, len(sweep), step)
    tasks = ((store.read(first, min(first + step, len(sweep))), shuffles, parameters.level) for first in firsts)
    made = track(run_tasks(gene_calls, tasks), len(firsts), f"{sweep.method}: trends", show=progress)
    for calls, first in zip(made, firsts, strict=True):
        parts.append(Calls(**pieces.keep(f"calls-{first}", calls._asdict())))
    return Calls(*map(np.concatenate, zip(*parts, strict=True)))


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
