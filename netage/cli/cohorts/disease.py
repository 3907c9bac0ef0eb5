"""The commands that predict a disease: from SNPs, at a screening, or over time."""

from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli import options
from netage.cli.cohorts.shared import (
    Algorithm,
    Bins,
    CaseValue,
    Categorical,
    Demo,
    Forbid,
    Missing,
    Out,
    Predictors,
    Require,
    Table,
    column,
    columns,
    conclude,
    names,
    pairs,
    table_or_demo,
)
from netage.cli.options import Jobs, Overwrite, Quiet, Seed
from netage.errors import InputError

Folds = Annotated[int, typer.Option(help="For the held-out accuracy; 0 skips it.")]


def snps(
    out: Out,
    genotypes: Annotated[
        Path | None, typer.Argument(metavar="GENOTYPES", help="PLINK's .bed, or a table with a column for each SNP.")
    ] = None,
    snp_genes: Annotated[Path | None, typer.Option("--map", metavar="TABLE", help="The columns snp and gene.")] = None,
    network: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Of genes, as for netage run.")] = None,
    people: Annotated[Path | None, typer.Option(metavar="TABLE", help="Outcomes and covariates, by id.")] = None,
    outcome: Annotated[str, column("Who is a case: 1/0, yes/no or true/false.")] = "case",
    case_value: CaseValue = None,
    covariate: Annotated[list[str] | None, columns("Always in the model.")] = None,
    categorical: Categorical = None,
    unmapped: Annotated[
        str, typer.Option(metavar="RULE", help="For SNPs not in the map: refuse, keep or drop.")
    ] = "refuse",
    strength: Annotated[float, typer.Option(help="Of the network's prior, from 0 to 4.")] = 4.0,
    max_snps: Annotated[int, typer.Option(help="The most SNPs to sample, by their single tests.")] = 5000,
    draws: Annotated[int, typer.Option(help="Of each of the four chains.")] = 2000,
    folds: Folds = 5,
    demo: Demo = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Find the SNPs that tell cases from controls, with the help of a gene network."""
    options.log_to_terminal(quiet)
    if demo == (genotypes is not None):
        raise InputError("Give either genotypes or --demo.")
    made = netage.cohort.simulate_snps(snps=400, causal_genes=8, seed=seed) if demo else None
    model = netage.cohort.select_snps(
        made.table if made else genotypes or "",
        snp_genes=made.snp_genes if made else snp_genes,
        network=made.network if made else network or None,
        people=people,
        outcome=outcome,
        case_value=case_value or None,
        covariates=names(None, covariate),
        categorical=names(None, categorical),
        unmapped=unmapped,
        strength=strength,
        max_snps=max_snps,
        draws=draws,
        folds=folds,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    kept = model.selected["snp"].isin(made.causal).sum() if made else 0
    conclude(model, out, f"{len(made.causal)} SNPs are causal, and {kept} of them were kept" if made else "")


def screen(
    out: Out,
    table: Table = None,
    outcome: Annotated[str, column("Who has the disease: 1/0, yes/no or true/false.")] = "disease",
    case_value: CaseValue = None,
    predictor: Predictors = None,
    categorical: Categorical = None,
    missing: Missing = None,
    bins: Bins = 4,
    algorithm: Algorithm = "ges",
    require: Require = None,
    forbid: Forbid = None,
    folds: Folds = 10,
    demo: Demo = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Give each person's probability of having a disease, by a Bayesian network."""
    options.log_to_terminal(quiet)
    frame = table_or_demo(table, demo, missing)
    frame = netage.cohort.simulate_screening(people=2000, seed=seed) if demo else frame
    model = netage.cohort.fit_screening(
        frame,
        outcome=outcome,
        case_value=case_value or None,
        predictors=frame.columns[:-1] if demo else names(frame, predictor),
        categorical=names(frame, categorical),
        bins=bins,
        algorithm=algorithm,
        required=pairs(require),
        forbidden=pairs(forbid),
        folds=folds,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    conclude(model, out, "x3, x4, x5 and x6 bear on the disease, and they interact" * demo)


def risk(
    out: Out,
    table: Table = None,
    time: Annotated[str, column("The length of follow-up.")] = "time",
    cause: Annotated[str, column("0 for censored, 1 for the disease, 2 for a competing event.")] = "cause",
    disease_value: Annotated[list[str] | None, typer.Option(metavar="VALUE", help="In any other coding.")] = None,
    censored_value: Annotated[list[str] | None, typer.Option(metavar="VALUE", help="Likewise.")] = None,
    age: Annotated[str | None, column("The age at the start. Hazards then go by age.")] = None,
    time_unit: Annotated[
        str | None, typer.Option(metavar="UNIT", help="days, weeks, months or years; to turn times into years.")
    ] = None,
    predictor: Predictors = None,
    horizon: Annotated[float | None, typer.Option(help="The time within which the risk is validated.")] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help="network, logistic or cox.")] = "network",
    rates: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="For cases and controls: start, end, incidence and competing.")
    ] = None,
    validation: Annotated[Path | None, typer.Option(metavar="TABLE", help="Other people, in place of folds.")] = None,
    adjust_competing: Annotated[bool, typer.Option(help="Let the predictors act on competing events too.")] = True,
    categorical: Categorical = None,
    missing: Missing = None,
    bins: Bins = 4,
    algorithm: Algorithm = "ges",
    require: Require = None,
    forbid: Forbid = None,
    folds: Folds = 5,
    demo: Demo = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Give each person's chance of a disease within some time, where death may come first."""
    options.log_to_terminal(quiet)
    frame = table_or_demo(table, demo, missing)
    frame = netage.cohort.simulate_risks(seed=seed).table if demo else frame
    model = netage.cohort.fit_absolute_risk(
        frame,
        time=time,
        cause=cause,
        disease_value=disease_value or None,
        censored_value=censored_value or None,
        age=age,
        time_unit=time_unit,
        predictors=frame.columns[:5] if demo else names(frame, predictor),
        horizon=5 if demo and horizon is None else horizon,
        method=method,
        rates=rates,
        validation=validation and netage.cohort.read_cohort(validation, missing=missing or ()),
        adjust_competing=adjust_competing,
        categorical=names(frame, categorical),
        bins=bins,
        algorithm=algorithm,
        required=pairs(require),
        forbidden=pairs(forbid),
        folds=folds,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    conclude(model, out, "x0, x1 and x2 each double the hazard, and x0 with x1 doubles it again" * demo)
