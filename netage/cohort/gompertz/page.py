"""The report of a Gompertz network."""

from functools import partial

import pandas as pd

from netage.cohort.gompertz import words
from netage.cohort.gompertz.network import OBSERVATIONAL, GompertzNetwork
from netage.report.rendering import Section, page_of_tables

_CURVES_SHOWN = 3


def page(network: GompertzNetwork) -> str:
    """It holds no person's row, and names no folder."""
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
    beyond = " The median lies beyond the follow-up, so these figures are extrapolations."
    sections = [
        Section("Effects", " ".join(words.findings(network)), _effects(tables["coefficients"]), effects),
        Section(
            "Network",
            words.structure(network),
            figures=[
                Entry(
                    "",
                    "",
                    "Age and sex have no causes. arcs.tsv has every edge.",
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
            f"{OBSERVATIONAL} A direct change holds the other markers still, and a total one lets those downstream "
            f"follow. Changes are in units of {fit.outcome.time!r}, with 95% intervals. The table has each marker's "
            "best value within one standard deviation." + beyond * bool(best["beyond_follow_up"].any()),
            best.drop(columns="beyond_follow_up").assign(value=best["value"].map(_rounded)),
            changes,
        ),
        Section("Inputs", " ".join(words.inputs(network)), _screen(tables["screen"])),
        Section("Methods", _methods(network)),
    ]
    return page_of_tables("netage: Gompertz network", words.headline(network), sections)


def best_changes(network: GompertzNetwork) -> pd.DataFrame:
    """For each marker, the nearby value with the greatest total gain; the greatest first."""
    near = network.tables["what_if"][~(network.tables["what_if"]["sds"].abs() > 1)]
    shown = near.assign(shown=_with_interval(near, "change"))
    total, direct = (shown[shown["effect"] == kind] for kind in ("total", "direct"))
    best = total.sort_values("change", ascending=False, kind="stable").drop_duplicates("marker")
    both = best.rename(columns={"shown": "total"}).merge(
        direct[["marker", "value", "shown"]].rename(columns={"shown": "direct"})
    )
    return both[["marker", "value", "direct", "total", "beyond_follow_up"]]


def _with_interval(table: pd.DataFrame, column: str) -> list[str]:
    return [f"{value:.3g} ({low:.3g} to {high:.3g})" for value, low, high in table[[column, "low", "high"]].to_numpy()]


def _rounded(value: str) -> str:
    try:
        return f"{float(value):.4g}"
    except ValueError:
        return value


def _figures(column: "pd.Series[float]", form: str) -> "pd.Series[str]":
    return column.map(lambda value: "–" if pd.isna(value) else format(value, form))


def _effects(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "term": table["term"],
            "per standard deviation (95% interval)": _with_interval(table, "estimate"),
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
