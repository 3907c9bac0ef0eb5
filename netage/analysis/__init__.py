"""The whole path from a study to a result."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from netage.analysis.plan import checked_sets, design_notes, study_shuffles
from netage.analysis.record import run_record
from netage.analysis.reporting import expression_trends, report_subnetwork, sweep_table
from netage.analysis.resources import plan_budget
from netage.analysis.scan import scan_sweep
from netage.centrality import chosen_centralities
from netage.centrality.orbits import check_countable
from netage.errors import InputError, chosen, examples, fraction
from netage.io import Annotations, GeneSet, read_annotations
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import run_tasks, workers
from netage.progress import track
from netage.propagation import METHODS, checked_restart, propagate, threshold_count
from netage.result import Result, load_result, storage
from netage.result.folder import Destination
from netage.result.parameters import Parameters
from netage.result.supplement import read_supplements
from netage.result.tables import join
from netage.study import Study
from netage.supplements.enrichment import enrich
from netage.trends import LEVEL
from netage.trends.shuffles import Shuffles
from netage.validation import MatchedLaw
from netage.validation.scoring import judge
from netage.validation.terms import term_test

logger = logging.getLogger("netage")


def analyze(
    study: Study,
    *,
    methods: str | Iterable[str] | None = None,
    truth: Mapping[str, Iterable[Any]] | None = None,
    negative_control: Mapping[str, Iterable[Any]] | None = None,
    go: Annotations | FilePath | None = None,
    thresholds: int = 100,
    centralities: str | Iterable[str] | None = None,
    permutations: int = 1_000_000,
    level: float = LEVEL,
    restart: Mapping[str, float] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Result:
    """Find the genes whose network position changes with age, and compare them with known aging genes.

    Args:
        study: The network and expression.
        methods: Propagation methods, as for `netage.propagate`; by default all five.
        truth: Sets of known aging genes, by name.
        negative_control: Further sets, which are scored but never pick a threshold.
        go: GO annotations, as a file or from `netage.read_annotations`. They give `Result.enrichment`.
        thresholds: How many nested subnetworks each method makes at each age.
        centralities: The centralities to compute and test; by default all six.
        permutations: The number of shuffles of the ages behind each p-value.
        level: A gene is predicted if any of its centralities has a q below this.
        restart: A restart probability for any method that is not to use its own default.
        seed: The same seed gives the same tables, on any number of workers.
        jobs: The most workers to use; by default one for each core. Fewer are used if memory is short.
        progress: Show progress bars on standard error.
        out: A folder to save the result in, checked before the work starts. It also takes the temporary
            files, which otherwise go to the system's place for them. If it holds this result, that is returned.
        overwrite: Replace a result in `out`.

    >>> import netage
    >>> simulation = netage.simulate()
    >>> result = analyze(simulation.study(), methods="netwalk-star", thresholds=5, permutations=10_000)
    >>> result.genes("netwalk-star")[0] in simulation.planted
    True
    """
    if not isinstance(study, Study):
        raise InputError("analyze takes a netage.Study of a network and expression.")
    shuffles = study_shuffles(study, permutations, seed)
    names = tuple(METHODS) if methods is None else chosen("method", methods, METHODS)
    known, controls = checked_sets("truth", truth, study), checked_sets("negative_control", negative_control, study)
    if both := sorted(known.keys() & controls.keys()):
        raise InputError(f"{examples(both)} names both a ground-truth set and a negative control. Rename one.")
    sets = known | controls
    parameters = Parameters(
        methods=names,
        thresholds=max(threshold_count(method, thresholds) for method in names),
        centralities=chosen_centralities(centralities),
        permutations=int(permutations),
        level=fraction("level", level),
        seed=shuffles.seed,
        restart=checked_restart(names, restart or {}),
        negative_controls=tuple(sorted(controls)),
    )
    if "graphlet_degree" in parameters.centralities:
        check_countable(study.network.degree)
    annotations = None if go is None else read_annotations(go)
    if annotations:
        term_test(annotations, study)  # annotations of other genes are refused before the work
    record = run_record(study, sets, parameters, design_notes(study, shuffles, parameters.level))
    run = partial(_run, study, sets, parameters, shuffles, record, jobs, progress)

    result = _run_or_load(run, record["key"], out, overwrite)
    if annotations is None:
        return result
    enrichment = enrich(result, annotations, jobs=jobs, progress=progress, out=out, overwrite=overwrite)
    return replace(result, supplements=result.supplements | {enrichment.name: enrichment})


def _run_or_load(run: Callable[[Path], Result], key: str, out: FilePath | None, overwrite: bool) -> Result:
    if out is None:
        with TemporaryDirectory(prefix="netage-") as temporary:
            return run(Path(temporary))
    destination = Destination(out, key, storage.FILES, overwrite=overwrite)
    if destination.is_finished():
        logger.info("%s already holds this result.", out)
        return load_result(out)
    with destination.claim() as work:
        result = run(work)
        destination.publish(partial(storage.write, result), work)
    return replace(result, supplements=read_supplements(destination.folder, key))  # they outlive an overwrite


def _run(
    study: Study,
    truth: dict[str, GeneSet],
    parameters: Parameters,
    shuffles: Shuffles,
    record: dict[str, Any],
    jobs: int | None,
    progress: bool,
    work: Path,
) -> Result:
    budget = plan_budget(study, parameters, len(truth), jobs, work)
    logger.info("%s", budget)
    for note in record["notes"]:
        logger.info("%s", note)
    laws = {name: MatchedLaw(study, study.members(genes)) for name, genes in truth.items()}
    sweeps, scans = {}, {}
    with announce_compilation(), workers(budget.workers):
        for method in parameters.methods:
            restart = parameters.restart.get(method)
            sweeps[method] = propagate(
                study, method, thresholds=parameters.thresholds, restart=restart, jobs=budget.workers
            )
            scans[method] = scan_sweep(sweeps[method], parameters, shuffles, laws, work, progress)
        subnetworks = [subnetwork for scan in scans.values() for subnetwork in scan.reported]
        tasks = [(subnetwork, study, parameters, shuffles, laws) for subnetwork in subnetworks]
        # With few subnetworks, the workers are better used on the shuffles within each.
        spread = run_tasks if len(tasks) >= 2 * budget.workers else starmap
        reports = list(track(spread(report_subnetwork, tasks), len(tasks), "reported subnetworks", show=progress))
        expression = expression_trends(study, shuffles, parameters.level)
    overlaps = judge(pd.DataFrame([row for report in reports for row in report.overlaps]))
    return Result(
        predictions=join("predictions", (report.predictions.merge(expression, "left", "gene") for report in reports)),
        trends=join("trends", (report.trends for report in reports)),
        expression_trends=join("expression_trends", [expression[study.measured.to_numpy()]]),
        sweep=join("sweep", (sweep_table(method, scan, study) for method, scan in scans.items())),
        overlaps=join("overlaps", [overlaps]),
        study=study,
        truth=truth,
        sweeps=sweeps,
        called={method: scan.calls.predicted for method, scan in scans.items()},
        specific={method: scan.calls.specific for method, scan in scans.items()},
        reported={(subnetwork.method, subnetwork.name): subnetwork.values for subnetwork in subnetworks},
        run=record,
    )
