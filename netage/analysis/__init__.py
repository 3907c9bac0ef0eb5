"""The whole path from a study to a result."""

import logging
from collections.abc import Iterable, Mapping

from netage.analysis.plan import GeneSets, Plan
from netage.cluster import Scheduler
from netage.io import Annotations, read_annotations
from netage.io.files import FilePath
from netage.propagation.methods import MethodsLike
from netage.result import Result, load_result
from netage.study import Study
from netage.supplements.enrichment import enrich
from netage.trends import LEVEL
from netage.validation.terms import term_test

logger = logging.getLogger("netage")


def analyze(
    study: Study,
    *,
    methods: MethodsLike | None = None,
    truth: GeneSets | None = None,
    negative_control: GeneSets | None = None,
    go: Annotations | FilePath | None = None,
    thresholds: int = 100,
    centralities: str | Iterable[str] | None = None,
    permutations: int = 1_000_000,
    level: float = LEVEL,
    restart: Mapping[str, float] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Result:
    """Find the genes whose network position changes with age, and compare them with known aging genes.

    Args:
        study: The network and expression.
        methods: Propagation methods, as for `netage.propagate`; by default the paper's five. A dict names them.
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
        scheduler: The address of a Dask scheduler, or a client, whose workers then do the work.
        progress: Show progress bars on standard error.
        out: A folder to save the result in, checked before the work starts. It also takes the finished
            pieces, from which a run that was stopped goes on. If it holds this result, that is returned.
        overwrite: Replace a result in `out`.

    >>> import netage
    >>> simulation = netage.simulate()
    >>> result = analyze(simulation.study(), methods="netwalk-star", thresholds=5, permutations=10_000)
    >>> result.genes("netwalk-star")[0] in simulation.planted
    True
    """
    plan = Plan(
        study,
        methods=methods,
        truth=truth,
        negative_control=negative_control,
        thresholds=thresholds,
        centralities=centralities,
        permutations=permutations,
        level=level,
        restart=restart,
        seed=seed,
    )
    annotations = None if go is None else read_annotations(go)
    if annotations:
        term_test(annotations, study)  # annotations of other genes are refused before the work
    destination = None if out is None else plan.destination(out, overwrite=overwrite)
    if destination and destination.is_finished():
        logger.info("%s already holds this result.", out)
        result = load_result(destination.folder)
    else:
        result = plan.run(destination, jobs=jobs, scheduler=scheduler, progress=progress)
    if annotations is None:
        return result
    return result.including(enrich(result, annotations, jobs=jobs, progress=progress, out=out, overwrite=overwrite))
