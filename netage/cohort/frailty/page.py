"""The report of a frailty indicator."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from netage.cohort.frailty.model import Frailty
from netage.report.rendering import Section, rounded


def headline(model: Frailty) -> str:
    lags, deaths = model.tables["autocorrelation"], model.tables["mortality"]
    found = []
    if len(lags):
        lag, r, low = lags[["lag", "r", "low"]].to_numpy()[lags["pairs"].argmax()]
        claim = "An animal keeps" if low > 0 else "There is no evidence that an animal keeps"
        found.append(f"{claim} its place among those of its age: r = {r:.2f} after {lag:.3g} units of age.")
    if len(deaths):
        mean = np.average(deaths["spearman"], weights=deaths["deaths"])
        found.append(f"Within age and sex, the score's correlation with remaining life is {mean:+.2f}.")
    return " ".join(found) or "With no repeated visits and no deaths, nothing checks this score."


def sections(model: Frailty) -> list[Section]:
    from netage.cohort import plot
    from netage.plot.catalogue import Entry

    def figure(draw: Callable[..., Any], caption: str) -> list[Entry]:
        return [Entry("", "", caption, partial(draw, model))]

    tables, hazard = model.tables, model.tables["hazard"]
    unseen = " Each animal is scored by the network that never saw it." * (len(model.members) > 1)
    found = [
        Section(
            "Aging",
            f"Rates are for one unit of {model.record['settings']['age']!r}, with 95% intervals. One whose interval "
            f"holds 0 is no evidence of exponential growth.{unseen}",
            tables["rates"].round(4),
            figure(plot.frailty_growth, "Means with their standard errors. They level off once the frailest die."),
        ),
        Section(
            "Memory", "The correlation of one animal's scores, beyond age and sex.", tables["autocorrelation"].round(2)
        ),
        Section(
            "Mortality",
            "Spearman's correlation is among those who died, and should be negative. The Cox model was trained on the "
            "deaths of other animals; the score saw none.",
            rounded(tables["mortality"], 3),
        ),
        Section(
            "Late life",
            _late_life(*hazard[["plateau", "hazard", "low", "high", "gompertz"]].iloc[-1]) if len(hazard) else "",
            figures=figure(plot.late_life, "Nelson and Aalen's hazard in bands of age, with 95% intervals."),
        ),
        Section(
            "Networks",
            "The score is the mean of five networks. Each is judged on the subjects that it never saw: the share of "
            "variance that it reconstructs, and the correlation of consecutive scores. Agreement is its correlation "
            "with the rest.",
            tables["validation"].round(3),
        ),
    ]
    shown = tables["rates"], tables["autocorrelation"], tables["mortality"], hazard, tables["validation"]
    inputs = f"{model.rows:,} rows of {model.subjects:,} subjects were used, with {model.pairs:,} pairs of visits."
    return [
        *(section for section, table in zip(found, shown, strict=True) if len(table)),
        Section(
            "Features",
            " ".join([inputs, *model.notes, "r is each feature's correlation with the score."]),
            tables["features"].round(2),
        ),
    ]


def _late_life(plateau: float, hazard: float, low: float, high: float, gompertz: float) -> str:
    return (
        f"The theory has mortality level off at the Gompertz rate, {plateau:.3g}. In the last band it is {hazard:.3g} "
        f"({low:.3g} to {high:.3g}), where Gompertz's law gives {gompertz:.3g}."
    )
