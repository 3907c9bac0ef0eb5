"""The commands that present a finished result."""

from pathlib import Path
from typing import Annotated

import typer

import netage
from netage.cli.options import Overwrite, Quiet
from netage.cli.supplements import Folder, Threshold, loaded


def report(
    folder: Folder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write it.", show_default="DIR/report.html")
    ] = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Bring the result's page up to date with its GO terms, topology and controls."""
    typer.echo(netage.write_report(loaded(folder, quiet), out or folder, overwrite=overwrite))


def export(
    folder: Folder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    to: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FORM",
            help="edges, graphml or gexf for a network; gmt or rnk for predictions; xlsx for all tables; pdf or svg "
            "for figures. Repeat for several.",
            show_default="all",
        ),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="That of the network and the ranking.", show_default="netwalk-star"),
    ] = None,
    threshold: Threshold = None,
    age: Annotated[
        float | None, typer.Option(help="Only the snapshot nearest to this age.", show_default="every age")
    ] = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Write networks, predictions, tables and figures for other programs, and print their paths."""
    written = netage.export.write_all(
        loaded(folder, quiet),
        out,
        forms=to or netage.export.FORMS,
        method=method,
        threshold=threshold,
        age=age,
        overwrite=overwrite,
    )
    typer.echo("\n".join(map(str, written)))
