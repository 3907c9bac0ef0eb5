"""The command that makes many results."""

from pathlib import Path
from typing import Annotated, Any

import typer

import netage
from netage.cli import options
from netage.cli.options import Jobs, Overwrite, Quiet


def batch(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="TOML, with the tables [networks], [expression.NAME], [truth] and [settings]."
        ),
    ],
    plan: Annotated[bool, typer.Option("--plan", help="Only show what would be run, and its cost.")] = False,
    entry: Annotated[int | None, typer.Option(help="Run only this entry of the plan: for a job array.")] = None,
    jobs: Jobs = None,
    scheduler: options.Scheduler = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Run many networks, expression sets and methods, and compare the releases. Exits 1 if an entry failed."""
    if plan:
        entries = netage.plan_batch(file, jobs=jobs)
        typer.echo(_plan_in_words(entries))
    else:
        options.log_to_terminal(quiet)
        done = netage.run_batch(
            file, entry=entry, jobs=jobs, scheduler=scheduler, progress=not quiet, overwrite=overwrite
        )
        entries = done.entries
        typer.echo(done.summary())
        if done.tables:
            typer.echo(f"\nThe results are in {done.folder}; open {done.folder / 'report.html'}.")
    failed = entries[entries["status"] == "failed"]
    for number, row in failed.iterrows():
        typer.echo(f"Entry {number}, {row['network']}/{row['expression']}/{row['method']}: {row['problem']}", err=True)
    raise typer.Exit(int(len(failed) > 0))


def _plan_in_words(entries: Any) -> str:
    from netage.analysis.resources import duration, gigabytes

    waiting = entries[entries["seconds"] > 0]
    costs = {
        "time": waiting["seconds"].map(duration),
        **{name: waiting[name].map(gigabytes) for name in ("memory", "disk")},
    }
    table = entries[["network", "expression", "method", "status"]].assign(**costs).reset_index()
    total = f"Roughly {duration(waiting['seconds'].sum())} in all." if len(waiting) else "There is nothing to run."
    changed = " Entries that have changed need --overwrite." * bool((entries["status"] == "changed").any())
    return f"{table.to_string(index=False, na_rep='')}\n\n{total}{changed}"
