"""Screening and sampling on some of the people, and the choice of a set by cross-validation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from netage.arrays import Bools, Floats, Ints
from netage.cohort.covariates import Columns, Covariate
from netage.cohort.errors import ConvergenceError
from netage.cohort.learning import auc, logistic, split
from netage.cohort.snps.genes import Genes
from netage.cohort.snps.genotypes import Genotypes
from netage.cohort.snps.sampler import TRACES, Problem, run_chain
from netage.errors import InputError
from netage.parallel import run_tasks
from netage.seeds import generator

CHAINS, FOLDS = 4, 10
_SHORT = 0.25  # of the draws, for the one chain that ranks the SNPs in a fold
_MOST_R_HAT, _MOST_ERROR = 1.05, 0.1
_LONGER = 1, 4
_LEAST_CALLED = 0.5
_SIZES = np.unique(np.append(0, np.geomspace(1, 300, 26).round()).astype(int))
_LOGIT_SCALE, _WEAK = 1.7, 10.0
_CALLS = 10**7  # at a time


class Ranking(NamedTuple):
    """For every SNP; NaN for those that were not sampled."""

    chi_squared: Floats
    probability: Floats
    error: Floats
    of_genes: Floats
    traces: Floats  # chains × draws × `TRACES`

    @property
    def order(self) -> Ints:
        sampled = np.flatnonzero(~np.isnan(self.probability))
        return sampled[np.lexsort((-self.chi_squared[sampled], -self.probability[sampled].round(3)))]

    @property
    def effect_sd(self) -> float:
        """On the scale of logistic regression."""
        return _LOGIT_SCALE * float(self.traces[..., TRACES.index("effect_sd")].mean())


class Predictor(NamedTuple):
    """Log odds: the intercept, the covariates' terms, and then each SNP's count less its mean."""

    covariates: list[Covariate]
    snps: Ints
    means: Floats
    slopes: Floats


@dataclass(frozen=True)
class Association:
    """A case-control study, and the prior."""

    genotypes: Genotypes
    genes: Genes
    cases: Floats
    read: Columns
    strength: float
    gene_share: float
    keep: int
    draws: int
    seed: int

    def _covariates(self, rows: Bools) -> tuple[list[Covariate], Floats]:
        design = self.read.design([name for name in self.read.values if not self.read.is_constant(name, rows)], rows)
        return list(design.covariates.values()), design.matrix(design.covariates)

    def _standardised(self, snps: Ints, rows: Bools) -> tuple[Floats, Floats, Floats]:
        """With the mean for a missing call. The deviation is 0 for a SNP that is constant, or that most people lack."""
        dosages = self.genotypes.dosages(snps, rows)
        called = np.count_nonzero(~np.isnan(dosages), axis=1)
        means = np.nansum(dosages, axis=1) / np.maximum(called, 1).astype(np.float32)
        centred = np.nan_to_num(dosages - means[:, None], copy=False)
        sds = np.sqrt(np.einsum("ij,ij->i", centred, centred) / np.float32(rows.sum())) * (
            called >= _LEAST_CALLED * rows.sum()
        )
        return np.ascontiguousarray(centred / np.where(sds > 0, sds, np.inf)[:, None], np.float32), means, sds

    def screen(self, rows: Bools) -> Floats:
        """Each SNP's score test in logistic regression, beside the covariates."""
        covariates, cases = self._covariates(rows)[1], self.cases[rows]
        chances = expit(logistic(covariates[1:], cases, sd=100) @ covariates)
        weights, found = chances * (1 - chances), np.full(len(self.genotypes.snps), np.nan)
        placed, inverse = np.flatnonzero(self.genes.of_snp >= 0), np.linalg.pinv((covariates * weights) @ covariates.T)
        for snps in np.array_split(placed, len(placed) * len(rows) // _CALLS + 1):
            values = self._standardised(snps, rows)[0]
            shared = values @ (covariates * weights).T
            left = values**2 @ weights - ((shared @ inverse) * shared).sum(axis=1)
            found[snps] = (values @ (cases - chances)) ** 2 / np.where(left > 1e-6 * weights.sum(), left, np.nan)
        return found

    def rank(self, rows: Bools, chains: int, draws: int) -> Ranking:
        scores, genes = self.screen(rows), self.genes
        snps = np.argsort(-scores, kind="stable")[: min(self.keep, np.count_nonzero(~np.isnan(scores)))]
        if not len(snps):
            raise InputError("No SNP varies and is called in at least half of the people.")
        snps = snps[np.lexsort((snps, genes.of_snp[snps]))]
        problem = Problem(
            self._standardised(snps, rows)[0],
            self._covariates(rows)[1],
            2 * self.cases[rows] - 1,
            genes.of_snp[snps],
            np.argsort(snps),
            np.bincount(genes.of_snp[~np.isnan(scores)], minlength=len(genes.names)),
            genes.ties.indptr.astype(np.int64),
            genes.ties.indices.astype(np.int64),
            self.strength * genes.ties.data,
            float(np.log(self.gene_share / (1 - self.gene_share))),
        )
        tasks = ((draws // 2, draws, generator(self.seed, "chain", chain)) for chain in range(chains))
        of_snps, of_genes, traces = map(np.array, zip(*run_tasks(run_chain, tasks, (problem,)), strict=True))
        probability, error = np.full((2, len(scores)), np.nan)
        probability[snps], error[snps] = of_snps.mean(axis=0), of_snps.std(axis=0) / np.sqrt(max(chains - 1, 1))
        return Ranking(scores, probability, error, of_genes.mean(axis=0), traces)

    def converged(self, rows: Bools) -> tuple[Ranking, Floats]:
        """The ranking of several chains that agree, and the R-hat of each of `TRACES`."""
        from arviz_stats.base import array_stats

        for factor in _LONGER:
            found = self.rank(rows, CHAINS, factor * self.draws)
            with np.errstate(all="ignore"):  # with no signal, the size is nearly always 0
                r_hat = np.nan_to_num(
                    array_stats.rhat(found.traces, chain_axis=0, draw_axis=1, method="z_scale"), nan=1
                )
            if r_hat.max() < _MOST_R_HAT and np.nanmax(found.error) < _MOST_ERROR:
                return found, r_hat
        raise ConvergenceError(
            f"Sampling did not converge: R-hat is {r_hat.max():.2f}, and the chains differ most on "
            f"{self.genotypes.snps[int(np.nanargmax(found.error))]}. Use more draws, or prune near copies."
        )

    def predictor(self, rows: Bools, ranking: Ranking, size: int) -> Predictor:
        """Logistic regression on the leading SNPs, shrunk as far as the sampler found their effects to be small."""
        snps, (covariates, terms) = ranking.order[:size], self._covariates(rows)
        values, means, sds = self._standardised(snps, rows)
        scales = np.append(np.full(len(terms) - 1, _WEAK), np.full(len(snps), ranking.effect_sd))
        slopes = logistic(np.vstack([terms[1:], values]) * scales[:, None], self.cases[rows], sd=1) * np.append(
            1, scales
        )
        slopes[len(terms) :] /= sds
        return Predictor(covariates, snps, means.astype(float), slopes)

    def log_odds(self, predictor: Predictor, rows: Bools) -> Floats:
        terms = [each.terms_of(self.read.values[each.name][rows]) for each in predictor.covariates]
        centred = self.genotypes.dosages(predictor.snps, rows) - predictor.means[:, None]
        return np.asarray(predictor.slopes @ np.nan_to_num(np.vstack([np.ones(rows.sum()), *terms, centred])))

    def _quickly(self, rows: Bools) -> Ranking:
        return self.rank(rows, 1, round(_SHORT * self.draws))

    def losses(self, rows: Bools, ranking: Ranking) -> tuple[Ints, Floats]:
        """Sizes, up to a few times that which the ranking expects; and folds × sizes of held-out log loss."""
        sizes = _SIZES[min(3 * np.nansum(ranking.probability) + 10, len(ranking.order)) >= _SIZES]
        folds = split(np.where(rows, self.cases, np.nan), FOLDS, self.seed, "sizes")
        return sizes, np.array(list(run_tasks(self._losses, ((rows & fold,) for fold in folds), (rows, sizes))))

    def _losses(self, rows: Bools, sizes: Ints, held: Bools) -> list[float]:
        ranking, signs = self._quickly(rows & ~held), 2 * self.cases[held] - 1
        found = (self.log_odds(self.predictor(rows & ~held, ranking, size), held) for size in sizes)
        return [float(np.logaddexp(0, -signs * each).mean()) for each in found]

    def held_out(self, rows: Bools, held: Bools) -> tuple[int, float, float]:
        """The size that the whole procedure chooses without these people, its AUC on them, and that of no SNP."""
        ranking = self._quickly(rows & ~held)
        size = best_size(*self.losses(rows & ~held, ranking))
        chosen, none = (self.log_odds(self.predictor(rows & ~held, ranking, each), held) for each in (size, 0))
        return size, auc(self.cases[held], chosen), auc(self.cases[held], none)


def best_size(sizes: Ints, losses: Floats) -> int:
    """That with the least loss, or 0 if it does not beat no SNP by a standard error."""
    best = losses.mean(axis=0).argmin()
    return int(sizes[best]) if (losses[:, 0] - losses[:, best]).mean() > errors_of_gain(losses)[best] else 0


def errors_of_gain(losses: Floats) -> Floats:
    """For each size, the standard error of its gain over no SNP."""
    return np.asarray((losses - losses[:, :1]).std(axis=0, ddof=1) / np.sqrt(len(losses)))
