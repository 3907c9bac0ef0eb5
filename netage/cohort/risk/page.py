"""The report of a model of absolute risk."""

from functools import partial

import pandas as pd

from netage.cohort.risk.model import AbsoluteRisk
from netage.report.rendering import Section, rounded

_SHOWN = {"expected_over_observed": ("E/O", ".2f"), "auc": ("AUC", ".3f"), "brier": ("Brier score", ".4f")}


def sections(model: AbsoluteRisk) -> list[Section]:
    from netage.cohort import plot
    from netage.plot.catalogue import Entry

    settings, measures, baseline = model.record["settings"], model.tables["validation"], model.hazards.baseline
    found = []
    if len(measures):
        own = measures[measures["method"] == settings["method"]].set_index("measure")["value"]
        who = (
            "other people with no gap"
            if settings["other_people"]
            else f"people with no gap, each held out in one of {settings['folds']} folds"
        )
        words = (
            f"On {own['people']:,.0f} {who}, with 95% intervals. Censored people are made up for by weighting the "
            f"rest. Giving everyone the same risk has a Brier score of {own['brier_without_predictors']:.4f}."
        )
        outside = own["without_risk"]
        words += f" {outside:,.0f} more have no risk, for an age outside the model's." * bool(outside)
        words += " Folds are of one population, so their E/O says little about another." * (
            not settings["other_people"]
        )
        figure = Entry(
            "",
            "",
            "In groups of predicted risk. Points on the line are calibrated.",
            partial(plot.risk_calibration, model),
        )
        found.append(Section("Validation", words, _by_method(measures), [figure]))
    if settings["predictors"]:
        network = [
            Entry("", "", "The arcs describe dependence, and not causes.", partial(plot.network, model), wide=True)
        ]
        words = (
            "Each is against the reference, with the other predictors at their commonest states."
            if model.hazards.disease.network
            else "Each is for the rise that is shown, or against the first category."
        )
        words += " The method cox gives intervals too." * (settings["method"] != "cox")
        found.append(
            Section(
                "Relative risks",
                words,
                rounded(model.tables["effects"].dropna(axis=1, how="all"), 2),
                network * bool(model.hazards.disease.network),
            )
        )
    source = (
        "the table of rates"
        if model.causes.time is None
        else f"the cohort, which has {model.competing:,} competing events"
    )
    scale = "ages" if model.causes.age else "times"
    unit = "years" if model.causes.time_unit else "the table's unit"
    words = (
        f"{model.rows:,} rows with {model.cases:,} cases were used, and {model.dropped:,} were dropped for a missing "
        f"value. Hazards are from {source}. They cover the {scale} {baseline.first:.4g} to "
        f"{baseline.last:.4g}, in {unit}."
    )
    words += " No --predictor was named, so this is the risk of the cohort as a whole." * (not settings["predictors"])
    return [*found, Section("Inputs", words)]


def _by_method(measures: pd.DataFrame) -> pd.DataFrame:
    shown = {"method": measures["method"].unique().tolist()}
    for measure, (heading, form) in _SHOWN.items():
        rows = measures[measures["measure"] == measure][["value", "low", "high"]].to_numpy()
        shown[heading] = [f"{value:{form}} ({low:{form}} to {high:{form}})" for value, low, high in rows]
    return pd.DataFrame(shown)
