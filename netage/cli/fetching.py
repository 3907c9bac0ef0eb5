"""The command that downloads public data."""

from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli.options import Quiet, log_to_terminal


def fetch(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="biogrid, string, huri, hint, genage, go, ontology, hgnc, or a GEO accession such as GSE11882.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to keep them.", show_default="your cache")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Download them again, for a newer release.")] = False,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A server to take the place of each source's.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Download networks, expression and gene sets, and print their paths."""
    from netage.fetching import download_record
    from netage.fetching.sources import remote

    log_to_terminal(quiet)
    for source in sources:
        remote(source)  # a mistyped name stops the command before any download
    for source in sources:
        for path in netage.fetch(source, out=out, refresh=refresh, mirror=mirror):
            record = download_record(path) or {}
            if not quiet:
                typer.echo(f"{source}: release {record.get('release')}; terms: {record.get('terms')}", err=True)
            typer.echo(path)
