"""The report of a Gompertz network."""

from functools import partial

import pandas as pd

from netage.cohort.gompertz import words
from netage.cohort.gompertz.network import GompertzNetwork
from netage.report.rendering import Section

_CURVES_SHOWN = 3


def sections(network: GompertzNetwork) -> list[Section]:
    """They hold no person's row, and name no folder."""
    from netage.cohort import plot
    from netage.plot.catalogue import Entry

    tables, fit = network.tables, network.fit
    effects = [
        Entry("", "", caption, partial(plot.effects, fit, side), sum(len(each.terms) for each in part))
        for side, part, caption in (
            ("alpha", fit.alpha, "On log α, the hazard at time 0. An effect of 0.1 is a hazard about 10% higher."),
            (
                "beta",
                fit.beta,
                f"On β, the rise of the log hazard with time, which is {fit.coefficients['beta0']:.3g}.",
            ),
        )
    ]
    best = best_changes(network)
    changes = [
        Entry("", "", caption, draw)
        for row in best.head(_CURVES_SHOWN).to_dict("records")
        for caption, draw in (
            (
                f"Median survival of the average person, as {row['marker']} is set.",
                partial(plot.what_if, network, row["marker"]),
            ),
            (
                "The same person's survival at one of those values.",
                partial(plot.what_if_curves, network, {row["marker"]: row["value"]}),
            ),
        )
    ]
    beyond = " Medians that lie beyond the follow-up, as some here do, are extrapolations; the time lived is not."
    return [
        Section("Effects", " ".join(words.findings(network)), _effects(tables["coefficients"]), effects),
        Section(
            "Network",
            words.structure(network),
            figures=[
                Entry(
                    "",
                    "",
                    "arcs.tsv has every edge.",
                    partial(plot.network, network),
                    wide=True,
                )
            ],
        ),
        Section(
            "Fit",
            words.held_out(network),
            figures=[
                Entry(
                    "",
                    "",
                    "In each quarter of predicted risk, on the people who were fitted.",
                    partial(plot.calibration, network),
                )
            ],
        ),
        Section(
            "What if",
            f"{words.OBSERVATIONAL} A direct change holds the other markers still, and a total one lets the rest "
            f"follow. Changes are in units of {fit.outcome.time!r}, with 95% intervals. The table has each marker's "
            "best value within about one standard deviation." + beyond * bool(best["beyond_follow_up"].any()),
            best.drop(columns="beyond_follow_up"),
            changes,
        ),
        Section("Inputs", " ".join(words.inputs(network)), _screen(tables["screen"])),
        Section("Methods", _methods(network)),
    ]


def best_changes(network: GompertzNetwork) -> pd.DataFrame:
    """For each marker, the nearby value with the greatest total gain; the greatest first."""
    near = network.tables["what_if"][~(network.tables["what_if"]["sds"].abs() > 1.5)]
    total, direct = (near[near["effect"] == kind].reset_index(drop=True) for kind in ("total", "direct"))
    shown = total[["marker", "value", "beyond_follow_up"]].assign(
        **{
            "median, direct": _with_interval(direct, "change", "low", "high"),
            "median, total": _with_interval(total, "change", "low", "high"),
            "time lived in the follow-up, total": _with_interval(total, "lived", "lived_low", "lived_high"),
        }
    )
    return shown.iloc[(-total["lived"]).argsort(kind="stable")].drop_duplicates("marker")


def _with_interval(table: pd.DataFrame, *columns: str) -> list[str]:
    rows = table[list(columns)].to_numpy()
    return ["{:.3g} ({:.3g} to {:.3g})".format(*row) if row.any() else "none in the model" for row in rows]


def _figures(column: "pd.Series[float]", form: str) -> "pd.Series[str]":
    return column.map(lambda value: "–" if pd.isna(value) else format(value, form))


def _effects(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "term": table["term"],
            "verdict": table["verdict"],
            "per standard deviation (95% interval)": _with_interval(table, "estimate", "low", "high"),
            "per unit, or against the first category": _figures(table["per_unit"], ".3g"),
            "standard deviation": _figures(table["sd"], ".3g") + table["log"].map({True: " (of the log)", False: ""}),
            "WAIC without it": _figures(table["without"], "+.1f"),
            "WAIC with α and β swapped": _figures(table["swapped"], "+.1f"),
        }
    )


def _screen(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "marker": table["marker"],
            "rows": _figures(table["rows"], ","),
            "WAIC with it in α": _figures(table["alpha_waic"], "+.1f"),
            "WAIC with it in β": _figures(table["beta_waic"], "+.1f"),
            "passed": table["passed"].map({True: "yes", False: "no"}),
        }
    )


def _methods(network: GompertzNetwork) -> str:
    settings, posterior = network.record["settings"], network.fit.posterior
    chosen = {
        "hill-climbing": "by a univariate screen and then hill climbing, both on WAIC under a Laplace approximation",
        "lasso": "by the Bayesian LASSO, under a Laplace approximation of the likelihood",
        "univariate": "one at a time, on WAIC under a Laplace approximation",
    }[settings["selection"]]
    fitted = (
        "fitted by maximum likelihood" if posterior is None else f"sampled by NUTS under the {posterior.prior} prior"
    )
    test = (
        "by BIC" if settings["algorithm"] == "ges" else f"with partial correlations at a level of {settings['level']:g}"
    )
    return (
        "The hazard was modelled as α·exp(β·t), with log α and β linear in standardised markers (Sethi and Melamud "
        f"2022). Markers were chosen {chosen}. The final model was {fitted}. The network was learnt by "
        f"{settings['algorithm'].upper()} {test}, and again on {settings['bootstraps']:,} resamples. The seed was "
        f"{settings['seed']}. Software: {', '.join(' '.join(each) for each in network.record['versions'].items())}."
    )
