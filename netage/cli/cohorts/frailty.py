"""The commands of the frailty indicator."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netage
from netage.cli import options
from netage.cli.cohorts import scoring
from netage.cli.cohorts.shared import (
    Categorical,
    Demo,
    Missing,
    Out,
    Subject,
    column,
    columns,
    conclude,
    names,
    table_or_demo,
)
from netage.cli.options import Jobs, Overwrite, Quiet, Seed
from netage.errors import InputError

app = typer.Typer(help="One number for each animal that tracks its aging.", no_args_is_help=True, rich_markup_mode=None)

_VISITS = typer.Argument(metavar="TABLE", help="A row for each visit: text, Excel, Stata, SAS or SPSS.")
Age = Annotated[str, column("The age at the visit.")]
Sex = Annotated[str | None, column("By default the one called so.")]
Model = Annotated[Path | None, typer.Option(metavar="DIR", help="A fitted model, which gives the scores.")]
Score = Annotated[str | None, column("The scores, in place of a model.")]
OutFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the table, as .tsv or .csv.")]


@app.command()
def fit(
    out: Out,
    table: Annotated[Path | None, _VISITS] = None,
    subject: Subject = None,
    age: Age = "age",
    feature: Annotated[list[str] | None, columns("The measurements, such as blood counts.")] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="network, or linear for the first principal component.")
    ] = "network",
    strain: Annotated[
        str | None, column("For the linear baseline: what is corrected for; by default strain. Empty for none.")
    ] = None,
    min_age: Annotated[float | None, typer.Option(help="Leave out younger animals.")] = None,
    sex: Sex = None,
    remaining: Annotated[str | None, column("For the report: the time from the visit to death or censoring.")] = None,
    event: Annotated[str | None, column("Which it was: 1/0, yes/no or true/false.")] = None,
    event_value: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="In any other coding, what means death.")
    ] = None,
    missing: Missing = None,
    steps: Annotated[int, typer.Option(help="Of training, for each network.")] = 18_000,
    demo: Demo = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Learn the score from repeated measurements, with no label of age or death."""
    options.log_to_terminal(quiet)
    frame = table_or_demo(table, demo, missing, text=[subject] if subject else [])
    if demo:
        frame, subject, remaining = netage.cohort.simulate_frailty(seed=seed), "uid", "remaining"
        feature = frame.filter(regex=r"^f\d").columns.tolist()
    model = netage.cohort.fit_frailty(
        frame,
        subject=subject,
        age=age,
        features=names(frame, feature),
        method=method,
        strain=strain,
        min_age=min_age,
        sex=sex,
        remaining=remaining,
        event=event,
        event_value=event_value or None,
        steps=steps,
        seed=seed,
        jobs=jobs,
        progress=not quiet,
        out=out,
        overwrite=overwrite,
    )
    truth = (
        f"the rate is 0.025, and the hidden state has r = {model.score(frame).corr(frame['hidden']):.2f} with the score"
        if demo
        else ""
    )
    conclude(model, out, truth)


@app.command("score")
def score_visits(
    model: scoring.Saved,
    table: Annotated[Path, _VISITS],
    out: scoring.OutFile,
    keep: scoring.Keep = None,
    missing: Missing = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Give each visit its score."""
    scoring.score(model, table, out, keep=keep, missing=missing, overwrite=overwrite, quiet=quiet)


@app.command()
def treatment(
    table: Annotated[Path, _VISITS],
    out: Out,
    subject: Annotated[str, column("Whose visit it is.")],
    model: Model = None,
    score: Score = None,
    age: Age = "age",
    treatment: Annotated[str, column("Whether the animal has been treated since its previous visit.")] = "treatment",
    treatment_value: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="In a coding other than 1/0, what means so.")
    ] = None,
    control_value: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="With several arms, what means untreated.")
    ] = None,
    covariate: Annotated[list[str] | None, columns("Such as sex.")] = None,
    categorical: Categorical = None,
    visit: Annotated[str | None, column("The date or batch of a measurement; by default the age.")] = None,
    cluster: Annotated[
        str | None, column("What was assigned to treatment, such as the cage; by default the subject.")
    ] = None,
    missing: Missing = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Test whether a treatment changes the course of the score."""
    options.log_to_terminal(quiet)
    frame, scores = _scored(table, model, score, missing, subject)
    effect = netage.cohort.treatment_effect(
        frame,
        score=scores,
        subject=subject,
        age=age,
        treatment=treatment,
        treatment_value=treatment_value or None,
        control_value=control_value or None,
        covariates=names(frame, covariate),
        categorical=names(frame, categorical),
        visit=visit,
        cluster=cluster,
        out=out,
        overwrite=overwrite,
    )
    conclude(effect, out)


@app.command()
def groups(
    table: Annotated[Path, _VISITS],
    control: Annotated[str, typer.Option(metavar="VALUE", help="The group that the others are compared with.")],
    model: Model = None,
    score: Score = None,
    group: Annotated[str, column("Each animal's group.")] = "group",
    by: Annotated[list[str] | None, columns("Compare within these.", "age and sex")] = None,
    subject: Subject = None,
    missing: Missing = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Compare groups at single visits."""
    options.log_to_terminal(quiet)
    frame, scores = _scored(table, model, score, missing, subject)
    strata = None if by is None else names(frame, by)
    _show(
        netage.cohort.compare_groups(frame, score=scores, group=group, control=control, by=strata, subject=subject),
        table,
        out,
        overwrite,
    )


@app.command()
def markers(
    table: Annotated[Path, _VISITS],
    marker: Annotated[list[str], columns("The other markers.")],
    model: Model = None,
    score: Score = None,
    age: Age = "age",
    subject: Subject = None,
    sex: Sex = None,
    missing: Missing = None,
    out: OutFile = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Correlate the score with other markers, beyond age and sex."""
    options.log_to_terminal(quiet)
    frame, scores = _scored(table, model, score, missing, subject)
    found = netage.cohort.marker_correlations(
        frame, score=scores, markers=names(frame, marker), age=age, subject=subject, sex=sex
    )
    _show(found, table, out, overwrite)


def _scored(
    table: Path, saved: Path | None, score: str | None, missing: list[str] | None, subject: str | None
) -> tuple[Any, Any]:
    from netage.cohort.scoring import read_for

    if (saved is None) == (score is None):
        raise InputError("Give either --model or --score.")
    model = saved and netage.cohort.load_model(saved)
    if model and not isinstance(model, netage.cohort.Frailty):
        raise InputError(f"{saved}: is no frailty model.")
    frame, copies = read_for(model, table, missing or [], [subject] if subject else [])
    return frame.assign(**copies), model.score(frame) if model else score


def _show(found: Any, table: Path, out: Path | None, overwrite: bool) -> None:
    from netage.cohort.scoring import new_file
    from netage.result.files import write_table

    if out:
        with new_file(out, [table], overwrite) as aside:
            write_table(found, aside)
    typer.echo(found.to_string(index=False, float_format="{:.3g}".format))
