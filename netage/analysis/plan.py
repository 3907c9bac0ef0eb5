"""An analysis that has been checked and has its key, and the stages that carry it out."""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from netage.analysis.checks import check_inputs_survive, checked_sets, design_notes, study_shuffles
from netage.analysis.record import run_record
from netage.analysis.reporting import expression_trends, report_subnetworks, sweep_table
from netage.analysis.resources import Budget, check_disk, plan_budget
from netage.analysis.scan import scan_sweep
from netage.analysis.store import Pieces
from netage.centrality import chosen_centralities
from netage.centrality.orbits import check_countable
from netage.cluster import Scheduler
from netage.errors import InputError, examples, fraction
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import active_workers, workers
from netage.propagation import METHODS, Sweep, threshold_count
from netage.propagation.methods import MethodsLike, checked_restart, find_methods
from netage.result import Result, storage
from netage.result.folder import Destination
from netage.result.parameters import Parameters
from netage.result.supplement import read_supplements
from netage.result.tables import join
from netage.study import Study, checked_study
from netage.trends import LEVEL
from netage.validation import MatchedLaw
from netage.validation.scoring import judge

logger = logging.getLogger("netage")
GeneSets = Mapping[str, Iterable[Any]]


class Plan:
    """The arguments are those of `netage.analyze`.

    A user's method is run at once. What it gives goes into the key, so a change to its code never meets old work.
    """

    def __init__(
        self,
        study: Study,
        *,
        methods: MethodsLike | None = None,
        truth: GeneSets | None = None,
        negative_control: GeneSets | None = None,
        thresholds: int = 100,
        centralities: str | Iterable[str] | None = None,
        permutations: int = 1_000_000,
        level: float = LEVEL,
        restart: Mapping[str, float] | None = None,
        seed: int = 0,
    ) -> None:
        self.study, self.shuffles = study, study_shuffles(checked_study(study), permutations, seed)
        self.methods = find_methods(list(METHODS) if methods is None else methods)
        known = checked_sets("truth", truth, study, self.methods)
        controls = checked_sets("negative_control", negative_control, study, self.methods)
        if both := sorted(known.keys() & controls.keys()):
            raise InputError(f"{examples(both)} names both a ground-truth set and a negative control. Rename one.")
        self.truth = known | controls
        self.parameters = parameters = Parameters(
            methods=tuple(self.methods),
            thresholds=max(threshold_count(method, thresholds) for method in self.methods),
            centralities=chosen_centralities(centralities),
            permutations=int(permutations),
            level=fraction("level", level),
            seed=self.shuffles.seed,
            restart=checked_restart(list(self.methods), restart or {}),
            negative_controls=tuple(sorted(controls)),
        )
        if "graphlet_degree" in parameters.centralities:
            check_countable(study.network.degree)
        self._own = {name: each.sweep(study, thresholds) for name, each in self.methods.items() if not each.is_built_in}
        checksums = {name: hashlib.sha256(sweep.entry.data).hexdigest() for name, sweep in self._own.items()}
        notes = design_notes(study, self.shuffles, parameters.level)
        self.record = run_record(study, self.truth, parameters, checksums, notes)

    def budget(self, jobs: int | None) -> Budget:
        """What it will cost here."""
        return plan_budget(self.study, self.parameters, len(self.truth), jobs)

    def destination(self, out: FilePath, *, overwrite: bool = False) -> Destination:
        """The folder, as one for this result."""
        return Destination(out, self.record["key"], storage.FILES, overwrite=overwrite)

    def run(
        self, into: Destination | None, *, jobs: int | None, scheduler: Scheduler | None = None, progress: bool = False
    ) -> Result:
        """Do what is left to do, and save the result if there is a place for it."""
        if into is None:
            with TemporaryDirectory(prefix="netage-") as temporary:
                return self._run(Path(temporary), jobs, scheduler, progress)
        check_inputs_survive(self.record, into.folder)
        with into.claim() as work:
            if any(work.iterdir()):
                logger.info("Going on from the pieces that an earlier run finished.")
            result = self._run(work, jobs, scheduler, progress)
            into.publish(partial(storage.write, result), work)
        return replace(result, supplements=read_supplements(into.folder, self.record["key"]))  # they outlive it

    def _sweep(self, name: str, pieces: Pieces) -> Sweep:
        if name in self._own:
            return self._own[name]
        study, thresholds, restart = self.study, self.parameters.thresholds, self.parameters.restart.get(name)
        made = pieces.get(
            f"{name}.sweep", lambda: {"entry": self.methods[name].sweep(study, thresholds, restart).entry}
        )
        return Sweep(study, name, threshold_count(name, thresholds), made["entry"])

    def _run(self, work: Path, jobs: int | None, scheduler: Scheduler | None, progress: bool) -> Result:
        study, parameters, shuffles, pieces = self.study, self.parameters, self.shuffles, Pieces(work)
        budget = self.budget(jobs if scheduler is None else 1)
        check_disk(budget, work)
        laws = {name: MatchedLaw(study, study.members(genes)) for name, genes in self.truth.items()}
        sweeps, scans = {}, {}
        with announce_compilation(), workers(budget.workers, scheduler):
            logger.info("%s", budget if scheduler is None else f"The cluster has {active_workers()} threads.")
            for note in self.record["notes"]:
                logger.info("%s", note)
            for method in parameters.methods:
                sweeps[method] = self._sweep(method, pieces)
                scans[method] = scan_sweep(sweeps[method], parameters, shuffles, laws, pieces, progress)
            subnetworks = [subnetwork for scan in scans.values() for subnetwork in scan.reported]
            reports = report_subnetworks(subnetworks, study, parameters, shuffles, laws, pieces, progress)
            expression = expression_trends(study, shuffles, parameters.level)
        overlaps = judge(pd.DataFrame([row for report in reports for row in report.overlaps]))
        return Result(
            predictions=join("predictions", (each.predictions.merge(expression, "left", "gene") for each in reports)),
            trends=join("trends", (report.trends for report in reports)),
            expression_trends=join("expression_trends", [expression[study.measured.to_numpy()]]),
            sweep=join("sweep", (sweep_table(method, scan, study) for method, scan in scans.items())),
            overlaps=join("overlaps", [overlaps]),
            study=study,
            truth=self.truth,
            sweeps=sweeps,
            called={method: scan.calls.predicted for method, scan in scans.items()},
            specific={method: scan.calls.specific for method, scan in scans.items()},
            reported={(subnetwork.method, subnetwork.name): subnetwork.values for subnetwork in subnetworks},
            run=self.record,
        )
