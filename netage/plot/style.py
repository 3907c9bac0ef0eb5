"""What all figures share."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from netage.errors import InputError
from netage.propagation import METHODS
from netage.result import Result
from netage.result.supplement import Supplement
from netage.supplements.lists import checked_result

Style = dict[str, Any]  # of a line or its markers

BLUE, SKY, GREEN, GREY = "#0072B2", "#56B4E9", "#009E73", "#666666"
VERMILION, ORANGE, PURPLE = "#D55E00", "#E69F00", "#CC79A7"
SIZE, WIDE = (5.2, 3.6), (9.0, 8.0)  # inches
_COLOURS = dict(zip(METHODS, (GREEN, SKY, BLUE, ORANGE, VERMILION), strict=True))
_COMMANDS = {"enrichment": "enrich", "comparison": "compare", "topology": "topology"}


def colour(method: str, among: Iterable[str]) -> str:
    """Each of the paper's methods has its colour in every figure. Others take turns at those that are left."""
    others = [each for each in dict.fromkeys(among) if each not in _COLOURS]
    return _COLOURS.get(method) or (PURPLE, "black", "#999999", "#B8A800")[others.index(method) % 4]


def dots(marker: str, shade: str, size: float = 6, **more: Any) -> Style:
    """Markers with no line between them."""
    return {"marker": marker, "color": shade, "markersize": size, "linestyle": "", **more}


def text(name: object, limit: int = 40) -> str:
    """A name that matplotlib will not take for a formula, short enough for a label."""
    whole = " ".join(str(name).split())
    return (whole if len(whole) <= limit else whole[: limit - 1] + "…").replace("$", r"\$")


def prepared(
    ax: Axes | None, title: str, x: str, y: str = "", *, rows: int = 0, size: tuple[float, float] | None = None
) -> Axes:
    """The axes with their labels. A new figure is tall enough for its `rows`."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size or size_for(rows), layout="constrained").add_subplot()
    ax.set(xlabel=x, ylabel=y)
    ax.set_title(title, fontsize="medium", fontweight="bold", loc="right" if rows else "left")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def size_for(rows: int) -> tuple[float, float]:
    """The inches of a figure with so many labelled rows."""
    return SIZE[0], max(SIZE[1], 1.4 + 0.24 * rows)


def label_rows(ax: Axes, names: Iterable[str]) -> None:
    """One row for each name, from the top down."""
    labels = list(names)
    ax.set_yticks(range(len(labels)), labels, fontsize="small")
    ax.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color="#e8e8e8")
    ax.set_axisbelow(True)


def count_scale(ax: Axes, axis: Literal["x", "y"], most: float) -> None:
    """Logarithmic from 1 on, since counts here run from 0 into the thousands."""
    getattr(ax, f"set_{axis}scale")("symlog", linthresh=1, linscale=0.4)
    ticks = getattr(ax, f"{axis}axis")
    ticks.set_major_locator(FixedLocator([0, *(10**power for power in range(7))]))
    ticks.set_minor_locator(NullLocator())
    ticks.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    ax.set(**{f"{axis}lim": (-0.3, max(10, most) * 1.6)})


def key(ax: Axes, entries: Mapping[str, Style], columns: int = 3, *, gap: float = 4.2) -> None:
    """A legend below the axes, where it hides no data. Each entry is the style of a line."""
    handles = [Line2D([], [], **{"color": GREY, **style}) for style in entries.values()]
    ax.legend(
        handles,
        list(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=gap,
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
        handlelength=1.6,
    )


def nothing(ax: Axes, words: str) -> Axes:
    """Say why there is nothing to draw."""
    ax.text(0.5, 0.5, words, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
    return ax


def supplement_of(source: Result | Supplement, name: str) -> Supplement:
    """The supplement itself, or the result's."""
    found = source if isinstance(source, Supplement) else checked_result(source).supplements.get(name)
    if found is None or found.name != name:
        command = _COMMANDS.get(name, "controls")
        raise InputError(
            f"This figure needs the {name} tables. Give the supplement, or a result loaded after 'netage {command}'."
        )
    return found
