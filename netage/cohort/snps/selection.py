"""From genotypes, a map and a network to a set of SNPs."""

import hashlib
import logging
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from netage.arrays import Bools
from netage.cohort.columns import Names, find, find_all, problem
from netage.cohort.covariates import Columns
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.learning import check_installed, checked_folds, in_folds, split
from netage.cohort.outcomes import case_flags
from netage.cohort.snps.genes import MapLike, place_snps, read_map
from netage.cohort.snps.genotypes import GenotypesLike, like_genotypes, read_genotypes
from netage.cohort.snps.model import SnpSelection
from netage.cohort.snps.ranking import FOLDS, Association, Predictor, Ranking, best_size, errors_of_gain
from netage.cohort.snps.sampler import TRACES
from netage.cohort.tables import TableLike
from netage.errors import InputError, examples, fraction, whole_number
from netage.io import GraphLike
from netage.io.files import FilePath
from netage.jit import announce_compilation
from netage.parallel import workers
from netage.seeds import checked_seed

_TABLES = "snps", "genes", "sizes", "validation", "diagnostics"
_STRONGEST = 4.0  # beyond it, the field could hold every gene on by itself (Dobrushin 1968)
_EXPECTED_GENES, _MOST_SHARE = 20, 0.1
_VALIDATION = {"fold": int, "size": int, "auc": float, "covariates_auc": float}


