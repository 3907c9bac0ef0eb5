"""Fitting the model to given columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netage.arrays import Bools
from netage.cohort.columns import Names, find_all
from netage.cohort.gompertz.likelihood import Likelihood, maximise, rescaled
from netage.cohort.gompertz.model import GompertzFit, term_names
from netage.cohort.gompertz.posterior import PRIORS, check_installed, posterior
from netage.cohort.people import People
from netage.cohort.survival import Outcome
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError, chosen, whole_number
from netage.parallel import workers
from netage.seeds import checked_seed

INFERENCES = ("mle", "nuts")
MAX_DRAWS = 100_000


def fit_gompertz(
    table: TableLike,
    *,
    time: str,
    event: str,
    alpha: Names = (),
    beta: Names = (),
    entry: str | None = None,
    event_value: Any = None,
    log: Names | bool = False,
    categorical: Names = (),
    inference: str = "mle",
    prior: str = "hierarchical",
    draws: int = 1000,
    seed: int = 0,
    jobs: int | None = None,
) -> GompertzFit:
    """Fit a Gompertz hazard to right-censored times. A fit that does not converge raises `ConvergenceError`.

    Args:
        table: A row for each person. Rows with a missing value are dropped and counted.
        time: The column with the time of the event or of censoring, in any unit.
        event: The column that says which it was: 1 or 0, yes or no, true or false.
        alpha: Columns that act on the baseline hazard. Text is taken as categories.
        beta: Columns that act on the rate of aging.
        entry: The column with the time at which each person came under observation, if that is not 0.
        event_value: For any other coding, the value or values that mean an event. All others are censored.
        log: Columns to take the logarithm of, or True for all that are positive and skewed.
        categorical: Columns of numbers that are codes for categories.
        inference: ``mle`` for maximum likelihood, or ``nuts`` for the paper's Bayesian model.
        prior: For NUTS, ``hierarchical`` or ``lasso``.
        draws: Of each of the four chains, after half as many for warming up.

    >>> from netage import cohort
    >>> table = cohort.simulate_gompertz().table
    >>> fit = fit_gompertz(table, time="time", event="dead", alpha=["age", "sex"], beta="phosphate")
    >>> list(fit.coefficients.index)
    ['log_alpha0', 'alpha:age', 'alpha:sex=male', 'beta0', 'beta:phosphate']
    """
    table = as_table(table)
    alpha, beta = find_all(table, alpha), find_all(table, beta)
    people = People(table, Outcome.of(table, time, event, entry, event_value), [*alpha, *beta], log, categorical)
    sampling = Sampling.checked(inference, prior, draws, seed)
    if sampling is None:
        return fit_rows(people, people.everyone, alpha, beta, None)
    with workers(jobs):
        return fit_rows(people, people.everyone, alpha, beta, sampling)


@dataclass(frozen=True)
class Sampling:
    prior: str
    draws: int
    seed: int

    @classmethod
    def checked(cls, inference: str, prior: str, draws: int, seed: int) -> "Sampling | None":
        """None for maximum likelihood."""
        (inference,), (prior,) = chosen("inference", [inference], INFERENCES), chosen("prior", [prior], PRIORS)
        if inference == "mle":
            if prior != PRIORS[0]:
                raise InputError('Maximum likelihood has no prior. Give inference="nuts" with it.')
            return None
        check_installed()
        return cls(prior, whole_number("draws", draws, 100, MAX_DRAWS), checked_seed(seed))


def fit_rows(
    people: People, rows: Bools, alpha: list[str], beta: list[str], sampling: Sampling | None, also: Iterable[str] = ()
) -> GompertzFit:
    """The fit to those of the rows that have all these columns, and the `also` ones."""
    used, missing = people.complete([*alpha, *beta, *also], rows)
    design, follow_up = people.columns.design(dict.fromkeys(alpha + beta), used), people.follow_up.of(used)
    for names in (alpha, beta):
        design.check_independent(names)
    covariates = [tuple(design.covariates[name] for name in names) for names in (alpha, beta)]
    (scaled, unit), terms = rescaled(follow_up), term_names(*covariates)
    likelihood = Likelihood(design.matrix(alpha), design.matrix(beta), *scaled)
    maximum = maximise(likelihood, terms)

    # Back to the table's unit of time, in which each event's density is `unit` times lower.
    stretch = np.where(np.arange(len(terms)) < len(likelihood.alpha), 1, 1 / unit)
    shift, loss = np.log(unit) * (np.arange(len(terms)) == 0), float(follow_up.event.sum() * np.log(unit))
    if sampling is None:
        point, covariance, waic, drawn = (
            maximum.point,
            np.linalg.inv(maximum.information),
            maximum.waic(likelihood),
            None,
        )
    else:
        drawn, waic = posterior(likelihood, maximum, terms, sampling.prior, sampling.draws, sampling.seed)
        pooled = drawn.draws.reshape(-1, len(terms))
        point, covariance = likelihood.at(pooled.mean(axis=0)), np.cov(pooled.T)
        drawn = replace(drawn, draws=drawn.draws * stretch - shift, loo=drawn.loo + 2 * loss)
    return GompertzFit(
        people.outcome,
        alpha=covariates[0],
        beta=covariates[1],
        estimates=point.coefficients * stretch - shift,
        covariance=covariance * np.outer(stretch, stretch),
        log_likelihood=point.value - loss,
        waic=waic + 2 * loss,
        rows=design.rows,
        events=int(follow_up.event.sum()),
        dropped=int(rows.sum()) - design.rows,
        missing=missing,
        mean_entry=float(follow_up.entry.mean()),
        mean_event_time=float(follow_up.time @ follow_up.event / follow_up.event.sum()),
        longest_time=float(follow_up.time.max()),
        posterior=drawn,
    )
