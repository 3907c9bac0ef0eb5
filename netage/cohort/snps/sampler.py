"""The Gibbs sampler of the probit model, with the latent scores of Albert and Chib (1993).

A gene is on if any of its SNPs is in the model. Genes follow the Markov random field. Within one that is on, SNPs are
Bernoulli with a chance of the gene's own, which is Beta(1, 3) and summed out. Effects are normal, with a shared
variance.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.jit import kernel

SPARSITY = 3
VARIANCE_SHAPE, VARIANCE_SCALE = 2.0, 0.02  # of the effects' inverse gamma prior
COVARIATE_PRECISION = 0.1
TRACES = "size", "effect_sd", "explained"
_SWAPS, _NEARBY = 8, 10


class Problem(NamedTuple):
    """SNPs come in the order of their genes. Genotypes are standardised, and covariates begin with ones."""

    genotypes: Floats  # SNPs × people, in float32
    covariates: Floats
    signs: Floats  # 1 for a case, −1 for a control
    gene: Ints
    beside: Ints  # SNPs in the order of the file, in which neighbours tend to be linked
    sizes: Ints  # each gene's SNPs, those that were screened out too
    starts: Ints  # with the next two, the ties between genes as a sparse matrix
    neighbours: Ints
    ties: Floats
    log_odds: float  # of a gene with no neighbour that is on


@kernel
def run_chain(problem: Problem, warmup: int, draws: int, random: Any) -> tuple[Floats, Floats, Floats]:
    """Each SNP's probability, each gene's, and draws × `TRACES`."""
    genotypes, people = problem.genotypes, len(problem.signs)
    norms, place = (genotypes * genotypes).sum(axis=1), np.argsort(problem.beside)
    firsts = np.searchsorted(problem.gene, np.arange(len(problem.sizes) + 1))
    effects, slopes = np.zeros(len(genotypes)), np.zeros(len(problem.covariates))
    inside, field = np.zeros(len(problem.sizes), np.int64), np.full(len(problem.sizes), problem.log_odds)
    of_snps, of_genes, traces = np.zeros(len(effects)), np.zeros(len(inside)), np.empty((draws, 3))
    residuals, variance = np.empty(people, np.float32), VARIANCE_SCALE * random.uniform(0.25, 4)
    for step in range(-warmup, draws):
        fitted = slopes @ problem.covariates
        genetic = np.zeros(people)
        for active in np.flatnonzero(effects):
            genetic += effects[active] * genotypes[active]
        for person in range(people):
            sign = problem.signs[person]
            residuals[person] = sign * _normal_above(-sign * (fitted[person] + genetic[person]), random)
        # Stretching scores and effects together (Liu and Wu 1999) frees the chain where the signal is strong.
        size, squares = np.count_nonzero(effects), effects @ effects
        spread = residuals @ residuals + squares / variance + COVARIATE_PRECISION * (slopes @ slopes)
        stretch = math.sqrt(random.chisquare(people + size + len(slopes)) / spread)
        effects *= stretch
        slopes *= stretch
        residuals *= np.float32(stretch)
        variance = (VARIANCE_SCALE + stretch**2 * squares / 2) / random.standard_gamma(VARIANCE_SHAPE + size / 2)
        if step >= 0:
            traces[step] = float(size), math.sqrt(variance), genetic.var() / (1 + genetic.var())
            of_genes += inside > 0
        for term in range(len(slopes)):
            values = problem.covariates[term]
            norm = values @ values
            drawn = _effect((values * residuals).sum() + norm * slopes[term], norm, 1 / COVARIATE_PRECISION, random)
            _subtract(residuals, drawn - slopes[term], values)
            slopes[term] = drawn
        for snp in range(len(effects)):
            gene, old = problem.gene[snp], effects[snp]
            fit = genotypes[snp] @ residuals + norms[snp] * old
            odds = _log_prior_odds(inside[gene] - (old != 0), problem.sizes[gene], field[gene])
            chance = 1 / (1 + math.exp(-odds - _log_bayes_factor(fit, norms[snp], variance)))
            of_snps[snp] += chance * (step >= 0)
            effects[snp] = _effect(fit, norms[snp], variance, random) if random.random() < chance else 0
            if effects[snp] != old:
                _subtract(residuals, effects[snp] - old, genotypes[snp])
                _count(problem, inside, field, gene, int(effects[snp] != 0) - int(old != 0))
        chosen = np.flatnonzero(effects)
        for _ in range(_SWAPS * len(chosen)):
            slot = int(random.random() * len(chosen))
            snp, gene = chosen[slot], problem.gene[chosen[slot]]
            if random.random() < 0.5:
                other = firsts[gene] + int(random.random() * (firsts[gene + 1] - firsts[gene]))
            else:
                other = problem.beside[(place[snp] + int(random.random() * (2 * _NEARBY + 1)) - _NEARBY) % len(place)]
            if effects[other] == 0:
                chosen[slot] = _swap(problem, snp, other, effects, residuals, norms, inside, field, variance, random)
    return of_snps / draws, of_genes / draws, traces


@kernel
def _swap(
    problem: Problem,
    snp: int,
    other: int,
    effects: Floats,
    residuals: Floats,
    norms: Floats,
    inside: Ints,
    field: Floats,
    variance: float,
    random: Any,
) -> int:
    """Let a linked SNP take this one's place, which single updates would do only by way of a state with both."""
    _subtract(residuals, -effects[snp], problem.genotypes[snp])
    _count(problem, inside, field, problem.gene[snp], -1)
    effects[snp] = 0
    fits, gain = (problem.genotypes[snp] @ residuals, problem.genotypes[other] @ residuals), 0.0
    for each, fit, sign in ((snp, fits[0], -1), (other, fits[1], 1)):
        gene = problem.gene[each]
        gain += sign * (
            _log_bayes_factor(fit, norms[each], variance)
            + _log_prior_odds(inside[gene], problem.sizes[gene], field[gene])
        )
    kept, fit = (other, fits[1]) if math.log(random.random()) < gain else (snp, fits[0])
    effects[kept] = _effect(fit, norms[kept], variance, random)
    _subtract(residuals, effects[kept], problem.genotypes[kept])
    _count(problem, inside, field, problem.gene[kept], 1)
    return kept


