"""Figures of a federated study."""

from matplotlib.axes import Axes

from netage.cohort.federated.model import FederatedStudy
from netage.plot.style import BLUE, VERMILION, Style, colour, key, prepared, text


def training_rounds(study: FederatedStudy, *, ax: Axes | None = None) -> Axes:
    """The network's validation error after each round, for the federated model and each local one."""
    ax, rounds = prepared(ax, "Training", "round", "validation MAE"), study.tables["rounds"]
    styles = {str(name): {"color": colour(name, rounds["model"])} for name in rounds["model"].unique()}
    for (name, _), rows in rounds.groupby(["model", "fold"]):
        ax.plot(rows["round"], rows["mae"], marker=".", color=styles[str(name)]["color"])
    key(ax, {text(name): style for name, style in styles.items()})
    return ax


def gap_curves(study: FederatedStudy, event: str, site: str, *, ax: Axes | None = None) -> Axes:
    """Survival at one site, for the four combinations of a low or high BrainAge gap and metabolomic score."""
    ax, curves = (
        prepared(ax, f"{text(event, 20)} at {text(site, 20)}", "time", "chance of no event"),
        study.tables["curves"],
    )
    styles: dict[str, Style] = {}
    for (first, second), rows in curves[(curves["event"] == event) & (curves["site"] == site)].groupby(
        ["first", "second"], sort=False
    ):
        style: Style = {"color": BLUE if first == "low" else VERMILION, "linestyle": "--" if second == "low" else "-"}
        ax.plot(rows["time"], rows["survival"], **style)
        styles[f"brain {first}, blood {second}"] = style
    key(ax, styles, 2)
    return ax
