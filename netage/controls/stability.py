"""How often each prediction comes back when the analysis is repeated on half of the donors."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from netage.analysis.checks import design_notes, study_shuffles
from netage.arrays import Floats, Ints
from netage.centrality import sweep_centralities
from netage.controls.nulls import MAX_DRAWS
from netage.errors import InputError, whole_number
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.propagation.methods import Method, MethodsLike, find_methods, installed
from netage.result import Result
from netage.result.supplement import Findings, Supplement, supplement
from netage.result.tables import POOLED
from netage.seeds import generator
from netage.study import Study
from netage.study.groups import sample_units
from netage.supplements.lists import Key, checked_result, chosen_methods, label
from netage.trends import Calls, gene_calls
from netage.trends.shuffles import MIN_GROUPS
from netage.validation.overlaps import shares
from netage.validation.scoring import count_apart

_POOLED_THRESHOLDS = 10


def stability_control(
    result: Result,
    *,
    methods: MethodsLike | None = None,
    halves: int = 20,
    threshold_step: int | None = None,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Supplement:
    """Repeat the analysis on half-samples, and give each predicted gene the share of them that call it.

    The tables are ``genes`` and ``halves``.

    Args:
        methods: By default one: ``netwalk-star``, or else the result's first that propagates. One of your own is
            given again as it was to `netage.analyze`, since a result holds no code.
        halves: The number of half-samples. It is even, since they come in pairs that share no donor.
        threshold_step: ``pooled`` is taken over every so many thresholds; by default over ten of them.

    The other arguments are as for `netage.enrich`.
    """
    wanted = chosen_methods(checked_result(result), None) if methods is None else methods
    if methods is None and (
        own := set(result.run["own_methods"]).intersection(chosen_methods(result, None)) - set(installed())
    ):
        raise InputError(f"A result holds no code, so give the method {min(own)} again with --method.")
    found = find_methods(wanted)
    names, thresholds = chosen_methods(checked_result(result), found), result.parameters.thresholds
    for name, method in found.items():
        if not (
            method.is_built_in
            or np.array_equal(method.sweep(result.study, thresholds).entry, result.sweeps[name].entry)
        ):
            raise InputError(f"The method {name} no longer gives this result's subnetworks. Repeat the run.")
    if (halves := whole_number("halves", halves, 2, MAX_DRAWS)) % 2:
        raise InputError(f"halves must be even, since half-samples come in pairs, not {halves}.")
    if threshold_step is None:
        threshold_step = max(1, thresholds // _POOLED_THRESHOLDS)
    step = whole_number("threshold_step", threshold_step, 1, max(1, thresholds // 2))
    splits = [split_donors(result.study, result.parameters.seed, pair) for pair in range(halves // 2)]
    parameters = {"methods": sorted(names), "halves": halves, "threshold_step": step}
    find = partial(_find, result, found.values(), [half for split in splits for half in split], step, jobs, progress)
    return supplement("stability", result.run, parameters, find, out, overwrite)


def split_donors(study: Study, seed: int, number: int) -> list["pd.Index[str]"]:
    """Two halves of the samples. Donors are paired by age and one of each pair goes each way, so both span the ages."""
    random = generator(seed, "halves", number)
    unit = pd.factorize(study.samples.get("donor", study.samples.index.to_series()))[0]
    age = study.samples["age"].groupby(unit).mean().round(6).to_numpy()
    side = np.empty(len(age), bool)
    coins = random.random((len(age) + 1) // 2) < 0.5
    side[np.lexsort((random.random(len(age)), age))] = np.column_stack([coins, ~coins]).ravel()[: len(age)]
    for half in (study.samples[side[unit]], study.samples[~side[unit]]):
        by_age = study.options["grouping"] == "age" and study.donors is None
        snapshots = half["age"].nunique() if by_age else sample_units(half).max(initial=0) + 1
        if snapshots < MIN_GROUPS or half["age"].nunique() < 2:
            raise InputError(
                f"Half of this study's {len(age)} donors or samples gives too few snapshots or ages for a trend. "
                "Of the controls, choose the others (--control shuffling --control rewiring); a benchmark needs more."
            )
    return [study.samples.index[side[unit]], study.samples.index[~side[unit]]]


def _find(
    result: Result,
    methods: Iterable[Method],
    halves: list["pd.Index[str]"],
    step: int,
    jobs: int | None,
    progress: bool,
) -> Findings:
    settings, reruns, notes = result.parameters, [], set()
    with announce_compilation(), workers(jobs):
        for samples in track(halves, len(halves), "half-samples", show=progress):
            study = result.study.with_samples(samples)
            shuffles = study_shuffles(study, settings.permutations, settings.seed)
            notes |= set(design_notes(study, shuffles, settings.level))
            values = {key: each for method in methods for key, each in _centralities(result, study, method, step)}
            reruns.append(gene_calls(np.stack(list(values.values()), axis=1), shuffles, settings.level))
    by_list = {key: Calls(*np.array(reruns)[:, :, index].swapaxes(0, 1)) for index, key in enumerate(values)}
    parts = {key: _tables(result, key, calls) for key, calls in by_list.items()}
    genes, by_half = (pd.concat(tables) for tables in zip(*parts.values(), strict=True))
    return {"genes": genes, "halves": by_half}, _summary(parts, len(halves), sorted(notes))


def _centralities(result: Result, study: Study, method: Method, step: int) -> Iterator[tuple[Key, Floats]]:
    """Groups × centralities × genes in this study, for each of the method's reported subnetworks."""
    settings = result.parameters
    sweep = method.sweep(study, settings.thresholds, settings.restart.get(method.name))
    over = {key: [result.network(*key).threshold] for key in result.reported if key[0] == method.name}
    over[method.name, POOLED] = list(range(step, len(sweep) + 1, step)) or [1]
    kept = np.unique(np.concatenate(list(over.values())))
    coarse = np.searchsorted(kept, np.arange(len(sweep) + 1)) + 1  # among the kept thresholds; past them is never
    coarse[0] = 0
    places = [np.searchsorted(kept, thresholds) for thresholds in over.values()]
    tasks = ((study, coarse[entry], len(kept), settings.centralities, places) for entry in sweep.entry)
    return zip(over, np.stack(list(run_tasks(_means, tasks)), axis=1), strict=True)