@kernel
def _log_prior_odds(others: int, size: int, field: float) -> float:
    """Of one more SNP, in a gene of this size that has so many others in the model."""
    odds = math.log((others + 1) / (SPARSITY + size - others - 1))
    return odds if others else odds + field + math.log(SPARSITY / size)


@kernel
def _log_bayes_factor(fit: float, norm: float, variance: float) -> float:
    return (fit * fit / (norm + 1 / variance) - math.log1p(norm * variance)) / 2


@kernel
def _effect(fit: float, norm: float, variance: float, random: Any) -> float:
    precision = norm + 1 / variance
    return float(fit / precision + random.standard_normal() / math.sqrt(precision))


@kernel
def _subtract(residuals: Floats, effect: float, values: Floats) -> None:
    for person in range(len(residuals)):
        residuals[person] -= np.float32(effect) * values[person]


@kernel
def _count(problem: Problem, inside: Ints, field: Floats, gene: int, change: int) -> None:
    turned = int(inside[gene] + change > 0) - int(inside[gene] > 0)
    inside[gene] += change
    for arc in range(problem.starts[gene], problem.starts[gene + 1] * abs(turned)):
        field[problem.neighbours[arc]] += turned * problem.ties[arc]


@kernel
def _normal_above(bound: float, random: Any) -> float:
    """By rejection: from the normal itself or, in its tail, from an exponential (Robert 1995)."""
    rate, drawn = (bound + math.sqrt(bound * bound + 4)) / 2, bound
    while bound < 0 and drawn <= bound:
        drawn = random.standard_normal()
    while bound >= 0:
        drawn = bound + random.standard_exponential() / rate
        if 2 * random.standard_exponential() > (drawn - rate) ** 2:
            break
    return drawn
