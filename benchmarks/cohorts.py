"""The rows for the cohort models, on simulated people."""

from functools import partial

import numpy as np
from scipy import optimize

from benchmarks.comparisons import Row
from benchmarks.measure import Cost, seconds
from netage import cohort

OUTCOME = {"time": "time", "event": "dead"}


def scipy_fit(table, alpha, beta, gradient):
    """BFGS on the same likelihood in NumPy, from the same start, with the arrays made ready beforehand."""
    a, b = (np.column_stack([np.ones(len(table)), table[names]]) for names in (alpha, beta))
    time, dead, split = table["time"].to_numpy(), table["dead"].to_numpy(float), len(alpha) + 1

    def loss(coefficients):
        log_alpha, rate = a @ coefficients[:split], b @ coefficients[split:]
        hazard, rise = np.exp(log_alpha), np.expm1(rate * time)
        exposed = hazard * rise / rate
        value = exposed.sum() - dead @ (log_alpha + rate * time)
        if not gradient:
            return value
        by_rate = (hazard * (rise + 1) * time - exposed) / rate - dead * time
        return value, np.concatenate([(exposed - dead) @ a, by_rate @ b])

    start = np.zeros(split + len(beta) + 1)
    start[[0, split]] = np.log(dead.sum() / time.sum()), 1e-3
    return partial(optimize.minimize, loss, start, jac=gradient or None)


def gompertz_fit(_workload):
    for people, on_alpha, on_beta in ((9_000, 4, 2), (100_000, 20, 10)):
        table = cohort.simulate_gompertz("set1", people=people).table
        alpha, beta = list(table.columns[:on_alpha]), list(table.columns[9 : 9 + on_beta])
        own = partial(cohort.fit_gompertz, table, **OUTCOME, alpha=alpha, beta=beta)
        best, work = own().log_likelihood, f"Gompertz fit of {people:,} people, {on_alpha + on_beta} effects"
        for name, gradient in (("SciPy's BFGS", False), ("the same, given the gradient", True)):
            peer = scipy_fit(table, alpha, beta, gradient)
            with np.errstate(all="ignore"):
                if abs(peer().fun + best) > 0.01:
                    name += ", which stops short"
                yield Row(work, name, Cost(seconds(peer, repeats=3)), Cost(seconds(own, repeats=9)))


def gompertz_search(_workload):
    """The peer is netage's own sampler, compiled, and without WAIC: on the first and last model of the climb."""
    from netage.cohort.gompertz.likelihood import Likelihood, maximise
    from netage.cohort.gompertz.sampling import sample
    from netage.parallel import workers

    table = cohort.simulate_gompertz("set1").table
    own = partial(cohort.select_markers, table, **OUTCOME)
    chosen, times = own(), []
    for names in ((chosen.alpha[:1], []), (chosen.alpha, chosen.beta)):
        terms = (np.vstack([np.ones(len(table)), table[each].to_numpy().T]) for each in names)
        likelihood = Likelihood(*terms, np.zeros(len(table)), *table[["time", "dead"]].to_numpy().T)
        maximum = maximise(likelihood, ["", "", *names[0], *names[1]])
        with workers(None):
            times.append(
                seconds(
                    partial(sample, likelihood, maximum, "hierarchical", draws=1000, seed=0, acceptance=0.8), repeats=2
                )
            )
    screened, climbed = 2 * len(chosen.screen), 2 * len(chosen.considered) * (len(chosen.steps) + 1)
    peer = screened * times[0] + climbed * np.mean(times)
    work = f"screen and hill climbing, set 1: {screened + climbed} candidates"
    yield Row(work, "NUTS on each", Cost(peer), Cost(seconds(own, repeats=3)))


COHORTS = {"gompertz-fit": gompertz_fit, "gompertz-search": gompertz_search}
