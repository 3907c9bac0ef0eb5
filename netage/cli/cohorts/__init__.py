"""The commands for cohorts of people or animals."""

import typer

from netage.cli.cohorts import disease, federated, frailty, scoring, survival

app = typer.Typer(help="Models of aging in people and animals.", no_args_is_help=True, rich_markup_mode=None)
for command in (survival.gompertz, disease.snps, disease.screen, disease.risk, scoring.metabolomics, scoring.score):
    app.command()(command)
app.add_typer(frailty.app, name="frailty")
app.add_typer(federated.app, name="federated")
