"""The commands of a federated study."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

import netage
from netage.cli import options
from netage.cli.cohorts.shared import (
    Categorical,
    MetaboAge,
    MetaboHealth,
    Missing,
    Out,
    Subject,
    column,
    columns,
    conclude,
    names,
)
from netage.cli.options import Overwrite, Quiet, Seed
from netage.errors import InputError

app = typer.Typer(
    help="Age scores across sites that share no row of data.", no_args_is_help=True, rich_markup_mode=None
)

AllowWide = Annotated[
    bool,
    typer.Option(
        "--allow-wide",
        help="Send sums of more terms than a third of the people, though rows might be worked out from them.",
    ),
]
MinPeople = Annotated[int, typer.Option(help="No statistic rests on fewer.")]


@app.command()
def run(
    out: Out,
    keys: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The coordinator's keys: the sites then connect to it.")
    ] = None,
    listen: Annotated[
        str, typer.Option(metavar="ADDRESS", help="With --keys; 0.0.0.0:9092 lets other machines in.")
    ] = "127.0.0.1:9092",
    patience: Annotated[float, typer.Option(help="Seconds to wait for a site that is away.")] = 600,
    site: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TABLE", help="In place of --keys: a site in this process.")
    ] = None,
    subject: Subject = None,
    min_people: MinPeople = 10,
    allow_wide: AllowWide = False,
    missing: Missing = None,
    image: Annotated[str | None, column("Each scan's NIfTI file, for the 3-D network.")] = None,
    volume: Annotated[list[str] | None, columns("Or regional volumes, for ridge regression.")] = None,
    age: Annotated[str, column("The age at the scan.")] = "age",
    sex: Annotated[str, column("Empty if there is none.")] = "sex",
    hold_out: Annotated[list[str] | None, typer.Option(metavar="SITE", help="A site that only tests.")] = None,
    age_range: Annotated[str | None, typer.Option(metavar="MIN:MAX", help="Train only on these ages.")] = None,
    metaboage: MetaboAge = None,
    metabohealth: MetaboHealth = None,
    covariate: Annotated[list[str] | None, columns("Beside age and sex, such as diabetes.")] = None,
    further_covariate: Annotated[list[str] | None, columns("For the fullest models, such as BMI.")] = None,
    categorical: Categorical = None,
    may_differ: Annotated[
        list[str] | None, columns("Those whose categories or sizes truly differ between sites.")
    ] = None,
    event: Annotated[
        list[str] | None, typer.Option(metavar="EVENT=TIME", help="The two columns of a Cox model.")
    ] = None,
    folds: Annotated[int, typer.Option(help="Parts of each site's people.")] = 3,
    cross_validate: Annotated[
        bool | None, typer.Option(help="Test on every part in turn.", show_default="for ridge regression")
    ] = None,
    local: Annotated[bool, typer.Option(help="Also train at each site alone, to compare.")] = True,
    rounds: Annotated[int, typer.Option(help="Of averaging the network.")] = 20,
    epochs: Annotated[int, typer.Option(help="At each site in a round.")] = 3,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Coordinate the study: train BrainAge, and relate it to the metabolomic scores and to survival."""
    options.log_to_terminal(quiet)
    if (keys is None) == (not site):
        raise InputError("Give either the coordinator's --keys, or tables with --site.")
    if keys and (subject or missing or allow_wide or min_people != 10):
        raise InputError("--subject, --missing, --min-people and --allow-wide are for each site to set.")
    low, high = options.age_range(age_range) or (None, None)

    def study(sites: Any) -> Any:
        return netage.cohort.federated_study(
            sites,
            image=image,
            volumes=names(None, volume),
            age=age,
            sex=sex or None,
            hold_out=names(None, hold_out),
            age_range=(low or 0, 1e9 if high is None else high) if age_range else None,
            metaboage=metaboage,
            metabohealth=metabohealth,
            covariates=names(None, covariate),
            further_covariates=names(None, further_covariate),
            categorical=names(None, categorical),
            may_differ=names(None, may_differ),
            events=_by_name("--event", event, str),
            folds=folds,
            cross_validate=cross_validate,
            local=local,
            rounds=rounds,
            epochs=epochs,
            seed=seed,
            out=out,
            overwrite=overwrite,
        )

    if keys:
        with netage.cohort.Coordinator(keys, listen=listen, patience=patience) as coordinator:
            conclude(study(coordinator), out)
    else:
        rules: dict[str, Any] = {"subject": subject, "min_people": min_people, "allow_wide": allow_wide}
        conclude(
            study(
                _by_name(
                    "--site",
                    site,
                    lambda table: netage.cohort.Site(netage.cohort.read_cohort(table, missing=missing or ()), **rules),
                )
            ),
            out,
        )


def _by_name(option: str, arguments: list[str] | None, make: Callable[[str], Any]) -> dict[str, Any]:
    parts = [argument.partition("=") for argument in arguments or []]
    if not all(map(all, parts)) or len({name for name, _, _ in parts}) < len(parts):
        raise InputError(f"Each {option} needs a name of its own, an equals sign, and what it names.")
    return {name: make(value) for name, _, value in parts}


@app.command()
def demo(
    out: Out,
    images: Annotated[
        bool, typer.Option("--images", help="Train the 3-D network on small images; it takes minutes.")
    ] = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Run the study on three simulated sites, in this process."""
    options.log_to_terminal(quiet)
    with TemporaryDirectory(prefix="netage-") as folder:
        made = netage.cohort.simulate_sites(images=folder if images else None, seed=seed)
        study = netage.cohort.federated_study(
            made.tables, **made.options, rounds=4, epochs=1, seed=seed, out=out, overwrite=overwrite
        )
    conclude(study, out, "both gaps raise the risk of death, and only the brain's that of dementia")


@app.command()
def keys(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    host: Annotated[list[str], typer.Option(metavar="NAME", help="By which the sites reach the coordinator.")],
    site: Annotated[list[str], typer.Option(metavar="NAME", help="Repeat for each.")],
    quiet: Quiet = False,
) -> None:
    """Make the coordinator's certificate, and a key for each site."""
    options.log_to_terminal(quiet)
    netage.cohort.make_keys(out, hosts=host, sites=names(None, site))
    typer.echo(
        f"Keep {out / 'coordinator'}. Hand each other folder to its site by a safe way, and then delete it here."
    )


@app.command()
def site(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="This site's people. Any of its columns can be analysed.")
    ],
    keys: Annotated[Path, typer.Option(metavar="DIR", help="This site's keys.")],
    coordinator: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where the coordinator listens.")],
    log: Annotated[Path, typer.Option(metavar="FILE", help="Gets a line for everything that is sent.")] = Path(
        "site-log.jsonl"
    ),
    subject: Subject = None,
    min_people: MinPeople = 10,
    allow_wide: AllowWide = False,
    missing: Missing = None,
    quiet: Quiet = False,
) -> None:
    """Answer the coordinator with aggregates, until stopped with Ctrl-C."""
    options.log_to_terminal(quiet)
    frame = netage.cohort.read_cohort(table, missing=missing or ())
    own = netage.cohort.Site(frame, subject=subject, min_people=min_people, allow_wide=allow_wide, log=log)
    netage.cohort.serve_site(own, keys=keys, coordinator=coordinator)