def _means(study: Study, entry: Ints, thresholds: int, names: tuple[str, ...], places: list[Ints]) -> Floats:
    values = sweep_centralities(study.network.pairs, entry, len(study.genes), thresholds, names)
    return np.array([values[rows].mean(axis=0) for rows in places])


def _tables(result: Result, key: Key, calls: Calls) -> tuple[pd.DataFrame, pd.DataFrame]:
    """From halves × genes to a row for each predicted gene, and a row for each half."""
    genes = result.rows("predictions", *key)[["method", "subnetwork", "gene", "measured", "specific"]]
    place, called = result.study.genes.get_indexer(pd.Index(genes["gene"])), calls.predicted
    half = np.arange(len(called))
    sizes, shared = called.sum(axis=1), (called & called[half ^ 1]).sum(axis=1)
    halves = {
        **{"method": key[0], "subnetwork": key[1], "half": half, "other_half": half ^ 1},
        **count_apart(calls, result.study.measured.to_numpy()),
        **{"in_full_list": called[:, place].sum(axis=1), "shared": shared, **shares(shared, sizes, sizes[half ^ 1])},
    }
    return genes.assign(stability=called[:, place].mean(axis=0)), pd.DataFrame(halves)


def _summary(parts: Mapping[Key, tuple[pd.DataFrame, pd.DataFrame]], count: int, notes: list[str]) -> Iterator[str]:
    yield f"Stability over {count:,} half-samples. A half has less power, so even a true gene is not always called:"
    for key, (genes, halves) in parts.items():
        stable = genes["stability"] >= 0.5
        yield (
            f"  {label(key)}: {stable.sum():,} of {len(genes):,} predictions are called in at least half of them "
            f"({(stable & genes['specific']).sum():,} specific, {(stable & genes['measured']).sum():,} measured), "
            f"and {(genes['stability'] == 0).sum():,} in none"
        )
        yield (
            f"    a half predicts a median of {halves['predicted'].median():,.0f} genes; two that share no donor "
            f"share {halves['of_union'].mean():.0%} of their calls, and at most {halves['of_union'].max():.0%}"
        )
    yield from (f"Note on the halves: {note}" for note in notes[:1])
