"""What a method or a yardstick makes of one study: a ranking of the genes, its calls, and their trends."""

import time
from typing import NamedTuple

import numpy as np

from netage.analysis.checks import study_shuffles
from netage.analysis.reporting import examine, tabulate
from netage.analysis.scan import Subnetwork, centralities_by_group, pooled_subnetwork
from netage.arrays import Floats, Ints
from netage.propagation.methods import Method
from netage.result.parameters import Parameters
from netage.study import Study
from netage.supplements.differences import EXPRESSION, ranking
from netage.trends import trend_statistics

DEGREE = "degree"
YARDSTICKS = (EXPRESSION, DEGREE)


class Answer(NamedTuple):
    """A yardstick that makes no calls has None for their number, and for `trends`."""

    order: Ints  # of the genes that it ranks, best first
    called: int | None  # the first so many
    trends: Floats | None  # r, p and q, each series × genes; NaN where constant
    seconds: float = np.nan  # of the method's own function


def answer(contestant: Method | str, study: Study, parameters: Parameters) -> Answer:
    """A method answers with its pooled subnetwork, as a run would report it."""
    if not isinstance(contestant, Method):
        return _by_expression(study, parameters) if contestant == EXPRESSION else _by_degree(study)
    start = time.perf_counter()
    sweep = contestant.sweep(study, parameters.thresholds, parameters.restart.get(contestant.name))
    seconds = time.perf_counter() - start
    by_group = centralities_by_group(sweep, parameters.centralities, list(range(len(study.ages))))
    pooled = pooled_subnetwork(sweep, np.array([values.mean(axis=0) for values in by_group]))
    return answer_of(pooled, study, parameters)._replace(seconds=seconds)


def answer_of(subnetwork: Subnetwork, study: Study, parameters: Parameters) -> Answer:
    """That of centralities that are at hand."""
    shuffles = study_shuffles(study, parameters.permutations, parameters.seed)
    examined = examine(parameters, shuffles, {}, study.measured.to_numpy(), subnetwork)
    report = tabulate(subnetwork, examined, study, parameters)
    order = ranking(study.genes, report.predictions, report.trends)
    return Answer(order, len(report.predictions), examined["statistics"])


def _by_expression(study: Study, parameters: Parameters) -> Answer:
    means = np.nan_to_num(study.means.to_numpy().T)[:, None]
    trends = trend_statistics(means, study_shuffles(study, parameters.permutations, parameters.seed), parameters.level)
    r, called = trends[0, 0], trends[2, 0] < parameters.level
    order = np.lexsort((-np.abs(r), ~called))
    return Answer(order[~np.isnan(r[order])], int(called.sum()), trends)


def _by_degree(study: Study) -> Answer:
    return Answer(np.argsort(-study.network.degree, kind="stable"), None, None)
