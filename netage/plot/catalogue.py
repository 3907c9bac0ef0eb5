"""The figures that a result has, for the report and for export."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netage import plot
from netage.plot.style import WIDE, size_for
from netage.plot.supplements import TERMS_SHOWN
from netage.result import Result
from netage.result.tables import POOLED
from netage.supplements.lists import label

# Text stays text, so that it can be edited, and the same result gives the same bytes.
_FOR_FILES: dict[Any, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "netage", "font.size": 10.5}
_TOPOLOGY = {
    "nodes": "Genes that have an edge in each snapshot.",
    "edges": "Edges in each snapshot.",
    "clustering": "How often two neighbours of a gene are joined.",
    "mean_distance": "The mean number of steps between two connected genes.",
}
_CONTROLS = {
    "shuffling": "A list is more than chance if its diamond stands clear of the grey dots.",
    "rewiring": "Predictions from the real snapshots, and from randomly rewired ones.",
    "stability": "Genes to the right come back whichever half of the donors is used.",
}


class Entry(NamedTuple):
    """A figure. Its name is safe as a file's, whatever the sets are called."""

    section: str
    name: str
    caption: str
    draw: Callable[..., Axes]
    rows: int = 0
    wide: bool = False

    def render(self, form: str) -> bytes:
        """As ``svg`` or ``pdf``."""
        with matplotlib.rc_context(_FOR_FILES), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
            figure = Figure(WIDE if self.wide else size_for(self.rows), layout="constrained")
            self.draw(ax=figure.add_subplot())
            figure.savefig(
                stream := io.BytesIO(), format=form, metadata={"Date" if form == "svg" else "CreationDate": None}
            )
        return stream.getvalue()


def figures(result: Result) -> Iterator[Entry]:
    """In the report's order. With no prediction, those that would be empty are left out."""
    slugs = {
        name: f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', name)[:30]}".strip("-")
        for number, name in enumerate(result.truth, 1)
    }
    if any(len(sweep) > 1 for sweep in result.sweeps.values()):
        yield from _sweep(result, slugs)
    if not result.predictions.empty:
        yield from _methods(result, slugs)
    yield from _supplements(result)


def _sweep(result: Result, slugs: dict[str, str]) -> Iterator[Entry]:
    yield Entry("sweep", "sweep-size", "Genes and edges in a snapshot.", partial(plot.sweep_size, result))
    for method, called in result.called.items():
        if len(called) > 1 and called.any():
            caption = f"Genes that {method} predicts. Where the dotted line falls away, the calls are drift."
            yield Entry(
                "sweep", f"sweep-predictions-{method}", caption, partial(plot.sweep_predictions, result, method)
            )
    for name, slug in slugs.items() if result.sweep["predicted"].any() else ():
        role = (
            "It is a negative control"
            if name in result.parameters.negative_controls
            else "The plain test picks the threshold"
        )
        caption = f"Overlap with {name}. {role}; the matched test allows for degree."
        yield Entry("sweep", f"sweep-overlap-{slug}", caption, partial(plot.sweep_overlap, result, name))


def _methods(result: Result, slugs: dict[str, str]) -> Iterator[Entry]:
    lists = len(result.reported)
    if lists > 1:
        caption = "Genes in both of two lists; the diagonal is each list's size."
        yield Entry("methods", "shared-genes", caption, partial(plot.shared_genes, result), lists + 2)
    for name, slug in slugs.items():
        caption = f"Against {name}. A precision at its red mark is what any genes of the same degrees would get."
        yield Entry("methods", f"accuracy-{slug}", caption, partial(plot.accuracy, result, name), lists)
    for name, slug in slugs.items() if "comparison" in result.supplements else ():
        caption = f"Genes of {name} beyond an equally long list made without propagation, with 95% intervals."
        rows = 2 * len(result.sweeps) - 2
        yield Entry("methods", f"differences-{slug}", caption, partial(plot.differences, result, name), rows)


def _supplements(result: Result) -> Iterator[Entry]:
    with_terms = set(result.enrichment["gene_set"].unique())
    for method in result.sweeps:
        if (name := label((method, POOLED))) in with_terms:
            caption = f"The strongest terms of {method}. A term is enriched if its filled dot is right of the line."
            yield Entry("go", f"go-{method}", caption, partial(plot.go_terms, result, name), 3 * TERMS_SHOWN // 2)
    for measure, caption in _TOPOLOGY.items() if "topology" in result.supplements else ():
        yield Entry("topology", f"topology-{measure}", caption, partial(plot.topology, result, measure))
    for name, caption in _CONTROLS.items():
        if name in result.supplements:
            rows = len(result.reported) * (name == "shuffling")
            yield Entry("controls", name, caption, partial(getattr(plot, name), result), rows)
