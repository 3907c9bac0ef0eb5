"""A posterior that has passed its checks, and how well it predicts: WAIC and leave-one-out."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from netage.arrays import Floats
from netage.cohort.errors import ConvergenceError
from netage.cohort.gompertz.hazard import cumulative_hazard
from netage.cohort.gompertz.likelihood import Likelihood, Maximum
from netage.cohort.stored import Array
from netage.extras import require
from netage.parallel import run_tasks

PRIORS = ("hierarchical", "lasso")
_MOST_R_HAT = 1.04  # the paper's
_LEAST_DRAWS = 100  # effective ones
_ACCEPTANCE = 0.8, 0.98
_DOUBTFUL_K = 0.7  # Vehtari, Gelman and Gabry (2017)
_CELLS = 10**6  # people × draws at a time


@dataclass(frozen=True, eq=False)
class Posterior:
    """What NUTS found.

    Attributes:
        draws: Chains × draws × coefficients.
        r_hat: For each coefficient, rank-normalised and split. So is `effective_draws`.
        loo: On the scale of WAIC: −2 × the log density of each person under the fit without them.
        doubtful: The people too influential for `loo` to be reliable, with a Pareto k above 0.7.
    """

    prior: str
    draws: Array
    r_hat: Array
    effective_draws: Array
    divergences: int
    loo: float
    doubtful: int


def check_installed() -> None:
    """Before any work that would end in sampling."""
    require("Sampling", "numpyro", "arviz_stats")


def posterior(
    likelihood: Likelihood, maximum: Maximum, terms: list[str], prior: str, draws: int, seed: int
) -> tuple[Posterior, float]:
    """The posterior and its WAIC. Chains that disagree or diverge run once more, longer and in smaller steps."""
    from arviz_stats.base import array_stats

    from netage.cohort.gompertz.sampling import sample

    for attempt, acceptance in enumerate(_ACCEPTANCE, 1):
        chains, divergences = sample(
            likelihood, maximum, prior, draws=attempt * draws, seed=seed, acceptance=acceptance
        )
        r_hat, effective = (check(chains, chain_axis=0, draw_axis=1) for check in (array_stats.rhat, array_stats.ess))
        if not divergences and r_hat.max() < _MOST_R_HAT and effective.min() > _LEAST_DRAWS:
            break
        found = (
            f"R-hat is {r_hat.max():.3f} for {terms[r_hat.argmax()]}, with {effective.min():.0f} effective draws "
            f"and {divergences:,} divergences"
        )
        logging.getLogger("netage").info("Sampling has not converged: %s.", found)
    else:
        raise ConvergenceError(f"Sampling did not converge: {found}. Use more draws, or fewer columns.")
    pooled, step = chains.reshape(-1, len(terms)), _CELLS // chains[..., 0].size + 1
    blocks = (
        (Likelihood(*(part[..., first : first + step] for part in likelihood)),)
        for first in range(0, len(likelihood.time), step)
    )
    waic, loo, doubtful = np.sum(list(run_tasks(_criteria, blocks, (pooled,))), axis=0)
    return Posterior(prior, chains, r_hat, effective, divergences, float(loo), int(doubtful)), float(waic)


def pointwise(draws: Floats, likelihood: Likelihood) -> Floats:
    """People × draws of the log-likelihood."""
    log_alpha, beta = likelihood.predictors(draws)
    exposed = cumulative_hazard(log_alpha, beta, likelihood.entry, likelihood.time)
    return np.ascontiguousarray((likelihood.event * (log_alpha + beta * likelihood.time) - exposed).T)


def _criteria(draws: Floats, likelihood: Likelihood) -> tuple[float, float, int]:
    from arviz_stats.base import array_stats

    each = pointwise(draws, likelihood)
    each = each[np.ptp(each, axis=1) > 0]  # someone censored on entry has a likelihood of 1
    waic = logsumexp(each, axis=1) - np.log(len(draws)) - each.var(axis=1, ddof=1)
    weights, shapes = array_stats.psislw(each)
    return -2 * waic.sum(), -2 * logsumexp(each + weights, axis=1).sum(), (shapes > _DOUBTFUL_K).sum()
