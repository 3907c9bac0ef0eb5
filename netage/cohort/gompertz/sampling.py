"""The posterior under the paper's priors, by NUTS (Hoffman and Gelman 2014) in numpyro.

Both priors give each coefficient a normal law with a scale of its own, which makes funnels that NUTS cannot follow.
So the two take turns. The scales are drawn exactly, on a fine grid. Given them, the coefficients are nearly normal,
and NUTS moves them in coordinates in which that normal law is standard.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.linalg import solve_triangular
from numpyro.infer.hmc import hmc

from netage.arrays import Floats
from netage.cohort.gompertz.likelihood import Likelihood, Maximum
from netage.parallel import run_tasks
from netage.seeds import generator

CHAINS = 4
_SCALES = np.exp(np.arange(-15, 8, 0.25))  # sums over these equal the integrals to five digits or more
_INTERCEPT_SDS = 30, 10
_DEEPEST_TREE = 7


class _Prior(NamedTuple):
    groups: Floats  # groups × coefficients: 1 for those that share a global scale
    fixed: Floats  # the precision of each intercept, and 0 for the others
    local: Floats  # the chance of each own scale (rows) under each global one
    log_global: Floats


def _prior(name: str, alpha_terms: int, terms: int) -> _Prior:
    """An own scale is the global one times a chi variable: of one degree for a half-normal, of two for Laplace's."""
    place, ratio = np.arange(terms), _SCALES[:, None] / _SCALES
    fixed = np.zeros(terms)
    fixed[[0, alpha_terms]] = np.power(_INTERCEPT_SDS, -2.0)
    if name == "lasso":  # one λ, half-Cauchy(1)
        groups, degrees, log_density = np.array([place >= 0]), 2, -np.log1p(_SCALES**2)
    else:  # a σ for α and one for β, half-normal(10), times the 10 of the own scales
        groups, degrees, log_density = (
            np.array([place < alpha_terms, place >= alpha_terms]),
            1,
            -((_SCALES / 100) ** 2) / 2,
        )
    local = ratio**degrees * np.exp(-(ratio**2) / 2)
    return _Prior(groups * (fixed == 0) * 1.0, fixed, local / local.sum(axis=0), log_density + np.log(_SCALES))


def sample(
    likelihood: Likelihood, maximum: Maximum, prior: str, *, draws: int, seed: int, acceptance: float | None
) -> tuple[Floats, int]:
    """Chains × draws × coefficients, and the number of divergences.

    Without an `acceptance` rate to aim for, the likelihood is taken to be its Laplace approximation.
    """
    mode, information = maximum.point.coefficients, maximum.information
    random = generator(seed, "posterior")
    starts = mode + 2 * random.normal(size=(CHAINS, len(mode))) @ np.linalg.inv(np.linalg.cholesky(information))
    shared = mode, information, _prior(prior, len(likelihood.alpha), len(mode)), acceptance and likelihood, acceptance
    tasks = zip(random.integers(2**31, size=CHAINS), starts, strict=True)
    kept, diverged = zip(*run_tasks(partial(_run_chain, draws), tasks, shared), strict=True)
    return np.array(kept), sum(diverged)


def _run_chain(draws: int, *arguments: Any) -> tuple[Floats, int]:
    with jax.enable_x64():  # it holds for this thread alone
        kept, diverged = _chain(draws, *arguments)
        return np.asarray(kept), int(diverged.sum())


@partial(jax.jit, static_argnums=0)
def _chain(
    draws: int, mode: Any, information: Any, prior: _Prior, data: Any, acceptance: Any, seed: Any, start: Any
) -> Any:
    warmup, (key, nuts_key) = max(200, draws // 2), jax.random.split(jax.random.PRNGKey(seed))

    def potential(centre: Any, root: Any, precision: Any) -> Any:
        def of(standard: Any) -> Any:
            coefficients = centre + solve_triangular(root, standard, trans=1, lower=True)
            return precision @ coefficients**2 / 2 - log_likelihood(coefficients, data)

        return of

    begin, move = hmc(potential_fn_gen=potential, algo="NUTS")

    def turn(carried: Any, key: Any) -> Any:
        (coefficients, state), (scale_key, normal_key) = carried, jax.random.split(key)
        precision = _precisions(scale_key, coefficients, prior)
        root = jnp.linalg.cholesky(information + jnp.diag(precision))
        centre = jax.scipy.linalg.cho_solve((root, True), information @ mode)
        if data is None:
            standard, diverged = jax.random.normal(normal_key, mode.shape), False
        else:
            standard = (coefficients - centre) @ root
            energy, slope = jax.value_and_grad(potential(centre, root, precision))(standard)
            state = move(state._replace(z=standard, potential_energy=energy, z_grad=slope), (centre, root, precision))
            standard, diverged = state.z, state.diverging
        coefficients = centre + solve_triangular(root, standard, trans=1, lower=True)
        return (coefficients, state), (coefficients, diverged)

    state = None
    if data is not None:
        options = {"adapt_mass_matrix": False, "target_accept_prob": acceptance, "max_tree_depth": _DEEPEST_TREE}
        whitening = mode, jnp.linalg.cholesky(information), prior.fixed
        state = begin(jnp.zeros_like(mode), warmup, step_size=0.5, model_args=whitening, rng_key=nuts_key, **options)
    _, (kept, diverged) = jax.lax.scan(turn, (start, state), jax.random.split(key, warmup + draws))
    return kept[warmup:], diverged[warmup:]


def log_likelihood(coefficients: Any, data: Likelihood) -> Any:
    """That of `Likelihood.at`, in a form that JAX can differentiate."""
    (log_alpha, beta), span = data.predictors(coefficients), data.time - data.entry
    growth = beta * span
    small = jnp.abs(growth) < 1e-4
    safe = jnp.where(small, 1, growth)
    mean_rise = jnp.where(small, 1 + growth / 2 + growth**2 / 6, jnp.expm1(safe) / safe)
    return jnp.sum(
        data.event * (log_alpha + beta * data.time) - jnp.exp(log_alpha + beta * data.entry) * span * mean_rise
    )


def _precisions(key: Any, coefficients: Any, prior: _Prior) -> Any:
    """Draw each global scale with the own ones summed out, and then those."""
    global_key, local_key = jax.random.split(key)
    density = jnp.exp(-((coefficients[:, None] / _SCALES) ** 2) / 2) / _SCALES
    log_chances = prior.log_global + prior.groups @ jnp.log(density @ prior.local + 1e-300)
    shared = _pick(global_key, jax.nn.softmax(log_chances))
    own = _pick(local_key, density * (prior.groups.T @ prior.local.T[shared]))
    return jnp.where(prior.fixed > 0, prior.fixed, jnp.asarray(_SCALES)[own] ** -2)


def _pick(key: Any, weights: Any) -> Any:
    """A column for each row, in proportion to its weight."""
    running = jnp.cumsum(weights, axis=1)
    return jnp.sum(running < jax.random.uniform(key, (len(weights), 1)) * running[:, -1:], axis=1)
