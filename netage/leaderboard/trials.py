"""The trials that every contestant is put through. Each gives draws: a measure, and one value of it."""

import tracemalloc
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from netage.analysis.checks import study_shuffles
from netage.analysis.scan import scan_sweep
from netage.analysis.store import Pieces
from netage.arrays import Bools, Ints
from netage.controls.stability import split_donors
from netage.leaderboard.contestants import Answer, answer, answer_of
from netage.propagation.methods import INDUCED, Method
from netage.result.parameters import Parameters
from netage.seeds import generator
from netage.simulation import REGIMES, simulate
from netage.study import Study
from netage.study.groups import sample_units
from netage.validation import MatchedLaw, Picker
from netage.validation.held_out import held_out

Contestant = Method | str
_PERMUTATIONS = 100_000  # enough to call a single gene among a simulation's 400
_CONFIRMED = 0.05
_PLANTED = {"own": 20, "neighbours": 10}  # ten genes have about fifty neighbours


class Draw(NamedTuple):
    """An overlap also has its ground-truth set, and the value that chance would give."""

    measure: str
    value: float
    truth: str = ""
    expected: float = np.nan


def simulated(contestant: Contestant, parameters: Parameters, number: int) -> Iterator[Draw]:
    """One simulation of each regime, and one in which nothing changes."""
    parameters = replace(parameters, permutations=min(parameters.permutations, _PERMUTATIONS))
    seed = int(generator(parameters.seed, "simulation", number).integers(2**62))
    for regime in REGIMES:
        simulation = simulate(planted=_PLANTED[regime], regime=regime, seed=seed)
        study = simulation.study()
        planted, changing = study.members(simulation.planted), study.members(simulation.changing)
        order = answer(contestant, study, parameters).order
        # Neighbours whose own expression changes are neither right nor wrong.
        yield Draw(f"recovery_{regime}", average_precision(order[planted[order] | ~changing[order]], planted))
    if (called := answer(contestant, simulate(effect=0, seed=seed).study(), parameters).called) is not None:
        yield Draw("null_calls", called)


def average_precision(order: Ints, wanted: Bools) -> float:
    """The mean over the wanted genes of the precision at their rank; 0 for one that is not ranked.

    >>> average_precision(np.array([0, 1, 2, 3]), np.array([True, False, False, True, True]))  # (1/1 + 2/4 + 0) / 3
    0.5
    """
    ranks = np.flatnonzero(wanted[order]) + 1
    return float(np.sum(np.arange(1, len(ranks) + 1) / ranks) / wanted.sum())


def shuffled(contestant: Contestant, study: Study, parameters: Parameters, number: int) -> Iterator[Draw]:
    """The whole analysis, propagation included, with the ages dealt out again. Followed donors keep their own."""
    samples, unit = study.samples, sample_units(study.samples)
    first = np.unique(unit, return_index=True)[1]
    block = np.zeros(len(first)) if study.donors is None else study.donors
    dealt = np.empty(len(first))
    chance = generator(parameters.seed, "samples", number).random(len(first))
    dealt[np.argsort(block, kind="stable")] = samples["age"].to_numpy()[first][np.lexsort((chance, block))]
    found = answer(contestant, study.with_samples(samples.index, ages=dealt[unit]), parameters)
    if found.called is not None:
        yield Draw("false_calls", found.called)
    if isinstance(contestant, Method):
        yield Draw("seconds", found.seconds)


def halved(contestant: Contestant, study: Study, parameters: Parameters, top: int, number: int) -> Iterator[Draw]:
    """Two halves of the donors, each judged by the other."""
    halves = split_donors(study, parameters.seed, number)
    first, second = (answer(contestant, study.with_samples(half), parameters) for half in halves)
    signs, confirmed = np.hstack([_checked_in(first, second, top), _checked_in(second, first, top)])
    of_calls = np.hstack([_checked_in(first, second, first.called), _checked_in(second, first, second.called)])[1]
    for measure, genes in {"replication": confirmed, "same_sign": signs, "replication_of_calls": of_calls}.items():
        if len(genes):
            yield Draw(measure, float(genes.mean()))


def _checked_in(found: Answer, other: Answer, count: int | None) -> Bools:
    """For each leading gene: whether its strongest series has the same sign in the other half, and a small p too."""
    if found.trends is None or other.trends is None:
        return np.empty((2, 0), bool)
    genes = found.order[:count]
    series = np.nan_to_num(np.abs(found.trends[0][:, genes])).round(10).argmax(axis=0)
    r, p, _ = other.trends[:, series, genes]
    same_sign = found.trends[0, series, genes] * r > 0
    return np.array([same_sign, same_sign & (p < _CONFIRMED)])


def whole(
    contestant: Contestant, study: Study, parameters: Parameters, top: int, laws: Mapping[str, MatchedLaw]
) -> Iterator[Draw]:
    """The study as it is: the number of calls, the overlaps with known genes, and the method's memory."""
    if isinstance(contestant, Method):
        tracemalloc.start()
        try:
            sweep = contestant.sweep(study, parameters.thresholds, parameters.restart.get(contestant.name))
            yield Draw("megabytes", tracemalloc.get_traced_memory()[1] / 1e6)
        finally:
            tracemalloc.stop()
        with TemporaryDirectory(prefix="netage-") as folder:
            shuffles = study_shuffles(study, parameters.permutations, parameters.seed)
            scan = scan_sweep(sweep, parameters, shuffles, {}, Pieces(Path(folder)), progress=False)
        for truth, law in laws.items() if contestant.name != INDUCED else ():
            fair = held_out(
                [Picker(scan.calls.predicted, scan.sizes["nodes"].to_numpy(), law.truth)], law, parameters.seed
            )
            yield Draw("held_out_overlap", fair.observed, truth, fair.expected)
        found = answer_of(scan.reported[0], study, parameters)
    else:
        found = answer(contestant, study, parameters)
    if found.called is not None:
        yield Draw("calls", found.called)
    leading = np.isin(np.arange(len(study.genes)), found.order[:top])
    for truth, law in laws.items():
        yield Draw("overlap", int((leading & law.truth).sum()), truth, law.mean(leading))
