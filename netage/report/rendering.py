"""Filling the templates in ``page``. Whatever they are given stays text."""

import base64
from collections.abc import Iterable
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

if TYPE_CHECKING:
    from netage.plot.catalogue import Entry


class Section(NamedTuple):
    """A part of a page of tables. The table's cells are shown as they are."""

    title: str
    words: str
    table: pd.DataFrame | None = None
    figures: Iterable["Entry"] = ()


def asset(name: str) -> str:
    """A template, a script or the style."""
    return files(__package__).joinpath("page", name).read_text(encoding="utf-8")


def render(template: str, **content: Any) -> str:
    """The page that this template makes of the content."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "figure": figure, "picture": _picture}
    return environment.get_template(template).render(style=asset("report.css"), **content)


def page_of_tables(title: str, headline: str, sections: Iterable[Section]) -> str:
    """A page with no script."""
    return "<!DOCTYPE html>\n" + render("tables.html", title=title, headline=headline, sections=list(sections))


def figure(value: float) -> str:
    """Two significant digits, or a dash."""
    return "–" if value != value else f"{value:.2g}"


def _picture(entry: "Entry") -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(entry.render("svg")).decode()


def rounded(table: pd.DataFrame, digits: int) -> pd.DataFrame:
    """For a reader. A small p keeps two digits, and does not become 0."""
    return table.round(digits).assign(**{name: table[name].map(figure) for name in ("p", "q") if name in table})
