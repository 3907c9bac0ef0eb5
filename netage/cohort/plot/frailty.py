"""Figures of the frailty indicator."""

from matplotlib.axes import Axes

from netage.cohort.frailty.model import Frailty
from netage.cohort.frailty.treatment import TreatmentEffect
from netage.plot.style import BLUE, GREY, VERMILION, Style, dots, key, nothing, prepared, text


def frailty_growth(model: Frailty, *, ax: Axes | None = None) -> Axes:
    """The mean score against age, and the exponential through it."""
    ax, ages = prepared(ax, "Frailty and age", text(model.record["settings"]["age"]), "score"), model.tables["ages"]
    ax.errorbar(ages["age"], ages["mean"], ages["se"], **dots("o", BLUE, 4))
    ax.plot(ages["age"], ages["fitted"], color="black", linestyle="--", linewidth=1)
    return ax


def late_life(model: Frailty, *, ax: Axes | None = None) -> Axes:
    """The observed hazard beside Gompertz's law and the plateau that the theory predicts."""
    ax, bands = (
        prepared(ax, "Mortality and age", text(model.record["settings"]["age"]), "hazard"),
        model.tables["hazard"],
    )
    if bands.empty:
        return nothing(ax, "No deaths were given.")
    styles: dict[str, Style] = {
        "observed": dots("o", BLUE, 4),
        "gompertz": {"color": "black", "linestyle": "--"},
        "plateau": {"color": VERMILION},
    }
    bands = bands.assign(age=(bands["from"] + bands["to"]) / 2)
    seen = bands[bands["deaths"] > 0]
    ax.errorbar(
        seen["age"], seen["hazard"], [seen["hazard"] - seen["low"], seen["high"] - seen["hazard"]], **styles["observed"]
    )
    for name in ("gompertz", "plateau"):
        ax.plot(bands["age"], bands[name], **styles[name])
    ax.set_yscale("log")
    key(ax, styles)
    return ax


def treatment(effect: TreatmentEffect, *, ax: Axes | None = None) -> Axes:
    """The mean score at each visit, of those who were ever treated and of the others."""
    ax, course = (
        prepared(ax, "Course of the score", text(effect.record["settings"]["age"]), "score"),
        effect.tables["course"],
    )
    styles: dict[str, Style] = {
        "never treated": {"color": GREY, "marker": "o"},
        "treated": {"color": VERMILION, "marker": "s"},
    }
    for treated, style in enumerate(styles.values()):
        rows = course[course["treated"] == treated]
        ax.errorbar(rows["age"], rows["mean"], rows["se"], **style)
    key(ax, styles)
    return ax