def select_snps(
    genotypes: GenotypesLike,
    *,
    outcome: str = "case",
    snp_genes: MapLike | None = None,
    network: GraphLike = None,
    people: TableLike | None = None,
    covariates: Names = (),
    categorical: Names = (),
    case_value: Any = None,
    unmapped: str = "refuse",
    strength: float = _STRONGEST,
    gene_share: float | None = None,
    max_snps: int = 5000,
    draws: int = 2000,
    folds: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> SnpSelection:
    """Find the SNPs that tell cases from controls, favouring genes whose neighbours in a network do so too.

    Args:
        genotypes, people: As for `read_genotypes`.
        outcome: The column that says who is a case, as for `fit_screening`.
        snp_genes: A table with the columns ``snp`` and ``gene``, or a dict. Without it, each SNP stands alone.
        network: Anything that `netage.read_network` takes. All its components count.
        covariates: Columns that are always in the model, such as age, sex and components of ancestry.
        unmapped: For SNPs that the map lacks: ``refuse``, ``keep`` or ``drop``.
        strength: The rise in a gene's prior log odds when all its neighbours are on, from 0 to 4.
        gene_share: The prior chance of a gene with none on; by default that of 20 genes, and at most 0.1.
        max_snps: The most SNPs to sample. If there are more, those with the best single tests are kept.
        draws: Of each of the four chains, after half as many for warming up.
        folds: For the held-out AUC, or 0 for none. The final set always comes from ten.

    The other arguments are as for `gompertz_network`.
    """
    check_installed()
    pairs, folds = None if snp_genes is None else read_map(snp_genes), checked_folds(folds)
    found = read_genotypes(genotypes, snps=() if pairs is None else pairs["snp"], people=people)
    table, genes = found.people, place_snps(found.snps, pairs, network, unmapped)
    outcome, names = find(table, outcome), sorted(find_all(table, covariates))
    if outcome in names:
        raise problem(table, f"{outcome!r} is the outcome, so it cannot also be a covariate.")
    if unmapped != "drop" and (strays := [name for name in like_genotypes(table) if name not in (outcome, *names)]):
        raise problem(
            table, f"{examples(strays)} may be SNPs, but are not in a map. Add them, or give --unmapped drop."
        )
    read = Columns(table, names, False, categorical)
    cases = case_flags(table, outcome, case_value, 2 * FOLDS, among=read.complete(names, np.ones(len(table), bool)))
    read.design(names, ~np.isnan(cases)).check_independent(names)
    if not 0 <= strength <= _STRONGEST:
        raise InputError(f"strength must be from 0 to {_STRONGEST:g}, not {strength!r}.")
    share = min(_MOST_SHARE, _EXPECTED_GENES / len(genes.names)) if gene_share is None else gene_share
    settings: dict[str, Any] = {
        **{"strength": float(strength), "gene_share": fraction("gene_share", share)},
        **{"keep": whole_number("max_snps", max_snps, 1, 10**5), "draws": whole_number("draws", draws, 200, 10**6)},
        "seed": checked_seed(seed),
    }
    study = Association(found, genes, cases, read, **settings)
    digest = hashlib.sha256(repr([found.snps.tolist(), found.alleles.tolist(), genes.names.tolist()]).encode())
    for array in (found.counts, genes.of_snp, genes.ties.indptr, genes.ties.indices, cases):
        digest.update(np.ascontiguousarray(array).data)
    settings |= {"outcome": outcome, "covariates": names, "categorical": find_all(table, categorical), "folds": folds}
    record = record_of(table, digest.hexdigest() + checksum(table, names), settings, "scikit-learn")
    return kept_in(out, "snps", record, _TABLES, lambda: _made(study, record, jobs, progress), overwrite)


def _made(study: Association, record: dict[str, Any], jobs: int | None, progress: bool) -> SnpSelection:
    rows, logger = ~np.isnan(study.cases), logging.getLogger("netage")
    with announce_compilation(), workers(jobs):
        logger.info("Sampling.")
        ranking, r_hat = study.converged(rows)
        logger.info("Choosing the set in %d folds.", FOLDS)
        sizes, losses = study.losses(rows, ranking)
        predictor = study.predictor(rows, ranking, best_size(sizes, losses))
        folds = [rows & fold for fold in split(study.cases, record["settings"]["folds"], study.seed)]
        held_out = [(fold, *row) for fold, row in enumerate(in_folds(study.held_out, (rows,), folds, progress), 1)]
    snps = _snps(study, rows, ranking, predictor)
    counts = snps.groupby("gene")["selected"].agg(snps="size", selected="sum")
    genes = counts.assign(
        probability=pd.Series(ranking.of_genes, study.genes.names),
        neighbours=pd.Series(np.diff(study.genes.ties.indptr), study.genes.names),
    )
    tables = (
        snps,
        genes.sort_values("probability", ascending=False, kind="stable").reset_index(),
        pd.DataFrame({"size": sizes, "log_loss": losses.mean(axis=0), "se": errors_of_gain(losses)}),
        pd.DataFrame(held_out, columns=list(_VALIDATION)).astype(_VALIDATION),
        pd.DataFrame({"quantity": TRACES, "mean": ranking.traces.mean(axis=(0, 1)), "r_hat": r_hat}),
    )
    placed, tested = study.genes.of_snp >= 0, ~np.isnan(ranking.chi_squared)
    left_out = {
        "people lack the outcome or a covariate": (~rows).sum(),
        "SNPs are constant or called in under half of the people": (placed & ~tested).sum(),
        "SNPs have weaker single tests than those that were sampled": tested.sum() - len(snps),
    }
    notes = (*study.genes.notes, *(f"{count:,} {why}, and were left out." for why, count in left_out.items() if count))
    slopes = predictor.slopes[: len(predictor.slopes) - len(predictor.snps)]
    counted = int(rows.sum()), int(np.nansum(study.cases))
    return SnpSelection(
        tuple(predictor.covariates), slopes, *counted, notes, dict(zip(_TABLES, tables, strict=True)), record
    )


def _snps(study: Association, rows: Bools, ranking: Ranking, predictor: Predictor) -> pd.DataFrame:
    order, size = ranking.order, len(predictor.snps)
    log_odds = np.full(len(order), np.nan)
    log_odds[:size] = predictor.slopes[len(predictor.slopes) - size :]
    return pd.DataFrame(
        {
            "snp": study.genotypes.snps[order],
            "gene": study.genes.names[study.genes.of_snp[order]],
            "probability": ranking.probability[order],
            "error": ranking.error[order],
            "p": chdtrc(1, ranking.chi_squared[order]),
            "selected": np.arange(len(order)) < size,
            "allele": study.genotypes.alleles[order, 0],
            "other_allele": study.genotypes.alleles[order, 1],
            "frequency": np.nanmean(study.genotypes.dosages(order, rows), axis=1, dtype=float) / 2,
            "log_odds": log_odds,
        }
    )
